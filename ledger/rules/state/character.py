"""A character at one moment."""

import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import Count
from vitae_ledger.ledger.names import suggestion
from vitae_ledger.ledger.rules.settings import BloodPool, Care, Kind, Rules
from vitae_ledger.ledger.rules.state.sheet import (
    USUAL_BOXES,
    Attribute,
    Trait,
    Traits,
)
from vitae_ledger.ledger.rules.track import LEVELS, UNHURT, ExtraBox, Level, Track

TorporCause = Literal["voluntary", "wounds", "hunger"]
Defense = Literal["dodge", "parry"]
BodyState = Literal["active", "incapacitated", "torpor", "dead"]
# So many turns, or until the scene ends, or until the next dusk.
Duration = Count | Literal["scene", "night"]

# The conditions that a rule reads or sets. Any other is only a reminder.
PARALYZED = "paralyzed"
BLINDED = "blinded"
ROTSCHRECK = "rotschreck"
FRENZY = "frenzy"
DAZED = "dazed"
MAIN_SCENE = ""  # Its id, among those of the side scenes.


class Torpor(Struct, frozen=True, omit_defaults=True, gc=False):
    cause: TorporCause
    since: datetime.date
    length: str
    rises_on: datetime.date | None  # None: it lasts until they are fed.
    last_attempt: datetime.date | None = None
    already_down: bool = False  # For hunger: their wounds had left them Incapacitated before it.


class Owed(Struct, frozen=True, gc=False):
    """A roll that a vampire has still to make, with the successes gathered so far."""

    roll: str
    difficulty: int
    successes: int


class SpentBlood(Struct, frozen=True, gc=False):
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

    celerity: int = 0  # The actions that blood has bought with it.
    potence: bool = False
    ignores_wounds: bool = False
    attacked: bool = False
    actions: int = 0  # Their attacks and defenses.
    bought_a_success: bool = False  # With Willpower.
    defense: Defense | None = None  # How they have said that they meet any attack.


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
    spent_elsewhere: SpentBlood | None = None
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
        return len(self.traits.boxes or self.boxes_of_kind or USUAL_BOXES) + len(self.traits.extra_boxes) + 1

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
    def only_starved(self) -> bool:
        """Whether a torpor of hunger is all that keeps this vampire from acting."""
        starved = self.torpor is not None and self.torpor.cause == "hunger" and not self.torpor.already_down
        return starved and not (self.staked or PARALYZED in self.conditions)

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

    @property
    def celerity_left(self) -> int:
        """The dots with which blood has bought no action in this turn."""
        return max(0, self.rating("celerity") - self.turn.celerity)

    @property
    def potence_dice(self) -> int:
        """The dice that Potence adds to Strength. There are none once blood has made successes of them."""
        return 0 if self.turn.potence else self.rating("potence")

    def potence_successes(self, thrown: int | tuple[int, ...]) -> int:
        """What paid Potence adds to a throw of Strength. Successes that the table gives have it in them already."""
        return self.rating("potence") if self.turn.potence and isinstance(thrown, tuple) else 0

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
        return sorted((*(own or USUAL_BOXES), *extra, LEVELS[-1]), key=LEVELS.index)[box - 1]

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


def arrival_order(who: str) -> tuple[int, ...]:
    """Ids are the number of the entry that added them: "12", or "12.3" for one of several."""
    return tuple(map(int, who.split(".")))
