"""Look-ups and checks for the side scenes that are open in the past, whose entries are held out of the story."""

from collections.abc import Iterator

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.side_by_side import EntryChange, entry_change
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.bookkeeping import Pending
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import by_id, fold, matches
from vitae_ledger.ledger.rules.scenes import Scene, find_title, opens
from vitae_ledger.ledger.rules.state import PastScene
from vitae_ledger.ledger.timeline.amendments import IN_FORCE
from vitae_ledger.ledger.timeline.steps import Stretch
from vitae_ledger.ledger.timeline.timeline import Timeline


def standing_title(timeline: Timeline, scene: str) -> str:
    """Return a side scene's title from the version of its opening entry that is in force, or "" if none is."""
    first = timeline.entry(int(scene))
    story = timeline.story(first.place[0])
    for entry in story.versions(first):
        stands = story.amendments.status(entry.number) in IN_FORCE
        if stands and isinstance(entry.action, Scene) and opens(entry.action, entry.added) == scene:
            return entry.action.title.strip()
    return ""


def title_of(timeline: Timeline, scene: PastScene) -> str:
    """Return the current title of a scene in the past, which may have been retitled since it was left there."""
    return standing_title(timeline, scene.id) or scene.title


def find_by_title(timeline: Timeline, typed: str) -> PastScene | None:
    """Return the scene in the past that a typed title or id matches. Returns None for a present scene, or no match."""
    present = timeline.present()
    if not (present.past_scenes and typed):
        return None
    titles = {side.id: side.title for side in present.clock.scenes}
    for key in (*titles, *(scene.id for scene in present.past_scenes)):
        if typed == by_id(key):
            return present.past_scene(key)
    # Newest first, since finding the title of an older one reads more of the story.
    for scene in reversed(present.past_scenes):
        if fold(title_of(timeline, scene)) == fold(typed):
            return scene
    titles |= {scene.id: title_of(timeline, scene) for scene in present.past_scenes}
    return present.past_scene(find_title(typed, titles)) if matches(typed, titles) else None


def check_the_title_is_free(timeline: Timeline, title: str, *, in_the_past: bool, own: str = "") -> None:
    """Refuse a title that an open scene in the past has or, with `in_the_past`, that a side scene of tonight has.

    `own` is the id of a scene that is being retitled, and is ignored.
    """
    present = timeline.present()
    tonight = [side.title for side in present.clock.scenes if in_the_past and side.id != own]
    for taken in (*(title_of(timeline, scene) for scene in present.past_scenes if scene.id != own), *tonight):
        if fold(taken) == fold(title):
            cause = f"A side scene called {taken} is open already."
            raise Refusal(cause, "title_taken", "Play in it with {in}, or choose another title.", title=taken)


def left_twice_error(title: str) -> Refusal:
    """Return the refusal for leaving a scene in the past when another entry has already left it there."""
    return Refusal(
        f"Another entry has left {title} in the past.", "left_twice", "`undo` that entry first.", title=title
    )


def ending_entry(timeline: Timeline, scene: str) -> Entry | None:
    """Return the entry that ended a scene in the past and brought it into the story, or None if there is none."""
    amendments = timeline.story(int(scene)).amendments
    ends = (entry for entry in reversed(amendments.held.get(scene, [])) if entry.added.ends_scene)
    return next((entry for entry in ends if amendments.status(entry.number) != "undone"), None)


def check_can_be_left(timeline: Timeline, scene: PastScene, pending: Pending) -> None:
    """Refuse to leave a scene in the past if it is still open there after `pending`, or has been ended there."""
    still_open = pending.scenes_after(timeline.present().past_scenes)
    if any(one.id == scene.id for one in still_open) or ending_entry(timeline, scene.id):
        raise left_twice_error(scene.title)


def changes_in(timeline: Timeline, scene: PastScene, played: Stretch) -> Iterator[EntryChange]:
    """Yield a change for each held entry that comes out differently in `played`, a replay of its scene."""
    open_scene = timeline.present().past_scene(scene.id)
    current = {held.entry.number: held for held in timeline.scene(open_scene).placed} if open_scene else {}
    amendments = timeline.story_of(scene).amendments
    for now in (held for held in played.placed if held.entry.number <= timeline.head):
        stored = amendments.first_part(now.entry)
        was = current.get(now.entry.number, stored)
        if (was.events, bool(was.refusal)) != (now.events, bool(now.refusal)):
            change = entry_change(replace(was, status="void") if was.refusal else was, now.events, "held", now.refusal)
            # The revision is made against the stored events, which in an older ledger can lag behind the current ones.
            events = entry_change(stored, now.events, "held").revision.events
            yield replace(change, revision=replace(change.revision, events=events))


def open_scene_of(timeline: Timeline, entry: Entry) -> PastScene | None:
    """Return the open scene in the past that an entry's place belongs to, or None."""
    present = timeline.present()
    if not (entry.put_at and present.past_scenes):
        return None
    return present.past_scene(timeline.story(entry.place[0]).versions(entry)[0].held_in)


def still_held_error(number: int) -> Refusal:
    """Return the refusal for a correction that would close a scene in the past while it holds the entry `number`."""
    cause = f"#{number} is held in a scene in the past, which would then be closed."
    return Refusal(cause, "still_held", "First close that scene with `scene {end} TITLE`, with or without {discard}.")
