"""Following one character through the story."""

import datetime
from collections.abc import Iterator

from msgspec import Struct

from vitae_ledger.ledger.corrections.amendments import CorrectedEntry
from vitae_ledger.ledger.corrections.as_corrected import AsCorrected
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.format.entries import MILESTONE, Entry, Place
from vitae_ledger.ledger.rules.events import evolve
from vitae_ledger.ledger.rules.state import Character, State
from vitae_ledger.ledger.rules.wounds.living import vitae_nights_left
from vitae_ledger.visibility.facts import Point


class Change(Struct, frozen=True):
    entry: Entry
    date: datetime.date
    before: Character | None
    after: Character | None


def as_corrected(story: AsCorrected, who: str, start: Place, end: Point) -> Iterator[Change]:
    """Each entry from `start` that changes them. Other characters' own entries are not even read."""
    state = _alone(story, who)
    for corrected in _up_to(story, who, end):
        before = state.characters.get(who)
        evolve(state, (event for event in corrected.happened if event.who in (who, "")))
        if (after := state.characters.get(who)) is not before and corrected.place >= start:
            yield Change(corrected.entry, state.clock.date, before, after)


def out_of_vitae(story: AsCorrected, who: str, start: Place, end: Point) -> datetime.date | None:
    """The first night from `start` on which a ghoul's pool is empty, or they are a ghoul no longer."""
    state = _alone(story, who)
    for corrected in _up_to(story, who, end):
        before, night = state.characters.get(who), state.clock.date
        left = vitae_nights_left(state.rules, before) if before else None
        evolve(state, (event for event in corrected.happened if event.who in (who, "")))
        ghoul = state.characters.get(who)
        if corrected.place >= start and not (ghoul and ghoul.blood and not ghoul.vampire):
            # In a jump, it ran out on the way.
            return min(state.clock.date, night + datetime.timedelta(left)) if left else state.clock.date
    return None


def _alone(story: AsCorrected, who: str) -> State:
    whole = story.state_at(story.start)
    return State(whole.clock, whole.rules, {key: c for key, c in whole.characters.items() if key == who})


def _up_to(story: AsCorrected, who: str, end: Point) -> Iterator[CorrectedEntry]:
    for milestone in range(story.start, story.last, MILESTONE):
        yield from (corrected for corrected in story.stretch(milestone, [who]) if corrected.place < end.place)
    if end.partial:
        yield end.partial


def as_seen(history: AsSeen, who: str, after: int, upto: int, partial: CorrectedEntry | None) -> Iterator[Change]:
    """Likewise, as it was announced, with each correction on the night that it was made."""
    state = history.seen_at(after)
    before = state.characters.get(who)
    for entry in history.walk(state, after, upto):
        if (now := state.characters.get(who)) is not before:
            yield Change(entry, state.clock.date, before, now)
        before = now
    if partial:
        evolve(state, partial.happened)
        yield Change(partial.entry, state.clock.date, before, state.characters.get(who))
