"""Rolls whose dice pool the user states: a general-purpose roll, and a hunt."""

from vitae_ledger.ledger.limits import Count, Difficulty, Label, Pool
from vitae_ledger.ledger.rules import dice
from vitae_ledger.ledger.rules.blood.feeding import Feed
from vitae_ledger.ledger.rules.blood.spending import buy_a_success
from vitae_ledger.ledger.rules.events import Hunted, Rolled
from vitae_ledger.ledger.rules.pools import nonzero_terms, total, with_wound_penalty
from vitae_ledger.ledger.rules.ruling import CharacterAction, Ruling

ANY_ROLL = "roll"  # The `Rolled.purpose` of a `Roll`. The user's own text stays out of the event.


class Roll(CharacterAction, frozen=True, tag="roll"):
    """Any roll that has no rule of its own: `pool` dice, less the wound penalty unless it is `reflexive`.

    `willpower` spends a point of Willpower for one more success.
    """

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
        """Make the roll and return its event, for a rule that depends on the result."""
        who, roller, declared = self.who, ruling.in_play(self.who), ("pool", self.pool)
        terms = nonzero_terms(declared) if self.reflexive else with_wound_penalty(ruling.rules, roller, declared)
        pool = max(0, total(terms))
        bought = buy_a_success(ruling, who) if self.willpower else 0
        thrown = ruling.throw(who, ANY_ROLL, self.roll, pool)
        return ruling.tally(
            who, ANY_ROLL, thrown, pool, self.difficulty, specialty=self.specialty, automatic=bought, terms=terms
        )


class Hunt(CharacterAction, frozen=True, tag="hunt"):
    """A night's hunt, rolled like a `Roll`. A success gains `points` of blood, by default the face of one die."""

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
        # No correction changes what the roll scores, so only a successful hunt needs this die.
        die = 0 if self.points else ruling.throw_a_die(who, dice.BLOOD_FOUND)
        ruling.emit(Hunted(who, "found", die))
        Feed(who, self.points or die).decide(ruling)
