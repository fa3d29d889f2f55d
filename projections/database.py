"""SQLAlchemy connections: to the ledger, or to a scratch database that vanishes when closed."""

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

# The store's own, but as disposable as the projections, so a rebuild can make it anew too.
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
    """For `TypedText`."""
    dialect.holds_unicode = connection.info.parameter_status("server_encoding") == "UTF8"


def _refuse_if_closed(connection: Any, *_: object) -> None:
    """The store has found it dropped and opened another, which the pool then borrows."""
    if connection.closed:
        raise sqlalchemy.exc.DisconnectionError


def _engine(url: str, connect: Callable[[], Any], **options: Any) -> Engine:
    return sqlalchemy.create_engine(url, creator=connect, poolclass=sqlalchemy.StaticPool, **options)


class ProjectionDatabase:
    """The projections' tables, in a ledger or in a scratch database."""

    def __init__(self, engine: Engine, database: Database | None) -> None:
        self._engine = engine
        self._database = database
        self._last_error: BaseException | None = None
        sqlalchemy.event.listen(engine, "handle_error", self._note_error)

    def _note_error(self, context: ExceptionContext) -> None:
        self._last_error = context.original_exception

    @classmethod
    def stored_in(cls, database: Database) -> Self:
        if database.dialect == "sqlite":
            return cls(_engine("sqlite://", database.lend), database)
        # Looking for hstore would take more round trips.
        engine = _engine(f"{database.dialect}://", database.lend, use_native_hstore=False)
        sqlalchemy.event.listen(engine, "connect", partial(_note_encoding, engine.dialect))
        sqlalchemy.event.listen(engine, "checkout", _refuse_if_closed)
        return cls(engine, database)

    @classmethod
    def scratch(cls) -> Self:
        tables = cls(_engine("sqlite://", _connect_scratch), None)
        with tables.writing() as connection:
            metadata.create_all(connection, checkfirst=False)
        return tables

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        """With no transaction, so that each query is one round trip, and no lock outlasts it."""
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
        """A view that holds still."""
        with self.connected() as connection:
            sqlite = connection.dialect.name == "sqlite"
            connection.exec_driver_sql("BEGIN" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self, *, keep: bool = True) -> Iterator[Connection]:
        with self.connected() as connection:
            self._lock(connection)
            yield connection
            if keep:
                connection.commit()

    def _lock(self, connection: Connection) -> None:
        """Begins a transaction in which nobody else projects or migrates."""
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
        """After a bulk write, PostgreSQL would plan for empty tables until it next counted their rows by itself."""
        if self._engine.dialect.name != "sqlite":
            names = map(self._engine.dialect.identifier_preparer.format_table, metadata.sorted_tables)
            with self.connected() as connection:
                connection.exec_driver_sql(f"ANALYZE {', '.join(names)}")

    def malformed(self) -> list[Table]:
        """The disposable tables that are gone, or lack their columns or indexes."""
        with self.reading() as connection:
            return _malformed(connection)

    def recreate_malformed(self) -> None:
        if not self._database or not self.malformed():
            return
        with (
            self.writing() as connection,
            self._database.errors(),
            self._database.keeping_grants(connection.connection.driver_connection),
        ):
            wrong = _malformed(connection)
            # Every chronicle has lost rows with a lost table, so every one must be projected from its start.
            for table in {*wrong, *(metadata.sorted_tables if set(wrong) - {_snapshots} else ())}:
                table.drop(connection, checkfirst=True)
                table.create(connection)


@contextmanager
def temporary_file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"A temporary file cannot be written: {error.strerror}.") from error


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
    """In one order on every engine. A cursor that outlived its connection would print a traceback."""
    postgres = connection.dialect.name != "sqlite"
    order = [c.collate("C") if postgres and isinstance(c.type, Text) else c for c in table.primary_key]
    query = table.select().where(table.c.chronicle == chronicle).order_by(*order)
    with wrong_values_as_damage(), connection.execute(query, execution_options={"yield_per": _BATCH}) as result:
        yield chain.from_iterable(result.partitions(_BATCH))


def first_difference(ours: Connection, right: Connection, table: Table, chronicle: str) -> Sequence[Any] | None:
    with _rows_of(ours, table, chronicle) as found, _rows_of(right, table, chronicle) as expected:
        return next((should_be or row for row, should_be in zip_longest(found, expected) if row != should_be), None)


def copy_chronicle(source: Connection, target: Connection, chronicle: str) -> None:
    for table in metadata.sorted_tables:
        names = table.columns.keys()[1:]
        with _rows_of(source, table, chronicle) as rows:
            for batch in batched(rows, _BATCH):
                Rows(target, chronicle).insert(table, [dict(zip(names, row[1:], strict=True)) for row in batch])
