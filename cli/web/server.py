"""`vitae serve`, and what `vitae app` shares with it: giving out the two links, serving, and stopping."""

import asyncio
import os
import signal
import socket
import sys
from contextlib import AbstractContextManager, closing, suppress

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from vitae_ledger import DEFAULT_LEDGER
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.text import wrapped
from vitae_ledger.cli.terminal.reply import Reply, show
from vitae_ledger.cli.web.app import App
from vitae_ledger.cli.web.browser import open_in_a_browser
from vitae_ledger.cli.web.listening import as_browsers_write_it, bound, settle_addresses
from vitae_ledger.cli.web.shelf import Place, Shelf
from vitae_ledger.cli.web.transport import settings
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.cli.web.workers import WorkerProcess

_OPEN_FILES = 8_192


class Server(uvicorn.Server):
    def __init__(self, app: App) -> None:
        self._app = app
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
            timeout_keep_alive=30,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self._admitting = [asyncio.create_task(self._admit(listener)) for listener in sockets or ()]
        self._app.start()

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._app.is_quitting

    async def _admit(self, listener: socket.socket) -> None:
        """On Windows, asyncio's own loop closes the listener for good when one phone drops while it connects."""
        loop = asyncio.get_running_loop()
        listener.setblocking(False)
        while True:
            try:
                connection, _ = await loop.sock_accept(listener)
                await loop.connect_accepted_socket(lambda: H11Protocol(self.config, self.server_state, {}), connection)
            except OSError:
                # The cause may last, as when there are too many open files.
                await asyncio.sleep(0.05)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for task in self._admitting:
            task.cancel()
        await asyncio.gather(*self._admitting, return_exceptions=True)
        await asyncio.gather(self._app.stop(), super().shutdown(sockets))


def run_server(
    invocation: Invocation, host: str, port: int, public_url: str | None, *, open_browser: bool, new_links: bool
) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    public_url = None if public_url is None else as_browsers_write_it(public_url)
    place, places = _chronicles(invocation)
    author, fixed = invocation.seat or invocation.author, invocation.title is not None
    site = Site(Shelf(invocation.location), author, fixed, public_url, place=place)
    with until_stopped(), bound(host, port) as listener:
        load_links(site, places, anew=new_links)
        reach = settle_addresses(site, listener)
        lasting = "Both last until you give --new-links." if place else "Both lead to the chronicle's own, which last."
        heading = f"{place.title} is on the table." if place else "Open the first link to begin."
        advice = f"{lasting} {reach} Ctrl-C stops the page."
        announce(site.links(), heading, advice, as_json=invocation.as_json, open_browser=open_browser)
        serve(site, [listener])


def until_stopped() -> AbstractContextManager[None]:
    """A block that Ctrl-C or SIGTERM ends quietly."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    return suppress(KeyboardInterrupt)


def announce(links: dict[str, str], heading: str, advice: str, *, as_json: bool, open_browser: bool) -> None:
    """Print the two links, and open the Storyteller's."""
    lines = [
        *wrapped(heading, bold=True),
        f"  Storyteller  {links['storyteller_url']}",
        f"  Players      {links['player_url']}",
        *wrapped(f"Keep the first link to yourself. {advice}"),
    ]
    show(Reply(links, lambda: lines), as_json=as_json)
    if open_browser:
        open_in_a_browser(links["storyteller_url"])


def serve(site: Site, listeners: list[socket.socket]) -> None:
    _allow_many_connections()
    # Otherwise a starting worker would import the working folder's files.
    os.environ["PYTHONSAFEPATH"] = "1"
    with closing(App(site, WorkerProcess)) as app:
        Server(app).run(listeners)


def _allow_many_connections() -> None:
    """Each browser opens six, and macOS starts a program with room for 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < _OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 < hard < _OPEN_FILES else _OPEN_FILES, hard))


def _chronicles(invocation: Invocation) -> tuple[Place | None, dict[str, Place]]:
    """The one to open, brought up to date, or None to leave the choice to the start page. And those served, by id."""
    with closing(invocation):
        ledger, location = invocation.caller.ledger, invocation.location
        nothing_yet = not ledger.titles and location == DEFAULT_LEDGER
        if invocation.title is None and (nothing_yet or len(ledger.titles) > 1):
            return None, {ledger.chronicle(title).id: Place(location, title) for title in ledger.titles}
        chronicle = invocation.chronicle
        chronicle.catch_up()
        place = Place(location, chronicle.title)
        return place, {chronicle.id: place}


def load_links(site: Site, places: dict[str, Place], *, anew: bool = False) -> None:
    """The chronicle that is open gets links if it has none. Another gets them when it is first opened."""
    site.shelf.known.update(places)
    for chronicle_id, place in places.items():
        kept = settings.load(chronicle_id)
        if (kept and anew) or (not kept and place == site.place):
            kept = settings.save(chronicle_id, (kept or site.printed).with_new_links())
        if kept:
            site.settings[place] = kept
    if site.place:
        site.printed, site.latest = site.settings[site.place], site.place
