"""Points and steps of the timeline, and the two folds that every reading of it goes through."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.format.entries import Checkpoint, Entry
from vitae_ledger.ledger.format.places import Place, next_to
from vitae_ledger.ledger.rules.events import evolve
from vitae_ledger.ledger.rules.state import Character, State
from vitae_ledger.ledger.timeline.amendments import IN_STORY, CorrectedEntry, by_place

_ENTRIES_BETWEEN_STATES = 4
T = TypeVar("T")


class Point(Struct, frozen=True, gc=False):
    """Just before `place` in the story, with the corrections that had been made by entry `head`."""

    place: Place
    head: int
    # The id of the scene in the past that it is inside, whose held entries then count.
    scene: str = ""
    # For a night inside a jump: the jump at that place, with only what had happened by then.
    partial: CorrectedEntry | None = None

    @classmethod
    def now(cls, head: int) -> "Point":
        """The present, as it was seen when this entry was the newest."""
        return cls((head + 1,), head)

    @classmethod
    def seen_before(cls, place: Place) -> "Point":
        """The present when play reached this place. What was put in afterwards follows the entry before it."""
        return cls.now(place[0] - (len(place) == 1))


class Step(Struct, frozen=True, gc=False):
    """An entry, and the state on each side of it. `after.gone` holds those who left in it."""

    corrected: CorrectedEntry
    before: State
    after: State
    start: Point
    end: Point
    # It is what a correction did to the present, and not something that happened in the story.
    corrects: bool = False

    @classmethod
    def as_seen(cls, entry: Entry, before: State, after: State) -> "Step":
        announced, number = CorrectedEntry(entry, "stands", entry.events), entry.number
        return cls(announced, before, after, Point.now(number - 1), Point.now(number), bool(entry.correction))

    @classmethod
    def in_place(cls, corrected: CorrectedEntry, before: State, after: State, head: int) -> "Step":
        place, scene = corrected.place, corrected.entry.held_in if corrected.status == "held" else ""
        return cls(corrected, before, after, Point(place, head, scene), Point(next_to(place), head, scene))

    def changed(self) -> list[tuple[str, Character | None, Character | None]]:
        """Each character who differs: their id, and how they were before and after."""
        was, now = self.before.characters, self.after.characters
        return [(who, was.get(who), now.get(who)) for who in was | now if was.get(who) is not now.get(who)]

    def narrowed(self) -> "Step":
        """This step without the characters whom it leaves alone, so that thousands of steps can be held at once."""
        changed = self.changed()
        before = replace(self.before, characters={who: was for who, was, _ in changed if was})
        after = replace(self.after, characters={who: now for who, _, now in changed if now})
        return replace(self, before=before, after=after)


def fold_as_seen(state: State, entries: Iterable[Entry], *, with_retired: bool = True) -> Iterator[Entry]:
    """Yield each entry once it has been applied to `state` as it was announced."""
    for entry in entries:
        entry.apply_as_seen(state, with_retired=with_retired)
        yield entry


def fold(state: State, story: Iterable[CorrectedEntry], who: str | None = None) -> Iterator[CorrectedEntry]:
    """Yield each entry once it has been applied to `state` as corrected. With `who`, others' events are left out."""
    for corrected in story:
        if corrected.status != "void":
            events = corrected.events
            evolve(state, events if who is None else [event for event in events if event.who in (who, "")])
        yield corrected


def with_states(state: State, folding: Iterator[T], who: str | None = None) -> Iterator[tuple[T, State, State]]:
    """Each entry of a fold, with a copy of `state` on each side. With `who`, only those that change that character."""
    before = state.copy()
    for entry in folding:
        if who is None or state.characters.get(who) is not before.characters.get(who):
            after = state.copy()
            after.gone, state.gone = state.gone, {}
            yield entry, before, after
            before = after
        elif state.clock is not before.clock or state.rules is not before.rules:
            before = replace(before, clock=state.clock, rules=state.rules)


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
        return (Step.in_place(*found, head) for found in with_states(state, fold(state, placed)))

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
        if corrected.status in IN_STORY:
            self.placed[index : index + (former is not None)] = [corrected]
        elif former and former.entry.number == corrected.entry.number:
            del self.placed[index]
        del self._states[index // _ENTRIES_BETWEEN_STATES + 1 :]

    def _index(self, place: Place) -> int:
        return bisect_left(self.placed, place, key=by_place)
