"""The worker processes that run the routes, and the server's end of the pipe to each.

Threads would not do, since Python runs only one at a time.
"""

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
from vitae_ledger.cli.web.auto_backups import BackupRunner
from vitae_ledger.cli.web.shelf import OpenLedgers
from vitae_ledger.cli.web.transport.requests import HttpError, Request
from vitae_ledger.cli.web.transport.results import RouteResult, as_result, error_result

# A worker that has held more memory blocks than this, about 150 MB, is ended to give the memory back.
_MOST_BLOCKS = 1_500_000
_SECONDS_TO_FINISH = 3


class Worker:
    """Runs the handlers of routes, one request at a time, and keeps the ledgers open between requests."""

    def __init__(self) -> None:
        self._ledgers, self._rates, self._backup_runner = OpenLedgers(), WriteRates(), BackupRunner()

    def answer(self, request: Request) -> RouteResult:
        """Run the request's route and return its result. Any exception becomes an error result."""
        request.ledgers, request.rates, request.backup_runner = self._ledgers, self._rates, self._backup_runner
        ref = request.visitor.ref
        try:
            with self._ledgers[ref.location].one_command() if ref else nullcontext():
                return as_result(ROUTES[request.method, request.path].handler(request))
        except (VitaeError, HttpError) as error:
            return error_result(error, request.visitor)
        except Exception:
            traceback.print_exc()
            return error_result(
                HttpError(500, "Vitae failed at that. Its terminal or its log says why."), request.visitor
            )

    def close(self) -> None:
        for ledger in self._ledgers.values():
            ledger.close()


_bloated = False


def answer_requests(server: Connection) -> None:
    """Run a worker's process: answer each request from the pipe, until the server closes it."""
    # Ctrl-C reaches every process on the terminal, and it is the server's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with_the_server, daemon=True).start()
    # Reading entries makes many objects and no cycles, so frequent collections would only cost time.
    gc.freeze()
    gc.set_threshold(50_000)
    gc.callbacks.append(_note_memory_use)
    with closing(Worker()) as worker, suppress(EOFError, OSError):
        server.send("ready")
        while True:
            server.send(replace(worker.answer(server.recv()), bloated=_bloated))


def _note_memory_use(*_: object) -> None:
    """Note if memory use has passed the limit. The collector calls this as objects pile up, so it sees the peak."""
    global _bloated
    _bloated = _bloated or sys.getallocatedblocks() > _MOST_BLOCKS


def _exit_with_the_server() -> None:
    """Exit once the server's process ends. A busy worker would otherwise outlive a server that is killed."""
    if server := multiprocessing.parent_process():
        wait([server.sentinel])
        os._exit(1)


class WorkerClient(Protocol):
    """What the server needs of a worker. `WorkerProcess` is the real one, and the tests' stand-in uses a thread."""

    def submit(self, request: Request) -> Future[RouteResult]: ...

    def stop(self) -> None: ...


class _Subprocess(NamedTuple):
    """A worker's process, and the server's end of the pipe to it."""

    process: BaseProcess
    pipe: Connection

    def wait_until_ready(self) -> None:
        """Wait for the process to say that it is ready, or raise `EOFError` if it dies first.

        On Windows the server holds both ends of the pipe until then, so a death would not close it.
        """
        if self.pipe not in wait([self.pipe, self.process.sentinel]):
            raise EOFError
        self.pipe.recv()


def _start() -> _Subprocess:
    # A fork would share the server's sockets and its connections to the ledger.
    spawn = multiprocessing.get_context("spawn")
    pipe, its_end = spawn.Pipe()
    process = spawn.Process(target=answer_requests, args=[its_end], daemon=True)
    with its_end:
        process.start()
    return _Subprocess(process, pipe)


class WorkerProcess:
    """A `Worker` in a process of its own, which starts when it is first needed, and again if it has ended.

    A `ProcessPoolExecutor` would wait for ever for a process that dies half way through its answer.
    """

    def __init__(self) -> None:
        # Only this thread talks to the process, so requests are answered in order.
        self._thread = ThreadPoolExecutor(1)
        self._subprocess: _Subprocess | None = None
        self._newest_result: Future[RouteResult] | None = None
        self._killed = False

    def submit(self, request: Request) -> Future[RouteResult]:
        self._newest_result = answer = self._thread.submit(self._answer, request)
        self._thread.submit(self._end_if_bloated, answer)
        return answer

    def _answer(self, request: Request) -> RouteResult:
        """Send the request to the process, starting one if need be. Raises `BrokenExecutor` if the process dies."""
        if self._killed:
            raise BrokenExecutor
        if self._subprocess and not self._subprocess.process.is_alive():
            self._end()
        starting = self._subprocess is None
        self._subprocess = child = self._subprocess or _start()
        try:
            if starting:
                child.wait_until_ready()
            # `stop` may have come before there was a process to kill.
            if self._killed:
                raise EOFError
            child.pipe.send(request)
            return cast(RouteResult, child.pipe.recv())
        except (EOFError, OSError) as error:
            self._end()
            raise BrokenExecutor from error

    def _end_if_bloated(self, answer: Future[RouteResult]) -> None:
        """End the process if it has used much memory and no other request is queued.

        A preview that it has cached is lost, and is worked out again if it is confirmed.
        """
        if answer is self._newest_result and not (answer.cancelled() or answer.exception()) and answer.result().bloated:
            self._end()

    def _end(self) -> None:
        if self._subprocess:
            self._subprocess.pipe.close()
            self._subprocess.process.join()
            self._subprocess = None

    def stop(self) -> None:
        """End the process. Work that does not finish in a few seconds is killed, and records nothing."""
        ending = self._thread.submit(self._end)
        try:
            ending.result(_SECONDS_TO_FINISH)
        except TimeoutError:
            self._killed = True
            if child := self._subprocess:
                child.process.kill()
        self._thread.shutdown()
