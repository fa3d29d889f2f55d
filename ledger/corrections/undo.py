"""Undo and redo: selecting the entries to take out, and working out every status and place that changes as a result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec import Struct, field
from msgspec.structs import replace

from vitae_ledger.ledger.corrections import past_scenes
from vitae_ledger.ledger.corrections.proposal import Proposal
from vitae_ledger.ledger.corrections.proposer import Proposer
from vitae_ledger.ledger.corrections.rewrite import Rewrite
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.bookkeeping import Pending
from vitae_ledger.ledger.format.entries import AMENDING, MILESTONE, Entry, Status, milestone_before
from vitae_ledger.ledger.format.places import Place, just_after, next_to
from vitae_ledger.ledger.rules import scenes
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.events import TABLE, EntryUndone
from vitae_ledger.ledger.rules.reviews import Disclosure, Entries, Overturn, Redo, Review, Undo
from vitae_ledger.ledger.rules.state import PastScene
from vitae_ledger.ledger.rules.time.dusk import Passage
from vitae_ledger.ledger.timeline.amendments import IN_FORCE, IN_STORY, Amendments, CorrectedEntry
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.ledger.timeline.story import Occupant, SceneChanges, Story
from vitae_ledger.ledger.timeline.timeline import Opener, Timeline, first_to_reach


def entries_to_undo(timeline: Timeline, undo: Undo) -> list[Entry]:
    """Return the entries that an undo selects, in order of number. Refuses if none is left to undo."""
    if undo.scene is not None:
        found = _in_scene(timeline, timeline.entry(undo.scene))
    elif undo.session is not None:
        found = _in_session(timeline, undo.session)
        found = [entry for entry in found if not (undo.keep_time and isinstance(entry.action, Passage))]
    elif undo.bare:
        found = [_newest_undo(timeline) if isinstance(undo, Redo) else _newest_standing(timeline)]
    else:
        found = _by_number(timeline, undo.entries or (undo.entry or 0,))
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
    """Whether a request has an approval that is not among `taken`. Undoing such a request would change nothing."""
    settled = timeline.story(request.number).amendments.settlement(request)
    return settled is not None and settled.way == "approved" and settled.by.number not in taken


def require_in_force(entry: Entry, amendments: Amendments) -> None:
    """Refuse an entry that has been undone or replaced."""
    if (status := amendments.status(entry.number)) not in IN_FORCE:
        raise Refusal(f"#{entry.number} has been {status}.", status, f"`show {entry.number}` tells by which entry.")


def _by_number(timeline: Timeline, entries: Entries) -> list[Entry]:
    """Return the entries given by number or range.

    An entry that cannot be undone is skipped within a range, but refused if it is given by its own number.
    """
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
        story = timeline.story(entry.place[0])
        holders = (e.number for e in story.versions(entry) if story.amendments.status(e.number) in IN_FORCE)
        # A replaced entry can be undone together with its replacement.
        if story.amendments.status(entry.number) == "undone" or next(holders) not in found:
            require_in_force(entry, story.amendments)
    return list(found.values())


def _placed_between(timeline: Timeline, start: Place, end: Place) -> list[Entry]:
    """Return every undoable version of the entries placed from `start` up to, but not including, `end`."""
    story = timeline.story(start[0])
    amending = story.amendments.entries
    stored = timeline.stream.entries(start[0] - 1, min(end[0], timeline.head))
    ordinary = (_without_bulk(entry) for entry in stored if entry.number not in amending)
    return _undoable(story, (e for e in chain(ordinary, amending.values()) if start <= e.place < end))


def _without_bulk(entry: Entry) -> Entry:
    """Drop the large fields of an entry that undoing does not need, since a range can hold years of entries."""
    return replace(entry, events=(), chronicle="", previous="", nonce="", recorded_at="")


def _undoable(story: Story, entries: Iterable[Entry]) -> list[Entry]:
    """Return `entries` without those that an undo of a range, a scene or a game session skips.

    Reveals and hides are skipped, so that no secret slips out.
    """
    return [
        entry
        for entry in entries
        if entry.number > 1
        and not (isinstance(entry.action, Undo | Disclosure) or entry.action.outside_the_story)
        and story.amendments.status(entry.number) != "undone"
    ]


def _in_session(timeline: Timeline, session: int) -> list[Entry]:
    """Return the undoable entries of a game session, including those that it played in scenes in the past."""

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
    """Return every version of the entries played in scenes in the past while the story was between two places."""
    stream, head = timeline.stream, timeline.head
    recorded = stream.on_topics([AMENDING], Point.seen_before(start).head, Point.seen_before(end).head if end else head)
    if not (firsts := [entry for entry in recorded if entry.is_placed_in_a_scene and not entry.replaces]):
        return []
    story = opener({entry.place[0] for entry in firsts}, head)
    return [version for first in firsts for version in story.versions(first)]


def _in_scene(timeline: Timeline, named: Entry) -> list[Entry]:
    """Return the undoable entries of the scene that the entry `named` belongs to."""
    if scene_in_the_past := past_scenes.open_scene_of(timeline, named):
        story = timeline.story(named.place[0])
        firsts = (one for one in story.amendments.held[scene_in_the_past.id] if one.place != scene_in_the_past.place)
        return _undoable(story, (version for first in firsts for version in story.versions(first)))
    action, added, point = named.action, named.added, just_after(named.place)
    state = timeline.state_at(Point(named.place, timeline.head))
    scene = scenes.opens(action, added) or named.held_in or scenes.scene_of(action, added, state) or ""
    # Find where the scene opened, and then collect its entries from there until it ends.
    opening = next((placed.place for placed in _entries_before(timeline, point) if _opens(placed, scene)), None)
    if opening is None and scene:
        raise Refusal(f"The scene of #{named.number} is no longer part of the story.", "no_scene")
    start = next_to(opening or (1,))
    story = timeline.story(start[0])
    found: list[Entry] = []
    for step in timeline.steps(Point(start, timeline.head), Point.now(timeline.head)):
        entry = step.corrected.entry
        if step.corrected.happened and scenes.ends(entry.action, entry.added, scene):
            break
        if scene == ((entry.put_at and entry.held_in) or scenes.scene_of(entry.action, entry.added, step.before)):
            found += story.versions(entry)
    return _undoable(story, found)


def _opens(placed: CorrectedEntry, scene: str) -> bool:
    return placed.status == "stands" and scenes.opens(placed.entry.action, placed.entry.added) == scene


def _entries_before(timeline: Timeline, point: Place) -> Iterator[CorrectedEntry]:
    """Yield the story's entries before `point`, last first."""
    for milestone in range(milestone_before(point[0]), -1, -MILESTONE):
        stretch = timeline.story(milestone + 1).stretch(milestone + 1)
        yield from (placed for placed in reversed(stretch.placed) if placed.place < point)


def _newest_standing(timeline: Timeline) -> Entry:
    """Return the entry that a bare `undo` takes out: the newest that stands or is held, other than an undo."""
    story = timeline.story(timeline.head)
    for number in range(story.newest_standing, 1, -1):
        if number <= story.start:
            story = timeline.story(number)
        if story.amendments.status(number) in ("stands", "held"):
            entry = story.entry(number)
            if not (isinstance(entry.action, Undo) or entry.action.outside_the_story):
                story.newest_standing = number
                return entry
    raise Refusal("There is nothing to undo.", "nothing_to_undo")


def _newest_undo(timeline: Timeline) -> Entry:
    """Return the entry that a bare `redo` takes out: the newest undo in force, other than an undo of undos."""
    back = 0
    while True:
        story = timeline.story(max(1, timeline.head - back))
        for entry in reversed(story.amendments.entries.values()):
            in_force = type(entry.action) in (Undo, Overturn) and story.amendments.status(entry.number) == "stands"
            took_out = (not isinstance(story.entry(number).action, Undo) for number in entry.reviewed)
            if in_force and (entry.added.ends_scene or any(took_out)):
                return entry
        if not story.start:
            raise Refusal("There is nothing to redo.", "nothing_to_redo")
        back = (timeline.head - story.start) * 4


class UndoPlan(Struct):
    """The statuses and places that an undo changes.

    An entry is undone while any undo of it is in force. A place is held by its newest version that is not undone.
    """

    story: Story
    # The scenes that are open in the past after the undo.
    scenes: tuple[PastScene, ...]
    # By number, whether each entry that the undo reaches ends up undone.
    undone: dict[int, bool]
    # The numbers of the entries, other than undos, that the undo reaches.
    reached: list[int]
    # The entries whose status changes, with their new status.
    moved: list[CorrectedEntry] = []
    # The new holder of each place whose holder changes: in the story, and in each scene in the past.
    holders: dict[Place, Occupant] = {}
    held: dict[str, SceneChanges] = field(default_factory=lambda: defaultdict(dict))

    def is_undone(self, entry: Entry) -> bool:
        """Whether an entry is undone once this undo is recorded."""
        return self.undone.get(entry.number, self.story.amendments.status(entry.number) == "undone")

    def left_open_at(self, place: Place) -> list[PastScene]:
        """Return the scenes that the holder of `place` left in the past, and that nothing in force has closed."""
        amending = self.story.amendments.entries.values()
        first = next(entry for entry in amending if entry.place == place) if place[1:] else self.story.entry(place[0])
        holder = self._holder(self.story.versions(first))
        if not (holder and holder.pending):
            return []
        ends = (one for one in amending if one.added.ends_scene and one.number > holder.number)
        closed = {
            scene.id: scene.place
            for end in ends
            if end.pending and not self.is_undone(end)
            for scene in end.pending.closes
            if scene.id == end.added.scene
        }
        for scene in holder.pending.opens:
            if closed.get(scene.id, place) != place:
                raise past_scenes.left_twice_error(scene.title)
        return [scene for scene in holder.pending.opens if scene.id not in closed]

    def _holder(self, versions: list[Entry]) -> Entry | None:
        return next((entry for entry in reversed(versions) if not self.is_undone(entry)), None)

    def assign_place(self, versions: list[Entry]) -> None:
        """Choose a place's holder among its `versions`, and add the changes to `moved`, `holders` and `held`."""
        amendments, first = self.story.amendments, versions[0]
        former = next((entry for entry in versions if amendments.status(entry.number) in IN_FORCE), None)
        holder = self._holder(versions)
        was_held = former is not None and amendments.status(former.number) not in IN_STORY
        is_held = holder is not None and self._is_held(first)
        for entry in versions:
            holding: Status = "held" if is_held else "stands"
            status: Status = holding if entry is holder else "undone" if self.is_undone(entry) else "replaced"
            if status != amendments.status(entry.number) and not (entry is holder is former and was_held == is_held):
                self.moved.append(replace(amendments.corrected(entry), status=status))
        if first.can_be_revised and not isinstance(first.action, Review):
            now = amendments.first_part(holder) if holder else None
            was_in_story, was_in_scene = (None, former) if was_held else (former, None)
            in_story, in_scene = (None, holder) if is_held else (holder, None)
            if in_story is not was_in_story:
                self.holders[first.place] = None if is_held else now
            if in_scene is not was_in_scene:
                self.held[first.held_in][first.place] = now if is_held else None

    def _is_held(self, first: Entry) -> bool:
        """Whether the place of `first` is in a scene that is open in the past after the undo.

        Refuses an undo that would leave the entry in a scene that is neither open nor ended.
        """
        if not (first.held_in and first.put_at):
            return False
        if any(scene.id == first.held_in for scene in self.scenes):
            return True
        if all(self.is_undone(entry) for entry in self.story.amendments.held[first.held_in] if entry.added.ends_scene):
            raise past_scenes.still_held_error(first.number)
        return False


def propose_undo(
    proposer: Proposer, action: Undo, added: Added, taken: list[Entry], closing: Pending | None = None
) -> Proposal:
    """Propose an undo of the entries `taken`. `closing` has the scene in the past that the undo discards, if any."""
    timeline, before = proposer.timeline, proposer.timeline.present().past_scenes
    plan = _plan_undo(timeline, taken, closing)
    if action.bare or (taken and action.entries == (taken[0].number,)):
        action = type(action)(taken[0].number)
    added = replace(added, concerns=tuple(dict.fromkeys(who for entry in taken for who in entry.subjects)))
    if isinstance(action, Redo) and len(plan.reached) == 1:
        added = replace(added, restores=plan.reached[0])
    entry = proposer.new_entry(action, added, tuple(EntryUndone(TABLE, entry.number) for entry in taken))
    if set(plan.scenes) != set(before):
        closes = tuple(scene for scene in before if scene not in plan.scenes)
        entry = replace(entry, pending=Pending(closes=closes, opens=tuple(s for s in plan.scenes if s not in before)))
    story = timeline.story(min(plan.holders, default=(timeline.head,))[0])
    rewrite = Rewrite(story, plan.holders).run(proposer.progress)
    return proposer.propose_correction(entry, rewrite, plan.moved, plan.held)


def _plan_undo(timeline: Timeline, taken: list[Entry], closing: Pending | None) -> UndoPlan:
    """Work out which entries end up undone, which scenes stay open in the past, and who then holds each place."""
    entries = _reached_from(timeline, taken)
    before = timeline.present().past_scenes
    # The story is opened three times, each time far enough back to cover what the last step found.
    story = timeline.story(min((entry.place[0] for entry in entries), default=timeline.head))
    # An older version that gets its place back may have left a scene in the past.
    pendings = filter(None, (closing, *(version.pending for entry in entries for version in story.versions(entry))))
    touched = {scene for pending in pendings for scene in (*pending.opens, *pending.closes)}
    ids = {scene.id for scene in touched}
    touched |= {scene for scene in before if scene.id in ids}
    story = timeline.story(min((scene.place[0] for scene in touched), default=timeline.head))
    of_scenes = [entry for scene in touched for entry in story.amendments.held.get(scene.id, ())]
    story = timeline.story(min((entry.place[0] for entry in of_scenes), default=timeline.head))

    reached = sorted(entry.number for entry in entries if not isinstance(entry.action, Undo))
    plan = UndoPlan(story, before, dict.fromkeys((entry.number for entry in taken), True), reached)
    # Newest first, since an undo is newer than what it takes out.
    for entry in sorted(entries, key=lambda entry: -entry.number):
        undos = (review for review in story.amendments.reviews.get(entry.number, ()) if isinstance(review.action, Undo))
        plan.undone.setdefault(entry.number, not all(map(plan.is_undone, undos)))

    places = {scene.place for scene in touched}
    plan.scenes = tuple(scene for scene in before if scene.place not in places)
    for scene in (scene for place in places for scene in plan.left_open_at(place)):
        if any(one.id == scene.id for one in plan.scenes):
            raise past_scenes.left_twice_error(past_scenes.title_of(timeline, scene))
        plan.scenes += (scene,)
    plan.scenes = closing.scenes_after(plan.scenes) if closing else plan.scenes

    for _, entry in sorted({entry.place: entry for entry in (*entries, *of_scenes)}.items()):
        plan.assign_place(story.versions(entry))
    return plan


def _reached_from(timeline: Timeline, taken: list[Entry]) -> list[Entry]:
    """Return the entries `taken` and, for each undo among them, that undo's targets, recursively."""
    reached: dict[int, Entry] = {}
    found = {entry.number: entry for entry in taken}
    while found:
        reached |= found
        undos = (entry for entry in found.values() if isinstance(entry.action, Undo))
        found = timeline.stream.numbered(n for undo in undos for n in undo.reviewed if n not in reached)
    return list(reached.values())
