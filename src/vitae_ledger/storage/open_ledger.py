"""An open ledger: finding or creating it, migrating it, and running transactions on it."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from typing import TypeVar

from vitae_ledger import migrations
from vitae_ledger.ledger.errors import Conflict, StorageError
from vitae_ledger.ledger.format.chain import DIRECTORY
from vitae_ledger.ledger.format.entries import MILESTONE
from vitae_ledger.ledger.progress import Progress, no_progress
from vitae_ledger.ledger.store import directory
from vitae_ledger.ledger.store.copies import Copy
from vitae_ledger.ledger.store.database import HEAD_SCHEMA, LOCK_TIMEOUT_SECONDS, Database
from vitae_ledger.ledger.store.event_store import Row, Store, memo_stream
from vitae_ledger.ledger.timeline.timeline import Timeline

T = TypeVar("T")
# A writer who has been losing races for this long asks the others to wait.
_PATIENCE_SECONDS = 0.25


class OpenLedger:
    """A ledger's store, its list of chronicles and their timelines. `store` is None until the ledger exists.

    Transactions are optimistic. New entries wait outside the database until `atomically` saves them all, and the work
    is retried if another writer has taken their numbers.
    """

    def __init__(self, database: Database, progress: Progress = no_progress) -> None:
        self.database = database
        self._progress = progress
        self.store: Store | None = None
        # The schema version last seen. Another program can migrate the ledger, or copy an older one over it.
        self._schema: str | None = None
        self.listings: dict[str, directory.Listing] = {}
        self.in_transaction = False
        self._refreshing_once = self._refreshed = False
        self._timelines: dict[str, Timeline] = {}
        # Listings and memos, which are saved with the transaction's entries.
        self._unsaved_rows: list[Row] = []
        # Called as a transaction ends or a nested one rolls back, to drop what was built on its unsaved entries.
        self.on_discard: list[Callable[[], None]] = []
        # Called when the ledger's file was replaced or removed, to drop all connections to it and all that was read.
        self.on_reopen: list[Callable[[], None]] = []

    def close(self) -> None:
        try:
            self._save_snapshots()
        finally:
            self.database.close()

    def _save_snapshots(self) -> None:
        """Save the snapshots that reads have taken.

        A read cannot save them itself, since its own lock on the file would be in the way.
        """
        any_unsaved = any(timeline.snapshots.unsaved for timeline in self._timelines.values())
        if any_unsaved and self.store and not self.store.unmigrated:
            with suppress(StorageError):
                self._reload()
                for key in self._timelines.keys() & self.listings.keys():
                    self._timelines[key].snapshots.save()

    def refresh(self) -> None:
        """Catch up with what other writers have recorded.

        Does nothing inside a transaction, whose view must not move.
        """
        if not self.in_transaction and not self._refreshed:
            self._reload()
            self._refreshed = self._refreshing_once and self.store is not None

    @contextmanager
    def refreshing_once(self) -> Iterator[None]:
        """Within the block, let only the first `refresh`, and the first after each transaction, query the database.

        This saves round trips in one short command.
        """
        self._refreshing_once = True
        try:
            yield
        finally:
            self._refreshing_once = self._refreshed = False

    def _reload(self) -> None:
        """Drop all that is unsaved, and read the schema's version, the directory and each timeline's head again.

        Reconnects if the file was replaced, and migrates an older schema.
        """
        self._unsaved_rows = []
        if self.database.was_replaced():
            self.database.close()
            self.store, self.listings = None, {}
            for drop in self.on_reopen:
                drop()
        if self.store is None and self.database.holds_a_ledger():
            self.store, self._schema = Store(self.database), None
        # Drop the timelines of chronicles that were begun in a transaction that failed.
        self._timelines = {key: timeline for key, timeline in self._timelines.items() if timeline.stream.saved}
        if self.store is None:
            self.listings = {}
            return
        with self.store.survey(DIRECTORY, list(self._timelines)) as (schema, rows):
            if schema != self._schema:
                self.store.unmigrated = self._migrate(schema)
                self._schema = schema if self.store.unmigrated else HEAD_SCHEMA
            self.listings = directory.listings_in(self.store, rows)
            for key in self._timelines.keys() & self.listings.keys():
                self._timelines[key].stream.store = self.store
                self._timelines[key].refresh()

    def _migrate(self, version: str) -> StorageError | None:
        """Migrate the ledger if `version` is an older schema, and return the error if that fails.

        The error is not raised, since an older ledger on a full or read-only disk can still be read.
        """
        migrations.check_known(self.database, version)
        if version != HEAD_SCHEMA:
            try:
                migrations.upgrade(self.database)
            except StorageError as error:
                return StorageError(f"The ledger's older schema must be migrated first. {error}")
        return None

    def timeline(self, chronicle: str) -> Timeline:
        """Return the timeline of the chronicle with this id, which all callers share."""
        if chronicle not in self._timelines:
            self._timelines[chronicle] = Timeline(chronicle, self.store)
        elif chronicle not in self.listings and self._timelines[chronicle].stream.saved:
            raise StorageError(f"The ledger {self.database} was removed, or replaced by one without this chronicle.")
        return self._timelines[chronicle]

    def list_chronicle(self, chronicle: str, title: str) -> None:
        """Add a new chronicle to the directory. Call inside `atomically`."""
        listing = directory.Listing(chronicle, title)
        self._unsaved_rows.append(directory.next_row(self.listings, listing))
        self.listings[chronicle] = listing

    def memo(self, chronicle: str, name: str) -> bytes | None:
        """Return the newest value of a chronicle's memo, saved or not, or None. Memos are in no entry or export."""
        newest = self._newest_memo(memo_stream(chronicle, name))
        return newest.state if newest else None

    def keep_memo(self, chronicle: str, name: str, value: bytes) -> None:
        """Set a memo. Call inside `atomically`: if two writers race for a name, they conflict and one retries."""
        stream = memo_stream(chronicle, name)
        newest = self._newest_memo(stream)
        self._unsaved_rows.append(Row(stream, newest.originator_version + 1 if newest else 1, "memo", value))

    def _newest_memo(self, stream: str) -> Row | None:
        unsaved = (row for row in reversed(self._unsaved_rows) if row.originator_id == stream)
        return next(unsaved, None) or (self.store.last_row(stream) if self.store else None)

    def atomically(self, work: Callable[[], T]) -> T:
        """Run `work`, then save all that it recorded at once. If another writer came between, run `work` again."""
        if self.in_transaction:
            return self._nested(work)
        started, has_right_of_way = time.monotonic(), False
        deadline = started + LOCK_TIMEOUT_SECONDS
        with ExitStack() as held:
            while True:
                try:
                    return self._attempt(work, give_way=not has_right_of_way)
                except Conflict:
                    if has_right_of_way and time.monotonic() > deadline:
                        raise
                # Otherwise long work would lose to quick writers for as long as they keep coming.
                if not has_right_of_way and time.monotonic() > started + _PATIENCE_SECONDS:
                    lost = time.monotonic() - started
                    held.enter_context(self.database.right_of_way())
                    has_right_of_way, deadline = True, time.monotonic() + 2 * lost + LOCK_TIMEOUT_SECONDS
                time.sleep(random.uniform(0, 0.02))

    def _nested(self, work: Callable[[], T]) -> T:
        """Run `work` inside the current transaction. If it raises, roll back only what it recorded."""
        heads = {key: timeline.head for key, timeline in self._timelines.items()}
        listings, rows = dict(self.listings), list(self._unsaved_rows)
        try:
            return work()
        except BaseException:
            self.listings, self._unsaved_rows = listings, rows
            for key, timeline in self._timelines.items():
                if (head := heads.get(key, timeline.stream.saved)) < timeline.head:
                    timeline.roll_back(head)
                    self._discard()
            raise

    def _discard(self) -> None:
        for discard in self.on_discard:
            discard()

    def _attempt(self, work: Callable[[], T], *, give_way: bool) -> T:
        """Run `work` as one transaction, and save it. Raises `Conflict` if another writer came between."""
        self.refresh()
        try:
            self.in_transaction = True
            result = work()
            self._save(give_way=give_way)
            return result
        finally:
            self.in_transaction = self._refreshed = False
            self._discard()

    def _save(self, *, give_way: bool) -> None:
        """Write the unsaved listings, memos and entries in one database transaction, and then the snapshots."""
        # In one order for everyone, so that two who write to several chronicles cannot deadlock.
        timelines = [one for key, one in sorted(self._timelines.items()) if one.stream.unsaved and key in self.listings]
        if not timelines and not self._unsaved_rows:
            return
        streams = [timeline.stream for timeline in timelines]
        for stream in streams:
            # A snapshot can stand in for the newest entry, but nothing may follow an entry that cannot be read.
            if stream.saved and stream.saved % MILESTONE == 0:
                stream.entry(stream.saved)
        if give_way and self.store:
            self.database.give_way()
        # This is the caller's last chance to stop the save, by raising from its progress callback.
        self._progress("Saving", 1, 1)
        if self.database.was_replaced():
            raise Conflict
        with self._writing() as store:
            store.append(chain(self._unsaved_rows, *(stream.rows(stream.saved, stream.head) for stream in streams)))
        self._unsaved_rows = []
        for timeline in timelines:
            timeline.stream.mark_saved(self.store or store)
            timeline.snapshots.save()

    def take_in(self, copy: Copy, era: str) -> None:
        """Import a copy of a chronicle that the ledger does not hold, with its memos, in one transaction."""
        self.refresh()
        while True:
            known = self.listings
            listing = directory.next_row(known, directory.Listing(copy.id, copy.title, era))
            try:
                with self._writing() as store:
                    entries, memos = copy.entry_rows(self._progress), copy.memo_rows(self._progress)
                    store.append_streamed(chain([listing], entries, memos))
                return
            except Conflict:
                self.refresh()
                if self.listings == known:
                    raise

    @contextmanager
    def _writing(self) -> Iterator[Store]:
        """Yield the store to write to.

        A ledger that does not exist is created, and appears only if the block succeeds.
        """
        self._refreshed = False
        if self.store:
            if self.store.unmigrated:
                raise self.store.unmigrated
            yield self.store
            return
        with self.database.creating() as database:
            migrations.upgrade(database)
            yield Store(database)
        self.store = Store(self.database)
