"""An action in words: its one-line headline, and the values that a request asks for.

Any text of an action may be empty, since it may have been redacted for the reader.
"""

import datetime
from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec.structs import fields

from vitae_ledger.ledger.catalogue import actions as a
from vitae_ledger.ledger.catalogue.actions import CATALOGUE
from vitae_ledger.ledger.catalogue.fields import Field
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.prose import count, each, first_few
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.people.table import Init
from vitae_ledger.ledger.rules.reviews import Entries
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Namer
from vitae_ledger.ledger.rules.wounds.blows import Blow
from vitae_ledger.ledger.rules.wounds.resisting import Resist
from vitae_ledger.wording.events import duration_in_words, modifiers_in_words
from vitae_ledger.wording.sheets import condition_name

_MOST_RANGES = 8
# What a field's number counts, for one and for several.
_UNITS = {
    "points": ("point", "points"),
    "levels": ("level", "levels"),
    "successes": ("success", "successes"),
    "pool": ("die", "dice"),
    "defense-pool": ("defense die", "defense dice"),
}


def _prefixed(text: str, lead: str = ": ") -> str:
    """Return the text after `lead`, or nothing if the text is empty."""
    return f"{lead}{text}" if text else ""


def _scene(title: str, added: Added) -> str:
    return f"the side scene{_prefixed(title, ' ')}" if added.scene else "the main scene"


def _in_scene(title: str, added: Added) -> str:
    return f", in {_scene(title, added)}" if added.scene else ""


def _for_turns(turns: int) -> str:
    return f", for {turns} turns" if turns > 1 else ""


def _exposure(action: a.Fire | a.Sun) -> str:
    return f"{action.cover} of the body{_for_turns(action.turns)}"


def _other_name(word: str, other_name: str, name: str) -> str:
    """Return an aside like " (formerly Ada)", or nothing if `other_name` is empty or the same as `name`."""
    return f" ({word} {other_name})" if other_name not in ("", name) else ""


def _settings(settings: dict[str, Any], table: str = "") -> Iterator[str]:
    """Yield a phrase for each changed rule, like "difficulty soak set to 7"."""
    for key, value in settings.items():
        rule = table + key.replace("_", " ").replace(".", " ").lower()
        if isinstance(value, dict):
            yield from _settings(value, f"{rule} ")
        elif isinstance(value, bool):
            yield f"{rule} turned {'on' if value else 'off'}"
        else:
            values = value if isinstance(value, list | tuple) else [value]
            yield f"{rule} set to {each(condition_name(str(one).lower()) for one in values or [None])}"


def _ranges(entries: Entries) -> str:
    """Return the first few entry numbers and ranges, like "#3" and "#5 to #9", as one list in words."""
    shown = [f"#{span}" if isinstance(span, int) else f"#{span[0]} to #{span[1]}" for span in entries[:_MOST_RANGES]]
    return first_few(shown, len(entries))


def headline_dates(action: Action | None) -> tuple[datetime.date, ...]:
    """Return the dates that Vitae writes in an action's headline. Dates in typed text are not among them."""
    return (action.to,) if isinstance(action, a.Advance) and action.to else ()


def headline(action: Action, added: Added, name: Namer, scene: str = "") -> str:
    """Return one line that says what was declared, like "Lucian attacks Thug 1: claws".

    `name` gives a character's name for an id. `scene` is the title of the side scene that an undo discards, which the
    action itself does not hold.
    """
    if isinstance(action, a.Undo) and action.scene is not None and added.ends_scene:
        return f"The scene {scene or f'of #{action.scene}'} is discarded"
    if isinstance(action, a.Attack):
        attacker = name(added.attacker) if added.attacker else "someone"
        attacker = "Someone" if attacker == "someone" else attacker
        arms = ", ".join(filter(None, (fold(action.weapon), *action.maneuvers)))
        return f"{attacker} attacks {name(action.target)}{_prefixed(arms)}"
    if isinstance(action, CharacterAction):
        attacker = name(added.attacker) if added.attacker else getattr(action, "attacker", "")
        also = each(map(name, action.also)) if isinstance(action, Blow) and action.also else ""
        text = _of_a_character(action, added, name, name(action.who))
        return text + _prefixed(attacker, ", from ") + (f" (also {also})" if also else "")
    return _of_the_chronicle(action, added, name) or _of_other_entries(action, added)


def _of_a_character(action: CharacterAction, added: Added, name: Namer, who: str) -> str:
    """Return the headline of an action by or on one character, whose name is `who`."""
    match action:
        case a.SetTraits():
            return f"{who}'s sheet changes{_other_name('formerly', added.formerly, who)}"
        case a.Adjust():
            return f"The Storyteller adjusts {who}" + (f", overruling #{action.overrules}" if action.overrules else "")
        case a.Retire():
            return f"{who} retires"
        case a.Condition():
            return f"{who}'s condition changes"
        case a.Damage():
            return f"{who} is hit: {action.levels}{_prefixed(action.full_kind, ' ')}"
        case a.Destroy():
            return f"{who} is destroyed{_prefixed(action.cause)}"
        case a.Stake():
            return f"{who} faces a stake"
        case a.Unstake():
            return f"Someone pulls at the stake in {who}"
        case a.EnterTorpor():
            return f"{who} lies in torpor"
        case a.Awaken():
            return f"{who} {'is roused' if action.force else 'tries to awaken'}"
        case a.Heal() if action.free:
            return f"{who} is healed"
        case a.Heal():
            return f"{who} heals" + (" while acting" if action.acting else "")
        case a.Rest():
            return f"{who} rests"
        case a.Mend():
            return f"{who} mends an aggravated wound"
        case a.Treat():
            return f"{who} is treated"
        case a.Spend():
            resource = "Willpower" if action.resource == "willpower" else "blood"
            return f"{who} uses {resource}{_prefixed(action.purpose, ' for ')}"
        case a.Roll():
            dice = count(action.pool, "die", "dice")
            return f"{who} rolls {dice} at difficulty {action.difficulty}{_prefixed(action.purpose, ' for ')}"
        case a.Defend():
            return f"{who} declares a defense"
        case a.Hunt():
            return f"{who} hunts"
        case a.SetBond():
            return f"The Storyteller sets {who}'s blood bond to {name(action.regnant)}"
        case a.Regain():
            return f"{who} recovers Willpower"
        case a.Buff():
            return f"{who} raises {action.attribute.title()}"
        case a.Feed():
            return f"{who} feeds" + (f" from {name(action.donor)}" if action.donor else "")
        case a.Drain():
            return f"{who} drains {name(action.victim)}"
        case a.Embrace():
            return f"{who} Embraces {name(action.childe)}"
        case a.Diablerize():
            return f"{who} diablerizes {name(action.victim)}"
        case a.Fire():
            return f"{who} burns:{_prefixed(action.source, ' ')} fire, {_exposure(action)}"
        case a.Heat():
            return f"{who} meets heat of {action.degrees:g} °{action.unit}{_for_turns(action.turns)}"
        case a.Sun():
            return f"{who} is in{_prefixed(action.light, ' ')} light, {_exposure(action)}"
        case a.Shock():
            return f"{who} is shocked{_prefixed(action.source)}{_for_turns(action.turns)}"
        case a.BreakFree():
            return f"{who} tries to break contact"
        case a.Fall():
            return f"{who} falls {action.height:g} {action.unit}" + (" onto something sharp" if action.sharp else "")
        case a.Drown():
            return f"{who} is under water{_for_turns(action.turns)}"
        case Resist():
            return f"{who} fights {action.against}"
        case a.Join():
            return f"{who} joins {_scene(action.scene, added)}"
    raise NotImplementedError(f"{action.command} has no headline.")


def _of_the_chronicle(action: Action, added: Added, name: Namer) -> str | None:
    """Return the headline of an action on the chronicle as a whole, or None if the action is of another kind."""
    match action:
        case Init():
            return f"The chronicle begins{_prefixed(action.title)}"
        case a.ChangeRules():
            whole = [f"a whole set, based on {action.rules.extends}"] if action.rules else []
            return f"The rules change{_prefixed(', '.join([*whole, *_settings(action.settings)]))}"
        case a.Add() if action.count:
            return (
                f"Extras join the scene: {action.count}{_prefixed(action.name, ' of ')}{_in_scene(action.scene, added)}"
            )
        case a.Add():
            who = name(added.ids[0])
            added_as = _other_name("as", action.name.strip(), who)
            return f"{who} joins the chronicle{added_as}{_in_scene(action.scene, added)}"
        case a.Import():
            return f"Import of {count(len(added.ids), 'character')}{_prefixed(action.source, ' from ')}"
        case a.Initiative():
            joining = each(map(name, action.names)) if action.names else ""
            leaving = each(map(name, action.out)) if action.out else ""
            whose = _prefixed(joining, " for ") + _prefixed(leaving, ", without ")
            return f"Initiative{whose}{_in_scene(action.scene, added)}"
        case a.Turn():
            return f"A new turn{_in_scene(action.scene, added)}"
        case a.Scene() if added.ends_scene:
            return f"The end of {_scene(action.end, added)}"
        case a.Scene() if added.scene:
            cast = each(map(name, action.cast)) if action.cast else ""
            return f"A side scene{_prefixed(action.title)}{_prefixed(cast, ', with ')}"
        case a.Scene():
            return f"A new scene{_prefixed(action.title)}"
        case a.Session():
            return f"A new game session{_prefixed(action.title)}"
        case a.Note():
            return f"Note on {name(action.about)}: {action.text}" if action.about else f"Note: {action.text}"
        case a.Night():
            return {"ordinary": "Dusk", "steady": "A steady night", "downtime": "A night of downtime"}[action.time_mode]
        case a.Advance():
            length = f"to {action.to}" if action.amount is None else count(action.amount, (action.unit or "days")[:-1])
            kind = {"ordinary": "Time passes", "steady": "Steady time", "downtime": "Downtime"}[action.time_mode]
            return f"{kind}: {length}"
        case a.Seat():
            role = "a Storyteller" if action.storyteller else "a trusted player" if action.trusted else "a player"
            return f"{action.name} is seated as {role}"
        case a.Unseat():
            return f"{action.name} leaves the table"
        case a.Sheets():
            return f"The players' sheets are {action.mode} to each other"
    return None


def _of_other_entries(action: Action, added: Added) -> str:
    """Return the headline of a review, such as an undo or a dispute."""
    match action:
        case a.Redo() if not added.restores:
            return f"Redo of everything undone in #{action.entry}"
        case a.Redo():
            return f"Redo of #{added.restores}, reversing #{action.entry}"
        case a.Overturn():
            return f"On #{action.entry}, the ruling is overturned{_prefixed(action.text)}"
        case a.Undo() if action.scene is not None:
            return f"Undo of the scene of #{action.scene}"
        case a.Undo() if action.session is not None:
            return f"Undo of game session {action.session}" + (", but for its time" if action.keep_time else "")
        case a.Undo():
            return f"Undo of {_ranges(action.entries or (action.entry or 0,))}"
        case a.Dispute():
            return f"Dispute of #{action.entry}{_prefixed(action.text)}"
        case a.Uphold():
            return f"On #{action.entry}, the ruling stands{_prefixed(action.text)}"
        case a.Approve():
            return f"Request #{action.entry} is approved"
        case a.Decline():
            return f"Request #{action.entry} is declined{_prefixed(action.text)}"
        case a.Reveal() | a.Hide():
            verb = "Revealed to the players" if isinstance(action, a.Reveal) else "Hidden from the players"
            return f"{verb}: {'the older entries' if action.older else _ranges(action.entries)}"
    raise NotImplementedError(f"{action.command} has no headline.")


def _fits_the_field(field: Field, value: object) -> bool:
    """Return whether `value` has the type that this field sets. Several fields can set one attribute."""
    if isinstance(value, tuple):
        return field.kind == "dice"
    if value is True or (field.attribute, value) == ("soak", "roll"):
        return field.kind == "flag"
    return field.kind not in ("dice", "flag")


def _field_in_words(field: Field, value: Any) -> str:
    if field.name == "lasts":
        return duration_in_words(value)
    if isinstance(value, dict):
        return modifiers_in_words(value.items())
    if field.name in _UNITS:
        return count(value, *_UNITS[field.name]) if isinstance(value, int) else f"{value} {field.name}"
    if field.positional and isinstance(value, str):
        return value
    shown = " ".join(map(str, value)) if isinstance(value, tuple) else value
    return field.name.replace("-", " ") + ("" if field.kind == "flag" else f" {shown}")


@cache
def _defaults(kind: type[Action]) -> dict[str, Any]:
    return {field.name: field.default for field in fields(kind)}


def requested_values(action: Action) -> list[str]:
    """Return the values of a requested action as a list of one text, or an empty list if there are none.

    A request has no events to show them. Defaults are left out, and so are the characters, weapon and maneuvers, which
    the headline names.
    """
    # A Storyteller can approve a request as any action. One that no player could ask for has only its headline.
    if CATALOGUE[action.command].players == "never":
        return []
    defaults, values = _defaults(type(action)), []
    for field in CATALOGUE[action.command].fields:
        value = getattr(action, field.attribute)
        named = field.kind in ("character", "attacker") or field.name in ("weapon", "maneuver")
        if not named and value not in ("", {}, defaults[field.attribute]) and _fits_the_field(field, value):
            values.append(_field_in_words(field, value))
    return [", ".join(values)] if values else []
