"""A chronicle at one moment. The defaults here are part of the stored format."""

import datetime
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import LAST_DATE, MAX_BOXES, Amount, Count, Key, Label, Name, Rating, checked
from vitae_ledger.ledger.names import fold, suggestion
from vitae_ledger.ledger.rules.settings import BloodPool, Care, Kind, Rules
from vitae_ledger.ledger.rules.track import LEVELS, UNHURT, ExtraBox, Level, Track

TorporCause = Literal["voluntary", "wounds", "hunger"]
BodyState = Literal["active", "incapacitated", "torpor", "dead"]
Attribute = Literal["stamina", "strength", "dexterity"]
# The ratings that a condition can change.
Trait = Literal[
    "stamina", "fortitude", "strength", "appearance", "courage", "self_control", "armor", "dexterity", "wits",
    "celerity", "potence", "brawl", "melee", "firearms", "athletics",
]  # fmt: skip
# So many turns, or until the scene ends, or until the next dusk.
Duration = Count | Literal["scene", "night"]

# The conditions that a rule reads or sets. Any other is only a reminder.
PARALYZED = "paralyzed"
BLINDED = "blinded"
ROTSCHRECK = "rotschreck"
FRENZY = "frenzy"
DAZED = "dazed"

_USUAL_BOXES = LEVELS[:-1]

NEWEST_ASKED = 8
MAIN_SCENE = ""  # Its id, among those of the side scenes.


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

    def changed(self, changes: Mapping[str, Any]) -> "Traits":
        traits = checked({**asdict(self), **changes}, Traits)
        traits.check_boxes()
        return replace(traits, name=traits.name.strip(), kind=fold(traits.kind))

    def check_boxes(self, of_their_kind: tuple[ExtraBox, ...] = ()) -> None:
        if len(self.boxes or of_their_kind or _USUAL_BOXES) + len(self.extra_boxes) >= MAX_BOXES:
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


if TYPE_CHECKING:
    GivenTraits = TraitValues | dict[str, Any]
else:
    # msgspec would drop a misspelt key of a TypedDict in silence. `Traits.changed` checks them all.
    GivenTraits = dict[str, Any]


class Torpor(Struct, frozen=True, omit_defaults=True, gc=False):
    cause: TorporCause
    since: datetime.date
    length: str
    rises_on: datetime.date | None  # None: it lasts until they are fed.
    last_attempt: datetime.date | None = None


class Owed(Struct, frozen=True, gc=False):
    """A roll that a vampire has still to make, with the successes gathered so far."""

    roll: str
    difficulty: int
    successes: int


class Spending(Struct, frozen=True, gc=False):
    """The blood that a character spent in the present turn of a fight that they have left."""

    scene: str
    points: int


class Effect(Struct, frozen=True, gc=False):
    """What is left of a condition that ends by itself, and what it adds to ratings meanwhile."""

    condition: str
    lasts: Duration | None = None
    gives: tuple[tuple[Trait, int], ...] = ()

    @property
    def turns(self) -> int:
        return self.lasts if isinstance(self.lasts, int) else 0


class ThisTurn(Struct, frozen=True, gc=False):
    """What a character has done in the present turn of a fight."""

    celerity: int = 0  # The points spent on it.
    potence: bool = False
    ignores_wounds: bool = False
    attacked: bool = False


class Standing(Struct, frozen=True, omit_defaults=True, gc=False):
    """A character's initiative, as it was rolled."""

    rating: int
    die: int
    out: bool = False  # They have been taken out of the order since.

    @property
    def total(self) -> int:
        return self.rating + self.die


NOTHING_YET = ThisTurn()


class Character(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    traits: Traits
    blood: int = 0
    willpower: int = 0
    track: Track = UNHURT
    torpor: Torpor | None = None
    staked: bool = False
    dead: bool = False
    extra: bool = False
    retired: bool = False
    conditions: tuple[str, ...] = ()
    buffs: tuple[tuple[Attribute, int], ...] = ()
    burns: int = 0
    spent_this_turn: int = 0
    resting: int = 0
    mend_paid: int = 0
    care: Care = "none"
    healing_hours: int = 0
    scene: str = MAIN_SCENE
    spent_elsewhere: Spending | None = None
    # Those of their conditions that the rules end with the scene, such as frenzy.
    scene_conditions: tuple[str, ...] = ()
    owed: tuple[Owed, ...] = ()
    recovery_nights: int = 0  # Towards the next aggravated level.
    unfed_nights: int = 0  # Since a ghoul last had vitae.
    wasting: bool = False  # Whether the last dusk wounded them.
    died_on: datetime.date | None = None  # Kept for mortals and ghouls, who can be Embraced that night.
    boxes_of_kind: tuple[ExtraBox, ...] = ()  # From the rules, so that a track can be read without them.
    effects: tuple[Effect, ...] = ()
    this_turn: ThisTurn | None = None
    initiative: Standing | None = None
    engaged: bool = False  # Whether they have rolled initiative, attacked or been hit in this scene.

    @property
    def name(self) -> str:
        return self.traits.name

    @property
    def vampire(self) -> bool:
        return self.traits.kind == "vampire"

    @property
    def boxes(self) -> int:
        return len(self.traits.boxes or self.boxes_of_kind or _USUAL_BOXES) + len(self.traits.extra_boxes) + 1

    @property
    def incapacitated(self) -> bool:
        return self.track.marked >= self.boxes

    @property
    def state(self) -> BodyState:
        return "dead" if self.dead else "torpor" if self.torpor else "incapacitated" if self.incapacitated else "active"

    @property
    def level(self) -> Level | None:
        """The level of the last marked box."""
        return self.level_of_box(self.track.marked) if self.track.marked else None

    @property
    def free(self) -> bool:
        return not (self.torpor or self.staked or PARALYZED in self.conditions)

    @property
    def can_act(self) -> bool:
        return self.free and not self.incapacitated and not self.dead

    @property
    def offstage(self) -> bool:
        return self.traits.npc if self.traits.offstage is None else self.traits.offstage

    @property
    def frenzied(self) -> bool:
        return FRENZY in self.scene_conditions or self.effect(FRENZY) is not None

    @property
    def in_the_order(self) -> bool:
        return self.initiative is not None and not self.initiative.out

    @property
    def turn(self) -> ThisTurn:
        return self.this_turn or NOTHING_YET

    def kind(self, rules: Rules) -> Kind:
        if kind := rules.kinds.get(self.traits.kind):
            return kind
        if self.retired:
            # The rules have dropped their kind since, and they are now only shown.
            return Kind()
        raise BadInput(
            f"{self.name}'s kind cannot be '{self.traits.kind}': the rules have no such kind."
            f"{suggestion(self.traits.kind, rules.kinds)}",
            "unknown_row",
            typed=self.traits.kind,
        )

    def has_a_pool(self, rules: Rules) -> bool:
        return self.vampire or self.kind(rules).vitae

    def effect(self, condition: str) -> Effect | None:
        return (
            next((effect for effect in self.effects if effect.condition == condition), None) if self.effects else None
        )

    def rating(self, trait: Trait) -> int:
        """The sheet's, with what buffs and conditions add."""
        dots: int = getattr(self.traits, trait)
        if self.buffs or self.effects:
            added = (*self.buffs, *(given for effect in self.effects for given in effect.gives))
            return max(0, dots + sum(more for name, more in added if name == trait))
        return dots

    def hungry(self, rules: Rules) -> bool:
        return self.vampire and not self.dead and self.blood < rules.hungry_below - self.rating("self_control")

    def owes(self, roll: str) -> Owed | None:
        return next((owed for owed in self.owed if owed.roll == roll), None)

    def level_of_box(self, box: int) -> Level:
        own, extra = self.traits.boxes or self.boxes_of_kind, self.traits.extra_boxes
        if not own and not extra:
            return LEVELS[box - 1]
        return sorted((*(own or _USUAL_BOXES), *extra, LEVELS[-1]), key=LEVELS.index)[box - 1]

    def buff(self, attribute: Attribute) -> int:
        return dict(self.buffs).get(attribute, 0)

    def penalty(self, rules: Rules) -> int | None:
        penalty = rules.levels[self.level].penalty if self.level else 0
        return None if penalty == "none" else 0 if self.frenzied or self.turn.ignores_wounds else penalty

    def dice(self, rules: Rules, roll: str, rating: int) -> int:
        """A rating as a pool for this roll: less the wound penalty, where the rules say so."""
        penalty = self.penalty(rules) if roll in rules.penalty_on else 0
        return 0 if penalty is None else max(0, rating + penalty)

    def blood_pool(self, rules: Rules) -> BloodPool:
        traits = self.traits
        if not self.has_a_pool(rules):
            return BloodPool(0, 0)
        usual = rules.generations.get(str(traits.generation)) if self.vampire else rules.ghoul
        if usual is None and self.retired:
            # The rules have dropped their generation since they retired, and their pool is now only shown.
            return BloodPool(traits.max_blood or self.blood, traits.per_turn or 0)
        if usual is None:
            if traits.max_blood is None or traits.per_turn is None:
                raise Refusal(
                    f"The rules have no blood pool for {self.name}'s generation, {traits.generation}.",
                    "unknown_generation",
                    "Give both {max-blood} and {per-turn}.",
                    generation=traits.generation,
                )
            return BloodPool(traits.max_blood, traits.per_turn)
        return BloodPool(
            usual.pool if traits.max_blood is None else traits.max_blood,
            usual.per_turn if traits.per_turn is None else traits.per_turn,
            usual.reserve,
        )

    def with_track(self, track: Track) -> "Character":
        """Time and blood that were put towards healing a wound are lost with the wound."""
        if track == self.track:
            return self
        if track.aggravated:
            return replace(self, track=track, healing_hours=0)
        return replace(self, track=track, healing_hours=0, mend_paid=0, recovery_nights=0)


class SideScene(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str  # The number of the entry that opened it.
    title: str
    turn: int = 0


class Clock(Struct, frozen=True, omit_defaults=True, gc=False):
    date: datetime.date
    session: int = 0
    turn: int = 0  # In the main scene. 0 outside a fight.
    scenes: tuple[SideScene, ...] = ()

    def side_scene(self, scene: str) -> SideScene | None:
        return next((side for side in self.scenes if side.id == scene), None)

    def turn_in(self, scene: str) -> int:
        side = self.side_scene(scene)
        return side.turn if side else self.turn


class Person(Struct, frozen=True, omit_defaults=True, gc=False):
    """One who has a seat."""

    name: str
    since: int  # The entry that seated them. A link holds only for that seating.
    storyteller: bool = False
    trusted: bool = False
    discord: str = ""


class Group(Struct, frozen=True, omit_defaults=True, gc=False):
    """Who is at the table."""

    seats: tuple[Person, ...] = ()
    sheets_closed: bool = False

    def seat(self, name: str) -> Person | None:
        wanted = fold(name)
        return next((person for person in self.seats if fold(person.name) == wanted), None)

    def is_open(self, traits: Traits) -> bool:
        """Whether the other players see this sheet whole, unless it is secret."""
        return not (traits.npc or self.sheets_closed) if traits.open is None else traits.open


class Secrecy(Struct, frozen=True, omit_defaults=True, gc=False):
    """What it takes to know who may see an older entry. It is kept as the table saw it, whatever is corrected."""

    # The entries that turned each on and off in turn: a character's secrecy, by id, and being a Storyteller, by seat.
    characters: dict[str, tuple[int, ...]] = {}
    storytellers: dict[str, tuple[int, ...]] = {}
    # The names of secret characters who have since retired, been erased or been renamed. Text could give them away.
    former_names: tuple[str, ...] = ()

    def was_secret(self, who: str, number: int) -> bool:
        """Just before that entry was recorded, or just after."""
        turns = self.characters.get(who, ())
        return bool(turns) and (bisect_right(turns, number) % 2 == 1 or number in turns)

    def was_storyteller(self, seat: str, number: int) -> bool:
        return bisect_right(self.storytellers.get(fold(seat), ()), number) % 2 == 1


def turned(turns: dict[str, tuple[int, ...]], key: str, on: bool, number: int) -> dict[str, tuple[int, ...]]:
    so_far = turns.get(key, ())
    return turns if len(so_far) % 2 == on else turns | {key: (*so_far, number)}


class Inbox(Struct, frozen=True, omit_defaults=True, gc=False):
    """Requests and disputes, as the table saw them come."""

    # By folded seat: the numbers of its newest few.
    newest: dict[str, tuple[int, ...]] = {}

    def asked_by(self, seat: str, number: int) -> "Inbox":
        return replace(
            self, newest=self.newest | {fold(seat): (*self.newest.get(fold(seat), ()), number)[-NEWEST_ASKED:]}
        )


class State(Struct, eq=False):
    """Characters are immutable, so a copy is cheap, and an untouched one is the same object."""

    clock: Clock
    rules: Rules
    characters: dict[str, Character] = {}
    # Who has left since this state was loaded: retired, or None where a correction erased them.
    # Snapshots leave it out, so years of extras never slow the table down.
    gone: dict[str, Character | None] = {}
    group: Group = Group()
    secrecy: Secrecy = Secrecy()
    number: int = 0  # The entry that was last applied as seen.
    inbox: Inbox = Inbox()

    def __eq__(self, other: object) -> bool:
        """What is remembered of those who have left depends on how the state was reached, so it does not count."""
        same = ("clock", "rules", "characters", "group")
        return isinstance(other, State) and all(getattr(self, part) == getattr(other, part) for part in same)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def copy(self) -> "State":
        return State(
            self.clock, self.rules, self.characters.copy(), {}, self.group, self.secrecy, self.number, self.inbox
        )

    def put(self, who: str, character: Character | None) -> None:
        former = self.characters.get(who)
        if who in self.secrecy.characters or self.secrecy.former_names or (character and character.traits.secret):
            self._note_secrecy(who, former, character)
        if character is None or character.retired:
            self.characters.pop(who, None)
            self.gone[who] = character
        else:
            self.gone.pop(who, None)
            self.characters[who] = character

    def _note_secrecy(self, who: str, former: Character | None, character: Character | None) -> None:
        turns, names = self.secrecy.characters, self.secrecy.former_names
        if former and former.traits.secret and (character is None or character.name != former.name):
            names = tuple(sorted({*names, former.name}))
        if character:
            turns = turned(turns, who, character.traits.secret, self.number)
            if character.retired and character.traits.secret != (character.name in names):
                names = tuple(sorted({*names} ^ {character.name}))
        self.secrecy = Secrecy(turns, self.secrecy.storytellers, names)

    def anyone(self, who: str) -> Character | None:
        return self.characters.get(who) or self.gone.get(who)

    def names(self) -> dict[str, str]:
        return {who: character.name for who, character in self.characters.items()}


def arrival_order(who: str) -> tuple[int, ...]:
    """Ids are the number of the entry that added them: "12", or "12.3" for one of several."""
    return tuple(map(int, who.split(".")))
