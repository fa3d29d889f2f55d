"""Ledgers to test with, and ways into them behind Vitae's back."""

import io
import json
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from tests.postgres import new_database
from tests.prepared import prepared_file
from tests.table import Table
from vitae_ledger import Ledger, migrations
from vitae_ledger.ledger.format.chain import read_entry, seal, unseal
from vitae_ledger.ledger.store import directory
from vitae_ledger.ledger.store.event_store import Row, Store
from vitae_ledger.ledger.store.location import locate

# Past two snapshots.
ENTRIES = 520
ON_ENTRY = "originator_id <> 'directory' AND originator_version"


def on_postgres(location):
    return str(location).startswith("postgresql://")


def sql(location, statement, *values):
    """The rows, if there are any. Values go where the statement has a ?."""
    if on_postgres(location):
        import psycopg

        connection, statement = psycopg.connect(location, autocommit=True), statement.replace("?", "%s")
    else:
        connection = sqlite3.connect(location, isolation_level=None)
    with closing(connection):
        cursor = connection.execute(statement, values)
        return cursor.fetchall() if cursor.description else None


def drop_triggers(location):
    if on_postgres(location):
        sql(location, "DROP TRIGGER stored_events_no_change ON stored_events")
    else:
        for change in ("update", "delete", "replace"):
            sql(location, f"DROP TRIGGER stored_events_no_{change}")


def stored_entry(location, number):
    return sql(location, f"SELECT state FROM stored_events WHERE {ON_ENTRY} = ?", number)[0][0]


def overwrite_entry(location, number, sealed):
    sql(location, f"UPDATE stored_events SET state = ? WHERE {ON_ENTRY} = ?", sealed, number)


def rehashed(sealed, old, new):
    assert old in sealed
    return seal(bytes(unseal(sealed)).replace(old, new, 1))


def contents(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@cache
def sample_export():
    """Lucian is #2, and then takes a blow and heals it, in turn with notes."""
    with tempfile.TemporaryDirectory() as folder:
        table = Table.begun(Path(folder, "sample.vitae"))
        Path(folder, "script").write_text(
            "add Lucian\n"
            + "damage lucian 1 lethal\nnote quiet\nheal lucian\nfeed lucian 1\nturn\n" * 103
            + "turn\n" * 3
        )
        table.text(["run", f"{folder}/script"])
        assert table(["export", f"{folder}/export"])["entries"] == ENTRIES
        return Path(folder, "export").read_bytes()


def restored_sample(location):
    with Ledger(location) as ledger:
        ledger.restore(io.BytesIO(sample_export()))
    return Table(location)


def sample(location):
    return restored_sample(location) if on_postgres(location) else prepared_file(location, restored_sample)


def older_sample(location):
    """The sample as the first schema held it."""
    header, *entries = sample_export().splitlines()
    chronicle, database = json.loads(header)["chronicle"], locate(location)
    if not on_postgres(location):
        Path(location).touch()
    migrations.upgrade(database, "0001")
    rows = [Row(chronicle, n, read_entry(sealed, n).topic, sealed) for n, sealed in enumerate(entries, 1)]
    with closing(database):
        Store(database).append([directory.next_row({}, directory.Listing(chronicle, "Test")), *rows])
    return Table(location)


def sample_seal():
    return json.loads(sample_export().splitlines()[0])["seal"]


def schema_of(location):
    return sql(location, "SELECT version_num FROM alembic_version")[0][0]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)


def wait_until_left_alone(location):
    """A server finishes what a dead client had already sent."""
    others = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'vitae'"
    wait_until(lambda: not on_postgres(location) or not sql(location, others))


@contextmanager
def copy_of(location):
    if on_postgres(location):
        server, _, name = location.rpartition("/")
        with new_database(server, f"TEMPLATE {name}") as url:
            yield url
    else:
        with tempfile.TemporaryDirectory(dir=".") as folder:
            copy = Path(folder, "copy.vitae").absolute()
            if Path(location).exists():
                shutil.copy(location, copy)
            yield str(copy)
