"""What was declared, in one line. Any of an action's text may be empty, where a reader may not see it."""

import datetime
from collections.abc import Iterator
from typing import Any

from vitae_ledger.ledger.catalogue import actions as a
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.prose import count, each, first_few
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.people.table import Init
from vitae_ledger.ledger.rules.reviews import Entries
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Namer
from vitae_ledger.ledger.rules.wounds.blows import Blow
from vitae_ledger.ledger.rules.wounds.resisting import Resist
from vitae_ledger.wording.sheets import condition_name

_MOST_RANGES = 8


def _with(text: str, lead: str = ": ") -> str:
    return f"{lead}{text}" if text else ""


def _scene(title: str, added: Added) -> str:
    return f"the side scene{_with(title, ' ')}" if added.scene else "the main scene"


def _in_scene(title: str, added: Added) -> str:
    return f", in {_scene(title, added)}" if added.scene else ""


def _for_turns(turns: int) -> str:
    return f", for {turns} turns" if turns > 1 else ""


def _aside(word: str, other_name: str, name: str) -> str:
    return f" ({word} {other_name})" if other_name not in ("", name) else ""


def _settings(settings: dict[str, Any], table: str = "") -> Iterator[str]:
    """Each changed rule, like "difficulty soak set to 7"."""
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
    shown = [f"#{span}" if isinstance(span, int) else f"#{span[0]} to #{span[1]}" for span in entries[:_MOST_RANGES]]
    return first_few(shown, len(entries))


def nights_named(action: Action | None) -> tuple[datetime.date, ...]:
    """The dates in an action's headline, other than any in what someone typed."""
    return (action.to,) if isinstance(action, a.Advance) and action.to else ()


def headline(action: Action, added: Added, name: Namer, scene: str = "") -> str:
    """`scene` is the title of the side scene that an undo discards, which the action itself does not hold."""
    if isinstance(action, a.Undo) and action.scene is not None and added.ends_scene:
        return f"The scene {scene or f'of #{action.scene}'} is discarded"
    if isinstance(action, a.Attack):
        attacker = name(added.attacker) if added.attacker else "someone"
        attacker = "Someone" if attacker == "someone" else attacker
        arms = ", ".join(filter(None, (fold(action.weapon), *action.maneuvers)))
        return f"{attacker} attacks {name(action.target)}{_with(arms)}"
    if isinstance(action, CharacterAction):
        attacker = name(added.attacker) if added.attacker else getattr(action, "attacker", "")
        also = each(map(name, action.also)) if isinstance(action, Blow) and action.also else ""
        told = _of_a_character(action, added, name, name(action.who))
        return told + _with(attacker, ", from ") + (f" (also {also})" if also else "")
    return _of_the_table(action, added, name) or _of_other_entries(action, added)


def _of_a_character(action: CharacterAction, added: Added, name: Namer, who: str) -> str:
    match action:
        case a.SetTraits():
            return f"{who}'s sheet changes{_aside('formerly', added.formerly, who)}"
        case a.Adjust():
            return f"The Storyteller adjusts {who}" + (f", overruling #{action.overrules}" if action.overrules else "")
        case a.Retire():
            return f"{who} retires"
        case a.Condition():
            return f"{who}'s condition changes"
        case a.Damage():
            return f"{who} is hit: {action.levels}{_with(action.full_kind, ' ')}"
        case a.Destroy():
            return f"{who} is destroyed{_with(action.cause)}"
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
            return f"{who} uses {resource}{_with(action.purpose, ' for ')}"
        case a.Roll():
            dice = count(action.pool, "die", "dice")
            return f"{who} rolls {dice} at difficulty {action.difficulty}{_with(action.purpose, ' for ')}"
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
            return f"{who} burns:{_with(action.source, ' ')} fire, {action.cover} of the body{_for_turns(action.turns)}"
        case a.Heat():
            return f"{who} meets heat of {action.degrees:g} °{action.unit}{_for_turns(action.turns)}"
        case a.Sun():
            return f"{who} is in{_with(action.light, ' ')} light, {action.cover} of the body{_for_turns(action.turns)}"
        case a.Shock():
            return f"{who} is shocked{_with(action.source)}{_for_turns(action.turns)}"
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


def _of_the_table(action: Action, added: Added, name: Namer) -> str | None:
    match action:
        case Init():
            return f"The chronicle begins{_with(action.title)}"
        case a.ChangeRules():
            whole = [f"a whole set, based on {action.rules.extends}"] if action.rules else []
            return f"The rules change{_with(', '.join([*whole, *_settings(action.settings)]))}"
        case a.Add() if action.count:
            return f"Extras join the scene: {action.count}{_with(action.name, ' of ')}{_in_scene(action.scene, added)}"
        case a.Add():
            who = name(added.ids[0])
            return f"{who} joins the chronicle{_aside('as', action.name.strip(), who)}{_in_scene(action.scene, added)}"
        case a.Import():
            return f"Import of {count(len(added.ids), 'character')}{_with(action.source, ' from ')}"
        case a.Initiative():
            joining = each(map(name, action.names)) if action.names else ""
            leaving = each(map(name, action.out)) if action.out else ""
            return f"Initiative{_with(joining, ' for ')}{_with(leaving, ', without ')}{_in_scene(action.scene, added)}"
        case a.Turn():
            return f"A new turn{_in_scene(action.scene, added)}"
        case a.Scene() if added.ends_scene:
            return f"The end of {_scene(action.end, added)}"
        case a.Scene() if added.scene:
            cast = each(map(name, action.cast)) if action.cast else ""
            return f"A side scene{_with(action.title)}{_with(cast, ', with ')}"
        case a.Scene():
            return f"A new scene{_with(action.title)}"
        case a.Session():
            return f"A new game session{_with(action.title)}"
        case a.Note():
            return f"Note on {name(action.about)}: {action.text}" if action.about else f"Note: {action.text}"
        case a.Night():
            return {"ordinary": "Dusk", "steady": "A steady night", "downtime": "A night of downtime"}[action.keeping]
        case a.Advance():
            length = f"to {action.to}" if action.amount is None else count(action.amount, (action.unit or "days")[:-1])
            kind = {"ordinary": "Time passes", "steady": "Steady time", "downtime": "Downtime"}[action.keeping]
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
    match action:
        case a.Redo() if not added.restores:
            return f"Redo of everything undone in #{action.entry}"
        case a.Redo():
            return f"Redo of #{added.restores}, reversing #{action.entry}"
        case a.Overturn():
            return f"On #{action.entry}, the ruling is overturned{_with(action.text)}"
        case a.Undo() if action.scene is not None:
            return f"Undo of the scene of #{action.scene}"
        case a.Undo() if action.session is not None:
            return f"Undo of game session {action.session}" + (", but for its time" if action.keep_time else "")
        case a.Undo():
            return f"Undo of {_ranges(action.entries or (action.entry or 0,))}"
        case a.Dispute():
            return f"Dispute of #{action.entry}{_with(action.text)}"
        case a.Uphold():
            return f"On #{action.entry}, the ruling stands{_with(action.text)}"
        case a.Approve():
            return f"Request #{action.entry} is approved"
        case a.Decline():
            return f"Request #{action.entry} is declined{_with(action.text)}"
        case a.Reveal() | a.Hide():
            verb = "Revealed to the players" if isinstance(action, a.Reveal) else "Hidden from the players"
            return f"{verb}: {'the older entries' if action.older else _ranges(action.entries)}"
    raise NotImplementedError(f"{action.command} has no headline.")
