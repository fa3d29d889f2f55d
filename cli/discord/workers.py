"""Threads for the ledger's work, which would otherwise block the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from vitae_ledger import Chronicle, Ledger

T = TypeVar("T")


class Workers:
    """A pool that runs up to `threads` jobs at once, each on a `Ledger` that no other job is using."""

    def __init__(self, location: str, title: str, threads: int) -> None:
        self._title = title
        self._threads = ThreadPoolExecutor(threads)
        # A stack, so that the ledger with the warmest caches is reused, and the others connect only when needed.
        self._idle = [Ledger(location, via="discord") for _ in range(threads)]

    async def run(self, job: Callable[[Chronicle], T]) -> T:
        return await asyncio.wrap_future(self._threads.submit(self._run, job))

    def _run(self, job: Callable[[Chronicle], T]) -> T:
        ledger = self._idle.pop()
        try:
            return job(ledger.chronicle(self._title))
        finally:
            self._idle.append(ledger)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        for ledger in self._idle:
            ledger.close()
