"""The routes that give out links."""

import segno
from msgspec import Struct

from vitae_ledger import BadInput, Seat
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.routes import Routes, Work
from vitae_ledger.text import fold

routes = Routes()

_LONGEST_ADDRESS = 1_000


class Invitation(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    # With none, someone who has a seat keeps it as it is.
    role: str | None = None


class Address(Struct, frozen=True, forbid_unknown_fields=True):
    url: str


@routes.add("POST invite", Work.RECORDING, "storytellers")
def invite(request: Request) -> Answer:
    """Seats a person if need be, and makes their link."""
    asked = request.body(Invitation)
    if asked.role not in (None, "player", "trusted", "storyteller"):
        raise BadInput("A seat is for a player, a trusted player or a Storyteller.")
    viewer, chronicle = request.as_a_storyteller()

    def seat_and_link() -> Answer:
        wanted = Seat(asked.name, storyteller=asked.role == "storyteller", trusted=asked.role == "trusted")
        held = next((seat for seat in viewer.seats() if fold(seat.name) == fold(asked.name)), None)
        as_it_is = held and (held.role == "storyteller", held.trusted) == (wanted.storyteller, wanted.trusted)
        keeps_it = held and (asked.role is None or as_it_is)
        visibility = [] if keeps_it else viewer.record(wanted, author=request.author, yes=True).visibility
        return {"token": chronicle.link(asked.name), "visibility": visibility}

    return chronicle.atomically(seat_and_link)


@routes.add("POST qr", Work.FOLLOWING, "storytellers")
def qr_code(request: Request) -> Answer:
    """Only the browser knows the address by which it reaches the server. Each row is a 1 for dark and a 0 for light."""
    url = request.body(Address).url
    if len(url.encode()) > _LONGEST_ADDRESS:
        raise BadInput(f"An address has at most {_LONGEST_ADDRESS:,} characters.")
    return {"rows": ["".join(map(str, row)) for row in segno.make_qr(url, error="m").matrix_iter()]}
