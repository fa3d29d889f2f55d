"""Turning an action into the next entry, whether it adds to the story, changes the past, or is held there."""

import datetime
import os
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from vitae_ledger.ledger.corrections import past_scenes
from vitae_ledger.ledger.corrections.amendments import CorrectedEntry
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.cache import cached
from vitae_ledger.ledger.corrections.drafting import Draft, check_the_title_is_free, first_hearing
from vitae_ledger.ledger.corrections.placing import Placing as Placing
from vitae_ledger.ledger.corrections.placing import place_after, place_on
from vitae_ledger.ledger.corrections.proposal import Proposal as Proposal
from vitae_ledger.ledger.corrections.rewrite import Holder, Rewrite
from vitae_ledger.ledger.corrections.selection import held_in, require_in_force, taken_by
from vitae_ledger.ledger.corrections.side_by_side import Change
from vitae_ledger.ledger.corrections.undoing import still_held, undoing
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import FORMAT, Correction, Entry, Revision
from vitae_ledger.ledger.format.long_corrections import split_if_large
from vitae_ledger.ledger.format.pending import Pending
from vitae_ledger.ledger.format.places import Place, in_jump
from vitae_ledger.ledger.names import by_id
from vitae_ledger.ledger.progress import Progress, no_progress
from vitae_ledger.ledger.rules.added import NOTHING_ADDED, Added
from vitae_ledger.ledger.rules.dice import Thrower
from vitae_ledger.ledger.rules.events import TABLE, EntryUndone, Event, evolve
from vitae_ledger.ledger.rules.fights.scenes import EndsEveryScene, Scene, opens
from vitae_ledger.ledger.rules.people.roster import Add, Adjust
from vitae_ledger.ledger.rules.people.table import Init
from vitae_ledger.ledger.rules.reviews import Dispute, Overturn, Redo, Review, Undo, Uphold
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import PastScene, State
from vitae_ledger.ledger.rules.time.dusk import Passage
from vitae_ledger.ledger.rules.time.questions import questions

_STAND_INS = "Play it as an ordinary side scene, with stand-ins: leave out {on}, and `add` them with {count}."


class Recorder:
    """Its entries are unsigned: whoever appends one adds the author, the note and who may see it."""

    def __init__(self, history: AsSeen, thrower: Thrower, progress: Progress = no_progress, seat: str = "") -> None:
        self._history = history
        self._seat = seat
        self._thrower = thrower
        self._progress = progress
        self._number = history.head + 1

    def begin(self, action: Init, opening: State) -> Proposal:
        return self._propose(self._heard(Draft(action), opening), opening)

    def request(self, action: Action, added: Added, past_scene: str = "") -> Proposal:
        """A bound action that is only asked for."""
        entry = replace(self._entry(action, added, ()), request=True, held_in=past_scene)
        return self._propose(entry, self._history.present())

    def propose(
        self, action: Action, placing: Placing, added: Added | None = None, rolls_of: CorrectedEntry | None = None
    ) -> Proposal:
        """With `added`, the action is bound already."""
        history, present = self._history, self._history.present()
        if isinstance(action, Dispute | Uphold | Overturn):
            added = self._checked_review(action)
        if isinstance(action, Undo):
            return self._undo(action, added or NOTHING_ADDED, taken_by(history, action))
        if isinstance(action, Adjust) and action.overrules is not None:
            history.entry(action.overrules)
        draft = Draft(action, added, placing.scene, rolls_of=rolls_of)
        if placing.on and past_scenes.named(present, draft.scene_title):
            raise BadInput("A scene in the past has its own night.", "conflicting_fields", "Leave out {on}.")
        if placing.replace is not None:
            return self._replace(draft, history.entry(placing.replace), same_dice=placing.same_dice)
        if placing.after is not None:
            anchor = history.entry(placing.after)
            draft = replace(draft, place=place_after(history, anchor), after=anchor.number)
            scene = held_in(history, anchor)
            return self._hold(draft, scene) if scene else self._back_date(draft)
        if isinstance(action, Scene) and action.cast:
            check_the_title_is_free(present, action.title, in_the_past=placing.on is not None)
            if placing.on:
                return self._open_in_the_past(draft, action.title.strip(), placing.on)
        if placing.on and (found := place_on(history, placing.on)):
            return self._back_date(replace(draft, place=found[0], after=found[1], on=placing.on))
        if scene := past_scenes.named(present, draft.scene_title):
            place, after = past_scenes.next_place(history, scene)
            draft = replace(draft, place=place, after=after)
            return self._close(draft, scene) if isinstance(action, Scene) else self._hold(draft, scene)
        return self._now(replace(draft, on=placing.on))

    def _heard(self, draft: Draft, state: State) -> Entry:
        new_id = draft.new_id or str(self._number)
        entry = self._entry(*first_hearing(draft, state, self._history.present, new_id, self._thrower))
        entry = replace(entry, put_at=draft.place, after=draft.after, on=draft.on, held_in=draft.held_in)
        action, kept = entry.action, draft.pending
        if isinstance(action, EndsEveryScene) and action.keep_scenes:
            left = tuple(PastScene(side.id, side.title, entry.place) for side in state.clock.scenes)
            kept = replace(kept, opens=left)
        return replace(entry, replaces=draft.replaces, pending=None if kept == Pending() else kept)

    def _entry(self, action: Action, added: Added, events: tuple[Event, ...]) -> Entry:
        stream = self._history.stream
        return Entry(
            format=FORMAT,
            chronicle=stream.chronicle,
            number=self._number,
            previous=stream.seal,
            nonce=os.urandom(4).hex(),
            recorded_at="",
            author="",
            seat=self._seat,
            action=action,
            events=events,
            added=added,
        )

    def _now(self, draft: Draft) -> Proposal:
        if isinstance(draft.action, Scene) and draft.action.discard:
            remedy = "To take out a scene of the present, use `undo {scene} N`."
            raise Refusal("Only a scene that is open in the past can be discarded.", "not_in_the_past", remedy)
        state = self._history.present()
        entry = self._heard(draft, state)
        return replace(self._propose(entry, state), asked=questions(state, entry.action, entry.events))

    def _propose(self, entry: Entry, before: State) -> Proposal:
        after = before.copy()
        entry.apply_as_seen(after)
        return Proposal(entry, before, after, before.names() | after.names())

    def _propose_correction(
        self, entry: Entry, rewrite: Rewrite, moved: Sequence[CorrectedEntry], held: Sequence[Change] = ()
    ) -> Proposal:
        """`held` are its changes to entries that are held."""
        changes = [*rewrite.changes, *held]
        revisions = {one.entry.number: Revision(one.entry.number, one.place, one.status) for one in moved}
        revisions |= {change.revision.entry: change.revision for change in changes}
        correction = Correction.of([*revisions.values(), *rewrite.parts], rewrite.present, rewrite.milestones)
        proposal = self._propose(replace(entry, correction=correction), self._history.present())
        proposal.entry = split_if_large(proposal.entry, proposal.before, proposal.after)
        gone = {who: character.name for who, character in proposal.after.gone.items() if character}
        proposal.names = rewrite.names | gone | proposal.names
        others = [one for one in moved if one.entry.number != entry.number]
        return replace(proposal, changes=changes, moved=others, moved_sessions=rewrite.moved_sessions)

    def _checked_review(self, action: Dispute | Uphold | Overturn) -> Added:
        target = self._history.entry(action.entry or 0)
        amendments = cached(self._history, target.number).amendments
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
        history, ends = self._history, former.held_in and former.added.ends_scene
        if isinstance(former.action, Init | Review) or not former.can_be_revised or ends:
            kind = (
                "a request" if former.request else "the end of a scene in the past" if ends else former.action.command
            )
            raise Refusal(f"#{former.number} is {kind}, which cannot be replaced.", "cannot_be_replaced")
        past = cached(history, former.place[0])
        require_in_force(former, past.amendments)
        # Later entries follow a character, or a side scene, through the replacement of what brought it in.
        ids = (e.added.ids[0] if isinstance(e.action, Add) else opens(e.action, e.added) for e in past.versions(former))
        moved = replace(past.amendments.corrected(former), status="replaced")
        draft = replace(draft, place=former.place, replaces=former.number, new_id=next(filter(None, ids), ""))
        draft = replace(draft, rolls_of=moved if same_dice else None)
        left_by_it = tuple(scene for scene in history.present().past_scenes if scene.place == former.place)
        if scene := held_in(history, former):
            if left_by_it and not (isinstance(draft.action, Scene) and draft.action.cast):
                raise still_held(former.number)
            renamed = tuple(replace(one, title=getattr(draft.action, "title", "").strip()) for one in left_by_it)
            return self._hold(replace(draft, pending=Pending(closes=left_by_it, opens=renamed)), scene, [moved])
        proposal = self._back_date(replace(draft, pending=Pending(closes=left_by_it)), [moved])
        for scene in (scene for scene in left_by_it if not proposal.after.past_scene(scene.id)):
            for beat in past_scenes.played(history, scene).beats:
                raise still_held(beat.entry.number)
        return proposal

    def _back_date(self, draft: Draft, moved: Sequence[CorrectedEntry] = (), *brought_in: CorrectedEntry) -> Proposal:
        if isinstance(draft.action, Passage) and in_jump(draft.place)[1]:
            raise Refusal(
                "That is inside a jump, where time is passing already.",
                "inside_a_jump",
                "Put it {after} the jump, or {replace} the jump with a longer one.",
            )
        hearing, heard = self._hearing(draft)
        holders: dict[Place, Holder] = {one.place: one for one in brought_in}
        holders[draft.place] = hearing
        rewrite = Rewrite(cached(self._history, min(holders)[0]), holders, self._progress)
        return _in_its_place(self._propose_correction(heard[0][0], rewrite, moved), heard[0][1])

    def _hearing(self, draft: Draft) -> tuple[Callable[[State], Entry], list[tuple[Entry, State]]]:
        """A holder that hears the draft once the state at its place is known, and the list that then has both."""
        heard: list[tuple[Entry, State]] = []

        def hearing(then: State) -> Entry:
            heard.append((self._heard(draft, then), then.copy()))
            return heard[0][0]

        return hearing, heard

    def _open_in_the_past(self, draft: Draft, title: str, night: datetime.date) -> Proposal:
        try:
            if (found := place_on(self._history, night)) is None:
                return self._now(replace(draft, on=night))
            scene = PastScene(str(self._number), title, found[0])
            return self._hold(replace(draft, place=found[0], after=found[1], pending=Pending(opens=(scene,))), scene)
        except Refusal as refusal:
            too_early = refusal.code == "outside_the_chronicle" and night < self._history.present().clock.date
            if too_early or refusal.code == "not_yet_added":
                raise Refusal(refusal.cause, refusal.code, _STAND_INS) from None
            raise

    def _hold(self, draft: Draft, scene: PastScene, moved: Sequence[CorrectedEntry] = ()) -> Proposal:
        history, action = self._history, draft.action
        opens_it = isinstance(action, Scene) and action.cast and draft.place == scene.place
        if not opens_it and (isinstance(action, Scene | EndsEveryScene) or action.command == "rules"):
            raise BadInput("", "not_in_a_scene", f"`{action.command}` cannot be part of a scene in the past.")
        if draft.scene_title and past_scenes.named(history.present(), draft.scene_title) not in (scene, None):
            raise Refusal(f"That entry is in the scene {scene.title}.", "elsewhere", "Leave out {in}.")
        hearing, heard = self._hearing(replace(draft, held_in=scene.id, scene="" if opens_it else by_id(scene.id)))
        was, changes = past_scenes.played(history, scene), []
        if was.beats and draft.place <= was.beats[-1].entry.place:
            now = past_scenes.play(history, scene, {draft.place: hearing})
            ending, changes = now.state, past_scenes.changes_in(history, scene, now.beats, draft.place)
        else:
            ending = evolve(was.state.copy(), hearing(was.state).events)
        entry, then = replace(heard[0][0], on=heard[0][1].clock.date), heard[0][1]
        nothing = Rewrite(cached(history, history.head), {}, self._progress)
        proposal = self._propose_correction(entry, nothing, [*moved, CorrectedEntry(entry, "held", ())], changes)
        proposal.names |= was.state.names() | ending.names()
        return replace(_in_its_place(proposal, then), in_scene=(scene.id, was.state, ending))

    def _close(self, draft: Draft, scene: PastScene) -> Proposal:
        history, closing = self._history, Pending(closes=(scene,))
        beats = past_scenes.played(history, scene).beats
        past = cached(history, draft.place[0])
        if isinstance(draft.action, Scene) and draft.action.discard:
            versions = (one for beat in beats for one in past.versions(beat.entry))
            taken = sorted((one for one in versions if past.amendments.status(one.number) != "undone"), key=_number)
            return self._undo(Undo(scene=int(scene.id)), Added(scene=scene.id, ends_scene=True), taken, closing)
        held = [past.amendments.first_part(beat.entry) for beat in beats]
        draft = replace(draft, action=Scene(end=scene.title), held_in=scene.id, pending=closing)
        return self._back_date(draft, [replace(one, status="stands") for one in held], *held)

    def _undo(self, action: Undo, added: Added, taken: list[Entry], closing: Pending | None = None) -> Proposal:
        history, before = self._history, self._history.present().past_scenes
        undone = undoing(history, taken, closing)
        if action.bare or (taken and action.entries == (taken[0].number,)):
            action = type(action)(taken[0].number)
        added = replace(added, concerns=tuple(dict.fromkeys(who for entry in taken for who in entry.subjects)))
        if isinstance(action, Redo) and len(undone.reached) == 1:
            added = replace(added, restores=undone.reached[0])
        entry = self._entry(action, added, tuple(EntryUndone(TABLE, entry.number) for entry in taken))
        if set(undone.scenes) != set(before):
            closes = tuple(scene for scene in before if scene not in undone.scenes)
            entry = replace(
                entry, pending=Pending(closes=closes, opens=tuple(s for s in undone.scenes if s not in before))
            )
        changes, in_scene = [], None
        for scene in (scene for scene in undone.scenes if scene in before and scene.id in undone.held):
            now = past_scenes.play(history, scene, undone.held[scene.id])
            changes += past_scenes.changes_in(history, scene, now.beats, min(undone.held[scene.id]))
            in_scene = None if undone.holders else (scene.id, past_scenes.played(history, scene).state, now.state)
        past = cached(history, min(undone.holders, default=(history.head,))[0])
        proposal = self._propose_correction(entry, Rewrite(past, undone.holders, self._progress), undone.moved, changes)
        if in_scene:
            proposal.names |= in_scene[1].names() | in_scene[2].names()
        return replace(proposal, in_scene=in_scene)


def _number(entry: Entry) -> int:
    return entry.number


def _in_its_place(proposal: Proposal, then: State) -> Proposal:
    entry = proposal.entry
    in_place = then, evolve(then.copy(), entry.events)
    return replace(proposal, asked=questions(then, entry.action, entry.events), in_place=in_place)
