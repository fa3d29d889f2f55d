"""What a player asks for, in words. A request has no events, so its values must be told."""

from msgspec.structs import fields

from vitae_ledger.commands.catalogue import CATALOGUE
from vitae_ledger.commands.fields import Field
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.wording.events import what_it_gives


def _could_give(field: Field, value: object) -> bool:
    """Several fields can set one value, and its type tells which was given."""
    if isinstance(value, tuple):
        return field.kind == "dice"
    if value is True or (field.attribute, value) == ("soak", "roll"):
        return field.kind == "flag"
    return field.kind not in ("dice", "flag")


def asked_for(action: Action) -> list[str]:
    """Every value that is not the default, but for the characters, whom the headline names."""
    usual = {field.name: field.default for field in fields(action)}
    told = []
    for field in CATALOGUE[action.command].fields:
        value = getattr(action, field.attribute)
        if field.kind in ("character", "attacker") or value in ("", {}, usual[field.attribute]):
            continue
        if _could_give(field, value):
            if isinstance(value, dict):
                value = what_it_gives(value.items())
            shown = " ".join(map(str, value)) if isinstance(value, tuple) else value
            told.append(field.name.replace("-", " ") + ("" if field.kind == "flag" else f" {shown}"))
    return [", ".join(told)] if told else []
