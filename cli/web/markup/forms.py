"""The catalogue as the page's forms: describing them, parsing a filled one, and filling one from an earlier entry."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec.structs import fields, replace

from vitae_ledger import (
    CATALOGUE,
    Action,
    Add,
    Attack,
    BadInput,
    Command,
    Damage,
    EntryRecord,
    Fall,
    Field,
    Handle,
    Rules,
    SetTraits,
    Stake,
    Traits,
    by_id,
    preset,
)
from vitae_ledger.cli.web.markup.labels import help_for, label_of, title_of

# The attack form has a key, that is a button, for only some weapons. These have one from the start, as do the
# chronicle's own weapons. The last in the list are the first to give theirs up.
_COMMON_WEAPONS = ("fist", "fangs", "claws", "clinch", "knife", "sword", "pistol", "shotgun", "stake", "club", "rifle")
# Each of these is nearly the same as another weapon, perhaps with a maneuver, so it gets a key only once it is used.
_TWIN_WEAPONS = ("bullet", "blade", "headshot")
_WEAPON_LABELS = {"smg": "SMG"}
# With the key that lists the other weapons, these fill three rows of four, or four rows.
_WEAPON_KEYS, _WEAPON_KEYS_WITH_HOUSE_WEAPONS = 11, 15


def _default(command: Command, field: Field) -> object:
    """Return the value that the action, or a new sheet, has for this field if none is given."""
    table, _, key = field.attribute.rpartition(".")
    if table:
        return getattr(Traits(""), key)
    return next((part.default for part in fields(command.action) if part.name == key), None)


def _default_text(command: Command, field: Field) -> str:
    """Return a number's or a choice's default as text.

    The text is empty if there is no default, or if another field needs this field to be given.
    """
    default, needed = _default(command, field), any(other.needs == field.name for other in command.fields)
    return str(default) if type(default) in (int, str) and not needed else ""


def _describe_trait(command: Command, field: Field) -> dict[str, Any]:
    """Return the key, default and layout of a field that sets a trait. Any other field has none."""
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


def _describe_field(command: Command, field: Field, rules: Rules) -> dict[str, Any]:
    return {
        "name": field.name,
        "kind": field.kind,
        "label": "Character" if field.attribute == "who" else label_of(field.name, command.name),
        "help": help_for(command, field),
        "readers": command.readers(field),
        "usual": _default_text(command, field),
        "positional": field.positional,
        "required": field.required,
        "repeated": field.repeated,
        "shown_as": field.shown_as,
        "choices": field.choices_under(rules),
        "ratings": [(rating, label_of(rating)) for rating in field.ratings],
        "opposite": label_of(field.opposite),
        "needs_approval": field.needs_approval,
    } | _describe_trait(command, field)


def described(handle: Handle) -> dict[str, Any]:
    """Describe each form that the handle's viewer may use, by command."""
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
            "fields": [_describe_field(command, field, rules) for field in command.fields],
            "options": [
                _describe_field(command, field, rules) for field in command.options if field.name not in withheld
            ],
        }
        | (_attack_choices(rules) if command.name == "attack" else {})
        for command in CATALOGUE.values()
        if storyteller or (command.players != "never" and handle.seat)
    }


def read(name: str, values: Mapping[str, Any]) -> tuple[Action, dict[str, Any]]:
    """Parse a form's values, by field name, into its action and options. On a sheet, None resets a trait."""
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
                # The remedy of "not_a_number" is about quoting a typed line, which does not apply to a form.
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


def _weapon_label(name: str) -> str:
    return _WEAPON_LABELS.get(name) or name.replace("-", " ").capitalize()


def _attack_choices(rules: Rules) -> dict[str, Any]:
    """Return the attack form's `weapons`, its number of weapon `keys`, and its `maneuvers`.

    The weapons are in the order in which they get a key. Each maneuver lists the weapons that it fits.
    """
    usable = next(field for field in CATALOGUE["attack"].fields if field.name == "weapon").choices_under(rules)
    standard = preset().weapons
    house = [name for name in usable if name not in standard]
    ordered = [name for name in dict.fromkeys((*_COMMON_WEAPONS, *house, *usable)) if name in usable]
    return {
        "keys": _WEAPON_KEYS_WITH_HOUSE_WEAPONS if house else _WEAPON_KEYS,
        "weapons": [{"name": name, "label": _weapon_label(name), "twin": name in _TWIN_WEAPONS} for name in ordered],
        "maneuvers": [
            {"name": name, "label": _weapon_label(name), "fits": fits}
            for name, maneuver in rules.maneuvers.items()
            if (fits := [weapon for weapon in usable if maneuver.suits(weapon, rules.weapons[weapon])])
        ],
    }


def values_of(record: EntryRecord) -> dict[str, Any]:
    """Return the values, by field name, with which the entry's form would record it again."""
    if record.action is None or record.added is None:
        return {}
    command = CATALOGUE[record.action.command]
    values = _field_values(command, record.action)
    if record.added.defense:
        values[record.added.defense] = True
    if record.status in ("stands", "held") and not record.pending:
        values = _without_dice_faces(command, values)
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


def _without_dice_faces(command: Command, values: dict[str, Any]) -> dict[str, Any]:
    """Return the values without the faces of dice, but still asking for the soak or dodge that was rolled.

    Faces that are typed must fit their pool exactly, while the ledger fits those that it has stored to a new pool.
    """
    dodged = "defense-dice" in values and values.keys().isdisjoint(("defense-pool", "parry"))
    rolls = {"roll-soak": "soak-dice" in values, "dodge": dodged}
    faces = {field.name for field in command.fields if field.kind == "dice"}
    kept = {name: value for name, value in values.items() if name not in faces}
    return kept | {name: True for name, asked in rolls.items() if asked}


def _field_values(command: Command, action: Action) -> dict[str, Any]:
    """Return what would be typed in each of the command's fields to get this action, leaving out defaults."""
    values = {}
    for field in command.fields:
        table, _, key = field.attribute.rpartition(".")
        if table:
            if key in (given := getattr(action, table)):
                values[field.name] = _as_typed(field, given[key])
        elif field.parse and field.kind == "text" and (unit := getattr(action, "unit", None)):
            values[field.name] = f"{getattr(action, key, None) or getattr(action, 'degrees', 0):g}{unit}"
        elif _reads_back(field, value := getattr(action, key, None)) and str(value) != _default_text(command, field):
            values[field.name] = _as_typed(field, value)
    return values


def _reads_back(field: Field, value: object) -> bool:
    """Return whether typing `value` in this field gives `value` back.

    Several fields may set one attribute, as dice and successes do, and this finds the one that was used.
    """
    if value in (None, "", (), {}) or (value is False and field.kind == "flag"):
        return False
    if isinstance(value, dict):
        return True
    with suppress(BadInput):
        return field.kind == "character" or bool(field.read(_as_typed(field, value)) == value)
    return False


def _as_typed(field: Field, value: Any) -> Any:
    """Return a value as a user would enter it in the field."""
    if field.kind in ("flag", "toggle"):
        return None if value is None else bool(value)
    if isinstance(value, dict):
        return [f"{key}={item}" for key, item in value.items()]
    if value is None or value in ([], ()):
        return "none"
    if isinstance(value, tuple | list):
        parts = [_as_typed(field, part) for part in value]
        return parts if field.repeated else ",".join(parts)
    return by_id(value) if field.kind == "character" else str(value)
