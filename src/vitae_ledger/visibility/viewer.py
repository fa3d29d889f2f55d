"""Who is looking, and how much of a character that lets them see."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.people.seats import seated
from vitae_ledger.ledger.rules.state import Character, Group, Person

# "players" is all of them at once, which only the Storyteller's previews need.
Role = Literal["storyteller", "player", "table", "players"]
Extent = Literal["whole", "outside"]
# With many players, the same few names are compared thousands of times.
_folded = lru_cache(maxsize=1024)(fold)


class Viewer(Struct, frozen=True):
    role: Role
    group: Group
    person: Person | None = None

    @classmethod
    def in_seat(cls, name: str, group: Group) -> "Viewer":
        person = seated(group, name)
        return cls("storyteller" if person.storyteller else "player", group, person)

    @property
    def sees_everything(self) -> bool:
        return self.role == "storyteller"

    @property
    def seat(self) -> str:
        return self.person.name if self.person else ""

    def is_called(self, name: str) -> bool:
        return bool(name and self.person) and _folded(name) == _folded(self.seat)

    def owns(self, character: Character) -> bool:
        player = character.traits.player
        return bool(player) if self.role == "players" else self.is_called(player)

    def extent(self, character: Character) -> Extent | None:
        """Ask it of the character as they are now: that settles it for the past too."""
        traits = character.traits
        # Whose they are is asked last, so that work on an open character can be shared with their player too.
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
