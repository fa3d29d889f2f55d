"""Hearing a draft at its place, and making a proposal of the entry that comes of it."""

import os
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.making import past_scenes
from vitae_ledger.ledger.corrections.making.drafting import Draft, first_hearing, played_in
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.corrections.rewriting.rewrite import Rewrite
from vitae_ledger.ledger.corrections.rewriting.side_by_side import revised
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import FORMAT, Correction, Entry, Revision
from vitae_ledger.ledger.format.long_corrections import split_if_large
from vitae_ledger.ledger.format.pending import Pending
from vitae_ledger.ledger.format.places import Place, in_jump
from vitae_ledger.ledger.progress import Progress, no_progress
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.dice import Thrower
from vitae_ledger.ledger.rules.events import Event, evolve
from vitae_ledger.ledger.rules.fights.scenes import EndsEveryScene, Scene
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import MAIN_SCENE, PastScene, State
from vitae_ledger.ledger.rules.time.dusk import Passage
from vitae_ledger.ledger.rules.time.questions import questions
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.story import Held, Holder, Proposed
from vitae_ledger.ledger.timeline.timeline import Timeline


class Proposer:
    def __init__(self, timeline: Timeline, thrower: Thrower, progress: Progress = no_progress, seat: str = "") -> None:
        self.timeline = timeline
        self._seat = seat
        self._thrower = thrower
        self.progress = progress
        self.number = timeline.head + 1

    def entry(self, action: Action, added: Added, events: tuple[Event, ...]) -> Entry:
        stream = self.timeline.stream
        return Entry(
            format=FORMAT,
            chronicle=stream.chronicle,
            number=self.number,
            previous=stream.seal,
            nonce=os.urandom(4).hex(),
            recorded_at="",
            author="",
            seat=self._seat,
            action=action,
            events=events,
            added=added,
        )

    def heard(self, draft: Draft, state: State) -> Entry:
        new_id = draft.new_id or str(self.number)
        entry = self.entry(*first_hearing(draft, state, self.timeline.present, new_id, self._thrower))
        entry = replace(entry, put_at=draft.place, after=draft.after, on=draft.on, held_in=draft.held_in)
        entry = replace(entry, played_in=played_in(entry, state, draft.scene))
        action, kept = entry.action, draft.pending
        if isinstance(action, EndsEveryScene) and action.keep_scenes:
            left = tuple(PastScene(side.id, side.title, entry.place) for side in state.clock.scenes)
            for scene in left if draft.place else ():
                past_scenes.check_that_it_can_be_left(self.timeline, scene, kept)
            kept = replace(kept, opens=left)
        return replace(entry, replaces=draft.replaces, pending=None if kept == Pending() else kept)

    def now(self, draft: Draft) -> Proposal:
        if isinstance(draft.action, Scene) and draft.action.discard:
            remedy = "To take out a scene of the present, use `undo {scene} N`."
            raise Refusal("Only a scene that is open in the past can be discarded.", "not_in_the_past", remedy)
        state = self.timeline.present()
        entry = self.heard(draft, state)
        return replace(self.propose(entry, state), asked=questions(state, entry.action, entry.events))

    def back_date(self, draft: Draft, moved: Sequence[CorrectedEntry] = (), *brought_in: CorrectedEntry) -> Proposal:
        if isinstance(draft.action, Passage) and in_jump(draft.place)[1]:
            raise Refusal(
                "That is inside a jump, where time is passing already.",
                "inside_a_jump",
                "Put it {after} the jump, or {replace} the jump with a longer one.",
            )
        heard: list[tuple[Entry, State]] = []

        def hearing(then: State) -> Entry:
            """The rewrite calls this once it has reached the draft's place."""
            heard.append((self.heard(draft, then), then.copy()))
            return heard[0][0]

        holders: dict[Place, Holder] = {one.place: one for one in brought_in}
        holders[draft.place] = hearing
        rewrite = Rewrite(self.timeline.story(min(holders)[0]), holders).run(self.progress)
        return in_its_place(self.propose_correction(heard[0][0], rewrite, moved), heard[0][1])

    def propose(self, entry: Entry, before: State) -> Proposal:
        after = before.copy()
        entry.apply_as_seen(after)
        return Proposal(entry, before, after, before.names() | after.names())

    def propose_correction(
        self, entry: Entry, rewrite: Rewrite, moved: Sequence[CorrectedEntry], held: Mapping[str, Held] = {}
    ) -> Proposal:
        """`held` has, by scene in the past, the places there that change hands."""
        timeline, revisions = self.timeline, {one.entry.number: self._moving(one) for one in moved}
        revisions |= {change.revision.entry: change.revision for change in rewrite.changes}
        scenes = (entry.pending or Pending()).scenes_after(timeline.present().past_scenes)
        story = Proposed(entry, [*revisions.values(), *rewrite.parts] if scenes else [], rewrite.milestones)
        played = {
            scene: timeline.scene(scene, held.get(scene.id, {}), story if rewrite.reaches(scene.place) else None)
            for scene in scenes
            if scene.id in held or rewrite.reaches(scene.place)
        }
        in_scenes = [change for scene, now in played.items() for change in past_scenes.changes_in(timeline, scene, now)]
        revisions |= {change.revision.entry: change.revision for change in in_scenes}
        correction = Correction.of([*revisions.values(), *rewrite.parts], rewrite.present, rewrite.milestones)
        proposal = self.propose(replace(entry, correction=correction), timeline.present())
        proposal.entry = split_if_large(proposal.entry, proposal.before, proposal.after)
        gone = {who: character.name for who, character in proposal.after.gone.items() if character}
        there = {who: name for now in played.values() for who, name in now.closing().names().items()}
        proposal.names = there | rewrite.names | gone | proposal.names
        for scene, now in () if rewrite.reaches((self.number,)) else played.items():
            if was_open := proposal.before.past_scene(scene.id):
                proposal.ends_in_scene(scene.id, timeline.scene(was_open).closing(), now.closing())
        changes = [*rewrite.changes, *in_scenes]
        others = [one for one in moved if one.entry.number != entry.number]
        affected = [one.entry for one in (*others, *(change.was for change in changes))]
        named = {scene for one in affected for scene in (one.added.scene, one.held_in)} - {MAIN_SCENE}
        titles = {scene: past_scenes.standing_title(timeline, scene) for scene in named}
        in_scenes_until_now = [
            timeline.corrected(one.entry, timeline.story(one.place[0])) for one in others if one.entry.held_in
        ]
        formerly = [*rewrite.grave, *(one for one in in_scenes_until_now if one.status == "held")]
        proposal = replace(proposal, changes=changes, moved=others, formerly=formerly, titles=titles)
        return replace(proposal, moved_sessions=rewrite.moved_sessions)

    def _moving(self, moved: CorrectedEntry) -> Revision:
        """An entry's new status. A held one that is taken out keeps the events that its scene last gave it."""
        entry, timeline = moved.entry, self.timeline
        if not (entry.held_in and moved.status in ("undone", "replaced")):
            return Revision(entry.number, moved.place, moved.status)
        last = timeline.corrected(entry, timeline.story(entry.place[0]))
        return Revision(
            entry.number, moved.place, moved.status, revised(moved, last.events, moved.status).revision.events
        )


def in_its_place(proposal: Proposal, then: State) -> Proposal:
    entry = proposal.entry
    in_place = then, evolve(then.copy(), entry.events)
    return replace(proposal, asked=questions(then, entry.action, entry.events), in_place=in_place)
