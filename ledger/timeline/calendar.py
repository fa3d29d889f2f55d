"""Finding a night, a game session or an entry's moment on the timeline."""

import datetime
from bisect import bisect_left
from collections.abc import Callable

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import MILESTONE
from vitae_ledger.ledger.format.places import just_after
from vitae_ledger.ledger.rules.state import Clock
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.steps import Point, Step
from vitae_ledger.ledger.timeline.story import first_nights
from vitae_ledger.ledger.timeline.timeline import Timeline


def first_to_reach(timeline: Timeline, reached: Callable[[Clock], bool]) -> Step | None:
    """The first step after which the clock has `reached` a point that it never leaves."""
    if not reached(timeline.present().clock):
        return None
    # Backwards in growing steps, so that a recent night reads only recent corrections.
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
    """The passing of time that ends this night. None for tonight. `too_early` is the remedy before the first night."""
    first, last = timeline.opening().clock.date, timeline.present().clock.date
    if not first <= date <= last:
        cause = f"{date} is outside the chronicle, which runs from {first} to {last}."
        raise Refusal(cause, "outside_the_chronicle", too_early if date < first else "")
    return first_to_reach(timeline, lambda clock: clock.date > date)


def point_of(timeline: Timeline, at: int | datetime.date, *, as_seen: bool) -> Point:
    """Just after an entry, or at the end of a night. Inside a jump, that decides its first nights."""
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
        # A passage that was put in afterwards was never on the table.
        if point.head == entry.number:
            return point
        jump, before = CorrectedEntry(entry, "stands", entry.events), timeline.seen_at(point.head)
    return Point(point.place, point.head, partial=first_nights(jump, (at - before.clock.date).days, before))
