"""Carrying out the reach: moving the players' listener, running the funnel, and following this computer's address."""

import asyncio
from contextlib import suppress
from threading import Condition, Event, Thread

from msgspec.structs import replace

from vitae_ledger.cli.web.listener import Listener
from vitae_ledger.cli.web.reach.funnel import Funnel
from vitae_ledger.cli.web.reach.networks import networks
from vitae_ledger.cli.web.reach.state import Choice, FunnelState, Network, SetBy, Standing, address_of
from vitae_ledger.cli.web.transport.site import Site

# How soon a new address from the router is noticed.
LOOK_SECONDS = 2


class Sharing:
    """It keeps `site.reach` true, from threads of its own, since the links are printed before the server runs."""

    def __init__(self, site: Site, listener: Listener, choice: Choice, set_by: SetBy) -> None:
        self.listener, self._site = listener, site
        self._funnel: Funnel | None = None
        self._changed, self._closed, self._one_at_a_time = Condition(), Event(), asyncio.Lock()
        on_no_network = choice.kind == "wifi" and listener.ip.is_loopback
        self._take(replace(choice, kind="computer") if on_no_network else choice, set_by)
        Thread(target=self._follow_the_address, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._stop_the_funnel()

    async def choose(self, choice: Choice) -> None:
        """The owner's choice. If it is refused, nothing has changed."""
        async with self._one_at_a_time:
            if choice.host != self._choice.host:
                await self.listener.move_to(choice.host)
            await asyncio.to_thread(self._take, choice, "owner")

    def wait_for_the_funnel(self, past: FunnelState | None, seconds: float | None) -> FunnelState | None:
        """Its state, once that is another than `past`, or after so long. None if there is no funnel."""
        with self._changed:
            self._changed.wait_for(lambda: self._site.reach.funnel != past, seconds)
            return self._site.reach.funnel

    def _take(self, choice: Choice, set_by: SetBy) -> None:
        # One that does not share yet is begun again, so that choosing it anew tries at once.
        if not (choice.kind == "internet" and self._funnel and self._funnel.state.address):
            self._stop_the_funnel()
        with self._changed:
            self._choice, self._set_by = choice, set_by
            if choice.kind == "internet" and not (self._funnel or self._closed.is_set()):
                self._funnel = Funnel(self.listener.loopback_port, self._refresh)
            self._refresh()

    def _stop_the_funnel(self) -> None:
        with self._changed:
            funnel, self._funnel = self._funnel, None
        if funnel:
            funnel.stop()

    def _follow_the_address(self) -> None:
        while not self._closed.wait(LOOK_SECONDS):
            # An adapter can vanish while it is being read.
            with suppress(OSError):
                self._refresh()

    def _on_the_network(self) -> tuple[str | None, tuple[Network, ...]]:
        """The listener's address on the Wi-Fi, if it has one, and the networks that could be chosen instead."""
        listener = self.listener
        if listener.ip.is_unspecified:
            found = networks(listener.family, self._choice.network)
            return next((one.ip for one in found if one.kind == "real"), None), found
        return str(listener.ip) if not listener.ip.is_loopback and listener.still_has_its_address() else None, ()

    def _refresh(self) -> None:
        with self._changed:
            ip, found = self._on_the_network()
            wifi = address_of(ip, self.listener.port) if ip else ""
            funnel = self._funnel.state if self._funnel else None
            standing = Standing(self._choice, self._set_by, self.listener.local, wifi, found, funnel)
            if standing != self._site.reach:
                self._site.offer(standing)
                self._changed.notify_all()
