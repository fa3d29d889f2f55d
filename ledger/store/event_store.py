"""The event store, as an application of the eventsourcing library. Queries that its recorders lack are plain SQL.

The table stored_events holds numbered streams of rows: each chronicle's entries, each memo's values, and the directory.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice

from eventsourcing.application import Application
from eventsourcing.domain import DomainEventProtocol
from eventsourcing.persistence import AggregateRecorder, InfrastructureFactory, JSONTranscoder, Mapper, StoredEvent
from eventsourcing.utils import Environment, EnvType
from msgspec import Struct

from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.errors import Conflict, StorageError
from vitae_ledger.ledger.format.chain import read_entry, seal
from vitae_ledger.ledger.format.entries import AMENDING, Entry
from vitae_ledger.ledger.format.long_corrections import LARGE, encode_entry
from vitae_ledger.ledger.store.database import HASH_WITHIN, HEAD_SCHEMA, SCHEMA_VERSION, Database, DuplicateRow

# A stored row. `originator_id` is its stream, `originator_version` its number, and `state` its stored bytes.
Row = StoredEvent
# The number of a stream's last row, and that row's first bytes, which hold its hash.
Newest = tuple[int, bytes]

_BATCH = 1_000
_LAST = "FROM stored_events WHERE originator_id = column1 ORDER BY originator_version DESC LIMIT 1"
_BETWEEN = "originator_version > ? AND originator_version <= ?"
_ROWS_OF = "SELECT originator_id, originator_version, topic, state FROM stored_events WHERE originator_id = ?"


def memo_stream(chronicle: str, name: str) -> str:
    """Return the id of the stream that holds a memo's values. The last row is the current value."""
    return f"{chronicle}/memo/{name}"


class EntryEvent(Struct, frozen=True, gc=False):
    """An entry as the library's domain event: its chronicle is the originator, and its number the version."""

    entry: Entry

    @property
    def originator_id(self) -> str:
        return self.entry.chronicle

    @property
    def originator_version(self) -> int:
        return self.entry.number


class EntryMapper(Mapper[str]):
    """Converts between entries and stored rows, sealing an entry on the way in and checking it on the way out.

    A row's topic says whom the entry is about. Unlike the library's topics, it never names a class to import.
    """

    def __init__(self) -> None:
        super().__init__(JSONTranscoder())

    def to_stored_event(self, domain_event: DomainEventProtocol[str]) -> StoredEvent:
        assert isinstance(domain_event, EntryEvent)
        sealed = seal(encode_entry(domain_event.entry))
        return StoredEvent(
            domain_event.originator_id, domain_event.originator_version, domain_event.entry.topic, sealed
        )

    def to_domain_event(self, stored_event: StoredEvent) -> EntryEvent:
        return EntryEvent(read_entry(stored_event.state, stored_event.originator_version))


class Store(Application[str]):
    """Reads and appends the rows of all the streams in one ledger, and their snapshots.

    A range of row numbers leaves out `after` and includes `upto`.
    """

    name = "stored"

    def __init__(self, database: Database) -> None:
        self.database = database
        # The error that kept an older schema from being migrated, if any. The ledger can then only be read.
        self.unmigrated: StorageError | None = None
        self._surveyed: dict[str, Newest] = {}
        with database.errors():
            super().__init__()

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        # The process environment is left out, since it would override these.
        return Environment(name, {"CREATE_TABLE": "n", "IS_SNAPSHOTTING_ENABLED": "y", "ORIGINATOR_ID_TYPE": "text"})

    def construct_factory(self, env: Environment) -> InfrastructureFactory:
        return self.database.factory(env)

    def construct_mapper(self) -> Mapper[str]:
        return EntryMapper()

    @property
    def _snapshots(self) -> AggregateRecorder:
        assert self.snapshots
        return self.snapshots.recorder

    def _insert(self, recorder: AggregateRecorder, rows: Sequence[Row]) -> None:
        self.database.leave_transaction()
        with self.database.errors():
            recorder.insert_events(rows)

    def append(self, new_rows: Iterable[Row]) -> None:
        """Save all of the rows or none. Raises `Conflict` if another writer has taken one of their numbers."""
        remaining = iter(new_rows)
        rows = list(islice(remaining, _BATCH))
        if len(rows) == _BATCH:
            self.append_streamed(chain(rows, remaining))
            return
        try:
            self._insert(self.recorder, rows)
        except DuplicateRow:
            # A retry after a lost acknowledgement collides with its own first try.
            firsts = {row.originator_id: row for row in reversed(rows)}.values()
            found = [self._stored_row_numbered_like(row) for row in firsts]
            if found == list(firsts):
                return
            # A newer release may have migrated the ledger, and shut this one out. The next try says so.
            if any(found) or any(schema != HEAD_SCHEMA for (schema,) in self.database.select(SCHEMA_VERSION)):
                raise Conflict from None
            raise StorageError(f"{self.database} is damaged: it refuses a new entry. Use a backup.") from None

    def _stored_row_numbered_like(self, row: Row) -> Row | None:
        return next(iter(self.read(str(row.originator_id), row.originator_version - 1, row.originator_version)), None)

    def append_streamed(self, rows: Iterable[Row]) -> None:
        """Save all of the rows or none, as `append` does, but without holding them all in memory."""
        values = ((row.originator_id, row.originator_version, row.topic, row.state) for row in rows)
        insert = "INSERT INTO stored_events (originator_id, originator_version, topic, state) VALUES (?, ?, ?, ?)"
        try:
            self.database.write(insert, batched(values, _BATCH))
        except DuplicateRow:
            raise Conflict from None

    def read(self, stream: str, after: int = 0, upto: int | None = None) -> Sequence[Row]:
        with self.database.errors():
            return self.recorder.select_events(stream, gt=after, lte=upto)

    def last_row(self, stream: str) -> Row | None:
        with self.database.errors():
            return next(iter(self.recorder.select_events(stream, desc=True, limit=1)), None)

    @contextmanager
    def survey(self, stream: str, others: Sequence[str]) -> Iterator[tuple[str, list[Row]]]:
        """Yield the schema's version and all the rows of `stream`, fetched in one query.

        The same query prefetches the last row of each of the `others`, so `newest` needs no query for them inside the
        block.
        """
        self.database.leave_transaction()
        # Every later schema must keep this query working, since it is how this release learns that it is too old.
        parts = [f"{_ROWS_OF} AND originator_version > 0", f"SELECT '', 0, ({SCHEMA_VERSION}), NULL"]
        if others:
            parts.append(self._newest_query(others))
        rows = self._select(" UNION ALL ".join(parts), stream, *others)
        schema = next(str(row.topic) for row in rows if row.originator_id == "")
        self._surveyed = {str(row.originator_id): (row.originator_version, row.state) for row in rows}
        try:
            yield schema, [row for row in rows if row.originator_id == stream]
        finally:
            self._surveyed = {}

    def high_water_marks(self, stream: str) -> tuple[int, int]:
        """Return the last number in `stream`, and the write order of the ledger's newest row, both at one moment."""
        last_written = f"SELECT max({self.database.order_written}) FROM stored_events"
        query = f"SELECT (SELECT originator_version {_LAST}), ({last_written}) FROM (VALUES (?)) AS wanted"
        last, written = self.database.select(query, [stream])[0]
        return last if isinstance(last, int) else 0, written or 0

    def memos(self, chronicle: str, last_written: int) -> Iterator[Row]:
        """Yield a chronicle's memo rows up to `last_written`, which comes from `high_water_marks`.

        Stopping there ensures that no copied memo refers to an entry that the copy lacks.
        """
        order, start, done = self.database.order_written, memo_stream(chronicle, ""), 0
        # The limit is on the rows scanned, not the rows returned, since each query keeps writers waiting.
        page = f"SELECT {order} AS n FROM stored_events WHERE {order} > ? AND {order} <= ? ORDER BY 1 LIMIT {_BATCH}"
        rows = (
            "SELECT originator_id, originator_version, topic, state FROM stored_events "
            f"WHERE {order} > ? AND {order} <= ? AND substr(originator_id, 1, {len(start)}) = ?"
        )
        while upto := self.database.select(f"SELECT max(n) FROM ({page}) AS page", [done, last_written])[0][0]:
            yield from self._select(rows, done, upto, start)
            done = upto

    def newest(self, stream: str) -> Newest | None:
        """Return the number and the first bytes of a stream's last row, or None if the stream is empty."""
        if stream in self._surveyed:
            return self._surveyed[stream]
        self.database.leave_transaction()
        return next(
            ((row.originator_version, row.state) for row in self._select(self._newest_query([stream]), stream)), None
        )

    def _newest_query(self, streams: Sequence[str]) -> str:
        start = self.database.start_of_state.format(size=HASH_WITHIN)
        return (
            f"SELECT column1, (SELECT originator_version {_LAST}), '', (SELECT {start} {_LAST}) "
            f"FROM (VALUES {', '.join(['(?)'] * len(streams))}) AS wanted"
        )

    def read_range(self, stream: str, after: int, upto: int) -> list[Row]:
        """Return the rows in a range, as `read` does, but with large corrections truncated."""
        return self._read_truncated(stream, _BETWEEN, after, upto)

    def read_topics(self, stream: str, topics: Sequence[str], after: int, upto: int) -> list[Row]:
        """Return the rows in a range that have one of `topics`, with large corrections truncated.

        The library's own filter by topic works only across all streams, and by another numbering.
        """
        return self._read_truncated(
            stream, f"topic IN ({', '.join('?' * len(topics))}) AND {_BETWEEN}", *topics, after, upto
        )

    def read_numbered(self, stream: str, numbers: Sequence[int]) -> list[Row]:
        """Return the rows that have these numbers, with large corrections truncated."""
        return self._read_truncated(stream, f"originator_version IN ({', '.join(f'{number:d}' for number in numbers)})")

    def _read_truncated(self, stream: str, condition: str, *values: object) -> list[Row]:
        """Return the rows that meet an SQL condition, fetching only the first `LARGE` bytes of a large correction."""
        start = self.database.start_of_state.format(size=LARGE)
        state = f"CASE WHEN topic = '{AMENDING}' AND length(state) > {LARGE} THEN {start} ELSE state END"
        query = f"SELECT originator_id, originator_version, topic, {state} FROM stored_events WHERE originator_id = ?"
        return self._select(f"{query} AND {condition}", stream, *values)

    def _select(self, query: str, *values: object) -> list[Row]:
        """Run a query for rows, and return them sorted by number.

        A row with no integer number is dropped: an empty stream gives NULL there, and a damaged file can give anything.
        """
        rows = (Row(*row) for row in self.database.select(query, values) if isinstance(row[1], int))
        return sorted(rows, key=lambda row: row.originator_version)

    def newest_snapshot(self, stream: str, upto: int) -> Row | None:
        with self.database.errors():
            return next(iter(self._snapshots.select_events(stream, lte=upto, desc=True, limit=1)), None)

    def put_snapshots(self, rows: Sequence[Row]) -> None:
        """Save snapshot rows, skipping any that are already stored."""
        try:
            self._insert(self._snapshots, rows)
        except DuplicateRow:
            # One duplicate fails the whole batch, so retry row by row.
            for row in rows:
                with suppress(DuplicateRow):
                    self._insert(self._snapshots, [row])

    def drop_snapshots(self, stream: str, first: int = 0, last: int = 2**62) -> None:
        query = "DELETE FROM stored_snapshots WHERE originator_id = ? AND originator_version BETWEEN ? AND ?"
        self.database.write(query, [[(stream, first, last)]])
