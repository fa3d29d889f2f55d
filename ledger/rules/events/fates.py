"""Events of staking, torpor, death and the Embrace."""

import datetime
from typing import Literal

from msgspec.structs import replace

from vitae_ledger.ledger.rules.events.base import Event
from vitae_ledger.ledger.rules.state import (
    Character,
    Torpor,
)

AwakeningResult = Literal["rose", "failed", "botch", "roused"]


class Staked(Event, frozen=True):
    def change(self, character: Character) -> Character:
        return replace(character, staked=True)


class Unstaked(Event, frozen=True):
    def change(self, character: Character) -> Character:
        return replace(character, staked=False)


class TorporEntered(Event, frozen=True):
    torpor: Torpor

    def change(self, character: Character) -> Character:
        return replace(character, torpor=self.torpor)

    def outcome(self) -> object:
        return type(self), self.torpor.cause, self.torpor.length


class TorporRescheduled(TorporEntered, frozen=True):
    """The dates of a torpor that had already begun were changed."""


class AwakeningAttempted(Event, frozen=True):
    date: datetime.date
    result: AwakeningResult
    successes: int = 0
    dice: tuple[int, ...] = ()

    def change(self, character: Character) -> Character:
        return replace(character, torpor=character.torpor and replace(character.torpor, last_attempt=self.date))

    def outcome(self) -> object:
        return self.result


class TorporEnded(Event, frozen=True):
    def change(self, character: Character) -> Character:
        return replace(character, torpor=None)


class Died(Event, frozen=True):
    date: datetime.date | None = None

    def change(self, character: Character) -> Character:
        return replace(character, dead=True, torpor=None, staked=False, died_on=self.date)

    def outcome(self) -> object:
        return Died


class FinalDeath(Died, frozen=True):
    """A vampire's death. `remains` is None where the year of their Embrace is unknown."""

    remains: Literal["ash", "corpse"] | None = None


class Embraced(Event, frozen=True):
    sire: str

    def change(self, character: Character) -> Character:
        return replace(character, dead=False, died_on=None)
