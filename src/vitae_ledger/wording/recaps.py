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
from vitae_ledger.visibility.seen import ClosingCondition, Happening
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
    closing_phrase,
    closing_text,
    episode_text,
    note_text,
    number_in_words,
    omitted_text,
    overturned_text,
    plural_verb,
    time_span,
    when_in_words,
)

LINES_OF_A_SESSION, LINES_OF_A_RANGE = 12, 30
_MOST_NAMES = 6
_ROOM_FOR_A_DATE = 24
# One way to word a line. It is a function, since calling it introduces people to the namer.
_Wording = Callable[[], str]


class RecapScope(Struct, frozen=True):
    """What a recap covers, for its heading and its length."""

    chronicle: str
    # Like "game session 3".
    name: str
    is_a_range: bool
    as_seen: bool = False
    session_title: str = ""


def recap(
    scope: RecapScope, happenings: Sequence[Happening], conditions: Sequence[ClosingCondition], tally: list[Tally]
) -> Recap:
    """Return a recap: a line for each of the gravest episodes, a count of the others, and how characters are left.

    `conditions` are the bad states, such as torpor, that characters are in at the end.
    """
    room = (LINES_OF_A_RANGE if scope.is_a_range else LINES_OF_A_SESSION) - bool(conditions)
    kept, dropped = _choose(group_into_episodes(happenings), room)
    people = [who for episode in kept for who in episode.people()]
    namer = RecapNamer([*people, *(condition.who for condition in conditions)])
    lines = list(_episode_lines(namer, kept, None if scope.is_a_range else _opening_night(happenings)))
    if dropped:
        lines.append(_omitted_line(namer, dropped))
    if conditions:
        lines.append(RecapLine(_first_that_fits(namer, _closing_wordings(namer, conditions)), []))
    return Recap(_heading(scope), lines, tally)


def _choose(episodes: list[Episode], room: int) -> tuple[list[Episode], list[Episode]]:
    """Return the episodes that get one of the `room` lines, split to fit, and the episodes that are left out."""
    # Only an episode that is grave enough to get a line is split.
    likely = set(by_gravity(episodes)[:room])
    parts: list[Episode] = []
    for index, episode in enumerate(episodes):
        parts += _split_to_fit(episode, room) if index in likely else [episode]
    # Where any are left out, one line goes to counting them.
    return keep_gravest(parts, room if len(parts) <= room else room - 1)


def _opening_night(happenings: Sequence[Happening]) -> datetime.date | None:
    """Return the night on which the happenings begin, or None if none of them is dated in the story's sequence."""
    first = next(filter(_is_on_a_night, happenings), None)
    if first is None:
        return None
    return first.date - datetime.timedelta(first.amount if first.kind == "time" else 0)


def _episode_lines(namer: RecapNamer, episodes: Iterable[Episode], night: datetime.date | None) -> Iterator[RecapLine]:
    """Yield a line for each episode, dated against the line before it, or against the opening `night`."""
    for episode in episodes:
        first = episode.first
        if first.kind == "time":
            # Count from the last night that the recap named, so that the nights of its lines add up.
            start, night = min(night or first.date, start_of_jump(episode)), episode.deeds[-1].date
            text = as_sentence(f"{time_span(start, night)} passed")
        else:
            when = when_in_words(night, first.date) if _is_on_a_night(first) and first.kind != "note" else ""
            text = _first_that_fits(namer, _wordings(namer, episode, when))
            if when:
                night = first.date
        yield RecapLine(text, sorted(episode.entries()))


def _omitted_line(namer: RecapNamer, dropped: Sequence[Episode]) -> RecapLine:
    """Return the line that counts what happened in the episodes that were left out."""
    omitted = [one for episode in dropped for one in _worth_counting(episode)]
    wordings = (partial(omitted_text, omitted, kinds) for kinds in range(len(WORDS), 0, -1))
    entries = {number for episode in dropped for number in episode.entries()}
    return RecapLine(_first_that_fits(namer, wordings), sorted(entries))


def _is_on_a_night(happening: Happening) -> bool:
    """Return whether a happening's date is in the story's sequence, unlike a correction, flashback or old torpor."""
    return happening.kind not in ("overturned", "flashback", "long asleep") and not happening.turned_out


def _split_to_fit(episode: Episode, most: int) -> Iterator[Episode]:
    """Yield an episode in up to `most` parts that each fit a line, so that a long fight loses none of its dead."""
    blows, deeds, first = episode.blows, episode.deeds, episode.first
    lead = " " * (_ROOM_FOR_A_DATE + len(clipped(first.setting.title, LONGEST_TITLE) if first.setting else ""))
    namer = RecapNamer(episode.people())

    def is_too_long(count: int) -> bool:
        text = episode_text(copy(namer), lead if blows else "", blows, deeds[:count], [], _MOST_NAMES)
        return len(text) > LONGEST_LINE

    def is_one_blows_doing(one: Happening, other: Happening) -> bool:
        return (one.entry, one.who) == (other.entry, other.who)

    for _ in range(most - 1 if first.setting else 0):
        if not (deeds and is_too_long(len(deeds))):
            break
        # As many deeds as fit. A part that has no blows takes at least one.
        count = max(bisect_left(range(1, len(deeds)), True, key=is_too_long), 0 if blows else 1)
        while 1 < count < len(deeds) and is_one_blows_doing(deeds[count - 1], deeds[count]):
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


def _first_that_fits(namer: RecapNamer, wordings: Iterable[_Wording]) -> str:
    """Return the first wording that fits a line, or else the last, clipped. Only that one introduces anyone."""
    introduced, text = namer.introduced, ""
    for wording in wordings:
        namer.introduced = introduced
        if len(text := wording()) <= LONGEST_LINE:
            break
    return clipped(text, LONGEST_LINE)


def _wordings(namer: RecapNamer, episode: Episode, when: str) -> Iterator[_Wording]:
    """Yield the wordings of an episode, from the fullest to the shortest. `when` is like "the next night"."""
    first = episode.first
    if first.kind == "note":
        yield partial(note_text, namer, first)
    elif first.kind == "overturned":
        yield from (partial(overturned_text, namer, first, most) for most in (4, 1))
    elif first.kind == "flashback":
        yield from _flashback_wordings(namer, first)
    else:
        title = clipped(first.setting.title, LONGEST_TITLE) if episode.blows and first.setting else ""
        short_lead = f"{when}, " if when else ""
        long_lead = ", ".join(filter(None, (title, when))) + ": " if title else short_lead
        yield from _ever_shorter(namer, episode, long_lead, short_lead)


def _flashback_wordings(namer: RecapNamer, flashback: Happening) -> Iterator[_Wording]:
    """Yield the wordings of all that happened in a flashback, as one episode."""
    untitled = f"a flashback to {date_in_words(flashback.date)}"
    titled = f"{untitled} ({clipped(flashback.text, LONGEST_TITLE)})" if flashback.text else untitled
    inner = [one for one in group_into_episodes(flashback.inside) if one.first.kind != "time"]
    episode = Episode([deed for one in inner for deed in one.deeds], [blow for one in inner for blow in one.blows])
    if episode.blows or any(WORDS[deed.kind].phrase for deed in episode.deeds):
        yield from _ever_shorter(namer, episode, f"in {titled}, ", f"in {untitled}, ")
    else:
        notes = "".join(f" {as_sentence(deed.text)}" for deed in episode.deeds)
        yield lambda: as_sentence(f"there was {titled}") + notes


def _ever_shorter(namer: RecapNamer, episode: Episode, long_lead: str, short_lead: str) -> Iterator[_Wording]:
    """Yield wordings of a fight or some deeds that give up, in turn, the long lead, names, and the lesser deeds."""
    blows, deeds = episode.blows, episode.deeds
    text = partial(episode_text, namer)
    yield partial(text, long_lead, blows, deeds, [], most=_MOST_NAMES)
    yield partial(text, short_lead, blows, deeds, [], most=_MOST_NAMES)
    yield partial(text, short_lead, blows, deeds, [], most=3)
    ranked, keep = sorted(range(len(deeds)), key=lambda index: (gravity(deeds[index]), index), reverse=True), len(deeds)
    while keep > 1:
        keep = keep - 1 if keep < _MOST_NAMES * 2 else keep * 2 // 3
        kept, rest = ([deeds[index] for index in sorted(part)] for part in (ranked[:keep], ranked[keep:]))
        yield partial(text, short_lead, blows, kept, rest, most=3)
    gravest, rest = ([deeds[index] for index in part] for part in (ranked[:1], ranked[1:]))
    yield partial(text, "", blows, gravest, rest, most=1, kinds=2)
    yield partial(text, "there was a fight, and " if blows and gravest else "", [], gravest, rest, most=1, kinds=1)
    yield partial(text, "", blows, gravest, [], most=1)


def _worth_counting(episode: Episode) -> list[Happening]:
    """Return the happenings to count for an episode that is left out. A whole fight's blows count as one."""
    if episode.first.kind == "time":
        return [episode.first]
    fight = [Happening("blow", episode.first.entry, episode.first.date)] if episode.blows else []
    return [*fight, *episode.deeds, *(one for deed in episode.deeds for one in deed.inside if gravity(one) > MINOR)]


def _closing_wordings(namer: RecapNamer, conditions: Sequence[ClosingCondition]) -> Iterator[_Wording]:
    """Yield the wordings of how the characters are left, from the fullest to the shortest."""
    yield partial(closing_text, namer, [(one.who, closing_phrase(one)) for one in conditions], _MOST_NAMES)
    roughly = [
        (one.who, words)
        for words, applies in (
            ("is staked", lambda one: one.staked),
            ("is in torpor", lambda one: one.asleep),
            ("is badly hurt", lambda one: one.level and not one.asleep),
            ("is hungry", lambda one: one.hungry and not one.asleep),
        )
        for one in filter(applies, conditions)
    ]
    yield from (partial(closing_text, namer, roughly, most) for most in range(_MOST_NAMES, 0, -1))
    counts = Counter(words for _, words in roughly)
    clauses = [f"{number_in_words(n)} {words if n == 1 else plural_verb(words)}" for words, n in counts.items()]
    yield lambda: as_sentence(in_turn(clauses))
