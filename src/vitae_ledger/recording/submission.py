"""The one way in: check an action, authorise it, decide it, ask if need be, and append it."""

import getpass
import os
import random
import time
from functools import cache

from msgspec.structs import replace

from vitae_ledger.commands.catalogue import CATALOGUE
from vitae_ledger.ledger.corrections.recorder import Placing, Proposal, Recorder
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import ACTIONS
from vitae_ledger.ledger.limits import checked
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.people.table import Init
from vitae_ledger.ledger.rules.reviews import Approve, Decline, Disclosure, Reveal, Undo
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import Group, State
from vitae_ledger.open_chronicle import OpenChronicle
from vitae_ledger.options import TIME_FORMAT, Options, check_author
from vitae_ledger.outcome import NeedsConfirmation, Outcome, outcome_of
from vitae_ledger.recording import confirmation, privacy, requests
from vitae_ledger.recording import idempotency as resending
from vitae_ledger.visibility.viewer import Identity, Viewer


@cache
def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "storyteller"


class Submission:
    """What only seats and reveals need is imported late, since it reads the projections."""

    def __init__(self, chronicle: OpenChronicle, identity: Identity, action: Action, options: Options) -> None:
        if type(action) not in ACTIONS:
            raise BadInput(f"{type(action).__name__} is no action that a chronicle can record.", "not_an_action")
        action, options = checked(action, type(action)), checked(options, Options)
        options.check(CATALOGUE[action.command])
        check_author(identity.seat or None, options.author)
        self._action, self._options = privacy.with_secrecy_as_a_trait(action, options)
        self._action.check()
        self._chronicle, self._identity = chronicle, identity
        self._person = "the table" if identity.table else f"seat {fold(identity.seat)}"
        self._wish = confirmation.fingerprint(self._action, self._options, self._person)
        self._dice = confirmation.dice_for(self._wish, self._options)
        # A player has no say in their dice.
        self._players_dice = os.urandom(16).hex()
        self._bare_undo = type(action) is Undo and action.bare

    def submit(self) -> Outcome:
        if isinstance(self._action, Init):
            raise Refusal("The chronicle has already begun.", "already_begun")
        return self._chronicle.storage.atomically(self._attempt)

    def begin(self, action: Init, opening: State) -> Outcome:
        proposal, _ = self._signed(self._recorder(self._dice).begin(action, opening), self._identity.among(Group()))
        if not self._options.dry_run:
            self._chronicle.history.append(proposal.entry, proposal.after)
        return outcome_of(proposal, "")

    def _attempt(self) -> Outcome:
        chronicle, key = self._chronicle, self._options.key
        viewer = self._identity.among(chronicle.history.present().group)
        # With the role, so that a former Storyteller's key does not bring back a Storyteller's outcome.
        wish = f"{self._wish}/{viewer.role}"
        if key and (first := resending.first_outcome(chronicle, self._person, key, wish)):
            return first
        outcome = self._as_a_storyteller(viewer) if viewer.sees_everything else self._as_a_player(viewer)
        if key and not self._options.dry_run:
            resending.keep_outcome(chronicle, self._person, key, wish, outcome)
        return outcome

    def _as_a_player(self, viewer: Viewer) -> Outcome:
        from vitae_ledger.reading.players_sight import PlayersSight
        from vitae_ledger.reading.sources import Sources
        from vitae_ledger.recording.permissions import Permissions
        from vitae_ledger.recording.players_outcome import players_outcome

        permissions = Permissions(PlayersSight(Sources(self._chronicle), viewer), self._recorder(self._players_dice))
        proposal, _ = self._signed(permissions.propose(self._action, self._options), viewer)
        self._chronicle.history.append(proposal.entry, proposal.after)
        return players_outcome(PlayersSight(Sources(self._chronicle), viewer), proposal)

    def _as_a_storyteller(self, viewer: Viewer) -> Outcome:
        chronicle, options = self._chronicle, self._options
        token = confirmation.token(self._wish, chronicle.history.stream.seal, self._dice)
        unsigned, shown = chronicle.previewed.get(token) or self._propose()
        chronicle.previewed = {token: (unsigned, shown)}
        proposal, withheld = self._signed(unsigned, viewer)
        outcome = outcome_of(proposal, token, in_full=options.dry_run)
        outcome = replace(
            outcome,
            consequences=[*outcome.consequences, *shown],
            private=privacy.is_private(proposal, chronicle.history),
            withheld=withheld,
            visibility=privacy.what_players_will_see(proposal),
        )
        if proposal.entry.approves:
            approval = f"approves request #{proposal.entry.approves}, from {proposal.entry.requested_by}"
            outcome = replace(outcome, details=[*outcome.details, approval])
        questions = confirmation.questions(chronicle, proposal, outcome, bare_undo=self._bare_undo)
        outcome = replace(outcome, questions=[text for code, text in questions if code != "changes_later_entries"])
        if options.dry_run:
            return outcome
        if not options.yes and options.confirmed != token:
            asked = [confirmation.why_it_lapsed(self._wish, options.confirmed)] if options.confirmed else []
            if asked := asked + questions:
                raise NeedsConfirmation(" ".join(text for _, text in asked), asked[0][0], outcome)
        chronicle.previewed = {}
        chronicle.history.append(proposal.entry, proposal.after)
        return outcome

    def _propose(self) -> tuple[Proposal, list[str]]:
        """With what a reveal would show."""
        action, recorder = self._action, self._recorder(self._dice)
        if isinstance(action, Approve | Decline):
            return requests.settle(self._chronicle.history, recorder, action), []
        if isinstance(action, Disclosure):
            from vitae_ledger.reading.sources import Sources
            from vitae_ledger.recording.disclosure import Disclosing

            disclosing = Disclosing(Sources(self._chronicle), action)
            shown = disclosing.preview(in_full=self._options.dry_run) if isinstance(action, Reveal) else []
            return recorder.propose(action, Placing(), Added(spans=disclosing.spans)), shown
        if isinstance(action, Undo) and action.entry is not None:
            requests.check_undo(self._chronicle.history, action.entry)
        proposal = recorder.propose(action, self._options.placing)
        if isinstance(action, Undo) and action.bare:
            # If it must be tried again, it must not move on to what someone else recorded in the meantime.
            self._action = proposal.entry.action
        return proposal, []

    def _recorder(self, seed: str) -> Recorder:
        dice, chronicle = random.Random(seed), self._chronicle
        return Recorder(chronicle.history, lambda pool: tuple(dice.choices(range(1, 11), k=pool)), chronicle.progress)

    def _signed(self, proposal: Proposal, viewer: Viewer) -> tuple[Proposal, bool]:
        """With whether the safety net withheld any of its text."""
        options = self._options
        unnamed = _login_name() if viewer.sees_everything else "a player"
        entry = replace(
            proposal.entry,
            recorded_at=time.strftime(TIME_FORMAT, time.gmtime()),
            author=viewer.seat or (unnamed if options.author is None else options.author),
            seat=viewer.seat,
            note=options.note,
            reason=options.reason,
            via=self._chronicle.via,
        )
        entry, withheld = privacy.settled(replace(proposal, entry=entry), options, viewer)
        return replace(proposal, entry=entry), withheld
