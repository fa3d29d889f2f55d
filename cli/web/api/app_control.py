"""The routes about the running app itself. A newer release's start asks the first two, so they must not change."""

from dataclasses import replace

from msgspec import Struct

from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import HttpError, Request
from vitae_ledger.cli.web.transport.results import RouteResult, json_result
from vitae_ledger.cli.web.transport.routes import WorkerKind, route


class QuitBody(Struct, frozen=True):
    if_backed_up: bool = False


class CloseBody(Struct, frozen=True):
    locations: list[str]


@route("GET app", None, "app owner")
def about(request: Request) -> Answer:
    if request.app.quitting:
        raise HttpError(503, "Vitae is quitting.")
    return {"version": request.site.version, **request.site.links()}


@route("POST quit", None, "app owner")
def quit_app(request: Request) -> RouteResult:
    """The server answers with the `troubles` of its last backup, and stops."""
    return replace(json_result({}), quits="if backed up" if request.body(QuitBody).if_backed_up else "anyway")


@route("POST close", WorkerKind.BACKUPS, "nobody")
def close_ledgers(request: Request) -> Answer:
    """The server asks it of every worker, before a restore replaces a ledger's file, and before Quit's backup."""
    for location in request.body(CloseBody).locations:
        request.ledgers.close(location)
    return {}
