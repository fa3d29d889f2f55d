"""Ten-sided dice: the types for a roll, scoring, odds, and reusing the dice of a replaced entry."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from math import comb
from typing import Annotated

from msgspec import Meta, Struct

from vitae_ledger.ledger.limits import MAX_DICE, Amount

Faces = Annotated[tuple[Annotated[int, Meta(ge=1, le=10)], ...], Meta(max_length=MAX_DICE)]
# A roll as the user gives it: a number of successes, or the faces thrown at the table. With None, the ledger rolls.
GivenRoll = Amount | Faces | None
# Throws a number of dice, and returns their faces.
Thrower = Callable[[int], tuple[int, ...]]
BLOOD_FOUND = "blood"  # The purpose of a hunt's second throw.


class ReusedDice:
    """The faces of an entry that is being replaced, for its replacement to use again."""

    def __init__(
        self,
        rolls: Iterable[tuple[str, str, tuple[int, ...]]],
        unused: Mapping[str, tuple[int, ...]],
        instead_of: Mapping[str, str],
    ) -> None:
        """Hold the scored `rolls`, each as the roller's id, its purpose and its faces.

        `unused` has the faces that were never scored, by purpose, where "roll" is the action's main roll. `instead_of`
        maps each character of the new action to the character whose part they take.
        """
        self._rolls, self._unused, self._instead_of = list(rolls), dict(unused), instead_of

    def take(self, who: str, purpose: str) -> tuple[int, ...]:
        """Remove and return the faces to reuse for this character's roll, or () if there are none."""
        for roller in (who, self._instead_of.get(who)):
            for index, roll in enumerate(self._rolls):
                if roll[:2] == (roller, purpose):
                    return self._rolls.pop(index)[2]
        if purpose in self._unused or purpose in ("defense", "damage", "soak", BLOOD_FOUND):
            return self._unused.pop(purpose, ())
        return self._unused.pop("roll", ())


class Score(Struct, frozen=True):
    successes: int
    botch: bool = False


def score(faces: tuple[int, ...], difficulty: int, *, ones_cancel: bool = True, specialty: bool = False) -> Score:
    """Count the successes among `faces`. A botch has a 1 and no success, and with `specialty` a 10 counts twice."""
    hits = sum(face >= difficulty for face in faces) + (faces.count(10) if specialty else 0)
    ones = faces.count(1)
    return Score(max(0, hits - ones) if ones_cancel else hits, botch=ones > 0 and hits == 0)


@cache
def odds(pool: int, difficulty: int) -> float:
    """Return the exact chance of at least one success, with 1s cancelling."""
    hit, blank = 11 - difficulty, difficulty - 2
    ways: int = sum(
        comb(pool, hits) * comb(pool - hits, ones) * hit**hits * blank ** (pool - hits - ones)
        for hits in range(1, pool + 1)
        for ones in range(min(hits, pool - hits + 1))
    )
    outcomes: int = 10**pool
    return ways / outcomes
