"""SQLAlchemy connections: to the ledger, or to a scratch database that vanishes when closed."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import sqlalchemy
from sqlalchemy import Connection, Table

from vitae_ledger.ledger.database import Database
from vitae_ledger.ledger.errors import StorageError
from vitae_ledger.projections.tables import metadata

_BATCH = 5_000


def _connect_scratch() -> sqlite3.Connection:
    return sqlite3.connect("", isolation_level=None, check_same_thread=False)


class Tables:
    """The projections' tables in `database`, or with None in a new scratch database."""

    def __init__(self, database: Database | None = None) -> None:
        self._database = database
        self._engine = sqlalchemy.create_engine(
            f"{database.dialect if database else 'sqlite'}://",
            creator=database.connect if database else _connect_scratch,
            poolclass=sqlalchemy.StaticPool,
        )
        if database is None:
            with self.writing() as connection:
                metadata.create_all(connection, checkfirst=False)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction("BEGIN", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        # SQLite cannot wait for a lock that it asks for after reading, so it asks first.
        with self._transaction("BEGIN IMMEDIATE", "LOCK TABLE alembic_version IN EXCLUSIVE MODE") as connection:
            yield connection

    @contextmanager
    def _transaction(self, for_sqlite: str, for_postgres: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(for_sqlite if connection.dialect.name == "sqlite" else for_postgres)
                yield connection
        except sqlalchemy.exc.DBAPIError as error:
            cause = error.orig or error
            if any(sign in str(cause) for sign in ("no such ", "has no column", 'relation "', 'column "')):
                raise damaged() from error
            raise StorageError(
                self._database.explain(cause) if self._database else f"A temporary file cannot be written: {cause}."
            ) from error


def damaged() -> StorageError:
    return StorageError("The projections are damaged. `rebuild` makes them anew from the entries.")


def insert(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Rows in column order, straight to the driver: binding by name would double the time of a rebuild."""
    mark = "?" if connection.dialect.name == "sqlite" else "%s"
    statement = f"INSERT INTO {table.name} VALUES ({', '.join([mark] * len(table.columns))})"
    remaining = map(tuple, rows)
    while batch := list(islice(remaining, _BATCH)):
        connection.exec_driver_sql(statement, batch)


def rows_of(connection: Connection, table: Table, chronicle: str) -> Iterator[Sequence[Any]]:
    """In one order on every engine."""
    postgres = connection.dialect.name != "sqlite"
    order = [c.collate("C") if postgres and c.type.python_type is str else c for c in table.primary_key]
    query = table.select().where(table.c.chronicle == chronicle).order_by(*order)
    with connection.execute(query, execution_options={"yield_per": _BATCH}) as result:
        for partition in result.partitions(_BATCH):
            yield from partition


def copy_chronicle(source: Connection, target: Connection, chronicle: str) -> None:
    for table in metadata.sorted_tables:
        target.execute(table.delete().where(table.c.chronicle == chronicle))
        insert(target, table, rows_of(source, table, chronicle))
