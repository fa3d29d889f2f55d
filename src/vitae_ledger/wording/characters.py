"""How a character stands, in plain words."""

from collections.abc import Iterator, Sequence

from vitae_ledger.answers import AnyView, SceneView
from vitae_ledger.answers.characters import CharacterView
from vitae_ledger.ledger.rules.state import CHANGEABLE, SHEET_TEXTS
from vitae_ledger.text import count
from vitae_ledger.wording.audience import IN_A_TERMINAL, Audience
from vitae_ledger.wording.events import how_long, what_it_gives
from vitae_ledger.wording.lines import Cell, Line, Name, Pool, Text, Track
from vitae_ledger.wording.sheets import condition_name, trait_name
from vitae_ledger.wording.torpor import began, outlook

# A sheet starts with these, even at 0. Any other rating is told if it has dots.
_ALWAYS_TOLD = ("stamina", "fortitude", "armor", "strength", "courage", "self_control", "appearance")
# The typed texts that are told by their own names, like "clan Tremere".
_LABELS = [key for key in SHEET_TEXTS if key not in ("path", "player")]


def health(view: AnyView) -> str:
    """The level and penalty, or whatever matters more. Empty where nothing shows."""
    if view.state == "dead":
        return "Final Death" if view.kind == "vampire" else "Dead"
    if view.state == "torpor":
        return "Torpor"
    return (view.level or "").title() + (f" {view.penalty}" if view.penalty else "")


def particulars(view: AnyView, audience: Audience, also_in: Sequence[SceneView] = ()) -> list[str]:
    """What they are, who plays them and where they are. `also_in` has their scenes in the past."""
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
    if not isinstance(view, CharacterView):
        return []
    marks = [mark for mark, on in (("NPC", view.npc), ("secret", view.secret), ("retired", view.retired)) if on]
    # Only where they are not what one would expect of an NPC, or of a player character.
    marks += ["open" if view.open else "closed"] if view.open == view.npc else []
    marks += ["offstage" if view.offstage else "onstage"] if view.offstage != view.npc else []
    return marks


def nobody(audience: Audience, *, besides_their_own: bool = False) -> str:
    unsure = "There is nobody else to show." if besides_their_own else "There is nobody to show."
    return audience.absence("Nobody is in play.", "Nobody was in play then.", unsure)


def none_of_theirs(audience: Audience) -> str:
    return "No character of yours was in play then." if audience.looks_back else "No character of yours is in play."


def reminders(view: AnyView, audience: Audience = IN_A_TERMINAL) -> Iterator[str]:
    if view.state == "dead":
        return
    if not isinstance(view, CharacterView):
        yield from ["Staked."] if view.staked else ()
        return
    if torpor := view.torpor:
        yield f"In torpor {began(torpor, audience)}: {outlook(torpor, audience)}."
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
    done = {
        "has attacked": turn.attacked,
        f"has taken {actions_taken(view)}": turn.actions,
        f"{turn.celerity} blood on Celerity": turn.celerity,
        f"will {turn.defense}": turn.defense,
        "Potence gives successes": turn.potence,
        "ignores wounds": turn.ignores_wounds,
        "has bought a success with Willpower": turn.bought_a_success,
    }
    if any(done.values()):
        yield f"This turn: {', '.join(words for words, holds in done.items() if holds)}."


def actions_allowed(view: CharacterView) -> int:
    """The turn's one action, and those that Celerity has bought."""
    return 1 + view.this_turn.celerity


def actions_taken(view: CharacterView) -> str:
    """Their attacks and defenses in this turn, against the actions that it allows them."""
    taken, allowed = view.this_turn.actions, actions_allowed(view)
    return f"{taken} of {count(allowed, 'action')}" + (f" ({taken - allowed} too many)" if taken > allowed else "")


def _condition(view: CharacterView, condition: str) -> str:
    """With what it gives, and what is left of it."""
    for effect in (effect for effect in view.effects if effect.condition == condition):
        left = f"{count(effect.turns, 'turn')} left" if effect.turns else effect.lasts and how_long(effect.lasts)
        return (
            f"{condition_name(condition)} ({'; '.join(part for part in (what_it_gives(effect.gives), left) if part)})"
        )
    return condition_name(condition)


def for_a_while(view: AnyView) -> list[str]:
    """A short tag for each buff, power and condition that changes their dice, for a row in a fight."""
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


def health_cell(view: AnyView, *, width: int = 0, before: str = "") -> Text:
    return Text(health(view), "plain" if view.state in ("active", None) else "grave", width, before)


def sheet(view: AnyView, more: Sequence[Line] = ()) -> Line:
    """Their name, track and pools, with `more` under those."""
    cells: list[Cell] = [Track(view.track), health_cell(view, width=13)] if view.track else []
    if isinstance(view, CharacterView):
        cells.append(Pool("blood", view.blood, view.max_blood, bar=True) if view.max_blood else Text("", width=22))
        cells.append(Pool("Willpower", view.willpower, view.max_willpower))
    figures = [Line(cells=cells)] if cells else []
    description = ", ".join(particulars(view, IN_A_TERMINAL) + _marks(view))
    return Line(description, "quiet", cells=[Text(view.name, "strong")], under=[*figures, *more])


def traits(view: AnyView) -> str:
    if not isinstance(view, CharacterView):
        return ""
    told = [*_ALWAYS_TOLD, *(trait for trait in CHANGEABLE if trait not in _ALWAYS_TOLD and getattr(view, trait))]
    dots = [f"{trait_name(trait)} {getattr(view, trait)}" for trait in told]
    return ", ".join(dots + ([f"{view.per_turn} blood a turn"] if view.max_blood else []))


def in_brief(view: AnyView) -> Line:
    cells: list[Cell] = [Name(view.name, 20)]
    cells += [Track(view.track), health_cell(view, width=13)] if view.track else []
    if isinstance(view, CharacterView):
        cells.append(Pool("blood", view.blood, view.max_blood, width=11) if view.max_blood else Text("", width=11))
    marks = {"staked": view.staked, "owes a roll": view.owed, "attacked": view.this_turn and view.this_turn.attacked}
    cells += [Text(text) for text, on in marks.items() if on]
    cells += [Text(f"{condition_name(one.condition)} ({one.turns})") for one in view.effects or () if one.turns]
    return Line(cells=cells, clipped=True)
