"""The chronicle as the table saw it: a plain fold of the entries in the order they were recorded."""

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.chain import opening_state
from vitae_ledger.ledger.format.entries import MILESTONE, Entry
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.store.event_store import Store
from vitae_ledger.ledger.store.snapshots import Snapshots, is_due
from vitae_ledger.ledger.store.stream import Stream
from vitae_ledger.ledger.timeline.steps import fold_as_seen

_MOST_STATES = 3


class AsSeen:
    """One chronicle's stream and snapshots, and its state as seen after any entry. `Timeline` extends it."""

    def __init__(self, chronicle: str, store: Store | None) -> None:
        self.stream = Stream(chronicle, store)
        self.snapshots = Snapshots(self.stream)
        # A cache of states by entry number: the newest, and the most recently used.
        self._states: dict[int, State] = {}
        self.stream.refresh()

    @property
    def head(self) -> int:
        return self.stream.head

    def refresh(self) -> None:
        """Drop the unsaved entries, and catch up with what other writers have recorded."""
        stream = self.stream
        self.roll_back(stream.saved)
        known = stream.saved, stream.seal
        stream.refresh()
        # If a backup was copied over the ledger, the same numbers name other entries, so the caches are wrong.
        if known[0] and known != (stream.saved, stream.seal) and not stream.holds(*known):
            self.forget_after(0)

    def roll_back(self, head: int) -> None:
        """Drop the unsaved entries past `head`."""
        if head < self.head:
            del self.stream.unsaved[head - self.stream.saved :]
            self.forget_after(head)

    def forget_after(self, number: int) -> None:
        """Drop the cached states and unsaved snapshots that depend on entries after `number`."""
        self._states = {at: state for at, state in self._states.items() if at <= number}
        self.snapshots.unsaved = {at: index for at, index in self.snapshots.unsaved.items() if at <= number}

    def present(self) -> State:
        """Return the state after the newest entry. Callers share it, so copy it before changing it."""
        head = self.head
        if head not in self._states:
            self.seen_at(head)
        return self._states[head]

    def seen_at(self, number: int) -> State:
        """Return a copy of the state as seen just after entry `number`, or for 0, the opening state.

        It is folded from the nearest cached state or snapshot, and any snapshots that are due on the way are taken.
        """
        milestone = number - number % MILESTONE
        near = [at for at in self._states if milestone <= at <= number]
        # Except at a milestone, start before the entry itself, so that a damaged newest entry is noticed.
        start = self._states[max(near)].copy() if near else self.snapshots.newest(max(milestone, number - 1))
        state = start or self.opening()
        entries = self.stream.entries(state.number, number)
        for entry in fold_as_seen(state, entries, with_retired=state.number < milestone):
            if is_due(entry):
                state.gone.clear()
                self.snapshots.take(entry.number, state)
        self._cache(state)
        return state.copy()

    def _cache(self, state: State) -> None:
        """Cache a state as the most recently used. The least recently used is evicted, but never the newest."""
        states = self._states
        states[state.number] = states.pop(state.number) if state.number in states else state.copy()
        if len(states) > _MOST_STATES:
            del states[next(at for at in states if at != max(states))]

    def opening(self) -> State:
        """Return the state that the chronicle begins with."""
        return opening_state(self.stream.entry(1))

    def append(self, entry: Entry, state: State) -> None:
        """Add an entry, unsaved, with the state that it leads to."""
        self.stream.append(entry)
        self._cache(state)
        if is_due(entry):
            self.snapshots.take(entry.number, state)

    def entry(self, number: int) -> Entry:
        """Return the entry with a number that the user gave. Raises `Refusal` if there is none."""
        self.require(number)
        return self.stream.entry(number)

    def require(self, *numbers: int) -> None:
        """Raise `Refusal` unless each of these numbers names an entry."""
        for number in numbers:
            if not 1 <= number <= self.head:
                raise Refusal(f"There is no entry #{number}. The chronicle runs from #1 to #{self.head}.", "no_entry")
