"""The chronicle as the table saw it: a plain fold of the entries in the order they were recorded."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.chain import opening_state
from vitae_ledger.ledger.format.entries import MILESTONE, Entry
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.store.event_store import Store
from vitae_ledger.ledger.store.snapshots import Snapshots
from vitae_ledger.ledger.store.stream import Stream

if TYPE_CHECKING:
    from vitae_ledger.ledger.corrections.cache import StoryCache


class AsSeen:
    def __init__(self, chronicle: str, store: Store | None) -> None:
        self.stream = Stream(chronicle, store)
        self.snapshots = Snapshots(self.stream)
        self._present: tuple[int, State] | None = None
        # Lets a pass over the milestones stay linear where the snapshots are lost.
        self._last_seen: tuple[int, State] | None = None
        # What the last correction read, for the next one.
        self.cached: StoryCache | None = None
        self.refresh()

    @property
    def head(self) -> int:
        return self.stream.head

    def refresh(self) -> None:
        stream = self.stream
        self.roll_back(stream.saved)
        known = stream.saved, stream.seal
        stream.refresh()
        # A backup may have been copied over the ledger, and then the same number is another entry.
        if (
            (self._present or self._last_seen or self.cached)
            and known != (stream.saved, stream.seal)
            and not stream.holds(*known)
        ):
            self._present = self._last_seen = self.cached = None
            self.snapshots.unsaved.clear()

    def roll_back(self, head: int) -> None:
        """Forget the unsaved entries past `head`, and all that was built on them."""
        if head < self.head:
            del self.stream.unsaved[head - self.stream.saved :]
            self._present = self._last_seen = None
            if self.cached and self.cached.head > head:
                self.cached = None
            self.snapshots.unsaved = {number: kept for number, kept in self.snapshots.unsaved.items() if number <= head}

    def present(self) -> State:
        """Shared between callers: copy it before changing it."""
        if self._present is None or self._present[0] != self.head:
            self._present = self.head, self.seen_at(self.head)
        return self._present[1]

    def seen_at(self, number: int) -> State:
        starts = [known for known in (self._present, self._last_seen) if known and known[0] <= number]
        if all(start < number - number % MILESTONE for start, _ in starts):
            starts.append(self.snapshots.nearest(number) or (0, self.opening()))
        start, state = max(starts, key=lambda known: known[0])
        state = state.copy()
        for entry in self.stream.entries(start, number):
            entry.apply_as_seen(state, with_retired=False)
        self._last_seen = number, state.copy()
        return state.copy()

    def opening(self) -> State:
        return opening_state(self.stream.entry(1))

    def walk(self, state: State, after: int, upto: int) -> Iterator[Entry]:
        """Yields each entry once it has been applied to `state`."""
        for entry in self.stream.entries(after, upto):
            entry.apply_as_seen(state)
            yield entry

    def append(self, entry: Entry, state: State) -> None:
        """Add an entry, unsaved, with the state that it leads to."""
        self.stream.append(entry)
        self._present = entry.number, state.copy()
        if entry.number % MILESTONE == 0:
            self.snapshots.take(entry.number, state)

    def entry(self, number: int) -> Entry:
        """An entry by a number that the user gave."""
        self.require(number)
        return self.stream.entry(number)

    def require(self, *numbers: int) -> None:
        for number in numbers:
            if not 1 <= number <= self.head:
                raise Refusal(f"There is no entry #{number}. The chronicle runs from #1 to #{self.head}.", "no_entry")
