"""A worker: it has the ledgers open, and answers one request at a time."""

import gc
import multiprocessing
import os
import signal
import sys
import traceback
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import NamedTuple, Protocol, cast

from vitae_ledger import VitaeError
from vitae_ledger.cli.rates import WriteRates
from vitae_ledger.cli.web.api import ROUTES
from vitae_ledger.cli.web.auto_backups import Keeper
from vitae_ledger.cli.web.shelf import OpenLedgers
from vitae_ledger.cli.web.transport.requests import Rejected, Request
from vitae_ledger.cli.web.transport.results import Reply, as_reply, failure

# About 150 MB of objects.
_MOST_BLOCKS = 1_500_000
_SECONDS_TO_FINISH = 3


class Worker:
    def __init__(self) -> None:
        self._ledgers, self._rates, self._keeper = OpenLedgers(), WriteRates(), Keeper()

    def answer(self, request: Request) -> Reply:
        request.ledgers, request.rates, request.keeper = self._ledgers, self._rates, self._keeper
        place = request.visitor.place
        try:
            with self._ledgers[place.location].one_command() if place else nullcontext():
                return as_reply(ROUTES[request.method, request.path].view(request))
        except (VitaeError, Rejected) as error:
            return failure(error, request.visitor)
        except Exception:
            traceback.print_exc()
            return failure(Rejected(500, "Vitae failed at that. Its terminal or its log says why."), request.visitor)

    def close(self) -> None:
        for ledger in self._ledgers.values():
            ledger.close()


_bloated = False


def answer_requests(server: Connection) -> None:
    """All that a worker's process does, until the server closes the pipe."""
    # Ctrl-C reaches every process on the terminal, and it is the server's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_the_server, daemon=True).start()
    # Reading entries makes many objects and no cycles, so frequent collections would only cost time.
    gc.freeze()
    gc.set_threshold(50_000)
    gc.callbacks.append(_weigh)
    with closing(Worker()) as worker, suppress(EOFError, OSError):
        server.send("ready")
        while True:
            server.send(replace(worker.answer(server.recv()), bloated=_bloated))


def _weigh(*_: object) -> None:
    """The collector calls it as objects pile up, so it sees the peak."""
    global _bloated
    _bloated = _bloated or sys.getallocatedblocks() > _MOST_BLOCKS


def _end_with_the_server() -> None:
    """A busy worker would outlive a server that is killed."""
    if server := multiprocessing.parent_process():
        wait([server.sentinel])
        os._exit(1)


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
    process = spawn.Process(target=answer_requests, args=[its_end], daemon=True)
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
