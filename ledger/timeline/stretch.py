"""A run of entries in story order, which gives the state at any of them quickly."""

from bisect import bisect_left
from collections.abc import Iterator

from vitae_ledger.ledger.format.entries import Checkpoint
from vitae_ledger.ledger.format.places import Place
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.timeline.amendments import HOLDING, CorrectedEntry, by_place
from vitae_ledger.ledger.timeline.steps import Step, fold, sides

_ENTRIES_BETWEEN_STATES = 4


class Stretch:
    """The story between two milestones, or a scene in the past. It keeps the state at every few entries."""

    def __init__(self, opening: State, placed: list[CorrectedEntry], checkpoint: Checkpoint | None = None) -> None:
        """`checkpoint` is what the corrections had made different in `opening`."""
        self.opening, self.placed, self.checkpoint = opening, placed, checkpoint
        self._states = [opening]

    def at(self, place: Place) -> CorrectedEntry | None:
        index = self._index(place)
        return next((one for one in self.placed[index : index + 1] if one.place == place), None)

    def since(self, place: Place) -> list[CorrectedEntry]:
        return self.placed[self._index(place) :]

    def state_before(self, place: Place) -> State:
        return self._state_after(self._index(place))

    def closing(self) -> State:
        """The state after the last entry."""
        return self._state_after(len(self.placed))

    def steps(self, start: Place, end: Place, head: int) -> Iterator[Step]:
        state, placed = self.state_before(start), self.placed[self._index(start) : self._index(end)]
        return (Step.in_place(*found, head) for found in sides(state, fold(state, placed)))

    def _state_after(self, count: int) -> State:
        nearest = min(count // _ENTRIES_BETWEEN_STATES, len(self._states) - 1)
        state, start = self._states[nearest].copy(), nearest * _ENTRIES_BETWEEN_STATES
        for done, _ in enumerate(fold(state, self.placed[start:count]), start + 1):
            if done == len(self._states) * _ENTRIES_BETWEEN_STATES:
                self._states.append(state.copy())
        state.gone.clear()
        return state

    def update(self, corrected: CorrectedEntry) -> None:
        """Put an entry in its place, or take it out if it no longer holds that."""
        index, former = self._index(corrected.place), self.at(corrected.place)
        if corrected.status in HOLDING:
            self.placed[index : index + (former is not None)] = [corrected]
        elif former and former.entry.number == corrected.entry.number:
            del self.placed[index]
        del self._states[index // _ENTRIES_BETWEEN_STATES + 1 :]

    def _index(self, place: Place) -> int:
        return bisect_left(self.placed, place, key=by_place)
