"""The one way in: check an action, authorise it, decide it, ask if need be, and append it."""

from __future__ import annotations

import getpass
import os
import random
import time
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from vitae_ledger.answers import NeedsConfirmation, Outcome
from vitae_ledger.commands.catalogue import CATALOGUE
from vitae_ledger.commands.options import TIME_FORMAT, Options, check_author
from vitae_ledger.ledger.corrections.making import waiting
from vitae_ledger.ledger.corrections.making.placing import Placing
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.corrections.making.recorder import Recorder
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
from vitae_ledger.recording import confirmation, disclosure, idempotency, privacy, requests
from vitae_ledger.recording.outcome import outcome_of
from vitae_ledger.recording.telling import Telling
from vitae_ledger.visibility.viewer import Identity, Viewer

if TYPE_CHECKING:
    from vitae_ledger.queries.cache import Readers


@cache
def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "storyteller"


class Submission:
    """What only players need is imported late, since it reads the projections."""

    _viewer: Viewer
    _appended: Proposal | None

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

    def submit(self, readers: Callable[[], Readers]) -> Outcome:
        if isinstance(self._action, Init):
            raise Refusal("The chronicle has already begun.", "already_begun")
        done = self._chronicle.storage.atomically(lambda: self._attempt(readers))
        if isinstance(done, Outcome):
            return done
        from vitae_ledger.recording.players_outcome import players_outcome

        return players_outcome(readers(), self._viewer, self._chronicle.history, done, self._appended)

    def begin(self, action: Init, opening: State) -> Outcome:
        self._viewer = self._identity.among(Group())
        return self._recorded(self._recorder(self._dice).begin(action, opening), "")

    def _attempt(self, readers: Callable[[], Readers]) -> Outcome | int:
        """A player is told only once the entry is saved, so for them it gives its number."""
        chronicle, key = self._chronicle, self._options.key
        self._viewer, self._appended = self._identity.among(chronicle.history.present().group), None
        # With the role, so that a former Storyteller's key does not bring back a Storyteller's outcome.
        wish = f"{self._wish}/{self._viewer.role}"
        if key and (first := idempotency.first_outcome(chronicle, self._person, key, wish)):
            return first
        done = self._as_a_storyteller(readers) if self._viewer.sees_everything else self._as_a_player(readers())
        if key and not self._options.dry_run:
            idempotency.keep_outcome(chronicle, self._person, key, wish, done)
        return done

    def _as_a_player(self, readers: Readers) -> int:
        from vitae_ledger.recording.permissions import Permissions

        with readers.sharing(self._viewer) as reader:
            unsigned = Permissions(reader, self._recorder(self._players_dice)).propose(self._action, self._options)
        self._appended, _ = self._signed(unsigned)
        self._chronicle.history.append(self._appended.entry, self._appended.after)
        if self._options.public:
            Telling.of(self._chronicle.history, self._appended).check_that_someone_gets_it()
        return self._appended.entry.number

    def _as_a_storyteller(self, readers: Callable[[], Readers]) -> Outcome:
        chronicle = self._chronicle
        token = confirmation.token(self._wish, chronicle.history.stream.seal, self._dice)
        if isinstance(self._action, Approve | Decline) and self._action.entry is None:
            return self._each_request(self._action, token, readers)
        unsigned = chronicle.previewed.get(token) or self._propose()
        chronicle.previewed = {token: unsigned}
        outcome = self._recorded(unsigned, token)
        if not self._options.dry_run:
            chronicle.previewed = {}
        return outcome

    def _each_request(self, action: Approve | Decline, token: str, readers: Callable[[], Readers]) -> Outcome:
        history, done, refused = self._chronicle.history, [], {}
        head = history.head
        for number in requests.chosen(history, action):
            one = replace(action, entry=number, entries=(), all=False)
            options = replace(
                self._options, yes=True, dry_run=False, confirmed=None, key=None, seed=f"{self._dice}/{number}"
            )
            try:
                done.append(Submission(self._chronicle, self._identity, one, options).submit(readers))
            except Refusal as refusal:
                refused[number] = refusal
        outcome = requests.together(action, done, refused, token)
        questions = [
            *confirmation.about_later_entries(outcome),
            *(("grave_request", text) for text in outcome.questions),
        ]
        return self._once_agreed(outcome, questions, head)

    def _recorded(self, unsigned: Proposal, token: str) -> Outcome:
        """The entry is appended so that it can be read as the table will. If it is refused, the transaction ends."""
        history, options = self._chronicle.history, self._options
        proposal, caught = self._signed(unsigned)
        proposal = replace(proposal, asked=[*proposal.asked, *privacy.gives_itself_away(proposal)])
        entry, outcome = proposal.entry, outcome_of(proposal, token, in_full=options.dry_run)
        questions = confirmation.questions(history, proposal, outcome, bare_undo=self._bare_undo)
        shown = disclosure.preview(history, entry, in_full=options.dry_run) if isinstance(entry.action, Reveal) else []
        history.append(entry, proposal.after)
        telling = Telling.of(history, proposal)
        withheld = bool(set(caught) - {"formerly"}) and telling.would_be_seen(
            privacy.without_the_net(entry, caught, options)
        )
        if options.public and not withheld:
            telling.check_that_someone_gets_it()
        outcome = replace(
            outcome,
            consequences=[*outcome.consequences, *shown],
            private=telling.is_private,
            withheld=withheld,
            told=telling.told,
            visibility=[*privacy.what_players_will_see(proposal), *telling.in_words(proposal)],
            questions=[text for code, text in questions if code != "changes_later_entries"],
        )
        return self._once_agreed(outcome, questions, entry.number - 1)

    def _once_agreed(self, outcome: Outcome, questions: list[tuple[str, str]], head: int) -> Outcome:
        """`head` is where the chronicle stood before."""
        options = self._options
        if options.dry_run:
            self._chronicle.history.roll_back(head)
        elif not options.yes and options.confirmed != outcome.token:
            asked = [confirmation.why_it_lapsed(self._wish, options.confirmed)] if options.confirmed else []
            if asked := asked + questions:
                raise NeedsConfirmation(" ".join(text for _, text in asked), asked[0][0], outcome)
        return outcome

    def _propose(self) -> Proposal:
        action, history, recorder = self._action, self._chronicle.history, self._recorder(self._dice)
        if isinstance(action, Decline):
            return requests.decline(history, recorder, action)
        if isinstance(action, Approve):
            return requests.approve(history, recorder, action)
        if (number := self._options.replace) is not None and history.entry(number).request:
            return requests.approve(history, recorder, Approve(number), action, same_dice=self._options.same_dice)
        if isinstance(action, Disclosure):
            return recorder.propose(action, Placing(), Added(spans=disclosure.spans(history, action)))
        if isinstance(action, Undo) and action.entry is not None:
            requests.check_undo(history, action.entry)
        proposal = recorder.propose(action, self._options.placing)
        if isinstance(action, Undo) and action.bare:
            # If it must be tried again, it must not move on to what someone else recorded in the meantime.
            self._action = proposal.entry.action
        return proposal

    def _recorder(self, seed: str) -> Recorder:
        dice, chronicle = random.Random(seed), self._chronicle

        def throw(pool: int) -> tuple[int, ...]:
            return tuple(dice.choices(range(1, 11), k=pool))

        return Recorder(chronicle.history, throw, chronicle.progress, self._viewer.seat)

    def _signed(self, proposal: Proposal) -> tuple[Proposal, list[str]]:
        """With the texts that the safety net has caught."""
        options, viewer = self._options, self._viewer
        unnamed = _login_name() if viewer.sees_everything else "a player"
        entry = replace(
            proposal.entry,
            recorded_at=time.strftime(TIME_FORMAT, time.gmtime()),
            author=viewer.seat or (unnamed if options.author is None else options.author),
            note=options.note,
            reason=options.reason,
            via=self._chronicle.via,
            pending=waiting.pending_after(self._chronicle.history, proposal.entry, proposal.after, proposal.moved),
        )
        if entry.pending:
            entry.pending.apply(proposal.after)
        entry, caught = privacy.settled(replace(proposal, entry=entry), options, viewer)
        return replace(proposal, entry=entry), caught
