"""How the catalogue describes an action's inputs, and how what a person typed or tapped becomes an action."""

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

# What a front end should offer for a field. An attacker is any text, or a character's name.
# A toggle is on, off or left alone.
FieldKind = Literal[
    "text", "character", "attacker", "scene", "seat", "number", "flag", "toggle", "choice", "dice", "date", "entry"
]
# What a player may do with an action, for a character of their own.
ForPlayers = Literal["never", "request", "if-owed", "at-once"]


class Field(Struct, frozen=True):
    name: str
    kind: FieldKind = "text"
    help: str = ""
    # The action's attribute, where it is not the name. Fields that set the same one exclude each other.
    sets: str = ""
    positional: bool = False
    required: bool = False
    repeated: bool = False
    # How the value is written in a usage line, like N or 35ft|12m.
    shown_as: str = ""
    choices: tuple[str, ...] = ()
    # The table of the rules whose rows are further choices.
    table: str = ""
    # Which of those rows it takes, if not all.
    takes: Callable[[Any], bool] | None = None
    # The ratings to which it gives dots, as in stamina=3.
    ratings: tuple[str, ...] = ()
    # A toggle's name for "off".
    opposite: str = ""
    # A shorter name, which works where no other field of the command ends in it.
    short: str = ""
    # Whether help leaves it out.
    hidden: bool = False
    # Another field that must come with it.
    needs: str = ""
    # Whether giving it turns a player's action into a request.
    needs_approval: bool = False
    # Turns the text into the value, where the kind's own way will not do. A dict sets several attributes.
    parse: Callable[[str], Any] | None = None

    @property
    def attribute(self) -> str:
        return self.sets or self.name.replace("-", "_")

    @property
    def label(self) -> str:
        return self.name.replace("-", " ").capitalize()

    def choices_under(self, rules: Rules) -> list[str]:
        rows = getattr(rules, self.table) if self.table else {}
        named = (name for name, row in rows.items() if self.takes is None or self.takes(row))
        return list(dict.fromkeys((*self.choices, *named)))

    def read(self, given: object) -> Any:
        """`given` is text or a number; true or false for a flag or toggle; a list of these if it is repeated."""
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
    """A field that is typed by its position."""
    return Field(name, kind, help, positional=True, required=required, **more)


# These come with an action, and go to `Options`.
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
    """One action, as every front end offers it."""

    name: str
    action: type[Action]
    task: str
    # The first line stands alone in lists.
    help: str
    example: str
    fields: tuple[Field, ...] = ()
    players: ForPlayers = "never"
    # Whether it could work for this character now, with some values. Only for one whose first field is a character.
    offered: Callable[[Character, State], bool] = _not_dead
    back_dated: bool = True
    private_by_default: bool = False
    # True where the action comes from a file, so that the fields alone cannot make it.
    from_file: bool = False

    @property
    def summary(self) -> str:
        return self.help.partition("\n")[0]

    def readers(self, field: Field) -> str:
        """Who will read what is typed in a field, for a form to say. Empty for a field that holds no free text."""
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
        return bool(self.fields) and self.fields[0].attribute == "who"

    @property
    def options(self) -> tuple[Field, ...]:
        """The shared fields that it takes. One of its own with the same name wins."""
        visibility = () if self.action.outside_the_story else VISIBILITY
        scene = (IN_SCENE,) if self.takes_a_character or self.action in (Note, Night) else ()
        shared = (*SIGNING, *visibility, *(BACK_DATING if self.back_dated else ()), *scene)
        own = {name for field in self.fields for name in (field.name, field.opposite)}
        return tuple(field for field in shared if field.name not in own)

    @property
    def short_fields(self) -> tuple[Field, ...]:
        """The fields' shorter names, which a typed line may have."""
        return tuple(replace(field, name=field.short, hidden=True) for field in self.fields if field.short)

    def read(self, given: Mapping[str, object]) -> tuple[Action, dict[str, Any]]:
        """The action and its options, from values by field name. None, an unticked flag and [] are not given."""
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
        return _attributes(self.options, given)


def _attributes(fields: tuple[Field, ...], given: Mapping[str, object]) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    set_by: dict[str, Field] = {}
    for field in fields:
        # A dotted attribute is a key of a table, such as a trait.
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
            # An optional argument before it has taken its first word.
            value = f"{target[key]} {value}"
        target.update(value if isinstance(value, dict) else {key: value})
    return attributes


def needing_approval(*fields: Field) -> tuple[Field, ...]:
    return tuple(replace(field, needs_approval=True) for field in fields)


from vitae_ledger.ledger.catalogue.values import choose as choose  # FORWARD  # noqa: E402  # fmt: skip
