"""The state of one character: wounds, blood, torpor, conditions and their part in a fight."""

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
# How long a condition lasts: a number of turns, until the scene ends, or until the next dusk.
Duration = Count | Literal["scene", "night"]

# The conditions that a rule reads or sets. Any other is only a reminder.
PARALYZED = "paralyzed"
BLINDED = "blinded"
ROTSCHRECK = "rotschreck"
FRENZY = "frenzy"
DAZED = "dazed"
MAIN_SCENE = ""  # The main scene's id.


class Torpor(Struct, frozen=True, omit_defaults=True, gc=False):
    """A vampire's torpor.

    `length` is the full span for their Humanity, and `rises_on` the first night to try rising.
    """

    cause: TorporCause
    since: datetime.date
    length: str
    rises_on: datetime.date | None  # None if the torpor lasts until the vampire is fed.
    last_attempt: datetime.date | None = None
    already_down: bool = False  # For hunger: whether wounds had already left the vampire Incapacitated.


class Owed(Struct, frozen=True, gc=False):
    """A roll that a vampire has still to make, with the successes gathered so far."""

    roll: str
    difficulty: int
    successes: int


class SpentBlood(Struct, frozen=True, gc=False):
    """The blood that a character spent in the current turn of a fight in `scene`, which they have since left."""

    scene: str
    points: int


class Effect(Struct, frozen=True, gc=False):
    """A condition's remaining duration, and the dots that it adds to ratings while it lasts."""

    condition: str
    lasts: Duration | None = None
    gives: tuple[tuple[Trait, int], ...] = ()

    @property
    def turns(self) -> int:
        """The turns left, or 0 if the duration is not counted in turns."""
        return self.lasts if isinstance(self.lasts, int) else 0


class ThisTurn(Struct, frozen=True, gc=False):
    """What a character has done in the current turn of a fight."""

    celerity: int = 0  # The extra actions bought with blood.
    potence: bool = False  # Whether blood has turned the dice of Potence into successes.
    ignores_wounds: bool = False
    attacked: bool = False
    actions: int = 0  # The number of attacks and defenses made.
    bought_a_success: bool = False  # With Willpower.
    defense: Defense | None = None  # The defense declared against every attack in this turn.


class Standing(Struct, frozen=True, omit_defaults=True, gc=False):
    """A character's initiative: their rating and the die that they rolled."""

    rating: int
    die: int
    out: bool = False  # Whether they have since been taken out of the order.

    @property
    def total(self) -> int:
        return self.rating + self.die


NOTHING_YET = ThisTurn()


class Character(Struct, frozen=True, omit_defaults=True, gc=False):
    """One character at one moment: their sheet (`traits`), and everything that play changes."""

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
    burns: int = 0  # The dots of Appearance lost to fire.
    spent_this_turn: int = 0  # Blood that counts against the turn's limit.
    resting: int = 0  # The aggravated levels paid for, which heal at the next dusk.
    mend_paid: int = 0  # Blood paid towards mending the next aggravated level.
    care: Care = "none"
    healing_hours: int = 0  # For the living: time towards healing the next mark.
    scene: str = MAIN_SCENE
    spent_elsewhere: SpentBlood | None = None
    # The subset of `conditions` that ends with the scene, such as frenzy.
    scene_conditions: tuple[str, ...] = ()
    owed: tuple[Owed, ...] = ()
    recovery_nights: int = 0  # Towards the next aggravated level.
    unfed_nights: int = 0  # Since a ghoul last had vitae.
    wasting: bool = False  # Whether the last dusk wounded them.
    died_on: datetime.date | None = None  # Kept for mortals and ghouls, who can be Embraced that night.
    boxes_of_kind: tuple[ExtraBox, ...] = ()  # Copied from the rules, so that a track can be read without them.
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
        """The number of boxes on the health track, including Incapacitated."""
        return len(self.traits.boxes or self.boxes_of_kind or USUAL_BOXES) + len(self.traits.extra_boxes) + 1

    @property
    def incapacitated(self) -> bool:
        return self.track.marked >= self.boxes

    @property
    def state(self) -> BodyState:
        return "dead" if self.dead else "torpor" if self.torpor else "incapacitated" if self.incapacitated else "active"

    @property
    def level(self) -> Level | None:
        """The health level of the last marked box, or None if the character is unhurt."""
        return self.level_of_box(self.track.marked) if self.track.marked else None

    @property
    def free(self) -> bool:
        """Whether the character is neither in torpor, staked nor paralyzed."""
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
        """Whether the character feeds and heals without being played. By default NPCs do."""
        return self.traits.npc if self.traits.offstage is None else self.traits.offstage

    @property
    def frenzied(self) -> bool:
        return FRENZY in self.scene_conditions or self.effect(FRENZY) is not None

    @property
    def in_the_order(self) -> bool:
        """Whether the character is in their fight's order of initiative."""
        return self.initiative is not None and not self.initiative.out

    @property
    def turn(self) -> ThisTurn:
        return self.this_turn or NOTHING_YET

    @property
    def celerity_left(self) -> int:
        """The dots of Celerity that have not bought an extra action in this turn."""
        return max(0, self.rating("celerity") - self.turn.celerity)

    @property
    def potence_dice(self) -> int:
        """The dice that Potence adds to Strength. There are none once blood has turned them into successes."""
        return 0 if self.turn.potence else self.rating("potence")

    def potence_successes(self, thrown: int | tuple[int, ...]) -> int:
        """Return the automatic successes that Potence, if paid for in this turn, adds to a Strength roll.

        If `thrown` is a number of successes that the user gave, it already includes them.
        """
        return self.rating("potence") if self.turn.potence and isinstance(thrown, tuple) else 0

    def kind(self, rules: Rules) -> Kind:
        """Return the character's row of `rules.kinds`."""
        if kind := rules.kinds.get(self.traits.kind):
            return kind
        if self.retired:
            # The rules have dropped this kind, but a retired character must still be displayable.
            return Kind()
        raise BadInput(
            f"{self.name}'s kind cannot be '{self.traits.kind}': the rules have no such kind."
            f"{suggestion(self.traits.kind, rules.kinds)}",
            "unknown_row",
            typed=self.traits.kind,
        )

    def has_a_pool(self, rules: Rules) -> bool:
        """Whether the character has a blood pool, as vampires and ghouls do."""
        return self.vampire or self.kind(rules).vitae

    def effect(self, condition: str) -> Effect | None:
        return (
            next((effect for effect in self.effects if effect.condition == condition), None) if self.effects else None
        )

    def rating(self, trait: Trait) -> int:
        """Return a trait's current rating: the sheet's, plus what buffs and conditions add."""
        dots: int = getattr(self.traits, trait)
        if self.buffs or self.effects:
            added = (*self.buffs, *(given for effect in self.effects for given in effect.gives))
            return max(0, dots + sum(more for name, more in added if name == trait))
        return dots

    def hungry(self, rules: Rules) -> bool:
        return self.vampire and not self.dead and self.blood < rules.hungry_below - self.rating("self_control")

    def owes(self, roll: str) -> Owed | None:
        """Return the roll of this name that the character has still to make, or None."""
        return next((owed for owed in self.owed if owed.roll == roll), None)

    def level_of_box(self, box: int) -> Level:
        """Return the health level of a box, counting boxes from 1."""
        own, extra = self.traits.boxes or self.boxes_of_kind, self.traits.extra_boxes
        if not own and not extra:
            return LEVELS[box - 1]
        return sorted((*(own or USUAL_BOXES), *extra, LEVELS[-1]), key=LEVELS.index)[box - 1]

    def buff(self, attribute: Attribute) -> int:
        """Return the dots that blood has added to an attribute for this scene."""
        return dict(self.buffs).get(attribute, 0)

    def penalty(self, rules: Rules) -> int | None:
        """Return the wound penalty, as 0 or a negative number of dice, or None for the Incapacitated."""
        penalty = rules.levels[self.level].penalty if self.level else 0
        return None if penalty == "none" else 0 if self.frenzied or self.turn.ignores_wounds else penalty

    def dice(self, rules: Rules, roll: str, rating: int) -> int:
        """Return `rating` as a dice pool for the named `roll`, less the wound penalty if the rules apply it there."""
        penalty = self.penalty(rules) if roll in rules.penalty_on else 0
        return 0 if penalty is None else max(0, rating + penalty)

    def blood_pool(self, rules: Rules) -> BloodPool:
        """Return the blood pool's size and limits, from the rules unless the sheet overrides them."""
        traits = self.traits
        if not self.has_a_pool(rules):
            return BloodPool(0, 0)
        usual = rules.generations.get(str(traits.generation)) if self.vampire else rules.ghoul
        if usual is None and self.retired:
            # The rules have dropped this generation, but a retired character must still be displayable.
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
        """Return the character with a new track.

        Any change resets the hours of healing. Progress on aggravated wounds is reset once none is left.
        """
        if track == self.track:
            return self
        if track.aggravated:
            return replace(self, track=track, healing_hours=0)
        return replace(self, track=track, healing_hours=0, mend_paid=0, recovery_nights=0)


def arrival_order(who: str) -> tuple[int, ...]:
    """Return a key that sorts character ids in the order that the characters were added.

    An id is the number of the entry that added the character: "12", or "12.3" for one of several.
    """
    return tuple(map(int, who.split(".")))
