"""Events of rolls that are made, and rolls that are owed."""

from typing import Literal

from msgspec.structs import replace

from vitae_ledger.ledger.rules.events.base import Aftermath, Detail, Event, Remark
from vitae_ledger.ledger.rules.state import (
    Character,
    Owed,
)

# The breakdown of a dice pool, like (("Dexterity", 3), ("wounds", -1)).
PoolTerms = tuple[tuple[str, int], ...]


class Rolled(Remark, frozen=True):
    """A scored roll. `dice` is empty where the user gave only the successes."""

    purpose: str
    difficulty: int
    successes: int
    pool: int | None = None  # None where the ledger does not know it.
    dice: tuple[int, ...] = ()
    botch: bool = False
    specialty: bool = False
    automatic: int = 0  # The successes that came from Willpower, or in a damage roll from Potence.
    terms: PoolTerms = ()
    potence: int = 0  # The successes that came from Potence, in any roll but damage.
    assured: bool = False  # Whether the one success is only because the target cannot be missed.


class Hunted(Remark, frozen=True):
    result: Literal["found", "failed", "botch"]
    die: int = 0  # The face thrown for the blood, if one was.


class CourageCalled(Remark, frozen=True):
    """Fire or sunlight calls for a Courage roll against Rötschreck."""

    difficulty: int


class RollOwed(Detail, frozen=True):
    """The character must make a `roll` against frenzy or Rötschreck, until they have the successes `needed`."""

    roll: str
    difficulty: int
    successes: int = 0  # The total gathered so far.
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
    """The character tried to let go of an electric current."""

    broken: bool
