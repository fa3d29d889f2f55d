"""Who is looking, and how much of a character that lets them see."""

import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.people.seats import seated
from vitae_ledger.ledger.rules.state import Character, Group, Person

Role = Literal["storyteller", "player", "table"]
Extent = Literal["whole", "outside"]
# With many players, the same few names are compared thousands of times.
_folded = lru_cache(maxsize=1024)(fold)


class Viewer(Struct, frozen=True):
    role: Role
    group: Group
    person: Person | None = None
    # If it is a set, it gathers each folded name that this viewer is compared with.
    compared_with: set[str] | None = None

    @classmethod
    def in_seat(cls, name: str, group: Group) -> "Viewer":
        person = seated(group, name)
        return cls("storyteller" if person.storyteller else "player", group, person)

    @classmethod
    def player(cls, name: str, group: Group) -> "Viewer":
        """Whoever plays by that name, even if they have no seat yet."""
        return cls("player", group, group.seat(name) or Person(name, since=sys.maxsize))

    @property
    def sees_everything(self) -> bool:
        return self.role == "storyteller"

    @property
    def seat(self) -> str:
        return self.person.name if self.person else ""

    def is_called(self, name: str) -> bool:
        """Whether this is their name. Nothing else tells one player from another, or from the table."""
        if name and self.compared_with is not None:
            self.compared_with.add(_folded(name))
        return bool(name and self.person) and _folded(name) == _folded(self.seat)

    def owns(self, character: Character) -> bool:
        return self.is_called(character.traits.player)

    def extent(self, character: Character) -> Extent | None:
        """Ask it of the character as they are now: that settles it for the past too."""
        traits = character.traits
        if self.sees_everything or (not traits.secret and self.group.is_open(traits)) or self.owns(character):
            return "whole"
        return None if traits.secret else "outside"

    def names(self, characters: Iterable[Character]) -> dict[str, str]:
        return {character.id: character.name for character in characters if self.extent(character)}


class Identity(Struct, frozen=True):
    """Whom a handle stands for: a seat, the table, or by default whoever holds the ledger."""

    seat: str = ""
    table: bool = False

    def among(self, group: Group) -> Viewer:
        return (
            Viewer.in_seat(self.seat, group) if self.seat else Viewer("table" if self.table else "storyteller", group)
        )
