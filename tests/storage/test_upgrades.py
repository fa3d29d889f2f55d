"""The released ledgers under the newest schema, and programs that are still running when a schema changes."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.released import released_export, released_table
from tests.storage.ledgers import on_postgres, schema_of, sql
from tests.table import Table
from vitae_ledger import Add, Ledger, Note, StorageError, migrations
from vitae_ledger.ledger.store.database import HEAD_SCHEMA
from vitae_ledger.ledger.store.event_store import Row, Store
from vitae_ledger.ledger.store.location import locate
from vitae_ledger.projections.tables import metadata

ROWS = "SELECT originator_id, originator_version, topic, state FROM stored_events"


def released(location, format):
    """On a server: the released file's rows, in that file's schema."""
    if not on_postgres(location):
        return released_table(location, format)
    file = released_table(format=format).location
    with closing(locate(location)) as database:
        migrations.upgrade(database, schema_of(file))
        Store(database).append(Row(*row) for row in sql(file, f"{ROWS} WHERE topic <> 'schema'"))
    return Table(location)


def everything(location):
    return {name: sql(location, f"SELECT * FROM {name}") for name in ("stored_events", *metadata.tables)}


@pytest.mark.slow
@pytest.mark.parametrize("format", [1, 2, 3])
def test_a_released_ledger_keeps_every_row_and_plays_on(location, format):
    table = released(location, format)
    before = set(sql(location, ROWS))
    entries = table("status --all \n verify")["entries"]
    assert schema_of(location) == HEAD_SCHEMA
    assert set(sql(location, ROWS)) == before | {("directory", 0, "schema", b"0004")}
    assert table("note onwards \n status \n verify")["entries"] == entries + 1


@pytest.mark.parametrize("format", [1, 2])
def test_an_older_release_that_is_still_running_can_neither_read_nor_write(location, format):
    def older_release_goes_on():
        """Each of its commands reads the list of chronicles first, and ends in a storage error unless this holds."""
        numbers = sorted(row[1] for row in sql(location, f"{ROWS} WHERE originator_id = 'directory'"))
        return numbers == list(range(1, len(numbers) + 1))

    table = released(location, format)
    chronicle, head, topic, entry = sql(location, f"{ROWS} ORDER BY originator_version DESC LIMIT 1")[0]
    assert older_release_goes_on()
    table("status")
    assert not older_release_goes_on()

    # A command that had begun before the migration.
    before = everything(location)
    insert = "INSERT INTO stored_events (originator_id, originator_version, topic, state) VALUES (?, ?, ?, ?)"
    with pytest.raises(Exception, match="restart"):
        sql(location, insert, chronicle, head + 1, topic, entry)
    assert everything(location) == before


@pytest.mark.slow
def test_an_older_export_still_restores_into_a_migrated_ledger(location):
    released(location, 1)(["restore", str(released_export())])
    with Ledger(location) as ledger:
        assert len({ledger.chronicle(title).verify() for title in ledger.titles}) == 2


def test_a_running_program_notices_a_newer_schema_and_says_to_restart(any_table):
    location = any_table.location
    with Ledger(location) as ledger:
        chronicle = ledger.chronicle()
        chronicle.status()
        chronicle.record(Add("Lucian"))
        sql(location, "UPDATE alembic_version SET version_num = '9999'")
        before = everything(location)
        for work in (chronicle.status, lambda: chronicle.record(Note("lost")), chronicle.rebuild, chronicle.verify):
            with pytest.raises(StorageError, match=r"newer release \(schema 9999\).* restart"):
                work()
    assert everything(location) == before


def test_an_entry_that_a_newer_schema_refuses_is_not_taken_for_damage(table):
    def migrate_meanwhile():
        chronicle.record(Note("lost"))
        sql(table.location, "UPDATE alembic_version SET version_num = '9999'")
        sql(table.location, "CREATE TRIGGER newer BEFORE INSERT ON stored_events BEGIN SELECT RAISE(ABORT, 'No'); END")

    with Ledger(table.location) as ledger, pytest.raises(StorageError, match="newer release"):
        chronicle = ledger.chronicle()
        chronicle.atomically(migrate_meanwhile)


def test_a_command_that_began_before_a_newer_migration_leaves_the_projections_alone(any_table):
    location = any_table.location
    any_table("status \n add Lucian")
    with Ledger(location) as ledger:
        projector = ledger.chronicle()._open.projector
        sql(location, "UPDATE alembic_version SET version_num = '9999'")
        before = everything(location)
        projector.caught_up()
        with pytest.raises(StorageError, match="Restart"):
            projector.rebuild()
    assert everything(location) == before


def test_a_running_program_migrates_an_older_backup_that_is_copied_over_its_ledger():
    table = released_table(format=2)
    shutil.copy(table.location, "backup.vitae")
    with Ledger(table.location) as ledger:
        chronicle = ledger.chronicle()
        number = chronicle.record(Note("given up")).entry
        chronicle.status()
        with closing(sqlite3.connect("backup.vitae")) as backup, closing(sqlite3.connect(table.location)) as target:
            backup.backup(target)
        assert chronicle.record(Note("kept")).entry == chronicle.log(limit=1)[0].entry == number
    table("verify")
