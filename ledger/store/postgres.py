"""A ledger in a schema of a PostgreSQL database. Needs the `postgres` extra.

A pooler such as PgBouncer may run each transaction on another of the server's connections. So nothing here outlasts a
transaction: no start-up options of our own, session settings, prepared statements or session locks.
"""

import os
import re
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from typing import Any, Self

import psycopg
from eventsourcing.persistence import InfrastructureFactory, OperationalError
from eventsourcing.postgres import PgStoredEvent, PostgresAggregateRecorder, PostgresDatastore, PostgresFactory
from eventsourcing.utils import Environment, retry
from psycopg import errors, sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row, tuple_row

from vitae_ledger.ledger.errors import BadInput, StorageError
from vitae_ledger.ledger.store.database import LOCK_TIMEOUT_SECONDS, POLL_SECONDS, Database
from vitae_ledger.ledger.store.postgres_grants import keeping_grants

_DEFAULTS = {"connect_timeout": 10, "keepalives_idle": 60, "fallback_application_name": "vitae"}
# As the server reads its options: `-c search_path=a,b` or `--search-path=a,b`, where a backslash escapes a space.
_SEARCH_PATH = re.compile(r"(?<!\S)(?:-c\s*|--)(?i:search[_-]path)=((?:\\.|[^\s\\])*)")
_SCHEMA = re.compile(r'"((?:[^"]|"")+)"|([^\s,"]+)')

_MIGRATION_LOCK = int.from_bytes(b"VITA")
_MALFORMED = (
    errors.UndefinedTable,
    errors.UndefinedColumn,
    errors.UndefinedObject,
    errors.DatatypeMismatch,
    errors.SyntaxError,  # An INSERT with more values than the table has columns.
    errors.InFailedSqlTransaction,  # Follows the one error that Vitae ignores: a malformed table of snapshots.
)
# Some servers answer before a commit is on disk, and Vitae must say "recorded" only after. `remote_apply` is left
# alone, since it waits for even more.
_WAIT_FOR_THE_DISK = (
    "SELECT set_config('synchronous_commit', 'on', true)"
    " WHERE current_setting('synchronous_commit') <> 'remote_apply'; "
)
# The first schema on the search path with a ledger that this user may read, or else the first of all. Unless the user
# named a path, `public` ends it, since earlier releases wrote there. It is one statement, to save a round trip.
_FIND_SCHEMA = """
    SELECT name, current_user, ours, NOT has_schema_privilege(oid, 'USAGE'),
        EXISTS (SELECT FROM pg_class WHERE relkind IN ('r', 'p') AND relnamespace = found.oid AND NOT EXISTS (
            SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = pg_class.oid AND deptype = 'e'))
    FROM (
        SELECT coalesce(nspname::text, wanted) AS name, n.oid,
            EXISTS (SELECT FROM pg_proc WHERE proname = 'vitae_refuse_change' AND pronamespace = n.oid) AS ours
        FROM unnest(coalesce(%s::text[], current_schemas(false)::text[] || '{public}'))
            WITH ORDINALITY AS path (wanted, rank)
        LEFT JOIN pg_namespace AS n ON nspname = replace(wanted, '$user', current_user)
        WHERE n.oid IS NOT NULL OR wanted <> '$user'
        ORDER BY EXISTS (SELECT FROM pg_class WHERE relname = 'stored_events' AND relnamespace = n.oid
            AND has_table_privilege(oid, 'SELECT')) DESC, rank
        LIMIT 1
    ) AS found
"""


def _parse_url(url: str, default_options: str | None) -> tuple[dict[str, Any], list[str] | None]:
    """Split a postgresql:// URL into libpq's connection parameters and the search path that the user gave, if any.

    The search path is taken out of the options, since a pooler would refuse it or drop it.
    """
    # libpq quotes the part that it cannot read, and takes the tail of an unescaped password for a host.
    unreadable = BadInput(
        "The PostgreSQL URL cannot be understood. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "and percent-encode any @, /, ? or % in its parts."
    )
    credentials = url.partition("://")[2].rpartition("@")[0]
    if any(sign in credentials for sign in "@/?"):
        raise unreadable
    try:
        parameters: dict[str, Any] = {**_DEFAULTS, **conninfo_to_dict(url), "client_encoding": "utf8"}
    except (psycopg.Error, UnicodeError):
        raise unreadable from None
    # With the @HOST left out, the password would be printed as the port.
    if not re.fullmatch("[0-9,]*", parameters.get("port", "")):
        raise unreadable
    options = parameters.get("options", default_options)
    if options is None:
        return parameters, None
    parameters["options"] = _SEARCH_PATH.sub("", options).strip()
    paths = _SEARCH_PATH.findall(options)
    if not paths:
        return parameters, None
    names = _SCHEMA.findall(re.sub(r"\\(.)", r"\1", paths[-1]))
    return parameters, [quoted.replace('""', '"') or bare.lower() for quoted, bare in names]


class _Connection(psycopg.Connection[Any]):
    settings = ""  # The SET LOCAL statements that `_Cursor` sends at the start of each transaction.

    @property
    def idle(self) -> bool:
        return self.pgconn.transaction_status == TransactionStatus.IDLE


class _Cursor(psycopg.Cursor[Any]):
    """Sends the connection's settings with the first statement of each transaction, in the same round trip."""

    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        connection = self.connection
        if not (isinstance(connection, _Connection) and connection.idle):
            return super().execute(query, params, **options)
        # The server takes several statements at once only if their values are written into them.
        statement = psycopg.ClientCursor(connection).mogrify(query, params)
        # No SELECT may come before a choice of isolation, and Vitae chooses one only to read.
        durable = "" if statement.startswith("BEGIN ISOLATION") else _WAIT_FOR_THE_DISK
        super().execute((connection.settings + durable + statement).encode())
        while self.nextset():
            pass
        return self


class _Datastore(PostgresDatastore):
    """Runs eventsourcing's recorders on our connection, since its pool takes no URL and hides connection errors."""

    def __init__(self, database: "PostgresDatabase", schema: str) -> None:
        super().__init__("", "", "", "", "", schema=schema, originator_id_type="text")
        self._database = database

    def register_type_adapters(self) -> None:
        """Use a plain tuple for stored events, since the server's own type takes three round trips to look up."""
        self.psycopg_python_types = dict.fromkeys(self.db_type_names, PgStoredEvent)

    @contextmanager
    def get_connection(self) -> Iterator[psycopg.Connection[Any]]:
        with self._database.in_use() as connection:
            connection.row_factory = dict_row
            try:
                yield connection
            finally:
                connection.row_factory = tuple_row


class _Factory(PostgresFactory):
    # One plain INSERT. The usual recorder locks the table to number notifications, which nothing here reads,
    # and it does so in a pipeline, which can report any error as "pipeline aborted".
    application_recorder_class = PostgresAggregateRecorder  # type: ignore[assignment]


class PostgresDatabase(Database):
    dialect = "postgresql+psycopg"
    order_written = "notification_id"
    driver_error = psycopg.Error
    _connection: _Connection | None = None

    def __init__(self, url: str) -> None:
        self._options, self._search_path = _parse_url(url, os.environ.get("PGOPTIONS"))
        self._schema: str | None = None
        self._user = ""

    def __str__(self) -> str:
        host, port, name = (self._options.get(key, "") for key in ("host", "port", "dbname"))
        return f"postgresql://{host}{port and ':'}{port}/{name}"

    def _find_schema(self) -> str:
        if self._schema is None:
            self.holds_a_ledger()
        return str(self._schema)

    def _settings(self) -> str:
        """Return the SET LOCAL statements that begin each transaction."""
        # The second timeout frees the lock of a client, such as a laptop, that dies while it writes.
        timeouts = ("lock_timeout", "idle_in_transaction_session_timeout")
        settings = [
            f"{name} = '{LOCK_TIMEOUT_SECONDS}s'" for name in timeouts if name not in self._options.get("options", "")
        ]
        # Whoever has waited for a lock must see what its holder wrote.
        settings.append("transaction_isolation = 'read committed'")
        if self._schema:
            settings.append(f"search_path = {sql.Identifier(self._schema).as_string()}")
        return "".join(f"SET LOCAL {setting}; " for setting in settings)

    def _open(self, *, autocommit: bool) -> _Connection:
        try:
            connection = _Connection.connect(
                autocommit=autocommit, prepare_threshold=None, cursor_factory=_Cursor, **self._options
            )
        except UnicodeError:
            raise psycopg.OperationalError("its host's name is not valid") from None
        connection.settings = self._settings()
        return connection

    def _shared(self) -> _Connection:
        """Return the store's connection, which is also the one that is lent. Opens it if need be."""
        if self._connection is None or self._connection.closed:
            self._connection = self._open(autocommit=True)
        return self._connection

    def connect(self) -> _Connection:
        self._find_schema()
        return self._open(autocommit=False)

    def lend(self) -> _Connection:
        self._find_schema()
        return self._shared()

    def leave_transaction(self) -> None:
        if self._connection and not self._connection.idle:
            # The borrower keeps the connection, and will close it.
            self._connection = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    @contextmanager
    def in_use(self) -> Iterator[_Connection]:
        """Yield the store's connection, and give up any transaction that the block leaves open by raising.

        Only a lost connection raises the library's OperationalError, since callers retry that error.
        """
        with self.errors():
            connection = self._shared()
        borrowed = not connection.idle
        try:
            yield connection
        except BaseException as error:
            lost = connection.closed
            if borrowed:
                self.leave_transaction()
            elif not connection.idle:
                connection.close()
            if lost and isinstance(error, psycopg.Error):
                raise OperationalError(str(error)) from error
            raise

    def factory(self, env: Environment) -> InfrastructureFactory:
        env.update(dict.fromkeys(("POSTGRES_DBNAME", "POSTGRES_HOST", "POSTGRES_USER", "POSTGRES_PASSWORD"), ""))
        factory = _Factory(env)
        factory.datastore = _Datastore(self, self._find_schema())
        return factory  # type: ignore[return-value]

    def select(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        @retry(OperationalError, max_attempts=2)
        def fetch() -> list[Any]:
            with self.in_use() as connection:
                return connection.execute(query.replace("?", "%s").encode(), values).fetchall()

        with self.errors():
            return list(fetch())

    def write(self, statement: str, batches: Iterable[Sequence[Sequence[object]]]) -> None:
        self.leave_transaction()
        with self.errors(), self.in_use() as connection, connection.cursor() as cursor:
            cursor.execute("BEGIN")
            for batch in batches:
                cursor.executemany(statement.replace("?", "%s").encode(), batch)
            connection.commit()

    def holds_a_ledger(self) -> bool:
        found = self.select(_FIND_SCHEMA, [[self._schema] if self._schema else self._search_path])
        if not found:
            raise StorageError(f"{self} has no schema on the search_path that was given.")
        self._schema, self._user, ours, shut_out, has_tables = found[0]
        self._shared().settings = self._settings()
        if has_tables and not ours:
            raise StorageError(
                f"The schema {self._schema} of {self} belongs to another program. "
                "Give Vitae its own: end the URL with ?options=-csearch_path%3Dvitae"
            )
        # The server would pass over such a schema, and say that the tables do not exist.
        if shut_out:
            raise StorageError(
                f"This database user may not use the schema {self._schema} of {self}. "
                f"Its owner can allow it: GRANT USAGE ON {self._schema_to_user()}"
            )
        return bool(ours)

    def _schema_to_user(self) -> str:
        """Return "SCHEMA name TO user", the end of the GRANT statements that messages suggest."""
        return sql.SQL("SCHEMA {} TO {}").format(*map(sql.Identifier, (str(self._schema), self._user))).as_string()

    def check_integrity(self) -> None:
        """Do nothing, since the server looks after its own files."""

    def begin_migration(self, migrating: Any) -> None:
        migrating.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
        # IF NOT EXISTS would need the right to create schemas even where it does exist.
        if not migrating.execute("SELECT 1 FROM pg_namespace WHERE nspname = %s", [self._schema]).fetchone():
            migrating.execute(sql.SQL("CREATE SCHEMA {}").format(sql.Identifier(self._find_schema())))

    @contextmanager
    def backed_up(self, label: str, migrating: Any) -> Iterator[None]:
        copy = sql.Identifier(f"stored_events_{label.replace('-', '_')}")
        migrating.execute(sql.SQL("CREATE TABLE IF NOT EXISTS {} AS TABLE stored_events").format(copy))
        yield

    def keeping_grants(self, connection: Any) -> AbstractContextManager[None]:
        return keeping_grants(connection)

    @contextmanager
    def right_of_way(self) -> Iterator[None]:
        with ExitStack() as held:
            # The lock lasts as long as its transaction, so it takes a connection of its own.
            with suppress(psycopg.Error):
                self._wait_for("pg_try_advisory_xact_lock", held.enter_context(closing(self.connect())))
            yield

    def give_way(self) -> None:
        self.leave_transaction()
        with suppress(psycopg.Error):
            self._wait_for("pg_try_advisory_xact_lock_shared", self._shared())

    def _wait_for(self, try_lock: str, connection: _Connection) -> None:
        """Poll the SQL function `try_lock` until it takes the right of way's lock, or the timeout passes.

        Blocking in the server instead would use up a pooler's connections, which the lock's holder needs.
        """
        key, deadline = zlib.crc32(f"vitae {self._schema}".encode()), time.monotonic() + LOCK_TIMEOUT_SECONDS
        while connection.execute(f"SELECT {try_lock}({key}::bigint)".encode()).fetchone() != (True,):
            connection.rollback()
            if time.monotonic() > deadline:
                return
            time.sleep(POLL_SECONDS)

    @staticmethod
    def is_malformed(error: BaseException) -> bool:
        return isinstance(error, _MALFORMED)

    @staticmethod
    def is_duplicate(error: BaseException) -> bool:
        return isinstance(error, psycopg.IntegrityError)

    def explain(self, error: BaseException) -> str:
        password = self._options.get("password")
        message = super().explain(error)
        if self.is_malformed(error):
            message = f"The ledger {self} is damaged: {str(error).splitlines()[0]}. Use a backup."
        elif isinstance(error, errors.InsufficientPrivilege):
            cause = str(error).splitlines()[0]
            message = f"The ledger {self} refuses this database user: {cause}. {self._remedy_for(cause)}"
        return message.replace(password, "***") if password else message

    def _remedy_for(self, refusal: str) -> str:
        """Return what to do about a permission error.

        The server has one code for them all, so its words are matched.
        """
        if not refusal.startswith(("permission denied for table", "permission denied for sequence")):
            return "Ask the owner of the ledger, or of its database, to run this command."
        return (
            "Reading takes SELECT on every table. To allow recording too, the ledger's owner runs: "
            f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN {self._schema_to_user()}; "
            f"GRANT USAGE ON ALL SEQUENCES IN {self._schema_to_user()}"
        )
