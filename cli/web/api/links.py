"""The routes that give out links, end them, and say who signs for the Storyteller's."""

import segno
from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger import MAX_NAME, BadInput
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport import settings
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
    return {"token": chronicle.link(request.body(Person).name)}


def _keep(request: Request, changed: settings.Settings) -> Reply:
    chronicle = request.chronicle()
    return opening(request.place, chronicle.id, settings.save(chronicle.id, changed))


@routes.add("POST new-links", Work.RECORDING, "host")
def new_links(request: Request) -> Reply:
    request.body(dict)
    return _keep(request, request.settings.with_new_links())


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
