"""The one watcher of a ledger. However many pages are open, it alone asks what is new and which links hold."""

import asyncio
from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

from vitae_ledger import Ledger, Links, VitaeError

# How soon what another program records reaches the pages.
INTERVAL_SECONDS = 0.1


@dataclass(frozen=True)
class ChronicleHead:
    chronicle: str
    entries: int
    seal: str
    era: str


@dataclass(frozen=True)
class PollResult:
    """By title. A chronicle that cannot be read has no head, and keeps the links that it last had."""

    heads: dict[str, ChronicleHead] = field(default_factory=dict)
    links: dict[str, Links] = field(default_factory=dict)


class LedgerPoller:
    def __init__(self, location: str, only: str | None, closed: Container[str]) -> None:
        """`only` is the title of the one chronicle to watch. While the location is among the `closed`, none is."""
        self.latest = PollResult()
        self._location, self._only, self._closed = location, only, closed
        self._ledger = Ledger(location)
        self._thread = ThreadPoolExecutor(1)
        self._next: asyncio.Task[PollResult] | None = None
        self._one_at_a_time = asyncio.Lock()
        self._hurry = asyncio.Event()
        self._due = 0.0

    def hurry(self) -> None:
        self._hurry.set()

    async def poll(self, *, at_once: bool) -> PollResult:
        """A look that begins after this call, so that it misses nothing. All who wait for it share it."""
        if at_once:
            self.hurry()
        self._next = self._next or asyncio.create_task(self._poll_when_due())
        return await asyncio.shield(self._next)

    async def _poll_when_due(self) -> PollResult:
        loop = asyncio.get_running_loop()
        async with self._one_at_a_time:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(self._due):
                    await self._hurry.wait()
            self._hurry.clear()
            self._next = None
            self.latest = await loop.run_in_executor(self._thread, self._read_ledger)
            self._due = loop.time() + INTERVAL_SECONDS
            return self.latest

    def _read_ledger(self) -> PollResult:
        result = PollResult({}, dict(self.latest.links))
        if self._location in self._closed:
            self._ledger.close()
            self._ledger = Ledger(self._location)
            return result
        with suppress(VitaeError), self._ledger.one_command():
            for title in (title for title in self._ledger.titles if self._only in (None, title)):
                with suppress(VitaeError):
                    chronicle = self._ledger.chronicle(title)
                    result.links[title] = chronicle.links()
                    result.heads[title] = ChronicleHead(chronicle.id, chronicle.entries, chronicle.seal, chronicle.era)
        return result

    def close(self) -> None:
        self._thread.shutdown()
        self._ledger.close()
