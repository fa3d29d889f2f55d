"""A night's hunt: one roll, and the blood that it finds."""

from vitae_ledger.ledger.limits import Count, Difficulty, Pool
from vitae_ledger.ledger.rules import dice
from vitae_ledger.ledger.rules.blood.feeding import Feed
from vitae_ledger.ledger.rules.events import Hunted
from vitae_ledger.ledger.rules.fights.rolls import Roll
from vitae_ledger.ledger.rules.ruling import CharacterAction, Ruling


class Hunt(CharacterAction, frozen=True, tag="hunt"):
    """It is rolled as a `Roll` is. A success gains `points` of blood, or else one die's worth."""

    pool: Pool
    difficulty: Difficulty = 6
    points: Count | None = None
    specialty: bool = False
    willpower: bool = False
    roll: dice.Roll = None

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
