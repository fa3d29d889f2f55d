"""The routes that give out links, show them again, end them, and say who signs for the Storyteller's."""

import segno
from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger import MAX_NAME, BadInput, Links, Refusal
from vitae_ledger.cli import settings
from vitae_ledger.cli.given_links import SHARED, GivenLinks, given_links, keep_link
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.replies import Reply, opening
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.routes import Routes, Work
from vitae_ledger.text import plain

routes = Routes()

_LONGEST_ADDRESS = 1_000


class Person(Struct, frozen=True, forbid_unknown_fields=True):
    name: str


class Address(Struct, frozen=True, forbid_unknown_fields=True):
    url: str


@routes.add("POST link", Work.RECORDING, "storytellers")
def personal_link(request: Request) -> Answer:
    _, chronicle = request.as_a_storyteller()
    name = request.body(Person).name
    token = chronicle.link(name)
    keep_link(chronicle.id, name, token, request.site.reach.address)
    return {"token": token}


def _token(request: Request, name: str, given: GivenLinks, holding: Links) -> str | None:
    """That seat's link, if it holds and was made on this computer."""
    if name == SHARED:
        return request.settings.table_token if request.place in request.site.settings else None
    return next((token for token in reversed(given.of_seat(name)) if holding.holder(token)), None)


@routes.add("GET links", Work.FOLLOWING, "storytellers")
def all_that_hold(request: Request) -> Answer:
    """`kept` says whether one can be shown again, and `moved` whether it must be. The shared link has no name."""
    _, chronicle = request.as_a_storyteller()
    holding, listed = chronicle.links(), []
    with given_links(chronicle.id) as given:
        for name in (*(person.name for person in holding.holders.values()), SHARED):
            token = _token(request, name, given, holding)
            moved = request.site.reach.has_moved_from(given.address_of(name, token))
            listed.append({"name": name, "kept": token is not None, "moved": moved})
    return {"links": listed}


@routes.add("POST link/show", Work.RECORDING, "storytellers")
def show_again(request: Request) -> Answer:
    """It then counts as sent at the present address, unless that only stands in for the chosen one."""
    (_, chronicle), name, reach = request.as_a_storyteller(), request.body(Person).name, request.site.reach
    holding = chronicle.links()
    with given_links(chronicle.id) as given:
        if (token := _token(request, name, given, holding)) is None:
            raise Refusal("This computer keeps no link of theirs that still holds, so they need a new one.", "not_kept")
        if reach.shared_address:
            given.add(name, token, reach.shared_address)
    return {"token": token}


@routes.add("POST links/sent", Work.RECORDING, "storytellers")
def take_all_as_sent(request: Request) -> Answer:
    request.body(dict)
    _, chronicle = request.as_a_storyteller()
    if address := request.site.reach.shared_address:
        with given_links(chronicle.id) as given:
            given.take_all_as_sent(address)
    return {}


def _keep(request: Request, changed: settings.Settings) -> Reply:
    chronicle = request.chronicle()
    return opening(request.place, chronicle.id, settings.save(chronicle.id, changed))


@routes.add("POST new-links", Work.RECORDING, "host")
def new_links(request: Request) -> Reply:
    request.body(dict)
    new = request.settings.with_new_links()
    reply = _keep(request, new)
    # Nobody has it yet, so no earlier address can make it one to send again.
    keep_link(request.chronicle().id, SHARED, new.table_token, request.site.reach.shared_address)
    return reply


@routes.add("POST signature", Work.RECORDING, "host")
def sign_as(request: Request) -> Reply:
    name = plain(" ".join(request.body(Person).name.split()))
    if not 0 < len(name) <= MAX_NAME:
        raise BadInput(f"Give your name, in at most {MAX_NAME} characters.")
    if request.site.author:
        raise BadInput(f"The page was started to sign as {request.site.author}.")
    return _keep(request, replace(request.settings, author=name))


@routes.add("POST qr", Work.FOLLOWING, "storytellers")
def qr_code(request: Request) -> Answer:
    """Each row is a 1 for dark and a 0 for light."""
    url = request.body(Address).url
    if len(url.encode()) > _LONGEST_ADDRESS:
        raise BadInput(f"An address has at most {_LONGEST_ADDRESS:,} characters.")
    return {"rows": ["".join(map(str, row)) for row in segno.make_qr(url, error="m").matrix_iter()]}
