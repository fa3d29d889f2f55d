"""The worker processes, and the queue before each. Threads would not do: Python runs only one at a time."""

import asyncio
import multiprocessing
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import NamedTuple, Protocol, cast

from vitae_ledger.cli.web import worker
from vitae_ledger.cli.web.transport.access import Visitor
from vitae_ledger.cli.web.transport.replies import Reply
from vitae_ledger.cli.web.transport.requests import Rejected, Request

_SECONDS_TO_FINISH = 3


class Answering(Protocol):
    def submit(self, request: Request) -> Future[Reply]: ...

    def stop(self) -> None: ...


class _Running(NamedTuple):
    process: BaseProcess
    pipe: Connection

    def wait_until_ready(self) -> None:
        """On Windows the server holds both ends of the pipe until then, so a death would not close it."""
        if self.pipe not in wait([self.pipe, self.process.sentinel]):
            raise EOFError
        self.pipe.recv()


def _start() -> _Running:
    # A fork would share the server's sockets and its connections to the ledger.
    spawn = multiprocessing.get_context("spawn")
    pipe, its_end = spawn.Pipe()
    process = spawn.Process(target=worker.answer_requests, args=[its_end], daemon=True)
    with its_end:
        process.start()
    return _Running(process, pipe)


class WorkerProcess:
    """A `Worker` in a process of its own, which starts when it is first needed, and again if it has ended.

    A `ProcessPoolExecutor` would wait for ever for a process that dies half way through its answer.
    """

    def __init__(self) -> None:
        # Its one thread talks to the process.
        self._line = ThreadPoolExecutor(1)
        self._running: _Running | None = None
        self._last_in_line: Future[Reply] | None = None
        self._killed = False

    def submit(self, request: Request) -> Future[Reply]:
        self._last_in_line = answer = self._line.submit(self._answer, request)
        self._line.submit(self._end_if_bloated, answer)
        return answer

    def _answer(self, request: Request) -> Reply:
        if self._killed:
            raise BrokenExecutor
        if self._running and not self._running.process.is_alive():
            self._end()
        starting = self._running is None
        self._running = running = self._running or _start()
        try:
            if starting:
                running.wait_until_ready()
            # It was stopped before there was a process to kill.
            if self._killed:
                raise EOFError
            running.pipe.send(request)
            return cast(Reply, running.pipe.recv())
        except (EOFError, OSError) as error:
            self._end()
            raise BrokenExecutor from error

    def _end_if_bloated(self, answer: Future[Reply]) -> None:
        """Its preview goes with it, and is worked out again if it is confirmed."""
        if answer is self._last_in_line and not (answer.cancelled() or answer.exception()) and answer.result().bloated:
            self._end()

    def _end(self) -> None:
        if self._running:
            self._running.pipe.close()
            self._running.process.join()
            self._running = None

    def stop(self) -> None:
        """Long work is cut short, which records none of it."""
        ending = self._line.submit(self._end)
        try:
            ending.result(_SECONDS_TO_FINISH)
        except TimeoutError:
            self._killed = True
            if running := self._running:
                running.process.kill()
        self._line.shutdown()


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
