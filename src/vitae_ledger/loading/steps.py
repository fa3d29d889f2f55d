"""The state on each side of an entry, for a viewer who gets what it changed and not its events."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import groupby, takewhile

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.amendments import Amendments, CorrectedEntry, by_place
from vitae_ledger.ledger.corrections.as_corrected import AsCorrected
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.cache import StoryCache
from vitae_ledger.ledger.corrections.making.past_scenes import state_before
from vitae_ledger.ledger.corrections.rewriting.side_by_side import hear
from vitae_ledger.ledger.format.entries import Entry, Place, in_order, milestone_before
from vitae_ledger.ledger.format.places import just_after, next_to
from vitae_ledger.ledger.rules.events import evolve
from vitae_ledger.ledger.rules.reviews import Review
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.visibility.facts import Point, Step

Walk = Iterator[tuple[CorrectedEntry, Step]]


def step_as_seen(entry: Entry, before: State, after: State) -> Step:
    return Step(before, after, Point.now(entry.number - 1), Point.now(entry.number), corrects=bool(entry.correction))


def step_in_place(place: Place, before: State, after: State, head: int) -> Step:
    return Step(before, after, Point(place, head), Point(next_to(place), head))


def walk_as_corrected(story: AsCorrected, start: Place, end: Place | None) -> tuple[State, Walk]:
    """The state before `start`, and each entry of the story from there."""
    state = story.state_before(start)
    opening = state.copy()

    def steps() -> Walk:
        before = opening
        for corrected in story.walk(state, end, since=start):
            if corrected.status == "stands" and not isinstance(corrected.entry.action, Review):
                after = _copied(state)
                yield corrected, step_in_place(corrected.place, before, after, story.head)
                before = after

    return opening, steps()


def walk_as_seen(history: AsSeen, after: int, upto: int) -> tuple[State, Walk]:
    """The state after entry `after`, and each entry as it was announced from there."""
    state = history.seen_at(after)
    opening = state.copy()

    def steps() -> Walk:
        before = opening
        for entry in history.walk(state, after, upto):
            now = _copied(state)
            yield CorrectedEntry(entry, "stands", entry.events), step_as_seen(entry, before, now)
            before = now

    return opening, steps()


def _copied(state: State) -> State:
    """The copy also holds those who have just left."""
    copy = state.copy()
    copy.gone, state.gone = state.gone, {}
    return copy


def entries_between(history: AsSeen, start: Place, end: Place | None) -> tuple[int, int]:
    """The number before the first, and the last. A session that was put in afterwards follows the entry before it."""
    return _number_before(start), history.head if end is None else _number_before(end)


def _number_before(place: Place) -> int:
    return place[0] - 1 if len(place) == 1 else place[0]


def _narrowed(step: Step) -> Step:
    """Without those whom it leaves alone, since thousands of steps can be held at once."""
    changed = step.changed()
    before = replace(step.before, characters={who: was for who, was, _ in changed if was})
    return replace(
        step, before=before, after=replace(step.after, characters={who: now for who, _, now in changed if now})
    )


def as_seen(history: AsSeen, numbers: Collection[int]) -> Iterator[tuple[int, Step]]:
    wanted = set(numbers)
    for _, run in groupby(sorted(wanted), key=milestone_before):
        near = list(run)
        for corrected, step in walk_as_seen(history, near[0] - 1, near[-1])[1]:
            if corrected.entry.number in wanted:
                yield corrected.entry.number, _narrowed(step)


def in_place(
    history: AsSeen, entries: Collection[Entry], story_of: Callable[[Collection[Entry], int], StoryCache]
) -> Iterator[tuple[int, Step]]:
    """Each in the story as it stands, or as it stood until that entry left it."""
    amendments, by_head = story_of(entries, history.head).amendments, defaultdict[int | None, list[Entry]](list)
    for entry in entries:
        by_head[_last_stood(entry, amendments, history.head)].append(entry)
    for head, alike in by_head.items():
        yield from _walked(story_of(alike, head), alike) if head else as_seen(history, [e.number for e in alike])


def _last_stood(entry: Entry, amendments: Amendments, head: int) -> int | None:
    """None where that was just as it was announced."""
    if amendments.status(entry.number) in ("stands", "held"):
        return head
    revisions = amendments.revisions[entry.number]
    standing = [index for index, (_, revision) in enumerate(revisions) if revision.status in ("stands", "held")]
    if not standing and not entry.put_at:
        return None
    return revisions[standing[-1] + 1 if standing else 0][0].number - 1


def _walked(story: StoryCache, entries: Iterable[Entry]) -> Iterator[tuple[int, Step]]:
    held = {entry.number: entry for entry in entries if story.amendments.status(entry.number) == "held"}
    for scene in {story.versions(entry)[0].held_in for entry in held.values()}:
        yield from (found for found in _walked_in_the_past(story, scene) if found[0] in held)
    for entry in sorted((entry for entry in entries if entry.number not in held), key=by_place):
        stretch, place = story.opened(milestone_before(entry.place[0])), entry.place
        # A jump's later parts lie inside it, among the entries that cut it.
        for part in takewhile(lambda one: one.place < just_after(place), stretch.since(place)):  # noqa: B023
            if part.entry.number == entry.number:
                before = stretch.state_before(part.place)
                after = evolve(before.copy(), part.happened)
                yield entry.number, _narrowed(step_in_place(part.place, before, after, story.head))


def _walked_in_the_past(story: StoryCache, scene: str) -> Iterator[tuple[int, Step]]:
    firsts = story.amendments.held[scene]
    state = state_before(story, firsts[0].place)
    for held in (story.amendments.first_part(version) for first in firsts for version in story.versions(first)):
        if held.status == "held":
            # Afresh, since the story before it may have been corrected after its events were stored.
            heard = hear(state, held.entry.action, held.entry.added)
            before, state = state, evolve(state.copy(), () if isinstance(heard, str) else in_order(heard))
            yield held.entry.number, _narrowed(step_in_place(held.place, before, state, story.head))
