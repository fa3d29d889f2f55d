"""The chronicle, shared between the server's threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import Lock

from vitae_ledger import Chronicle, Ledger
from vitae_ledger.cli.sitting import Sitting


class Desk:
    """A `Ledger` is for one thread at a time, so each is lent under a lock."""

    def __init__(self, sitting: Sitting) -> None:
        chronicle = sitting.chronicle
        chronicle.catch_up()
        sitting.progress.clear()
        self.title = chronicle.title
        self._sitting = replace(sitting, title=self.title, venue="page", can_ask=False, as_json=False)
        self._sitting_lock = Lock()
        # Replaying a long chronicle takes seconds, and a fight must not wait for it.
        self._archive = Ledger(sitting.location)
        self._archive_lock = Lock()

    @contextmanager
    def sitting(self) -> Iterator[Sitting]:
        with self._sitting_lock:
            try:
                yield self._sitting
            finally:
                self._sitting.progress.clear()

    @contextmanager
    def chronicle(self) -> Iterator[Chronicle]:
        with self.sitting() as sitting:
            yield sitting.chronicle

    @contextmanager
    def archive(self) -> Iterator[Chronicle]:
        """The same chronicle, for long reads."""
        with self._archive_lock:
            yield self._archive.chronicle(self.title)

    def close(self) -> None:
        """Waits for the requests under way. The sitting's own ledger is left to whoever opened it."""
        with self._sitting_lock, self._archive_lock:
            self._archive.close()
