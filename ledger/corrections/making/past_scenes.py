"""A side scene that is left open in the past. Its entries have their places, but are held out of the story."""

from vitae_ledger.ledger.corrections.making.placing import place_after, place_before
from vitae_ledger.ledger.corrections.rewriting.side_by_side import Change, revised
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.pending import Pending
from vitae_ledger.ledger.format.places import Place
from vitae_ledger.ledger.names import matches
from vitae_ledger.ledger.rules.fights.scenes import find_title
from vitae_ledger.ledger.rules.state import PastScene, State
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.timeline import Timeline


def named(present: State, typed: str) -> PastScene | None:
    """None if the title means a side scene of the present, or none at all."""
    titles = {s.id: s.title for s in present.clock.scenes} | {s.id: s.title for s in present.past_scenes}
    if not (present.past_scenes and typed and matches(typed, titles)):
        return None
    return present.past_scene(find_title(typed, titles))


def left_twice(scene: PastScene) -> Refusal:
    cause = f"Another entry has left {scene.title} in the past."
    return Refusal(cause, "left_twice", "`undo` that entry first.", title=scene.title)


def end_of(timeline: Timeline, scene: str) -> Entry | None:
    """The entry that has brought a scene into the story."""
    amendments = timeline.story(int(scene)).amendments
    ends = (entry for entry in reversed(amendments.held.get(scene, [])) if entry.added.ends_scene)
    return next((entry for entry in ends if amendments.status(entry.number) != "undone"), None)


def check_that_it_can_be_left(timeline: Timeline, scene: PastScene, pending: Pending) -> None:
    still_open = pending.scenes_after(timeline.present().past_scenes)
    if any(one.id == scene.id for one in still_open) or end_of(timeline, scene.id):
        raise left_twice(scene)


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


def changes_in(timeline: Timeline, scene: PastScene, held: list[CorrectedEntry]) -> list[Change]:
    """How these entries of a scene now differ from what is stored of them."""
    amendments = timeline.story_of(scene).amendments
    stored = ((amendments.first_part(now.entry), now) for now in held if now.entry.number <= timeline.head)
    return [revised(was, now.events, "held", now.refusal) for was, now in stored if was.events != now.events]
