"""Several processes at one ledger."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.storage.ledgers import (
    ENTRIES,
    contents,
    older_sample,
    on_postgres,
    sample,
    sample_export,
    sample_seal,
    sql,
    wait_until,
)
from tests.storage.processes import FORKS, Child, race, vitae
from tests.table import Table
from vitae_ledger import Ledger, Note, StorageError
from vitae_ledger.ledger.store import sqlite
from vitae_ledger.ledger.store.location import locate
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.projections.projector import Projector

WRITERS = 8


def each_of(location, lines):
    for line in lines:
        print(json.dumps(Table(location).answer(line)))


@pytest.mark.slow
def test_eight_writers_among_readers_each_land_exactly_once(any_table):
    any_table("add Lucian")
    writers = [(each_of, any_table.location, [f"note {who}-{n}" for n in range(35)]) for who in range(WRITERS)]
    readers = [(each_of, any_table.location, lines * 5) for lines in (["status", "log"], ["verify", "rebuild"])]
    children = race(writers + readers)

    assert [answer for child in children for answer in child.answers if not answer["ok"]] == []
    acknowledged = {a["entry"]: f"{who}-{n}" for who in range(WRITERS) for n, a in enumerate(children[who].answers)}
    assert sorted(acknowledged) == list(range(3, 3 + WRITERS * 35))
    stored = sql(any_table.location, "SELECT state FROM stored_events WHERE originator_version > 2")
    bodies = [json.loads(state)["body"] for (state,) in stored]
    assert {body["number"]: body["action"]["text"] for body in bodies} == acknowledged
    any_table("verify")
    assert {path.name for path in Path().iterdir()} <= {"chronicle.vitae"}


def test_no_blood_is_spent_twice(any_table):
    any_table("add Methuselah --generation 4 --blood 20 --per-turn 50")
    children = race([(each_of, any_table.location, ["spend methuselah 1"] * 5)] * WRITERS)
    exits = sorted(answer["exit"] for child in children for answer in child.answers)
    assert exits == [0] * 20 + [1] * 20
    assert any_table.character("methuselah")["blood"] == 0


def test_of_those_who_race_to_undo_one_entry_only_one_does(any_table):
    any_table("add Lucian\ndamage lucian 2 lethal")
    children = race([(vitae, any_table.location, "undo", "3", "--yes")] * WRITERS)
    assert sorted(child.code for child in children) == [0] + [1] * (WRITERS - 1)
    assert any_table("verify")["entries"] == 4


@pytest.fixture(params=["sqlite", "an empty file", "postgres"])
def vacant(request):
    if request.param == "an empty file":
        Path("chronicle.vitae").touch()
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else "chronicle.vitae"


@pytest.mark.slow
def test_racing_inits_give_each_title_to_one_of_them(vacant):
    children = race([(vitae, vacant, "init", f"City{n % 4}") for n in range(WRITERS)])
    assert sorted(child.code for child in children) == [0] * 4 + [1] * 4, [child.stderr for child in children]
    for n in range(4):
        assert Table(vacant)(f"verify --chronicle City{n}")["entries"] == 1
    assert {path.name for path in Path().iterdir()} <= {"chronicle.vitae"}


def test_of_racing_restores_one_lands(location):
    Path("sample.jsonl").write_bytes(sample_export())
    children = race([(vitae, location, "restore", "sample.jsonl")] * 4)
    assert sorted(child.code for child in children) == [0, 1, 1, 1], [child.stderr for child in children]
    assert Table(location)("verify")["seal"] == sample_seal()


def test_racing_migrations_make_one_backup_and_all_go_on(location):
    table = older_sample(location)
    children = race([(vitae, location, "note", "migrated")] * WRITERS)
    assert [child.stderr for child in children if child.code] == []
    assert table("verify")["entries"] == ENTRIES + WRITERS
    if on_postgres(location):
        assert sql(location, "SELECT count(*) FROM stored_events_schema_0001") == [(ENTRIES + 1,)]
    else:
        assert sorted(contents()) == ["chronicle.vitae", "chronicle.vitae.schema-0001.bak"]


def write_steadily(location, stop):
    with Ledger(location) as ledger:
        while not stop.is_set():
            ledger.chronicle().record(Note("steady"))
            time.sleep(0.02)


@pytest.mark.slow
def test_a_long_script_is_not_starved_by_steady_writers(any_table):
    Path("long.txt").write_text("status\nrebuild\n" + "note scripted\n" * 1500)
    stop = FORKS.Event()
    writers = [Child(write_steadily, any_table.location, stop) for _ in range(3)]
    try:
        wait_until(lambda: any_table("log")["entries"][-1]["entry"] > 10)
        script = Child(vitae, any_table.location, "--json", "run", "long.txt").wait()
    finally:
        stop.set()
    assert [child.code for child in (script, *(writer.wait() for writer in writers))] == [0] * 4, script.stdout[-300:]
    numbers = [answer["entry"] for answer in script.answers[2:]]
    assert numbers == list(range(numbers[0], numbers[0] + 1500))
    any_table("verify")


def keep_the_right_of_way(location, taken):
    with locate(location).right_of_way():
        taken.set()
        time.sleep(300)


def test_a_writer_that_dies_with_the_right_of_way_holds_nobody_up(any_table):
    taken = FORKS.Event()
    holder = Child(keep_the_right_of_way, any_table.location, taken)
    assert taken.wait(120)
    any_table("status")
    holder.kill()
    holder.wait()
    any_table("note afterwards")
    assert {path.name for path in Path().iterdir()} <= {"chronicle.vitae"}


def test_verify_is_not_misled_by_projections_that_others_have_moved_on(any_table):
    with Ledger(any_table.location) as ledger:
        timeline = Timeline(ledger.chronicle().id, ledger._storage.store)
        any_table("add Lucian\nstatus\ndamage lucian 1 lethal")
        with closing(Projector(timeline, lambda *progress: None)) as projector:
            projector.verify()


def test_a_commit_that_timed_out_keeps_no_lock(table, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_TIMEOUT_SECONDS", 0.1)
    with Ledger(table.location) as ledger, closing(sqlite3.connect(table.location, isolation_level=None)) as browser:
        browser.execute("BEGIN")
        browser.execute("SELECT * FROM stored_events").fetchall()
        with pytest.raises(StorageError, match="held by another program"):
            ledger.chronicle().record(Note("shut out"))
        browser.execute("ROLLBACK")
        table("note theirs")
        assert ledger.chronicle().record(Note("ours")).entry == 3


@pytest.mark.slow
@pytest.mark.parametrize("journal_mode", ["DELETE", "WAL"])
def test_after_any_command_the_file_alone_is_a_backup_even_while_it_is_open_elsewhere(journal_mode):
    table = sample("chronicle.vitae")
    sql(table.location, f"PRAGMA journal_mode = {journal_mode}")
    Path("script.txt").write_text("night\nnote two\n")
    with Ledger(table.location) as open_elsewhere:
        for line in ("damage lucian 1 lethal", "status", "undo 3 --yes", "run script.txt", "rebuild", "export out"):
            open_elsewhere.chronicle().record(Note("from the page"))
            open_elsewhere.chronicle().status()
            assert Child(vitae, table.location, *line.split()).wait().code == 0
            assert Child(copy, table.location, "backup.vitae").wait().code == 0
            assert Table("backup.vitae")("verify")["seal"] == open_elsewhere.chronicle().seal
            assert list(Path().glob("chronicle.vitae?*")) == []


def copy(source, target):
    """In another process: closing a file drops the locks that its process has on it."""
    shutil.copy(source, target)
