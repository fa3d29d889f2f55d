"""Driving a stake through a vampire's heart, and pulling it out."""

from typing import Self

from msgspec.structs import replace

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.limits import Amount, Label, Pool
from vitae_ledger.ledger.rules.dice import GivenRoll
from vitae_ledger.ledger.rules.events import NothingHappened, Staked, Unstaked
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Ruling, check_roll_excludes
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.ledger.rules.wounds.blows import strike
from vitae_ledger.ledger.rules.wounds.soak import SoakedAction


def _succeeds(
    ruling: Ruling, who: str, purpose: str, roll: GivenRoll, pool: int | None, difficulty: int, *, sure: bool = False
) -> bool:
    """Whether a roll by whoever handles the stake succeeds. With neither a `roll` nor a `pool`, it does, unrolled."""
    return (roll is None and pool is None) or ruling.roll(who, purpose, roll, pool, difficulty, sure=sure).successes > 0


def require_unstaked(target: Character) -> None:
    if target.staked:
        raise Refusal(
            f"{target.name} is already staked.", "staked", "Record a further wound with `damage`.", name=target.name
        )


def resolve_stake(ruling: Ruling, who: str, landed: int) -> None:
    """Paralyze a vampire if enough of a stake's levels `landed`, and otherwise record that too few did."""
    if not ruling[who].vampire or ruling[who].dead:
        return
    if landed >= ruling.rules.stake_levels:
        ruling.emit(Staked(who))
    else:
        ruling.emit(NothingHappened(who, f"is not paralyzed, which takes {ruling.rules.stake_levels} after soak"))


class Stake(SoakedAction, frozen=True, tag="stake"):
    """Drives a stake at the heart, for lethal `levels`. With no `roll` and no `attack` pool, it hits."""

    levels: Amount
    roll: GivenRoll = None
    attack: Pool | None = None
    attacker: Label = ""

    rolls_the_soak = False

    def check(self) -> None:
        check_roll_excludes(self.roll, "attack", self.attack)

    def with_rolls_of(self, former: Action) -> Self:
        same = (former.roll, former.attack) if isinstance(former, Stake) else (None, None)
        roll, attack = same if self.roll is None and self.attack is None else (self.roll, self.attack)
        return replace(super().with_rolls_of(former), roll=roll, attack=attack)

    def decide(self, ruling: Ruling) -> None:
        require_unstaked(ruling.in_play(self.who))
        difficulty, sure = ruling.rules.difficulty.stake, ruling.cannot_be_missed(self.who)
        hit = _succeeds(ruling, self.who, "attack", self.roll, self.attack, difficulty, sure=sure)
        soak = self.roll_soak(ruling, self.who, "lethal")
        if hit:
            resolve_stake(ruling, self.who, strike(ruling, self.who, "lethal", self.levels, soak))
        else:
            ruling.emit(NothingHappened(self.who, "the stake misses"))


class Unstake(CharacterAction, frozen=True, tag="unstake"):
    """Pulls a stake out. With no `roll` and no `strength` pool, it succeeds."""

    roll: GivenRoll = None
    strength: Pool | None = None

    def check(self) -> None:
        check_roll_excludes(self.roll, "strength", self.strength)

    def with_rolls_of(self, former: Action) -> Self:
        unsaid = self.roll is None and self.strength is None
        return replace(former, who=self.who) if unsaid and isinstance(former, type(self)) else self

    def decide(self, ruling: Ruling) -> None:
        target = ruling.in_play(self.who)
        if not target.staked:
            raise Refusal(
                f"{target.name} is not staked, so there is nothing to pull out.", "not_staked", name=target.name
            )
        if _succeeds(ruling, self.who, "Strength", self.roll, self.strength, ruling.rules.difficulty.unstake):
            ruling.emit(Unstaked(self.who))
        else:
            ruling.emit(NothingHappened(self.who, "the stake holds"))
