"""Finding the place for an entry that is put into the past."""

import datetime
from bisect import bisect_left, bisect_right

from msgspec import Struct

from vitae_ledger.ledger.corrections.making.selection import held_in
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.places import Place, between, group_of, in_jump, night_in
from vitae_ledger.ledger.timeline.amendments import by_place
from vitae_ledger.ledger.timeline.calendar import passage_past
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.ledger.timeline.timeline import Timeline

_TOO_EARLY = "Give a later night. For what an older past has left on someone, use `adjust`, `torpor {since}` or `note`."


class Placing(Struct, frozen=True):
    """Where in the story an action goes. By default, at its end."""

    replace: int | None = None
    after: int | None = None
    on: datetime.date | None = None
    same_dice: bool = False  # With `replace`: the rolls are those of the entry that is replaced.
    scene: str = ""  # The side scene that it is in, by its title.
    before: int | None = None  # The entry that ends a turn, for an approval that goes into that turn.


def place_after(timeline: Timeline, anchor: Entry) -> Place:
    """Past all that was put after this entry before, each with its own followers.

    In a scene that is open in the past it is the very next place, so that nothing from outside comes into the scene.
    """
    amendments = timeline.story(anchor.place[0]).amendments
    group = amendments.groups.get(group_of(anchor.place), [])

    def follows(entry: Entry) -> bool:
        parent = amendments.entries.get(entry.after)
        return parent is not None and parent.place >= anchor.place

    end = bisect_right(group, anchor.place, key=by_place) if anchor.place[1:] else len(group)
    while end < len(group) and follows(group[end]) and not held_in(timeline, anchor):
        end += 1
    return between(group[end - 1].place if end else anchor.place, group[end].place if end < len(group) else None)


def place_on(timeline: Timeline, date: datetime.date) -> tuple[Place, int] | None:
    """The place at the end of a night, and the entry that it follows. None for tonight."""
    if (passage := passage_past(timeline, date, _TOO_EARLY)) is None:
        return None
    jump = passage.corrected.entry
    if nights := (date - passage.before.clock.date).days + passage.corrected.part:
        night = night_in(jump.place, nights)
        inside = timeline.story(jump.place[0]).amendments.groups.get(night)
        return between(inside[-1].place if inside else night, None), jump.number
    return place_before(timeline, jump)


def place_before(timeline: Timeline, following: Entry) -> tuple[Place, int]:
    """Just before an entry that ends a night or a turn, and the entry that it then follows."""
    top = Point.seen_before(following.place).head
    while (entry := timeline.story(top).entry(top)).place != (top,):
        top -= 1
    start = group_of(following.place) if in_jump(following.place)[1] else (top,)
    group = timeline.story(top).amendments.groups.get(start, [])
    end = bisect_left(group, following.place, key=by_place)
    before, number = (group[end - 1].place, group[end - 1].number) if end else (start, entry.number)
    return between(before, group[end].place if end < len(group) else None), number
