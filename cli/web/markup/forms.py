"""The catalogue as forms: describing them, and reading a filled one."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import fields, replace

from vitae_ledger import (
    CATALOGUE,
    Action,
    Add,
    BadInput,
    Command,
    Damage,
    Fall,
    Field,
    Handle,
    Rules,
    SetTraits,
    Stake,
    Traits,
)
from vitae_ledger.cli.web.markup.arms import arms
from vitae_ledger.cli.web.markup.labels import help_for, label_of, title_of


def _default(command: Command, field: Field) -> object:
    table, _, key = field.attribute.rpartition(".")
    if table:
        return getattr(Traits(""), key)
    return next((part.default for part in fields(command.action) if part.name == key), None)


def usual(command: Command, field: Field) -> str:
    """What a number or a choice is if it is left out. Empty where that depends, or where another field needs it."""
    default, needed = _default(command, field), any(other.needs == field.name for other in command.fields)
    return str(default) if type(default) in (int, str) and not needed else ""


def _of_a_trait(command: Command, field: Field) -> dict[str, Any]:
    """For a field that sets a trait: its key and default, and where the form puts it."""
    table, _, key = field.attribute.rpartition(".")
    if table != "traits" or key == "name":
        return {}
    trait = Traits.declared()[key]
    folded, adding = trait.about.folded, command.action is Add
    return {
        "trait": key,
        "default": trait.default,
        "grid": trait.about.grid,
        "folded": folded == "always" or (adding and folded == "on adding"),
        "folded_for_extras": adding and folded != "never",
    }


def _described(command: Command, field: Field, rules: Rules) -> dict[str, Any]:
    return {
        "name": field.name,
        "kind": field.kind,
        "label": "Character" if field.attribute == "who" else label_of(field.name, command.name),
        "help": help_for(command, field),
        "readers": command.readers(field),
        "usual": usual(command, field),
        "positional": field.positional,
        "required": field.required,
        "repeated": field.repeated,
        "shown_as": field.shown_as,
        "choices": field.choices_under(rules),
        "ratings": [(rating, label_of(rating)) for rating in field.ratings],
        "opposite": label_of(field.opposite),
        "needs_approval": field.needs_approval,
    } | _of_a_trait(command, field)


def described(handle: Handle) -> dict[str, Any]:
    """The forms that this viewer may use, by command."""
    rules, storyteller = handle.rules, handle.sees_everything
    # The link says who signs, and only a Storyteller reaches into the past.
    withheld = {"author"} if storyteller else {"author", "replace", "same-dice", "now", "after", "on"}
    return {
        command.name: {
            "command": command.name,
            "title": title_of(command.name),
            "task": command.task,
            "summary": command.summary,
            "players": command.players,
            "takes_a_character": command.takes_a_character,
            "back_dated": command.back_dated,
            "from_file": command.from_file,
            "private_by_default": command.private_by_default,
            "fields": [_described(command, field, rules) for field in command.fields],
            "options": [_described(command, field, rules) for field in command.options if field.name not in withheld],
        }
        | (arms(rules) if command.name == "attack" else {})
        for command in CATALOGUE.values()
        if storyteller or (command.players != "never" and handle.seat)
    }


def read(name: str, values: Mapping[str, Any]) -> tuple[Action, dict[str, Any]]:
    """The action and its options, from a form's values by field name. On a sheet, None is a trait as usual."""
    command = CATALOGUE.get(name)
    if command is None or command.from_file:
        raise BadInput(f"There is no form called '{name[:60]}'.", "unknown_command")
    if "author" in values:
        raise BadInput("Your link signs the entry, so it takes no author.", "unknown_field")
    for field in (*command.fields, *command.options):
        if values.get(field.name) not in (None, []):
            try:
                field.read(values[field.name])
            except BadInput as error:
                # That one's remedy is about quoting a typed line.
                remedy = "" if error.code == "not_a_number" else error.remedy
                remedy = remedy if error.fields else f"{remedy} Check {{{field.name}}}.".strip()
                raise BadInput(error.cause, error.code, remedy) from None
    action, options = command.read(values)
    if isinstance(action, Damage | Stake | Fall) and action.soak is None:
        of_the_soak = (one.name for one in command.fields if one.attribute in ("bonus", "soak_difficulty", "specialty"))
        for name in filter(values.get, of_the_soak):
            raise BadInput("", "missing_field", f"{{{name}}} needs a soak: tick {{roll-soak}}, or give {{soak-dice}}.")
    if isinstance(action, SetTraits):
        emptied = [
            field
            for field in command.fields
            if values.get(field.name, True) is None and field.attribute.startswith("traits.")
        ]
        as_usual = {field.attribute.removeprefix("traits."): _default(command, field) for field in emptied}
        action = replace(action, traits=action.traits | as_usual)
    return action, options
