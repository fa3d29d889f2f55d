"""Who is looking at a chronicle, and how much of a character that person may see."""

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
# Cached, since with many players the same few names are compared thousands of times.
_folded = lru_cache(maxsize=1024)(fold)


class Viewer(Struct, frozen=True):
    """A Storyteller, one player, or the table (all players), with the chronicle's present seats and sheet policy."""

    role: Role
    group: Group
    person: Person | None = None
    # When given, this set collects each folded name that `is_called` is asked about.
    compared_with: set[str] | None = None

    @classmethod
    def in_seat(cls, name: str, group: Group) -> "Viewer":
        """Return the viewer who holds the seat `name`, or refuse if there is no such seat."""
        person = seated(group, name)
        return cls("storyteller" if person.storyteller else "player", group, person)

    @classmethod
    def player(cls, name: str, group: Group) -> "Viewer":
        """Return the player called `name`, who need not have a seat yet."""
        return cls("player", group, group.seat(name) or Person(name, since=sys.maxsize))

    @property
    def sees_everything(self) -> bool:
        return self.role == "storyteller"

    @property
    def seat(self) -> str:
        """The name of the viewer's seat, or "" if the viewer has none."""
        return self.person.name if self.person else ""

    def is_called(self, name: str) -> bool:
        """Whether `name` is this viewer's name. No other test tells one player from another, or from the table."""
        if name and self.compared_with is not None:
            self.compared_with.add(_folded(name))
        return bool(name and self.person) and _folded(name) == _folded(self.seat)

    def owns(self, character: Character) -> bool:
        """Whether this viewer is the character's player."""
        return self.is_called(character.traits.player)

    def extent(self, character: Character) -> Extent | None:
        """Return how much of a character this viewer may see: "whole", from "outside", or None for nothing.

        Pass the character's present sheet, since that decides the matter for the past too.
        """
        traits = character.traits
        if self.sees_everything or (not traits.secret and self.group.is_open(traits)) or self.owns(character):
            return "whole"
        return None if traits.secret else "outside"

    def names(self, characters: Iterable[Character]) -> dict[str, str]:
        """Return the names, by id, of the characters whom this viewer may see."""
        return {character.id: character.name for character in characters if self.extent(character)}


class Identity(Struct, frozen=True):
    """Whom a handle acts for: a seat, the table, or by default a Storyteller who holds the ledger itself."""

    seat: str = ""
    table: bool = False

    def among(self, group: Group) -> Viewer:
        """Return the viewer that this identity is, given the chronicle's present seats."""
        if self.seat:
            return Viewer.in_seat(self.seat, group)
        return Viewer("table" if self.table else "storyteller", group)
