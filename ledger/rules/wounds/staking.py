"""A stake through the heart, and pulling it out."""

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.limits import Amount, Label, Pool
from vitae_ledger.ledger.rules.dice import Roll
from vitae_ledger.ledger.rules.events import NothingHappened, Staked, Unstaked
from vitae_ledger.ledger.rules.ruling import CharacterAction, Ruling, only_one
from vitae_ledger.ledger.rules.wounds.blows import strike
from vitae_ledger.ledger.rules.wounds.soak import SoakedAction


def _succeeds(ruling: Ruling, who: str, purpose: str, roll: Roll, pool: int | None, difficulty: int) -> bool:
    """Someone else's roll, which is made only if the table asks for it."""
    return (roll is None and pool is None) or ruling.roll(who, purpose, roll, pool, difficulty).successes > 0


class Stake(SoakedAction, frozen=True, tag="stake"):
    """Lethal `levels`. With no `roll` and no `attack` pool, the heart is hit."""

    levels: Amount
    roll: Roll = None
    attack: Pool | None = None
    attacker: Label = ""

    def check(self) -> None:
        only_one(self.roll, "attack", self.attack)

    def decide(self, ruling: Ruling) -> None:
        rules, target = ruling.rules, ruling.in_play(self.who)
        if target.staked:
            raise Refusal(
                f"{target.name} is already staked.", "staked", "Record a further wound with `damage`.", name=target.name
            )
        hit = _succeeds(ruling, self.who, "attack", self.roll, self.attack, rules.difficulty.stake)
        soak = 0 if self.soak is None else self.roll_soak(ruling, self.who, "lethal")
        if not hit:
            ruling.emit(NothingHappened(self.who, "the stake misses"))
            return
        landed = strike(ruling, self.who, "lethal", self.levels, soak)
        if not target.vampire or ruling[self.who].dead:
            return
        if landed >= rules.stake_levels:
            ruling.emit(Staked(self.who))
        else:
            ruling.emit(NothingHappened(self.who, f"is not paralyzed, which takes {rules.stake_levels} after soak"))


class Unstake(CharacterAction, frozen=True, tag="unstake"):
    """With no `roll` and no `strength` pool, the stake comes out."""

    roll: Roll = None
    strength: Pool | None = None

    def check(self) -> None:
        only_one(self.roll, "strength", self.strength)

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
