"""Filling a form from an earlier entry, so that it can be changed."""

from contextlib import suppress
from typing import Any

from vitae_ledger import (
    CATALOGUE,
    Action,
    Attack,
    BadInput,
    Command,
    EntryRecord,
    Field,
    by_id,
)
from vitae_ledger.cli.web.markup.forms import usual


def filled(record: EntryRecord) -> dict[str, Any]:
    """The values with which the entry's form would record it again."""
    if record.action is None or record.added is None:
        return {}
    command = CATALOGUE[record.action.command]
    values = _values(command, record.action)
    if record.added.defense:
        values[record.added.defense] = True
    if record.status in ("stands", "held") and not record.pending:
        values = _without_the_faces(command, values)
    if record.added.thrown or any(field.kind == "dice" for field in command.fields):
        values["same-dice"] = True
    if record.added.attacker and not isinstance(record.action, Attack):
        values["from"] = by_id(record.added.attacker)
    options = {
        "note": record.note,
        "private": record.private and not (command.private_by_default or record.for_the_cast),
        "public": (record.for_the_cast or not record.private)
        and not record.withheld
        and (bool(record.note) or command.private_by_default),
    }
    return values | {field.name: options[field.name] for field in command.options if options.get(field.name)}


def _without_the_faces(command: Command, values: dict[str, Any]) -> dict[str, Any]:
    """Faces that are typed again must fit their pool, while those that the ledger keeps are fitted to it."""
    dodged = "defense-dice" in values and values.keys().isdisjoint(("defense-pool", "parry"))
    rolls = {"roll-soak": "soak-dice" in values, "dodge": dodged}
    faces = {field.name for field in command.fields if field.kind == "dice"}
    kept = {name: value for name, value in values.items() if name not in faces}
    return kept | {name: True for name, asked in rolls.items() if asked}


def _values(command: Command, action: Action) -> dict[str, Any]:
    values = {}
    for field in command.fields:
        table, _, key = field.attribute.rpartition(".")
        if table:
            if key in (given := getattr(action, table)):
                values[field.name] = _typed(field, given[key])
        elif field.parse and field.kind == "text" and (unit := getattr(action, "unit", None)):
            values[field.name] = f"{getattr(action, key, None) or getattr(action, 'degrees', 0):g}{unit}"
        elif _could_give(field, value := getattr(action, key, None)) and str(value) != usual(command, field):
            values[field.name] = _typed(field, value)
    return values


def _could_give(field: Field, value: object) -> bool:
    """Several fields may set one attribute, as dice and successes do. The value's own is the one that reads it back."""
    if value in (None, "", (), {}) or (value is False and field.kind == "flag"):
        return False
    if isinstance(value, dict):
        return True
    with suppress(BadInput):
        return field.kind == "character" or bool(field.read(_typed(field, value)) == value)
    return False


def _typed(field: Field, value: Any) -> Any:
    if field.kind in ("flag", "toggle"):
        return None if value is None else bool(value)
    if isinstance(value, dict):
        return [f"{key}={item}" for key, item in value.items()]
    if value is None or value in ([], ()):
        return "none"
    if isinstance(value, tuple | list):
        parts = [_typed(field, part) for part in value]
        return parts if field.repeated else ",".join(parts)
    return by_id(value) if field.kind == "character" else str(value)
