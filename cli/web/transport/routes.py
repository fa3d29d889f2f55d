"""The table of routes under api/: who may ask for each, what it takes, and which worker answers it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.limits import MOST_JSON_BYTES
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.results import RouteResult

RouteHandler = Callable[[Request], Answer | RouteResult]
# The host has the Storyteller's printed link, and with it the start page, unless the chronicle was named.
# The owner is the host under `app`. A route for nobody is one that the server itself asks of its workers.
Access = Literal["anyone", "seats", "storytellers", "owner", "start page", "app owner", "nobody"]


class WorkerKind(Enum):
    """Each kind has a worker process of its own, so that no kind waits for another."""

    # What every page asks for after each entry.
    LIVE = auto()
    TAPS = auto()
    # Whatever a Storyteller starts that may take long. A preview is kept by the worker that will get its confirmation.
    LONG_WORK = auto()
    LOOKUPS = auto()
    REPLAYS = auto()
    # Backups and restores, which must not meet.
    BACKUPS = auto()


@dataclass(frozen=True)
class Route:
    handler: RouteHandler
    # With none, the server answers it itself, and it must not wait for anything.
    worker: WorkerKind | Callable[[Request], WorkerKind] | None
    access: Access
    # The most bytes of a file, where the body is one. Otherwise it is JSON.
    upload: int = 0

    @property
    def most_bytes(self) -> int:
        return self.upload or MOST_JSON_BYTES


# By method and path, such as ("GET", "table"). Importing the `api` package fills it.
ROUTES: dict[tuple[str, str], Route] = {}


def route(
    name: str, worker: WorkerKind | Callable[[Request], WorkerKind] | None, access: Access, upload: int = 0
) -> Callable[[RouteHandler], RouteHandler]:
    def register(handler: RouteHandler) -> RouteHandler:
        method, path = name.split()
        ROUTES[method, path] = Route(handler, worker, access, upload)
        return handler

    return register
