"""Rolls that are made, and rolls that are owed."""

from typing import Literal

from msgspec.structs import replace

from vitae_ledger.ledger.rules.events.base import Aftermath, Detail, Event, Remark
from vitae_ledger.ledger.rules.state import (
    Character,
    Owed,
)

# What a pool is the sum of, like (("Dexterity", 3), ("wounds", -1)).
PoolTerms = tuple[tuple[str, int], ...]


class Rolled(Remark, frozen=True):
    purpose: str
    difficulty: int
    successes: int
    pool: int | None = None  # None where the ledger does not know it.
    dice: tuple[int, ...] = ()
    botch: bool = False
    specialty: bool = False
    automatic: int = 0  # The successes that came from Willpower, or in a damage roll from Potence.
    terms: PoolTerms = ()
    potence: int = 0  # Those that came from Potence in any other roll.
    assured: bool = False  # The dice gave none, and its one success is that of a target who cannot be missed.


class Hunted(Remark, frozen=True):
    result: Literal["found", "failed", "botch"]
    die: int = 0  # The face thrown for the blood, if one was.


class CourageCalled(Remark, frozen=True):
    difficulty: int


class RollOwed(Detail, frozen=True):
    roll: str
    difficulty: int
    successes: int = 0  # In all, so far.
    needed: int = 1

    def change(self, character: Character) -> Character:
        owed = {owed.roll: owed for owed in (*character.owed, Owed(self.roll, self.difficulty, self.successes))}
        return replace(character, owed=tuple(owed.values()))


class RollSettled(Aftermath, frozen=True):
    """The roll is no longer owed: it was resisted, or it failed, or the cause has passed."""

    roll: str
    resisted: bool = False

    def change(self, character: Character) -> Character:
        return replace(character, owed=tuple(owed for owed in character.owed if owed.roll != self.roll))


class ContactTested(Event, frozen=True):
    broken: bool
