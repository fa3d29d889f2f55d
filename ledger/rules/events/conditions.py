"""Events of conditions: gained, counted down and lost."""

from msgspec.structs import replace

from vitae_ledger.ledger.rules.events.base import Aftermath, Detail, Event
from vitae_ledger.ledger.rules.state import (
    Character,
    Duration,
    Effect,
    Trait,
)


def without_condition(character: Character, condition: str) -> Character:
    return replace(
        character,
        conditions=tuple(held for held in character.conditions if held != condition),
        scene_conditions=tuple(held for held in character.scene_conditions if held != condition),
        effects=tuple(effect for effect in character.effects if effect.condition != condition),
    )


class ConditionGained(Event, frozen=True):
    condition: str
    for_the_scene: bool = False
    lasts: Duration | None = None
    gives: tuple[tuple[Trait, int], ...] = ()

    def change(self, character: Character) -> Character:
        conditions = tuple(dict.fromkeys((*character.conditions, self.condition)))
        effects = (Effect(self.condition, self.lasts, self.gives),) if self.lasts or self.gives else ()
        # Giving a condition again replaces its duration and its effect.
        if effects or character.effect(self.condition):
            character = without_condition(character, self.condition)
        ending = (*character.scene_conditions, self.condition) if self.for_the_scene else character.scene_conditions
        return replace(
            character,
            conditions=conditions,
            scene_conditions=tuple(dict.fromkeys(ending)),
            effects=character.effects + effects,
        )


class ConditionCleared(Event, frozen=True):
    """A user removed a condition."""

    condition: str

    def change(self, character: Character) -> Character:
        return without_condition(character, self.condition)


class ConditionEnded(ConditionCleared, frozen=True):
    """A condition ended by itself: with time, the scene or a death. `ran_out` says that it had a set duration."""

    ran_out: bool = False

    apply = Aftermath.apply
    outcome = Aftermath.outcome


class TurnCounted(Detail, frozen=True):
    """Takes one turn off each of the character's conditions that last a number of turns."""

    def change(self, character: Character) -> Character:
        effects = (replace(effect, lasts=effect.turns - 1) if effect.turns else effect for effect in character.effects)
        return replace(character, effects=tuple(effects))
