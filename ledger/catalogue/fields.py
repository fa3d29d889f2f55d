"""`Command` and `Field`, which describe an action's inputs and parse a user's values into that action."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.catalogue import values
from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.names import fold, suggestion
from vitae_ledger.ledger.prose import either
from vitae_ledger.ledger.rules.people.table import Note
from vitae_ledger.ledger.rules.reviews import Dispute, Review
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character, State
from vitae_ledger.ledger.rules.time.dusk import Night

# The kind of input that a front end should show for a field. An "attacker" is a character's name or any other text.
# A "flag" is given or not, while a "toggle" is on, off or left unchanged.
FieldKind = Literal[
    "text", "character", "attacker", "scene", "seat", "number", "flag", "toggle", "choice", "dice", "date", "entry"
]
# How a player may use an action on their own character. A "request" waits for a Storyteller's approval.
# "if-owed" is recorded at once if the character owes that roll, and is otherwise a request.
ForPlayers = Literal["never", "request", "if-owed", "at-once"]


class Field(Struct, frozen=True):
    """One input of a command: an argument or option in the terminal and Discord, and a control in a web form.

    `Field("attack-bonus", "number", "More dice.")` is the option `--attack-bonus N`, and sets the action's
    `attack_bonus`. Use `argument` for a positional field.
    """

    name: str
    kind: FieldKind = "text"
    help: str = ""
    # The action's attribute that the field sets, if not `name`. Fields that set the same attribute exclude each other.
    sets: str = ""
    positional: bool = False
    required: bool = False
    repeated: bool = False
    # How the value is written in a usage line, like N or 35ft|12m.
    shown_as: str = ""
    choices: tuple[str, ...] = ()
    # A table of the rules, like "weapons", whose row names are further choices.
    table: str = ""
    # A filter on the rows of `table`.
    takes: Callable[[Any], bool] | None = None
    # For a field typed like stamina=3: the ratings that it can name.
    ratings: tuple[str, ...] = ()
    # A toggle's name for "off".
    opposite: str = ""
    # A shorter alias, like "bonus" for "soak-bonus". It is refused if two of the command's fields end in it.
    short: str = ""
    # Whether the field is left out of the help.
    hidden: bool = False
    # The name of a field of choices that must be given with this one, as a unit is with an amount.
    needs: str = ""
    # Whether giving this field turns a player's action into a request.
    needs_approval: bool = False
    # A parser to use in place of the kind's own. It may return a dict, to set several attributes.
    parse: Callable[[str], Any] | None = None

    @property
    def attribute(self) -> str:
        """The action's attribute that this field sets. A dotted one, like "traits.stamina", is a key of a dict."""
        return self.sets or self.name.replace("-", "_")

    @property
    def label(self) -> str:
        return self.name.replace("-", " ").capitalize()

    def choices_under(self, rules: Rules) -> list[str]:
        """Return the field's fixed choices, and then the rows that it takes from its table in `rules`."""
        rows = getattr(rules, self.table) if self.table else {}
        named = (name for name, row in rows.items() if self.takes is None or self.takes(row))
        return list(dict.fromkeys((*self.choices, *named)))

    def read(self, given: object) -> Any:
        """Parse a user's value for this field.

        `given` is text or a number, a bool for a flag or toggle, or a list of these for a repeated field.
        """
        if isinstance(given, list | tuple) and self.repeated:
            return self.parse(" ".join(map(str, given))) if self.parse else tuple(map(self._read_one, given))
        return self.read([given]) if self.repeated else self._read_one(given)

    def _read_one(self, given: object) -> Any:
        if isinstance(given, bool) != (self.kind in ("flag", "toggle")) or not isinstance(given, str | int | float):
            raise BadInput("", "bad_value", f"{{{self.name}}} cannot take that kind of value.")
        if self.parse:
            return self.parse(str(given))
        if self.kind == "choice":
            return fold(str(given)) if self.table else values.choose(str(given), self.choices)
        return given if isinstance(given, bool) else _PARSERS.get(self.kind, str)(str(given))


_PARSERS: dict[FieldKind, Callable[[str], Any]] = {
    "number": values.parse_number,
    "dice": values.parse_faces,
    "date": values.parse_date,
    "entry": values.parse_entry,
}


def argument(name: str, kind: FieldKind, help: str, *, required: bool = True, **more: Any) -> Field:
    """Return a positional field, which is required by default."""
    return Field(name, kind, help, positional=True, required=required, **more)


# The fields of a recording's `Options`, rather than of its action. `Command.options` picks those that apply.
SIGNING = (
    Field("note", help="Text to keep with the entry. Players do not see it unless it is public."),
    Field("reason", help="Why, for the audit trail."),
    Field("author", help="Who records it.", shown_as="NAME"),
)
VISIBILITY = (
    Field("private", "flag", "Keep the entry from the players."),
    Field("public", "flag", "Show the players its note, and an entry that is private by default."),
)
IN_SCENE = Field("in", "scene", "A side scene, by its title.", sets="scene", shown_as="TITLE")
BACK_DATING = (
    Field("replace", "entry", "Take the place of entry N."),
    Field("same-dice", "flag", "In replacing, keep the dice of each roll."),
    Field("now", "flag", "In replacing a request, approve it tonight instead."),
    Field("after", "entry", "Put it in the story just after entry N."),
    Field("on", "date", "Put it at the end of that night."),
)


def _not_dead(character: Character, state: State) -> bool:
    return not character.dead


class Command(Struct, frozen=True):
    """One action's line in the catalogue: all that a front end needs to offer the action and to parse its input.

    `name` is what users type, and is also the tag of the `action` class. `fields` are the action's own inputs. Those
    that most commands share, such as `--note`, are added by `options`.
    """

    name: str
    action: type[Action]
    # The heading under which the command is listed, like "Fights".
    task: str
    # The first line is shown alone in lists of commands.
    help: str
    # A sample command line, without the program's name.
    example: str
    fields: tuple[Field, ...] = ()
    players: ForPlayers = "never"
    # For a command whose first field is a character: whether to offer it for that character now. See offers.py.
    offered: Callable[[Character, State], bool] = _not_dead
    # Whether the command takes the `BACK_DATING` fields, to be recorded in the past.
    back_dated: bool = True
    private_by_default: bool = False
    # True where the action comes from a file, so that the fields alone cannot make it.
    from_file: bool = False

    @property
    def summary(self) -> str:
        return self.help.partition("\n")[0]

    def readers(self, field: Field) -> str:
        """Return a form's hint on who will read the text typed in `field`, or "" if it takes no free text."""
        if field.kind not in ("text", "attacker") or field.parse or self.action.outside_the_story:
            return ""
        if field.name == "note" or (field.name == "text" and self.private_by_default):
            return "No other player reads this, unless it is public."
        if field.name == "text" and issubclass(self.action, Review):
            asked = "disputed entry" if self.action is Dispute else "dispute or request"
            return f"Read by all who see the {asked}, unless it is private."
        if field.name == "name":
            return "Players read this, unless the character is secret."
        if field.name == "author" or not (self.takes_a_character or issubclass(self.action, Review)):
            return "Read by all who see the entry."
        return "Read by those who see the whole sheet of whoever it is about."

    @property
    def takes_a_character(self) -> bool:
        """Whether the first field names the character whom the action is about."""
        return bool(self.fields) and self.fields[0].attribute == "who"

    @property
    def options(self) -> tuple[Field, ...]:
        """The fields of `Options` that this command takes, except those named like one of the command's own fields."""
        visibility = () if self.action.outside_the_story else VISIBILITY
        scene = (IN_SCENE,) if self.takes_a_character or self.action in (Note, Night) else ()
        shared = (*SIGNING, *visibility, *(BACK_DATING if self.back_dated else ()), *scene)
        own = {name for field in self.fields for name in (field.name, field.opposite)}
        return tuple(field for field in shared if field.name not in own)

    @property
    def short_fields(self) -> tuple[Field, ...]:
        """A hidden copy of each field that has a `short` alias, under that alias."""
        return tuple(replace(field, name=field.short, hidden=True) for field in self.fields if field.short)

    def read(self, given: Mapping[str, object]) -> tuple[Action, dict[str, Any]]:
        """Parse a user's values, by field name, into the action and the keyword arguments for its `Options`.

        None, an empty list and a flag that is False count as not given.
        """
        short = tuple(field for field in self.short_fields if field.name in given)
        for field in short:
            meant = [f"{{{one.name}}}" for one in self.fields if one.name.endswith(f"-{field.name}")]
            if meant[1:]:
                raise BadInput(f"Which roll is the {field.name} for?", "unknown_field", f"Give {either(meant)}.")
        known = [field.name for field in (*self.fields, *short, *self.options)]
        for name in given.keys() - set(known):
            raise BadInput(f"{self.name} has no field '{name[:60]}'.{suggestion(name, known)}", "unknown_field")
        return self.action(**_attributes((*self.fields, *short), given)), self.read_options(given)

    def read_options(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Parse only the values that belong to `Options`, and ignore the rest."""
        return _attributes(self.options, given)


def _attributes(fields: tuple[Field, ...], given: Mapping[str, object]) -> dict[str, Any]:
    """Parse the `given` values of `fields` into keyword arguments. Raises for a missing or conflicting field."""
    attributes: dict[str, Any] = {}
    set_by: dict[str, Field] = {}
    for field in fields:
        # A dotted attribute, like "traits.stamina", is a key of a nested dict.
        table, _, key = field.attribute.rpartition(".")
        target = attributes.setdefault(table, {}) if table else attributes
        typed = given.get(field.name)
        if typed is None or typed in ((), []) or (typed is False and field.kind == "flag"):
            if field.required:
                raise BadInput("", "missing_field", f"{{{field.name}}} is missing.")
            continue
        if field.needs and given.get(field.needs) is None:
            choices = next(other.choices for other in fields if other.name == field.needs)
            raise BadInput(f"{str(typed)[:60]} what?", "missing_field", f"Add {either(choices)}.", field=field.needs)
        if (other := set_by.setdefault(field.attribute, field)) is not field:
            raise BadInput("", "conflicting_fields", f"Give only one of {{{other.name}}} and {{{field.name}}}.")
        value = field.read(typed)
        if field.kind == "text" and isinstance(target.get(key), str):
            # An optional argument before this one took the text's first word, so put the word back.
            value = f"{target[key]} {value}"
        target.update(value if isinstance(value, dict) else {key: value})
    return attributes


def needing_approval(*fields: Field) -> tuple[Field, ...]:
    """Return copies of `fields` that turn a player's action into a request when they are given."""
    return tuple(replace(field, needs_approval=True) for field in fields)
