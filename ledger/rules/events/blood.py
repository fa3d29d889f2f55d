"""Events of blood, Willpower, buffs and blood bonds."""

from typing import Literal

from msgspec.structs import replace

from vitae_ledger.ledger.rules.events.base import Detail, Event
from vitae_ledger.ledger.rules.state import (
    Attribute,
    Character,
)

Purpose = Literal["power", "healing", "rest", "mending", "buff", "awakening", "night", "embrace"]


class BloodSpent(Event, frozen=True):
    points: int
    purpose: Purpose
    beyond_the_limit: bool = False

    def change(self, character: Character) -> Character:
        this_turn = character.spent_this_turn + (0 if self.purpose == "night" or self.beyond_the_limit else self.points)
        return replace(character, blood=character.blood - self.points, spent_this_turn=this_turn)

    def outcome(self) -> object:
        return BloodSpent, self.points, self.purpose


class BloodGained(Event, frozen=True):
    points: int
    lost: int = 0  # What was drunk past a full pool.

    def change(self, character: Character) -> Character:
        return replace(character, blood=character.blood + self.points)


class BloodDrained(Event, frozen=True):
    """Another character drank from this character's pool."""

    points: int

    def change(self, character: Character) -> Character:
        return replace(character, blood=character.blood - self.points)


class VitaeFaded(Event, frozen=True):
    """A ghoul went unfed for too long, and lost the blood in their pool."""

    points: int

    def change(self, character: Character) -> Character:
        return replace(character, blood=character.blood - self.points)


class VitaeAged(Detail, frozen=True):
    """Sets the number of nights since a ghoul was last fed."""

    nights: int

    def change(self, character: Character) -> Character:
        return replace(character, unfed_nights=self.nights)


class BondStated(Event, frozen=True):
    """The Storyteller set the bond of the thrall `who` to a `regnant`.

    Bonds are not in the state: blood/bonds.py computes them from these events and from drinks.
    """

    regnant: str
    step: int


class WillpowerSpent(Event, frozen=True):
    points: int

    def change(self, character: Character) -> Character:
        return replace(character, willpower=character.willpower - self.points)


class WillpowerRegained(Event, frozen=True):
    points: int

    def change(self, character: Character) -> Character:
        return replace(character, willpower=character.willpower + self.points)


class Buffed(Event, frozen=True):
    attribute: Attribute
    dots: int

    def change(self, character: Character) -> Character:
        buffs = dict(character.buffs) | {self.attribute: character.buff(self.attribute) + self.dots}
        return replace(character, buffs=tuple(sorted(buffs.items())))
