"""Kills and a full disk, during a backup and during a restore. VITAE_TEST_KILLS sets how many kills."""

import datetime
import os
import random
import shutil
import sqlite3
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

import vitae_ledger as v
from tests.required import needs_posix
from tests.storage.processes import FORKS, Child, cap
from tests.table import Table
from vitae_ledger import files
from vitae_ledger.files import restoring

KILLS = int(os.environ.get("VITAE_TEST_KILLS", "30"))
LEDGER, FOLDER = "work/chronicle.vitae", Path("work/backups")


def back_up(day):
    ((chronicle, title),) = files.titles_in(LEDGER).items()
    with files.stored_copy(LEDGER, chronicle) as copy:
        files.DailyBackups(FOLDER, chronicle, title).make(copy, datetime.date(1999, 3, day))


def renew_todays():
    back_up(2)


def go_back():
    with files.open_copy(min(FOLDER.glob("*.vitae"))) as copy:
        files.restore_in_place(LEDGER, copy)


def notes(count):
    with v.Ledger(LEDGER) as ledger:
        chronicle = ledger.chronicle()
        ledger.atomically(lambda: [chronicle.record(v.Note(f"Note {number}")) for number in range(count)])


@pytest.fixture
def fresh():
    """A function that puts back a chronicle of 801 entries, with backups of 601 and 701."""
    FOLDER.mkdir(parents=True)
    Table.begun(LEDGER)
    for day, count in ((1, 600), (2, 100)):
        notes(count)
        back_up(day)
    notes(100)
    shutil.copytree("work", "pristine")

    def put_back():
        shutil.rmtree("work")
        shutil.copytree("pristine", "work")

    return put_back


def verified(file):
    """Its entries. A copy is opened, so that the file stays as it is."""
    return Table(shutil.copy(file, "checked.vitae"))("verify")["entries"]


def outcome():
    """The entries in the chronicle, in each backup and in each kept file."""
    backups, kept = sorted(FOLDER.glob("*.vitae")), files.files_before_restores(LEDGER)
    return Table(LEDGER)("verify")["entries"], *map(verified, backups), *map(verified, kept)


UNTOUCHED = (801, 601, 701)
DONE = {renew_todays: (801, 601, 801), go_back: (601, 601, 701, 801)}


def _signalling(begun, work):
    begun.set()
    work()


@pytest.mark.slow
@pytest.mark.parametrize("work", DONE)
def test_a_kill_leaves_the_work_whole_or_absent(fresh, work):
    def run(seconds):
        fresh()
        child = Child(_signalling, begun := FORKS.Event(), work)
        begun.wait()
        started = time.monotonic()
        if seconds is not None:
            time.sleep(seconds)
            child.kill()
        child.wait()
        return time.monotonic() - started

    whole, rng, outcomes = run(None), random.Random(27), Counter()
    assert outcome() == DONE[work]
    for _ in range(KILLS // 2):
        run(rng.uniform(0, 1.2 * whole))
        outcomes[outcome()] += 1
    print(work.__name__, dict(outcomes))
    # A kill between a restore's two last steps leaves the chronicle as it was, under the kept name too.
    assert outcomes.keys() <= {UNTOUCHED, DONE[work], (*UNTOUCHED, 801)}


def _with_room_for(size, work):
    cap("FSIZE", size)
    try:
        work()
    except v.StorageError as error:
        print(error)
        return 4
    return 0


@pytest.mark.parametrize("work", DONE)
@pytest.mark.parametrize("size", [1_000, 60_000, 250_000])
def test_a_full_disk_is_named_and_changes_nothing(fresh, work, size):
    needs_posix("It has no resource limits")
    child = Child(_with_room_for, size, work).wait()
    assert child.code == 4 and "the disk is full" in child.stdout and ".draft" not in child.stdout
    assert outcome() == UNTOUCHED and list(Path("work").rglob("*.draft*")) == []


@pytest.mark.parametrize("hard_links", [True, False])
def test_a_restore_whose_last_step_fails_puts_the_chronicle_back(fresh, monkeypatch, hard_links):
    def refused(*arguments):
        raise PermissionError(13, "Another program has the file open")

    if not hard_links:
        monkeypatch.setattr(os, "link", refused)
    with monkeypatch.context() as failing, pytest.raises(v.StorageError, match="Another program"):
        failing.setattr(Path, "replace", refused)
        go_back()
    assert outcome() == UNTOUCHED
    go_back()
    assert outcome() == DONE[go_back]


def test_no_other_program_can_record_as_the_files_change_places_or_in_the_kept_one(fresh, monkeypatch):
    needs_posix("It renames no file that is open")
    refusals = []

    def try_to_write(*arguments, titles_in=restoring.titles_in):
        with pytest.raises(sqlite3.OperationalError) as refusal:
            other.execute("INSERT INTO stored_events VALUES ('other', 1, 'memo', x'00')")
        refusals.append(refusal.value.sqlite_errorname)
        return titles_in(*arguments)

    monkeypatch.setattr(restoring, "titles_in", try_to_write)
    with closing(sqlite3.connect(LEDGER, timeout=0, isolation_level=None)) as other:
        go_back()
        try_to_write(LEDGER)
    assert refusals == ["SQLITE_BUSY", "SQLITE_READONLY_DBMOVED"]
