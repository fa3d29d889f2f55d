"""The routes about the running app itself. A newer release's start asks the first two, so they must not change."""

from msgspec import Struct

from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Rejected, Request
from vitae_ledger.cli.web.transport.routes import Routes, Work

routes = Routes()


class Closing(Struct, frozen=True):
    location: str


@routes.add("GET app", None, "owner")
def about(request: Request) -> Answer:
    if request.app.quitting:
        raise Rejected(503, "Vitae is quitting.")
    return {"version": request.site.version, **request.site.links()}


@routes.add("POST quit", None, "owner")
def quit_app(request: Request) -> Answer:
    """The server then stops as it does at Ctrl-C, with a last backup."""
    request.app.quitting = True
    return {}


@routes.add("POST close", Work.KEEPING, "nobody")
def close_ledger(request: Request) -> Answer:
    """The server asks it of every worker, before a restore replaces that ledger's file."""
    request.ledgers.close(request.body(Closing).location)
    return {}
