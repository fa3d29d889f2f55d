"""The routes that control the running app. A newer release calls `GET app` and `POST quit`, so they must not change."""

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
    """Return the app's version and its two links."""
    if request.app.quitting:
        raise HttpError(503, "Vitae is quitting.")
    return {"version": request.site.version, **request.site.links()}


@route("POST quit", None, "app owner")
def quit_app(request: Request) -> RouteResult:
    """Ask the server to back up and stop. The server's response lists any `troubles` with that backup."""
    return replace(json_result({}), quits="if backed up" if request.body(QuitBody).if_backed_up else "anyway")


@route("POST close", WorkerKind.BACKUPS, "nobody")
def close_ledgers(request: Request) -> Answer:
    """Close these ledgers in this worker. The server asks every worker, before a restore and before quitting."""
    for location in request.body(CloseBody).locations:
        request.ledgers.close(location)
    return {}
