"""A worker's process ends when it has taken much memory, and no request waits for one that has died."""

import multiprocessing
import os
import time
from concurrent.futures import BrokenExecutor
from multiprocessing.connection import wait

import msgspec
import pytest

from tests.required import needs_posix
from tests.web.serving import PATIENCE_SECONDS
from vitae_ledger.cli.web import worker
from vitae_ledger.cli.web.transport.results import json_result
from vitae_ledger.cli.web.worker import WorkerProcess


def answer_as_told(server):
    """In the worker's process. A request is a number of objects to make, or a way to fail."""

    def answer(_, request):
        if request == "die half way through the answer":
            os.write(server.fileno(), (1000).to_bytes(4) + b"half")
        if request == "never answer":
            time.sleep(10 * PATIENCE_SECONDS)
        if isinstance(request, str):
            os._exit(1)
        return json_result({"made": len([[] for _ in range(request)])})

    worker.Worker.answer = answer
    worker.answer_requests(server)


def die_at_the_start(_):
    os._exit(1)


@pytest.fixture
def answering(monkeypatch):
    monkeypatch.setattr(worker, "answer_requests", answer_as_told)
    answering = WorkerProcess()
    yield answering
    answering.stop()


def made(*answers):
    return [msgspec.json.decode(answer.result(PATIENCE_SECONDS).content)["made"] for answer in answers]


def fails(answer):
    return isinstance(answer.exception(PATIENCE_SECONDS), BrokenExecutor)


def test_a_worker_ends_after_large_work_and_only_then(answering):
    others = set(multiprocessing.active_children())
    assert made(answering.submit(200_000)) == [200_000]
    (first,) = set(multiprocessing.active_children()) - others
    assert made(answering.submit(1)) == [1] and set(multiprocessing.active_children()) - others == {first}
    assert made(answering.submit(2_000_000), answering.submit(2)) == [2_000_000, 2]
    assert wait([first.sentinel], PATIENCE_SECONDS)
    assert made(answering.submit(3)) == [3]


@pytest.mark.parametrize("fault", ["die at once", "die half way through the answer"])
def test_a_worker_that_dies_fails_only_the_request_that_it_had(answering, fault):
    if "half" in fault:
        needs_posix("A pipe on Windows takes only whole messages")
    before, lost, after = map(answering.submit, (1, fault, 2))
    assert fails(lost) and made(before, after) == [1, 2]


def test_no_request_waits_for_a_worker_that_dies_as_it_starts(answering, monkeypatch):
    monkeypatch.setattr(worker, "answer_requests", die_at_the_start)
    assert fails(answering.submit(bytes(5_000_000)))


def test_stopping_cuts_long_work_short_and_starts_no_worker_for_what_is_in_line(monkeypatch):
    monkeypatch.setattr(worker, "answer_requests", answer_as_told)
    monkeypatch.setattr(worker, "_SECONDS_TO_FINISH", 0.2)
    others, answering = set(multiprocessing.active_children()), WorkerProcess()
    first, *cut_short = map(answering.submit, (1, "never answer", 2))
    assert made(first) == [1]
    answering.stop()
    assert all(map(fails, cut_short)) and set(multiprocessing.active_children()) <= others


def test_stopping_does_not_wait_for_the_work_of_a_process_that_was_slow_to_start(monkeypatch):
    def start_late(start=worker._start):
        while not answering._killed:
            time.sleep(0.01)
        return start()

    monkeypatch.setattr(worker, "answer_requests", answer_as_told)
    monkeypatch.setattr(worker, "_SECONDS_TO_FINISH", 0.2)
    monkeypatch.setattr(worker, "_start", start_late)
    answering = WorkerProcess()
    answer = answering.submit(1)
    answering.stop()
    assert fails(answer)


def test_the_reason_why_no_process_can_be_started_is_not_hidden(answering, monkeypatch):
    def refuse():
        raise OSError("Too many open files")

    monkeypatch.setattr(worker, "_start", refuse)
    with pytest.raises(OSError, match="Too many open files"):
        answering.submit(1).result(PATIENCE_SECONDS)
