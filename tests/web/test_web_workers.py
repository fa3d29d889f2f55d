"""A worker that has taken much memory ends, and nobody notices."""

import multiprocessing
from multiprocessing.connection import wait

import msgspec

from tests.web.serving import PATIENCE_SECONDS
from vitae_ledger.cli.web import worker
from vitae_ledger.cli.web.transport.replies import json_reply
from vitae_ledger.cli.web.workers import WorkerProcess


def start_a_hoarder():
    """In the worker's process. Its requests are numbers of objects to make."""
    worker.Worker.answer = lambda _, objects: json_reply({"made": len([[] for _ in range(objects)])})
    worker.start_process()


def test_a_worker_ends_after_large_work_and_only_then(monkeypatch):
    monkeypatch.setattr(worker, "start_process", start_a_hoarder)
    others, answering = set(multiprocessing.active_children()), WorkerProcess()

    def made(*amounts):
        answers = [answering.submit(objects) for objects in amounts]
        return [msgspec.json.decode(answer.result(PATIENCE_SECONDS).content)["made"] for answer in answers]

    try:
        assert made(200_000) == [200_000]
        (first,) = set(multiprocessing.active_children()) - others
        assert made(1) == [1] and set(multiprocessing.active_children()) - others == {first}
        assert made(2_000_000, 2) == [2_000_000, 2]
        assert wait([first.sentinel], PATIENCE_SECONDS)
        assert made(3) == [3]
    finally:
        answering.stop()
