"""Polling a ledger for its newest entries and its valid links, once for all the pages that are open."""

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
    """Where a chronicle stands: its id, its number of entries, its newest seal and its era."""

    chronicle: str
    entries: int
    seal: str
    era: str


@dataclass(frozen=True)
class PollResult:
    """What one poll found, by title. A chronicle that cannot be read has no head, and keeps its last links."""

    heads: dict[str, ChronicleHead] = field(default_factory=dict)
    links: dict[str, Links] = field(default_factory=dict)


class LedgerPoller:
    """Reads one ledger in a thread, whenever a request waits for that, and at most once an interval unless hurried."""

    def __init__(self, location: str, only: str | None, closed: Container[str]) -> None:
        """`only` limits the polls to the chronicle of that title. Nothing is read while `location` is in `closed`."""
        self.latest = PollResult()
        self._location, self._only, self._closed = location, only, closed
        self._ledger = Ledger(location)
        self._thread = ThreadPoolExecutor(1)
        self._next: asyncio.Task[PollResult] | None = None
        self._one_at_a_time = asyncio.Lock()
        self._hurry = asyncio.Event()
        self._due = 0.0

    def hurry(self) -> None:
        """Let the next poll start without waiting for the interval."""
        self._hurry.set()

    async def poll(self, *, at_once: bool) -> PollResult:
        """Wait for a poll that begins after this call, and so misses nothing. All who wait share that one poll."""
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
