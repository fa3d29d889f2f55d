"""Soak: whose pool it is, and what may be claimed of it."""

from typing import Annotated, Literal

from msgspec import Meta

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.limits import MAX_DICE, Amount
from vitae_ledger.ledger.names import count
from vitae_ledger.ledger.rules.dice import Faces
from vitae_ledger.ledger.rules.ruling import CharacterAction, Ruling
from vitae_ledger.ledger.rules.track import Severity


class SoakedAction(CharacterAction, frozen=True, kw_only=True):
    # Successes, the faces thrown at the table, or "roll" for the ledger's own dice.
    soak: Amount | Faces | Literal["roll"] | None = None
    bonus: Annotated[int, Meta(ge=-MAX_DICE, le=MAX_DICE)] = 0

    def soak_pool(self, ruling: Ruling, severity: Severity, armor: int | None = None) -> int:
        target = ruling[self.who]
        dice = {
            "stamina": target.traits.stamina + target.buff("stamina"),
            "fortitude": target.traits.fortitude,
            "armor": target.traits.armor if armor is None else armor,
        }
        traits = ruling.rules.soak[target.traits.kind][severity]
        return max(0, sum(dice[trait] for trait in traits) + self.bonus)

    def throw_soak(self, ruling: Ruling, severity: Severity, pool: int, turn: int = 1) -> int | tuple[int, ...]:
        given = None if self.soak == "roll" else self.soak
        if ruling.first_hearing and given:
            name = ruling[self.who].name
            if pool == 0:
                raise Refusal(
                    f"{name} has no dice to soak this {severity} damage. Give --soak 0, or add dice with --bonus."
                )
            if severity == "aggravated" and isinstance(given, int) and given > pool:
                raise Refusal(
                    f"{name} soaks aggravated damage with {count(pool, 'die', 'dice')}, so cannot soak {given}. "
                    "Give fewer successes, or add dice with --bonus."
                )
        return ruling.throw("soak" if turn == 1 else f"soak {turn}", given, pool)

    def roll_soak(self, ruling: Ruling, severity: Severity, armor: int | None = None) -> int:
        pool = self.soak_pool(ruling, severity, armor)
        thrown = self.throw_soak(ruling, severity, pool)
        difficulty = ruling.rules.difficulty.soak
        return ruling.tally(self.who, "soak", thrown, pool, difficulty, can_botch=False).successes
