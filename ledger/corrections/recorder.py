"""Turning an action into the next entry, whether it adds to the story or changes the past."""

import os
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.corrections.amendments import CorrectedEntry
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.cache import cached
from vitae_ledger.ledger.corrections.placing import Placing as Placing
from vitae_ledger.ledger.corrections.placing import place_after, place_on
from vitae_ledger.ledger.corrections.rewrite import Rewrite
from vitae_ledger.ledger.corrections.selection import require_in_force, taken_by
from vitae_ledger.ledger.corrections.side_by_side import Change
from vitae_ledger.ledger.corrections.undoing import Undoing
from vitae_ledger.ledger.errors import Refusal, UnknownName
from vitae_ledger.ledger.format.entries import FORMAT, Correction, Entry, Revision
from vitae_ledger.ledger.format.long_corrections import split_if_large
from vitae_ledger.ledger.format.places import Place, in_jump
from vitae_ledger.ledger.names import matches
from vitae_ledger.ledger.progress import Progress, no_progress
from vitae_ledger.ledger.rules.added import NOTHING_ADDED, Added
from vitae_ledger.ledger.rules.dice import Thrower
from vitae_ledger.ledger.rules.events import TABLE, EntryUndone, Event
from vitae_ledger.ledger.rules.fights.scenes import opens
from vitae_ledger.ledger.rules.hearing import bind, declare, dice_kept
from vitae_ledger.ledger.rules.people.roster import Add, Adjust
from vitae_ledger.ledger.rules.people.table import Init
from vitae_ledger.ledger.rules.reviews import Dispute, Overturn, Redo, Review, Undo, Uphold
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.rules.time.dusk import Passage
from vitae_ledger.ledger.rules.time.questions import Question, questions


class Proposal(Struct):
    """An entry that is ready to append, and what it would do."""

    entry: Entry
    before: State
    after: State
    names: dict[str, str]
    changes: list[Change] = []
    asked: list[Question] = []
    # The entries that leave the story or come back into it, with their new status.
    moved: list[CorrectedEntry] = []

    @property
    def questions(self) -> list[tuple[str, str]]:
        """What the rules want agreed first, each with its code."""
        return [(question.code, question.text) for question in self.asked]


class Recorder:
    """Its entries are unsigned: whoever appends one adds the author, the note and who may see it."""

    def __init__(self, history: AsSeen, thrower: Thrower, progress: Progress = no_progress, seat: str = "") -> None:
        self._history = history
        self._seat = seat
        self._thrower = thrower
        self._progress = progress
        self._number = history.head + 1

    def begin(self, action: Init, opening: State) -> Proposal:
        return self._propose(self._draft(opening, action), opening)

    def propose(self, action: Action, placing: Placing, added: Added | None = None) -> Proposal:
        """With `added`, the action is bound already."""
        history = self._history
        if isinstance(action, Dispute | Uphold | Overturn):
            added = self._checked_review(action)
        if isinstance(action, Undo):
            return self._undo(action, added or NOTHING_ADDED)
        if isinstance(action, Adjust) and action.overrules is not None:
            history.entry(action.overrules)
        if placing.replace is not None:
            return self._replace(action, history.entry(placing.replace), same_dice=placing.same_dice)
        if placing.after is not None:
            anchor = history.entry(placing.after)
            return self._back_date(action, place_after(history, anchor), after=anchor.number)
        if placing.on and (found := place_on(history, placing.on)):
            return self._back_date(action, found[0], after=found[1], on=placing.on)
        state = history.present()
        entry = replace(self._draft(state, action, added), on=placing.on)
        return replace(self._propose(entry, state), asked=questions(state, entry.action, entry.events))

    def request(self, action: Action, added: Added) -> Proposal:
        """A bound action that is only asked for."""
        return self._propose(replace(self._entry(action, added, ()), request=True), self._history.present())

    def _draft(
        self,
        state: State,
        action: Action,
        added: Added | None = None,
        new_id: str = "",
        rolls_of: CorrectedEntry | None = None,
    ) -> Entry:
        if added is None:
            action, added = bind(action, state.names())
        kept = None
        if rolls_of:
            action = action.with_rolls_of(rolls_of.entry.action)
            kept = dice_kept(rolls_of.entry.action, rolls_of.events, action)
        added, events = declare(state, action, added, new_id or str(self._number), self._thrower, kept)
        return self._entry(action, added, tuple(events))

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

    def _propose(self, entry: Entry, before: State) -> Proposal:
        after = before.copy()
        entry.apply_as_seen(after)
        return Proposal(entry, before, after, before.names() | after.names())

    def _propose_correction(self, entry: Entry, rewrite: Rewrite, moved: Sequence[CorrectedEntry]) -> Proposal:
        revisions = {one.entry.number: Revision(one.entry.number, one.place, one.status) for one in moved}
        revisions |= {change.revision.entry: change.revision for change in rewrite.changes}
        correction = Correction.of([*revisions.values(), *rewrite.parts], rewrite.present, rewrite.milestones)
        proposal = self._propose(replace(entry, correction=correction), self._history.present())
        proposal.entry = split_if_large(proposal.entry, proposal.before, proposal.after)
        gone = {who: character.name for who, character in proposal.after.gone.items() if character}
        names = rewrite.names | gone | proposal.names
        return replace(proposal, names=names, changes=rewrite.changes, moved=list(moved))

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

    def _replace(self, action: Action, former: Entry, *, same_dice: bool) -> Proposal:
        if isinstance(former.action, Init | Review) or not former.can_be_revised or former.approves:
            kind = "a request" if former.request else "an approval" if former.approves else former.action.command
            raise Refusal(f"#{former.number} is {kind}, which cannot be replaced.", "cannot_be_replaced")
        past = cached(self._history, former.place[0])
        require_in_force(former, past.amendments)
        # Later entries follow a character, or a side scene, through the replacement of what brought it in.
        ids = (e.added.ids[0] if isinstance(e.action, Add) else opens(e.action, e.added) for e in past.versions(former))
        new_id = next(filter(None, ids), "")
        moved = replace(past.amendments.corrected(former), status="replaced")
        return self._back_date(
            action, former.place, [moved], new_id, moved if same_dice else None, replaces=former.number
        )

    def _back_date(
        self,
        action: Action,
        place: Place,
        moved: Sequence[CorrectedEntry] = (),
        new_id: str = "",
        rolls_of: CorrectedEntry | None = None,
        **where: object,
    ) -> Proposal:
        if isinstance(action, Passage) and in_jump(place)[1]:
            raise Refusal(
                "That is inside a jump, where time is passing already.",
                "inside_a_jump",
                "Put it {after} the jump, or {replace} the jump with a longer one.",
            )
        drafts: list[tuple[Entry, State]] = []

        def draft(then: State) -> Entry:
            try:
                entry = replace(self._draft(then, action, None, new_id, rolls_of), put_at=place, **where)
            except UnknownName as unknown:
                raise _named_otherwise(unknown.typed, self._history.present(), then) or unknown from None
            drafts.append((entry, then.copy()))
            return entry

        rewrite = Rewrite(cached(self._history, place[0]), {place: draft}, self._progress)
        ((entry, then),) = drafts
        proposal = self._propose_correction(entry, rewrite, moved)
        return replace(proposal, asked=questions(then, entry.action, entry.events))

    def _undo(self, action: Undo, added: Added) -> Proposal:
        taken = taken_by(self._history, action)
        undoing = Undoing(self._history, taken)
        if action.bare or action.entries == (taken[0].number,):
            action = type(action)(taken[0].number)
        added = replace(added, concerns=tuple(dict.fromkeys(who for entry in taken for who in entry.subjects)))
        if isinstance(action, Redo) and len(undoing.reached) == 1:
            added = replace(added, restores=undoing.reached[0])
        entry = self._entry(action, added, tuple(EntryUndone(TABLE, entry.number) for entry in taken))
        return self._propose_correction(entry, Rewrite(undoing.past, undoing.holders, self._progress), undoing.moved)


def _named_otherwise(typed: str, now: State, then: State) -> Refusal | None:
    """Explains a name that means someone today, but meant nobody at that place in the story."""
    found = matches(typed, now.names())
    if len(found) != 1:
        return None
    name, earlier = now.names()[found[0]], then.names().get(found[0])
    if earlier is None:
        return Refusal(f"{name} had not joined the chronicle at that point in the story.", "not_yet_added")
    return Refusal(f"At that point in the story {name} was called {earlier}.", "named_otherwise", "Use that name.")
