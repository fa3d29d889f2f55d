"""Events that add, change and retire characters."""

from typing import Any

from msgspec.structs import replace

from vitae_ledger.ledger.rules.events.base import Aftermath, Detail, Event
from vitae_ledger.ledger.rules.state import (
    Character,
    State,
    Traits,
)
from vitae_ledger.ledger.rules.track import UNHURT, ExtraBox, Track


class CharacterAdded(Event, frozen=True):
    traits: Traits
    blood: int
    willpower: int
    track: Track = UNHURT
    extra: bool = False
    boxes_of_kind: tuple[ExtraBox, ...] = ()

    def apply(self, state: State) -> None:
        points = self.blood, self.willpower, self.track
        state.put(
            self.who, Character(self.who, self.traits, *points, extra=self.extra, boxes_of_kind=self.boxes_of_kind)
        )


class BoxesChanged(Detail, frozen=True):
    """The character's kind has other health boxes, after a change of kind or of the rules."""

    boxes_of_kind: tuple[ExtraBox, ...] = ()

    def change(self, character: Character) -> Character:
        return replace(character, boxes_of_kind=self.boxes_of_kind)


class TraitsChanged(Event, frozen=True):
    changes: dict[str, Any]

    def apply(self, state: State) -> None:
        state.put(self.who, self.change(state.characters[self.who]))

    def change(self, character: Character) -> Character:
        # JSON has no tuples.
        values = {key: tuple(value) if isinstance(value, list) else value for key, value in self.changes.items()}
        return replace(character, traits=replace(character.traits, **values))


class Retired(Event, frozen=True):
    def apply(self, state: State) -> None:
        state.put(self.who, replace(state.characters[self.who], retired=True))


class ExtraRetired(Aftermath, frozen=True):
    def change(self, character: Character) -> Character:
        return replace(character, retired=True)


class ExtraStayed(Aftermath, frozen=True):
    """An extra became a regular character, who outlasts the scene."""

    def change(self, character: Character) -> Character:
        return replace(character, extra=False, retired=False)


class Adjusted(Event, frozen=True):
    """Sets a character's values outright. A field that is None is left unchanged."""

    track: Track | None = None
    blood: int | None = None
    willpower: int | None = None
    staked: bool | None = None
    dead: bool | None = None

    def change(self, character: Character) -> Character:
        values = {name: getattr(self, name) for name in ("blood", "willpower", "staked", "dead")}
        adjusted = replace(character, **{name: value for name, value in values.items() if value is not None})
        if self.dead is False:
            adjusted = replace(adjusted, died_on=None)
        return adjusted if self.track is None else adjusted.with_track(self.track)
