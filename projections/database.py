"""The database that holds the projections, through SQLAlchemy: the ledger itself, or a temporary scratch database."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, zip_longest
from typing import Any, Self

import sqlalchemy
from sqlalchemy import BigInteger, Column, Connection, Engine, ExceptionContext, LargeBinary, MetaData, Table, Text

from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.errors import StorageError
from vitae_ledger.ledger.store.database import HEAD_SCHEMA, SCHEMA_VERSION, Database
from vitae_ledger.ledger.store.sqlite import SQLiteFile, explain_scratch
from vitae_ledger.projections.tables import Rows, damaged, metadata, wrong_values_as_damage

_BATCH = 5_000

# This table is the event store's, but it is as disposable as the projections, so a rebuild can recreate it too.
_snapshots = Table(
    "stored_snapshots",
    MetaData(),
    Column("originator_id", Text, primary_key=True),
    Column("originator_version", BigInteger, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("state", LargeBinary, nullable=False),
)


def _connect_scratch() -> sqlite3.Connection:
    return sqlite3.connect("", isolation_level=None, check_same_thread=False)


def _note_encoding(dialect: Any, connection: Any, *_: object) -> None:
    """Note on the dialect whether the PostgreSQL server stores UTF-8, which `TypedText` needs to know."""
    dialect.holds_unicode = connection.info.parameter_status("server_encoding") == "UTF8"


def _refuse_if_closed(connection: Any, *_: object) -> None:
    """Reject a closed connection, so that the pool borrows the one that the store has opened in its place."""
    if connection.closed:
        raise sqlalchemy.exc.DisconnectionError


def _engine(url: str, connect: Callable[[], Any], **options: Any) -> Engine:
    return sqlalchemy.create_engine(url, creator=connect, poolclass=sqlalchemy.StaticPool, **options)


class ProjectionDatabase:
    """Connections and transactions for the projections' tables, in a ledger or in a scratch database."""

    def __init__(self, engine: Engine, database: Database | None) -> None:
        self._engine = engine
        self._database = database
        self._last_error: BaseException | None = None
        sqlalchemy.event.listen(engine, "handle_error", self._note_error)

    def _note_error(self, context: ExceptionContext) -> None:
        self._last_error = context.original_exception

    @classmethod
    def stored_in(cls, database: Database) -> Self:
        """Return the projections that are stored in a ledger's own database."""
        if database.dialect == "sqlite":
            return cls(_engine("sqlite://", database.lend), database)
        # Looking for hstore would take more round trips.
        engine = _engine(f"{database.dialect}://", database.lend, use_native_hstore=False)
        sqlalchemy.event.listen(engine, "connect", partial(_note_encoding, engine.dialect))
        sqlalchemy.event.listen(engine, "checkout", _refuse_if_closed)
        return cls(engine, database)

    @classmethod
    def scratch(cls) -> Self:
        """Create empty projections in a temporary SQLite database, which vanishes when it is closed."""
        tables = cls(_engine("sqlite://", _connect_scratch), None)
        with tables.writing() as connection:
            metadata.create_all(connection, checkfirst=False)
        return tables

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        """Yield a connection with no transaction, so that each query is one round trip and no lock outlasts it.

        Database errors inside the block become `StorageError`.
        """
        try:
            with self._engine.connect() as connection:
                yield connection
        except (sqlalchemy.exc.DBAPIError, UnicodeDecodeError) as error:
            cause = getattr(error, "orig", None) or error
            # Where two databases are open, the other's error passes through here on its way out.
            if isinstance(error, sqlalchemy.exc.DBAPIError) and error.orig is not self._last_error:
                raise
            if isinstance(error, sqlalchemy.exc.IntegrityError) or (self._database or SQLiteFile).is_malformed(cause):
                raise damaged() from error
            raise StorageError(self._database.explain(cause) if self._database else explain_scratch(cause)) from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Yield a connection in a read transaction, so that all its queries see the same rows."""
        with self.connected() as connection:
            sqlite = connection.dialect.name == "sqlite"
            connection.exec_driver_sql("BEGIN" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self, *, keep: bool = True) -> Iterator[Connection]:
        """Yield a connection in a write transaction, which is committed afterwards if `keep`, and else rolled back."""
        with self.connected() as connection:
            self._lock(connection)
            yield connection
            if keep:
                connection.commit()

    def _lock(self, connection: Connection) -> None:
        """Begin a transaction that shuts out other projectors and migrations, and check the schema's version."""
        if connection.dialect.name == "sqlite":
            # SQLite cannot wait for a lock that it asks for after reading, so it asks first.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            first = ""
        else:
            first = "BEGIN; LOCK TABLE alembic_version IN EXCLUSIVE MODE; "
        # A newer release may have migrated the ledger since this command began, and then its tables are not ours.
        if self._database and connection.exec_driver_sql(first + SCHEMA_VERSION).scalar() != HEAD_SCHEMA:
            raise StorageError(f"Another release has changed the schema of {self._database}. Restart Vitae.")

    def analyse(self) -> None:
        """Update PostgreSQL's statistics after a bulk write. Until then it would plan queries for empty tables."""
        if self._engine.dialect.name != "sqlite":
            names = map(self._engine.dialect.identifier_preparer.format_table, metadata.sorted_tables)
            with self.connected() as connection:
                connection.exec_driver_sql(f"ANALYZE {', '.join(names)}")

    def malformed(self) -> list[Table]:
        """Return the disposable tables that are missing, or have the wrong columns or lack an index."""
        with self.reading() as connection:
            return _malformed(connection)

    def recreate_malformed(self) -> None:
        """Drop and recreate the malformed tables. If one is a projection's, recreate every projection's table."""
        if not self._database or not self.malformed():
            return
        with (
            self.writing() as connection,
            self._database.errors(),
            self._database.keeping_grants(connection.connection.driver_connection),
        ):
            wrong = set(_malformed(connection))
            # Every chronicle has lost rows with a lost table, so every one must be projected from its start.
            if wrong - {_snapshots}:
                wrong.update(metadata.sorted_tables)
            for table in wrong:
                table.drop(connection, checkfirst=True)
                table.create(connection)


def _malformed(connection: Connection) -> list[Table]:
    found = sqlalchemy.inspect(connection)
    tables = [*metadata.sorted_tables, _snapshots]
    names = [table.name for table in tables]
    columns, indexes = found.get_multi_columns(filter_names=names), found.get_multi_indexes(filter_names=names)
    return [
        table
        for table in tables
        if [column["name"] for column in columns.get((None, table.name), ())] != table.columns.keys()
        or {index.name for index in table.indexes} - {index["name"] for index in indexes[None, table.name]}
    ]


@contextmanager
def _rows_of(connection: Connection, table: Table, chronicle: str) -> Iterator[Iterator[Sequence[Any]]]:
    """Yield an iterator over a chronicle's rows in `table`, in the same order on every engine.

    It is a context manager because a cursor that outlived its connection would print a traceback.
    """
    postgres = connection.dialect.name != "sqlite"
    order = [c.collate("C") if postgres and isinstance(c.type, Text) else c for c in table.primary_key]
    query = table.select().where(table.c.chronicle == chronicle).order_by(*order)
    with wrong_values_as_damage(), connection.execute(query, execution_options={"yield_per": _BATCH}) as result:
        yield chain.from_iterable(result.partitions(_BATCH))


def first_difference(ours: Connection, right: Connection, table: Table, chronicle: str) -> Sequence[Any] | None:
    """Return the first row at which a table differs between two databases, from `right` if it has one, or None."""
    with _rows_of(ours, table, chronicle) as found, _rows_of(right, table, chronicle) as expected:
        return next((should_be or row for row, should_be in zip_longest(found, expected) if row != should_be), None)


def copy_chronicle(source: Connection, target: Connection, chronicle: str) -> None:
    """Copy all of a chronicle's projected rows from one database to another."""
    for table in metadata.sorted_tables:
        names = table.columns.keys()[1:]
        with _rows_of(source, table, chronicle) as rows:
            for batch in batched(rows, _BATCH):
                Rows(target, chronicle).insert(table, [dict(zip(names, row[1:], strict=True)) for row in batch])
