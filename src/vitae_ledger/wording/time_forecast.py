"""What ordinary time, steady time and downtime would each do to the characters, in lines that fit side by side."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from vitae_ledger.answers import Outcome, Status
from vitae_ledger.answers.characters import CharacterView
from vitae_ledger.answers.sentences import of_kind
from vitae_ledger.ledger import prose
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.events import DamageTaken, Healed
from vitae_ledger.wording.lines import Line, Tone, sentence_line, text_lines

_MOST_SLEEPERS = 3
# By the flag that chooses it: each kind's name, and what it means.
KINDS_OF_TIME = {
    "": ("Ordinary", "Nobody hunts."),
    "steady": ("Steady", "They hunt only to wake."),
    "downtime": ("Downtime", "They feed and heal in full."),
}


class _BeforeAndAfter(NamedTuple):
    """One character before and after the time passes, and whether they were wounded or healed in it."""

    was: CharacterView
    now: CharacterView
    is_wounded: bool
    is_healed: bool


class _TimeEffect(NamedTuple):
    """One thing that time can do to a character: its phrases, and the test of whether it applies."""

    singular: str
    plural: str
    applies: Callable[[_BeforeAndAfter], object]
    tone: Tone = "plain"
    # Makes the text that follows each name, like "10→7".
    figure: Callable[[_BeforeAndAfter], str] | None = None


def _blood(pair: _BeforeAndAfter) -> str:
    return f"{pair.was.blood}→{pair.now.blood}"


def _willpower(pair: _BeforeAndAfter) -> str:
    return f"{pair.was.willpower}→{pair.now.willpower}"


def _level(pair: _BeforeAndAfter) -> str:
    return pair.now.level.capitalize()


# The gravest first. A character is listed only under the first that applies, even if they are offstage.
_HARMS = (
    _TimeEffect("dies", "die", lambda one: one.now.state == "dead" != one.was.state, "grave"),
    _TimeEffect(
        "starves into torpor", "starve into torpor", lambda one: one.now.torpor and not one.was.torpor, "grave"
    ),
    _TimeEffect("starves", "starve", lambda one: one.is_wounded and one.now.kind == "vampire", "grave", _level),
    _TimeEffect("gets worse", "get worse", lambda one: one.is_wounded, "grave", _level),
    _TimeEffect("runs out of blood", "run out of blood", lambda one: one.was.blood and not one.now.blood, "warning"),
)
_OTHER_EFFECTS = (
    _TimeEffect("spends blood", "spend blood", lambda one: one.now.blood < one.was.blood, figure=_blood),
    _TimeEffect("heals", "heal", lambda one: one.is_healed, figure=_level),
    _TimeEffect("gains blood", "gain blood", lambda one: one.now.blood > one.was.blood, figure=_blood),
    _TimeEffect(
        "regains Willpower", "regain Willpower", lambda one: one.now.willpower > one.was.willpower, figure=_willpower
    ),
)


def effect_lines(dry_run: Outcome) -> list[Line]:
    """Return a line for each effect that a dry run of `advance` has.

    An effect on several characters has their names under its line.
    """
    left, lines = list(_befores_and_afters(dry_run)), []
    for harm in _HARMS:
        lines += _lines_of_one_effect(harm, left)
        left = [one for one in left if not harm.applies(one)]
    onstage = [one for one in left if not one.was.offstage]
    lines += (line for effect in _OTHER_EFFECTS for line in _lines_of_one_effect(effect, onstage))
    lines = lines or [Line("Blood, Willpower and wounds stay as they are", "quiet")]
    if rest := sum(one.was.offstage and any(effect.applies(one) for effect in _OTHER_EFFECTS) for one in left):
        lines.append(Line(f"Offstage, {count(rest, 'character changes', 'characters change')}", "quiet"))
    return lines


def _befores_and_afters(dry_run: Outcome) -> Iterator[_BeforeAndAfter]:
    before = {view.id: view for view in dry_run.before}
    wounded, healed = ({one.who for one in dry_run.events if isinstance(one, kind)} for kind in (DamageTaken, Healed))
    for now in dry_run.characters:
        was = before.get(now.id)
        if isinstance(was, CharacterView) and isinstance(now, CharacterView) and not now.retired:
            yield _BeforeAndAfter(was, now, now.id in wounded, now.id in healed)


def _lines_of_one_effect(effect: _TimeEffect, pairs: list[_BeforeAndAfter]) -> list[Line]:
    """Return one line that names or counts the characters to whom an effect applies, or none if there are none."""
    affected = sorted(filter(effect.applies, pairs), key=lambda one: (one.was.offstage, one.now.name))
    figures = [effect.figure(one) if effect.figure else "" for one in affected]
    if len(affected) == 1:
        return [Line(f"{affected[0].now.name} {effect.singular}", effect.tone, under=text_lines(figures))]
    names = [
        f"{one.now.name}: {figure}" if figure else one.now.name for one, figure in zip(affected, figures, strict=True)
    ]
    return [Line(f"{len(affected):,} {effect.plural}", effect.tone, under=text_lines(names))] if affected else []


def common_lines(now: Status, dry_runs: Sequence[Outcome]) -> list[Line]:
    """Return the lines that hold for every kind of time, given a dry run of each.

    They give the new date, who may rise by then, the questions that every run asks, and how many requests wait.
    """
    first, *others = (of_kind(dry_run.sentences, "question") for dry_run in dry_runs)
    tonight, until, waiting = now.date, datetime.date.fromisoformat(dry_runs[0].date), dry_runs[0].waiting
    nights = f"{count((until - tonight).days, 'night')}, until {until}." if until > tonight else "It stays this night."
    lines = [Line(nights, dates=(until,))]
    rests = ((one.name, one.torpor.rises_on) for one in now.characters if one.torpor)
    if sleepers := [name for name, ends in rests if ends and tonight < ends <= until]:
        lines.append(Line(f"By then {prose.each(sleepers, _MOST_SLEEPERS)} will have slept long enough to rise."))
    lines += (sentence_line(one, "warning") for one in first if all(one in questions for questions in others))
    return lines + ([Line(f"{count(waiting, 'request is', 'requests are')} waiting.", "warning")] if waiting else [])
