"""Sorting what happened into the lines of a recap, and choosing the gravest of those."""

import datetime
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.visibility.happenings import DEATHS, UNSEEN, Happening, Kind, Person, Setting

LONG_JUMP = 7  # In nights.
MINOR, PLAIN_FIGHT = 0, 1
_GRAVITY: dict[Kind, int] = {
    **dict.fromkeys((*DEATHS, "revived"), 16),
    **{"diablerie": 18, "embrace": 16, "torpor": 11, "starved": 11, "staked": 10, "rose": 10, "unstaked": 8},
    **{"long asleep": 11, "rose later": 10},
    **{"frenzy": 7, "overturned": 8, "note": 8, "red fear": 4, "time": 5, "flashback": 2},
}
# By the step that a drink takes a bond to. 0 is none that the viewer knows of.
# A stated bond's 0 is its breaking.
_GRAVITY_BY_STEP: dict[Kind, tuple[int, ...]] = {"drink": (3, 5, 6, 11), "bond": (8, 5, 6, 11)}
_OF_A_FIGHT = ("blow", "squared up")
_BY_THEMSELVES = ("time", "note", "overturned", "flashback")
_MOST_DEEDS_IN_A_LINE = 3


def gravity(happening: Happening) -> int:
    """What befalls a player's character counts for more, and what befalls an extra for less."""
    if happening.kind == "flashback":
        return max([_GRAVITY["flashback"], *map(gravity, happening.inside)])
    if happening.kind == "time":
        return _GRAVITY["time"] + 5 * (happening.amount >= 365)
    by_step = _GRAVITY_BY_STEP.get(happening.kind)
    grave = by_step[happening.amount] if by_step else _GRAVITY.get(happening.kind, MINOR)
    if grave == MINOR or happening.kind in _BY_THEMSELVES:
        return grave
    who = happening.other if happening.kind in DEATHS and happening.other else happening.who
    return grave + 2 if who.leads else max(PLAIN_FIGHT + 1, grave - 3) if who.crowd else grave


class Episode(Struct):
    """What one line tells: a fight with all that came of it, a few deeds that belong together, or one thing."""

    deeds: list[Happening]
    blows: list[Happening] = []
    # For a fight whose deeds run on into further lines: the gravity of them all.
    at_least: int = MINOR

    @property
    def first(self) -> Happening:
        return (self.blows or self.deeds)[0]

    def gravity(self) -> int:
        return max([self.at_least, PLAIN_FIGHT if self.blows else MINOR, *map(gravity, self.deeds)])

    def happenings(self) -> Iterator[Happening]:
        for one in (*self.blows, *self.deeds):
            yield one
            yield from (*one.inside, *one.rulings)

    def entries(self) -> set[int]:
        return {number for one in self.happenings() for number in (one.entry, *one.also)}


def episodes(happenings: Sequence[Happening]) -> list[Episode]:
    """In story order. A fight runs from a scene's first blow to its last."""
    happenings = list(_with_stray_blows_as_wounds(happenings))
    last_blows = {one.setting: one.entry for one in happenings if one.kind in _OF_A_FIGHT}
    found: list[Episode] = []
    under_way: dict[Setting | None, Episode] = {}
    ending = None
    for one in happenings:
        if ending and one.entry != last_blows[ending]:
            del under_way[ending]
            ending = None
        if one.kind in _OF_A_FIGHT:
            if one.setting not in under_way:
                found.append(under_way.setdefault(one.setting, Episode([], [])))
            under_way[one.setting].blows.append(one)
            ending = one.setting if one.entry == last_blows[one.setting] else ending
        elif one.setting in under_way:
            under_way[one.setting].deeds.append(one)
        else:
            _go_on(found, one)
    for fight in (one for one in found if one.blows and one.deeds):
        fight.deeds = _in_a_fight(fight.deeds)
    return [one for one in found if one.first.kind != "time" or nights(one) >= LONG_JUMP]


def _in_a_fight(deeds: list[Happening]) -> list[Happening]:
    """Wounds and close calls go without saying there. The extras whom one hand killed are told together."""
    together: dict[object, list[Happening]] = {}
    for index, deed in enumerate(deed for deed in deeds if gravity(deed) > MINOR):
        is_an_extras_death = deed.kind in DEATHS and (deed.other or deed.who).crowd
        key = (deed.kind, deed.other and deed.who) if is_an_extras_death else index
        together.setdefault(key, []).append(deed)
    return [deed for alike in together.values() for deed in alike]


def _with_stray_blows_as_wounds(happenings: Sequence[Happening]) -> Iterator[Happening]:
    """A blow is no part of a fight unless its victim is known to be in one, by a turn or by a foe.

    Any other is told as a wound, if it left one.
    """
    known = (one for one in happenings if one.kind in _OF_A_FIGHT and (one.other or one.amount))
    fighters = {(one.setting, who.id) for one in known for who in (one.who, one.other) if who}
    fates = {(one.entry, one.who.id) for one in happenings if one.kind in _GRAVITY}
    for one in happenings:
        if one.kind != "blow" or (one.setting, one.who.id) in fighters:
            yield one
        elif one.marked and (one.entry, one.who.id) not in fates:
            yield replace(one, kind="hurt")


def _go_on(found: list[Episode], one: Happening) -> None:
    if found and not found[-1].blows and _belongs(found[-1].deeds, one):
        found[-1].deeds.append(one)
    else:
        found.append(Episode([one]))


def _belongs(deeds: list[Happening], one: Happening) -> bool:
    last = deeds[-1]
    if last.kind in _BY_THEMSELVES or one.kind in _BY_THEMSELVES:
        return last.kind == one.kind == "time"
    if (last.date, last.turned_out) != (one.date, one.turned_out) or (one.turned_out and last.entry != one.entry):
        return False
    if last.entry == one.entry or (one.who.crowd and (last.kind, last.who.crowd) == (one.kind, one.who.crowd)):
        return True
    is_shared = one.kind in _GRAVITY_BY_STEP or gravity(one) == MINOR
    if is_shared and all((deed.kind, deed.other, deed.amount) == (one.kind, one.other, one.amount) for deed in deeds):
        return True
    return one.who in (last.who, last.other) and len({(d.kind, d.who, d.other) for d in deeds}) < _MOST_DEEDS_IN_A_LINE


def nights(jump: Episode) -> int:
    return (jump.deeds[-1].date - start_of(jump)).days


def start_of(jump: Episode) -> datetime.date:
    return jump.first.date - datetime.timedelta(jump.first.amount)


def by_gravity(found: Sequence[Episode]) -> list[int]:
    """Their indexes, the gravest first. Among equals, the later comes first."""
    return sorted(range(len(found)), key=lambda index: (found[index].gravity(), index), reverse=True)


def gravest(found: list[Episode], most: int) -> tuple[list[Episode], list[Episode]]:
    """Those that are kept and those that are not. Two jumps with nothing left between them become one."""
    ranked = by_gravity(found)
    kept: list[Episode] = []
    for one in (found[index] for index in sorted(ranked[:most])):
        if kept and kept[-1].first.kind == one.first.kind == "time":
            kept[-1] = Episode([*kept[-1].deeds, *one.deeds])
        else:
            kept.append(one)
    return kept, [found[index] for index in sorted(ranked[most:])]


def sides(blows: Sequence[Happening]) -> tuple[list[Person], list[Person]]:
    """Who fought whom, with the players' characters first. The second is empty where the blows show no two sides.

    They do where every blow passed between the coterie and others, or where each of one side met each of the other.
    """
    everyone = list(dict.fromkeys(who for blow in blows for who in (blow.who, blow.other) if who))
    met = [(blow.who, blow.other) for blow in blows if blow.other and blow.other != blow.who]
    if not met:
        return everyone, []
    pairs = {frozenset(map(_party, pair)) for pair in met}
    fighting = frozenset[str]().union(*pairs)
    if all(one.leads != other.leads for one, other in met):
        # One of the coterie who only stood in the order is with the rest of it.
        ours = {_party(one) for one in everyone if one.leads}
        theirs = fighting - ours
    else:
        fighters = (one for one in everyone if _party(one) in fighting)
        first = _party(min(fighters, key=lambda one: (not one.leads, one == UNSEEN, bool(one.crowd))))
        theirs = frozenset(party for pair in pairs if first in pair for party in pair) - {first}
        ours = set(fighting - theirs)
        if pairs != {frozenset((one, other)) for one in ours for other in theirs}:
            return everyone, []
    return [one for one in everyone if _party(one) in ours], [one for one in everyone if _party(one) in theirs]


def _party(who: Person) -> str:
    """A crowd counts as one."""
    return who.crowd or f"#{who.id}"
