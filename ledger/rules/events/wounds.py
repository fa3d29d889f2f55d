"""Events of wounds and healing."""

from typing import Literal

from msgspec.structs import replace

from vitae_ledger.ledger.rules.events.base import Detail, Event
from vitae_ledger.ledger.rules.settings import Care
from vitae_ledger.ledger.rules.state import (
    Character,
)
from vitae_ledger.ledger.rules.track import UNHURT, Severity, Track

HealedBy = Literal[
    "blood", "rest", "mending", "time", "downtime", "offstage", "rising", "embrace", "power", "regeneration"
]


class DamageTaken(Event, frozen=True):
    """Damage to a character: the levels `dealt`, the levels that `landed`, and the change of `marks` on the track.

    The levels that did not land were `soaked`, `halved`, or `prevented` by healing the blow as it landed.
    """

    severity: Severity
    dealt: int
    landed: int
    marks: Track
    soaked: int = 0
    halved: bool = False
    prevented: int = 0
    source: Literal["blow", "bite", "hunger", "bleeding", "torpor"] = "blow"

    def change(self, character: Character) -> Character:
        return character.with_track(character.track + self.marks)

    def outcome(self) -> object:
        return self.marks if self.marks != UNHURT else None


class Healed(Event, frozen=True):
    marks: Track
    by: HealedBy

    def change(self, character: Character) -> Character:
        return character.with_track(character.track - self.marks)


class RestPaid(Event, frozen=True):
    """The character paid for aggravated `levels`, which heal at the next dusk."""

    levels: int

    def change(self, character: Character) -> Character:
        return replace(character, resting=character.resting + self.levels)


class MendPaid(Event, frozen=True):
    paid: int  # The total blood paid towards the next aggravated level.

    def change(self, character: Character) -> Character:
        return replace(character, mend_paid=self.paid)


class BurnsChanged(Event, frozen=True):
    appearance_lost: int

    def change(self, character: Character) -> Character:
        return replace(character, burns=self.appearance_lost)


class CareChanged(Detail, frozen=True):
    care: Care

    def change(self, character: Character) -> Character:
        return replace(character, care=self.care)


class HealingProgressed(Detail, frozen=True):
    hours: int  # The total towards healing the next mark.

    def change(self, character: Character) -> Character:
        return replace(character, healing_hours=self.hours)


class RecoveryProgressed(Detail, frozen=True):
    nights: int  # The total towards healing the next aggravated level.

    def change(self, character: Character) -> Character:
        return replace(character, recovery_nights=self.nights)


class WastingChanged(Detail, frozen=True):
    """Sets whether the last dusk wounded the character, by hunger or bleeding."""

    wasting: bool

    def change(self, character: Character) -> Character:
        return replace(character, wasting=self.wasting)
