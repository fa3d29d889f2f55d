"""The table of routes under api/: who may ask for each, what it takes, and which worker answers it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.limits import MOST_JSON_BYTES
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.results import Reply

View = Callable[[Request], Answer | Reply]
# The host has the Storyteller's printed link, and with it the start page, unless the chronicle was named.
# The owner is the host under `app`. A route for nobody is one that the server itself asks of its workers.
Audience = Literal["anyone", "seats", "storytellers", "host", "start page", "owner", "nobody"]


class Work(Enum):
    """Each kind has a worker process of its own, so that no kind waits for another."""

    # What every page asks for after each entry.
    FOLLOWING = auto()
    RECORDING = auto()
    # Whatever a Storyteller starts that may take long. A preview is kept by the worker that will get its confirmation.
    CORRECTING = auto()
    LOOKING_UP = auto()
    WHOLE_REPLAYS = auto()
    # Backups and restores, which must not meet.
    KEEPING = auto()


@dataclass(frozen=True)
class Route:
    view: View
    # With none, the server answers it itself, and it must not wait for anything.
    work: Work | Callable[[Request], Work] | None
    audience: Audience
    # The most bytes of a file, where the body is one. Otherwise it is JSON.
    upload: int = 0

    @property
    def most_bytes(self) -> int:
        return self.upload or MOST_JSON_BYTES


# By method and path, such as ("GET", "table"). Importing the `api` package fills it.
ROUTES: dict[tuple[str, str], Route] = {}


def route(
    name: str, work: Work | Callable[[Request], Work] | None, audience: Audience, upload: int = 0
) -> Callable[[View], View]:
    def register(view: View) -> View:
        method, path = name.split()
        ROUTES[method, path] = Route(view, work, audience, upload)
        return view

    return register
