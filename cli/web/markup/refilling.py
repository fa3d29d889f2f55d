"""Filling a form from an earlier entry, so that it can be changed."""

from collections.abc import Mapping, Sequence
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
    Initiative,
    by_id,
)
from vitae_ledger.cli.web.markup.forms import usual


def filled(record: EntryRecord) -> dict[str, Any]:
    """The values with which the entry's form would record it again."""
    if record.action is None or record.added is None:
        return {}
    command = CATALOGUE[record.action.command]
    values = _values(command, record.action)
    if isinstance(record.action, Attack | Initiative):
        values["same-dice"] = True
    else:
        values = _with_the_dice(command, values, record.added.thrown)
    if record.added.attacker and not isinstance(record.action, Attack):
        values["from"] = by_id(record.added.attacker)
    options = {
        "note": record.note,
        "private": record.private and not command.private_by_default,
        "public": not record.private and not record.withheld and (bool(record.note) or command.private_by_default),
    }
    return values | {field.name: options[field.name] for field in command.options if options.get(field.name)}


def _with_the_dice(command: Command, values: dict[str, Any], thrown: Mapping[str, Sequence[int]]) -> dict[str, Any]:
    """The faces that the ledger rolled, as if they were typed, so that a change does not throw them again."""
    soaks = [faces for roll, faces in thrown.items() if roll.startswith("soak")]
    others = [faces for roll, faces in thrown.items() if not roll.startswith("soak")]
    # The form has one box for the soak, which cannot hold the rolls of several blows.
    one_blow = not values.keys() & {"turns", "also"}
    boxes = [("dice", others, {"attack", "strength"}), ("soak-dice", soaks if one_blow else [], {"roll-soak"})]
    for box, rolls, asking_for_a_roll in boxes:
        if len(rolls) == 1 and rolls[0] and any(field.name == box for field in command.fields):
            values = {name: value for name, value in values.items() if name not in asking_for_a_roll}
            values[box] = ",".join(map(str, rolls[0]))
    return values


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
