"""Soak: a character's pool, and the fields and rolls of any action whose damage can be soaked."""

from typing import ClassVar, Literal, Self

from msgspec.structs import replace

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import Amount, Difficulty
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.dice import Faces
from vitae_ledger.ledger.rules.events import PoolTerms, Rolled
from vitae_ledger.ledger.rules.pools import total
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Ruling
from vitae_ledger.ledger.rules.settings import MoreDice, Rules
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.ledger.rules.track import Severity


def soak_terms(
    rules: Rules, target: Character, severity: Severity, armor: int | None = None, *, armored: bool = False
) -> PoolTerms:
    """Return the traits with which `target` soaks this severity, and their ratings.

    `armor` overrides the target's armor rating. With `armored`, armor counts whatever the severity.
    """
    soak = target.kind(rules).soak
    traits = (rules.soak[soak] if isinstance(soak, str) else soak)[severity]
    if armored and "armor" not in traits:
        traits = (*traits, "armor")
    return tuple(
        (trait.title(), armor if trait == "armor" and armor is not None else target.rating(trait)) for trait in traits
    )


def soak_pool(rules: Rules, target: Character, severity: Severity) -> int:
    """Return the dice with which `target` soaks this severity, after any wound penalty."""
    return target.dice(rules, "soak", total(soak_terms(rules, target, severity)))


class SoakedAction(CharacterAction, frozen=True, kw_only=True):
    """An action whose damage can be soaked. `bonus` and `specialty` apply to the soak roll."""

    # Successes, the faces thrown at the table, or "roll" for the ledger's own dice.
    soak: Amount | Faces | Literal["roll"] | None = None
    bonus: MoreDice = 0
    soak_difficulty: Difficulty | None = None
    specialty: bool = False

    # What happens when `soak` is None: the ledger rolls it, or else nothing is soaked.
    rolls_the_soak: ClassVar[bool] = True

    def with_rolls_of(self, former: Action) -> Self:
        action = super().with_rolls_of(former)
        if self.soak is not None or not isinstance(former, SoakedAction):
            return action
        if isinstance(former.soak, int):
            return replace(action, soak=former.soak)
        return replace(action, soak="roll") if former.soak is not None or former.rolls_the_soak else action

    def soak_pool(
        self, ruling: Ruling, who: str, severity: Severity, armor: int | None = None, *, armored: bool = False
    ) -> int:
        """Return the character's soak dice for this action, with its `bonus` and any wound penalty."""
        terms = soak_terms(ruling.rules, ruling[who], severity, armor, armored=armored)
        return ruling[who].dice(ruling.rules, "soak", total(terms) + self.bonus)

    def _refuse_unused_options(self, ruling: Ruling, successes: int | None, severity: Severity) -> None:
        """Refuse a soak option that has no effect, given that no soak dice are thrown.

        A bonus or a specialty is allowed where it raises the limit on the `successes` that the user can claim.
        """
        idle = {
            "soak-bonus": self.bonus and successes is None,
            "soak-difficulty": self.soak_difficulty,
            "soak-specialty": self.specialty and not (successes and severity == "aggravated"),
        }
        if ruling.first_hearing and (option := next(filter(idle.get, idle), None)):
            remedy = f"Leave out {{{option}}}, or give {{roll-soak}} or {{soak-dice}}."
            raise BadInput("No soak dice are rolled here.", "conflicting_fields", remedy)

    def throw_soak(
        self, ruling: Ruling, who: str, severity: Severity, pool: int, turn: int = 1
    ) -> int | tuple[int, ...]:
        """Return the soak's unscored faces or successes, and refuse a claim that the `pool` cannot give.

        `turn` tells apart the soak rolls of a hazard that lasts several turns.
        """
        given = None if self.soak == "roll" else self.soak
        if isinstance(given, int):
            self._refuse_unused_options(ruling, given, severity)
        if ruling.first_hearing and given:
            name = ruling[who].name
            if pool == 0:
                raise Refusal(
                    f"{name} has no dice to soak this {severity} damage.",
                    "no_soak_dice",
                    "Give {soak} 0, or add dice with {soak-bonus}.",
                    name=name,
                )
            if severity == "aggravated" and isinstance(given, int) and given > pool * (2 if self.specialty else 1):
                raise Refusal(
                    f"{name} soaks aggravated damage with {count(pool, 'die', 'dice')}, so cannot soak {given}.",
                    "too_many_successes",
                    "Give fewer successes, or add dice with {soak-bonus}.",
                    name=name,
                    pool=pool,
                )
        key = ("soak" if turn == 1 else f"soak {turn}") + ("" if who == self.subjects[0] else f" for {who}")
        return ruling.throw(who, "soak", given, pool, key)

    def score_soak(
        self,
        ruling: Ruling,
        who: str,
        thrown: int | tuple[int, ...],
        pool: int,
        usual_difficulty: int,
        *,
        can_botch: bool = False,
        terms: PoolTerms = (),
    ) -> Rolled:
        """Score a result of `throw_soak`, at the action's own difficulty or else at `usual_difficulty`."""
        difficulty = self.soak_difficulty or usual_difficulty
        return ruling.tally(
            who, "soak", thrown, pool, difficulty, can_botch=can_botch, specialty=self.specialty, terms=terms
        )

    def roll_soak(
        self, ruling: Ruling, who: str, severity: Severity, armor: int | None = None, *, armored: bool = False
    ) -> int:
        """Throw and score the character's soak in one step, and return its successes."""
        if self.soak is None and not self.rolls_the_soak:
            self._refuse_unused_options(ruling, None, severity)
            return 0
        pool = self.soak_pool(ruling, who, severity, armor, armored=armored)
        thrown = self.throw_soak(ruling, who, severity, pool)
        return self.score_soak(ruling, who, thrown, pool, ruling.rules.difficulty.soak).successes
