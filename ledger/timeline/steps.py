"""Points and steps of the timeline, and the two folds that every reading of it goes through."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.places import Place, next_to
from vitae_ledger.ledger.rules.events import evolve
from vitae_ledger.ledger.rules.state import Character, State
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry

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


def sides(state: State, folding: Iterator[T], who: str | None = None) -> Iterator[tuple[T, State, State]]:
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
