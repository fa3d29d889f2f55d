"""What a player can see change, in words: as something that happened, or as how things stand after a correction."""

from collections.abc import Callable, Mapping

from vitae_ledger.answers import AnyView
from vitae_ledger.ledger.rules.state import Clock
from vitae_ledger.ledger.rules.track import Track
from vitae_ledger.visibility.seen import Changes
from vitae_ledger.wording.events import marks_in_words

_BECOMES = {
    "active": "can act again",
    "incapacitated": "is Incapacitated",
    "torpor": "falls into torpor",
    "dead": "dies",
}
_IS = {"incapacitated": "Incapacitated", "torpor": "in torpor", "dead": "dead"}
_POINTS = {"blood": "blood", "willpower": "Willpower"}
# These follow from a key that is told.
_IMPLIED = {"track", "level", "state", "staked", "conditions", "scene", "traits", *_POINTS}


def what_happened(changes: Changes, names: Mapping[str, str]) -> list[str]:
    return _lines(changes, names, _happened)


def how_things_stand(changes: Changes, names: Mapping[str, str]) -> list[str]:
    return _lines(changes, names, _stands)


def _lines(
    changes: Changes, names: Mapping[str, str], word: Callable[[AnyView | None, AnyView | None], list[str]]
) -> list[str]:
    of_the_table = [words for before, after in changes.clocks for words in _of_the_clock(before, after)]
    by_character: dict[str, list[str]] = {}
    for change in changes.characters:
        by_character.setdefault(change.who, []).extend(word(change.before, change.after))
    lines = [f"{names[who]} {'; '.join(words)}" for who, words in by_character.items()]
    return ["; ".join(of_the_table), *lines] if of_the_table else lines


def _of_the_clock(before: Clock, after: Clock) -> list[str]:
    words = []
    if after.date != before.date:
        words.append(f"it is now the night of {after.date}")
    if after.session != before.session:
        words.append(f"this is game session {after.session}")
    if after.turn != before.turn:
        words.append(f"this is turn {after.turn}" if after.turn else "the fight is over")
    return words


def _happened(before: AnyView | None, after: AnyView | None) -> list[str]:
    if before is None or after is None:
        return ["leaves" if after is None else "appears"]
    words = _wounds(before.track or "", after.track or "")
    for key, label in _POINTS.items():
        if change := (getattr(after, key) or 0) - (getattr(before, key) or 0):
            words.append(f"{'gains' if change > 0 else 'loses'} {abs(change)} {label}")
    if before.staked != after.staked and after.state != "dead":
        words.append("is staked" if after.staked else "is no longer staked")
    if before.state == "dead" and after.state != "dead":
        words.append("rises from the dead")
    elif before.state != after.state and after.state:
        wakes = before.state == "torpor" and after.state != "dead"
        words.append("rises from torpor" if wakes else _BECOMES[after.state])
    words += [f"loses the condition '{condition}'" for condition in before.conditions or ()]
    words += [f"gains the condition '{condition}'" for condition in after.conditions or ()]
    if before.scene != after.scene:
        words.append(f"joins {after.scene}" if after.scene else f"leaves {before.scene}")
    return words or [_the_rest("changes", before, after)]


def _wounds(before: str, after: str) -> list[str]:
    change = Track.parse(after) - Track.parse(before)
    taken = Track(max(0, change.aggravated), max(0, change.lethal), max(0, change.bashing))
    if taken.marked:
        return [f"takes {marks_in_words(taken)}"]
    return [f"heals {marks_in_words(Track() - change)}"] if change.marked else []


def _stands(before: AnyView | None, after: AnyView | None) -> list[str]:
    if before is None or after is None:
        return ["is no longer in view" if after is None else "is now in view"]
    has = [marks_in_words(Track.parse(after.track or "")) or "no wounds"] if before.track != after.track else []
    has += [f"{getattr(after, k)} {label}" for k, label in _POINTS.items() if getattr(before, k) != getattr(after, k)]
    has += [f"the condition '{condition}'" for condition in after.conditions or ()]
    words = [f"now has {', '.join(has)}"] if has else []
    if before.state != after.state:
        words.append(f"is {_IS[after.state]}" if after.state in _IS else f"is not {_IS[before.state or '']}")
    if before.staked != after.staked and after.state != "dead":
        words.append("is staked" if after.staked else "is not staked")
    words += [f"does not have the condition '{condition}'" for condition in before.conditions or ()]
    if before.scene != after.scene:
        words.append(f"is in {after.scene}" if after.scene else f"is not in {before.scene}")
    return words or [_the_rest("now differs in", before, after)]


def _the_rest(lead: str, before: AnyView, after: AnyView) -> str:
    changed = (key for key in after.__struct_fields__ if getattr(before, key) != getattr(after, key))
    told = ", ".join(key.replace("_", " ") for key in changed if key not in _IMPLIED)
    return f"{lead}: {told}" if told else lead.removesuffix(" in")
