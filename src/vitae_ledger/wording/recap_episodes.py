"""Grouping a recap's happenings into episodes, one for each line, and choosing the gravest episodes."""

import datetime
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.visibility.seen import DEATHS, Happening, Kind, RecapCharacter, Setting

LONG_JUMP = 7  # In nights.
MINOR, PLAIN_FIGHT = 0, 1
_GRAVITY: dict[Kind, int] = {
    **dict.fromkeys((*DEATHS, "revived"), 16),
    **{"diablerie": 18, "embrace": 16, "torpor": 11, "starved": 11, "staked": 10, "rose": 10, "unstaked": 8},
    **{"long asleep": 11, "rose later": 10},
    **{"frenzy": 7, "overturned": 8, "note": 8, "red fear": 4, "time": 5, "flashback": 2},
}
# Gravity by the step that a bond reaches. For a drink, 0 is no step that the viewer knows of.
# For a bond that the Storyteller sets, 0 is its breaking.
_GRAVITY_BY_STEP: dict[Kind, tuple[int, ...]] = {"drink": (3, 5, 6, 11), "bond": (8, 5, 6, 11)}
_OF_A_FIGHT = ("blow", "squared up")
# These kinds never share a line with another kind.
_BY_THEMSELVES = ("time", "note", "overturned", "flashback")
_MOST_DEEDS_IN_A_LINE = 3


def gravity(happening: Happening) -> int:
    """Return how much a happening matters, from `MINOR` up: more for a player's character, and less for an extra."""
    if happening.kind == "flashback":
        return max([_GRAVITY["flashback"], *map(gravity, happening.inside)])
    if happening.kind == "time":
        return _GRAVITY["time"] + (5 if happening.amount >= 365 else 0)
    by_step = _GRAVITY_BY_STEP.get(happening.kind)
    grave = by_step[happening.amount] if by_step else _GRAVITY.get(happening.kind, MINOR)
    if grave == MINOR or happening.kind in _BY_THEMSELVES:
        return grave
    who = happening.other if happening.kind in DEATHS and happening.other else happening.who
    if who.leads:
        return grave + 2
    return max(PLAIN_FIGHT + 1, grave - 3) if who.crowd else grave


class Episode(Struct):
    """The happenings of one line of a recap: a fight with its results, a few related deeds, or a single one.

    `blows` are those that make up a fight, and `deeds` are all the others.
    """

    deeds: list[Happening]
    blows: list[Happening] = []
    # For a fight whose deeds run on into further lines: the gravity of the whole fight.
    at_least: int = MINOR

    @property
    def first(self) -> Happening:
        return (self.blows or self.deeds)[0]

    def gravity(self) -> int:
        return max([self.at_least, PLAIN_FIGHT if self.blows else MINOR, *map(gravity, self.deeds)])

    def happenings(self) -> Iterator[Happening]:
        """Yield the blows and deeds, and the happenings nested in them."""
        for one in (*self.blows, *self.deeds):
            yield one
            yield from (*one.inside, *one.rulings)

    def people(self) -> Iterator[RecapCharacter]:
        return (who for one in self.happenings() for who in (one.who, one.other) if who)

    def entries(self) -> set[int]:
        """Return the numbers of the entries that the episode comes from."""
        return {number for one in self.happenings() for number in (one.entry, *one.also)}


def group_into_episodes(happenings: Sequence[Happening]) -> list[Episode]:
    """Group happenings into episodes, in story order.

    A fight runs from a scene's first blow to its last. Time that passes is dropped if it is less than `LONG_JUMP`.
    """
    happenings = list(_with_stray_blows_as_wounds(happenings))
    last_blows = {one.setting: one.entry for one in happenings if one.kind in _OF_A_FIGHT}
    episodes: list[Episode] = []
    under_way: dict[Setting | None, Episode] = {}
    # The setting whose fight has had its last blow. The fight takes in the rest of that entry, and then ends.
    ending = None
    for one in happenings:
        if ending and one.entry != last_blows[ending]:
            del under_way[ending]
            ending = None
        if one.kind in _OF_A_FIGHT:
            if one.setting not in under_way:
                episodes.append(under_way.setdefault(one.setting, Episode([], [])))
            under_way[one.setting].blows.append(one)
            ending = one.setting if one.entry == last_blows[one.setting] else ending
        elif one.setting in under_way:
            under_way[one.setting].deeds.append(one)
        else:
            _add_deed(episodes, one)
    for fight in (one for one in episodes if one.blows and one.deeds):
        fight.deeds = _fight_deeds(fight.deeds)
    return [one for one in episodes if one.first.kind != "time" or _nights_passed(one) >= LONG_JUMP]


def _fight_deeds(deeds: list[Happening]) -> list[Happening]:
    """Return a fight's deeds without the minor ones, and with the deaths of extras grouped by killer."""
    together: dict[object, list[Happening]] = {}
    for index, deed in enumerate(deed for deed in deeds if gravity(deed) > MINOR):
        is_an_extras_death = deed.kind in DEATHS and (deed.other or deed.who).crowd
        key = (deed.kind, deed.other and deed.who) if is_an_extras_death else index
        together.setdefault(key, []).append(deed)
    return [deed for alike in together.values() for deed in alike]


def _with_stray_blows_as_wounds(happenings: Sequence[Happening]) -> Iterator[Happening]:
    """Yield the happenings, with each blow outside a fight turned into a plain wound.

    A blow is in a fight if its victim is known to be, by a turn or by a foe. Any other blow is dropped if it left no
    mark, or if its entry did something graver to the victim.
    """
    known = (one for one in happenings if one.kind in _OF_A_FIGHT and (one.other or one.amount))
    fighters = {(one.setting, who.id) for one in known for who in (one.who, one.other) if who}
    fates = {(one.entry, one.who.id) for one in happenings if one.kind in _GRAVITY}
    for one in happenings:
        if one.kind != "blow" or (one.setting, one.who.id) in fighters:
            yield one
        elif one.marked and (one.entry, one.who.id) not in fates:
            yield replace(one, kind="hurt")


def _add_deed(episodes: list[Episode], happening: Happening) -> None:
    """Add a happening outside a fight to the last episode if it belongs there, or else start an episode with it."""
    if episodes and not episodes[-1].blows and _belongs(episodes[-1].deeds, happening):
        episodes[-1].deeds.append(happening)
    else:
        episodes.append(Episode([happening]))


def _belongs(deeds: list[Happening], happening: Happening) -> bool:
    """Return whether a happening can share a line with `deeds`.

    Time joins only time. Anything else must be on the same night, and have the same entry, be the same deed by others,
    or continue what the same character did.
    """
    last = deeds[-1]
    if last.kind in _BY_THEMSELVES or happening.kind in _BY_THEMSELVES:
        return last.kind == happening.kind == "time"
    if (last.date, last.turned_out) != (happening.date, happening.turned_out) or (
        happening.turned_out and last.entry != happening.entry
    ):
        return False
    if last.entry == happening.entry or (
        happening.who.crowd and (last.kind, last.who.crowd) == (happening.kind, happening.who.crowd)
    ):
        return True
    is_shared = happening.kind in _GRAVITY_BY_STEP or gravity(happening) == MINOR
    if is_shared and all(
        (deed.kind, deed.other, deed.amount) == (happening.kind, happening.other, happening.amount) for deed in deeds
    ):
        return True
    return (
        happening.who in (last.who, last.other)
        and len({(d.kind, d.who, d.other) for d in deeds}) < _MOST_DEEDS_IN_A_LINE
    )


def _nights_passed(jump: Episode) -> int:
    return (jump.deeds[-1].date - start_of_jump(jump)).days


def start_of_jump(jump: Episode) -> datetime.date:
    return jump.first.date - datetime.timedelta(jump.first.amount)


def by_gravity(episodes: Sequence[Episode]) -> list[int]:
    """Return the indexes of the episodes, the gravest first. Among equals, the later comes first."""
    return sorted(range(len(episodes)), key=lambda index: (episodes[index].gravity(), index), reverse=True)


def keep_gravest(episodes: list[Episode], most: int) -> tuple[list[Episode], list[Episode]]:
    """Split the episodes into the `most` gravest and the rest, each in story order.

    Two jumps with nothing kept between them become one.
    """
    ranked = by_gravity(episodes)
    kept: list[Episode] = []
    for one in (episodes[index] for index in sorted(ranked[:most])):
        if kept and kept[-1].first.kind == one.first.kind == "time":
            kept[-1] = Episode([*kept[-1].deeds, *one.deeds])
        else:
            kept.append(one)
    return kept, [episodes[index] for index in sorted(ranked[most:])]


def fight_sides(blows: Sequence[Happening]) -> tuple[list[RecapCharacter], list[RecapCharacter]]:
    """Return the two sides of a fight, with the players' characters first, or else everyone and an empty list.

    There are two sides if every blow passed between the coterie and others, or if each fighter on one side met each on
    the other.
    """
    everyone = list(dict.fromkeys(who for blow in blows for who in (blow.who, blow.other) if who))
    met = [(blow.who, blow.other) for blow in blows if blow.other and blow.other != blow.who]
    if not met:
        return everyone, []
    pairs = {frozenset(one.party for one in pair) for pair in met}
    fighting = frozenset[str]().union(*pairs)
    if all(one.leads != other.leads for one, other in met):
        # A player's character who only stood in the order is counted on the coterie's side.
        ours = {one.party for one in everyone if one.leads}
        theirs = fighting - ours
    else:
        fighters = (one for one in everyone if one.party in fighting)
        first = min(fighters, key=RecapCharacter.naming_order).party
        theirs = frozenset(party for pair in pairs if first in pair for party in pair) - {first}
        ours = set(fighting - theirs)
        if pairs != {frozenset((one, other)) for one in ours for other in theirs}:
            return everyone, []
    return [one for one in everyone if one.party in ours], [one for one in everyone if one.party in theirs]
