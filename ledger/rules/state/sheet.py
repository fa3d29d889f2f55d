"""A character's sheet."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.limits import LAST_DATE, MAX_BOXES, Amount, Key, Label, Name, Rating, checked
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.track import LEVELS, ExtraBox

Attribute = Literal["stamina", "strength", "dexterity"]
# The ratings that a condition can change.
Trait = Literal[
    "stamina", "fortitude", "strength", "appearance", "courage", "self_control", "armor", "dexterity", "wits",
    "celerity", "potence", "brawl", "melee", "firearms", "athletics", "armor_penalty",
]  # fmt: skip

USUAL_BOXES = LEVELS[:-1]


class Traits(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """The character sheet."""

    name: Name
    kind: Key = "vampire"
    generation: Annotated[int, Meta(ge=1, le=99)] = 13
    humanity: Rating = 7
    path: Label = ""
    stamina: Rating = 2
    fortitude: Rating = 0
    strength: Rating = 2
    appearance: Rating = 2
    courage: Rating = 3
    self_control: Rating = 3
    willpower: Rating = 5
    armor: Rating = 0
    dexterity: Rating = 2
    wits: Rating = 2
    celerity: Rating = 0
    potence: Rating = 0
    brawl: Rating = 0
    melee: Rating = 0
    firearms: Rating = 0
    athletics: Rating = 0
    max_blood: Amount | None = None
    per_turn: Amount | None = None
    # The levels before Incapacitated, where they are not the usual six.
    boxes: tuple[ExtraBox, ...] = ()
    extra_boxes: tuple[ExtraBox, ...] = ()
    embraced: Annotated[int, Meta(ge=-99_999, le=LAST_DATE.year)] | None = None
    player: Label = ""
    npc: bool = False
    secret: bool = False
    # None, for these two: as an NPC or a player character usually is.
    open: bool | None = None
    offstage: bool | None = None
    armor_penalty: Rating = 0

    def changed(self, changes: Mapping[str, Any]) -> "Traits":
        traits = checked({**asdict(self), **changes}, Traits)
        traits.check_boxes()
        return replace(traits, name=traits.name.strip(), kind=fold(traits.kind))

    def check_boxes(self, of_their_kind: tuple[ExtraBox, ...] = ()) -> None:
        if len(self.boxes or of_their_kind or USUAL_BOXES) + len(self.extra_boxes) >= MAX_BOXES:
            raise BadInput(f"A health track is limited to {MAX_BOXES} boxes.", "past_limit", limit=MAX_BOXES)


# The traits, besides the name, that hold typed text.
SHEET_TEXTS = ("path", "player")


class TraitValues(TypedDict, total=False):
    """Any of the traits, as `Add`, `SetTraits` and `Sheet` take them."""

    name: str
    kind: str
    generation: int
    humanity: int
    path: str
    stamina: int
    fortitude: int
    strength: int
    appearance: int
    courage: int
    self_control: int
    willpower: int
    armor: int
    dexterity: int
    wits: int
    celerity: int
    potence: int
    brawl: int
    melee: int
    firearms: int
    athletics: int
    max_blood: int | None
    per_turn: int | None
    boxes: Sequence[ExtraBox]
    extra_boxes: Sequence[ExtraBox]
    embraced: int | None
    player: str
    npc: bool
    secret: bool
    open: bool | None
    offstage: bool | None
    armor_penalty: int


if TYPE_CHECKING:
    GivenTraits = TraitValues | dict[str, Any]
else:
    # msgspec would drop a misspelt key of a TypedDict in silence. `Traits.changed` checks them all.
    GivenTraits = dict[str, Any]
