"""The progress bar, and Ctrl-C, with the real command."""

import json
import os
import select
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tests.required import needs_posix
from tests.storage.ledgers import contents, sample_export
from tests.table import VITAE
from vitae_ledger import Ledger
from vitae_ledger.cli.terminal import progress


@contextmanager
def started(table, *words, **streams):
    def heed_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen([*VITAE, "--ledger", table.location, *words], preexec_fn=heed_ctrl_c, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(terminal, text):
    shown = b""
    while text not in shown:
        assert select.select([terminal], [], [], 120)[0], shown
        shown += os.read(terminal, 4096)
    return shown.decode()


def test_a_long_script_shows_a_bar_on_a_terminal_and_ctrl_c_leaves_nothing_of_it(any_table):
    needs_posix("It has no pseudo-terminal")
    Path("long.txt").write_text("turn\n" * 500_000)
    ours, theirs = os.openpty()
    with started(any_table, "run", "long.txt", stdin=theirs, stdout=theirs, stderr=theirs) as process:
        assert "\rRunning " in read_until(ours, b"%")
        process.send_signal(signal.SIGINT)
        shown = read_until(ours, b"recorded.")
        assert process.wait(120) == 130
    os.close(ours)
    os.close(theirs)
    assert "Interrupted. The ledger is whole" in shown
    assert "Traceback" not in shown
    assert any_table("verify")["entries"] == 1


def test_each_kind_of_long_work_reports_its_progress(location):
    labels = []
    Path("sample.jsonl").write_bytes(sample_export())
    with (
        Ledger(location, progress=lambda label, done, total: labels.append(label)) as ledger,
        Path("sample.jsonl").open("r+b") as file,
    ):
        chronicle = ledger.restore(file)
        assert "Restoring" in labels
        for work in (chronicle.verify, chronicle.rebuild, lambda: chronicle.export(file)):
            labels.clear()
            work()
            assert labels


@pytest.mark.parametrize("line", ["restore sample.jsonl --ledger copy.vitae", "run long.txt"])
def test_no_bar_is_drawn_into_a_pipe(table, monkeypatch, line):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    Path("sample.jsonl").write_bytes(sample_export())
    Path("long.txt").write_text("turn\n" * 300)
    assert "\r" not in table.text(line)


def test_ctrl_c_ends_a_wait_for_another_programs_lock_and_is_answered_in_json(table):
    needs_posix("A pipe has no place in a folder there")
    os.mkfifo("script")
    with closing(sqlite3.connect(table.location, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with started(table, "--json", "run", "script", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            # Opening the pipe waits for the command, so it is past its start-up by then.
            Path("script").write_text("note waiting\n")
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1)
            process.send_signal(signal.SIGINT)
            stdout, stderr = process.communicate(timeout=60)
    assert (process.returncode, json.loads(stdout)["error"], stderr) == (130, "interrupted", b"")
    assert list(contents()) == ["chronicle.vitae"]
