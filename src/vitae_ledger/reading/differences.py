"""What can be seen to change, in words. It works from two views, so it can tell nothing that they do not show."""

from vitae_ledger.answers import AnyView
from vitae_ledger.ledger.rules.state import Clock
from vitae_ledger.ledger.rules.track import Track
from vitae_ledger.wording.events import marks_in_words

_STATES = {
    "active": "can act again",
    "incapacitated": "is Incapacitated",
    "torpor": "falls into torpor",
    "dead": "dies",
}
_POINTS = {"blood": "blood", "willpower": "Willpower"}
# These follow from a key that is told.
_IMPLIED = {"track", "level", "movement", "state", "staked", "conditions", *_POINTS}


def table_changes(before: Clock, after: Clock) -> list[str]:
    words = []
    if after.date != before.date:
        words.append(f"it is now the night of {after.date}")
    if after.session != before.session:
        words.append(f"this is game session {after.session}")
    if after.turn != before.turn:
        words.append(f"this is turn {after.turn}" if after.turn else "the fight is over")
    return words


def character_changes(before: AnyView | None, after: AnyView | None) -> list[str]:
    if before == after:
        return []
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
        words.append(
            "rises from torpor" if before.state == "torpor" and after.state != "dead" else _STATES[after.state]
        )
    was, now = before.conditions or [], after.conditions or []
    words += [f"loses the condition '{condition}'" for condition in was if condition not in now]
    words += [f"gains the condition '{condition}'" for condition in now if condition not in was]
    if not words:
        changed = [key for key in after.__struct_fields__ if getattr(before, key) != getattr(after, key)]
        told = ", ".join(key.replace("_", " ") for key in changed if key not in {*_IMPLIED, "traits"})
        words.append(f"changes: {told}" if told else "changes")
    return words


def _wounds(before: str, after: str) -> list[str]:
    change = Track.parse(after) - Track.parse(before)
    taken = Track(max(0, change.aggravated), max(0, change.lethal), max(0, change.bashing))
    if taken.marked:
        return [f"takes {marks_in_words(taken)}"]
    return [f"heals {marks_in_words(Track() - change)}"] if change.marked else []
