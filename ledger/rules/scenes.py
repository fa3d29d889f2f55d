"""Scenes and game sessions. Side scenes run beside the main one, each with its own cast and its own turns."""

from collections.abc import Collection, Iterable, Mapping
from typing import Self

from msgspec.structs import replace

from vitae_ledger.ledger import names
from vitae_ledger.ledger.errors import BadInput, Refusal, UnknownName
from vitae_ledger.ledger.limits import Keys, Label
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.events import (
    TABLE,
    ConditionEnded,
    Event,
    ExtraRetired,
    ExtraStayed,
    NothingHappened,
    RollSettled,
    SceneEnded,
    SceneJoined,
    SceneOpened,
    SessionOpened,
)
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Finder, Ruling
from vitae_ledger.ledger.rules.state import MAIN_SCENE, Character, Clock, SideScene, SpentBlood, State
from vitae_ledger.ledger.rules.wounds.living import regenerate, regeneration


def find_title(typed: str, titles: Mapping[str, str]) -> str:
    """Return the id of the scene that `typed` means among `titles` (id to title), matched as a name is.

    A title that several scenes share means the last of them. A `by_id` reference can reach any.
    """
    last = {names.fold(titles[scene]): scene for scene in names.matches(typed, titles) or titles}
    return names.find(typed, {scene: titles[scene] for scene in last.values()}, "side scene")


def find_scene(clock: Clock, typed: str) -> SideScene:
    """Return the open side scene that `typed` means, or refuse it."""
    sides = {side.id: side for side in clock.scenes}
    try:
        return sides[find_title(typed, {side.id: side.title for side in clock.scenes})]
    except UnknownName as unknown:
        remedy = "" if sides else "Open one with `scene TITLE {with} NAME`."
        raise Refusal(unknown.cause, "unknown_scene", remedy, typed=typed) from None


def named_scene(ruling: Ruling, typed: str) -> str:
    """Return the id of the scene that an action names. The title is resolved at the first hearing, and stored."""
    if ruling.first_hearing and typed:
        ruling.remember(scene=find_scene(ruling.state.clock, typed).id)
    return ruling.added.scene


def require_open_scene(ruling: Ruling, typed: str) -> str:
    """Return the id of the scene that an action names, and refuse a side scene that is not open."""
    scene = named_scene(ruling, typed)
    if scene != MAIN_SCENE and not ruling.state.clock.side_scene(scene):
        raise Refusal("That side scene was not open by then.", "unknown_scene")
    return scene


def end_scenes(ruling: Ruling, scenes: Iterable[str], *then: Event) -> None:
    """End `scenes`, and emit what that does to their casts: conditions end, owed rolls lapse and extras retire.

    `then` are the entry's other events for the whole table, which must come before any event for a character.
    """
    scenes = list(scenes)
    cast = [character for character in ruling.state.characters.values() if character.scene in scenes]
    for scene in scenes:
        ruling.emit(SceneEnded(TABLE, scene, sweeps=ruling.added.sweeps and scene == MAIN_SCENE))
    for event in then:
        ruling.emit(event)
    for character in cast:
        who = character.id
        for condition in character.scene_conditions:
            ruling.emit(ConditionEnded(who, condition, ran_out=character.effect(condition) is not None))
        if character.track.marked and regeneration(ruling.rules, character) and who in ruling.state.characters:
            regenerate(ruling, who, character.track.lightest(character.boxes))
        for owed in character.owed:
            ruling.emit(RollSettled(who, owed.roll))
        if character.extra:
            ruling.emit(ExtraStayed(who) if character.staked or character.torpor else ExtraRetired(who))


def _move(ruling: Ruling, character: Character, scene: str) -> None:
    """Move a character to `scene`. Blood spent in the current turn of a fight still counts in any fight they join."""
    clock, elsewhere = ruling.state.clock, character.spent_elsewhere
    if clock.turn_in(character.scene) and character.spent_this_turn:
        elsewhere = SpentBlood(character.scene, character.spent_this_turn)
    if clock.turn_in(scene):
        spent = elsewhere.points if elsewhere else 0
        ruling.emit(SceneJoined(character.id, scene, spent, keeps_the_turn=character.this_turn is not None))
    else:
        ruling.emit(SceneJoined(character.id, scene, spent_elsewhere=elsewhere))


class FightAction(Action, frozen=True):
    """An action on a whole fight: the main scene's, or that of the side scene titled by the subclass's `scene`."""

    reads_each_character = True


class Scene(Action, frozen=True, tag="scene"):
    """Ends the main scene and starts the next. With a `cast` it opens a side scene instead, and `end` ends one."""

    title: Label = ""
    cast: Keys = ()
    end: Label = ""
    # With `end`, for a scene in the past: nothing of it is brought into the story.
    discard: bool = False
    # With `end`, for a scene in the past: rouse its sleepers when they may rise, each in a separate entry.
    wake: bool = False

    reads_each_character = True

    @property
    def subjects(self) -> tuple[str, ...]:
        return self.cast

    def limited_to(self, ids: Collection[str]) -> Self:
        return replace(self, cast=tuple(who for who in self.cast if who in ids))

    def check(self) -> None:
        if self.end and (self.title or self.cast):
            raise BadInput("", "conflicting_fields", "{end} takes the side scene's title, and nothing else.")
        if (self.discard or self.wake) and not self.end:
            given = "{discard}" if self.discard else "{wake}"
            raise BadInput("", "missing_field", f"{given} needs {{end}}, to say which scene.")
        if self.discard and self.wake:
            raise BadInput("", "conflicting_fields", "Give {discard} or {wake}, not both.")
        if self.cast and not self.title.strip():
            raise BadInput("A side scene needs a title.", "missing_field", "Give one, like `scene Docks {with} NAME`.")
        if self.cast:
            names.check_name(self.title)

    def bound(self, find: Finder) -> Self:
        return replace(self, cast=tuple(dict.fromkeys(map(find, self.cast))))

    def decide(self, ruling: Ruling) -> None:
        if self.cast:
            self._open(ruling)
            return
        if ruling.first_hearing:
            ruling.remember(ends_scene=bool(self.end))
        end_scenes(ruling, [require_open_scene(ruling, self.end)])

    def _open(self, ruling: Ruling) -> None:
        title = self.title.strip()
        if ruling.first_hearing:
            if any(names.fold(side.title) == names.fold(title) for side in ruling.state.clock.scenes):
                raise Refusal(
                    f"A side scene called {title} is open already.",
                    "title_taken",
                    "Move characters there with `join NAME {in} TITLE`, or choose another title.",
                    title=title,
                )
            for who in self.cast:
                ruling.in_play(who)
            ruling.remember(scene=ruling.new_id)
        ruling.emit(SceneOpened(TABLE, ruling.added.scene, title))
        # If a correction takes one of the cast out of the chronicle, the scene opens for the others.
        for character in filter(None, map(ruling.state.characters.get, self.cast)):
            _move(ruling, character, ruling.added.scene)


class Join(CharacterAction, frozen=True, tag="join"):
    """Moves a character to the side scene with the title `scene`, or by default to the main scene."""

    scene: Label = ""

    def decide(self, ruling: Ruling) -> None:
        character, scene = ruling.in_play(self.who), require_open_scene(ruling, self.scene)
        if character.scene == scene:
            ruling.emit(NothingHappened(self.who, "is there already"))
        else:
            _move(ruling, character, scene)


class SceneBreak(Action, frozen=True, kw_only=True):
    """An action that ends every scene: a new game session, or time passing.

    With `keep_scenes`, the side scenes also stay open on their own night, as scenes in the past.
    """

    keep_scenes: bool = False

    reads_each_character = True

    def end_every_scene(self, ruling: Ruling, then: Event) -> None:
        end_scenes(ruling, [MAIN_SCENE, *(side.id for side in ruling.state.clock.scenes)], then)


class Session(SceneBreak, frozen=True, tag="session"):
    """Opens the next game session."""

    title: Label = ""

    def decide(self, ruling: Ruling) -> None:
        self.end_every_scene(ruling, SessionOpened(TABLE, ruling.state.clock.session + 1))


def with_scene_title(action: Action, title: str) -> Action:
    """Return the action with a side scene's full `title` in place of what the user typed to name that scene."""
    field = "end" if isinstance(action, Scene) else "scene"
    typed = getattr(action, field, "")
    return replace(action, **{field: title}) if title and typed and isinstance(typed, str) else action


def opens(action: Action, added: Added) -> str | None:
    """Return the id of the scene that an entry opens, or None.

    Whatever ends the main scene opens the next main scene.
    """
    if isinstance(action, Scene) and action.cast:
        return added.scene
    return MAIN_SCENE if ends(action, added, MAIN_SCENE) else None


def ends(action: Action, added: Added, scene: str) -> bool:
    """Whether an entry ends the scene with the id `scene`."""
    return isinstance(action, SceneBreak) or (isinstance(action, Scene) and not action.cast and added.scene == scene)


def scene_of(action: Action, added: Added, before: State) -> str | None:
    """Return the id of the scene that an entry belongs to: the scene that it names, or else its actor's.

    Returns None for an entry that concerns the whole table: time, a game session, a change of rules or a seat.
    """
    if isinstance(action, Scene | Join | FightAction) or added.scene:
        return added.scene
    if action.reads_each_character or action.outside_the_story:
        return None
    who = action.who if isinstance(action, CharacterAction) else next(iter(action.subjects), "")
    actor = before.characters.get(who)
    return actor.scene if actor else MAIN_SCENE
