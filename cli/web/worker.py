"""A worker: it has the ledger open, and answers one request at a time."""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import traceback
from dataclasses import replace
from multiprocessing.connection import wait
from threading import Thread

from vitae_ledger import Ledger, VitaeError
from vitae_ledger.cli.rates import WriteRates
from vitae_ledger.cli.web.api import ROUTES
from vitae_ledger.cli.web.transport.replies import Reply, failure, json_reply
from vitae_ledger.cli.web.transport.requests import Rejected, Request

# About 150 MB of objects.
_MOST_BLOCKS = 1_500_000


class Worker:
    def __init__(self, location: str) -> None:
        self._ledger = Ledger(location, via="page")
        self._rates = WriteRates()

    def answer(self, request: Request) -> Reply:
        request.ledger, request.rates = self._ledger, self._rates
        try:
            with self._ledger.one_command():
                answer = ROUTES[request.method, request.path].view(request)
        except (VitaeError, Rejected) as error:
            return failure(error, request.visitor)
        except Exception:
            traceback.print_exc()
            return failure(Rejected(500, "The server failed at that. Its terminal says why."), request.visitor)
        return answer if isinstance(answer, Reply) else json_reply(answer)

    def close(self) -> None:
        self._ledger.close()


_of_this_process: Worker
_bloated = False


def start_process(location: str) -> None:
    global _of_this_process
    # Ctrl-C reaches every process on the terminal, and it is the server's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_the_server, daemon=True).start()
    # Reading entries makes many objects and no cycles, so frequent collections would only cost time.
    gc.freeze()
    gc.set_threshold(50_000)
    gc.callbacks.append(_weigh)
    _of_this_process = Worker(location)
    atexit.register(_of_this_process.close)


def answer_in_process(request: Request) -> Reply:
    return replace(_of_this_process.answer(request), bloated=_bloated)


def _weigh(*_: object) -> None:
    """The collector calls it as objects pile up, so it sees the peak."""
    global _bloated
    _bloated = _bloated or sys.getallocatedblocks() > _MOST_BLOCKS


def _end_with_the_server() -> None:
    """An executor's process would outlive a server that is killed."""
    if server := multiprocessing.parent_process():
        wait([server.sentinel])
        os._exit(1)
