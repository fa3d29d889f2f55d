"""Events of the chronicle as a whole: its rules, turns, scenes, time, notes and reviews."""

import datetime

from msgspec.structs import replace

from vitae_ledger.ledger.rules.events.base import Detail, Event, Remark
from vitae_ledger.ledger.rules.events.conditions import (
    without_condition,
)
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import (
    MAIN_SCENE,
    ROTSCHRECK,
    Character,
    Clock,
    SideScene,
    SpentBlood,
    State,
)


class ChronicleBegan(Detail, frozen=True):
    date: datetime.date
    rules: Rules

    def apply(self, state: State) -> None:
        state.clock, state.rules = Clock(self.date), self.rules


class RulesChanged(Detail, frozen=True):
    rules: Rules

    def apply(self, state: State) -> None:
        state.rules = self.rules


def _with_turn_reset(character: Character, scene: str) -> Character:
    """Return the character without what they did and spent in the current turn of `scene`."""
    if (character.spent_this_turn or character.this_turn) and character.scene == scene:
        character = replace(character, spent_this_turn=0, this_turn=None)
    if character.spent_elsewhere and character.spent_elsewhere.scene == scene:
        character = replace(character, spent_elsewhere=None)
    return character


class TurnBegan(Detail, frozen=True):
    scene: str = MAIN_SCENE

    def apply(self, state: State) -> None:
        clock, scene = state.clock, self.scene
        sides = tuple(replace(side, turn=side.turn + 1) if side.id == scene else side for side in clock.scenes)
        state.clock = Clock(clock.date, clock.session, clock.turn + (scene == MAIN_SCENE), sides)
        for character in state.characters.values():
            if character.spent_this_turn or character.spent_elsewhere or character.this_turn:
                state.characters[character.id] = _with_turn_reset(character, scene)


class SceneOpened(Detail, frozen=True):
    scene: str
    title: str

    def apply(self, state: State) -> None:
        state.clock = replace(state.clock, scenes=(*state.clock.scenes, SideScene(self.scene, self.title)))


class SceneEnded(Detail, frozen=True):
    """Ends a scene's fight, initiative and buffs, and returns its cast to the main scene.

    Separate events end its conditions and retire its extras.
    """

    scene: str = MAIN_SCENE
    # An earlier rule, kept for entries recorded under it: this event itself clears Rötschreck and retires every extra.
    sweeps: bool = False

    def apply(self, state: State) -> None:
        clock, scene = state.clock, self.scene
        sides = tuple(side for side in clock.scenes if side.id != scene)
        state.clock = Clock(clock.date, clock.session, 0 if scene == MAIN_SCENE else clock.turn, sides)
        for before in list(state.characters.values()):
            has_acted = before.spent_this_turn or before.spent_elsewhere or before.this_turn
            character = _with_turn_reset(before, scene) if has_acted else before
            if character.scene == scene:
                if character.buffs or character.engaged or scene != MAIN_SCENE:
                    character = replace(character, buffs=(), scene=MAIN_SCENE, initiative=None, engaged=False)
                if self.sweeps and ROTSCHRECK in character.conditions:
                    character = without_condition(character, ROTSCHRECK)
                if self.sweeps and character.extra:
                    character = replace(character, retired=True)
            if character is not before:
                state.put(character.id, character)


class SceneJoined(Event, frozen=True):
    """Moves a character to `scene`. The other fields carry over what they did in the current turn of a fight."""

    scene: str = MAIN_SCENE
    spent_this_turn: int = 0
    spent_elsewhere: SpentBlood | None = None
    keeps_the_turn: bool = False

    def change(self, character: Character) -> Character:
        return replace(
            character,
            scene=self.scene,
            spent_this_turn=self.spent_this_turn,
            spent_elsewhere=self.spent_elsewhere,
            this_turn=character.this_turn if self.keeps_the_turn else None,
            initiative=None,
            engaged=False,
        )

    def outcome(self) -> object:
        return SceneJoined, self.scene


class SessionOpened(Detail, frozen=True):
    session: int

    def apply(self, state: State) -> None:
        state.clock = replace(state.clock, session=self.session)


class TimePassed(Detail, frozen=True):
    date: datetime.date
    nights: int
    hours: int = 0

    def apply(self, state: State) -> None:
        state.clock = replace(state.clock, date=self.date)
        for character in state.characters.values():
            if character.resting and self.nights:
                state.characters[character.id] = replace(character, resting=0)


class Noted(Remark, frozen=True):
    pass


class EntryUndone(Remark, frozen=True):
    entry: int


class EntryDisputed(Remark, frozen=True):
    entry: int


class EntryUpheld(Remark, frozen=True):
    entry: int
