"""Running uvicorn until it is stopped, for `vitae serve` and `vitae app` alike."""

import asyncio
import os
import signal
import socket
from contextlib import AbstractContextManager, closing, suppress

import uvicorn

from vitae_ledger.cli.web.asgi import WebApp
from vitae_ledger.cli.web.connections import Connections, allow_many_connections
from vitae_ledger.cli.web.listener import Listener
from vitae_ledger.cli.web.reach_controller import ReachController
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.cli.web.worker import WorkerProcess

# Longer than Tailscale and Caddy keep an idle connection, so that they never send on one that is just closing.
_KEEP_ALIVE_SECONDS = 130


class Server(uvicorn.Server):
    """uvicorn's server, with Vitae's own listeners in place of its sockets. It also stops when the app quits."""

    def __init__(self, app: WebApp, listeners: list[Listener]) -> None:
        self._app, self._listeners = app, listeners
        # Nothing is logged of requests, since each address holds a token.
        config = uvicorn.Config(
            app,
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        for listener in self._listeners:
            listener.start(Connections(self.config, self.server_state))
        self._app.start()

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._app.is_quitting

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._app.stop_sharing()
        await asyncio.gather(*(listener.stop() for listener in self._listeners))
        await asyncio.gather(self._app.stop(), super().shutdown([]))


def until_stopped() -> AbstractContextManager[None]:
    """Return a context manager whose block ends quietly on Ctrl-C or SIGTERM."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    return suppress(KeyboardInterrupt)


def serve(site: Site, controller: ReachController, *more: Listener) -> None:
    """Serve the site on the controller's listener, and on any `more`, until the server is stopped."""
    allow_many_connections()
    # Otherwise a starting worker would import the working folder's files.
    os.environ["PYTHONSAFEPATH"] = "1"
    with closing(WebApp(site, WorkerProcess, controller)) as app:
        Server(app, [controller.listener, *more]).run()
