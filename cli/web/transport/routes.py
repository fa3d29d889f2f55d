"""The table of routes under api/: who may use each, what body it takes, and which worker runs it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.limits import MOST_JSON_BYTES
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.results import RouteResult

RouteHandler = Callable[[Request], Answer | RouteResult]
# Who may use a route. The "owner" has the Storyteller's printed link. The "start page" is the owner's too, unless the
# server was started for one chronicle. The "app owner" is the owner under `vitae app`.
# A route for "nobody" is one that only the server itself asks of its workers.
Access = Literal["anyone", "seats", "storytellers", "owner", "start page", "app owner", "nobody"]


class WorkerKind(Enum):
    """The kinds of work. Each has a worker process of its own, so that no kind waits for another."""

    # What every page asks for after each entry, and other quick reads.
    LIVE = auto()
    # Recording that is quick.
    TAPS = auto()
    # A Storyteller's work that may take long, such as a correction. A preview and its confirmation go to one worker,
    # which caches the preview.
    LONG_WORK = auto()
    # Reads that a user asks for, such as a search.
    LOOKUPS = auto()
    # Replays and recaps of more than one game session.
    REPLAYS = auto()
    # Backups and restores, which must not run at the same time.
    BACKUPS = auto()


@dataclass(frozen=True)
class Route:
    """One method and path under api/."""

    handler: RouteHandler
    # The kind of worker, or a function that picks it. With None the server runs the handler, which must not block.
    worker: WorkerKind | Callable[[Request], WorkerKind] | None
    access: Access
    # The size limit in bytes, if the body is an uploaded file. With 0 the body is JSON.
    upload: int = 0

    @property
    def most_bytes(self) -> int:
        return self.upload or MOST_JSON_BYTES


# By method and path, such as ("GET", "table"). Importing the `api` package fills it.
ROUTES: dict[tuple[str, str], Route] = {}


def route(
    name: str, worker: WorkerKind | Callable[[Request], WorkerKind] | None, access: Access, upload: int = 0
) -> Callable[[RouteHandler], RouteHandler]:
    """Return a decorator that registers a handler in `ROUTES`. `name` is a method and a path, like "GET table"."""

    def register(handler: RouteHandler) -> RouteHandler:
        method, path = name.split()
        ROUTES[method, path] = Route(handler, worker, access, upload)
        return handler

    return register
