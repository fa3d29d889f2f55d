"""A ledger in one SQLite file."""

import os
import sqlite3
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, Self, TypeVar
from urllib.parse import quote

from eventsourcing.persistence import InfrastructureFactory
from eventsourcing.sqlite import SQLiteConnection, SQLiteDatastore, SQLiteFactory
from eventsourcing.utils import Environment

from vitae_ledger.ledger.errors import Conflict, StorageError
from vitae_ledger.ledger.sqlite import APPLICATION_ID
from vitae_ledger.ledger.store.atomic_files import publish, staging_file
from vitae_ledger.ledger.store.database import LOCK_TIMEOUT_SECONDS, POLL_SECONDS, SCHEMA_VERSION, Database

T = TypeVar("T")

_DAMAGED = "is damaged or cut off. Use a backup, or try `export` and `restore` it into a new file"
_CAUSES = {
    sqlite3.SQLITE_NOTADB: "is not a Vitae ledger, or its first bytes are damaged",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_READONLY: "is read-only, or its folder is, so nothing can be recorded",
    sqlite3.SQLITE_FULL: "cannot be written: the disk is full",
    sqlite3.SQLITE_IOERR: "cannot be written or read: the disk is full, over a size limit, or failing",
    sqlite3.SQLITE_BUSY: f"has been held by another program for over {LOCK_TIMEOUT_SECONDS} seconds",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened or written. Check its permissions, its folder's, and the free space",
}


def _code(error: BaseException) -> int:
    """Return SQLite's primary result code for an error, or 0 for an error of Python's own."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def explain_scratch(error: BaseException) -> str:
    """Return a message for the user about an error in a temporary database."""
    if _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
        return f"A temporary file {_CAUSES[_code(error)]}."
    return f"A temporary database cannot be used: {error}."


def _retrying_while_busy(step: Callable[..., T], *arguments: Any) -> T:
    """Call `step`, and retry while the database is locked, up to the timeout.

    Ctrl-C cannot reach SQLite while it sleeps, so SQLite's own wait is kept short.
    """
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while True:
        try:
            return step(*arguments)
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise


class _Cursor(sqlite3.Cursor):
    def execute(self, statement: str, values: Any = (), /) -> Self:
        try:
            return _retrying_while_busy(super().execute, statement, values)
        except sqlite3.Error:
            # The cursor's statement would keep the file open, even after `close`, while the error is referred to.
            with suppress(sqlite3.Error):
                self.close()
            raise

    def executemany(self, statement: str, rows: Iterable[Any], /) -> Self:
        # Only the first row can find the file locked, so none is written twice.
        return _retrying_while_busy(super().executemany, statement, list(rows))


class _Connection(sqlite3.Connection):
    def cursor(self, factory: Any = _Cursor) -> Any:
        return super().cursor(factory)

    def execute(self, statement: str, values: Any = (), /) -> Any:
        return self.cursor().execute(statement, values)

    def start_of_state(self, rowid: int, size: int) -> bytes:
        """Return the first `size` bytes of a row of stored_events, without loading the rest."""
        with self.blobopen("stored_events", "state", rowid, readonly=True) as state:
            return state.read(size)

    def commit(self) -> None:
        _retrying_while_busy(super().commit)

    def close(self) -> None:
        # While an interrupted cursor is still referred to, closing alone would keep the lock and the journal.
        with suppress(sqlite3.Error):
            self.rollback()
        super().close()


def file_uri(path: PurePath) -> str:
    """Return a file: URI for `path`. SQLite refuses a host, so a Windows share's server stays part of the path."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(os.fsencode(text), safe='/:')}"


def _open(path: Path, options: str) -> _Connection:
    uri = f"{file_uri(path)}?{options}"
    return sqlite3.connect(
        uri, timeout=POLL_SECONDS, uri=True, isolation_level=None, check_same_thread=False, factory=_Connection
    )


class _Datastore(SQLiteDatastore):
    """Runs the library's recorders on our connection, since its own pool would switch the file to WAL.

    With a rollback journal the file alone is a whole backup after every commit, even while it is open elsewhere.
    """

    def __init__(self, database: "SQLiteFile") -> None:
        super().__init__(str(database.path), originator_id_type="text")
        self._database = database

    @contextmanager
    def get_connection(self, *, commit: bool) -> Iterator[SQLiteConnection]:
        with self._database.in_use() as connection:
            yield SQLiteConnection(connection, max_age=None)


class SQLiteFile(Database):
    """A ledger's SQLite file. Messages call it `shown_as`, if that is given."""

    dialect = "sqlite"
    # SQLite's substr loads the whole value first.
    start_of_state = "CASE WHEN length(state) < 65536 THEN substr(state, 1, {size}) ELSE start_of(rowid, {size}) END"
    order_written = "rowid"
    driver_error = sqlite3.Error
    _connection: _Connection | None = None

    def __init__(self, path: Path, shown_as: Path | None = None) -> None:
        self._shown_as = shown_as or path
        with self._file_errors():
            self.path = Path(os.path.realpath(path))
        # An empty file, there only while someone has the right of way. The lock ends if its process does.
        self._lock_file = Path(f"{self.path}-wait")
        self._cut_off = False
        self._opened: os.stat_result | None = None

    def __str__(self) -> str:
        return str(self._shown_as)

    def connect(self) -> _Connection:
        # mode=rw never creates a file, and falls back to reading where it must.
        connection = _open(self.path, "mode=ro" if self._cut_off else "mode=rw")
        try:
            if self._cut_off:
                # Lets SQLite read what is left of a file that is shorter than its header says.
                connection.execute("PRAGMA writable_schema = ON")
            # With a rollback journal, the commit is the journal's deletion, and only EXTRA syncs that.
            connection.execute("PRAGMA synchronous = EXTRA")
            # Without it, macOS leaves a commit in the drive's cache.
            connection.execute("PRAGMA fullfsync = ON")
        except BaseException:
            connection.close()
            raise
        return connection

    @contextmanager
    def in_use(self) -> Iterator[sqlite3.Connection]:
        """Yield the store's connection, opening it if need be, and roll back whatever the block leaves uncommitted."""
        if self._connection is None:
            with self._file_errors():
                self._opened = self.path.stat()
            self._connection = self.connect()
            self._connection.row_factory = sqlite3.Row
            self._connection.create_function("start_of", 2, self._connection.start_of_state)
            # A database browser may have left the file in WAL mode. If it still has it open, do not wait.
            with suppress(sqlite3.OperationalError):
                self._connection.cursor(sqlite3.Cursor).execute("PRAGMA journal_mode = DELETE")
        connection = self._connection
        try:
            yield connection
        finally:
            # A commit that timed out or was interrupted would keep its lock, and shut everyone else out.
            connection.rollback()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = self._opened = None

    def was_replaced(self) -> bool:
        try:
            return self._opened is not None and not os.path.samestat(self._opened, self.path.stat())
        except OSError:
            return True

    def factory(self, env: Environment) -> InfrastructureFactory:
        env.update(SQLITE_DBNAME=str(self.path))
        factory = SQLiteFactory(env)
        factory.datastore = _Datastore(self)
        return factory  # type: ignore[return-value]

    def select(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        with self.errors(), self.in_use() as connection:
            return connection.execute(query, values).fetchall()

    def write(self, statement: str, batches: Iterable[Sequence[Sequence[object]]]) -> None:
        with self.errors(), self.in_use() as connection:
            connection.execute("BEGIN IMMEDIATE")
            for batch in batches:
                connection.executemany(statement, batch)
            connection.commit()

    def holds_a_ledger(self) -> bool:
        with self._file_errors(), self.errors():
            if not self.path.exists():
                return False
            if not self.path.is_file():
                raise StorageError(f"{self} is not a file, so it is not a Vitae ledger.")
            self._refuse_another_programs_file()
            self._cut_off = False
            try:
                return self._is_marked()
            except sqlite3.DatabaseError as error:
                if _code(error) != sqlite3.SQLITE_CORRUPT:
                    raise
                self._cut_off = True
                return self._is_marked()

    def _refuse_another_programs_file(self) -> None:
        """Raise if the file is another program's database.

        Only its header is read, since opening it in the usual way would play back its journal.
        """
        with suppress(sqlite3.Error, UnicodeDecodeError), closing(_open(self.path, "immutable=1")) as connection:
            in_use = connection.execute("PRAGMA schema_version").fetchone()[0] or Path(f"{self.path}-wal").exists()
            if in_use and connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise StorageError(f"{self} is not a Vitae ledger.")

    def _is_marked(self) -> bool:
        """Whether the file has Vitae's application id. False if the file is empty, and raises for any other file."""
        with closing(self.connect() if self._cut_off else _open(self.path, "mode=rw")) as connection:
            # One transaction, so that an empty file cannot become a ledger between these looks.
            connection.execute("BEGIN")
            if connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID:
                # Reading a table shows whether the file is cut off.
                connection.execute(SCHEMA_VERSION)
                return True
            if self.path.stat().st_size:
                raise StorageError(f"{self} is not a Vitae ledger.")
        return False

    def check_integrity(self) -> None:
        with self.errors(), closing(self.connect()) as connection:
            if self._cut_off or connection.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
                raise StorageError(f"{self} {_DAMAGED}.")

    def begin_migration(self, migrating: Any) -> None:
        migrating.execute("BEGIN IMMEDIATE")

    @contextmanager
    def backed_up(self, label: str, migrating: Any) -> Iterator[None]:
        # A read-only ledger fails here, before it is copied for nothing.
        migrating.execute("UPDATE alembic_version SET version_num = version_num")
        target = self.path.with_name(f"{self.path.name}.{label}.bak")
        while os.path.lexists(target):
            target = self.path.with_name(f"{self.path.name}.{label}.{os.urandom(3).hex()}.bak")
        with self._new_file(target) as staged, self.errors():
            staged.chmod(self.path.stat().st_mode | 0o200)
            with closing(self.connect()) as source, closing(SQLiteFile(staged).connect()) as copy:
                source.backup(copy)
        try:
            yield
        except Exception:
            # The ledger is as it was, and each new try would fill the disk with another copy.
            with suppress(OSError):
                target.unlink()
            raise

    @contextmanager
    def right_of_way(self) -> Iterator[None]:
        with ExitStack() as held:
            with suppress(OSError, sqlite3.Error):
                while not self._take_lock_file(held):
                    held.close()
            yield

    def give_way(self) -> None:
        if os.path.lexists(self._lock_file):
            with self.right_of_way():
                pass

    def _take_lock_file(self, held: ExitStack) -> bool:
        """Lock the file of the right of way until `held` closes.

        Returns False, so that the caller retries, if the last holder removed the file during the wait.
        """
        connection = held.enter_context(closing(_open(self._lock_file, "mode=rwc")))
        try:
            opened = self._lock_file.stat()
            if opened.st_size:
                raise FileExistsError
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN IMMEDIATE")
            if not os.path.samestat(opened, self._lock_file.stat()):
                return False
        except FileNotFoundError:
            return False
        held.callback(self._drop_lock_file, connection)
        return True

    def _drop_lock_file(self, connection: sqlite3.Connection) -> None:
        # Windows removes no file that is open, so there the last of those who wait removes it.
        if sys.platform == "win32":
            connection.close()
        with suppress(OSError):
            self._lock_file.unlink()

    @contextmanager
    def creating(self) -> Iterator[Database]:
        if self.path.exists():
            yield self
        else:
            with self._new_file(self.path) as staged, closing(SQLiteFile(staged, self._shown_as)) as database:
                yield database

    @contextmanager
    def _new_file(self, target: Path) -> Iterator[Path]:
        """Yield a staging file that is named `target` after the block. Raises `Conflict` if that name is taken."""
        with self._file_errors():
            if not target.parent.is_dir():
                raise StorageError(f"The ledger {self} cannot be created: there is no folder {target.parent}.")
            with staging_file(target) as staged:
                yield staged
                try:
                    publish(staged, target, replace=False)
                except FileExistsError:
                    raise Conflict from None

    @contextmanager
    def _file_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"The ledger {self} cannot be reached or written: {error.strerror}.") from error

    @staticmethod
    def is_malformed(error: BaseException) -> bool:
        # Text that is not UTF-8 is refused by Python, with no code.
        undecodable = isinstance(error, sqlite3.OperationalError | UnicodeDecodeError) and not _code(error)
        return undecodable or _code(error) in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_MISMATCH)

    @staticmethod
    def is_duplicate(error: BaseException) -> bool:
        return _code(error) == sqlite3.SQLITE_CONSTRAINT

    def explain(self, error: BaseException) -> str:
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_READONLY_DBMOVED:
            return f"{self} has just been replaced, as by a restore, so nothing was recorded."
        cause = _DAMAGED if self._cut_off or self.is_malformed(error) else _CAUSES.get(_code(error))
        return f"{self} {cause}." if cause else super().explain(error)


@contextmanager
def replacing_ledger(ledger: SQLiteFile, staged: Path, kept: Path) -> Iterator[None]:
    """Lock a ledger against writers during the block, and then put the file `staged` in its place.

    The old file gets the name `kept`. Nothing moves if the block raises. SQLite refuses a writer who was waiting, since
    it notices that the file has moved.
    """
    is_there, journal = ledger.path.exists(), Path(f"{ledger.path}-journal")
    with ExitStack() as lock:
        with ledger.errors():
            try:
                if is_there:
                    lock.enter_context(closing(ledger.connect())).execute("BEGIN IMMEDIATE")
            except sqlite3.DatabaseError as error:
                # Nobody can record in a damaged file anyway.
                if isinstance(error, sqlite3.OperationalError):
                    raise
        yield
        # Windows renames no file that is open, which shuts other programs out just as well.
        if sys.platform == "win32":
            lock.close()
        # A journal that a damaged or lost file has left would be played back into the new file.
        with suppress(FileNotFoundError):
            journal.replace(f"{kept}-journal")
        if is_there:
            publish(ledger.path, kept, replace=False)
        try:
            publish(staged, ledger.path, replace=is_there)
        except OSError:
            if is_there and ledger.path.exists():
                kept.unlink()
            elif is_there:
                kept.rename(ledger.path)
            raise
