"""What differs between Linux, macOS and Windows: syncing, pipes, Ctrl-C and network paths."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import types
from contextlib import closing
from pathlib import Path

import pytest

from tests.storage.ledgers import contents
from tests.storage.processes import Child, vitae
from tests.table import VITAE, Table
from vitae_ledger.cli.terminal import interrupts
from vitae_ledger.ledger.store import atomic_files
from vitae_ledger.ledger.store.location import locate
from vitae_ledger.storage.open_ledger import OpenLedger


def test_sqlite_is_told_to_flush_the_drives_cache(table):
    with closing(locate(table.location)) as database:
        assert database.select("PRAGMA fullfsync")[0][0] == 1


def test_on_macos_an_export_is_flushed_from_the_drives_cache(table, monkeypatch):
    flushed = []
    fcntl = types.SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda file, order: flushed.append((os.fstat(file), order)))
    monkeypatch.setattr(atomic_files, "sys", types.SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    table("export out.jsonl")
    assert (os.path.samestat(flushed[0][0], Path("out.jsonl").stat()), flushed[0][1]) == (True, 51)


def test_the_right_of_way_leaves_no_file(table):
    with locate(table.location).right_of_way():
        assert Path("chronicle.vitae-wait").exists()
    assert list(contents()) == ["chronicle.vitae"]


def test_piped_text_is_utf8_both_ways(table):
    shown = table.process("shell", input="add Zoë\nstatus\n").stdout
    assert table.character("")["name"] == "Zoë"
    assert "Zoë" in shown
    assert "?" not in shown


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows has such paths")
def test_a_path_that_begins_with_two_backslashes_is_a_ledger(tmp_path):
    Table.begun(rf"\\?\{tmp_path}\chronicle.vitae")("add Lucian\nstatus")
    assert Table("chronicle.vitae")("verify")["entries"] == 2


def interrupted_while_locked_out(location):
    interrupts._GRACE_SECONDS = 0.05
    save = OpenLedger._save

    def save_behind_a_reader(storage, **options):
        with closing(sqlite3.connect(location, isolation_level=None)) as other:
            other.execute("BEGIN")
            other.execute("SELECT * FROM stored_events").fetchall()
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            save(storage, **options)

    OpenLedger._save = save_behind_a_reader
    return vitae(location, "--json", "note", "waiting")


def interrupted_just_before_the_save(location):
    save = OpenLedger._save

    def save_after_ctrl_c(storage, **options):
        signal.raise_signal(signal.SIGINT)
        save(storage, **options)

    OpenLedger._save = save_after_ctrl_c
    return vitae(location, "--json", "undo", "2", "--yes")


@pytest.mark.parametrize("command", [interrupted_while_locked_out, interrupted_just_before_the_save])
def test_ctrl_c_stops_a_command_that_has_not_saved_with_nothing_recorded(table, command):
    table("add Lucian")
    child = Child(command, table.location).wait()
    assert (child.code, json.loads(child.stdout)["error"]) == (130, "interrupted")
    assert table("verify")["entries"] == 2


def test_ctrl_c_during_start_up_prints_nothing():
    program = (
        "import runpy, signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "sys.addaudithook(lambda event, about: event == 'import' and about[0] == 'msgspec'"
        " and signal.raise_signal(signal.SIGINT));"
        "runpy.run_module('vitae_ledger', run_name='__main__')"
    )
    done = subprocess.run([VITAE[0], "-c", program, "--version"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")
