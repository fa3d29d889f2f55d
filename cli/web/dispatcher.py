"""The server's way to its ledgers: a watcher for each, the workers that they share, and closing them for a while."""

import asyncio
import sys
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import msgspec

from vitae_ledger import Links
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.poller import Head, Watcher
from vitae_ledger.cli.web.shelf import Place
from vitae_ledger.cli.web.transport.access import Visitor
from vitae_ledger.cli.web.transport.requests import Rejected, Request
from vitae_ledger.cli.web.transport.results import Reply, json_reply
from vitae_ledger.cli.web.transport.routes import Work
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.cli.web.worker import Answering

# How often the app asks whether a backup is due.
BACKUP_CHECK_SECONDS = 10
_NO_WORKER = "The backup stopped before it was done."
_THE_SERVER = Visitor(None, host=True, storyteller=True)


class FairQueue:
    """Links take turns: each has at most one request in line, so a flood from one delays another by one request."""

    def __init__(self, answering: Answering, closed: Mapping[str, str]) -> None:
        """`closed` says why a ledger is, by its location. Nothing but its restore is then passed on for it."""
        self._answering, self._closed = answering, closed
        self.started = False
        self._turns = defaultdict[Visitor, asyncio.Lock](asyncio.Lock)
        self._stopped = False

    async def answer(self, request: Request) -> Reply:
        async with self._turns[request.visitor]:
            place = request.visitor.place
            if place and place.location in self._closed and not request.closed:
                raise Rejected(503, self._closed[place.location])
            if not self._stopped:
                self.started = True
                with suppress(BrokenExecutor):
                    return await asyncio.wrap_future(self._answering.submit(request))
        raise Rejected(503, "The server stopped before it could answer.")

    async def stop(self) -> None:
        self._stopped = True
        await asyncio.to_thread(self._answering.stop)


class Dispatcher:
    def __init__(self, site: Site, new_worker: Callable[[], Answering]) -> None:
        self._site = site
        self._watchers: dict[str, Watcher] = {}
        # Why each ledger that is closed is so, by its location.
        self._closed: dict[str, str] = {}
        self._queues = {work: FairQueue(new_worker(), self._closed) for work in Work}
        self._backing_up: asyncio.Task[None] | None = None
        self._one_at_a_time = asyncio.Lock()

    def start(self) -> None:
        if self._site.app:
            self._backing_up = asyncio.create_task(self._back_up_when_due())

    async def quit(self, *, anyway: bool) -> Reply:
        """Back up with no tap under way. The ledgers then stay closed, unless it fails and that matters."""
        assert self._site.app
        async with self._closing(self._site.shelf.known_locations(), "Vitae is quitting."):
            troubles = await self._back_up(only_due=False)
            self._site.app.quitting = anyway or not troubles
        return json_reply({"quit": self._site.app.quitting, "troubles": troubles})

    async def stop(self) -> None:
        """End the workers, so that no request holds the server up. The app's last backup follows the last tap."""
        await asyncio.gather(*(queue.stop() for work, queue in self._queues.items() if work is not Work.KEEPING))
        if self._backing_up:
            self._backing_up.cancel()
            # The worker logs its own failures.
            if not self._has_quit() and await self._back_up(only_due=False) == [_NO_WORKER]:
                print(_NO_WORKER, file=sys.stderr)
        await self._queues[Work.KEEPING].stop()

    def _has_quit(self) -> bool:
        return self._site.app is not None and self._site.app.quitting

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
            for location in self._site.shelf.known_locations()
            for title, links in self._watcher(location).latest.links.items()
        }

    def head(self, place: Place | None) -> Head | None:
        return self._watcher(place.location).latest.heads.get(place.title) if place else None

    async def look(self, visitor: Visitor | None, *, at_once: bool) -> None:
        """At the visitor's own ledger, or at all of them for a link that is not known."""
        if visitor and visitor.place:
            await self._watcher(visitor.place.location).look(at_once=at_once)
        else:
            locations = self._site.shelf.known_locations()
            await asyncio.gather(*(self._watcher(location).look(at_once=at_once) for location in locations))

    async def answer(self, work: Work, request: Request) -> Reply:
        reply = await self._queues[work].answer(request)
        if reply.needs_closed:
            async with self._closing({reply.needs_closed}, "The chronicle is being restored from a backup."):
                reply = await self._queues[work].answer(replace(request, closed=reply.needs_closed))
        if request.method == "POST" and request.visitor.place:
            self._watcher(request.visitor.place.location).hurry()
        if reply.then:
            reply.then(self._site)
        return reply

    @asynccontextmanager
    async def _closing(self, locations: set[str], why: str) -> AsyncIterator[None]:
        """In the block, no worker or watcher has these ledgers open, and their visitors are told why."""
        async with self._one_at_a_time:
            self._closed.update(dict.fromkeys(locations, why))
            try:
                started = (work for work, queue in self._queues.items() if queue.started)
                await asyncio.gather(
                    *(self._watcher(location).look(at_once=True) for location in locations),
                    *(self._ask(work, "close", locations=locations) for work in started),
                )
                yield
            finally:
                if not self._has_quit():
                    self._closed.clear()

    async def _back_up_when_due(self) -> None:
        while True:
            await self._back_up(only_due=True)
            await asyncio.sleep(BACKUP_CHECK_SECONDS)

    async def _back_up(self, *, only_due: bool) -> list[str]:
        """Returns the troubles."""
        answer = await self._ask(Work.KEEPING, "backups", only_due=only_due)
        return list(answer.get("troubles", [_NO_WORKER]))

    async def _ask(self, work: Work, path: str, **body: object) -> Answer:
        """A request of the server's own. A worker that has died gives an empty answer."""
        with suppress(Rejected):
            request = Request("POST", path, {}, msgspec.json.encode(body), _THE_SERVER, self._site)
            if isinstance(content := (await self._queues[work].answer(request)).content, bytes):
                return msgspec.json.decode(content, type=Answer)
        return {}
