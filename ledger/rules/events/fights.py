"""Events of a character's part in a fight."""

from msgspec.structs import replace

from vitae_ledger.ledger.rules.events.base import Detail, Event
from vitae_ledger.ledger.rules.state import (
    Character,
    Defense,
    Standing,
)


class InitiativeRolled(Detail, frozen=True):
    rating: int
    die: int
    stated: bool = False  # The total was given, and `die` is only what it adds to the rating.

    def change(self, character: Character) -> Character:
        return replace(character, initiative=Standing(self.rating, self.die), engaged=True)


class OrderLeft(Detail, frozen=True):
    """The character was taken out of the order of initiative."""

    def change(self, character: Character) -> Character:
        return replace(character, initiative=character.initiative and replace(character.initiative, out=True))


class Attacked(Event, frozen=True):
    """The character `who` made an attack, which did or did not `hit`."""

    hit: bool
    in_a_fight: bool = False

    def change(self, character: Character) -> Character:
        this_turn = replace(character.turn, attacked=True) if self.in_a_fight else character.this_turn
        return replace(character, this_turn=this_turn, engaged=True)

    def outcome(self) -> object:
        return Attacked, self.hit


class Acted(Detail, frozen=True):
    """The character used one of the turn's actions, on an attack or a defense."""

    def change(self, character: Character) -> Character:
        return replace(character, this_turn=replace(character.turn, actions=character.turn.actions + 1))


class SuccessBought(Detail, frozen=True):
    """The character bought the one success that Willpower can buy in a turn of a fight."""

    def change(self, character: Character) -> Character:
        return replace(character, this_turn=replace(character.turn, bought_a_success=True))


class DefenseDeclared(Event, frozen=True):
    """The character declared a defense for the rest of the turn. None withdraws it."""

    defense: Defense | None = None

    def change(self, character: Character) -> Character:
        return replace(character, this_turn=replace(character.turn, defense=self.defense))


class Engaged(Detail, frozen=True):
    """The character took a blow, and so has become part of this scene's fight."""

    def change(self, character: Character) -> Character:
        return replace(character, engaged=True)


class PowerUsed(Detail, frozen=True):
    """The character paid for Celerity, for Potence or to ignore wounds, for the rest of the turn."""

    celerity: int = 0
    potence: bool = False
    ignores_wounds: bool = False

    def change(self, character: Character) -> Character:
        turn = character.turn
        this_turn = replace(
            turn,
            celerity=turn.celerity + self.celerity,
            potence=turn.potence or self.potence,
            ignores_wounds=turn.ignores_wounds or self.ignores_wounds,
        )
        return replace(character, this_turn=this_turn)
