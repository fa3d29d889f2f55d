"""An action on its way to being an entry, and its first hearing in whatever state its place has."""

import datetime
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.errors import Refusal, UnknownName
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.pending import Pending
from vitae_ledger.ledger.format.places import Place
from vitae_ledger.ledger.names import by_id, matches
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.dice import Thrower
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.ledger.rules.fights.scenes import Join, Scene, find_scene, scene_of, titled
from vitae_ledger.ledger.rules.hearing import bind, declare, dice_kept
from vitae_ledger.ledger.rules.people.roster import Add
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import MAIN_SCENE, State
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry


class Draft(Struct, frozen=True):
    action: Action
    # With this, the action is bound already.
    added: Added | None = None
    # The side scene that it is said to be in, where the action has no field for that.
    scene: str = ""
    new_id: str = ""
    # The entry whose dice it keeps.
    rolls_of: CorrectedEntry | None = None
    # These go to the entry as they are.
    place: Place = ()
    after: int = 0
    replaces: int = 0
    on: datetime.date | None = None
    held_in: str = ""
    pending: Pending = Pending()

    @property
    def scene_title(self) -> str:
        action = self.action
        return self.scene or (action.end if isinstance(action, Scene) else getattr(action, "scene", ""))


def first_hearing(
    draft: Draft, state: State, present: Callable[[], State], new_id: str, thrower: Thrower
) -> tuple[Action, Added, tuple[Event, ...]]:
    action, added, kept = draft.action, draft.added, None
    if added is None:
        try:
            action, added = bind(action, state.names())
        except UnknownName as unknown:
            raise (_named_otherwise(unknown.typed, present(), state) if draft.place else None) or unknown from None
    if draft.scene:
        action = in_the_scene(state, action, draft.scene)
    if draft.held_in and isinstance(action, Add):
        added = replace(added, as_extras=True)
    if rolls_of := draft.rolls_of:
        action = action.with_rolls_of(rolls_of.entry.action)
        kept = dice_kept(rolls_of.entry.action, rolls_of.entry.added, rolls_of.events, action)
    added, events = declare(state, action, added, new_id, thrower, kept)
    if side := state.clock.side_scene(added.scene):
        action = titled(action, side.title)
    return action, added, tuple(events)


def in_the_scene(state: State, action: Action, title: str) -> Action:
    """A bound action, which is refused for anyone who is elsewhere."""
    side = find_scene(state.clock, title)
    if hasattr(action, "scene"):
        return replace(action, scene=by_id(side.id))
    for character in filter(None, map(state.characters.get, action.reads)):
        if character.scene != side.id:
            cause, remedy = f"{character.name} is not in that scene.", "Bring them in with `join NAME {in} TITLE`."
            raise Refusal(cause, "elsewhere", remedy, name=character.name)
    return action


def played_in(entry: Entry, before: State, title: str = "") -> str:
    """The id of the side scene that an entry is part of. A return to the main scene is part of the one that is left."""
    action = entry.action
    if scene := entry.held_in or (
        find_scene(before.clock, title).id if title else scene_of(action, entry.added, before)
    ):
        return scene
    return before.characters[action.who].scene if isinstance(action, Join) else MAIN_SCENE


def _named_otherwise(typed: str, now: State, then: State) -> Refusal | None:
    """Explains a name that means someone today, but meant nobody at that place in the story."""
    found = matches(typed, now.names())
    if len(found) != 1:
        return None
    name, earlier = now.names()[found[0]], then.names().get(found[0])
    if earlier is None:
        return Refusal(f"{name} had not joined the chronicle at that point in the story.", "not_yet_added")
    return Refusal(f"At that point in the story {name} was called {earlier}.", "named_otherwise", "Use that name.")
