"""A character's present state in words: health, sheet, reminders, torpor, and the parts that a roster cannot carry."""

import datetime
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from vitae_ledger.answers import AnyView, Attempt, Bond, SceneView
from vitae_ledger.answers.characters import CharacterView, TorporView
from vitae_ledger.ledger.prose import count, each
from vitae_ledger.ledger.rules.state import CHANGEABLE, SHEET_TEXTS
from vitae_ledger.wording.events import duration_in_words, modifiers_in_words
from vitae_ledger.wording.lines import Cell, Line, NameCell, PoolCell, ProgressCell, TextCell, TrackCell
from vitae_ledger.wording.sheets import condition_name, trait_name

DateWriter = Callable[[datetime.date], str]
# A sheet starts with these ratings, even at 0. Any other rating is listed only if it has dots.
_ALWAYS_LISTED = ("stamina", "fortitude", "armor", "strength", "courage", "self_control", "appearance")
# The typed texts that are listed after their own keys, like "clan Tremere".
_LABELS = [key for key in SHEET_TEXTS if key not in ("path", "player")]
_TORPOR_CAUSES = {"voluntary": "by choice", "wounds": "from wounds", "hunger": "from hunger"}
_ATTEMPT_OUTCOMES = {"rose": "rose", "failed": "failed", "botch": "botched", "roused": "was roused"}
EARLIER_ATTEMPTS = "Earlier attempts are in the journal."


class Audience(Struct, frozen=True):
    """What the wording must know about the reader of a character's description."""

    # How the reader's front end writes a date.
    date: DateWriter = datetime.date.isoformat
    sees_everything: bool = False
    # Whether the reader asked about an earlier night or entry.
    looks_back: bool = False

    def absence(self, tonight: str, then: str, unsure: str) -> str:
        """Choose the text for an empty answer: `tonight` or `then` for a Storyteller, and `unsure` for a player.

        An empty answer proves nothing to a player, since some characters are hidden from them.
        """
        if not self.sees_everything:
            return unsure
        return then if self.looks_back else tonight


IN_A_TERMINAL = Audience()


def health(view: AnyView) -> str:
    """Return the health level and penalty, like "Hurt -1", or else death or torpor. It is empty if nothing shows."""
    if view.state == "dead":
        return "Final Death" if view.kind == "vampire" else "Dead"
    if view.state == "torpor":
        return "Torpor"
    return (view.level or "").title() + (f" {view.penalty}" if view.penalty else "")


def particulars(view: AnyView, audience: Audience, also_in: Sequence[SceneView] = ()) -> list[str]:
    """Return phrases for what a character is, who plays them and where they are.

    `also_in` has the scenes in the past that the character is in too.
    """
    if isinstance(view, CharacterView):
        vampire = [f"generation {view.generation}", f"{view.path or 'Humanity'} {view.humanity}"]
        parts = vampire if view.kind == "vampire" else [view.kind]
        parts += [f"{key.replace('_', ' ')} {text}" for key in _LABELS if (text := getattr(view.traits, key))]
        parts += [f"played by {view.player}"] if view.player else []
    else:
        parts = ["seen from outside" if view.track else "a closed sheet"]
    parts += [f"in {view.scene}"] if view.scene else []
    return parts + [f"also in {side.title}, on {audience.date(side.date)}" for side in also_in if side.date]


def _marks(view: AnyView) -> list[str]:
    """Return the tags for a character's switches, such as "NPC" and "secret"."""
    if not isinstance(view, CharacterView):
        return []
    marks = [mark for mark, on in (("NPC", view.npc), ("secret", view.secret), ("retired", view.retired)) if on]
    # These two are tagged only where they are unusual for an NPC, or for a player character.
    marks += ["open" if view.open else "closed"] if view.open == view.npc else []
    marks += ["offstage" if view.offstage else "onstage"] if view.offstage != view.npc else []
    return marks


def no_characters(audience: Audience, *, besides_their_own: bool = False) -> str:
    """Return the text for an empty list of characters, or for one that has only the player's own."""
    unsure = "There is nobody else to show." if besides_their_own else "There is nobody to show."
    return audience.absence("Nobody is in play.", "Nobody was in play then.", unsure)


def no_own_characters(audience: Audience) -> str:
    return "No character of yours was in play then." if audience.looks_back else "No character of yours is in play."


def reminders(view: AnyView, audience: Audience = IN_A_TERMINAL) -> Iterator[str]:
    """Yield a sentence for each thing that the table must remember about a character, like "Hungry." """
    if view.state == "dead":
        return
    if not isinstance(view, CharacterView):
        yield from ["Staked."] if view.staked else ()
        return
    if torpor := view.torpor:
        yield f"In torpor {_torpor_start(torpor, audience)}: {_torpor_outlook(torpor, audience)}."
        yield "Senses nothing, but may dream."
    elif view.state == "incapacitated":
        yield "Can only heal with blood." if view.kind == "vampire" else "Unconscious."
    elif view.movement != "free" and not view.staked:
        yield f"Movement: {view.movement}."
    if view.staked:
        yield "Staked: paralyzed, can use Auspex, and must be held still to be unstaked."
    for owed in view.owed:
        gathered = f", with {count(owed.successes, 'success', 'successes')} so far" if owed.successes else ""
        yield f"Owes a roll against {condition_name(owed.roll)} at difficulty {owed.difficulty}{gathered}."
    if view.hungry and not view.torpor:
        yield "Hungry."
    if view.vitae_until:
        yield f"Vitae runs out on {audience.date(view.vitae_until)}."
    if view.bleeding:
        yield "Untreated: worsens at each dusk."
    elif view.care != "none" and view.track[0] in "*X":
        yield f"Has {view.care} care."
    if view.resting:
        yield f"Resting: {view.resting} aggravated will close at dusk."
    if view.mend_paid:
        yield f"Mending: {view.mend_paid} blood paid."
    if view.buffs:
        yield f"This scene: {', '.join(f'+{dots} {name.title()}' for name, dots in view.buffs.items())}."
    if view.conditions:
        yield f"Conditions: {', '.join(_condition(view, condition) for condition in view.conditions)}."
    if view.initiative is not None:
        yield f"Initiative {view.initiative}."
    turn = view.this_turn
    this_turn = {
        "has attacked": turn.attacked,
        f"has taken {actions_taken(view)}": turn.actions,
        f"{turn.celerity} blood on Celerity": turn.celerity,
        f"will {turn.defense}": turn.defense,
        "Potence gives successes": turn.potence,
        "ignores wounds": turn.ignores_wounds,
        "has bought a success with Willpower": turn.bought_a_success,
    }
    if any(this_turn.values()):
        yield f"This turn: {', '.join(words for words, holds in this_turn.items() if holds)}."


def actions_allowed(view: CharacterView) -> int:
    """Return how many actions a character has in this turn: one, and those bought with Celerity."""
    return 1 + view.this_turn.celerity


def actions_taken(view: CharacterView) -> str:
    """Return the actions that a character has used in this turn, like "2 of 1 action (1 too many)"."""
    taken, allowed = view.this_turn.actions, actions_allowed(view)
    return f"{taken} of {count(allowed, 'action')}" + (f" ({taken - allowed} too many)" if taken > allowed else "")


def _condition(view: CharacterView, condition: str) -> str:
    """Return a condition's name, with its modifiers and how long it has left."""
    for effect in (effect for effect in view.effects if effect.condition == condition):
        left = (
            f"{count(effect.turns, 'turn')} left" if effect.turns else effect.lasts and duration_in_words(effect.lasts)
        )
        details = "; ".join(part for part in (modifiers_in_words(effect.gives), left) if part)
        return f"{condition_name(condition)} ({details})"
    return condition_name(condition)


def temporary_tags(view: AnyView) -> list[str]:
    """Return a short tag for each of a character's buffs, active powers and conditions, for a row in a fight."""
    if not isinstance(view, CharacterView) or view.state == "dead":
        return []
    turn, lasts = view.this_turn, {effect.condition: effect.lasts for effect in view.effects}
    tags = [f"+{dots} {trait_name(attribute)}" for attribute, dots in view.buffs.items()]
    powers = {f"Celerity {turn.celerity}": turn.celerity, "Potence": turn.potence, "ignores pain": turn.ignores_wounds}
    tags += [power for power, is_on in powers.items() if is_on]
    tags += [f"will {turn.defense}"] if turn.defense else []
    for condition in view.conditions:
        left = lasts.get(condition)
        how_much = count(left, "turn") if isinstance(left, int) else "this scene" if left == "scene" else "until dusk"
        tags.append(condition_name(condition) + (f" ({how_much})" if left else ""))
    return tags


def health_cell(view: AnyView, *, width: int = 0, before: str = "") -> TextCell:
    return TextCell(health(view), "plain" if view.state in ("active", None) else "grave", width, before)


def sheet_line(view: AnyView, more: Sequence[Line] = ()) -> Line:
    """Return a line with a character's name and description, and under it their track, their pools and `more`."""
    cells: list[Cell] = [TrackCell(view.track), health_cell(view, width=13)] if view.track else []
    if isinstance(view, CharacterView):
        cells.append(
            PoolCell("blood", view.blood, view.max_blood, bar=True) if view.max_blood else TextCell("", width=22)
        )
        cells.append(PoolCell("Willpower", view.willpower, view.max_willpower))
    figures = [Line(cells=cells)] if cells else []
    description = ", ".join(particulars(view, IN_A_TERMINAL) + _marks(view))
    return Line(description, "quiet", cells=[TextCell(view.name, "strong")], under=[*figures, *more])


def ratings_in_words(view: AnyView) -> str:
    """Return a character's ratings, like "Stamina 3, Fortitude 0, ...". It is empty unless the view is whole."""
    if not isinstance(view, CharacterView):
        return ""
    listed = [*_ALWAYS_LISTED, *(trait for trait in CHANGEABLE if trait not in _ALWAYS_LISTED and getattr(view, trait))]
    dots = [f"{trait_name(trait)} {getattr(view, trait)}" for trait in listed]
    return ", ".join(dots + ([f"{view.per_turn} blood a turn"] if view.max_blood else []))


def brief_line(view: AnyView) -> Line:
    """Return a character as a single row: name, track, health, blood and a few tags."""
    cells: list[Cell] = [NameCell(view.name, 20)]
    cells += [TrackCell(view.track), health_cell(view, width=13)] if view.track else []
    if isinstance(view, CharacterView):
        cells.append(
            PoolCell("blood", view.blood, view.max_blood, width=11) if view.max_blood else TextCell("", width=11)
        )
    marks = {"staked": view.staked, "owes a roll": view.owed, "attacked": view.this_turn and view.this_turn.attacked}
    cells += [TextCell(text) for text, on in marks.items() if on]
    cells += [TextCell(f"{condition_name(one.condition)} ({one.turns})") for one in view.effects or () if one.turns]
    return Line(cells=cells, clipped=True)


class Countdown(Struct, frozen=True, omit_defaults=True):
    """The texts of one sleeper's countdown. A part is empty if it does not apply, or the reader may not know it."""

    # How long is left.
    left: str
    slept: ProgressCell | None = None
    # The torpor's cause, and when it began.
    since: str = ""
    # What stops the sleeper from rolling tonight, or that nothing does.
    outlook: str = ""
    roll: str = ""


def _torpor_start(torpor: TorporView, audience: Audience) -> str:
    return f"{_TORPOR_CAUSES[torpor.cause]} since {audience.date(torpor.since)}"


def _torpor_outlook(torpor: TorporView, audience: Audience) -> str:
    """Return what stops a sleeper from trying to awaken tonight, or that nothing does."""
    obstacles = torpor.obstacles
    if torpor.rises_on and torpor.nights_left:
        # The rules list the wait first, with an ISO date. It is worded again, in the audience's format.
        obstacles = [f"may rise on {audience.date(torpor.rises_on)}, in {count(torpor.nights_left, 'night')}"]
        obstacles += torpor.obstacles[1:]
    return "; ".join(obstacles) or "may try to awaken tonight"


def countdown(view: AnyView, audience: Audience) -> Countdown | None:
    """Return a character's countdown to rising, or None if the viewer does not see them in torpor."""
    if view.state != "torpor":
        return None
    if not (torpor := view.torpor):
        return Countdown("The countdown is hidden")
    since, waiting = f"In torpor {_torpor_start(torpor, audience)}", _torpor_outlook(torpor, audience)
    waiting = waiting[0].upper() + waiting[1:]
    if torpor.rises_on is None or torpor.nights_left is None:
        # Feeding ends this torpor, so there is no roll.
        return Countdown("No end in sight", since=since, outlook=waiting)
    length = max(1, (torpor.rises_on - torpor.since).days)
    return Countdown(
        count(torpor.nights_left, "night") if torpor.nights_left else "The rest is over",
        ProgressCell(length - torpor.nights_left, length),
        since,
        waiting,
        f"{count(torpor.dice, 'die', 'dice')} at difficulty {torpor.difficulty}: {torpor.odds:.1%} a try",
    )


def attempt_result(attempt: Attempt) -> str:
    """Return how an attempt to awaken went, as a phrase to follow the name, like "rose with 2 successes"."""
    scored = f" with {count(attempt.successes, 'success', 'successes')}" if attempt.outcome == "rose" else ""
    return _ATTEMPT_OUTCOMES[attempt.outcome] + scored


def no_countdown(audience: Audience, *, of_one: bool = False) -> str:
    """Return the text for an empty countdown. `of_one` is for a question about one character."""
    return audience.absence(
        "They are not in torpor." if of_one else "Nobody is in torpor.",
        "They were not in torpor then." if of_one else "Nobody was in torpor then.",
        "There is no countdown to show.",
    )


def no_attempt(audience: Audience, *, of_one: bool = False) -> str:
    """Return the text for an empty list of attempts to awaken. `of_one` is for a question about one character."""
    return audience.absence(
        "They have not tried to awaken." if of_one else "Nobody has tried to awaken.",
        "They had not tried to awaken by then." if of_one else "Nobody had tried to awaken by then.",
        "There is no attempt to show.",
    )


def not_in_a_roster(view: CharacterView, bonds: Sequence[Bond], fed_until: datetime.date | None) -> list[str]:
    """Return a phrase for each part of a character's state for which a roster has no column.

    `bonds` are those in which the character is the thrall. `fed_until` is when the vitae of a ghoul who was fed tonight
    would run out.
    """
    if view.state == "dead":
        return ["Final Death" if view.kind == "vampire" else "death"]
    gravest = {"the torpor": view.torpor, "the stake": view.staked}
    others = {
        "the Attributes raised with blood": view.buffs,
        "the Appearance lost to burns": view.appearance != view.traits.appearance,
        "the healing under way": view.resting or view.mend_paid or view.recovery_nights,
        "the care that they have had": view.care != "none",
        "the nights since they had vitae": view.vitae_until not in (None, fed_until),
        "the place in a fight's order": view.initiative is not None,
        f"being in {view.scene}": view.scene,
        "being an extra": view.extra,
    }
    return [
        *(words for words, holds in gravest.items() if holds),
        *(f"the condition {condition_name(condition)}" for condition in view.conditions),
        *(f"the bond to {bond.regnant} at step {bond.step}" for bond in bonds),
        *(f"the roll owed against {condition_name(owed.roll)}" for owed in view.owed),
        *(words for words, holds in others.items() if holds),
    ]


def left_out_of_one(name: str, parts: Sequence[str]) -> str:
    """Return the line that lists what a roster cannot carry of one character."""
    return f"{name}: {each(parts)}."


def left_out_of_all(characters: int) -> str:
    """Return the sentence that counts the characters whom a roster cannot carry whole. It is empty for none."""
    return f"The file cannot carry everything about {count(characters, 'character')}." if characters else ""
