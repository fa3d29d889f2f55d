"""Soak: whose pool it is, and what may be claimed of it."""

from typing import Annotated, Literal

from msgspec import Meta

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.limits import MAX_DICE, Amount, Difficulty
from vitae_ledger.ledger.names import count
from vitae_ledger.ledger.rules.dice import Faces
from vitae_ledger.ledger.rules.events import Rolled
from vitae_ledger.ledger.rules.ruling import CharacterAction, Ruling
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.ledger.rules.track import Severity


def soak_pool(rules: Rules, target: Character, severity: Severity, armor: int | None = None, bonus: int = 0) -> int:
    dice = {
        "stamina": target.traits.stamina + target.buff("stamina"),
        "fortitude": target.traits.fortitude,
        "armor": target.traits.armor if armor is None else armor,
    }
    rating = sum(dice[trait] for trait in rules.soak[target.traits.kind][severity])
    return target.dice(rules, "soak", rating + bonus)


class SoakedAction(CharacterAction, frozen=True, kw_only=True):
    # Successes, the faces thrown at the table, or "roll" for the ledger's own dice.
    soak: Amount | Faces | Literal["roll"] | None = None
    bonus: Annotated[int, Meta(ge=-MAX_DICE, le=MAX_DICE)] = 0
    soak_difficulty: Difficulty | None = None
    specialty: bool = False

    def soak_pool(self, ruling: Ruling, who: str, severity: Severity, armor: int | None = None) -> int:
        return soak_pool(ruling.rules, ruling[who], severity, armor, self.bonus)

    def throw_soak(
        self, ruling: Ruling, who: str, severity: Severity, pool: int, turn: int = 1
    ) -> int | tuple[int, ...]:
        given = None if self.soak == "roll" else self.soak
        if ruling.first_hearing and given:
            name = ruling[who].name
            if pool == 0:
                raise Refusal(
                    f"{name} has no dice to soak this {severity} damage.",
                    "no_soak_dice",
                    "Give {soak} 0, or add dice with {bonus}.",
                    name=name,
                )
            if severity == "aggravated" and isinstance(given, int) and given > pool * (2 if self.specialty else 1):
                raise Refusal(
                    f"{name} soaks aggravated damage with {count(pool, 'die', 'dice')}, so cannot soak {given}.",
                    "too_many_successes",
                    "Give fewer successes, or add dice with {bonus}.",
                    name=name,
                    pool=pool,
                )
        key = ("soak" if turn == 1 else f"soak {turn}") + ("" if who == self.who else f" for {who}")
        return ruling.throw("soak", given, pool, key)

    def score_soak(
        self,
        ruling: Ruling,
        who: str,
        thrown: int | tuple[int, ...],
        pool: int,
        usual_difficulty: int,
        *,
        can_botch: bool = False,
    ) -> Rolled:
        difficulty = self.soak_difficulty or usual_difficulty
        return ruling.tally(who, "soak", thrown, pool, difficulty, can_botch=can_botch, specialty=self.specialty)

    def roll_soak(self, ruling: Ruling, who: str, severity: Severity, armor: int | None = None) -> int:
        pool = self.soak_pool(ruling, who, severity, armor)
        thrown = self.throw_soak(ruling, who, severity, pool)
        return self.score_soak(ruling, who, thrown, pool, ruling.rules.difficulty.soak).successes
