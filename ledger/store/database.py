"""`Database`: what the store needs of a database engine. sqlite.py and postgres.py implement it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, ClassVar

from eventsourcing.persistence import InfrastructureFactory, PersistenceError
from eventsourcing.utils import Environment

from vitae_ledger.ledger.errors import StorageError

# Long enough to wait out another process's restore or rebuild.
LOCK_TIMEOUT_SECONDS = 120
# Locks are waited for in short steps, so that Ctrl-C can come between them.
POLL_SECONDS = 0.05
# A sealed entry's hash lies within this many bytes of its start, so a large entry need not be fetched whole.
HASH_WITHIN = 100
# The schema version that this release writes, and the query for a ledger's version.
HEAD_SCHEMA = "0005"
SCHEMA_VERSION = "SELECT version_num FROM alembic_version"


class DuplicateRow(StorageError):
    """The database refused a row for breaking a constraint, usually because its key is taken."""


class MalformedTable(StorageError):
    """A table is missing, or has the wrong columns or types of value."""


class Database(ABC):
    """One ledger's database. It opens the store's one connection when needed. Its `str()` holds no password."""

    dialect: ClassVar[str]
    # SQL for the first {size} bytes of a row of stored_events.
    start_of_state: ClassVar[str] = "substr(state, 1, {size})"
    # The column of stored_events that grows with each row that is written.
    order_written: ClassVar[str]
    driver_error: ClassVar[type[Exception]]

    @abstractmethod
    def connect(self) -> Any:
        """Open a new connection with the engine's own driver."""

    def lend(self) -> Any:
        """Return an autocommit connection for the projections: the store's own, on an engine where connecting is slow.

        The borrower begins its own transactions, may close the connection, and asks again if it finds it closed.
        """
        return self.connect()

    def leave_transaction(self) -> None:  # noqa: B027
        """Stop using a lent connection if its borrower has a transaction open on it.

        Call this before a write, or before a read that must see the newest rows.
        """

    @abstractmethod
    def close(self) -> None:
        """Close the store's connection."""

    def __del__(self) -> None:
        self.close()

    def was_replaced(self) -> bool:
        """Whether the ledger's file has been replaced or removed since the store's connection was opened."""
        return False

    @abstractmethod
    def factory(self, env: Environment) -> InfrastructureFactory:
        """Return the eventsourcing library's factory of recorders, set up to use the store's connection."""

    @abstractmethod
    def select(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        """Run one query, which has a ? for each value, and return its rows."""

    @abstractmethod
    def write(self, statement: str, batches: Iterable[Sequence[Sequence[object]]]) -> None:
        """Run `statement` once for each row of values in `batches`, all in one transaction."""

    @abstractmethod
    def holds_a_ledger(self) -> bool:
        """Whether a ledger exists here yet. Raises `StorageError` if something other than a ledger does."""

    @abstractmethod
    def begin_migration(self, migrating: Any) -> None:
        """Take the migration lock, waiting for it if need be. `migrating` is a connection from `connect`."""

    @abstractmethod
    def backed_up(self, label: str, migrating: Any) -> AbstractContextManager[None]:
        """Return a context that backs up the entries before a migration, and keeps no backup of a failed migration."""

    def keeping_grants(self, connection: Any) -> AbstractContextManager[None]:
        """Return a context that keeps other users' rights to the tables that `connection` creates inside it."""
        return nullcontext()

    @abstractmethod
    def right_of_way(self) -> AbstractContextManager[None]:
        """Return a context that holds an advisory lock, which makes other writers wait in `give_way`.

        The lock only keeps a slow writer from starving. Unique entry numbers keep the ledger right without it.
        """

    @abstractmethod
    def give_way(self) -> None:
        """Wait, up to a timeout, until no other writer holds the lock of `right_of_way`."""

    @abstractmethod
    def check_integrity(self) -> None:
        """Run the engine's own check of its files, if it has one, and raise `StorageError` if they are damaged."""

    @contextmanager
    def creating(self) -> Iterator["Database"]:
        """Yield the database in which to build a new ledger, so that the ledger appears whole or not at all."""
        yield self

    @staticmethod
    @abstractmethod
    def is_malformed(error: BaseException) -> bool:
        """Whether a driver's error means that a table is missing, or has the wrong columns or types of value."""

    @staticmethod
    @abstractmethod
    def is_duplicate(error: BaseException) -> bool:
        """Whether a driver's error means that a row broke a constraint."""

    def explain(self, error: BaseException) -> str:
        """Return a message for the user about a driver's error."""
        return f"The ledger {self} cannot be used: {' '.join(str(error).split())}"

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Translate the driver's and the eventsourcing library's errors inside the block into `StorageError`."""
        try:
            yield
        # A driver's own message can quote damaged bytes, and then fails to decode.
        except (PersistenceError, UnicodeDecodeError, self.driver_error) as error:
            # The library wraps the driver's errors, which carry the codes.
            cause = error.__cause__ or error if isinstance(error, PersistenceError) else error
            if self.is_duplicate(cause):
                raise DuplicateRow(self.explain(cause)) from error
            kind = MalformedTable if self.is_malformed(cause) else StorageError
            raise kind(self.explain(cause)) from error
