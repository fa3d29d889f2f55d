"""Putting the reach into effect: moving the players' listener, running the funnel, and tracking the Wi-Fi address."""

import asyncio
from contextlib import suppress
from threading import Condition, Event, Thread

from msgspec.structs import replace

from vitae_ledger.cli.web.listener import Listener
from vitae_ledger.cli.web.reach.funnel import Funnel
from vitae_ledger.cli.web.reach.networks import networks
from vitae_ledger.cli.web.reach.state import FunnelState, Network, Reach, ReachChoice, SetBy, address_of
from vitae_ledger.cli.web.transport.site import Site

# How soon a new address from the router is noticed.
POLL_SECONDS = 2


class ReachController:
    """Keeps `site.reach` up to date. It uses threads, since the links are printed before the event loop runs."""

    def __init__(self, site: Site, listener: Listener, choice: ReachChoice, set_by: SetBy) -> None:
        self.listener, self._site = listener, site
        self._funnel: Funnel | None = None
        self._changed, self._closed, self._one_at_a_time = Condition(), Event(), asyncio.Lock()
        on_no_network = choice.kind == "wifi" and listener.ip.is_loopback
        self._apply(replace(choice, kind="computer") if on_no_network else choice, set_by)
        Thread(target=self._poll_networks, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._stop_the_funnel()

    async def choose(self, choice: ReachChoice) -> None:
        """Apply the owner's new choice. If that raises a refusal, nothing has changed."""
        async with self._one_at_a_time:
            if choice.host != self._choice.host:
                await self.listener.move_to(choice.host)
            await asyncio.to_thread(self._apply, choice, "owner")

    def wait_for_the_funnel(self, previous: FunnelState | None, seconds: float | None) -> FunnelState | None:
        """Return the funnel's state once it differs from `previous`, or after `seconds`. None if no funnel runs."""
        with self._changed:
            self._changed.wait_for(lambda: self._site.reach.funnel != previous, seconds)
            return self._site.reach.funnel

    def _apply(self, choice: ReachChoice, set_by: SetBy) -> None:
        """Adopt the choice, and start or stop the funnel to suit it."""
        # A funnel that does not share yet is restarted, so that choosing the internet again retries at once.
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

    def _poll_networks(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            # An adapter can vanish while it is being read.
            with suppress(OSError):
                self._refresh()

    def _wifi_and_networks(self) -> tuple[str | None, tuple[Network, ...]]:
        """Return the listener's IP address on the Wi-Fi, if any, and the networks that the owner can choose from."""
        listener = self.listener
        if listener.ip.is_unspecified:
            found = networks(listener.family, self._choice.network)
            return next((one.ip for one in found if one.kind == "real"), None), found
        return str(listener.ip) if not listener.ip.is_loopback and listener.still_has_its_address() else None, ()

    def _refresh(self) -> None:
        """Work out the reach afresh. If it has changed, update the site and wake the threads that wait."""
        with self._changed:
            ip, found = self._wifi_and_networks()
            wifi = address_of(ip, self.listener.port) if ip else ""
            funnel = self._funnel.state if self._funnel else None
            reach = Reach(self._choice, self._set_by, self.listener.local, wifi, found, funnel)
            if reach != self._site.reach:
                self._site.set_reach(reach)
                self._changed.notify_all()
