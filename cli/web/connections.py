"""The connections to one port, and the limit on those that have shown no link.

Behind a tunnel or a router, a stranger has the players' own address, so no limit goes by address.
"""

import asyncio
import ipaddress
import sys

from starlette.types import Scope
from uvicorn import Config
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

from vitae_ledger.cli.web.transport import limits

_OPEN_FILES = 8_192


def allow_many_connections() -> None:
    """Raise the limit on open files. Each browser opens six connections, and macOS allows a program 256 files."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < _OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 < hard < _OPEN_FILES else _OPEN_FILES, hard))


def _room_for_strangers() -> int:
    """Return how many connections may be open without a link: at most a third of the open files allowed."""
    if sys.platform != "win32":
        import resource

        if (allowed := resource.getrlimit(resource.RLIMIT_NOFILE)[0]) > 0:
            return min(limits.MOST_WITHOUT_A_LINK, allowed // 3)
    return limits.MOST_WITHOUT_A_LINK


class Connections:
    """One listener's open connections. A "stranger" is a connection that has not shown a valid link yet.

    Strangers are dropped after a time, and the oldest goes first when there are too many, since a player shows a link
    in their first packet.
    """

    def __init__(self, config: Config, state: ServerState) -> None:
        self.config, self.state = config, state
        self._open = set[Connection]()
        # Oldest first, each with the timer that drops it.
        self._strangers: dict[Connection, asyncio.TimerHandle] = {}
        self._room = _room_for_strangers()

    def add(self, connection: "Connection") -> None:
        if len(self._strangers) >= self._room:
            self._drop(next(iter(self._strangers)))
        self._open.add(connection)
        self._strangers[connection] = connection.loop.call_later(limits.LINK_PATIENCE_SECONDS, self._drop, connection)

    def trust(self, connection: "Connection") -> None:
        """Stop counting the connection as a stranger."""
        if timer := self._strangers.pop(connection, None):
            timer.cancel()

    def remove(self, connection: "Connection") -> None:
        self.trust(connection)
        self._open.discard(connection)

    def _drop(self, connection: "Connection") -> None:
        self.remove(connection)
        connection.transport.abort()

    def close_non_local(self) -> None:
        """Close every connection that did not come to loopback. A request under way still gets its response."""
        for connection in list(self._open):
            if not (connection.server and ipaddress.ip_address(connection.server[0]).is_loopback):
                connection.shutdown()


class Connection(H11Protocol):
    """uvicorn's HTTP connection, which also registers itself with its listener's `Connections`."""

    def __init__(self, pool: Connections) -> None:
        # uvicorn gives each request a copy of this dictionary, as its `state`.
        super().__init__(pool.config, pool.state, {"trust": lambda: pool.trust(self)})
        self._pool = pool

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._pool.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._pool.remove(self)
        super().connection_lost(exc)


def trust_the_connection(scope: Scope) -> None:
    """Stop counting this request's connection as a stranger's, since it has shown a link."""
    scope["state"]["trust"]()
