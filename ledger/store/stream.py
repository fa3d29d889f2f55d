"""Reading and appending one chronicle's entries."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from vitae_ledger.ledger.errors import DamagedEntry
from vitae_ledger.ledger.format.chain import hash_of
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.long_corrections import LARGE, read_start
from vitae_ledger.ledger.store.database import HASH_WITHIN
from vitae_ledger.ledger.store.event_store import EntryEvent, EntryMapper, Row, Store
from vitae_ledger.ledger.store.spool import Spool

# Each read is a short transaction of its own, so that no reader keeps a writer waiting.
_PAGE = 2_000
_MAPPER = EntryMapper()


class Stream:
    """One chronicle's entries: the first `saved` are in the store, and the rest wait in `unsaved`.

    Reads stop at `head`, so they agree with each other whatever other writers do. A range of entry numbers leaves out
    `after` and includes `upto`. Reading a range or a number that has a missing entry raises `DamagedEntry`.
    """

    def __init__(self, chronicle: str, store: Store | None) -> None:
        self.chronicle = chronicle
        self.store = store
        self.saved = 0
        self._saved_seal = ""
        self.unsaved = Spool()
        self._unsaved_topics: list[str] = []

    @property
    def head(self) -> int:
        """The number of the newest entry, saved or not."""
        return self.saved + len(self.unsaved)

    @property
    def seal(self) -> str:
        """The hash of the newest entry, saved or not."""
        return hash_of(self.unsaved.read(len(self.unsaved) - 1, HASH_WITHIN)) if self.unsaved else self._saved_seal

    def refresh(self) -> None:
        """Move `saved` to the store's newest entry, to include what other writers have recorded."""
        if self.store and (newest := self.store.newest(self.chronicle)):
            # A damaged newest entry is reported by whoever reads it.
            self.saved, start = newest
            self._saved_seal = hash_of(start)

    def holds(self, number: int, seal: str) -> bool:
        """Whether entry `number` exists and has the hash `seal`."""
        return any(hash_of(row.state) == seal for row in self.rows(number - 1, number, whole=False))

    def append(self, entry: Entry) -> None:
        """Add an entry to the unsaved ones."""
        # The entry is sealed here and not when it is saved, since the next entry needs its hash.
        row, index = _MAPPER.to_stored_event(EntryEvent(entry)), len(self.unsaved)
        self.unsaved.append(row.state)
        self._unsaved_topics[index:] = [sys.intern(row.topic)]

    def mark_saved(self, store: Store) -> None:
        """Note that `store` has saved all the unsaved entries."""
        self.store, self.saved, self._saved_seal, self.unsaved = store, self.head, self.seal, Spool()

    def rows(self, after: int, upto: int, *, whole: bool = True) -> Iterator[Row]:
        """Yield the rows in a range. Unless `whole`, a large correction's row is truncated."""
        for start in range(after, min(upto, self.saved), _PAGE):
            stop = min(start + _PAGE, upto, self.saved)
            store = self.store
            rows = (store.read if whole else store.read_range)(self.chronicle, start, stop) if store else []
            if len(rows) == stop - start:
                yield from rows
                continue
            # A row is missing. Yield the rows before it, and then report it.
            for number, row in zip(range(start + 1, stop + 1), [*rows, None], strict=False):
                if row is None or row.originator_version != number:
                    raise DamagedEntry(number, "it is missing")
                yield row
        yield from self._unsaved(after, upto)

    def sealed(self) -> Iterator[bytes]:
        """Yield every entry's sealed bytes, exactly as they are stored."""
        return (row.state for row in self.rows(0, self.head))

    def entries(self, after: int, upto: int) -> Iterator[Entry]:
        return self._entries(self.rows(after, upto, whole=False))

    def _entries(self, rows: Iterable[Row]) -> Iterator[Entry]:
        """Decode rows. A truncated correction fetches the rest of its row only if that is needed."""
        for row in rows:
            if isinstance(row.state, bytes) and len(row.state) == LARGE:
                whole = partial(self._whole, row.originator_version)
                yield read_start(row.state, row.originator_version, whole) or whole()
            else:
                yield _MAPPER.to_domain_event(row).entry

    def _whole(self, number: int) -> Entry:
        return _MAPPER.to_domain_event(next(self.rows(number - 1, number))).entry

    def entry(self, number: int) -> Entry:
        for entry in self.entries(number - 1, number):
            return entry
        raise DamagedEntry(number, "it is missing")

    def numbered(self, numbers: Iterable[int]) -> dict[int, Entry]:
        """Return the entries that have these numbers, by number in ascending order, in one query for each page."""
        wanted = sorted(set(numbers))
        stored = [number for number in wanted if number <= self.saved]
        rows = [row for number in wanted[len(stored) :] for row in self._unsaved(number - 1, number)]
        for start in range(0, len(stored), _PAGE):
            rows += self.store.read_numbered(self.chronicle, stored[start : start + _PAGE]) if self.store else ()
        found = {entry.number: entry for entry in self._entries(rows)}
        try:
            return {number: found[number] for number in wanted}
        except KeyError as missing:
            raise DamagedEntry(missing.args[0], "it is missing") from None

    def on_topics(self, topics: Sequence[str], after: int, upto: int) -> Iterator[Entry]:
        """Yield the entries in a range that have one of `topics`. A missing entry goes unnoticed."""
        for start in range(after, min(upto, self.saved), 10 * _PAGE):
            stop = min(start + 10 * _PAGE, upto, self.saved)
            yield from self._entries(self.store.read_topics(self.chronicle, topics, start, stop) if self.store else ())
        yield from self._entries(self._unsaved(after, upto, topics))

    def _unsaved(self, after: int, upto: int, topics: Sequence[str] | None = None) -> Iterator[Row]:
        saved, spool, topic_of = self.saved, self.unsaved, self._unsaved_topics
        for index in range(max(0, after - saved), min(upto - saved, len(spool))):
            if topics is None or topic_of[index] in topics:
                yield Row(self.chronicle, saved + index + 1, topic_of[index], spool[index])
