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
from vitae_ledger.cli.web.poller import ChronicleHead, LedgerPoller
from vitae_ledger.cli.web.shelf import ChronicleRef
from vitae_ledger.cli.web.transport.access import Visitor
from vitae_ledger.cli.web.transport.requests import HttpError, Request
from vitae_ledger.cli.web.transport.results import RouteResult, json_result
from vitae_ledger.cli.web.transport.routes import WorkerKind
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.cli.web.worker import WorkerClient

# How often the app asks whether a backup is due.
BACKUP_CHECK_SECONDS = 10
_NO_WORKER = "The backup stopped before it was done."
_THE_SERVER = Visitor(None, is_owner=True, storyteller=True)


class FairQueue:
    """Links take turns: each has at most one request in line, so a flood from one delays another by one request."""

    def __init__(self, client: WorkerClient, closed: Mapping[str, str]) -> None:
        """`closed` says why a ledger is, by its location. Nothing but its restore is then passed on for it."""
        self._client, self._closed = client, closed
        self.started = False
        self._turns = defaultdict[Visitor, asyncio.Lock](asyncio.Lock)
        self._stopped = False

    async def answer(self, request: Request) -> RouteResult:
        async with self._turns[request.visitor]:
            ref = request.visitor.ref
            if ref and ref.location in self._closed and not request.closed:
                raise HttpError(503, self._closed[ref.location])
            if not self._stopped:
                self.started = True
                with suppress(BrokenExecutor):
                    return await asyncio.wrap_future(self._client.submit(request))
        raise HttpError(503, "The server stopped before it could answer.")

    async def stop(self) -> None:
        self._stopped = True
        await asyncio.to_thread(self._client.stop)


class Dispatcher:
    def __init__(self, site: Site, new_worker: Callable[[], WorkerClient]) -> None:
        self._site = site
        self._pollers: dict[str, LedgerPoller] = {}
        # Why each ledger that is closed is so, by its location.
        self._closed: dict[str, str] = {}
        self._queues = {kind: FairQueue(new_worker(), self._closed) for kind in WorkerKind}
        self._backing_up: asyncio.Task[None] | None = None
        self._one_at_a_time = asyncio.Lock()

    def start(self) -> None:
        if self._site.app:
            self._backing_up = asyncio.create_task(self._back_up_when_due())

    async def quit(self, *, anyway: bool) -> RouteResult:
        """Back up with no tap under way. The ledgers then stay closed, unless it fails and that matters."""
        assert self._site.app
        async with self._ledgers_closed(self._site.shelf.known_locations(), "Vitae is quitting."):
            troubles = await self._back_up(only_due=False)
            self._site.app.quitting = anyway or not troubles
        return json_result({"quit": self._site.app.quitting, "troubles": troubles})

    async def stop(self) -> None:
        """End the workers, so that no request holds the server up. The app's last backup follows the last tap."""
        await asyncio.gather(*(queue.stop() for kind, queue in self._queues.items() if kind is not WorkerKind.BACKUPS))
        if self._backing_up:
            self._backing_up.cancel()
            # The worker logs its own failures.
            if not self._site.is_quitting and await self._back_up(only_due=False) == [_NO_WORKER]:
                print(_NO_WORKER, file=sys.stderr)
        await self._queues[WorkerKind.BACKUPS].stop()

    def close(self) -> None:
        for poller in self._pollers.values():
            poller.close()

    def _poller(self, location: str) -> LedgerPoller:
        if location not in self._pollers:
            only = self._site.printed_ref if self._site.single_chronicle else None
            self._pollers[location] = LedgerPoller(location, only.title if only else None, self._closed)
        return self._pollers[location]

    def links(self) -> dict[ChronicleRef, Links]:
        """The personal links that held at each watcher's last look."""
        return {
            ChronicleRef(location, title): links
            for location in self._site.shelf.known_locations()
            for title, links in self._poller(location).latest.links.items()
        }

    def head(self, ref: ChronicleRef | None) -> ChronicleHead | None:
        return self._poller(ref.location).latest.heads.get(ref.title) if ref else None

    async def poll(self, visitor: Visitor | None, *, at_once: bool) -> None:
        """At the visitor's own ledger, or at all of them for a link that is not known."""
        if visitor and visitor.ref:
            await self._poller(visitor.ref.location).poll(at_once=at_once)
        else:
            locations = self._site.shelf.known_locations()
            await asyncio.gather(*(self._poller(location).poll(at_once=at_once) for location in locations))

    async def answer(self, kind: WorkerKind, request: Request) -> RouteResult:
        result = await self._queues[kind].answer(request)
        if result.needs_closed:
            async with self._ledgers_closed({result.needs_closed}, "The chronicle is being restored from a backup."):
                result = await self._queues[kind].answer(replace(request, closed=result.needs_closed))
        if request.method == "POST" and request.visitor.ref:
            self._poller(request.visitor.ref.location).hurry()
        if result.update_site:
            result.update_site(self._site)
        return result

    @asynccontextmanager
    async def _ledgers_closed(self, locations: set[str], why: str) -> AsyncIterator[None]:
        """In the block, no worker or watcher has these ledgers open, and their visitors are told why."""
        async with self._one_at_a_time:
            self._closed.update(dict.fromkeys(locations, why))
            try:
                started = (kind for kind, queue in self._queues.items() if queue.started)
                await asyncio.gather(
                    *(self._poller(location).poll(at_once=True) for location in locations),
                    *(self._internal_request(kind, "close", locations=locations) for kind in started),
                )
                yield
            finally:
                if not self._site.is_quitting:
                    self._closed.clear()

    async def _back_up_when_due(self) -> None:
        while True:
            await self._back_up(only_due=True)
            await asyncio.sleep(BACKUP_CHECK_SECONDS)

    async def _back_up(self, *, only_due: bool) -> list[str]:
        """Returns the troubles."""
        answer = await self._internal_request(WorkerKind.BACKUPS, "backups", only_due=only_due)
        return list(answer.get("troubles", [_NO_WORKER]))

    async def _internal_request(self, kind: WorkerKind, path: str, **body: object) -> Answer:
        """A request of the server's own. A worker that has died gives an empty answer."""
        with suppress(HttpError):
            request = Request("POST", path, {}, msgspec.json.encode(body), _THE_SERVER, self._site)
            if isinstance(content := (await self._queues[kind].answer(request)).content, bytes):
                return msgspec.json.decode(content, type=Answer)
        return {}
