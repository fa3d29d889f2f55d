"""A side scene that is left open in the past. Its entries have their places, but are held out of the story."""

from collections.abc import Iterator

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.making.placing import place_after, place_before
from vitae_ledger.ledger.corrections.rewriting.side_by_side import Change, revised
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.pending import Pending
from vitae_ledger.ledger.format.places import Place
from vitae_ledger.ledger.names import by_id, fold, matches
from vitae_ledger.ledger.rules.fights.scenes import Scene, find_title, opens
from vitae_ledger.ledger.rules.state import PastScene
from vitae_ledger.ledger.timeline.amendments import IN_FORCE
from vitae_ledger.ledger.timeline.stretch import Stretch
from vitae_ledger.ledger.timeline.timeline import Timeline


def standing_title(timeline: Timeline, scene: str) -> str:
    """The title in the version of a side scene's opening entry that stands. Empty if none does."""
    first = timeline.entry(int(scene))
    story = timeline.story(first.place[0])
    for entry in story.versions(first):
        stands = story.amendments.status(entry.number) in IN_FORCE
        if stands and isinstance(entry.action, Scene) and opens(entry.action, entry.added) == scene:
            return entry.action.title.strip()
    return ""


def title_of(timeline: Timeline, scene: PastScene) -> str:
    """A scene may have been retitled since it was left in the past."""
    return standing_title(timeline, scene.id) or scene.title


def named(timeline: Timeline, typed: str) -> PastScene | None:
    """The scene in the past that a title means. None if it means a side scene of the present, or none at all."""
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
    """A title must mean one scene, whichever night each is on. The scene `own` is being retitled."""
    present = timeline.present()
    tonight = [side.title for side in present.clock.scenes if in_the_past and side.id != own]
    for taken in (*(title_of(timeline, scene) for scene in present.past_scenes if scene.id != own), *tonight):
        if fold(taken) == fold(title):
            cause = f"A side scene called {taken} is open already."
            raise Refusal(cause, "title_taken", "Play in it with {in}, or choose another title.", title=taken)


def left_twice(title: str) -> Refusal:
    return Refusal(
        f"Another entry has left {title} in the past.", "left_twice", "`undo` that entry first.", title=title
    )


def end_of(timeline: Timeline, scene: str) -> Entry | None:
    """The entry that has brought a scene into the story."""
    amendments = timeline.story(int(scene)).amendments
    ends = (entry for entry in reversed(amendments.held.get(scene, [])) if entry.added.ends_scene)
    return next((entry for entry in ends if amendments.status(entry.number) != "undone"), None)


def check_that_it_can_be_left(timeline: Timeline, scene: PastScene, pending: Pending) -> None:
    still_open = pending.scenes_after(timeline.present().past_scenes)
    if any(one.id == scene.id for one in still_open) or end_of(timeline, scene.id):
        raise left_twice(scene.title)


def next_place(timeline: Timeline, scene: PastScene) -> tuple[Place, int]:
    """For a new entry at its end, with the entry that it follows."""
    past = timeline.story_of(scene)
    entries = past.amendments.held.get(scene.id, [])
    if entries and entries[0].place != scene.place:
        # It ends at the entry that left it, even if it was once played on from a later one.
        entries = [entry for entry in entries if entry.place < scene.place]
    if entries:
        return place_after(timeline, entries[-1]), entries[-1].number
    keeper = past.stretch(scene.place[0]).at(scene.place)
    assert keeper
    return place_before(timeline, keeper.entry)


def changes_in(timeline: Timeline, scene: PastScene, played: Stretch) -> Iterator[Change]:
    """How a scene's entries, as a correction would have them `played`, differ from how they read now."""
    is_open = timeline.present().past_scene(scene.id)
    read = {held.entry.number: held for held in timeline.scene(is_open).placed} if is_open else {}
    amendments = timeline.story_of(scene).amendments
    for now in (held for held in played.placed if held.entry.number <= timeline.head):
        stored = amendments.first_part(now.entry)
        was = read.get(now.entry.number, stored)
        if (was.events, bool(was.refusal)) != (now.events, bool(now.refusal)):
            change = revised(replace(was, status="void") if was.refusal else was, now.events, "held", now.refusal)
            # An older release left what is stored behind what is read.
            events = revised(stored, now.events, "held").revision.events
            yield replace(change, revision=replace(change.revision, events=events))
