"""A worker: it has the ledgers open, and answers one request at a time."""

import gc
import multiprocessing
import os
import signal
import sys
import traceback
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from threading import Thread

from vitae_ledger import VitaeError
from vitae_ledger.cli.rates import WriteRates
from vitae_ledger.cli.web.api import ROUTES
from vitae_ledger.cli.web.keeper import Keeper
from vitae_ledger.cli.web.shelf import OpenLedgers
from vitae_ledger.cli.web.transport.replies import Reply, as_reply, failure
from vitae_ledger.cli.web.transport.requests import Rejected, Request

# About 150 MB of objects.
_MOST_BLOCKS = 1_500_000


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
