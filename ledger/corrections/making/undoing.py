"""What follows from undoing some entries: each new status, and who then holds each place."""

from collections import defaultdict

from msgspec import Struct, field
from msgspec.structs import replace

from vitae_ledger.ledger.corrections.making import past_scenes
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.corrections.making.proposer import Proposer
from vitae_ledger.ledger.corrections.rewriting.rewrite import Rewrite
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry, Status
from vitae_ledger.ledger.format.pending import Pending
from vitae_ledger.ledger.format.places import Place
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.events import TABLE, EntryUndone
from vitae_ledger.ledger.rules.reviews import Redo, Review, Undo
from vitae_ledger.ledger.rules.state import PastScene
from vitae_ledger.ledger.timeline.amendments import HOLDING, IN_FORCE, CorrectedEntry
from vitae_ledger.ledger.timeline.story import Held, Holder, Story
from vitae_ledger.ledger.timeline.timeline import Timeline


class Undoing(Struct):
    """An entry is undone while any undo of it is in force. Of a place's other versions, the newest holds it."""

    past: Story
    # The scenes that are open in the past afterwards.
    scenes: tuple[PastScene, ...]
    undone: dict[int, bool]
    # The numbers of the entries, other than undos, that it reaches.
    reached: list[int]
    # The entries whose status changes, with the new one.
    moved: list[CorrectedEntry] = []
    # The places that change hands: in the story, and by scene in the past.
    holders: dict[Place, Holder] = {}
    held: dict[str, Held] = field(default_factory=lambda: defaultdict(dict))

    def is_undone(self, entry: Entry) -> bool:
        return self.undone.get(entry.number, self.past.amendments.status(entry.number) == "undone")

    def left_open_at(self, place: Place) -> list[PastScene]:
        """The scenes that this place's holder left in the past, and that nothing in force has closed since."""
        amending = self.past.amendments.entries.values()
        first = next(entry for entry in amending if entry.place == place) if place[1:] else self.past.entry(place[0])
        holder = self._holder(self.past.versions(first))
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
                raise past_scenes.left_twice(scene.title)
        return [scene for scene in holder.pending.opens if scene.id not in closed]

    def _holder(self, versions: list[Entry]) -> Entry | None:
        return next((entry for entry in reversed(versions) if not self.is_undone(entry)), None)

    def settle(self, versions: list[Entry]) -> None:
        amendments, first = self.past.amendments, versions[0]
        former = next((entry for entry in versions if amendments.status(entry.number) in IN_FORCE), None)
        holder = self._holder(versions)
        was_held = former is not None and amendments.status(former.number) not in HOLDING
        is_held = holder is not None and self._is_held(first)
        for entry in versions:
            holding: Status = "held" if is_held else "stands"
            status: Status = holding if entry is holder else "undone" if self.is_undone(entry) else "replaced"
            if status != amendments.status(entry.number) and not (entry is holder is former and was_held == is_held):
                self.moved.append(replace(amendments.corrected(entry), status=status))
        if first.can_be_revised and not isinstance(first.action, Review):
            now = amendments.first_part(holder) if holder else None
            if (None if was_held else former) is not (None if is_held else holder):
                self.holders[first.place] = None if is_held else now
            if (former if was_held else None) is not (holder if is_held else None):
                self.held[first.held_in][first.place] = now if is_held else None

    def _is_held(self, first: Entry) -> bool:
        if not (first.held_in and first.put_at):
            return False
        if any(scene.id == first.held_in for scene in self.scenes):
            return True
        if all(self.is_undone(entry) for entry in self.past.amendments.held[first.held_in] if entry.added.ends_scene):
            raise still_held(first.number)
        return False


def still_held(number: int) -> Refusal:
    cause = f"#{number} is held in a scene in the past, which would then be closed."
    return Refusal(cause, "still_held", "First close that scene with `scene {end} TITLE`, with or without {discard}.")


def propose_undo(
    proposer: Proposer, action: Undo, added: Added, taken: list[Entry], closing: Pending | None = None
) -> Proposal:
    timeline, before = proposer.timeline, proposer.timeline.present().past_scenes
    undone = _undoing(timeline, taken, closing)
    if action.bare or (taken and action.entries == (taken[0].number,)):
        action = type(action)(taken[0].number)
    added = replace(added, concerns=tuple(dict.fromkeys(who for entry in taken for who in entry.subjects)))
    if isinstance(action, Redo) and len(undone.reached) == 1:
        added = replace(added, restores=undone.reached[0])
    entry = proposer.entry(action, added, tuple(EntryUndone(TABLE, entry.number) for entry in taken))
    if set(undone.scenes) != set(before):
        closes = tuple(scene for scene in before if scene not in undone.scenes)
        entry = replace(entry, pending=Pending(closes=closes, opens=tuple(s for s in undone.scenes if s not in before)))
    past = timeline.story(min(undone.holders, default=(timeline.head,))[0])
    rewrite = Rewrite(past, undone.holders).run(proposer.progress)
    return proposer.propose_correction(entry, rewrite, undone.moved, undone.held)


def _undoing(timeline: Timeline, taken: list[Entry], closing: Pending | None = None) -> Undoing:
    entries = _reached_from(timeline, taken)
    before = timeline.present().past_scenes
    past = timeline.story(min((entry.place[0] for entry in entries), default=timeline.head))
    # An older version that gets its place back may have left a scene in the past.
    pendings = filter(None, (closing, *(version.pending for entry in entries for version in past.versions(entry))))
    touched = {scene for pending in pendings for scene in (*pending.opens, *pending.closes)}
    ids = {scene.id for scene in touched}
    touched |= {scene for scene in before if scene.id in ids}
    past = timeline.story(min((scene.place[0] for scene in touched), default=timeline.head))
    of_scenes = [entry for scene in touched for entry in past.amendments.held.get(scene.id, ())]
    past = timeline.story(min((entry.place[0] for entry in of_scenes), default=timeline.head))
    reached = sorted(entry.number for entry in entries if not isinstance(entry.action, Undo))
    result = Undoing(past, before, dict.fromkeys((entry.number for entry in taken), True), reached)
    # Newest first, since an undo is newer than what it takes out.
    for entry in sorted(entries, key=lambda entry: -entry.number):
        undos = (review for review in past.amendments.reviews.get(entry.number, ()) if isinstance(review.action, Undo))
        result.undone.setdefault(entry.number, not all(map(result.is_undone, undos)))
    places = {scene.place for scene in touched}
    result.scenes = tuple(scene for scene in before if scene.place not in places)
    for scene in (scene for place in places for scene in result.left_open_at(place)):
        if any(one.id == scene.id for one in result.scenes):
            raise past_scenes.left_twice(past_scenes.title_of(timeline, scene))
        result.scenes += (scene,)
    result.scenes = closing.scenes_after(result.scenes) if closing else result.scenes
    for _, entry in sorted({entry.place: entry for entry in (*entries, *of_scenes)}.items()):
        result.settle(past.versions(entry))
    return result


def _reached_from(timeline: Timeline, taken: list[Entry]) -> list[Entry]:
    """Undoing an undo reaches through to what that took out."""
    reached: dict[int, Entry] = {}
    found = {entry.number: entry for entry in taken}
    while found:
        reached |= found
        undos = (entry for entry in found.values() if isinstance(entry.action, Undo))
        found = timeline.stream.numbered(n for undo in undos for n in undo.reviewed if n not in reached)
    return list(reached.values())
