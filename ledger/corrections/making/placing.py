"""Finding the place for an entry that is put into the past."""

import datetime
from bisect import bisect_left, bisect_right

from msgspec import Struct

from vitae_ledger.ledger.corrections.amendments import by_place
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.cache import cached
from vitae_ledger.ledger.corrections.calendar import passage_past
from vitae_ledger.ledger.corrections.making.selection import held_in
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.places import Place, between, group_of, night_in


class Placing(Struct, frozen=True):
    """Where in the story an action goes. By default, at its end."""

    replace: int | None = None
    after: int | None = None
    on: datetime.date | None = None
    same_dice: bool = False  # With `replace`: the rolls are those of the entry that is replaced.
    scene: str = ""  # The side scene that it is in, by its title.


def place_after(history: AsSeen, anchor: Entry) -> Place:
    """Past all that was put after this entry before, each with its own followers.

    In a scene that is open in the past it is the very next place, so that nothing from outside comes into the scene.
    """
    amendments = cached(history, anchor.place[0]).amendments
    group = amendments.groups.get(group_of(anchor.place), [])

    def follows(entry: Entry) -> bool:
        parent = amendments.entries.get(entry.after)
        return parent is not None and parent.place >= anchor.place

    end = bisect_right(group, anchor.place, key=by_place) if anchor.place[1:] else len(group)
    while end < len(group) and follows(group[end]) and not held_in(history, anchor):
        end += 1
    return between(group[end - 1].place if end else anchor.place, group[end].place if end < len(group) else None)


def place_on(history: AsSeen, date: datetime.date) -> tuple[Place, int] | None:
    """The place at the end of a night, and the entry that it follows. None for tonight."""
    if (found := passage_past(history, date, cached)) is None:
        return None
    passage, nights = found
    jump = passage.entry
    if nights := nights + passage.part:
        night = night_in(jump.place, nights)
        inside = cached(history, jump.place[0]).amendments.groups.get(night)
        return between(inside[-1].place if inside else night, None), jump.number
    return place_before(history, jump)


def place_before(history: AsSeen, jump: Entry) -> tuple[Place, int]:
    """Just before an entry that moves time on, and the entry that it then follows."""
    top = jump.place[0] - (len(jump.place) == 1)
    while (entry := cached(history, top).entry(top)).place != (top,):
        top -= 1
    group = cached(history, top).amendments.groups.get((top,), [])
    end = bisect_left(group, jump.place, key=by_place)
    before = group[end - 1] if end else entry
    return between(before.place, group[end].place if end < len(group) else None), before.number
