"""Rolls whose dice pool the user states: a general-purpose roll, and a hunt."""

from vitae_ledger.ledger.limits import Count, Difficulty, Label, Pool
from vitae_ledger.ledger.rules import dice
from vitae_ledger.ledger.rules.blood.feeding import Feed
from vitae_ledger.ledger.rules.blood.spending import buy_a_success
from vitae_ledger.ledger.rules.events import Hunted, Rolled
from vitae_ledger.ledger.rules.pools import nonzero_terms, total, with_wound_penalty
from vitae_ledger.ledger.rules.ruling import CharacterAction, Ruling

ANY_ROLL = "roll"  # Its purpose in the event, which holds no typed text.


class Roll(CharacterAction, frozen=True, tag="roll"):
    """`pool` dice, less the wound penalty unless it is `reflexive`. `willpower` spends a point for a success."""

    pool: Pool
    difficulty: Difficulty = 6
    purpose: Label = ""
    specialty: bool = False
    willpower: bool = False
    reflexive: bool = False
    roll: dice.GivenRoll = None

    def decide(self, ruling: Ruling) -> None:
        self.make(ruling)

    def make(self, ruling: Ruling) -> Rolled:
        who, roller, declared = self.who, ruling.in_play(self.who), ("pool", self.pool)
        terms = nonzero_terms(declared) if self.reflexive else with_wound_penalty(ruling.rules, roller, declared)
        pool = max(0, total(terms))
        bought = buy_a_success(ruling, who) if self.willpower else 0
        thrown = ruling.throw(who, ANY_ROLL, self.roll, pool)
        return ruling.tally(
            who, ANY_ROLL, thrown, pool, self.difficulty, specialty=self.specialty, automatic=bought, terms=terms
        )


class Hunt(CharacterAction, frozen=True, tag="hunt"):
    """It is rolled as a `Roll` is. A success gains `points` of blood, or else one die's worth."""

    pool: Pool
    difficulty: Difficulty = 6
    points: Count | None = None
    specialty: bool = False
    willpower: bool = False
    roll: dice.GivenRoll = None

    def decide(self, ruling: Ruling) -> None:
        who = ruling.vampire(self.who, "hunt").id
        ruling.able(who, "hunt")
        roll = Roll(who, self.pool, self.difficulty, specialty=self.specialty, willpower=self.willpower, roll=self.roll)
        rolled = roll.make(ruling)
        if not rolled.successes:
            ruling.emit(Hunted(who, "botch" if rolled.botch else "failed"))
            return
        # No correction changes what the roll scores, so a hunt that failed never needs this die.
        die = 0 if self.points else ruling.throw_a_die(who, dice.BLOOD_FOUND)
        ruling.emit(Hunted(who, "found", die))
        Feed(who, self.points or die).decide(ruling)
