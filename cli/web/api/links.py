"""The routes that give out links, show them again, end them, and say who signs for the Storyteller's."""

import segno
from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger import MAX_NAME, BadInput, Links, Refusal
from vitae_ledger.cli import settings
from vitae_ledger.cli.given_links import NO_SEAT, GivenLinks, given_links
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.results import Reply, opening
from vitae_ledger.cli.web.transport.routes import Work, route
from vitae_ledger.text import plain

_LONGEST_ADDRESS = 1_000


class Person(Struct, frozen=True, forbid_unknown_fields=True):
    name: str


class Token(Struct, frozen=True, forbid_unknown_fields=True):
    token: str


class Address(Struct, frozen=True, forbid_unknown_fields=True):
    url: str


@route("POST link", Work.RECORDING, "storytellers")
def personal_link(request: Request) -> Answer:
    _, chronicle = request.as_a_storyteller()
    name = request.body(Person).name
    token = chronicle.link(name)
    with given_links(chronicle.id) as given:
        given.add(name, token, request.site.reach.address)
    return {"token": token}


def _kept_token(request: Request, name: str, given: GivenLinks, holding: Links) -> str | None:
    """That seat's link, if it holds and was made on this computer."""
    return request.shared_token if name == NO_SEAT else next(filter(holding.holder, given.of_seat(name)), None)


def _may_show(request: Request, token: str, holding: Links) -> bool:
    """Another Storyteller's link is for the owner alone, since a copy of it would outlast the seat that took it."""
    holder = holding.holder(token)
    return not (holder and holder.storyteller) or request.visitor.host or holder.name == request.visitor.seat


@route("GET links", Work.FOLLOWING, "storytellers")
def all_that_hold(request: Request) -> Answer:
    """`kept` says whether one can be shown again, and `moved` whether it must be. The shared link has no name."""
    _, chronicle = request.as_a_storyteller()
    holding, listed = chronicle.links(), []
    with given_links(chronicle.id) as given:
        for name in (*(person.name for person in holding.holders.values()), NO_SEAT):
            token = _kept_token(request, name, given, holding)
            kept = token is not None and _may_show(request, token, holding)
            moved = request.site.reach.has_moved_from(*given.addresses_of(name, token))
            listed.append({"name": name, "kept": kept, "moved": moved})
    return {"links": listed}


@route("POST link/show", Work.RECORDING, "storytellers")
def show_again(request: Request) -> Answer:
    """The link then counts as sent at the present address, and at those of its earlier ones that still work."""
    (_, chronicle), name, reach = request.as_a_storyteller(), request.body(Person).name, request.site.reach
    holding = chronicle.links()
    with given_links(chronicle.id) as given:
        token = _kept_token(request, name, given, holding)
        if token is None or not _may_show(request, token, holding):
            raise Refusal("No link of theirs can be shown here, so they need a new one.", "not_kept")
        working = (address for address in given.addresses_of(name, token) if not reach.has_moved_from(address))
        given.add(name, token, *working, reach.address_for_phones)
    return {"token": token}


@route("POST link/holds", Work.FOLLOWING, "storytellers")
def still_holds(request: Request) -> Answer:
    token, (_, chronicle) = request.body(Token).token, request.as_a_storyteller()
    return {"holds": token == request.settings.table_token or chronicle.seat_of_link(token) is not None}


@route("POST link/arrival", None, "storytellers")
def arrival(request: Request) -> Answer:
    """Where that link is in use just now, at the address that Invite shows."""
    return {"whence": request.arrivals.whence(request.body(Token).token, request.site.reach)}


@route("POST links/sent", Work.RECORDING, "storytellers")
def take_all_as_sent(request: Request) -> Answer:
    request.body(dict)
    _, chronicle = request.as_a_storyteller()
    if address := request.site.reach.address_for_phones:
        with given_links(chronicle.id) as given:
            given.take_all_as_sent(address)
    return {}


def _keep(request: Request, changed: settings.Settings) -> Reply:
    chronicle = request.chronicle()
    return opening(request.place, chronicle.id, settings.save(chronicle.id, changed))


@route("POST new-links", Work.RECORDING, "host")
def new_links(request: Request) -> Reply:
    request.body(dict)
    return _keep(request, request.settings.with_new_links())


@route("POST signature", Work.RECORDING, "host")
def sign_as(request: Request) -> Reply:
    name = plain(" ".join(request.body(Person).name.split()))
    if not 0 < len(name) <= MAX_NAME:
        raise BadInput(f"Give your name, in at most {MAX_NAME} characters.")
    if request.site.author:
        raise BadInput(f"The page was started to sign as {request.site.author}.")
    return _keep(request, replace(request.settings, author=name))


@route("POST qr", Work.FOLLOWING, "storytellers")
def qr_code(request: Request) -> Answer:
    """Each row is a 1 for dark and a 0 for light."""
    url = request.body(Address).url
    if len(url.encode()) > _LONGEST_ADDRESS:
        raise BadInput(f"An address has at most {_LONGEST_ADDRESS:,} characters.")
    return {"rows": ["".join(map(str, row)) for row in segno.make_qr(url, error="m").matrix_iter()]}
