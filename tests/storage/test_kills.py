"""SIGKILL and Ctrl-C in the midst of writing. VITAE_TEST_KILLS raises the count, and -s prints the tally."""

import os
import random
import signal
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.required import needs_posix
from tests.slow import slow_after
from tests.storage.ledgers import (
    ENTRIES,
    copy_of,
    older_sample,
    on_postgres,
    sample,
    sample_export,
    sample_seal,
    schema_of,
    sql,
    wait_until_left_alone,
)
from tests.storage.processes import FORKS, Child, vitae
from tests.table import Table
from vitae_ledger import migrations
from vitae_ledger.ledger.store.event_store import Store
from vitae_ledger.projections import projector

needs_posix("These tests send signals")

SCRIPT_LINES = 300


class Recording:
    line, adds = "damage lucian 1 lethal", 1
    prepare = staticmethod(sample)

    def landed(self, table):
        entries = table(f"verify --seal {sample_seal()}")["entries"]
        assert entries in (ENTRIES, ENTRIES + self.adds)
        return entries > ENTRIES


class Correction(Recording):
    line = "undo 3 --yes"


class Script(Recording):
    line, adds = "run script.txt", SCRIPT_LINES


class Restore:
    line = "restore sample.jsonl"

    def prepare(self, location):
        pass

    def landed(self, table):
        landed = table.answer("log")["ok"]
        if not landed:
            assert "no chronicle" in table.fails("status", "storage")
            assert not Path(table.location).exists()
            table(self.line)
        assert table("verify")["seal"] == sample_seal()
        return landed


class RestoreBesideAnother(Restore):
    def prepare(self, location):
        Table(location)("init Other")

    def landed(self, table):
        table("verify --chronicle Other")
        landed = table.answer("log --chronicle Test")["ok"]
        if not landed:
            table(self.line)
        assert table("verify --chronicle Test")["seal"] == sample_seal()
        return landed


class Rebuild:
    line = "rebuild"

    def prepare(self, location):
        """The projections lag by one entry, which tells the old ones from the new."""
        sample(location)("note unprojected")

    def landed(self, table):
        assert table("verify")["entries"] == ENTRIES + 1
        return sql(table.location, "SELECT count(*) FROM journal") == [(ENTRIES + 1,)]


class Migration:
    line = "rules"
    prepare = staticmethod(older_sample)

    def landed(self, table):
        landed = schema_of(table.location) == migrations.REVISIONS[-1]
        if on_postgres(table.location):
            assert not landed or sql(table.location, "SELECT count(*) FROM stored_events_schema_0001")[0][0] > ENTRIES
        else:
            backups = list(Path(table.location).parent.glob("*.bak"))
            assert backups or not landed
            assert all(Table(backup)("verify")["seal"] == sample_seal() for backup in backups)
        assert table("verify")["seal"] == sample_seal()
        return landed


WORK = [Recording, Correction, Script, Restore, RestoreBesideAnother, Rebuild, Migration]
KILLS_EACH = -(-int(os.environ.get("VITAE_TEST_KILLS", 42)) // (2 * len(WORK)))


def announcing_writes(pipe, location, line):
    """The command, which tells when it starts to write, and for how long it wrote."""
    moments = []

    def announce(owner, name):
        original = getattr(owner, name)

        def announced(*arguments):
            if not moments:
                pipe.send("writing")
                moments.append(time.perf_counter())
            result = original(*arguments)
            moments.append(time.perf_counter())
            return result

        setattr(owner, name, announced)

    announce(Store, "append")
    announce(Store, "append_streamed")
    announce(migrations, "upgrade")
    announce(projector.Projector, "caught_up")
    announce(projector.Projector, "_replace_with")
    code = vitae(location, *line.split())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    pipe.send(moments[-1] - moments[0])
    return code


@contextmanager
def struck(origin, line, signal_number, delay):
    """A copy of the ledger, and the process that got the signal `delay` seconds into writing to it."""
    ours, theirs = FORKS.Pipe()
    with copy_of(origin) as location, ours, theirs:
        child = Child(announcing_writes, theirs, location, line)
        assert ours.poll(120), child.wait().stderr
        ours.recv()
        if signal_number:
            time.sleep(delay)
            child.send(signal_number)
        child.wait()
        child.wrote_for = ours.recv() if ours.poll() else None
        wait_until_left_alone(location)
        yield Table(location), child


def prepared(work, location):
    """How long the work spends writing."""
    Path("sample.jsonl").write_bytes(sample_export())
    Path("script.txt").write_text("note scripted\n" * SCRIPT_LINES)
    work.prepare(location)
    with struck(location, work.line, None, 0) as (table, child):
        assert (child.code, work.landed(table)) == (0, True), child.stderr
        return child.wrote_for


@pytest.mark.parametrize("kind", slow_after(1, WORK))
def test_work_that_is_killed_is_whole_or_absent(kind, location):
    work, dice, tally = kind(), random.Random(kind.__name__), Counter()
    span = 1.3 * prepared(work, location)
    while tally["whole"] + tally["absent"] < KILLS_EACH:
        with struck(location, work.line, signal.SIGKILL, dice.uniform(0, span)) as (table, child):
            journals = list(Path(table.location).parent.glob("*-journal")) if not on_postgres(location) else []
            landed = work.landed(table)
            if child.wrote_for is None:
                assert child.code == -signal.SIGKILL
                tally.update(["whole" if landed else "absent"] + ["left a journal"] * bool(journals))
            else:
                assert landed
                tally["too late to count"] += 1
                span *= 0.9
            table("note afterwards --chronicle Test")
    print(f"\nkills: {kind.__name__} on {'PostgreSQL' if on_postgres(location) else 'SQLite'}: {dict(tally)}")


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Script, Restore, Rebuild, Migration])
def test_ctrl_c_leaves_the_ledger_whole_and_nothing_lying_about(kind, location):
    work, dice = kind(), random.Random(kind.__name__)
    span = prepared(work, location)
    for _ in range(KILLS_EACH - 1):
        with struck(location, work.line, signal.SIGINT, dice.uniform(0, span)) as (table, child):
            assert child.code in (0, 130)
            assert child.stderr.strip() in ("", "Interrupted. The ledger is whole, and `log` shows what was recorded.")
            if not on_postgres(location):
                assert {path.suffix for path in Path(table.location).parent.iterdir()} <= {".vitae", ".bak"}
            assert work.landed(table) or child.code
