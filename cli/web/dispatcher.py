"""The server's way to its ledgers: a watcher for each, the workers that they share, and closing one for a restore."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import msgspec

from vitae_ledger import Links
from vitae_ledger.cli.web.shelf import Place
from vitae_ledger.cli.web.transport.access import Visitor
from vitae_ledger.cli.web.transport.replies import Reply
from vitae_ledger.cli.web.transport.requests import Rejected, Request
from vitae_ledger.cli.web.transport.routes import Work
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.cli.web.watcher import Head, Watcher
from vitae_ledger.cli.web.workers import Answering, FairQueue

# How often the app asks whether a backup is due.
BACKUP_CHECK_SECONDS = 10
_THE_SERVER = Visitor(None, host=True, storyteller=True)


class Dispatcher:
    def __init__(self, site: Site, new_worker: Callable[[], Answering]) -> None:
        self._site = site
        self._watchers: dict[str, Watcher] = {}
        # The locations that are being restored.
        self._closed: set[str] = set()
        self._queues = {work: FairQueue(new_worker(), self._closed) for work in Work}
        self._backing_up: asyncio.Task[None] | None = None
        self._restoring = asyncio.Lock()

    def start(self) -> None:
        if self._site.app:
            self._backing_up = asyncio.create_task(self._back_up_when_due())

    async def stop(self) -> None:
        """End the workers, so that no request holds the server up. The app's last backup follows the last tap."""
        await asyncio.gather(*(queue.stop() for work, queue in self._queues.items() if work is not Work.KEEPING))
        if self._backing_up:
            self._backing_up.cancel()
            if not await self._ask(Work.KEEPING, "backups"):
                print("The last backup failed. One is made when Vitae next starts.", file=sys.stderr)
        await self._queues[Work.KEEPING].stop()

    def close(self) -> None:
        for watcher in self._watchers.values():
            watcher.close()

    def _watcher(self, location: str) -> Watcher:
        if location not in self._watchers:
            only = self._site.place if self._site.fixed else None
            self._watchers[location] = Watcher(location, only.title if only else None, self._closed)
        return self._watchers[location]

    def links(self) -> dict[Place, Links]:
        """The personal links that held at each watcher's last look."""
        return {
            Place(location, title): links
            for location, watcher in self._watchers.items()
            for title, links in watcher.latest.links.items()
        }

    def head(self, place: Place | None) -> Head | None:
        return self._watcher(place.location).latest.heads.get(place.title) if place else None

    async def look(self, visitor: Visitor | None, *, at_once: bool) -> None:
        """At the visitor's own ledger, or at all of them for a link that is not known."""
        if visitor and visitor.place:
            await self._watcher(visitor.place.location).look(at_once=at_once)
        else:
            await asyncio.gather(*(self._watcher(one).look(at_once=at_once) for one in self._site.locations))

    async def answer(self, work: Work, request: Request) -> Reply:
        reply = await self._queues[work].answer(request)
        if reply.needs_closed:
            async with self._closing(reply.needs_closed):
                reply = await self._queues[work].answer(replace(request, closed=reply.needs_closed))
        if request.method == "POST" and request.visitor.place:
            self._watcher(request.visitor.place.location).hurry()
        if reply.then:
            reply.then(self._site)
        return reply

    @asynccontextmanager
    async def _closing(self, location: str) -> AsyncIterator[None]:
        """In the block, no worker or watcher has this ledger open, and its visitors are told to wait."""
        async with self._restoring:
            self._closed.add(location)
            try:
                started = (work for work, queue in self._queues.items() if queue.started)
                closing = (self._ask(work, "close", location=location) for work in started)
                await asyncio.gather(self._watcher(location).look(at_once=True), *closing)
                yield
            finally:
                self._closed.remove(location)

    async def _back_up_when_due(self) -> None:
        while True:
            await self._ask(Work.KEEPING, "backups", only_due=True)
            await asyncio.sleep(BACKUP_CHECK_SECONDS)

    async def _ask(self, work: Work, path: str, **body: object) -> bool:
        """A request of the server's own. Returns whether the worker did it."""
        with suppress(Rejected):
            request = Request("POST", path, {}, msgspec.json.encode(body), _THE_SERVER, self._site)
            return (await self._queues[work].answer(request)).status == 200
        return False
