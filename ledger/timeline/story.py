"""The story: the entries as corrected, in order of place, and the scenes in the past that branch from it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import (
    AMENDING,
    MILESTONE,
    SHARED,
    Checkpoint,
    Entry,
    EventsByCharacter,
    Revision,
    by_character,
    in_order,
    milestone_before,
)
from vitae_ledger.ledger.format.places import Place, in_jump
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.events import evolve
from vitae_ledger.ledger.rules.hearing import decide
from vitae_ledger.ledger.rules.reviews import Review, Undo
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.rules.time.dusk import Passage, length_of
from vitae_ledger.ledger.timeline.amendments import IN_STORY, Amendments, CorrectedEntry, by_place, part_of
from vitae_ledger.ledger.timeline.as_seen import AsSeen
from vitae_ledger.ledger.timeline.steps import Point, Stretch

# What a correction puts in a place: an older entry that comes back, a function that decides a new entry from the state
# there, or nothing.
Occupant = CorrectedEntry | Callable[[State], Entry] | None
# Changes to a scene in the past: for each place, the entry that takes it, or None to leave it empty.
SceneChanges = dict[Place, CorrectedEntry | None]
_NO_END = 2**62
_MOST_STRETCHES = 8


class ProposedCorrection(NamedTuple):
    """A correction that is not recorded yet: its entry, its revisions, and its checkpoints by milestone."""

    entry: Entry
    revisions: list[Revision]
    milestones: dict[int, Checkpoint]


class Story:
    """A window on the story: from the milestone before entry `first` to entry `last`, as corrected up to `head`.

    `last` and `head` default to the newest entry. `among` is as for `Amendments`.
    """

    def __init__(
        self,
        seen: AsSeen,
        first: int,
        last: int | None = None,
        head: int | None = None,
        among: Iterable[int] | None = None,
    ) -> None:
        self._seen = seen
        self.head = seen.head if head is None else head
        self.start = milestone_before(first)
        self.last = self.head if last is None else min(last, self.head)
        self.amendments = Amendments(seen.stream, self.start, last or _NO_END, self.head, among)
        self._stretches: dict[int, Stretch] = {}
        self._scenes: dict[str, Stretch] = {}
        # A bound for a bare `undo` to search back from: every later entry is an undo, or does not stand.
        self.newest_standing = self.head

    def entry(self, number: int) -> Entry:
        return self.amendments.entries.get(number) or self._seen.entry(number)

    def versions(self, entry: Entry) -> list[Entry]:
        """Return the original entry in the place of `entry`, and then all its replacements, oldest first."""
        replacements = self.amendments.replacements.get(entry.place)
        return [self.entry(replacements[0].replaces), *replacements] if replacements else [entry]

    def opening(self, milestone: int) -> State:
        """Return the corrected state at a milestone: the state as seen there, plus the corrections' checkpoint."""
        state = self._seen.seen_at(milestone)
        self.amendments.checkpoint(milestone).apply(state)
        return state

    def placed(
        self,
        milestone: int,
        subjects: Collection[str] | None = None,
        *,
        with_reviews: bool = False,
        upto: int = _NO_END,
    ) -> list[CorrectedEntry]:
        """Return the story's entries from `milestone` to the next one, or to entry `upto`, in order of place.

        With `subjects`, entries that are only about other characters may be left out.
        """
        amendments = self.amendments
        stop = min(milestone_before(milestone + 1) + MILESTONE, self.last, upto)
        amending = amendments.acting.get(milestone, [])
        if with_reviews:
            amending = amending + amendments.reviewing.get(milestone, [])
        entries = self._plain_entries(milestone, stop, subjects)
        entries += (entry for entry in amending if entry.place[0] <= stop)
        placed = [corrected for corrected in map(amendments.first_part, entries) if corrected.status in IN_STORY]
        if milestone in amendments.cuts:
            placed += [part for first in placed for part in amendments.later_parts(first.entry)]
        return sorted(placed, key=by_place) if amending else placed

    def _plain_entries(self, after: int, upto: int, subjects: Collection[str] | None) -> list[Entry]:
        """Fetch the entries in (after, upto] that are in the story and are not amending entries."""
        stream = self._seen.stream
        skipped = self.amendments.skipped.get(after, set())
        # Where most are skipped, it is cheaper to fetch the rest by number.
        if 2 * len(skipped) > upto - after:
            entries: Iterable[Entry] = stream.numbered(set(range(after + 1, upto + 1)) - skipped).values()
        elif subjects is None:
            entries = stream.entries(after, upto)
        else:
            entries = stream.on_topics([SHARED, *subjects], after, upto)
        return [entry for entry in entries if entry.number not in skipped and not entry.put_at]

    def between(self, start: Place, end: Point, subjects: Collection[str] | None = None) -> Iterator[CorrectedEntry]:
        """Yield the story's entries from the place `start` to the point `end`. `subjects` is as for `placed`."""
        for milestone in range(milestone_before(start[0]), min(end.place[0], self.last), MILESTONE):
            placed = self.placed(milestone, subjects, upto=end.place[0])
            yield from (one for one in placed if start <= one.place < end.place)
        if end.partial and start <= end.place:
            yield end.partial

    def is_empty(self, milestone: int) -> bool:
        """Whether no entry acts between this milestone and the next, as after a long run of undos."""
        skipped, acting = self.amendments.skipped.get(milestone, ()), self.amendments.acting.get(milestone)
        return len(skipped) == min(MILESTONE, self.head - milestone) and not acting

    def stretch(self, number: int, *, whole: bool = True) -> Stretch:
        """Return the stretch that contains the place of entry `number`. The last few stretches are cached.

        Unless `whole`, a stretch that no correction has touched may begin just before that entry. It can then start
        from a snapshot between milestones, and skip a slow entry in which many extras left.
        """
        amendments, milestone = self.amendments, milestone_before(number)
        checkpoint = amendments.checkpoint(milestone)
        is_touched = amendments.skipped.get(milestone) or amendments.acting.get(milestone) or checkpoint != Checkpoint()
        start = milestone if whole or is_touched else number - 1
        stretch = self._stretches.pop(milestone, None)
        if stretch is None or stretch.checkpoint is not checkpoint or stretch.opening.number > start:
            stretch = Stretch(self.opening(start), self.placed(start), checkpoint)
        self._stretches[milestone] = stretch
        if len(self._stretches) > _MOST_STRETCHES:
            del self._stretches[next(iter(self._stretches))]
        return stretch

    def state_at(self, point: Point) -> State:
        state = self.stretch(min(point.place[0], self.head)).state_before(point.place)
        return evolve(state, point.partial.events).copy() if point.partial else state

    def scene(
        self, scene: str, start: Place, changes: SceneChanges | None = None, proposed: ProposedCorrection | None = None
    ) -> Stretch:
        """Return the scene in the past with this id, which begins at `start`, with each held entry decided afresh.

        To preview a correction, give the `changes` that it makes to the scene, and `proposed` if it changes the story
        too. The result is cached only if `changes` is None.
        """
        group, cached = self._seen.present().group, self._scenes.get(scene)
        if changes is None and cached and cached.opening.group == group:
            return cached
        firsts = self.amendments.held.get(scene, [])
        versions = (self.amendments.first_part(version) for first in firsts for version in self.versions(first))
        held: SceneChanges = {one.place: one for one in versions if one.status == "held"}
        start = min([start, *map(by_place, firsts[:1]), *(changes or ())])
        stretch = self.stretch(min(start[0], self.head))
        state = _scene_opening(self._as_proposed(proposed, stretch) if proposed else stretch, start)
        state.group = group
        played = Stretch(state.copy(), [])
        for _, occupant in sorted((held | (changes or {})).items()):
            if occupant:
                played.placed.append(_decide_held(occupant, state))
                evolve(state, played.placed[-1].events)
        if changes is None:
            self._scenes[scene] = played
        return played

    def _as_proposed(self, proposed: ProposedCorrection, stretch: Stretch) -> Stretch:
        """Return a copy of a whole stretch, as the proposed correction would leave it."""
        new, opening = proposed.entry, stretch.opening.copy()
        proposed.milestones.get(opening.number, Checkpoint()).apply(opening)
        tried, known = Stretch(opening, list(stretch.placed)), {one.entry.number: one.entry for one in stretch.placed}
        for revision in (Revision(new.number, new.place, "stands"), *proposed.revisions):
            if milestone_before(revision.place[0]) == opening.number:
                entry = new if revision.entry == new.number else known.get(revision.entry) or self.entry(revision.entry)
                events = in_order(by_character(self.amendments.first_part(entry).events) | revision.events)
                whole = CorrectedEntry(entry, revision.status, events)
                tried.update(part_of(entry, revision) if revision.part else whole)
        return tried

    def catch_up(self) -> None:
        """Extend the story to the newest entry and update its caches, so that a run of corrections reads each once."""
        after, head = self.head, self._seen.head
        if after == head:
            return
        self.head = self.last = head
        amending = {entry.number: entry for entry in self._seen.stream.on_topics([AMENDING], after, head)}
        if len(amending) < head - after:
            # There are new ordinary entries, so the cached stretch that was still growing is stale.
            self.newest_standing = head
            self._stretches = {start: cached for start, cached in self._stretches.items() if start + MILESTONE <= after}
        for number, entry in amending.items():
            revisions = self.amendments.add(entry)
            self._update_scenes(entry)
            if not isinstance(entry.action, Undo):
                self.newest_standing = max(self.newest_standing, number)
                self._update(Revision(number, entry.place, "stands"))
            for revision in revisions:
                if revision.status in ("stands", "held"):
                    self.newest_standing = max(self.newest_standing, revision.entry)
                self._update(revision)

    def _update_scenes(self, entry: Entry) -> None:
        """Add a new held entry to the end of its cached scene, or drop the cached scenes that `entry` makes stale."""
        scene = self._scenes.get(entry.held_in) if entry.is_only_held else None
        if scene and not scene.since(entry.place):
            scene.placed.append(CorrectedEntry(entry, "held", entry.events))
        elif entry.is_only_held:
            self._scenes.pop(entry.held_in, None)
        elif entry.correction:
            self._scenes.clear()

    def _update(self, revision: Revision) -> None:
        """Apply a revision to the cached stretch that contains its place. Drop the stretch if it lacks the entry."""
        milestone = milestone_before(revision.place[0])
        if (stretch := self._stretches.get(milestone)) is None:
            return
        former = stretch.at(revision.place)
        entry = self.amendments.entries.get(revision.entry)
        if former and former.entry.number == revision.entry:
            entry = former.entry
        if entry is None and revision.status in IN_STORY:
            # Reading the stretch again takes one query, however many of its entries come back.
            del self._stretches[milestone]
        elif entry and not isinstance(entry.action, Review):
            stretch.update(part_of(entry, revision) if revision.part else self.amendments.first_part(entry))


def _scene_opening(stretch: Stretch, place: Place) -> State:
    """Return the state in which a scene at `place` begins.

    If the place is some nights inside a jump that has not been cut there yet, those nights are played first.
    """
    jump, nights = in_jump(place)
    if nights and (earlier := [one for one in stretch.since(jump) if one.place < place]):
        part = earlier[-1]
        before = stretch.state_before(part.place)
        if partial := first_nights(part, nights - part.part, before):
            return evolve(before, partial.events).copy()
    return stretch.state_before(place)


def _decide_held(occupant: CorrectedEntry, state: State) -> CorrectedEntry:
    """Return a held entry with the events that its action has in `state`, or with the rules' refusal.

    Its stored events can be stale, since not every release revised a held entry when the story before it changed.
    """
    entry, heard = occupant.entry, hear(state, occupant.entry.action, occupant.entry.heard_with)
    if isinstance(heard, str):
        return CorrectedEntry(entry, "held", (), refusal=heard)
    # If the events have not changed, keep the order in which they were stored.
    return CorrectedEntry(entry, "held", occupant.events if heard == by_character(occupant.events) else in_order(heard))


def first_nights(jump: CorrectedEntry, nights: int, before: State) -> CorrectedEntry | None:
    """Return a jump with only the events of its first `nights` nights, decided from the state `before` it.

    Returns None if `jump` is not a passage of time, or if `nights` covers none of it or all of it.
    """
    action = jump.entry.action
    if not (isinstance(action, Passage) and 0 < nights < length_of(jump.happened)[0]):
        return None
    events = tuple(decide(before, action.part(nights), jump.entry.heard_with))
    return CorrectedEntry(jump.entry, "stands", events, jump.place, jump.part)


def hear(state: State, action: Action, added: Added) -> EventsByCharacter | str:
    """Decide a stored action again in `state`. Return its events by character, or the rules' reason for refusing it."""
    try:
        return by_character(decide(state, action, added))
    except (Refusal, BadInput) as refusal:
        return refusal.cause or str(refusal)
