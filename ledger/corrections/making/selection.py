"""Which entries an undo takes out: those named, ranges, a scene, a game session, or the newest."""

from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec.structs import replace

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import AMENDING, MILESTONE, Entry, milestone_before
from vitae_ledger.ledger.format.places import Place, just_after, next_to
from vitae_ledger.ledger.rules.fights import scenes
from vitae_ledger.ledger.rules.reviews import Disclosure, Entries, Overturn, Redo, Undo
from vitae_ledger.ledger.rules.state import PastScene
from vitae_ledger.ledger.rules.time.dusk import Passage
from vitae_ledger.ledger.timeline.amendments import IN_FORCE, Amendments, CorrectedEntry
from vitae_ledger.ledger.timeline.calendar import first_to_reach
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.ledger.timeline.story import Story
from vitae_ledger.ledger.timeline.timeline import Opener, Timeline


def taken_by(timeline: Timeline, undo: Undo) -> list[Entry]:
    """At least one entry, and none that is undone already, by number."""
    if undo.scene is not None:
        found = _in_scene(timeline, timeline.entry(undo.scene))
    elif undo.session is not None:
        found = _in_session(timeline, undo.session)
        found = [entry for entry in found if not (undo.keep_time and isinstance(entry.action, Passage))]
    elif undo.bare:
        found = [_newest_undo(timeline) if isinstance(undo, Redo) else _newest_standing(timeline)]
    else:
        found = _named(timeline, undo.entries or (undo.entry or 0,))
    numbers = {entry.number for entry in found}
    found = [entry for entry in found if not (entry.request and _stays_approved(timeline, entry, numbers))]
    if not found:
        raise Refusal(
            "Nothing there can be undone. Undos, redos, seats, reveals and hides are passed over, "
            "and so is whatever is undone already or was put elsewhere in the story.",
            "nothing_to_undo",
            "To `undo` one of those, name it by itself.",
        )
    if isinstance(undo, Redo) and not isinstance(found[0].action, Undo):
        raise Refusal(f"#{found[0].number} is no undo, so there is nothing to redo.", "not_an_undo")
    return sorted(found, key=lambda entry: entry.number)


def _stays_approved(timeline: Timeline, request: Entry, taken: set[int]) -> bool:
    """Undoing it would then change nothing, and seem to."""
    settled = timeline.story(request.number).amendments.settlement(request)
    return settled is not None and settled.way == "approved" and settled.by.number not in taken


def require_in_force(entry: Entry, amendments: Amendments) -> None:
    if (status := amendments.status(entry.number)) not in IN_FORCE:
        raise Refusal(f"#{entry.number} has been {status}.", status, f"`show {entry.number}` tells by which entry.")


def held_in(timeline: Timeline, entry: Entry) -> PastScene | None:
    """The scene that has this entry's place, while it is open in the past."""
    present = timeline.present()
    if not (entry.put_at and present.past_scenes):
        return None
    return present.past_scene(timeline.story(entry.place[0]).versions(entry)[0].held_in)


def _named(timeline: Timeline, entries: Entries) -> list[Entry]:
    found: dict[int, Entry] = {}
    reached = 0
    for first, last in sorted(span for span in entries if isinstance(span, tuple)):
        timeline.require(first, last)
        if last > reached:
            found |= {e.number: e for e in _placed_between(timeline, (max(first, reached + 1),), (last + 1,))}
            reached = last
    numbers = [number for number in entries if isinstance(number, int) and number not in found]
    timeline.require(*numbers)
    named = timeline.stream.numbered(numbers)
    found |= named
    for entry in named.values():
        if entry.number == 1:
            raise Refusal("The start of the chronicle cannot be undone.", "cannot_be_undone")
        if entry.action.outside_the_story:
            raise Refusal(f"#{entry.number} stands outside the story, and cannot be undone.", "outside_the_story")
        past = timeline.story(entry.place[0])
        holders = (e.number for e in past.versions(entry) if past.amendments.status(e.number) in IN_FORCE)
        # A replaced entry can go together with the one that replaced it.
        if past.amendments.status(entry.number) == "undone" or next(holders) not in found:
            require_in_force(entry, past.amendments)
    return list(found.values())


def _placed_between(timeline: Timeline, start: Place, end: Place) -> list[Entry]:
    """Every version of every entry from `start` up to `end`, but for those that a range passes over."""
    past = timeline.story(start[0])
    amending = past.amendments.entries
    stored = timeline.stream.entries(start[0] - 1, min(end[0], timeline.head))
    ordinary = (_outline(entry) for entry in stored if entry.number not in amending)
    return _undoable(past, (e for e in chain(ordinary, amending.values()) if start <= e.place < end))


def _outline(entry: Entry) -> Entry:
    """Without what taking it out has no need of, which is most of its memory. A range can hold years of entries."""
    return replace(entry, events=(), chronicle="", previous="", nonce="", recorded_at="")


def _undoable(past: Story, entries: Iterable[Entry]) -> list[Entry]:
    """Undoing a hide by accident would give a secret away."""
    return [
        entry
        for entry in entries
        if entry.number > 1
        and not (isinstance(entry.action, Undo | Disclosure) or entry.action.outside_the_story)
        and past.amendments.status(entry.number) != "undone"
    ]


def _in_session(timeline: Timeline, session: int) -> list[Entry]:
    def opening(number: int) -> Place | None:
        found = first_to_reach(timeline, lambda clock: clock.session >= number)
        return found.corrected.place if found else None

    if (start := opening(session)) is None:
        newest = timeline.present().clock.session
        opened = f"The newest is {newest}." if newest else "None has been opened."
        raise Refusal(f"There is no game session {session}. {opened}", "no_session")
    end = opening(session + 1)
    placed = _placed_between(timeline, next_to(start), end or (timeline.head + 1,))
    played = played_in_the_past(timeline, start, end, timeline.story_around)
    in_the_story = [entry for entry in placed if not entry.is_placed_in_a_scene]
    return in_the_story + _undoable(timeline.story(start[0]), played)


def played_in_the_past(timeline: Timeline, start: Place, end: Place | None, opener: Opener) -> list[Entry]:
    """The entries of scenes in the past that were played while the story was between these places, in every version."""
    stream, head = timeline.stream, timeline.head
    recorded = stream.on_topics([AMENDING], Point.seen_before(start).head, Point.seen_before(end).head if end else head)
    if not (firsts := [entry for entry in recorded if entry.is_placed_in_a_scene and not entry.replaces]):
        return []
    story = opener({entry.place[0] for entry in firsts}, head)
    return [version for first in firsts for version in story.versions(first)]


def _in_scene(timeline: Timeline, named: Entry) -> list[Entry]:
    if scene_in_the_past := held_in(timeline, named):
        past = timeline.story(named.place[0])
        firsts = (one for one in past.amendments.held[scene_in_the_past.id] if one.place != scene_in_the_past.place)
        return _undoable(past, (version for first in firsts for version in past.versions(first)))
    action, added, point = named.action, named.added, just_after(named.place)
    state = timeline.state_at(Point(named.place, timeline.head))
    scene = scenes.opens(action, added) or named.held_in or scenes.scene_of(action, added, state) or ""
    opening = next((placed.place for placed in _back_from(timeline, point) if _opens(placed, scene)), None)
    if opening is None and scene:
        raise Refusal(f"The scene of #{named.number} is no longer part of the story.", "no_scene")
    start = next_to(opening or (1,))
    past = timeline.story(start[0])
    found: list[Entry] = []
    for step in timeline.steps(Point(start, timeline.head), Point.now(timeline.head)):
        entry = step.corrected.entry
        if step.corrected.happened and scenes.ends(entry.action, entry.added, scene):
            break
        if scene == ((entry.put_at and entry.held_in) or scenes.scene_of(entry.action, entry.added, step.before)):
            found += past.versions(entry)
    return _undoable(past, found)


def _opens(placed: CorrectedEntry, scene: str) -> bool:
    return placed.status == "stands" and scenes.opens(placed.entry.action, placed.entry.added) == scene


def _back_from(timeline: Timeline, point: Place) -> Iterator[CorrectedEntry]:
    for milestone in range(milestone_before(point[0]), -1, -MILESTONE):
        stretch = timeline.story(milestone + 1).stretch(milestone + 1)
        yield from (placed for placed in reversed(stretch.placed) if placed.place < point)


def _newest_standing(timeline: Timeline) -> Entry:
    past = timeline.story(timeline.head)
    for number in range(past.newest_standing, 1, -1):
        if number <= past.start:
            past = timeline.story(number)
        if past.amendments.status(number) in ("stands", "held"):
            entry = past.entry(number)
            if not (isinstance(entry.action, Undo) or entry.action.outside_the_story):
                past.newest_standing = number
                return entry
    raise Refusal("There is nothing to undo.", "nothing_to_undo")


def _newest_undo(timeline: Timeline) -> Entry:
    """The newest that is in force and took out something other than an undo."""
    back = 0
    while True:
        past = timeline.story(max(1, timeline.head - back))
        for entry in reversed(past.amendments.entries.values()):
            in_force = type(entry.action) in (Undo, Overturn) and past.amendments.status(entry.number) == "stands"
            took_out = (not isinstance(past.entry(number).action, Undo) for number in entry.reviewed)
            if in_force and (entry.added.ends_scene or any(took_out)):
                return entry
        if not past.start:
            raise Refusal("There is nothing to redo.", "nothing_to_redo")
        back = (timeline.head - past.start) * 4
