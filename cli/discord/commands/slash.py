"""Declaring a command's fields as Discord's options, within Discord's limits, and reading the values that it sends."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from discord import AppCommandOptionType as OptionType

from vitae_ledger import BadInput, Field, Traits
from vitae_ledger.text import either, fold, suggestion

MOST_OPTIONS = MOST_CHOICES = 25
LONGEST_LABEL = 100

USER = Field("user", help="The member of this server who holds the seat.")
MORE = Field("more", help="The rarer options, as name=value:")
# The options that move into `more` when a command has too many, rarest first. `_fields_in_more` has the whole order.
_RARE = (
    "roll-soak", "soak-difficulty", "soak-specialty", "soak-bonus", "defense-difficulty", "attack-specialty",
    "defense-pool", "damage-bonus", "heal", "now", "willpower-left", "on", "after", "public", "reason", "private",
    "same-dice", "replace", "dry-run",
)  # fmt: skip
# A phone shows only a command's first few options, so these come straight after its arguments.
_COMMON = {"attack": ("maneuver", "willpower", "dodge", "parry", "undefended")}
# Removed from the help of a repeated option, which on Discord is one list with commas.
_REPEAT = " Repeat it for more."
_TYPES = {
    "number": OptionType.integer,
    "entry": OptionType.integer,
    "flag": OptionType.boolean,
    "toggle": OptionType.boolean,
}
_AUTOCOMPLETED_KINDS = ("character", "attacker", "seat", "scene", "entry")
_BOOLEANS = {"": True, "true": True, "yes": True, "false": False, "no": False}
# Matches one name=value in `more`. A phone types the quotation marks of its language. An apostrophe is only text.
_PAIR = re.compile(
    r"(?P<name>[^\s=]+|=)(?:=(?:"
    r'"(?P<straight>[^"]*)"'
    r'|[\u201c-\u201e](?P<curly>[^\u201c-\u201e]*?)[\u201c\u201d"](?!\S)'
    r"|[\u00ab\u00bb](?P<angled>[^\u00ab\u00bb]*)[\u00ab\u00bb]"
    r"|[\u2018\u201a](?P<single>.*?)[\u2018\u2019](?!\S)"
    r'|(?P<unclosed>["\u201c-\u201e\u00ab\u00bb\u2018\u201a])'
    r"|(?P<bare>\S*)))?"
)


class SlashCommand:
    """A command as Discord offers it. The fields beyond Discord's 25 options are typed into one option, `more`."""

    def __init__(self, name: str, summary: str, fields: Sequence[Field], *, own_character: bool = False) -> None:
        """Choose the options. With `own_character`, a player who has only one character may omit the first field."""
        self.name, self.summary, self.fields, self.own_character = name, summary, fields, own_character
        self.in_more = _fields_in_more(fields)
        listed = (field for field in fields if field not in self.in_more)
        common = _COMMON.get(name, ())
        self.options = (
            sorted(listed, key=lambda one: not (one.positional or one.name in common)) if common else [*listed]
        )
        self.options += [MORE] if self.in_more else []

    def declaration(self) -> dict[str, Any]:
        """Return the JSON object that registers the command with Discord."""
        options, required = [], not self.own_character
        for field in self.options:
            # Discord allows no required option after an optional one. `check_complete` names those that are missing.
            required = required and field.required
            options.append(_option(field) | {"required": required})
        if self.in_more:
            options[-1]["description"] = _shortened(f"{MORE.help} {', '.join(field.name for field in self.in_more)}")
        return {"type": 1, "name": self.name, "description": _shortened(self.summary), "options": options}

    def values(self, sent: Mapping[str, Any]) -> dict[str, Any]:
        """Return the values that Discord `sent`, by field name, with `more` unpacked and lists split at commas."""
        given = dict(sent)
        given |= self._read_more(given.pop(MORE.name, ""))
        if unknown := given.keys() - {field.name for field in self.fields}:
            raise BadInput(f"/{self.name} has no option {either(sorted(unknown))}. Restart Discord.", "unknown_field")
        for field in self.fields:
            if is_a_list(field) and field.name in given:
                given[field.name] = [part.strip() for part in given[field.name].split(",") if part.strip()]
        return given

    def check_complete(self, given: Mapping[str, object]) -> None:
        """Raise `BadInput` if a required field is missing."""
        if missing := [f"{{{field.name}}}" for field in self.fields if field.required and field.name not in given]:
            raise BadInput("", "missing_field", f"`{self.name}` also needs {' and '.join(missing)}.")

    def _read_more(self, text: str) -> dict[str, Any]:
        """Parse the name=value pairs in the option `more`."""
        fields, given = {field.name: field for field in self.in_more}, dict[str, Any]()
        for pair in _PAIR.finditer(text):
            if pair["unclosed"]:
                raise BadInput("", "bad_value", "A quotation mark in {more} is never closed.")
            name, value = pair["name"], next(filter(None, pair.groups()[1:]), "").strip()
            if not (field := fields.get(fold(name))):
                cause = f"'{name[:60]}' is not one of the rarer options.{suggestion(name, fields)}"
                raise BadInput(cause, "unknown_field", 'Write {more} like: name=value name="two words"')
            is_a_switch = field.kind in ("flag", "toggle")
            usable = fold(value) in _BOOLEANS if is_a_switch else bool(value)
            if not usable:
                example = "true or false" if is_a_switch else "a value"
                raise BadInput("", "bad_value", f"{{{field.name}}} needs {example} after its =.")
            given[field.name] = _BOOLEANS[fold(value)] if is_a_switch else value
        return given


def is_a_list(field: Field) -> bool:
    """Whether a field's values are typed with commas between them, since Discord has no repeated option."""
    return field.repeated and not field.parse


def has_autocomplete(field: Field) -> bool:
    return field is MORE or field.kind in _AUTOCOMPLETED_KINDS or bool(field.table) or len(field.choices) > MOST_CHOICES


def takes_several_entries(field: Field) -> bool:
    """Whether a field takes a list of entry numbers, like 5,7-9."""
    return field.kind == "entry" and field.parse is not None


def _fields_in_more(fields: Sequence[Field]) -> list[Field]:
    """Return the rarest fields, which must move into `more` for the command to fit Discord's limit on options."""
    if len(fields) <= MOST_OPTIONS:
        return []
    by_name = {field.name: field for field in fields}
    # The traits that take a number or a text, newest first, each with its `folded` setting.
    typed = {
        field.name: trait.about.folded
        for key, trait in reversed(list(Traits.declared().items()))
        for field in fields
        if field.attribute == f"traits.{key}" and field.kind in ("number", "text")
    }
    folded = (name for name, when in typed.items() if when == "always")
    # First the traits that forms always fold away, then `_RARE`, the other traits, and the command's last fields.
    rarest_first = [name for name in dict.fromkeys((*folded, *_RARE, *typed, *reversed(by_name))) if name in by_name]
    # `more` takes up one of the options itself.
    moved = rarest_first[: len(fields) - MOST_OPTIONS + 1]
    return [field for field in fields if field.name in moved]


def _option(field: Field) -> dict[str, Any]:
    """Return the JSON object that declares a field as an option."""
    hint = f" False: {field.opposite}." if field.opposite else " Several, with commas." if is_a_list(field) else ""
    kind = "text" if takes_several_entries(field) else field.kind
    option: dict[str, Any] = {
        "type": (OptionType.user if field is USER else _TYPES.get(kind, OptionType.string)).value,
        "name": field.name,
        "description": _shortened(field.help.removesuffix(_REPEAT) or field.label, LONGEST_LABEL - len(hint)) + hint,
    }
    if has_autocomplete(field):
        option["autocomplete"] = True
    elif field.choices:
        option["choices"] = [{"name": choice, "value": choice} for choice in field.choices]
    return option


def _shortened(text: str, length: int = LONGEST_LABEL) -> str:
    return textwrap.shorten(text, length, placeholder="…")
