"""The app's two listeners, the players' and the owner's, on the ports that they had last time if those are free."""

import random
import socket
from contextlib import suppress

from vitae_ledger import Refusal
from vitae_ledger.cli.app.instance import RunOptions
from vitae_ledger.cli.web.command import USUAL_PORT
from vitae_ledger.cli.web.listening import bound
from vitae_ledger.cli.web.transport.site import LOOPBACK, Remembered

# Below the ports that systems hand out by themselves, so that one is likely to be free next time too.
_SPARE_PORTS = range(20_000, 32_000)
_PORTS_TRIED = 20


def listeners(kept: Remembered, options: RunOptions) -> list[socket.socket]:
    """The owner never gets the players' former port, where a tunnel may still lead."""
    spare = [port for port in random.sample(_SPARE_PORTS, _PORTS_TRIED) if port not in (kept.port, kept.owner_port)]
    wanted = [kept.port or USUAL_PORT, *spare] if options.port is None else [options.port]
    players = _first_free(options.host or LOOPBACK, wanted)
    owners = [port for port in (kept.owner_port, *spare) if port and port != players.getsockname()[1]]
    return [players, _first_free(LOOPBACK, owners)]


def _first_free(host: str, ports: list[int]) -> socket.socket:
    for port in ports[:-1]:
        with suppress(Refusal):
            return bound(host, port)
    return bound(host, ports[-1])


def news_of(kept: Remembered, options: RunOptions, port: int, owner_port: int) -> str:
    """What to say if a port is another than last time, without having been asked for."""
    if options.port is None and kept.port not in (None, port):
        return "Another program has taken Vitae's port, so the links have changed. Give your players new ones."
    if kept.owner_port not in (None, owner_port):
        return "Another program has taken your own page's port, so your links have changed. The players' have not."
    return ""
