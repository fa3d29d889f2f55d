"""The server's only way to its ledgers: a poller for each, and a queue in front of each worker."""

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
    """The queue in front of one worker.

    Each link has at most one request in it, so a flood from one link delays another by only one request.
    """

    def __init__(self, client: WorkerClient, closed: Mapping[str, str]) -> None:
        """`closed` maps each closed ledger's location to the reason. Only a restore may use a closed ledger."""
        self._client, self._closed = client, closed
        self.started = False
        self._turns = defaultdict[Visitor, asyncio.Lock](asyncio.Lock)
        self._stopped = False

    async def answer(self, request: Request) -> RouteResult:
        """Return the worker's result, or raise a 503 if the ledger is closed or the worker has stopped or died."""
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
    """Passes requests to workers, closes a ledger in every process when asked, and starts the app's backups."""

    def __init__(self, site: Site, new_worker: Callable[[], WorkerClient]) -> None:
        self._site = site
        self._pollers: dict[str, LedgerPoller] = {}
        # The reason why each closed ledger is closed, by its location. The queues and pollers share this dictionary.
        self._closed: dict[str, str] = {}
        self._queues = {kind: FairQueue(new_worker(), self._closed) for kind in WorkerKind}
        self._backing_up: asyncio.Task[None] | None = None
        self._one_at_a_time = asyncio.Lock()

    def start(self) -> None:
        if self._site.app:
            self._backing_up = asyncio.create_task(self._back_up_when_due())

    async def quit(self, *, anyway: bool) -> RouteResult:
        """Close the ledgers, so that no tap is under way, back them up, and mark the app as quitting.

        If a backup fails, the ledgers reopen and the app runs on, unless `anyway` is set.
        """
        assert self._site.app
        async with self._ledgers_closed(self._site.shelf.known_locations(), "Vitae is quitting."):
            troubles = await self._back_up(only_due=False)
            self._site.app.quitting = anyway or not troubles
        return json_result({"quit": self._site.app.quitting, "troubles": troubles})

    async def stop(self) -> None:
        """End the workers, so that no request holds the server up. The app makes a last backup after the last tap."""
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
        """Return each chronicle's valid personal links, as of the last poll."""
        return {
            ChronicleRef(location, title): links
            for location in self._site.shelf.known_locations()
            for title, links in self._poller(location).latest.links.items()
        }

    def head(self, ref: ChronicleRef | None) -> ChronicleHead | None:
        """Return the chronicle's head as of the last poll, or None if it could not be read."""
        return self._poller(ref.location).latest.heads.get(ref.title) if ref else None

    async def poll(self, visitor: Visitor | None, *, at_once: bool) -> None:
        """Wait for the next poll of the visitor's ledger, or of every ledger if the visitor has no chronicle.

        With `at_once`, the poll does not wait for its usual interval.
        """
        if visitor and visitor.ref:
            await self._poller(visitor.ref.location).poll(at_once=at_once)
        else:
            locations = self._site.shelf.known_locations()
            await asyncio.gather(*(self._poller(location).poll(at_once=at_once) for location in locations))

    async def answer(self, kind: WorkerKind, request: Request) -> RouteResult:
        """Have a worker answer the request, and carry out what its result asks of the server."""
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
        """Keep these ledgers closed in every worker and poller during the block. Their visitors are told `why`."""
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
        """Have the backup worker back up the chronicles, and return a message for each failure."""
        answer = await self._internal_request(WorkerKind.BACKUPS, "backups", only_due=only_due)
        return list(answer.get("troubles", [_NO_WORKER]))

    async def _internal_request(self, kind: WorkerKind, path: str, **body: object) -> Answer:
        """Send a worker a POST from the server itself, and return the JSON reply, or {} if the worker has died."""
        with suppress(HttpError):
            request = Request("POST", path, {}, msgspec.json.encode(body), _THE_SERVER, self._site)
            if isinstance(content := (await self._queues[kind].answer(request)).content, bytes):
                return msgspec.json.decode(content, type=Answer)
        return {}
