"""The timeline's points, steps and stretches, and the folds that apply entries to a state, as seen or as corrected."""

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
    """The moment just before `place` in the story, with the corrections that had been made by entry `head`."""

    place: Place
    head: int
    # The id of the scene in the past that the point is inside, if any. That scene's held entries then count.
    scene: str = ""
    # For a night inside a jump: the jump at `place`, with only the events up to that night.
    partial: CorrectedEntry | None = None

    @classmethod
    def now(cls, head: int) -> "Point":
        """Return the point that was the present when entry `head` was the newest."""
        return cls((head + 1,), head)

    @classmethod
    def seen_before(cls, place: Place) -> "Point":
        """Return the point that was the present when play reached `place`.

        For an ordinary entry's place, that is just before the entry. For a back-dated place, it is just after the entry
        that the place follows.
        """
        return cls.now(place[0] - (len(place) == 1))


class Step(Struct, frozen=True, gc=False):
    """An entry, with the state before and after it. `after.gone` holds the characters who left play in it."""

    corrected: CorrectedEntry
    before: State
    after: State
    start: Point
    end: Point
    # True if the step is a correction's effect on the present, and not something that happened in the story.
    corrects: bool = False

    @classmethod
    def as_seen(cls, entry: Entry, before: State, after: State) -> "Step":
        """Return the step of an entry as it was recorded."""
        announced, number = CorrectedEntry(entry, "stands", entry.events), entry.number
        return cls(announced, before, after, Point.now(number - 1), Point.now(number), bool(entry.correction))

    @classmethod
    def in_place(cls, corrected: CorrectedEntry, before: State, after: State, head: int) -> "Step":
        """Return the step of an entry in its place in the story, as corrected up to `head`."""
        place, scene = corrected.place, corrected.entry.held_in if corrected.status == "held" else ""
        return cls(corrected, before, after, Point(place, head, scene), Point(next_to(place), head, scene))

    def changed(self) -> list[tuple[str, Character | None, Character | None]]:
        """Return each character whom the step changes, as their id, their state before, and their state after."""
        was, now = self.before.characters, self.after.characters
        return [(who, was.get(who), now.get(who)) for who in was | now if was.get(who) is not now.get(who)]

    def narrowed(self) -> "Step":
        """Return this step with only the characters whom it changes, so that thousands of steps fit in memory."""
        changed = self.changed()
        before = replace(self.before, characters={who: was for who, was, _ in changed if was})
        after = replace(self.after, characters={who: now for who, _, now in changed if now})
        return replace(self, before=before, after=after)


def fold_as_seen(state: State, entries: Iterable[Entry], *, with_retired: bool = True) -> Iterator[Entry]:
    """Apply each entry to `state` as it was recorded, and yield the entry once it has been applied."""
    for entry in entries:
        entry.apply_as_seen(state, with_retired=with_retired)
        yield entry


def fold(state: State, story: Iterable[CorrectedEntry], who: str | None = None) -> Iterator[CorrectedEntry]:
    """Apply each corrected entry to `state`, and yield the entry once it has been applied.

    A void entry changes nothing. With `who`, other characters' events are skipped.
    """
    for corrected in story:
        if corrected.status != "void":
            events = corrected.events
            evolve(state, events if who is None else [event for event in events if event.who in (who, "")])
        yield corrected


def with_states(state: State, folding: Iterator[T], who: str | None = None) -> Iterator[tuple[T, State, State]]:
    """Yield each entry of `folding`, a fold that changes `state`, with copies of the state before and after it.

    With `who`, yield only the entries that change that character.
    """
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
    """The corrected entries between two milestones, or of one scene in the past, with the state at any of them.

    `placed` lists the entries in story order, and `opening` is the state before the first. `checkpoint` has been
    applied to `opening`, and tells `Story` whether the stretch is stale. The state after every few entries is
    cached, so that a long run of corrections does not fold the whole stretch for each.
    """

    def __init__(self, opening: State, placed: list[CorrectedEntry], checkpoint: Checkpoint | None = None) -> None:
        self.opening, self.placed, self.checkpoint = opening, placed, checkpoint
        self._states = [opening]

    def at(self, place: Place) -> CorrectedEntry | None:
        """Return the entry at exactly `place`, or None."""
        index = self._index(place)
        return next((one for one in self.placed[index : index + 1] if one.place == place), None)

    def since(self, place: Place) -> list[CorrectedEntry]:
        """Return the entries at `place` and later."""
        return self.placed[self._index(place) :]

    def state_before(self, place: Place) -> State:
        return self._state_after(self._index(place))

    def closing(self) -> State:
        """Return the state after the last entry."""
        return self._state_after(len(self.placed))

    def steps(self, start: Place, end: Place, head: int) -> Iterator[Step]:
        """Yield the steps from the place `start` to just before `end`. `head` only labels their points."""
        state, placed = self.state_before(start), self.placed[self._index(start) : self._index(end)]
        return (Step.in_place(*found, head) for found in with_states(state, fold(state, placed)))

    def _state_after(self, count: int) -> State:
        """Return the state after the first `count` entries, folded from the nearest cached state."""
        nearest = min(count // _ENTRIES_BETWEEN_STATES, len(self._states) - 1)
        state, start = self._states[nearest].copy(), nearest * _ENTRIES_BETWEEN_STATES
        for done, _ in enumerate(fold(state, self.placed[start:count]), start + 1):
            if done == len(self._states) * _ENTRIES_BETWEEN_STATES:
                self._states.append(state.copy())
        state.gone.clear()
        return state

    def update(self, corrected: CorrectedEntry) -> None:
        """Put an entry in its place, or remove it if its status takes it out of the story."""
        index, former = self._index(corrected.place), self.at(corrected.place)
        if corrected.status in IN_STORY:
            self.placed[index : index + (former is not None)] = [corrected]
        elif former and former.entry.number == corrected.entry.number:
            del self.placed[index]
        del self._states[index // _ENTRIES_BETWEEN_STATES + 1 :]

    def _index(self, place: Place) -> int:
        return bisect_left(self.placed, place, key=by_place)
