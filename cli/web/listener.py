"""Listening on a port, on addresses that can change while the server runs."""

import asyncio
import ipaddress
import socket
from contextlib import suppress
from functools import partial

from vitae_ledger import BadInput, Refusal
from vitae_ledger.cli.web.connections import Connection, Connections
from vitae_ledger.cli.web.reach.state import EVERY_ADDRESS, LOOPBACK, address_of

_TRIES, _PAUSE_SECONDS = 10, 0.05


def _bind_socket(host: str, port: int) -> socket.socket:
    """Return a listening socket, or raise a refusal that says why there can be none."""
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
            f"Cannot listen on {host[:100]}, port {port}: {str(error.strerror).partition(' (')[0]}.",
            remedy="--port 0 picks a free port, and --host takes an address of this machine.",
        ) from None
    # Without TCP_NODELAY, a response's body waits up to 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setblocking(False)
    return listener


def _bind_sockets(host: str, port: int) -> list[socket.socket]:
    """Return the socket for `host`, followed where need be by one on loopback, for the browser and the funnel."""
    if host == EVERY_ADDRESS:
        # Check that loopback is free. Windows and macOS would let Vitae bind beside another program on it, which would
        # then get the funnel's visitors.
        with _bind_socket(LOOPBACK, port) as trial:
            port = trial.getsockname()[1]
    asked_for = _bind_socket(host, port)
    ip, port = asked_for.getsockname()[:2]
    if ip == LOOPBACK:
        return [asked_for]
    # Linux refuses to bind loopback beside 0.0.0.0, which covers it already. Beside any other address, loopback may
    # take another port.
    for local_port in [port] if ip == EVERY_ADDRESS else [port, 0]:
        with suppress(Refusal):
            return [asked_for, _bind_socket(LOOPBACK, local_port)]
    return [asked_for]


class Listener:
    """Accepts connections on one port, at the given host and on loopback. Creating it binds the sockets."""

    def __init__(self, host: str, port: int) -> None:
        self._accepting: list[asyncio.Task[None]] = []
        self._bind(host, port)

    def _bind(self, host: str, port: int) -> None:
        self._sockets = _bind_sockets(host, port)
        ip, self.port = self._sockets[0].getsockname()[:2]
        self.ip, self.family = ipaddress.ip_address(ip), self._sockets[0].family
        self.loopback_port: int = self._sockets[-1].getsockname()[1]

    @property
    def local(self) -> str:
        """The URL at which this computer's own browser reaches the listener."""
        return address_of(str(self.ip), self.port) if self.ip.is_loopback else address_of(LOOPBACK, self.loopback_port)

    def still_has_its_address(self) -> bool:
        """Return whether the computer still has the IP address that is listened on.

        A socket goes on listening at an address that the router has taken away, but a new one cannot bind to it.
        """
        with suppress(OSError), socket.socket(self.family) as trial:
            ip, _, *scope = self._sockets[0].getsockname()
            trial.bind((ip, 0, *scope))
            return True
        return False

    def start(self, connections: Connections) -> None:
        self._connections = connections
        self._accepting = [asyncio.create_task(self._accept_connections(one)) for one in self._sockets]

    async def stop(self) -> None:
        for task in self._accepting:
            task.cancel()
        await asyncio.gather(*self._accepting, return_exceptions=True)
        self.close()

    def close(self) -> None:
        for one in self._sockets:
            one.close()

    async def move_to(self, host: str) -> None:
        """Listen at `host` instead, on the same port. If that is refused, listen as before and raise the refusal."""
        await self.stop()
        try:
            await self._bind_again(host)
        except Refusal as refusal:
            await self._bind_again(str(self.ip))
            raise Refusal(f"{refusal.cause} Another program may have that port.") from None
        finally:
            self.start(self._connections)
        if self.ip.is_loopback:
            self._connections.close_non_local()

    async def _bind_again(self, host: str) -> None:
        """Bind the same port, with retries: a process that is being started holds the closed socket for a moment."""
        for _ in range(_TRIES):
            with suppress(Refusal):
                return self._bind(host, self.port)
            await asyncio.sleep(_PAUSE_SECONDS)
        return self._bind(host, self.port)

    async def _accept_connections(self, listening: socket.socket) -> None:
        """Accept connections until cancelled.

        asyncio's own server is not used: on Windows it closes for good when one phone drops while connecting.
        """
        loop = asyncio.get_running_loop()
        while True:
            try:
                accepted, _ = await loop.sock_accept(listening)
                await loop.connect_accepted_socket(partial(Connection, self._connections), accepted)
            except OSError:
                # The cause may last, as when there are too many open files.
                await asyncio.sleep(_PAUSE_SECONDS)
