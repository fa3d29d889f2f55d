"""Turning an action into the next entry, whether it adds to the story, changes the past, or is held there."""

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.making import past_scenes
from vitae_ledger.ledger.corrections.making.drafting import Draft, played_in
from vitae_ledger.ledger.corrections.making.holding import check_that_it_fits, close, hold, open_in_the_past
from vitae_ledger.ledger.corrections.making.placing import Placing, place_after, place_before, place_on
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.corrections.making.proposer import Proposer
from vitae_ledger.ledger.corrections.making.selection import held_in, require_in_force, taken_by
from vitae_ledger.ledger.corrections.making.undoing import propose_undo, still_held
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.pending import Pending
from vitae_ledger.ledger.progress import Progress, no_progress
from vitae_ledger.ledger.rules.added import NOTHING_ADDED, Added
from vitae_ledger.ledger.rules.dice import Thrower
from vitae_ledger.ledger.rules.fights.scenes import Scene, opens
from vitae_ledger.ledger.rules.people.roster import Add, Adjust
from vitae_ledger.ledger.rules.people.table import Init
from vitae_ledger.ledger.rules.reviews import Dispute, Overturn, Review, Undo, Uphold
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.timeline import Timeline


class Recorder:
    """Its entries are unsigned: whoever appends one adds the author, the note and who may see it."""

    def __init__(self, timeline: Timeline, thrower: Thrower, progress: Progress = no_progress, seat: str = "") -> None:
        self._timeline = timeline
        self._proposer = Proposer(timeline, thrower, progress, seat)

    def begin(self, action: Init, opening: State) -> Proposal:
        return self._proposer.propose(self._proposer.heard(Draft(action), opening), opening)

    def request(self, action: Action, added: Added, past_scene: str = "") -> Proposal:
        """A bound action that is only asked for."""
        entry = replace(self._proposer.entry(action, added, ()), request=True, held_in=past_scene)
        entry = replace(entry, played_in=played_in(entry, self._timeline.present()))
        return self._proposer.propose(entry, self._timeline.present())

    def propose(
        self, action: Action, placing: Placing, added: Added | None = None, rolls_of: CorrectedEntry | None = None
    ) -> Proposal:
        """With `added`, the action is bound already."""
        timeline = self._timeline
        if isinstance(action, Dispute | Uphold | Overturn):
            added = self._checked_review(action)
        if isinstance(action, Undo):
            return propose_undo(self._proposer, action, added or NOTHING_ADDED, taken_by(timeline, action))
        if isinstance(action, Adjust) and action.overrules is not None:
            timeline.entry(action.overrules)
        draft = Draft(action, added, placing.scene, rolls_of=rolls_of)
        if placing.on and past_scenes.named(timeline, draft.scene_title):
            raise BadInput("A scene in the past has its own night.", "conflicting_fields", "Leave out {on}.")
        if placing.replace is not None:
            return self._replace(draft, timeline.entry(placing.replace), same_dice=placing.same_dice)
        if (beside := placing.before or placing.after) is not None:
            anchor = timeline.entry(beside)
            place, after = place_before(timeline, anchor) if placing.before else (place_after(timeline, anchor), beside)
            draft = replace(draft, place=place, after=after)
            scene = held_in(timeline, anchor)
            return hold(self._proposer, draft, scene) if scene else self._proposer.back_date(draft)
        if isinstance(action, Scene) and action.cast:
            past_scenes.check_the_title_is_free(timeline, action.title, in_the_past=placing.on is not None)
            if placing.on:
                return open_in_the_past(self._proposer, draft, action.title.strip(), placing.on)
        if placing.on and (found := place_on(timeline, placing.on)):
            return self._proposer.back_date(replace(draft, place=found[0], after=found[1], on=placing.on))
        if scene := past_scenes.named(timeline, draft.scene_title):
            place, after = past_scenes.next_place(timeline, scene)
            draft = replace(draft, place=place, after=after)
            return (
                close(self._proposer, draft, scene) if isinstance(action, Scene) else hold(self._proposer, draft, scene)
            )
        return self._proposer.now(replace(draft, on=placing.on))

    def _checked_review(self, action: Dispute | Uphold | Overturn) -> Added:
        target = self._timeline.entry(action.entry or 0)
        amendments = self._timeline.story(target.number).amendments
        require_in_force(target, amendments)
        if isinstance(action, Dispute):
            return Added(concerns=target.subjects)
        if not (disputes := amendments.open_disputes(target.number)):
            raise Refusal(
                f"#{target.number} is not disputed.",
                "not_disputed",
                "`log` with {disputed} lists the entries that are.",
            )
        return Added(concerns=target.subjects, answers=tuple(dispute.number for dispute in disputes))

    def _replace(self, draft: Draft, former: Entry, *, same_dice: bool) -> Proposal:
        timeline, ends = self._timeline, former.brings_in
        if isinstance(former.action, Init | Review) or not former.can_be_revised or ends:
            kind = (
                "a request" if former.request else "the end of a scene in the past" if ends else former.action.command
            )
            raise Refusal(f"#{former.number} is {kind}, which cannot be replaced.", "cannot_be_replaced")
        past = timeline.story(former.place[0])
        require_in_force(former, past.amendments)
        # Later entries follow a character, or a side scene, through the replacement of what brought it in.
        ids = (e.added.ids[0] if isinstance(e.action, Add) else opens(e.action, e.added) for e in past.versions(former))
        moved = replace(past.amendments.corrected(former), status="replaced")
        draft = replace(draft, place=former.place, replaces=former.number, new_id=next(filter(None, ids), ""))
        draft = replace(draft, rolls_of=moved if same_dice else None)
        if isinstance(draft.action, Scene) and draft.action.cast:
            is_past = timeline.present().past_scene(draft.new_id) is not None
            past_scenes.check_the_title_is_free(timeline, draft.action.title, in_the_past=is_past, own=draft.new_id)
        left_by_it = tuple(scene for scene in timeline.present().past_scenes if scene.place == former.place)
        if scene := held_in(timeline, former):
            if left_by_it and not (isinstance(draft.action, Scene) and draft.action.cast):
                raise still_held(former.number)
            renamed = tuple(replace(one, title=getattr(draft.action, "title", "").strip()) for one in left_by_it)
            return hold(
                self._proposer, replace(draft, pending=Pending(closes=left_by_it, opens=renamed)), scene, [moved]
            )
        if former.held_in:
            # Its scene has ended, but may yet be opened again.
            draft = replace(draft, held_in=former.held_in)
            if not (opens(former.action, former.added) and isinstance(draft.action, Scene) and draft.action.cast):
                check_that_it_fits(draft.action)
        proposal = self._proposer.back_date(replace(draft, pending=Pending(closes=left_by_it)), [moved])
        for scene in (scene for scene in left_by_it if not proposal.after.past_scene(scene.id)):
            for held in timeline.scene(scene).placed:
                raise still_held(held.entry.number)
        return proposal
