"""What each kind of time would do to the coterie, from a dry run of each, in lines that fit side by side."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from vitae_ledger.answers import Outcome, Status
from vitae_ledger.answers.characters import CharacterView
from vitae_ledger.answers.sentences import of_kind
from vitae_ledger.ledger import prose
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.events import DamageTaken, Healed
from vitae_ledger.wording.lines import Line, Tone, each, said

_MOST_SLEEPERS = 3
# By the flag that chooses it: each kind's name, and what it means.
KINDS = {
    "": ("Ordinary", "Nobody hunts."),
    "steady": ("Steady", "They hunt only to wake."),
    "downtime": ("Downtime", "They feed and heal in full."),
}


class _Fate(NamedTuple):
    """One character before and after, with what time did to their wounds."""

    was: CharacterView
    now: CharacterView
    is_wounded: bool
    is_healed: bool


class _Change(NamedTuple):
    of_one: str
    of_several: str
    holds: Callable[[_Fate], object]
    tone: Tone = "plain"
    # What follows each name.
    figure: Callable[[_Fate], str] | None = None


def _blood(fate: _Fate) -> str:
    return f"{fate.was.blood}→{fate.now.blood}"


def _willpower(fate: _Fate) -> str:
    return f"{fate.was.willpower}→{fate.now.willpower}"


def _level(fate: _Fate) -> str:
    return fate.now.level.capitalize()


# The gravest first. Each character is told of only once among these, and even if they are offstage.
_HARMS = (
    _Change("dies", "die", lambda one: one.now.state == "dead" != one.was.state, "grave"),
    _Change("starves into torpor", "starve into torpor", lambda one: one.now.torpor and not one.was.torpor, "grave"),
    _Change("starves", "starve", lambda one: one.is_wounded and one.now.kind == "vampire", "grave", _level),
    _Change("gets worse", "get worse", lambda one: one.is_wounded, "grave", _level),
    _Change("runs out of blood", "run out of blood", lambda one: one.was.blood and not one.now.blood, "warning"),
)
_OTHER_CHANGES = (
    _Change("spends blood", "spend blood", lambda one: one.now.blood < one.was.blood, figure=_blood),
    _Change("heals", "heal", lambda one: one.is_healed, figure=_level),
    _Change("gains blood", "gain blood", lambda one: one.now.blood > one.was.blood, figure=_blood),
    _Change(
        "regains Willpower", "regain Willpower", lambda one: one.now.willpower > one.was.willpower, figure=_willpower
    ),
)


def effects(trial: Outcome) -> list[Line]:
    """A line for each way in which characters change, with their names under it if there are several."""
    left, lines = list(_fates(trial)), []
    for harm in _HARMS:
        lines += _told(harm, left)
        left = [one for one in left if not harm.holds(one)]
    onstage = [one for one in left if not one.was.offstage]
    lines += (line for change in _OTHER_CHANGES for line in _told(change, onstage))
    lines = lines or [Line("Blood, Willpower and wounds stay as they are", "quiet")]
    if rest := sum(one.was.offstage and any(change.holds(one) for change in _OTHER_CHANGES) for one in left):
        lines.append(Line(f"Offstage, {count(rest, 'character changes', 'characters change')}", "quiet"))
    return lines


def _fates(trial: Outcome) -> Iterator[_Fate]:
    before = {view.id: view for view in trial.before}
    wounded, healed = ({one.who for one in trial.events if isinstance(one, kind)} for kind in (DamageTaken, Healed))
    for now in trial.characters:
        was = before.get(now.id)
        if isinstance(was, CharacterView) and isinstance(now, CharacterView) and not now.retired:
            yield _Fate(was, now, now.id in wounded, now.id in healed)


def _told(change: _Change, fates: list[_Fate]) -> list[Line]:
    found = sorted(filter(change.holds, fates), key=lambda one: (one.was.offstage, one.now.name))
    figures = [change.figure(one) if change.figure else "" for one in found]
    if len(found) == 1:
        return [Line(f"{found[0].now.name} {change.of_one}", change.tone, under=each(figures))]
    names = [
        f"{one.now.name}: {figure}" if figure else one.now.name for one, figure in zip(found, figures, strict=True)
    ]
    return [Line(f"{len(found):,} {change.of_several}", change.tone, under=each(names))] if found else []


def whichever(now: Status, trials: Sequence[Outcome]) -> list[Line]:
    """What holds for every kind: the night that it leads to, who may rise by then, what it ends and what waits."""
    first, *others = (of_kind(trial.sentences, "question") for trial in trials)
    tonight, until, waiting = now.date, datetime.date.fromisoformat(trials[0].date), trials[0].waiting
    nights = f"{count((until - tonight).days, 'night')}, until {until}." if until > tonight else "It stays this night."
    lines = [Line(nights, dates=(until,))]
    rests = ((one.name, one.torpor.rises_on) for one in now.characters if one.torpor)
    if sleepers := [name for name, ends in rests if ends and tonight < ends <= until]:
        lines.append(Line(f"By then {prose.each(sleepers, _MOST_SLEEPERS)} will have slept long enough to rise."))
    lines += (said(one, "warning") for one in first if all(one in asked for asked in others))
    return lines + ([Line(f"{count(waiting, 'request is', 'requests are')} waiting.", "warning")] if waiting else [])
