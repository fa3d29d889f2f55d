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

import ifaddr
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from vitae_ledger import DEFAULT_LEDGER, BadInput, Refusal
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.text import wrapped
from vitae_ledger.cli.terminal.reply import Reply, show
from vitae_ledger.cli.web.app import App
from vitae_ledger.cli.web.transport import settings
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.cli.web.workers import WorkerProcess

_USUAL_PORTS = {"http": 80, "https": 443}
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
    public_url = None if public_url is None else _as_browsers_write_it(public_url)
    title, ids = _chronicles(invocation)
    site = Site(invocation.seat or invocation.author, invocation.title is not None, public_url, title=title)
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
        load_links(site, ids, anew=new_links)
        links = _announce(site, listener)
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


def _chronicles(invocation: Invocation) -> tuple[str | None, dict[str, str]]:
    """The one to open, brought up to date, or None to leave the choice to the start page. And the ids, by title."""
    with closing(invocation):
        ledger = invocation.caller.ledger
        nothing_yet = not ledger.titles and invocation.location == DEFAULT_LEDGER
        if invocation.title is None and (nothing_yet or len(ledger.titles) > 1):
            return None, {title: ledger.chronicle(title).id for title in ledger.titles}
        chronicle = invocation.chronicle
        chronicle.catch_up()
        return chronicle.title, {chronicle.title: chronicle.id}


def load_links(site: Site, ids: dict[str, str], *, anew: bool = False) -> None:
    """The chronicle that is open gets links if it has none. Another gets them when it is first opened."""
    for title, chronicle_id in ids.items():
        kept = settings.load(chronicle_id)
        if (kept and anew) or (not kept and title == site.title):
            kept = settings.save(chronicle_id, (kept or site.printed).with_new_links())
        if kept:
            site.settings[title] = kept
    if site.title:
        site.printed = site.settings[site.title]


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
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        raise Refusal(
            f"Cannot listen on {host[:100]}, port {port}: {str(error.strerror).partition(' (')[0]}. "
            "--port 0 picks a free port, and --host takes an address of this machine."
        ) from None
    # Without it, an answer's body waits up to 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _own_addresses(version: int) -> list[str]:
    """On this machine's networks, the likeliest to be the Wi-Fi first. Containers and VPNs seldom take 192.168."""
    adapters = ifaddr.get_adapters()
    found = (ipaddress.ip_address(ip.ip if isinstance(ip.ip, str) else ip.ip[0]) for one in adapters for ip in one.ips)
    usable = [str(ip) for ip in found if ip.version == version and not (ip.is_loopback or ip.is_link_local)]
    return sorted(usable, key=lambda ip: (not ip.startswith("192.168."), not ip.startswith("10.")))


def _announce(site: Site, listener: socket.socket) -> Reply:
    host, port = listener.getsockname()[:2]
    bound = ipaddress.ip_address(host)
    loopback = "::1" if bound.version == 6 else "127.0.0.1"
    host, *others = (_own_addresses(bound.version) or [loopback]) if bound.is_unspecified else [host]
    local = f"http://[{host}]:{port}/" if bound.version == 6 else f"http://{host}:{port}/"
    site.address = site.public_url or (None if ipaddress.ip_address(host).is_loopback else local)
    storyteller, player = (
        f"{site.address or local}{token}/" for token in (site.printed.storyteller_token, site.printed.table_token)
    )
    if site.public_url:
        reach = f"Your proxy must pass them on to {local.rstrip('/')}."
    elif site.address:
        reach = "This is plain HTTP: use it only on a network that you trust."
        reach += f" If phones cannot reach {host}, give --host one of {', '.join(others)}." if others else ""
    elif bound.is_unspecified:
        reach = "This machine is on no network, so they open only here."
    else:
        reach = "They open on this machine only. For players' phones, add --host 0.0.0.0."
    lasting = "Both last until you give --new-links." if site.title else "Both lead to the chronicle's own, which last."
    lines = [
        *wrapped(f"{site.title} is on the table." if site.title else "Open the first link to begin.", bold=True),
        f"  Storyteller  {storyteller}",
        f"  Players      {player}",
        *wrapped(f"Keep the first link to yourself. {lasting} {reach} Ctrl-C stops the page."),
    ]
    return Reply({"storyteller_url": storyteller, "player_url": player}, lambda: lines)
