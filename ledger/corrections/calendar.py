"""Finding a night in the corrected story, from the entries alone."""

import datetime
from bisect import bisect_left
from collections.abc import Callable

from msgspec import Struct

from vitae_ledger.ledger.corrections.amendments import CorrectedEntry
from vitae_ledger.ledger.corrections.as_corrected import AsCorrected, state_before
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.rewriting.side_by_side import length_of
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import MILESTONE
from vitae_ledger.ledger.format.places import Place
from vitae_ledger.ledger.rules.events import evolve
from vitae_ledger.ledger.rules.hearing import decide
from vitae_ledger.ledger.rules.state import Clock, State
from vitae_ledger.ledger.rules.time.dusk import Passage

# Gives the corrected story from an entry on.
Opener = Callable[[AsSeen, int], AsCorrected]


class Night(Struct, frozen=True):
    """The end of one night: all that is before `place`, as corrected up to `head`, and then `partial`."""

    state: State
    place: Place
    head: int
    # Inside a jump: the part at `place`, with only what happens up to that night.
    partial: CorrectedEntry | None = None


def first_to_reach(
    history: AsSeen, reached: Callable[[Clock], bool], since: Opener = AsCorrected
) -> tuple[Clock, CorrectedEntry] | None:
    """The first entry after which the clock has `reached` a point that it never leaves, and the clock before it."""
    if not reached(history.present().clock):
        return None
    # Backwards in growing steps, so that a recent night reads only recent corrections.
    back = 0
    while True:
        past = since(history, max(1, history.head - back))
        if not past.start or not reached(past.state_at(past.start).clock):
            break
        back = back * 16 + MILESTONE
    later = range(past.start + MILESTONE, history.head, MILESTONE)
    milestone = past.start + MILESTONE * bisect_left(later, True, key=lambda at: reached(past.state_at(at).clock))
    state = past.state_at(milestone)
    for corrected in past.stretch(milestone, with_reviews=False):
        before = state.clock
        if reached(evolve(state, corrected.happened).clock):
            return before, corrected
    return None


def passage_past(
    history: AsSeen, date: datetime.date, since: Opener = AsCorrected
) -> tuple[CorrectedEntry, int] | None:
    """The passing of time that ends this night, and how many of its nights lead up to it. None for tonight."""
    first, last = history.opening().clock.date, history.present().clock.date
    if not first <= date <= last:
        raise Refusal(f"{date} is outside the chronicle, which runs from {first} to {last}.", "outside_the_chronicle")
    found = first_to_reach(history, lambda clock: clock.date > date, since)
    return found and (found[1], (date - found[0].date).days)


def night_of(history: AsSeen, date: datetime.date, *, as_seen: bool = False, with_retired: bool = False) -> Night:
    """The one read that decides: inside a jump, its first nights, under the rules of the time."""
    passage, _ = passage_past(history, date) or (None, 0)
    head = history.head
    place = passage.place if passage else (head + 1,)
    if passage and as_seen:
        # A passage that was put in afterwards was never on the table.
        head = place[0] - (len(passage.entry.place) == 1)
        entry = history.entry(place[0])
        place, passage = (head + 1,), CorrectedEntry(entry, "stands", entry.events) if head < entry.number else None
    state = state_before(history, place, head, with_retired=with_retired)
    if passage is None or not isinstance(action := passage.entry.action, Passage):
        return Night(state, place, head)
    nights = (date - state.clock.date).days
    if not 0 < nights < length_of(passage.events)[0]:
        return Night(state, place, head)
    events = tuple(decide(state, action.part(nights), passage.entry.added))
    partial = CorrectedEntry(passage.entry, "stands", events, passage.place, passage.part)
    return Night(evolve(state, events), place, head, partial)
