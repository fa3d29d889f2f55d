"""What a player asks for, in words. A request has no events, so its values must be told."""

from functools import cache
from typing import Any

from msgspec.structs import fields

from vitae_ledger.ledger.catalogue.actions import CATALOGUE
from vitae_ledger.ledger.catalogue.fields import Field
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.text import count
from vitae_ledger.wording.events import how_long, what_it_gives

# What a field's number counts, for one and for several.
_COUNTED = {
    "points": ("point", "points"),
    "levels": ("level", "levels"),
    "successes": ("success", "successes"),
    "pool": ("die", "dice"),
    "defense-pool": ("defense die", "defense dice"),
}


def _could_give(field: Field, value: object) -> bool:
    """Several fields can set one value, and its type tells which was given."""
    if isinstance(value, tuple):
        return field.kind == "dice"
    if value is True or (field.attribute, value) == ("soak", "roll"):
        return field.kind == "flag"
    return field.kind not in ("dice", "flag")


def _in_words(field: Field, value: Any) -> str:
    if field.name == "lasts":
        return how_long(value)
    if isinstance(value, dict):
        return what_it_gives(value.items())
    if field.name in _COUNTED:
        return count(value, *_COUNTED[field.name]) if isinstance(value, int) else f"{value} {field.name}"
    if field.positional and isinstance(value, str):
        return value
    shown = " ".join(map(str, value)) if isinstance(value, tuple) else value
    return field.name.replace("-", " ") + ("" if field.kind == "flag" else f" {shown}")


@cache
def _defaults(kind: type[Action]) -> dict[str, Any]:
    return {field.name: field.default for field in fields(kind)}


def asked_for(action: Action) -> list[str]:
    """Every value that is not the default, but for the characters, weapon and maneuvers, which the headline names."""
    # A Storyteller can approve a request as any action. One that no player could ask for has only its headline.
    if CATALOGUE[action.command].players == "never":
        return []
    usual, told = _defaults(type(action)), []
    for field in CATALOGUE[action.command].fields:
        value = getattr(action, field.attribute)
        named = field.kind in ("character", "attacker") or field.name in ("weapon", "maneuver")
        if not named and value not in ("", {}, usual[field.attribute]) and _could_give(field, value):
            told.append(_in_words(field, value))
    return [", ".join(told)] if told else []
