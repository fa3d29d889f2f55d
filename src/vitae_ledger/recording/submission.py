"""The one way in. Every action is authorised, decided, given its privacy, confirmed if need be, appended and answered.

`Submission.submit` runs those steps in one transaction. `_as_player` and `_as_storyteller` list them for each role.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from vitae_ledger.answers import Outcome
from vitae_ledger.ledger.catalogue.actions import CATALOGUE
from vitae_ledger.ledger.corrections.dispatch import propose_action
from vitae_ledger.ledger.corrections.proposal import Proposal
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import ACTIONS
from vitae_ledger.ledger.limits import checked
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.added import NOTHING_ADDED
from vitae_ledger.ledger.rules.people.table import Init
from vitae_ledger.ledger.rules.reviews import Approve, Decline, Undo
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.scenes import Scene
from vitae_ledger.ledger.rules.state import Group, State
from vitae_ledger.ledger.rules.time.dusk import Night
from vitae_ledger.recording import confirmation, idempotency, multi_entry, privacy
from vitae_ledger.recording.options import Options, check_author
from vitae_ledger.recording.recorder import Recorder
from vitae_ledger.recording.table_report import TableReport
from vitae_ledger.recording.trial import Trial, TrialResult, fingerprint, needs_confirmation, without_dice
from vitae_ledger.storage.open_chronicle import OpenChronicle
from vitae_ledger.visibility.viewer import Identity, Viewer

if TYPE_CHECKING:
    from vitae_ledger.redacted.view import ReaderCache


class Submission:
    """One person's attempt to record one action. The constructor validates the action and its options.

    The modules that only players need are imported late, since they load SQLAlchemy to read the projections.
    """

    def __init__(
        self, chronicle: OpenChronicle, identity: Identity, action: Action, options: Options, *, careful: bool = False
    ) -> None:
        if type(action) not in ACTIONS:
            raise BadInput(f"{type(action).__name__} is no action that a chronicle can record.", "not_an_action")
        action, options = checked(action, type(action)), checked(options, Options)
        options.check(CATALOGUE[action.command])
        check_author(identity.seat or None, options.author)
        self._action, self._options = privacy.with_secrecy_as_a_trait(action, options)
        self._action.check()
        self._chronicle, self._identity = chronicle, identity
        self._careful = careful and not options.confirmed
        self._bare_undo = type(action) is Undo and action.bare
        self._person = "the table" if identity.table else f"seat {fold(identity.seat)}"
        self._fingerprint = fingerprint(self._action, self._options, self._person)
        self._trial = Trial(self._fingerprint, self._options)
        # A player's `seed` and token are ignored, so that they cannot choose their dice. A retry keeps this seed.
        self._players_dice = os.urandom(16).hex()

    def submit(self, readers: Callable[[], ReaderCache]) -> Outcome:
        """Record the action and return its outcome, or raise a refusal or `NeedsConfirmation`."""
        if isinstance(self._action, Init):
            raise Refusal("The chronicle has already begun.", "already_begun")
        viewer, result = self._chronicle.ledger.atomically(partial(self._attempt, readers))
        if isinstance(result, Outcome):
            return result
        from vitae_ledger.recording.players_outcome import players_outcome

        # A player's outcome is read from the projections, so it is made once the entry is saved.
        return players_outcome(readers(), viewer, self._chronicle.timeline, result)

    def begin(self, action: Init, opening: State) -> Outcome:
        """Record a new chronicle's first entry, from the state `opening`. The caller provides the transaction."""
        recorder = Recorder(self._chronicle, self._identity.among(Group()))
        return self._append_if_confirmed(
            recorder, recorder.proposer(self._trial.dice).propose_init(action, opening), ""
        )

    def _attempt(self, readers: Callable[[], ReaderCache]) -> tuple[Viewer, Outcome | Proposal | int]:
        """Run the transaction once. It is retried if another writer comes between.

        Returns the viewer, and a Storyteller's outcome or a player's appended proposal. For a player's repeated
        idempotency key, the number of the first entry takes the proposal's place.
        """
        chronicle, key = self._chronicle, self._options.key
        viewer = self._identity.among(chronicle.timeline.present().group)
        # The role is included so that a former Storyteller's key does not bring back a Storyteller's outcome.
        submitted = f"{self._fingerprint}/{viewer.role}"
        if key and (first := idempotency.load_outcome(chronicle, self._person, key, submitted)):
            return viewer, first
        recorder = Recorder(chronicle, viewer)
        result = self._as_storyteller(recorder) if viewer.sees_everything else self._as_player(recorder, readers())
        if key and not self._options.dry_run:
            receipt = result if isinstance(result, Outcome) else result.entry.number
            idempotency.store_outcome(chronicle, self._person, key, submitted, receipt)
        return viewer, result

    def _as_player(self, recorder: Recorder, readers: ReaderCache) -> Proposal:
        """Authorise, decide, sign and append a player's action. A player is never asked to confirm."""
        from vitae_ledger.recording.permissions import Permissions

        timeline, options = self._chronicle.timeline, self._options
        permissions, proposer = Permissions(readers.sharing(recorder.viewer)), recorder.proposer(self._players_dice)
        permit = permissions.authorise(self._action, options)
        if permit.is_request:
            proposal = proposer.propose_request(permit.action, permit.added or NOTHING_ADDED, permit.past_scene)
        else:
            proposal = propose_action(proposer, permit.action, permit.placement, permit.added)
        if isinstance(permit.action, Undo):
            permissions.check_effects_of_undo(proposal)
        proposal, _ = recorder.sign(proposal, options)
        timeline.append(proposal.entry, proposal.after)
        if options.public:
            TableReport(timeline, proposal).check_that_a_player_sees_it()
        return proposal

    def _as_storyteller(self, recorder: Recorder) -> Outcome:
        """Decide a Storyteller's action, and append it unless it needs confirming."""
        chronicle, action, options = self._chronicle, self._action, self._options
        token = self._trial.token(chronicle.timeline.stream.seal)
        several = multi_entry.MultiEntry(recorder, self._trial, options, token, careful=self._careful)
        if isinstance(action, Approve | Decline) and action.entry is None:
            return several.answer_requests(action)
        if isinstance(action, Scene) and action.wake:
            return several.end_scene_and_wake(action)
        if isinstance(action, Night) and options.scene:
            return several.move_scene_to_next_night(action)

        # A deep correction takes seconds to decide, so confirming a preview reuses the preview's proposal.
        proposal = chronicle.previewed.get(token) or recorder.decide(action, options, self._trial.dice)
        chronicle.previewed = {token: proposal}
        if isinstance(action, Undo) and action.bare:
            # A retry must undo the same entry, and not one that another writer has recorded meanwhile.
            self._action = proposal.entry.action
        outcome = self._append_if_confirmed(recorder, proposal, token)
        if not options.dry_run:
            chronicle.previewed = {}
        return outcome

    def _append_if_confirmed(self, recorder: Recorder, proposal: Proposal, token: str) -> Outcome:
        """Append a Storyteller's proposal in a trial, which rolls it back if it is a dry run or needs confirming."""
        options = self._options
        tap_question = confirmation.tap_question(self._action, options, proposal) if self._careful else ""

        def work() -> TrialResult[Outcome]:
            appended = recorder.append(proposal, options, token, tap_question=tap_question, bare_undo=self._bare_undo)
            return TrialResult(multi_entry.with_advice_to_wake(recorder.timeline, appended), token, appended.questions)

        return self._trial.run(recorder.storage, work, lambda outcome: without_dice([outcome])[0], needs_confirmation)
