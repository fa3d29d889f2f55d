"""The routes that give out links, show them again, end them, and set the name that the owner's link signs with."""

import segno
from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger import MAX_NAME, BadInput, Links, Refusal
from vitae_ledger.cli import settings
from vitae_ledger.cli.given_links import NO_SEAT, GivenLinks, given_links
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.results import RouteResult, chronicle_opened
from vitae_ledger.cli.web.transport.routes import WorkerKind, route
from vitae_ledger.text import plain

_LONGEST_ADDRESS = 1_000


class NameBody(Struct, frozen=True, forbid_unknown_fields=True):
    name: str


class TokenBody(Struct, frozen=True, forbid_unknown_fields=True):
    token: str


class UrlBody(Struct, frozen=True, forbid_unknown_fields=True):
    url: str


@route("POST link", WorkerKind.TAPS, "storytellers")
def new_personal_link(request: Request) -> Answer:
    """Make a seat a new personal link, and note that it was given out on this computer."""
    chronicle = request.storyteller_chronicle()
    name = request.body(NameBody).name
    token = chronicle.link(name)
    with given_links(chronicle.id) as given:
        given.add(name, token, request.site.reach.address)
    return {"token": token}


def _stored_token(request: Request, name: str, given: GivenLinks, valid: Links) -> str | None:
    """Return the seat's token, if it is valid and was made on this computer. `NO_SEAT` gets the shared token."""
    return request.shared_token if name == NO_SEAT else next(filter(valid.holder, given.of_seat(name)), None)


def _may_show(request: Request, token: str, valid: Links) -> bool:
    """Return whether the visitor may be shown this token.

    Only the owner may see another Storyteller's token, since a copy would still work after the copier's seat ended.
    """
    holder = valid.holder(token)
    return not (holder and holder.storyteller) or request.visitor.is_owner or holder.name == request.visitor.seat


@route("GET links", WorkerKind.LIVE, "storytellers")
def list_links(request: Request) -> Answer:
    """List the valid links by seat, where the shared link's name is empty.

    `kept` says whether a link can be shown again, and `moved` whether it must be, since its address has changed.
    """
    chronicle = request.storyteller_chronicle()
    valid, listed = chronicle.links(), []
    with given_links(chronicle.id) as given:
        for name in (*(person.name for person in valid.holders.values()), NO_SEAT):
            token = _stored_token(request, name, given, valid)
            can_show = token is not None and _may_show(request, token, valid)
            moved = request.site.reach.has_moved_from(*given.addresses_of(name, token))
            listed.append({"name": name, "kept": can_show, "moved": moved})
    return {"links": listed}


@route("POST link/show", WorkerKind.TAPS, "storytellers")
def show_again(request: Request) -> Answer:
    """Return a stored token. Its link then counts as sent at the present address, and at earlier ones that work."""
    chronicle, name, reach = request.storyteller_chronicle(), request.body(NameBody).name, request.site.reach
    valid = chronicle.links()
    with given_links(chronicle.id) as given:
        token = _stored_token(request, name, given, valid)
        if token is None or not _may_show(request, token, valid):
            raise Refusal("No link of theirs can be shown here, so they need a new one.", "not_kept")
        working = (address for address in given.addresses_of(name, token) if not reach.has_moved_from(address))
        given.add(name, token, *working, reach.address_for_phones)
    return {"token": token}


@route("POST link/holds", WorkerKind.LIVE, "storytellers")
def is_valid(request: Request) -> Answer:
    """Return whether a token is still the shared link's or a seat's."""
    token, chronicle = request.body(TokenBody).token, request.storyteller_chronicle()
    return {"holds": token == request.settings.table_token or chronicle.seat_of_link(token) is not None}


@route("POST link/arrival", None, "storytellers")
def arrival(request: Request) -> Answer:
    """Return whether a link is in use just now from "this computer", from "elsewhere", or (None) not at all."""
    return {"whence": request.presence.origin(request.body(TokenBody).token, request.site.reach)}


@route("POST links/sent", WorkerKind.TAPS, "storytellers")
def mark_all_as_sent(request: Request) -> Answer:
    """Count every link as sent at the present address, so that the page stops listing them as moved."""
    request.body(dict)
    chronicle = request.storyteller_chronicle()
    if address := request.site.reach.address_for_phones:
        with given_links(chronicle.id) as given:
            given.mark_all_as_sent(address)
    return {}


def _save_settings(request: Request, changed: settings.Settings) -> RouteResult:
    """Save the chronicle's changed settings, and have the server use them."""
    chronicle = request.chronicle()
    return chronicle_opened(request.ref, chronicle.id, settings.save(chronicle.id, changed))


@route("POST new-links", WorkerKind.TAPS, "owner")
def new_links(request: Request) -> RouteResult:
    """Replace the chronicle's two printed links, which ends the old ones."""
    request.body(dict)
    return _save_settings(request, request.settings.with_new_links())


@route("POST signature", WorkerKind.TAPS, "owner")
def sign_as(request: Request) -> RouteResult:
    """Set the name that signs what the owner's link records."""
    name = plain(" ".join(request.body(NameBody).name.split()))
    if not 0 < len(name) <= MAX_NAME:
        raise BadInput(f"Give your name, in at most {MAX_NAME} characters.")
    if request.site.author:
        raise BadInput(f"The page was started to sign as {request.site.author}.")
    return _save_settings(request, replace(request.settings, author=name))


@route("POST qr", WorkerKind.LIVE, "storytellers")
def qr_code(request: Request) -> Answer:
    """Return a URL's QR code as rows of digits, with 1 for dark and 0 for light."""
    url = request.body(UrlBody).url
    if len(url.encode()) > _LONGEST_ADDRESS:
        raise BadInput(f"An address has at most {_LONGEST_ADDRESS:,} characters.")
    return {"rows": ["".join(map(str, row)) for row in segno.make_qr(url, error="m").matrix_iter()]}
