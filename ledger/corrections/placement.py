"""Finds the place in the story for an entry that is put into the past."""

import datetime
from bisect import bisect_left, bisect_right

from msgspec import Struct

from vitae_ledger.ledger.corrections.past_scenes import open_scene_of
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.places import Place, between, group_of, in_jump, night_in
from vitae_ledger.ledger.rules.state import PastScene
from vitae_ledger.ledger.timeline.amendments import by_place
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.ledger.timeline.timeline import Timeline, passage_past

_TOO_EARLY = "Give a later night. For what an older past has left on someone, use `adjust`, `torpor {since}` or `note`."


class Placement(Struct, frozen=True):
    """Where in the story an action is asked to go. By default it goes at the end."""

    replace: int | None = None
    after: int | None = None
    on: datetime.date | None = None
    same_dice: bool = False  # With `replace`: reuse the replaced entry's dice.
    scene: str = ""  # The title of the action's side scene.
    before: int | None = None  # The entry that ends a turn, for an approval that goes into that turn.


AT_THE_END = Placement()


def place_after(timeline: Timeline, anchor: Entry) -> Place:
    """Return a new place after `anchor`, and after every entry already put after it, directly or in a chain.

    Inside an open scene in the past it is the very next place, so that no outside entry falls within the scene.
    """
    amendments = timeline.story(anchor.place[0]).amendments
    group = amendments.groups.get(group_of(anchor.place), [])

    def follows(entry: Entry) -> bool:
        parent = amendments.entries.get(entry.after)
        return parent is not None and parent.place >= anchor.place

    end = bisect_right(group, anchor.place, key=by_place) if anchor.place[1:] else len(group)
    while end < len(group) and follows(group[end]) and not open_scene_of(timeline, anchor):
        end += 1
    return between(group[end - 1].place if end else anchor.place, group[end].place if end < len(group) else None)


def place_on(timeline: Timeline, date: datetime.date) -> tuple[Place, int] | None:
    """Return a new place at the end of a night, and the number of the entry that it follows.

    Returns None for tonight.
    """
    if (passage := passage_past(timeline, date, _TOO_EARLY)) is None:
        return None
    jump = passage.corrected.entry
    if nights := (date - passage.before.clock.date).days + passage.corrected.part:
        night = night_in(jump.place, nights)
        inside = timeline.story(jump.place[0]).amendments.groups.get(night)
        return between(inside[-1].place if inside else night, None), jump.number
    return place_before(timeline, jump)


def place_before(timeline: Timeline, following: Entry) -> tuple[Place, int]:
    """Return a new place just before `following`, and the number of the entry that the place follows.

    `following` is an entry that ends a night or a turn.
    """
    top = Point.seen_before(following.place).head
    while (entry := timeline.story(top).entry(top)).place != (top,):
        top -= 1
    start = group_of(following.place) if in_jump(following.place)[1] else (top,)
    group = timeline.story(top).amendments.groups.get(start, [])
    end = bisect_left(group, following.place, key=by_place)
    before, number = (group[end - 1].place, group[end - 1].number) if end else (start, entry.number)
    return between(before, group[end].place if end < len(group) else None), number


def place_at_scene_end(timeline: Timeline, scene: PastScene) -> tuple[Place, int]:
    """Return a new place at the end of a scene in the past, and the number of the entry that it follows."""
    past = timeline.story_of(scene)
    entries = past.amendments.held.get(scene.id, [])
    if entries and entries[0].place != scene.place:
        # The scene ends at the entry that left it in the past, even if it was once continued from a later entry.
        entries = [entry for entry in entries if entry.place < scene.place]
    if entries:
        return place_after(timeline, entries[-1]), entries[-1].number
    left_it_open = past.stretch(scene.place[0]).at(scene.place)
    assert left_it_open
    return place_before(timeline, left_it_open.entry)
