"""The routes about the running app itself. A newer release's start asks the first two, so they must not change."""

from dataclasses import replace

from msgspec import Struct

from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Rejected, Request
from vitae_ledger.cli.web.transport.results import Reply, json_reply
from vitae_ledger.cli.web.transport.routes import Work, route


class Quitting(Struct, frozen=True):
    if_backed_up: bool = False


class Closing(Struct, frozen=True):
    locations: list[str]


@route("GET app", None, "owner")
def about(request: Request) -> Answer:
    if request.app.quitting:
        raise Rejected(503, "Vitae is quitting.")
    return {"version": request.site.version, **request.site.links()}


@route("POST quit", None, "owner")
def quit_app(request: Request) -> Reply:
    """The server answers with the `troubles` of its last backup, and stops."""
    return replace(json_reply({}), quits="if backed up" if request.body(Quitting).if_backed_up else "anyway")


@route("POST close", Work.KEEPING, "nobody")
def close_ledger(request: Request) -> Answer:
    """The server asks it of every worker, before a restore replaces a ledger's file, and before Quit's backup."""
    for location in request.body(Closing).locations:
        request.ledgers.close(location)
    return {}
