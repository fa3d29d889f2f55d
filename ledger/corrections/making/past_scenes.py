"""A side scene that is left open in the past. Its entries have their places, but are held out of the story."""

from bisect import bisect_left
from collections.abc import Mapping

from vitae_ledger.ledger.corrections.amendments import by_place
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.cache import Beat, Played, StoryCache, cached
from vitae_ledger.ledger.corrections.making.placing import place_after, place_before
from vitae_ledger.ledger.corrections.rewriting.rewrite import Holder
from vitae_ledger.ledger.corrections.rewriting.side_by_side import Change, hear, length_of, revised
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry, in_order, milestone_before
from vitae_ledger.ledger.format.pending import Pending
from vitae_ledger.ledger.format.places import Place, in_jump
from vitae_ledger.ledger.names import matches
from vitae_ledger.ledger.rules.events import evolve
from vitae_ledger.ledger.rules.fights.scenes import find_title
from vitae_ledger.ledger.rules.hearing import decide
from vitae_ledger.ledger.rules.state import PastScene, State
from vitae_ledger.ledger.rules.time.dusk import Passage


def named(present: State, typed: str) -> PastScene | None:
    """None if the title means a side scene of the present, or none at all."""
    titles = {s.id: s.title for s in present.clock.scenes} | {s.id: s.title for s in present.past_scenes}
    if not (present.past_scenes and typed and matches(typed, titles)):
        return None
    return present.past_scene(find_title(typed, titles))


def left_twice(scene: PastScene) -> Refusal:
    cause = f"Another entry has left {scene.title} in the past."
    return Refusal(cause, "left_twice", "`undo` that entry first.", title=scene.title)


def end_of(history: AsSeen, scene: str) -> Entry | None:
    """The entry that has brought a scene into the story."""
    amendments = cached(history, int(scene)).amendments
    ends = (entry for entry in reversed(amendments.held.get(scene, [])) if entry.added.ends_scene)
    return next((entry for entry in ends if amendments.status(entry.number) != "undone"), None)


def check_that_it_can_be_left(history: AsSeen, scene: PastScene, pending: Pending) -> None:
    still_open = pending.scenes_after(history.present().past_scenes)
    if any(one.id == scene.id for one in still_open) or end_of(history, scene.id):
        raise left_twice(scene)


def _entries_of(history: AsSeen, scene: PastScene) -> tuple[StoryCache, list[Entry]]:
    """The first entry in each of its places, in story order."""
    entries = cached(history, scene.place[0]).amendments.held.get(scene.id, [])
    return cached(history, min([scene.place, *map(by_place, entries[:1])])[0]), entries


def next_place(history: AsSeen, scene: PastScene) -> tuple[Place, int]:
    """For a new entry at its end, with the entry that it follows."""
    past, entries = _entries_of(history, scene)
    if entries and entries[0].place != scene.place:
        # It ends at the entry that left it, even if it was once played on from a later one.
        entries = [entry for entry in entries if entry.place < scene.place]
    if entries:
        return place_after(history, entries[-1]), entries[-1].number
    keeper = past.opened(milestone_before(scene.place[0])).at(scene.place)
    assert keeper
    return place_before(history, keeper.entry)


def played(history: AsSeen, scene: PastScene) -> Played:
    """Its entries are decided afresh, since the story before them may have been corrected."""
    if scene not in history.present().past_scenes:
        # It is only proposed, and another may yet take its id.
        return play(history, scene, {})
    past, _ = _entries_of(history, scene)
    if scene.id not in past.played:
        past.played[scene.id] = play(history, scene, {})
    return past.played[scene.id]


def play(history: AsSeen, scene: PastScene, holders: Mapping[Place, Holder]) -> Played:
    """With these places in other hands."""
    past, entries = _entries_of(history, scene)
    versions = (past.amendments.first_part(one) for first in entries for one in past.versions(first))
    held: dict[Place, Holder] = {one.place: one for one in versions if one.status == "held"} | dict(holders)
    result = Played(state_before(past, min([scene.place, *map(by_place, entries[:1]), *holders])))
    result.opening.group = history.present().group
    for _, holder in sorted(held.items()):
        if callable(holder):
            entry = holder(result.state)
            result.add(entry, entry.events)
        elif holder:
            heard = hear(result.state, holder.entry.action, holder.entry.added)
            result.add(holder.entry, *(((), heard) if isinstance(heard, str) else (in_order(heard), "")))
    return result


def changes_in(history: AsSeen, scene: PastScene, beats: list[Beat], since: Place) -> list[Change]:
    """How the held entries from a place on now differ from what is stored of them."""
    amendments = _entries_of(history, scene)[0].amendments
    later = beats[bisect_left(beats, since, key=lambda beat: beat.entry.place) :]
    stored = ((amendments.first_part(beat.entry), beat) for beat in later if beat.entry.number <= history.head)
    return [revised(was, beat.events, "held", beat.refusal) for was, beat in stored if was.events != beat.events]


def state_before(past: StoryCache, place: Place) -> State:
    """Inside a jump that no standing entry cuts there, the nights up to it are decided now."""
    stretch, (jump, nights) = past.opened(milestone_before(place[0])), in_jump(place)
    for part in [one for one in stretch.since(jump) if one.place < place][-1:] if nights else ():
        if isinstance(action := part.entry.action, Passage) and part.part + length_of(part.happened)[0] > nights:
            state = stretch.state_before(part.place)
            return evolve(state, decide(state, action.part(nights - part.part), part.entry.added))
    return stretch.state_before(place)
