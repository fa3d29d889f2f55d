"""Reading one chronicle, from an export or a ledger, as rows to copy into another ledger."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from vitae_ledger.ledger.errors import DamagedEntry, StorageError
from vitae_ledger.ledger.format.chain import Chain, hash_of
from vitae_ledger.ledger.format.entries import MILESTONE
from vitae_ledger.ledger.format.export import Export
from vitae_ledger.ledger.progress import Progress, no_progress
from vitae_ledger.ledger.store.directory import Listing
from vitae_ledger.ledger.store.event_store import Row, Store, memo_stream
from vitae_ledger.ledger.store.stream import Stream


class Copy(ABC):
    """The source of a backup, an import or a restore: a chronicle as it was when this object was made."""

    id: str
    title: str
    entries: int
    seal: str

    @abstractmethod
    def check(self, progress: Progress = no_progress) -> None:
        """Replay every entry, and raise at the first that is damaged or out of place."""

    @abstractmethod
    def entry_rows(self, progress: Progress = no_progress) -> Iterator[Row]:
        """Yield the entries' rows in order, checking each against the hash chain."""

    def memo_rows(self, progress: Progress = no_progress) -> Iterator[Row]:
        """Yield the rows of the chronicle's memos, if the source has any."""
        return iter(())


class ExportCopy(Copy):
    """The chronicle in an export, which has no memos. The constructor checks the whole export, and finds its title."""

    def __init__(self, file: BinaryIO, progress: Progress = no_progress) -> None:
        self._export = export = Export(file)
        for _ in export.entries("Checking the export", progress):
            pass
        header = export.header
        self.id, self.title, self.entries, self.seal = header.chronicle, export.title, header.entries, header.seal

    def check(self, progress: Progress = no_progress) -> None:
        """Do nothing, since the constructor has checked the export."""

    def entry_rows(self, progress: Progress = no_progress) -> Iterator[Row]:
        entries = self._export.entries("Restoring", progress)
        return (Row(entry.chronicle, entry.number, entry.topic, sealed) for entry, sealed in entries)


class StoredCopy(Copy):
    """A chronicle in a ledger of any released schema. It is read in short queries, so that no writer waits long."""

    def __init__(self, store: Store, listing: Listing) -> None:
        self.id, self.title, self.era = listing.chronicle, listing.title, listing.era
        self._store, self._stream = store, Stream(self.id, store)
        self.entries, self._last_written = store.high_water_marks(self.id)
        self._stream.saved = self.entries
        if not self.entries:
            raise DamagedEntry(1, "it is missing, and so is every later one")
        self.seal = self._seal_at(self.entries)

    def _seal_at(self, number: int) -> str:
        return hash_of(next(self._stream.rows(number - 1, number, whole=False)).state)

    @property
    def last_recorded(self) -> str:
        """The time at which the newest entry was recorded."""
        return self._stream.entry(self.entries).recorded_at

    def includes(self, entries: int, seal: str) -> bool:
        """Whether this chronicle begins with the history that has `entries` entries and ends in `seal`."""
        return entries <= self.entries and self._seal_at(entries) == seal

    def entries_shared_with(self, other: Copy) -> int:
        """Count the entries at the start that are the same in both copies. A damaged entry ends the count."""
        shared = 0
        with suppress(StorageError):
            for ours, theirs in zip(self.entry_rows(), other.entry_rows(), strict=False):
                if ours.state != theirs.state:
                    break
                shared += 1
        return shared

    def check(self, progress: Progress = no_progress) -> None:
        chain = Chain(self.id)
        for row in self._rows("Checking the file", progress):
            chain.replay(row.state)

    def entry_rows(self, progress: Progress = no_progress) -> Iterator[Row]:
        chain = Chain(self.id)
        for row in self._rows("Copying", progress):
            # A backup that could not be restored is worse than an error.
            chain.link(row.state)
            yield row

    def _rows(self, label: str, progress: Progress) -> Iterator[Row]:
        # Smaller pages than the stream's own, since a writer's commit waits for the page that is being read.
        for start in range(0, self.entries, MILESTONE):
            stop = min(start + MILESTONE, self.entries)
            yield from self._stream.rows(start, stop)
            progress(label, stop, self.entries)

    def memo_rows(self, progress: Progress = no_progress) -> Iterator[Row]:
        for done, row in enumerate(self._store.memos(self.id, self._last_written), 1):
            yield row
            if done % MILESTONE == 0:
                progress("Copying", self.entries, self.entries)

    def memo(self, name: str) -> bytes | None:
        """Return the newest value of the memo `name`, or None."""
        newest = self._store.last_row(memo_stream(self.id, name))
        return newest.state if newest else None
