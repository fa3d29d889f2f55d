"""A ledger in one SQLite file."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from eventsourcing.persistence import InfrastructureFactory
from eventsourcing.sqlite import SQLiteFactory
from eventsourcing.utils import Environment

from vitae_ledger.ledger.database import LOCK_TIMEOUT_SECONDS, Database
from vitae_ledger.ledger.errors import Conflict, StorageError

APPLICATION_ID = int.from_bytes(b"VITA")
# With a rollback journal, the commit is the journal's deletion, and only EXTRA syncs that.
_DURABLE = "PRAGMA synchronous = EXTRA"

_CAUSES = {
    "not a database": "is not a Vitae ledger, or its first bytes are damaged",
    "malformed": "is damaged or cut off. Use a backup, or try `export` and `restore` it into a new file",
    "readonly": "is read-only, or its folder is, so nothing can be recorded",
    "disk is full": "cannot be written: the disk is full",
    "disk I/O error": "cannot be written or read: the disk is full, over a size limit, or failing",
    "is locked": f"has been held by another program for over {LOCK_TIMEOUT_SECONDS} seconds",
    "unable to open": "cannot be opened or written. Check its permissions, its folder's, and the free space",
}


class SQLiteFile(Database):
    dialect = "sqlite"
    placeholder = "?"
    driver_error = sqlite3.Error

    def __init__(self, path: Path, shown_as: Path | None = None) -> None:
        self.path = Path(os.path.realpath(path))
        self._shown_as = shown_as or path
        # mode=rw never creates a file, and falls back to reading where it must.
        self._uri = f"{self.path.as_uri()}?mode=rw"

    def __str__(self) -> str:
        return str(self._shown_as)

    def connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._uri, LOCK_TIMEOUT_SECONDS, uri=True, isolation_level=None, check_same_thread=False
        )
        connection.execute(_DURABLE)
        return connection

    def factory(self, env: Environment) -> InfrastructureFactory:
        env.update(SQLITE_DBNAME=self._uri, SQLITE_LOCK_TIMEOUT=str(LOCK_TIMEOUT_SECONDS))
        factory = SQLiteFactory(env)
        # Stops the library from switching to WAL. With a rollback journal the file alone is a whole
        # backup after every commit, even while another process has it open.
        factory.datastore.pool.is_journal_mode_wal = True
        with factory.datastore.get_connection(commit=False) as connection:
            connection.cursor().execute(_DURABLE)
        return factory  # type: ignore[return-value]

    def schema_version(self) -> str | None:
        with self._file_errors():
            if not self.path.exists():
                return None
            if not self.path.is_file():
                raise StorageError(f"{self} is not a file, so it is not a Vitae ledger.")
        with self.errors(), closing(self.connect()) as connection:
            if connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID:
                found = connection.execute("SELECT version_num FROM alembic_version").fetchone()
                return str(found and found[0])
        if self.path.stat().st_size:
            raise StorageError(f"{self} is not a Vitae ledger.")
        return None

    def check_integrity(self) -> None:
        with self.errors(), closing(self.connect()) as connection:
            if connection.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError("malformed")

    def back_up(self, label: str) -> None:
        target = self.path.with_name(f"{self.path.name}.{label}.bak")
        while target.exists():
            target = self.path.with_name(f"{self.path.name}.{label}.{os.urandom(3).hex()}.bak")
        with suppress(Conflict), self._new_file(target) as draft, self.errors():
            draft.chmod(self.path.stat().st_mode | 0o200)
            with closing(self.connect()) as source, closing(sqlite3.connect(draft)) as copy:
                source.backup(copy)

    @contextmanager
    def creating(self) -> Iterator[Database]:
        if self.path.exists():
            yield self
        else:
            with self._new_file(self.path) as draft:
                yield SQLiteFile(draft, self._shown_as)

    @contextmanager
    def _new_file(self, target: Path) -> Iterator[Path]:
        """A draft that takes the name `target` once it is whole, unless someone else has by then."""
        draft = target.with_name(f".vitae-{os.urandom(6).hex()}.draft")
        with self._file_errors():
            draft.touch(exist_ok=False)
            try:
                yield draft
                try:
                    os.link(draft, target)
                except OSError:
                    if target.exists():
                        raise Conflict from None
                    draft.rename(target)  # A USB stick has no hard links.
            finally:
                draft.unlink(missing_ok=True)
                Path(f"{draft}-journal").unlink(missing_ok=True)
        # The new name must outlive a power cut too. Windows cannot sync a folder.
        with suppress(OSError):
            folder = os.open(target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    @contextmanager
    def _file_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"The ledger {self} cannot be reached or written: {error.strerror}.") from error

    def explain(self, error: BaseException) -> str:
        cause = next((cause for sign, cause in _CAUSES.items() if sign in str(error)), None)
        return f"{self} {cause}." if cause else super().explain(error)
