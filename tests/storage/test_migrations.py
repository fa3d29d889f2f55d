"""The schema: who owns it, and what happens to an older or a newer one."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from tests.required import needs_posix
from tests.storage.ledgers import ENTRIES, contents, older_sample, on_postgres, sample_seal, schema_of, sql
from tests.table import Table
from vitae_ledger import StorageError, migrations
from vitae_ledger.ledger.store.database import HEAD_SCHEMA
from vitae_ledger.ledger.store.location import locate
from vitae_ledger.projections import tables
from vitae_ledger.projections.database import ProjectionDatabase


def test_the_known_revisions_are_alembics_files():
    found = ScriptDirectory(str(Path(migrations.__file__).parent)).walk_revisions()
    assert tuple(script.revision for script in found)[::-1] == migrations.REVISIONS
    assert migrations.REVISIONS[-1] == HEAD_SCHEMA


def shape(connection):
    found = sqlalchemy.inspect(connection)
    return {
        name: repr((found.get_columns(name), found.get_pk_constraint(name), found.get_indexes(name)))
        for name in found.get_table_names()
    }


def test_the_projections_tables_are_the_migrated_ones_and_rebuild_makes_them_the_same(any_table):
    def is_a_projection(name, kind, parents):
        return kind != "table" or not name.startswith("stored_")

    with closing(ProjectionDatabase.stored_in(locate(any_table.location))) as stored:
        with stored.reading() as connection:
            options = {"include_name": is_a_projection, "compare_type": True}
            assert compare_metadata(MigrationContext.configure(connection, opts=options), tables.metadata) == []
            migrated = shape(connection)
        for name in (*tables.metadata.tables, "stored_snapshots"):
            sql(any_table.location, f"DROP TABLE {name}")
        any_table("rebuild")
        with stored.reading() as connection:
            assert shape(connection) == migrated


def test_an_older_ledger_is_backed_up_and_then_migrated(location):
    table = older_sample(location)
    assert table.character("lucian")["name"] == "Lucian"
    assert (schema_of(location), table("verify")["seal"]) == (migrations.REVISIONS[-1], sample_seal())
    if on_postgres(location):
        assert sql(location, "SELECT count(*) FROM stored_events_schema_0001") == [(ENTRIES + 1,)]
    else:
        backup = f"{location}.schema-0001.bak"
        assert (schema_of(backup), Table(backup)("verify")["seal"]) == ("0001", sample_seal())


def test_a_backup_replaces_no_earlier_one_and_is_as_private_as_its_ledger():
    needs_posix("It keeps permissions otherwise")
    table = older_sample("chronicle.vitae")
    Path(table.location).chmod(0o600)
    earlier = Path("chronicle.vitae.schema-0001.bak")
    earlier.write_text("earlier")
    table("status")
    (backup,) = set(Path().glob("*.bak")) - {earlier}
    assert (earlier.read_text(), backup.stat().st_mode & 0o777) == ("earlier", 0o600)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "newer release (schema 9999)"),
        ("DELETE FROM alembic_version", "damaged"),
        ("DROP TABLE alembic_version", "damaged"),
        ("DROP TABLE stored_events", "damaged"),
    ],
)
def test_a_newer_or_a_broken_schema_is_named_and_left_alone(any_table, change, cause):
    sql(any_table.location, change)
    before = contents()
    for line in ("status", "note hello", "init Other", "rebuild", "verify"):
        assert cause in any_table.fails(line, "storage")
    assert contents() == before


def test_a_recording_command_loads_neither_sqlalchemy_nor_alembic(any_table):
    any_table("add Lucian")
    program = (
        "import sys; from vitae_ledger.cli.terminal.main import main; assert main() == 0;"
        "assert not {'sqlalchemy', 'alembic'} & sys.modules.keys()"
    )
    words = ["--ledger", any_table.location, "damage", "lucian", "1", "lethal"]
    subprocess.run([sys.executable, "-c", program, *words], check=True, capture_output=True)


def test_a_fault_in_the_ledger_is_not_blamed_on_the_scratch_database_that_it_is_copied_to(any_table):
    with (
        closing(ProjectionDatabase.stored_in(locate(any_table.location))) as stored,
        closing(ProjectionDatabase.scratch()) as scratch,
    ):
        overflow = "SELECT 1 / 0" if on_postgres(any_table.location) else "SELECT zeroblob(2e9)"
        with pytest.raises(StorageError, match=r"The ledger .* cannot be used"), stored.reading() as source:  # noqa: SIM117
            with scratch.writing():
                source.exec_driver_sql(overflow)
