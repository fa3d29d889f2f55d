"""Any roll that the ledger has no rule for."""

from vitae_ledger.ledger.limits import Difficulty, Label, Pool
from vitae_ledger.ledger.rules import dice
from vitae_ledger.ledger.rules.blood.spending import buy_a_success
from vitae_ledger.ledger.rules.events import Rolled
from vitae_ledger.ledger.rules.fights.pools import terms_of, total, wounded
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
    roll: dice.Roll = None

    def decide(self, ruling: Ruling) -> None:
        self.make(ruling)

    def make(self, ruling: Ruling) -> Rolled:
        who, roller, declared = self.who, ruling.in_play(self.who), ("pool", self.pool)
        terms = terms_of(declared) if self.reflexive else wounded(ruling.rules, roller, declared)
        pool = max(0, total(terms))
        bought = buy_a_success(ruling, who) if self.willpower else 0
        thrown = ruling.throw(who, ANY_ROLL, self.roll, pool)
        return ruling.tally(
            who, ANY_ROLL, thrown, pool, self.difficulty, specialty=self.specialty, automatic=bought, terms=terms
        )
