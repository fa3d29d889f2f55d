"""One ledger, open: finding or creating it, migrating it, and saving to it all or nothing."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TypeVar

from vitae_ledger import migrations
from vitae_ledger.ledger import directory
from vitae_ledger.ledger.database import LOCK_TIMEOUT_SECONDS, Database
from vitae_ledger.ledger.entries import MILESTONE
from vitae_ledger.ledger.errors import Conflict, StorageError
from vitae_ledger.ledger.history import History
from vitae_ledger.ledger.store import Row, Store

T = TypeVar("T")
# A writer who has been losing races for this long asks the others to wait.
_PATIENCE_SECONDS = 0.25


class Storage:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.store: Store | None = None
        self.titles: dict[str, str] = {}
        self.in_transaction = False
        self._histories: dict[str, History] = {}
        self._unsaved_listings: list[Row] = []
        # Called as each transaction ends, to drop what was built on its unsaved entries.
        self.on_discard: list[Callable[[], None]] = []

    def close(self) -> None:
        if self.store:
            self.store.close()

    def refresh(self) -> None:
        """See what others have recorded. Inside a transaction, the view holds still."""
        if self.in_transaction:
            return
        self._unsaved_listings = []
        if self.store is None and (version := self.database.schema_version()):
            self.store = Store(self.database, unmigrated=self._migrate(version))
        self.titles = directory.read_titles(self.store) if self.store else {}
        self._histories = {key: history for key, history in self._histories.items() if key in self.titles}
        for history in self._histories.values():
            history.refresh()

    def _migrate(self, version: str) -> StorageError | None:
        """Returns what prevented it, if anything did: an older ledger on a full or read-only disk can still be read."""
        migrations.check_known(self.database, version)
        if version != migrations.REVISIONS[-1]:
            try:
                migrations.upgrade(self.database)
            except StorageError as error:
                return StorageError(f"The ledger's older schema must be migrated first. {error}")
        return None

    def history(self, chronicle: str) -> History:
        if chronicle not in self._histories:
            self._histories[chronicle] = History(chronicle, self.store)
        return self._histories[chronicle]

    def list_chronicle(self, chronicle: str, title: str) -> None:
        self._unsaved_listings.append(directory.listing(self.titles, chronicle, title))
        self.titles[chronicle] = title

    def atomically(self, work: Callable[[], T]) -> T:
        """Run `work`, then save all that it recorded at once. If another writer came between, run it again."""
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
        heads = {key: history.head for key, history in self._histories.items()}
        titles, listings = dict(self.titles), list(self._unsaved_listings)
        try:
            return work()
        except BaseException:
            self.titles, self._unsaved_listings = titles, listings
            for key, history in self._histories.items():
                if (head := heads.get(key, history.stream.saved)) < history.head:
                    history.roll_back(head)
                    self._discard()
            raise

    def _discard(self) -> None:
        for discard in self.on_discard:
            discard()

    def _attempt(self, work: Callable[[], T], *, give_way: bool) -> T:
        self.refresh()
        try:
            self.in_transaction = True
            result = work()
            self._save(give_way=give_way)
            return result
        finally:
            self.in_transaction = False
            self._discard()

    def _save(self, *, give_way: bool) -> None:
        # In one order for everyone, so that two who write to several chronicles cannot deadlock.
        histories = [history for _, history in sorted(self._histories.items()) if history.stream.unsaved]
        if not histories:
            return
        for stream in (history.stream for history in histories):
            # A snapshot can stand in for the newest entry, but nothing may follow one that cannot be read.
            if stream.saved and stream.saved % MILESTONE == 0:
                stream.entry(stream.saved)
        if give_way and self.store:
            self.database.give_way()
        with self.writing() as store:
            store.append([*self._unsaved_listings, *(row for history in histories for row in history.stream.unsaved)])
        self._unsaved_listings = []
        for history in histories:
            history.stream.mark_saved(self.store or store)
            history.snapshots.save()

    @contextmanager
    def writing(self) -> Iterator[Store]:
        """The store, in a ledger that is created if need be, and that appears only if all goes well."""
        if self.store:
            if self.store.unmigrated:
                raise self.store.unmigrated
            yield self.store
            return
        with self.database.creating() as draft:
            migrations.upgrade(draft)
            with closing(Store(draft)) as store:
                yield store
        self.store = Store(self.database)
