"""The app's two listeners, the players' and the owner's, on the ports that they had last time if those are free."""

import random
from contextlib import suppress

from vitae_ledger import Refusal
from vitae_ledger.cli.app.instance import RunOptions
from vitae_ledger.cli.web.command import USUAL_PORT
from vitae_ledger.cli.web.listening import Listener
from vitae_ledger.cli.web.reach.standing import LOOPBACK
from vitae_ledger.cli.web.transport.site import Remembered

# Below the ports that systems hand out by themselves, so that one is likely to be free next time too.
_SPARE_PORTS = range(20_000, 32_000)
_PORTS_TRIED = 20


def listeners(kept: Remembered, host: str, port: int | None) -> list[Listener]:
    """The owner never gets the players' former port, where a tunnel may still lead."""
    spare = [one for one in random.sample(_SPARE_PORTS, _PORTS_TRIED) if one not in (kept.port, kept.owner_port)]
    wanted = [kept.port or USUAL_PORT, *spare] if port is None else [port]
    players = _first_free(host, wanted)
    owners = [one for one in (kept.owner_port, *spare) if one and one != players.port]
    return [players, _first_free(LOOPBACK, owners)]


def _first_free(host: str, ports: list[int]) -> Listener:
    for port in ports[:-1]:
        with suppress(Refusal):
            return Listener(host, port)
    return Listener(host, ports[-1])


def news_of(kept: Remembered, options: RunOptions, port: int, owner_port: int) -> str:
    """What to say if a port is another than last time, without having been asked for."""
    if options.port is None and kept.port not in (None, port):
        return "Another program has taken Vitae's port, so the links have changed, but for any through Tailscale."
    if kept.owner_port not in (None, owner_port):
        return "Another program has taken your own page's port, so your links have changed. The players' have not."
    return ""
