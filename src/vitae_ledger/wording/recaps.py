"""Assembling a recap: what a Storyteller says at the start of the next game, in a few short lines.

The happenings that it is made from have already been redacted for the viewer.
"""

import datetime
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import partial

from msgspec import Struct

from vitae_ledger.answers.replays import Recap, RecapLine, Tally
from vitae_ledger.ledger.prose import in_turn
from vitae_ledger.visibility.happenings import Happening, Plight
from vitae_ledger.wording.dates import date_in_words
from vitae_ledger.wording.recap_episodes import (
    MINOR,
    Episode,
    by_gravity,
    gravity,
    group_into_episodes,
    keep_gravest,
    start_of_jump,
)
from vitae_ledger.wording.recap_phrases import (
    LONGEST_LINE,
    LONGEST_TITLE,
    WORDS,
    RecapNamer,
    as_sentence,
    clipped,
    closing_text,
    episode_text,
    note_text,
    number_in_words,
    omitted_text,
    overturned_text,
    plight_phrase,
    plural_verb,
    time_span,
    when_in_words,
)

LINES_OF_A_SESSION, LINES_OF_A_RANGE = 12, 30
_MOST_NAMES = 6
_ROOM_FOR_A_DATE = 24


class RecapScope(Struct, frozen=True):
    """What a recap covers, for its heading and its length."""

    chronicle: str
    # Like "game session 3".
    name: str
    is_a_range: bool
    as_seen: bool = False
    session_title: str = ""


def recap(scope: RecapScope, happenings: Sequence[Happening], plights: Sequence[Plight], tally: list[Tally]) -> Recap:
    """Return a recap: a line for each of the gravest episodes, a count of the others, and how characters are left."""
    episodes = group_into_episodes(happenings)
    room = (LINES_OF_A_RANGE if scope.is_a_range else LINES_OF_A_SESSION) - bool(plights)
    likely = set(by_gravity(episodes)[:room])
    episodes = [
        part for index, one in enumerate(episodes) for part in (_split_to_fit(one, room) if index in likely else [one])
    ]
    kept, dropped = keep_gravest(episodes, room if len(episodes) <= room else room - 1)
    people = (who for episode in kept for one in episode.happenings() for who in (one.who, one.other) if who)
    namer, lines = RecapNamer([*people, *(plight.who for plight in plights)]), []
    opening = None if scope.is_a_range else next(filter(_is_on_a_night, happenings), None)
    night = opening.date - datetime.timedelta(opening.amount if opening.kind == "time" else 0) if opening else None
    for episode in kept:
        first = episode.first
        when = when_in_words(night, first.date) if _is_on_a_night(first) and first.kind not in ("time", "note") else ""
        if first.kind == "time":
            # Count from the last night that the recap named, so that the nights of its lines add up.
            start, night = min(night or first.date, start_of_jump(episode)), episode.deeds[-1].date
            text = as_sentence(f"{time_span(start, night)} passed")
        else:
            text, night = _first_that_fits(namer, _wordings(namer, episode, when)), first.date if when else night
        lines.append(RecapLine(text, sorted(episode.entries())))
    if dropped:
        rest = [one for episode in dropped for one in _worth_counting(episode)]
        wordings = (partial(omitted_text, rest, kinds) for kinds in range(len(WORDS), 0, -1))
        lines.append(
            RecapLine(_first_that_fits(namer, wordings), sorted({n for one in dropped for n in one.entries()}))
        )
    if plights:
        lines.append(RecapLine(_first_that_fits(namer, _closing_wordings(namer, plights)), []))
    return Recap(_heading(scope), lines, tally)


def _is_on_a_night(happening: Happening) -> bool:
    """Return whether a happening's date is in the story's sequence, unlike a correction, flashback or old torpor."""
    return happening.kind not in ("overturned", "flashback", "long asleep") and not happening.turned_out


def _split_to_fit(episode: Episode, most: int) -> Iterator[Episode]:
    """Yield an episode in up to `most` parts that each fit a line, so that a long fight loses none of its dead."""
    blows, deeds, first = episode.blows, episode.deeds, episode.first
    lead = " " * (_ROOM_FOR_A_DATE + len(clipped(first.setting.title, LONGEST_TITLE) if first.setting else ""))
    namer = RecapNamer(who for one in episode.happenings() for who in (one.who, one.other) if who)

    def is_too_long(count: int) -> bool:
        return (
            len(episode_text(copy(namer), lead if blows else "", blows, deeds[:count], [], _MOST_NAMES)) > LONGEST_LINE
        )

    for _ in range(most - 1 if first.setting else 0):
        if not (deeds and is_too_long(len(deeds))):
            break
        count = max(bisect_left(range(1, len(deeds)), True, key=is_too_long), not blows)
        # One blow's fates stay together, if they can.
        while (
            count > 1
            and deeds[count:]
            and (deeds[count].entry, deeds[count].who) == (deeds[count - 1].entry, deeds[count - 1].who)
        ):
            count -= 1
        # Word this part for its side effect: it introduces its people, whose names are shorter in the next part.
        episode_text(namer, "", blows, deeds[:count], [], _MOST_NAMES)
        yield Episode(deeds[:count], blows, episode.gravity() if blows else MINOR)
        blows, deeds = [], deeds[count:]
    if blows or deeds:
        yield Episode(deeds, blows)


def _heading(scope: RecapScope) -> str:
    title = f": {scope.session_title}" if scope.session_title and not scope.is_a_range else ""
    as_seen = ", as the table saw it" if scope.as_seen else ""
    return f"Previously, in {scope.chronicle} ({scope.name}{title}{as_seen})"


def _first_that_fits(namer: RecapNamer, wordings: Iterable[Callable[[], str]]) -> str:
    """Return the first wording that fits a line, or else the last, clipped. Only that one introduces anyone."""
    introduced, text = namer.introduced, ""
    for wording in wordings:
        namer.introduced = introduced
        if len(text := wording()) <= LONGEST_LINE:
            break
    return clipped(text, LONGEST_LINE)


def _wordings(namer: RecapNamer, episode: Episode, when: str) -> Iterator[Callable[[], str]]:
    """Yield functions that word an episode, from the fullest wording to the shortest."""
    first = episode.first
    if first.kind == "note":
        yield partial(note_text, namer, first)
        return
    if first.kind == "overturned":
        yield from (partial(overturned_text, namer, first, most) for most in (4, 1))
        return
    title = clipped(first.setting.title, LONGEST_TITLE) if episode.blows and first.setting else ""
    leads = [f"{title}, {when}: " if title and when else f"{title}: " if title else "", f"{when}, " if when else ""]
    if first.kind == "flashback":
        past = f"in a flashback to {date_in_words(first.date)}"
        leads = [f"{past} ({clipped(first.text, LONGEST_TITLE)}), " if first.text else "", f"{past}, "]
        inner = [one for one in group_into_episodes(first.inside) if one.first.kind != "time"]
        episode = Episode([deed for one in inner for deed in one.deeds], [b for one in inner for b in one.blows])
        if not (episode.blows or any(WORDS[deed.kind][0] for deed in episode.deeds)):
            notes = "".join(f" {as_sentence(deed.text)}" for deed in episode.deeds)
            yield (
                lambda: as_sentence("there was" + (leads[0] or leads[1]).removeprefix("in").removesuffix(", ")) + notes
            )
            return
    leads = [leads[0] or leads[1], leads[1]]
    deeds = episode.deeds
    for lead, most in (leads[0], _MOST_NAMES), (leads[1], _MOST_NAMES), (leads[1], 3):
        yield partial(episode_text, namer, lead, episode.blows, deeds, [], most)
    ranked, keep = sorted(range(len(deeds)), key=lambda index: (gravity(deeds[index]), index), reverse=True), len(deeds)
    while keep > 1:
        keep = keep - 1 if keep < _MOST_NAMES * 2 else keep * 2 // 3
        kept, rest = ([deeds[index] for index in sorted(part)] for part in (ranked[:keep], ranked[keep:]))
        yield partial(episode_text, namer, leads[1], episode.blows, kept, rest, 3)
    kept, rest = ([deeds[index] for index in part] for part in (ranked[:1], ranked[1:]))
    yield partial(episode_text, namer, "", episode.blows, kept, rest, 1, 2)
    yield partial(
        episode_text, namer, "there was a fight, and " if episode.blows and kept else "", [], kept, rest, 1, 1
    )
    yield partial(episode_text, namer, "", episode.blows, kept, [], 1)


def _worth_counting(episode: Episode) -> list[Happening]:
    """Return the happenings to count for an episode that is left out. A whole fight's blows count as one."""
    if episode.first.kind == "time":
        return [episode.first]
    fight = [Happening("blow", episode.first.entry, episode.first.date)] if episode.blows else []
    return [*fight, *episode.deeds, *(one for deed in episode.deeds for one in deed.inside if gravity(one) > MINOR)]


def _closing_wordings(namer: RecapNamer, plights: Sequence[Plight]) -> Iterator[Callable[[], str]]:
    """Yield functions that word how the characters are left, from the fullest wording to the shortest."""
    yield partial(closing_text, namer, [(one.who, plight_phrase(one)) for one in plights], _MOST_NAMES)
    roughly = [
        (one.who, words)
        for words, applies in (
            ("is staked", lambda one: one.staked),
            ("is in torpor", lambda one: one.asleep),
            ("is badly hurt", lambda one: one.level and not one.asleep),
            ("is hungry", lambda one: one.hungry and not one.asleep),
        )
        for one in filter(applies, plights)
    ]
    yield from (partial(closing_text, namer, roughly, most) for most in range(_MOST_NAMES, 0, -1))
    counts = Counter(words for _, words in roughly)
    clauses = [f"{number_in_words(n)} {words if n == 1 else plural_verb(words)}" for words, n in counts.items()]
    yield lambda: as_sentence(in_turn(clauses))


Stretch = RecapScope  # FORWARD
