"""A character's sheet. Each trait is declared here once, and the options, forms, views and files follow from that."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict, get_args, get_origin

from msgspec import Meta, Struct
from msgspec.structs import asdict, fields, replace

from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.limits import FREE_TEXT, LAST_DATE, MAX_BOXES, Amount, Key, Label, Name, Rating, checked
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.track import LEVELS, ExtraBox

Attribute = Literal["stamina", "strength", "dexterity"]
Boxes = tuple[ExtraBox, ...]
Year = Annotated[int, Meta(ge=-99_999, le=LAST_DATE.year)]

USUAL_BOXES = LEVELS[:-1]


class About(Struct, frozen=True):
    """The annotation that says how a trait is presented and used. Every field is optional, as is the annotation."""

    help: str = ""
    # The trait's section of the paper sheet, which is also where Foundry stores it.
    group: Literal["", "attribute", "ability", "discipline"] = ""
    # The trait's position in a form's grid of ratings, lowest first. 0 leaves it out of the grid.
    grid: int = 0
    # When a form folds the trait away under "More options". "on adding" includes "for extras".
    folded: Literal["never", "for extras", "on adding", "always"] = "always"
    # For a rating: whether conditions are barred from changing it.
    fixed: bool = False
    # For a switch: the name of "off".
    opposite: str = ""


class PlainTraits(Struct, frozen=True, gc=False):
    """The traits that `CharacterView` also has, under the same names. Add a new trait at the end."""

    name: Name
    kind: Annotated[Key, About("A vampire, on adding.", folded="never")] = "vampire"
    generation: Annotated[int, Meta(ge=1, le=99), About(grid=1, folded="for extras", fixed=True)] = 13
    humanity: Annotated[Rating, About(grid=40, folded="for extras", fixed=True)] = 7
    path: Annotated[Label, About("A Path, whose rating goes in Humanity.")] = ""
    stamina: Annotated[Rating, About(group="attribute", grid=12, folded="never")] = 2
    fortitude: Annotated[Rating, About(group="discipline", grid=31, folded="for extras")] = 0
    strength: Annotated[Rating, About(group="attribute", grid=10, folded="never")] = 2
    appearance: Annotated[Rating, About(group="attribute")] = 2
    courage: Annotated[Rating, About(folded="on adding")] = 3
    self_control: Annotated[Rating, About(folded="on adding")] = 3
    willpower: Annotated[Rating, About(grid=41, folded="for extras", fixed=True)] = 5
    armor: Annotated[Rating, About(folded="on adding")] = 0
    dexterity: Annotated[Rating, About(group="attribute", grid=11, folded="never")] = 2
    wits: Annotated[Rating, About(group="attribute", grid=13, folded="never")] = 2
    celerity: Annotated[Rating, About(group="discipline", grid=30, folded="for extras")] = 0
    potence: Annotated[Rating, About(group="discipline", grid=32, folded="for extras")] = 0
    brawl: Annotated[Rating, About(group="ability", grid=21, folded="never")] = 0
    melee: Annotated[Rating, About(group="ability", grid=23, folded="never")] = 0
    firearms: Annotated[Rating, About(group="ability", grid=22, folded="never")] = 0
    athletics: Annotated[Rating, About(group="ability", grid=20, folded="never")] = 0
    armor_penalty: Annotated[Rating, About("What their armor takes off Dexterity.", folded="on adding")] = 0
    clan: Annotated[Label, About("A label. No rule reads it.", folded="for extras")] = ""


class Traits(PlainTraits, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """The character sheet: the plain traits, the overrides of the rules, and who plays and sees the character."""

    max_blood: Annotated[Amount | None, About("The pool, outright, or what a mortal's body holds.")] = None
    per_turn: Annotated[Amount | None, About("Blood a turn, outright.")] = None
    # The levels before Incapacitated, where they are not the usual six.
    boxes: Annotated[Boxes, About("A track of just these, and Incapacitated.")] = ()
    extra_boxes: Annotated[Boxes, About("Like bruised,hurt.")] = ()
    embraced: Annotated[Year | None, About("The year.")] = None
    player: Annotated[Label, About("Who plays them.", folded="for extras")] = ""
    npc: Annotated[
        bool, About("An NPC is closed and offstage, unless set otherwise.", folded="for extras", opposite="pc")
    ] = False
    secret: Annotated[bool, About("A secret character is hidden from players.", folded="never", opposite="public")] = (
        False
    )
    # For `open` and `offstage`, None means the default for an NPC or a player character.
    open: Annotated[
        bool | None, About("Players see an open sheet whole, and a closed one from outside.", opposite="closed")
    ] = None
    offstage: Annotated[bool | None, About("The offstage feed and heal by themselves.", opposite="onstage")] = None

    @staticmethod
    def declared() -> "Mapping[str, TraitDeclaration]":
        """Return the declaration of every trait except the name, by field name."""
        return DECLARED

    def changed(self, changes: Mapping[str, Any]) -> "Traits":
        """Return a validated copy of the sheet with `changes` applied. Raises `BadInput` for a bad key or value."""
        traits = checked({**asdict(self), **changes}, Traits)
        traits.check_boxes()
        return replace(traits, name=traits.name.strip(), kind=fold(traits.kind))

    def check_boxes(self, of_their_kind: Boxes = ()) -> None:
        """Raise `BadInput` if the health track would be too long. `of_their_kind` is the kind's boxes in the rules."""
        if len(self.boxes or of_their_kind or USUAL_BOXES) + len(self.extra_boxes) >= MAX_BOXES:
            raise BadInput(f"A health track is limited to {MAX_BOXES} boxes.", "past_limit", limit=MAX_BOXES)


# The kind of value that a trait holds. A "row" names a row in the rules. A "number", unlike a "rating", can be None.
TraitKind = Literal["row", "rating", "text", "number", "boxes", "switch"]


class TraitDeclaration(Struct, frozen=True):
    """What one field of `Traits` declares: its kind of value, its default and its `About`."""

    holds: TraitKind
    default: Any
    about: About


def _read_declaration(annotation: Any, default: object) -> TraitDeclaration:
    kind, *marks = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
    holds: TraitKind
    if kind is str:
        holds = "text" if FREE_TEXT in marks else "row"
    elif bool in (kind, *get_args(kind)):
        holds = "switch"
    else:
        holds = "rating" if kind is int else "boxes" if kind == Boxes else "number"
    return TraitDeclaration(holds, default, next((mark for mark in marks if isinstance(mark, About)), About()))


_FIELDS = fields(Traits)
DECLARED = {field.name: _read_declaration(field.type, field.default) for field in _FIELDS if field.name != "name"}
# The traits, besides the name, that hold free text.
SHEET_TEXTS = tuple(key for key, trait in DECLARED.items() if trait.holds == "text")
# The ratings that a condition can change.
CHANGEABLE = tuple(key for key, trait in DECLARED.items() if trait.holds == "rating" and not trait.about.fixed)

# A type checker cannot follow types that are made from a list. `Traits.changed` and `checked` refuse a wrong key.
if TYPE_CHECKING:
    Trait = str
    TraitValues = dict[str, Any]
else:
    Trait = Literal[CHANGEABLE]
    TraitValues = TypedDict("TraitValues", {field.name: field.type for field in _FIELDS}, total=False)
# Traits as an action holds them. This is not `TraitValues`, since msgspec silently drops a TypedDict's misspelt key.
GivenTraits = dict[str, Any]
