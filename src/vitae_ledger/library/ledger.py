"""`Ledger`: the library's entry point, which opens the file or database that holds chronicles."""

import datetime
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import BinaryIO, Self, TypeVar

from vitae_ledger.answers import Outcome
from vitae_ledger.ledger import names
from vitae_ledger.ledger.errors import BadInput, DamagedEntry, Refusal, StorageError
from vitae_ledger.ledger.format.entries import Via
from vitae_ledger.ledger.limits import checked
from vitae_ledger.ledger.progress import Progress, no_progress
from vitae_ledger.ledger.prose import either
from vitae_ledger.ledger.rules.overrides import overridden, preset
from vitae_ledger.ledger.rules.people.table import Init
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Clock, State
from vitae_ledger.ledger.store import directory
from vitae_ledger.ledger.store.copies import Copy, ExportCopy
from vitae_ledger.ledger.store.location import Location, locate
from vitae_ledger.library.chronicle import Chronicle
from vitae_ledger.recording.options import Options
from vitae_ledger.recording.submission import Submission
from vitae_ledger.storage.open_chronicle import OpenChronicle
from vitae_ledger.storage.open_ledger import OpenLedger
from vitae_ledger.visibility.viewer import Identity

DEFAULT_LEDGER = "chronicle.vitae"
T = TypeVar("T")


class Ledger:
    """The chronicles in one SQLite file or at one postgresql:// URL. Only `begin` and `restore` create the ledger.

    Use a `Ledger` from one thread at a time. Any number of processes may have the same ledger open.
    """

    def __init__(
        self,
        location: Location = DEFAULT_LEDGER,
        *,
        progress: Progress = no_progress,
        via: Via = "library",
    ) -> None:
        """Open the ledger lazily. Long work reports to `progress`, and each new entry stores the front end `via`."""
        self._via: Via = via
        self._storage = OpenLedger(locate(location), progress)
        self._progress = progress
        self._chronicles: dict[str, Chronicle] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __str__(self) -> str:
        return str(self._storage.database)

    def close(self) -> None:
        for chronicle in self._chronicles.values():
            chronicle._open.close()
        self._storage.close()

    @property
    def titles(self) -> list[str]:
        self._storage.refresh()
        return list(directory.titles_of(self._storage.listings).values())

    def chronicle(self, title: str | None = None) -> Chronicle:
        """Open the chronicle that matches `title`. With no title, open the only one, not counting the demo."""
        self._storage.refresh()
        titles = directory.titles_of(self._storage.listings)
        if not titles:
            if self._storage.store:
                self._storage.database.check_integrity()
            raise StorageError(
                f"There is no chronicle at {self}.",
                "no_chronicle",
                "Start one with `vitae init TITLE`, try `vitae demo`, or point to your ledger with {ledger}.",
            )
        if title is not None:
            return self._open(names.find(title, titles, "chronicle"))
        # Beside the demo, the user's own chronicle is chosen.
        own = [key for key in titles if not self._new_handle(key).memo("demo")] if len(titles) == 2 else []
        if len(own) == 1:
            return self._open(own[0])
        if len(titles) > 1:
            raise BadInput(
                f"This ledger holds several chronicles: {either(titles.values())}.",
                "several_chronicles",
                "Choose one with {chronicle}.",
            )
        return self._open(next(iter(titles)))

    def _new_handle(self, chronicle_id: str) -> Chronicle:
        title = self._storage.listings[chronicle_id].title
        return Chronicle(OpenChronicle(self._storage, chronicle_id, title, self._progress, self._via))

    def _open(self, chronicle_id: str) -> Chronicle:
        """Return the one `Chronicle` object for this id, which is made at first use and closed with the ledger."""
        if not self._storage.timeline(chronicle_id).head:
            raise DamagedEntry(1, "it is missing, and so is every later one")
        if chronicle_id not in self._chronicles:
            self._chronicles[chronicle_id] = self._new_handle(chronicle_id)
        return self._chronicles[chronicle_id]

    def begin(
        self,
        title: str,
        *,
        date: datetime.date | None = None,
        rules: Rules | str = "v20",
        author: str | None = None,
        note: str = "",
        reason: str = "",
        private: bool = False,
        public: bool = False,
        dry_run: bool = False,
    ) -> Outcome:
        """Start a new chronicle by recording its first entry. By default it begins today, under the v20 rules."""
        first = checked(Init(title), Init)
        first = Init(first.title.strip())
        options = Options(author=author, note=note, reason=reason, dry_run=dry_run, private=private, public=public)
        resolved = preset(rules) if isinstance(rules, str) else overridden(rules, {})
        opening = State(Clock(checked(date or datetime.date.today(), datetime.date)), resolved)

        def attempt() -> Outcome:
            storage, chronicle_id = self._storage, os.urandom(8).hex()
            directory.refuse_if_listed(storage.listings, chronicle_id, first.title)
            begun = OpenChronicle(storage, chronicle_id, first.title, self._progress, self._via)
            outcome = Submission(begun, Identity(), first, options).begin(first, opening)
            if not dry_run:
                storage.list_chronicle(chronicle_id, first.title)
            return outcome

        return self.atomically(attempt)

    def atomically(self, work: Callable[[], T]) -> T:
        """Run `work` in one transaction: save all the entries that it records, or none if it raises.

        Reads inside `work` see its unsaved entries. `work` is retried if another writer saves first.
        """
        return self._storage.atomically(work)

    def one_command(self) -> AbstractContextManager[None]:
        """Return a context in which the database is polled for others' entries only once, to save round trips.

        Recording stays safe, since a save that conflicts is retried.
        """
        return self._storage.refreshing_once()

    def restore(self, file: BinaryIO | Copy) -> Chronicle:
        """Add the chronicle in an export to this ledger, which must not hold it yet. The file must be seekable."""
        storage = self._storage
        if storage.in_transaction:
            raise Refusal("A restore cannot be part of a larger transaction.")
        storage.refresh()
        # The whole file is checked before anything is created, or any other writer is kept waiting.
        copy = file if isinstance(file, Copy) else ExportCopy(file, self._progress)
        directory.refuse_if_listed(storage.listings, copy.id, copy.title)
        copy.check(self._progress)
        storage.take_in(copy, era=os.urandom(8).hex())
        storage.refresh()
        chronicle = self._open(copy.id)
        # The entries are saved, so a failure here loses nothing: the first read builds the projections.
        with suppress(StorageError):
            chronicle.rebuild()
        return chronicle
