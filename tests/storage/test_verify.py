"""What `verify` finds, what `rebuild` mends, and what the database itself refuses."""

import sqlite3

import pytest

from tests.simulation.run import milestones_every
from tests.slow import slow_after
from tests.storage.ledgers import (
    ENTRIES,
    ON_ENTRY,
    drop_triggers,
    on_postgres,
    overwrite_entry,
    rehashed,
    restored_sample,
    sample,
    sample_seal,
    sql,
    stored_entry,
)
from vitae_ledger.ledger.format.entries import FORMAT


def edit(location, number):
    overwrite_entry(location, number, stored_entry(location, number).replace(b'"sam"', b'"eve"'))


def edit_and_rehash(location, number):
    overwrite_entry(location, number, rehashed(stored_entry(location, number), b'"sam"', b'"eve"'))


def remove(location, number):
    sql(location, f"DELETE FROM stored_events WHERE {ON_ENTRY} = ?", number)


def swap(location, number):
    first, second = stored_entry(location, number), stored_entry(location, number + 1)
    overwrite_entry(location, number, second)
    overwrite_entry(location, number + 1, first)


@pytest.mark.parametrize("tamper", [edit, edit_and_rehash, remove, swap])
def test_verify_names_the_first_bad_entry_and_no_export_is_made_of_it(prepare, tamper):
    table = prepare(restored_sample)
    location = table.location
    drop_triggers(location)
    for number in (ENTRIES - 1, 250, 7, 1):
        tamper(location, number)
        assert f"Entry #{number} " in table.fails("verify")
        assert f"Entry #{number} " in table.fails("export out.jsonl", "storage")


def test_an_entry_filed_under_another_subject_is_found(prepare):
    table = prepare(restored_sample)
    location = table.location
    drop_triggers(location)
    sql(location, f"UPDATE stored_events SET topic = 'shared' WHERE {ON_ENTRY} = 3")
    assert "Entry #3 " in table.fails("verify")


def test_a_seal_proves_that_the_history_up_to_it_is_unchanged(any_table):
    earlier = any_table("add Lucian\nverify")["seal"]
    latest = any_table("damage lucian 2 lethal\nundo 3\nverify")["seal"]
    assert any_table(f"verify --seal {earlier.upper()}")["seal"] == latest
    assert "not part of this history" in any_table.fails(f"verify --seal {sample_seal()}")
    for mangled in (earlier[:-1], "''"):
        assert "is no seal" in any_table.fails(f"verify --seal {mangled}")


def test_once_the_newest_entries_are_removed_and_all_is_rebuilt_only_a_seal_tells(prepare):
    table = prepare(restored_sample)
    location = table.location
    drop_triggers(location)
    remove(location, ENTRIES)
    assert f"Entry #{ENTRIES} is missing" in table.fails("verify")
    table("rebuild\nverify")
    assert "not part of this history" in table.fails(f"verify --seal {sample_seal()}")


def test_a_chronicle_with_no_entries_left_is_damaged(any_table):
    drop_triggers(any_table.location)
    remove(any_table.location, 1)
    for line in ("verify", "status", "note hello", "rebuild"):
        assert "Entry #1 " in any_table.fails(line, "storage")


def test_a_damaged_list_of_chronicles_is_reported(any_table):
    any_table("init Other")
    drop_triggers(any_table.location)
    sql(any_table.location, "DELETE FROM stored_events WHERE originator_id = 'directory' AND originator_version = 1")
    assert "list of chronicles" in any_table.fails("init Third", "storage")


@pytest.mark.parametrize("head", [ENTRIES, 500], ids=["past a snapshot", "at a snapshot"])
def test_nothing_is_recorded_after_an_entry_in_a_newer_format(prepare, head):
    table = prepare(restored_sample)
    location = table.location
    drop_triggers(location)
    sql(location, f"DELETE FROM stored_events WHERE {ON_ENTRY} > ?", head)
    table("rebuild")
    overwrite_entry(location, head, rehashed(stored_entry(location, head), b'"format":%d' % FORMAT, b'"format":99'))
    for line in ("note hello", "log", "verify", "rebuild"):
        assert "newer release" in table.fails(line, "storage")


def test_the_database_refuses_to_change_an_entry(any_table):
    location = any_table.location
    changes = ["UPDATE stored_events SET topic = 'x'", "DELETE FROM stored_events"]
    if on_postgres(location):
        from psycopg import Error

        changes += [
            "TRUNCATE stored_events",
            "INSERT INTO stored_events SELECT * FROM stored_events"
            " ON CONFLICT (originator_id, originator_version) DO UPDATE SET topic = 'x'",
        ]
    else:
        Error = sqlite3.Error
        changes += [
            "REPLACE INTO stored_events SELECT originator_id, originator_version, 'x', state FROM stored_events",
            "REPLACE INTO stored_events (rowid, originator_id, originator_version, topic, state)"
            " VALUES (1, 'x', 1, 'x', '')",
        ]
    before = sql(location, "SELECT * FROM stored_events")
    for change in changes:
        with pytest.raises(Error, match="append-only"):
            sql(location, change)
    assert sql(location, "SELECT * FROM stored_events") == before


HARM = [
    "UPDATE health_tracks SET sheet = 'junk'",
    "UPDATE health_tracks SET retired = true",
    "DELETE FROM health_tracks",
    "DELETE FROM journal WHERE entry = 7",
    "UPDATE journal SET status = 'undone' WHERE entry = 7",
    "INSERT INTO torpor_countdown SELECT chronicle, who, 'wounds', '1999-01-01', '', NULL, NULL, false"
    " FROM health_tracks",
    "UPDATE positions SET position = 9",
    "UPDATE positions SET position = -1",
    "UPDATE positions SET setting = 'junk'",
    "DELETE FROM positions",
    "DROP TABLE positions",
    "DROP TABLE journal",
    "DROP INDEX calendar_by_place",
    "ALTER TABLE aliases DROP COLUMN name",
    "ALTER TABLE journal RENAME COLUMN status TO standing",
    "ALTER TABLE calendar ADD COLUMN extra integer",
    "UPDATE stored_snapshots SET state = 'junk'",
    "UPDATE stored_snapshots SET state = (SELECT state FROM stored_snapshots WHERE originator_version = 250)",
    "DROP TABLE stored_snapshots",
]


@pytest.mark.slow
def test_whatever_befalls_a_projection_or_a_snapshot_verify_reports_it_and_rebuild_mends_it(prepare):
    table = prepare(restored_sample)
    location = table.location
    table("add Marguerite")
    views = ("status", "log --limit 3")
    sound = [table(view) for view in views]
    # On a server, only those that take another path there.
    for harm in HARM[:1] + HARM[-10:] if on_postgres(location) else HARM:
        sql(location, harm)
        assert "`rebuild`" in table.fails("verify"), harm
        for view in views:
            answer = table.answer(view)
            assert answer["ok"] or "`rebuild`" in answer["message"], (harm, answer)
        table("rebuild\nverify")
        assert [table(view) for view in views] == sound, harm


@pytest.mark.parametrize(
    "harm",
    [
        "UPDATE stored_snapshots SET state = 'junk'",
        "UPDATE stored_snapshots SET originator_version = originator_version - 3",
        "DELETE FROM stored_snapshots",
        "DROP TABLE stored_snapshots",
    ],
)
def test_recording_passes_over_a_snapshot_that_is_damaged_or_gone(prepare, harm):
    table = prepare(restored_sample)
    location = table.location
    sql(location, harm)
    assert table("damage lucian 1 lethal")["characters"][0]["track"] == "X......"
    table("rebuild\nverify")
    assert sql(location, "SELECT count(*) FROM stored_snapshots WHERE originator_version IN (250, 500)") == [(2,)]


def test_verify_stops_at_a_wrong_row_with_no_traceback():
    table = sample("chronicle.vitae")
    sql(table.location, "UPDATE journal SET status = 'undone' WHERE entry = 7")
    done = table.process("--json", "verify")
    assert (done.returncode, "at entry #7" in done.stdout, done.stderr) == (1, True, "")


def test_rebuilding_one_chronicle_after_a_table_was_dropped_leaves_the_others_right(any_table):
    any_table("add Lucian\nstatus\ninit Other\nstatus --chronicle Other")
    sql(any_table.location, "DROP TABLE health_tracks")
    any_table("rebuild --chronicle Other\nverify --chronicle Test")
    assert any_table.character("--chronicle Test")["name"] == "Lucian"


def test_a_snapshot_of_lost_entries_is_not_taken_for_the_new_ones(prepare):
    table = prepare(restored_sample)
    location = table.location
    drop_triggers(location)
    sql(location, f"DELETE FROM stored_events WHERE {ON_ENTRY} > ?", 249)
    table("rebuild \n add Newcomer \n turn")
    assert table("damage newcomer 1 blade")["entry"] == table("verify")["entries"] == 252


def test_a_trait_set_back_to_its_default_is_no_damage(any_table):
    with milestones_every(4):
        any_table("add Mara --kind ghoul \n set mara --kind vampire \n" + "turn \n status \n" * 6)
        assert any_table("verify")["entries"] == 9


def test_a_journal_that_has_lost_a_row_is_reported_and_not_misread(any_table):
    any_table("add Mara \n turn \n status")
    sql(any_table.location, "DELETE FROM journal WHERE entry IN (1, 3)")
    for number in (1, 3):
        assert "`rebuild`" in any_table.fails(f"show {number}", "storage")


def snapshots(location):
    found = sql(location, "SELECT originator_id, originator_version FROM stored_snapshots")
    return sorted((name.partition("/")[2], number) for name, number in found)


@pytest.mark.parametrize("first_use", slow_after(1, ["note hello", "status --at 510", "undo 3 --dry-run", "verify"]))
def test_a_ledger_with_only_an_older_releases_snapshots_gets_new_ones_at_first_use(prepare, first_use):
    table = prepare(restored_sample)
    location = table.location
    new = snapshots(location)
    sql(location, "UPDATE stored_snapshots SET originator_id = substr(originator_id, 1, 17) || '1', state = 'older'")
    table(first_use)
    assert snapshots(location) == [("1", 250), ("1", 500), *new]
    table("verify\nrebuild")
    assert snapshots(location) == new


def test_a_snapshot_follows_a_crowd_that_has_left_and_is_checked_like_any(table):
    table("add Mara \n add Thug --count 60 \n scene \n damage Mara 1 blade \n rebuild")
    assert sql(table.location, "SELECT originator_version FROM stored_snapshots") == [(4,)]
    sql(table.location, "UPDATE stored_snapshots SET state = x'00'")
    assert "snapshot at entry #4" in table.fails("verify")
    assert table.character("Mara")["track"] == "X......"
    table("rebuild \n verify")


def test_nothing_is_recorded_after_a_damaged_entry_that_a_crowds_snapshot_follows(table):
    table("add Mara \n add Thug --count 60 \n scene")
    drop_triggers(table.location)
    overwrite_entry(table.location, 4, b"{}")
    assert "Entry #4 is damaged" in table.fails("spend Mara 1", "storage")
