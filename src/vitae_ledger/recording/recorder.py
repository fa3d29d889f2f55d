"""The steps of recording one entry: deciding it, signing it, and appending it with a Storyteller's outcome."""

import getpass
import random
import time
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from vitae_ledger.answers import Outcome
from vitae_ledger.answers.sentences import as_kind
from vitae_ledger.ledger.corrections import waiting
from vitae_ledger.ledger.corrections.dispatch import propose_action
from vitae_ledger.ledger.corrections.proposal import Proposal
from vitae_ledger.ledger.corrections.proposer import Proposer
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.reviews import Approve, Decline, Disclosure, Undo
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.recording import confirmation, disclosure, privacy, requests
from vitae_ledger.recording.options import TIME_FORMAT, Options
from vitae_ledger.recording.outcome import outcome_of
from vitae_ledger.recording.privacy import NOTHING_INHERITED, InheritedPrivacy
from vitae_ledger.recording.table_report import TableReport
from vitae_ledger.recording.trial import Questions, question_sentences
from vitae_ledger.storage.open_chronicle import OpenChronicle
from vitae_ledger.visibility.viewer import Viewer


@cache
def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "storyteller"


class AppendedEntry(NamedTuple):
    """An entry that is appended but not yet saved, with a Storyteller's outcome and the questions to confirm."""

    proposal: Proposal
    outcome: Outcome
    questions: Questions


class Recorder:
    """Makes and appends entries on behalf of one viewer, inside the caller's transaction. It checks no permissions."""

    def __init__(self, chronicle: OpenChronicle, viewer: Viewer) -> None:
        self._chronicle, self.viewer = chronicle, viewer
        self.storage, self.timeline = chronicle.ledger, chronicle.timeline

    def proposer(self, seed: str) -> Proposer:
        """Return a proposer for the next entry, whose dice are fixed by `seed`."""
        dice = random.Random(seed)

        def throw(pool: int) -> tuple[int, ...]:
            return tuple(dice.choices(range(1, 11), k=pool))

        return Proposer(self.timeline, throw, self._chronicle.progress, self.viewer.seat)

    def decide(self, action: Action, options: Options, seed: str) -> Proposal:
        """Decide a Storyteller's action, and return the unsigned proposal."""
        timeline, proposer = self.timeline, self.proposer(seed)
        if isinstance(action, Decline):
            return requests.decline(proposer, action)
        if isinstance(action, Approve):
            return requests.approve(proposer, action)
        if options.replace is not None and timeline.entry(options.replace).request:
            approval = Approve(options.replace, now=options.now)
            return requests.approve(proposer, approval, action, same_dice=options.same_dice)
        if options.now:
            raise Refusal(f"#{options.replace} is no request.", "not_a_request", "Leave out {now}.")
        if isinstance(action, Disclosure):
            return propose_action(proposer, action, added=Added(spans=disclosure.spans(timeline, action)))
        if isinstance(action, Undo) and action.entry is not None:
            requests.check_undo(timeline, action.entry)
        return propose_action(proposer, action, options.placement)

    def sign(
        self, proposal: Proposal, options: Options, inherited: InheritedPrivacy = NOTHING_INHERITED
    ) -> tuple[Proposal, list[str]]:
        """Complete a proposal's entry with its time, author, notes, effect on waiting requests, and privacy.

        Also returns the names of the texts that the safety net made private, since they mention a secret character.
        """
        timeline, viewer = self.timeline, self.viewer
        default_author = _login_name() if viewer.sees_everything else "a player"
        entry = replace(
            proposal.entry,
            recorded_at=time.strftime(TIME_FORMAT, time.gmtime()),
            author=viewer.seat or (default_author if options.author is None else options.author),
            note=options.note,
            reason=options.reason,
            via=self._chronicle.via,
            pending=waiting.pending_after(timeline, proposal.entry, proposal.after, proposal.moved),
            secrets=privacy.secrets_of_the_past(timeline, proposal),
        )
        if entry.pending:
            entry.pending.apply(proposal.after)
        if entry.secrets:
            entry.secrets.apply(proposal.after)
        entry, caught = privacy.settle(replace(proposal, entry=entry), options, viewer, inherited)
        return replace(proposal, entry=entry), caught

    def append(
        self,
        unsigned: Proposal,
        options: Options,
        token: str = "",
        *,
        inherited: InheritedPrivacy = NOTHING_INHERITED,
        tap_question: str = "",
        bare_undo: bool = False,
    ) -> AppendedEntry:
        """Sign and append a Storyteller's proposal, and return its outcome and the questions that it raises.

        Even an entry that is only previewed is appended, so that it can be read as the players will read it. The
        caller's trial then rolls it back. A `tap_question` is asked instead of all the other questions.
        """
        timeline = self.timeline
        proposal, caught = self.sign(unsigned, options, inherited)
        proposal = replace(proposal, asked=[*proposal.asked, *privacy.diablerie_questions(proposal)])
        outcome = outcome_of(proposal, token, in_full=options.dry_run or bool(tap_question))

        # These compare the proposal with the chronicle as it is, so they come before the append.
        questions = confirmation.questions(timeline, proposal, outcome, bare_undo=bare_undo)
        if tap_question and options.dry_run:
            questions = confirmation.with_tap_question(questions, tap_question)
        if disclosed := disclosure.preview(timeline, proposal, in_full=options.dry_run):
            questions.append(disclosure.question(proposal.entry))

        timeline.append(proposal.entry, proposal.after)

        questions += confirmation.about_titles(timeline, proposal)
        report = TableReport(timeline, proposal)
        # `withheld` reports typed text that the safety net kept from a player. A former name is not typed.
        withheld = bool(set(caught) - {"formerly"}) and report.would_be_seen(
            privacy.without_the_safety_net(proposal.entry, caught, options)
        )
        if options.public and not withheld:
            report.check_that_a_player_sees_it()
        outcome = replace(
            outcome,
            sentences=[
                *outcome.sentences,
                *disclosed,
                *as_kind("secrecy", [*privacy.secrecy_changes(proposal), *privacy.what_players_will_see(proposal)]),
                *report.sentences(),
                *question_sentences([one for one in questions if one[0] != "changes_later_entries"]),
            ],
            private=report.is_private,
            partly=report.is_partly_private(),
            withheld=withheld,
            revealable=report.is_revealable(),
            told=report.told,
        )
        return AppendedEntry(proposal, outcome, [("tapped", tap_question)] if tap_question else questions)
