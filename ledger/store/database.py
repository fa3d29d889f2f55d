"""Where a ledger lives. sqlite.py and postgres.py are the two engines."""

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
# An entry can be megabytes, and its hash is within this many of its first bytes.
HASH_WITHIN = 100
# The newest migration, and the query for a ledger's.
HEAD_SCHEMA = "0005"
SCHEMA_VERSION = "SELECT version_num FROM alembic_version"


class DuplicateRow(StorageError):
    """The database refused a row, as it does one whose key is taken."""


class MalformedTable(StorageError):
    """A table is missing, or has the wrong columns or kinds of value."""


class Database(ABC):
    """Holds the store's one connection, which it opens when needed. `str()` of one is safe to print."""

    dialect: ClassVar[str]
    # SQL for the first {size} bytes of a row of stored_events.
    start_of_state: ClassVar[str] = "substr(state, 1, {size})"
    # The column of stored_events that grows with each row that is written.
    order_written: ClassVar[str]
    driver_error: ClassVar[type[Exception]]

    @abstractmethod
    def connect(self) -> Any:
        """A new connection of the engine's own driver."""

    def lend(self) -> Any:
        """A connection for the projections, in autocommit mode. It is the store's own where a new one is slow to open.

        The borrower begins its own transactions, may close it, and asks for another if it finds it closed.
        """
        return self.connect()

    def leave_transaction(self) -> None:  # noqa: B027
        """Call before what must not be part of a borrower's open transaction: a write, or a look at what is new."""

    @abstractmethod
    def close(self) -> None:
        """Close the store's connection."""

    def __del__(self) -> None:
        self.close()

    def was_replaced(self) -> bool:
        """Whether the store's connection is to something that this location no longer names."""
        return False

    @abstractmethod
    def factory(self, env: Environment) -> InfrastructureFactory:
        """The eventsourcing library's way in, on the store's connection."""

    @abstractmethod
    def select(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        """The rows of one query, which has a ? for each value."""

    @abstractmethod
    def write(self, statement: str, batches: Iterable[Sequence[Sequence[object]]]) -> None:
        """Run a statement with each batch's rows of values, all in one transaction."""

    @abstractmethod
    def holds_a_ledger(self) -> bool:
        """False where there is no ledger yet. Raises where there is something else."""

    @abstractmethod
    def begin_migration(self, migrating: Any) -> None:
        """Wait until nobody else is migrating. `migrating` is a connection from `connect`."""

    @abstractmethod
    def backed_up(self, label: str, migrating: Any) -> AbstractContextManager[None]:
        """A copy of the entries, kept unless the migration fails."""

    def keeping_grants(self, connection: Any) -> AbstractContextManager[None]:
        """Put it around whatever makes tables, in the transaction of `connection`, so that other users can go on."""
        return nullcontext()

    @abstractmethod
    def right_of_way(self) -> AbstractContextManager[None]:
        """Ask other writers to wait. It is only a courtesy: entry numbers keep the ledger right without it."""

    @abstractmethod
    def give_way(self) -> None:
        """Wait for whoever has the right of way, though not for ever."""

    @abstractmethod
    def check_integrity(self) -> None:
        """The engine's own check of its files, where it has one."""

    @contextmanager
    def creating(self) -> Iterator["Database"]:
        """Where to build a new ledger, so that it appears whole or not at all."""
        yield self

    @staticmethod
    @abstractmethod
    def is_malformed(error: BaseException) -> bool:
        """Whether a driver's error means that a table is missing, or has the wrong columns or kinds of value."""

    @staticmethod
    @abstractmethod
    def is_duplicate(error: BaseException) -> bool:
        """Whether a driver's error means that a row broke a constraint."""

    def explain(self, error: BaseException) -> str:
        return f"The ledger {self} cannot be used: {' '.join(str(error).split())}"

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        # A driver's own message can quote damaged bytes, and then fails to decode.
        except (PersistenceError, UnicodeDecodeError, self.driver_error) as error:
            # The library wraps the driver's errors, which carry the codes.
            cause = error.__cause__ or error if isinstance(error, PersistenceError) else error
            kind = (
                DuplicateRow
                if self.is_duplicate(cause)
                else MalformedTable
                if self.is_malformed(cause)
                else StorageError
            )
            raise kind(self.explain(cause)) from error
