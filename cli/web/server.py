"""`vitae serve`: listening, giving out the two links, and stopping."""

import asyncio
import ipaddress
import os
import signal
import socket
import sys
import webbrowser
from contextlib import closing, suppress
from threading import Thread
from urllib.parse import quote, urlsplit

import uvicorn

from vitae_ledger import DEFAULT_LEDGER, BadInput, Refusal
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.text import wrapped
from vitae_ledger.cli.terminal.reply import Reply, show
from vitae_ledger.cli.web.app import App
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.cli.web.workers import WorkerProcess

_USUAL_PORTS = {"http": 80, "https": 443}
_OPEN_FILES = 8_192


class Server(uvicorn.Server):
    def __init__(self, app: App) -> None:
        self._app = app
        # Nothing is logged of requests, since each address holds a token.
        settings = uvicorn.Config(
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
        super().__init__(settings)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await asyncio.gather(self._app.stop(), super().shutdown(sockets))


def run_server(invocation: Invocation, host: str, port: int, public_url: str | None, *, open_browser: bool) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    public_url = None if public_url is None else _as_browsers_write_it(public_url)
    title = _first_title(invocation)
    site = Site(invocation.seat or invocation.author, title, invocation.title is not None, public_url)
    _allow_many_connections()
    # Otherwise a starting worker would import the working folder's files.
    os.environ["PYTHONSAFEPATH"] = "1"
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        _bound(host, port) as listener,
        closing(App(site, invocation.location, WorkerProcess)) as app,
    ):
        links = _links(site, listener)
        show(links, as_json=invocation.as_json)
        if open_browser and links.data and _has_a_desktop():
            Thread(target=webbrowser.open, args=[links.data["storyteller_url"]], daemon=True).start()
        Server(app).run([listener])


def _as_browsers_write_it(url: str) -> str:
    """So that it can be compared with the Origin that they send."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in _USUAL_PORTS and parts.hostname and not (parts.username or parts.query or parts.fragment):
            name = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname.encode("idna").decode()
            port = "" if parts.port in (None, _USUAL_PORTS[parts.scheme]) else f":{parts.port}"
            return f"{parts.scheme}://{name}{port}{quote(parts.path.rstrip('/'), safe='/%')}/"
    raise BadInput(f"--public-url is an address such as https://example.org/vitae/, and '{url[:100]}' is not.")


def _allow_many_connections() -> None:
    """Each browser opens six, and macOS starts a program with room for 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < _OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 < hard < _OPEN_FILES else _OPEN_FILES, hard))


def _first_title(invocation: Invocation) -> str | None:
    """The chronicle to open, brought up to date. None leaves the choice to the start page."""
    with closing(invocation):
        titles = invocation.caller.ledger.titles
        nothing_yet = not titles and invocation.location == DEFAULT_LEDGER
        if invocation.title is None and (nothing_yet or len(titles) > 1):
            return None
        chronicle = invocation.chronicle
        chronicle.catch_up()
        return chronicle.title


def _has_a_desktop() -> bool:
    """Without one, Python would start a text browser in the server's own terminal."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def _bound(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        raise BadInput(f"--host must be a name or an address of this machine, and '{host[:100]}' is not.") from None
    # Where a name has both kinds of address, IPv4 is the one that every browser tries.
    family, _, _, _, address = min(found, key=lambda option: option[0] != socket.AF_INET)
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise Refusal(
            f"Cannot listen on {host[:100]}, port {port}: {str(error.strerror).partition(' (')[0]}. "
            "--port 0 picks a free port, and --host takes an address of this machine."
        ) from None
    # Without it, an answer's body waits up to 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _links(site: Site, listener: socket.socket) -> Reply:
    host, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(host)
    name = socket.gethostname() if address.is_unspecified else f"[{host}]" if address.version == 6 else host
    local = f"http://{name}:{port}/"
    storyteller, player = (
        f"{site.public_url or local}{token}/" for token in (site.storyteller_token, site.table_token)
    )
    if site.public_url:
        reach = f"Your proxy must pass them on to {local.rstrip('/')}."
    elif address.is_loopback:
        reach = "They open on this machine only. For players' phones, give --host its address on your network."
    else:
        reach = "This is plain HTTP: use it only on a network that you trust."
    if address.is_unspecified and not site.public_url:
        reach += f" If a phone cannot find {name}, put this machine's address in its place."
    lines = [
        *wrapped(f"{site.title} is on the table." if site.title else "Open the first link to begin.", bold=True),
        f"  Storyteller  {storyteller}",
        f"  Players      {player}",
        *wrapped(f"Keep the first link to yourself. Both change at each start. {reach} Ctrl-C stops the page."),
    ]
    return Reply({"storyteller_url": storyteller, "player_url": player}, lambda: lines)
