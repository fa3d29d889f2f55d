"""The timeline, which answers "what was the state then?", and the functions that find a point on it."""

import datetime
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Collection, Iterator
from itertools import groupby

from msgspec.structs import replace

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import MILESTONE, Entry, milestone_before
from vitae_ledger.ledger.format.places import Place, just_after
from vitae_ledger.ledger.rules.state import Clock, PastScene, State
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.as_seen import AsSeen
from vitae_ledger.ledger.timeline.steps import Point, Step, Stretch, fold, fold_as_seen, with_states
from vitae_ledger.ledger.timeline.story import ProposedCorrection, SceneChanges, Story, first_nights

# Given entry numbers and a head, returns a story that covers those entries' stretches, as corrected up to that head.
# `Timeline.story_around` reads every later correction. Reads pass a quicker opener, which uses the projections.
Opener = Callable[[Collection[int], int], Story]


class Timeline(AsSeen):
    """One chronicle's entries, and its state at any point. It caches the last story that it opened."""

    _story: Story | None = None

    def forget_after(self, number: int) -> None:
        super().forget_after(number)
        if self._story and self._story.head > number:
            self._story = None

    def story(self, first: int) -> Story:
        """Return an up-to-date story that begins at entry `first` or earlier. It is cached for the next caller."""
        # Take the story out of the cache first, so that one interrupted while it catches up is not used again.
        cached, self._story = self._story, None
        if cached and cached.start < first:
            cached.catch_up()
        else:
            cached = Story(self, first)
        self._story = cached
        return cached

    def story_around(self, numbers: Collection[int], head: int) -> Story:
        """Return a story that covers these entries, as corrected up to `head`. This is the default `Opener`."""
        if head == self.head:
            return self.story(min(numbers))
        return Story(self, min(numbers), milestone_before(max(numbers)) + MILESTONE, head)

    def scene(
        self, scene: PastScene, changes: SceneChanges | None = None, proposed: ProposedCorrection | None = None
    ) -> Stretch:
        """Return the entries so far of a scene that is open in the past.

        The other arguments are as for `Story.scene`.
        """
        if scene not in self.present().past_scenes:
            # The scene is only proposed, and another may yet take its id. Passing `changes` keeps it out of the cache.
            changes = changes or {}
        return self.story_of(scene).scene(scene.id, scene.place, changes, proposed)

    def story_of(self, scene: PastScene) -> Story:
        """Return a story that begins early enough to cover all of a scene in the past."""
        firsts = self.story(scene.place[0]).amendments.held.get(scene.id, [])
        return self.story(min([scene.place, *(entry.place for entry in firsts[:1])])[0])

    def state_at(self, point: Point, opener: Opener | None = None, *, with_retired: bool = False) -> State:
        """Return the state at `point`.

        With `with_retired`, its `gone` holds everyone who had left play. Snapshots lack those characters, so the story
        is then folded from its start.
        """
        if scene := self.present().past_scene(point.scene) if point.scene else None:
            return self.scene(scene).state_before(point.place)
        if with_retired:
            state = self.opening()
            deque(fold(state, self._story_between((1,), point, opener).between((1,), point)), 0)
            return state
        if point == Point.now(point.head):
            return self.seen_at(point.head)
        return self._story_between(point.place, point, opener).state_at(point)

    def steps(self, start: Point, end: Point, who: str | None = None, opener: Opener | None = None) -> Iterator[Step]:
        """Yield the steps between two points: as seen if `end` has a later head than `start`, and else as corrected.

        With `who`, yield only the steps that change that character. That filter does not apply inside a scene in the
        past.
        """
        if scene := self.present().past_scene(start.scene) if start.scene else None:
            yield from self.scene(scene).steps(start.place, end.place, end.head)
        elif start.head < end.head:
            state = self.seen_at(start.head)
            announced = fold_as_seen(state, self.stream.entries(start.head, end.head))
            yield from (Step.as_seen(*found) for found in with_states(state, announced, who))
            partial = fold(state, [end.partial] if end.partial else [])
            yield from (Step.in_place(*found, end.head) for found in with_states(state, partial, who))
        elif start.head == end.head and start.place <= end.place:
            story = self._story_between(start.place, end, opener)
            milestone = milestone_before(min(start.place[0], end.head))
            state = story.opening(milestone)
            if who:
                state.characters = {key: one for key, one in state.characters.items() if key == who}
            placed = story.between((milestone + 1,), end, [who] if who else None)
            # Entries before `start` are only folded, since copying the state for each step is most of the cost.
            for is_wanted, run in groupby(placed, lambda one: one.place >= start.place):
                if is_wanted:
                    yield from (Step.in_place(*one, end.head) for one in with_states(state, fold(state, run, who), who))
                else:
                    deque(fold(state, run, who), 0)
                    state.gone.clear()

    def _story_between(self, start: Place, end: Point, opener: Opener | None) -> Story:
        """Open a story that covers every stretch from the place `start` to the point `end`."""
        last = min(end.place[0], end.head)
        return (opener or self.story_around)([*range(min(start[0], last), last, MILESTONE), last], end.head)

    def corrected(self, entry: Entry, story: Story) -> CorrectedEntry:
        """Return an entry as corrected in `story`. A held entry has the events that its open scene decides for it."""
        corrected = story.amendments.corrected(entry)
        scene = self.present().past_scene(entry.held_in) if corrected.status == "held" else None
        held = self.scene(scene).at(entry.place) if scene else None
        return replace(corrected, events=held.events) if held and held.entry.number == entry.number else corrected

    def steps_of(self, entry: Entry, head: int, opener: Opener) -> list[Step]:
        """Return an entry's step in its place in the story, or one step for each part of a jump.

        The entry is read as corrected up to `head`. If it does not stand there, it is read as it last stood.
        """
        numbers, place = (entry.number, entry.place[0]), entry.place
        last = opener(numbers, head).amendments.last_stood(entry, head)
        if last is None:
            return list(self.steps(Point.now(entry.number - 1), Point.now(entry.number)))
        story = opener(numbers, last)
        if story.amendments.status(entry.number) != "held":
            stretch = story.stretch(place[0], whole=False)
        elif last == self.head and (scene := self.present().past_scene(entry.held_in)):
            stretch = self.scene(scene)
        else:
            stretch = story.scene(entry.held_in, place)
        # A jump's later parts lie inside it, among the entries that cut it.
        found = stretch.steps(place, just_after(place), last)
        return [step for step in found if step.corrected.entry.number == entry.number]


def first_to_reach(timeline: Timeline, reached: Callable[[Clock], bool]) -> Step | None:
    """Return the first step of the story after which `reached(clock)` is true, or None if it is not true yet.

    This is a binary search, so `reached` must stay true once it is.
    """
    if not reached(timeline.present().clock):
        return None
    # Go back in growing strides, so that finding a recent night reads only recent corrections.
    back, head = 0, timeline.head
    while True:
        past = timeline.story(max(1, head - back))
        if not past.start or not reached(past.opening(past.start).clock):
            break
        back = back * 16 + MILESTONE
    later = range(past.start + MILESTONE, head, MILESTONE)
    milestone = past.start + MILESTONE * bisect_left(later, True, key=lambda at: reached(past.opening(at).clock))
    steps = past.stretch(milestone + 1).steps((), (head + 1,), head)
    return next((step for step in steps if reached(step.after.clock)), None)


def passage_past(timeline: Timeline, date: datetime.date, too_early: str = "Give a later night.") -> Step | None:
    """Return the step in which time passes beyond `date`, or None if `date` is tonight.

    Raises `Refusal` for a date outside the chronicle, with `too_early` as the remedy if it is before the first night.
    """
    first, last = timeline.opening().clock.date, timeline.present().clock.date
    if not first <= date <= last:
        cause = f"{date} is outside the chronicle, which runs from {first} to {last}."
        raise Refusal(cause, "outside_the_chronicle", too_early if date < first else "")
    return first_to_reach(timeline, lambda clock: clock.date > date)


def point_of(timeline: Timeline, at: int | datetime.date, *, as_seen: bool) -> Point:
    """Return the point just after the entry `at`, or at the end of the night `at`, as seen or as corrected.

    For a night inside a jump, the jump's first nights are decided again.
    """
    if type(at) is int:
        place = timeline.entry(at).place
        return Point.now(at) if as_seen else Point(just_after(place), timeline.head)
    if type(at) is not datetime.date:
        raise BadInput("A point in the chronicle is an entry's number, or a date with no time.", "bad_value")
    if (passage := passage_past(timeline, at)) is None:
        return Point.now(timeline.head)
    jump, point, before = passage.corrected, passage.start, passage.before
    if as_seen:
        point, entry = Point.seen_before(jump.entry.place), timeline.entry(jump.place[0])
        # A back-dated passage of time was never seen at this point, so there are no first nights to play.
        if point.head == entry.number:
            return point
        jump, before = CorrectedEntry(entry, "stands", entry.events), timeline.seen_at(point.head)
    return Point(point.place, point.head, partial=first_nights(jump, (at - before.clock.date).days, before))
