"""The worker processes, and the queue before each. Threads would not do: Python runs only one at a time."""

import asyncio
import multiprocessing
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from multiprocessing.process import BaseProcess
from threading import Timer
from typing import Protocol

from vitae_ledger.cli.web import worker
from vitae_ledger.cli.web.transport.access import Visitor
from vitae_ledger.cli.web.transport.replies import Reply
from vitae_ledger.cli.web.transport.requests import Rejected, Request

_SECONDS_TO_FINISH = 3


class Answering(Protocol):
    def submit(self, request: Request) -> Future[Reply]: ...

    def stop(self) -> None: ...


class WorkerProcess:
    """A `Worker` in a process of its own, which starts when it is first needed, and again if it has ended."""

    def __init__(self) -> None:
        self._processes: set[BaseProcess] = set()
        self._executor: ProcessPoolExecutor | None = None
        self._last_in_line: Future[Reply] | None = None

    def submit(self, request: Request) -> Future[Reply]:
        self._last_in_line = answer = self._submit(request)
        answer.add_done_callback(self._end_if_bloated)
        return answer

    def _end_if_bloated(self, answer: Future[Reply]) -> None:
        """Its preview goes with it, and is worked out again if it is confirmed."""
        idle = answer is self._last_in_line
        if idle and self._executor and not (answer.cancelled() or answer.exception()) and answer.result().bloated:
            self._executor.shutdown(wait=False)

    def _submit(self, request: Request) -> Future[Reply]:
        if self._executor:
            # It has died, or was ended.
            with suppress(RuntimeError):
                return self._executor.submit(worker.answer_in_process, request)
        # A fork would share the server's sockets and its connections to the ledger.
        spawn = multiprocessing.get_context("spawn")
        self._executor, others = ProcessPoolExecutor(1, spawn, worker.start_process), multiprocessing.active_children()
        answer = self._executor.submit(worker.answer_in_process, request)
        # An executor does not tell which process is its own.
        self._processes = set(multiprocessing.active_children()) - set(others)
        return answer

    def stop(self) -> None:
        """Long work is cut short, which records none of it."""
        if self._executor:
            patience = Timer(_SECONDS_TO_FINISH, self._kill)
            patience.start()
            self._executor.shutdown()
            patience.cancel()

    def _kill(self) -> None:
        for process in self._processes:
            process.kill()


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
