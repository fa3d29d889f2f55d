"""Fire, sunlight, heat, electricity, falls and water."""

from typing import Annotated, Literal

from msgspec import Meta

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.limits import Count, RowName
from vitae_ledger.ledger.rules.dice import GivenRoll
from vitae_ledger.ledger.rules.events import (
    BurnsChanged,
    ConditionGained,
    ContactTested,
    CourageCalled,
    NothingHappened,
)
from vitae_ledger.ledger.rules.ruling import CharacterAction, Ruling
from vitae_ledger.ledger.rules.settings import Cover, row
from vitae_ledger.ledger.rules.state import BLINDED, ROTSCHRECK
from vitae_ledger.ledger.rules.track import Severity
from vitae_ledger.ledger.rules.wounds.blows import Blow, strike
from vitae_ledger.ledger.rules.wounds.resisting import can_owe, owe
from vitae_ledger.ledger.rules.wounds.soak import SoakedAction


class Exposure(Blow, frozen=True, kw_only=True):
    """A hazard that strikes once in each of its `turns`, and that armor never helps against."""

    turns: Count = 1

    def expose(
        self,
        ruling: Ruling,
        who: str,
        severity: Severity,
        levels: int,
        difficulty: int,
        on_botch: Severity | None = None,
    ) -> None:
        """Deal `levels` in each turn, with a soak roll at `difficulty`.

        A botched soak makes the severity `on_botch`.
        """
        pool = self.soak_pool(ruling, who, severity, armor=0)
        # Throw every turn's dice first: a correction may let the victim live to see the later ones.
        throws = [self.throw_soak(ruling, who, severity, pool, turn + 1) for turn in range(self.turns)]
        for thrown in throws:
            if ruling[who].dead:
                break
            soak = self.score_soak(ruling, who, thrown, pool, difficulty, can_botch=on_botch is not None)
            strike(ruling, who, on_botch if on_botch and soak.botch else severity, levels, soak.successes)

    def burn(self, ruling: Ruling, who: str, source: str, cover: Cover) -> None:
        """Expose the character to a kind of fire. A vampire may also lose Appearance, and owes a Courage roll."""
        rules, before = ruling.rules, ruling[who]
        difficulty = row(rules.fire, source, "kind of fire")
        self.expose(ruling, who, "aggravated" if before.vampire else "lethal", rules.cover[cover], difficulty)
        burnt = ruling[who]
        if not burnt.vampire:
            return
        if burnt.level and burnt.track != before.track and rules.levels[burnt.level].burns > burnt.burns:
            ruling.emit(BurnsChanged(who, rules.levels[burnt.level].burns))
        _frighten(ruling, who, rules.difficulty.rotschreck)


def _frighten(ruling: Ruling, who: str, difficulty: int) -> None:
    """Make the character owe a Courage roll against Rötschreck, if they can suffer it."""
    if can_owe(ruling[who], ROTSCHRECK):
        ruling.emit(CourageCalled(who, difficulty))
        owe(ruling, who, ROTSCHRECK, difficulty)


def lift_burns(ruling: Ruling, who: str) -> None:
    """Restore the Appearance that a character lost to fire, once they are no worse than Bruised."""
    character = ruling[who]
    if character.burns and character.level in (None, "bruised"):
        ruling.emit(BurnsChanged(who, 0))


class Fire(Exposure, frozen=True, tag="fire"):
    """Exposure to fire, which is aggravated to a vampire and lethal to the living."""

    source: RowName
    cover: Cover = "part"

    def hit(self, ruling: Ruling, who: str) -> None:
        self.burn(ruling, who, self.source, self.cover)


class Heat(Exposure, frozen=True, tag="heat"):
    """Exposure to heat, which acts as fire above the temperature in the rules."""

    degrees: Annotated[float, Meta(ge=-500, le=100_000)]
    unit: Literal["F", "C"]
    cover: Cover = "part"

    def hit(self, ruling: Ruling, who: str) -> None:
        heat = ruling.rules.heat
        limit = heat.fahrenheit if self.unit == "F" else heat.celsius
        if self.degrees > limit:
            self.burn(ruling, who, heat.acts_as, self.cover)
        else:
            ruling.emit(NothingHappened(who, f"heat does no harm up to {limit} °{self.unit}"))


class Sun(Exposure, frozen=True, tag="sun"):
    """Exposure to sunlight, which is aggravated to a vampire and harmless to the living. `looking` into it blinds."""

    light: RowName
    cover: Cover = "part"
    looking: bool = False

    def hit(self, ruling: Ruling, who: str) -> None:
        light = row(ruling.rules.sunlight, self.light, "kind of sunlight")
        if not ruling[who].vampire or light == "harmless":
            ruling.emit(NothingHappened(who, "the light does no harm"))
            return
        if self.looking:
            ruling.emit(ConditionGained(who, BLINDED))
        self.expose(ruling, who, "aggravated", ruling.rules.cover[self.cover], light.soak)
        _frighten(ruling, who, light.courage)


class Shock(Exposure, frozen=True, tag="shock"):
    """Exposure to electricity, which is lethal, or aggravated on a botched soak."""

    source: RowName

    def hit(self, ruling: Ruling, who: str) -> None:
        levels = row(ruling.rules.electricity, self.source, "source of electricity")
        self.expose(ruling, who, "lethal", levels, ruling.rules.difficulty.soak, on_botch="aggravated")


class BreakFree(CharacterAction, frozen=True, tag="break-free"):
    """A Strength roll with Potence, to let go of a current."""

    roll: GivenRoll = None

    def decide(self, ruling: Ruling) -> None:
        rules, victim = ruling.rules, ruling.in_play(self.who)
        if not victim.can_act:
            raise Refusal(
                f"{victim.name} can take no action, so someone else must break the contact.",
                "helpless",
                name=victim.name,
            )
        # Under the older rules, Potence adds nothing to this roll.
        is_older = ruling.added.older_rules
        pool = victim.dice(rules, self.command, victim.rating("strength") + (0 if is_older else victim.potence_dice))
        difficulty = rules.difficulty.break_free_vampire if victim.vampire else rules.difficulty.break_free_living
        thrown = ruling.throw(self.who, "Strength", self.roll, pool)
        potence = 0 if is_older else victim.potence_successes(thrown)
        rolled = ruling.tally(self.who, "Strength", thrown, pool, difficulty, potence=potence)
        if not pool and not rolled.successes:
            ruling.emit(NothingHappened(self.who, "has no Strength dice left to roll"))
        ruling.emit(ContactTested(self.who, rolled.successes > 0))


class Fall(SoakedAction, frozen=True, tag="fall"):
    """A fall from a `height`, which sets the number of damage dice. `roll` is that damage roll."""

    height: Annotated[float, Meta(ge=0, le=1_000_000)]
    unit: Literal["ft", "m"]
    sharp: bool = False
    roll: GivenRoll = None

    def decide(self, ruling: Ruling) -> None:
        falling, armor = ruling.rules.falling, ruling.in_play(self.who).rating("armor")
        in_feet = self.unit == "ft"
        severity: Severity
        if self.height >= (falling.terminal_feet if in_feet else falling.terminal_meters):
            dice, severity, armor = falling.terminal_dice, "lethal", armor // 2
        else:
            dice = int(self.height // (falling.feet_per_die if in_feet else falling.meters_per_die))
            severity = "lethal" if self.sharp else "bashing"
        levels = ruling.roll(self.who, "damage", self.roll, dice, ruling.rules.difficulty.damage).successes
        strike(ruling, self.who, severity, levels, self.roll_soak(ruling, self.who, severity, armor))


class Drown(CharacterAction, frozen=True, tag="drown"):
    """`turns` spent under water once out of breath, which deal the living lethal damage with no soak."""

    turns: Count = 1

    def decide(self, ruling: Ruling) -> None:
        if ruling.in_play(self.who).vampire:
            ruling.emit(NothingHappened(self.who, "a vampire needs no air"))
            return
        for _ in range(self.turns):
            if not ruling[self.who].dead:
                strike(ruling, self.who, "lethal", ruling.rules.drowning_levels)
