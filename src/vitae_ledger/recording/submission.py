"""The one way in: check an action, authorise it, decide it, ask if need be, and append it."""

from __future__ import annotations

import getpass
import os
import random
import time
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from vitae_ledger.answers import NeedsConfirmation, Outcome
from vitae_ledger.answers.sentences import Sentence, as_kind
from vitae_ledger.ledger.catalogue.actions import CATALOGUE
from vitae_ledger.ledger.corrections.making import waiting
from vitae_ledger.ledger.corrections.making.placing import Placing
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.corrections.making.recorder import Recorder
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import ACTIONS
from vitae_ledger.ledger.limits import checked
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.prose import count, each
from vitae_ledger.ledger.remedies import Advice
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.fights.scenes import Scene
from vitae_ledger.ledger.rules.people.table import Init
from vitae_ledger.ledger.rules.reviews import Approve, Decline, Disclosure, Undo
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import Group, State
from vitae_ledger.ledger.rules.time.dusk import Night
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.recording import confirmation, disclosure, idempotency, privacy, requests, scene_ends, secrets
from vitae_ledger.recording.options import TIME_FORMAT, Options, check_author
from vitae_ledger.recording.outcome import outcome_of
from vitae_ledger.recording.steps import Recorded, Steps
from vitae_ledger.recording.telling import Telling
from vitae_ledger.recording.trial import NOT_YET, Trial, Tried, asked, dice_decide, fingerprint, tried, without_dice
from vitae_ledger.storage.open_chronicle import OpenChronicle
from vitae_ledger.visibility.viewer import Identity, Viewer

if TYPE_CHECKING:
    from vitae_ledger.redacted.asking import Readers

A = TypeVar("A", bound=Action)


@cache
def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "storyteller"


def _asking(cause: str, code: str, token: str, preview: Outcome) -> NeedsConfirmation:
    return NeedsConfirmation(cause, code, preview)


class Submission:
    """What only players need is imported late, since it reads the projections."""

    _viewer: Viewer
    _appended: Proposal | None
    _marks = privacy.NO_MARKS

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
        self._chronicle, self._identity, self._careful = chronicle, identity, careful and not options.confirmed
        self._person = "the table" if identity.table else f"seat {fold(identity.seat)}"
        self._wish = fingerprint(self._action, self._options, self._person)
        self._trial = Trial(self._wish, self._options)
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

        return players_outcome(readers(), self._viewer, self._chronicle.timeline, done, self._appended)

    def begin(self, action: Init, opening: State) -> Outcome:
        self._viewer = self._identity.among(Group())
        return self._once_agreed(self._recorder(self._trial.dice).begin(action, opening), "")

    def _attempt(self, readers: Callable[[], Readers]) -> Outcome | int:
        """A player is told only once the entry is saved, so for them it gives its number."""
        chronicle, key = self._chronicle, self._options.key
        self._viewer, self._appended = self._identity.among(chronicle.timeline.present().group), None
        # With the role, so that a former Storyteller's key does not bring back a Storyteller's outcome.
        wish = f"{self._wish}/{self._viewer.role}"
        if key and (first := idempotency.first_outcome(chronicle, self._person, key, wish)):
            return first
        done = self._as_a_storyteller() if self._viewer.sees_everything else self._as_a_player(readers())
        if key and not self._options.dry_run:
            idempotency.keep_outcome(chronicle, self._person, key, wish, done)
        return done

    def _as_a_player(self, readers: Readers) -> int:
        from vitae_ledger.recording.permissions import Permissions

        permissions = Permissions(readers.sharing(self._viewer), self._recorder(self._players_dice))
        unsigned = permissions.propose(self._action, self._options)
        self._appended, _ = self._signed(unsigned)
        self._chronicle.timeline.append(self._appended.entry, self._appended.after)
        if self._options.public:
            Telling(self._chronicle.timeline, self._appended).check_that_someone_gets_it()
        return self._appended.entry.number

    def _as_a_storyteller(self) -> Outcome:
        chronicle = self._chronicle
        token = self._trial.token(chronicle.timeline.stream.seal)
        if isinstance(self._action, Approve | Decline) and self._action.entry is None:
            return self._each_request(self._action, token)
        if isinstance(self._action, Scene) and self._action.wake:
            return self._scene_end(scene_ends.end_and_wake, self._action, token)
        if isinstance(self._action, Night) and self._options.scene:
            return self._scene_end(scene_ends.next_night, self._action, token)
        unsigned = chronicle.previewed.get(token) or self._propose()
        chronicle.previewed = {token: unsigned}
        outcome = self._once_agreed(unsigned, token)
        if not self._options.dry_run:
            chronicle.previewed = {}
        return outcome

    def _steps(self) -> Steps:
        def record(action: Action, options: Options, marks: privacy.Marks) -> Recorded:
            step = Submission(self._chronicle, self._identity, action, options)
            step._viewer, step._marks = self._viewer, marks
            return step._recorded(step._propose(), "")

        return Steps(record, self._trial)

    def _each_request(self, action: Approve | Decline, token: str) -> Outcome:
        storage, options = self._chronicle.storage, self._options
        chosen = requests.chosen(self._chronicle.timeline, action)
        # The requests that have gone into a turn that is over, in any try.
        late = set[int]()

        def settle(numbers: list[int]) -> Tried[Outcome]:
            left = requests.settle_each(steps := self._steps(), action, options, numbers)
            late.update(step.proposal.entry.approves for step in steps.done if step.proposal.own_turn)
            way = "approved" if isinstance(action, Approve) else "declined"
            title = Sentence("headline", f"{count(len(steps.done), 'request')} {way}")
            done = Tried(Outcome(0, action.command, [title]), token, [])
            if steps.done:
                done = steps.together(action.command, title, token, in_full=options.dry_run)
            sentences = [*done.result.sentences, *left.values()]
            return replace(done, result=replace(done.result, sentences=sentences, left=sorted(left), token=token))

        def work() -> Tried[Outcome]:
            if not (outcome := (done := settle(chosen)).result).entries:
                raise Refusal(" ".join(outcome.details), "all_refused", left=outcome.left)
            always = self._careful and isinstance(action, Approve)
            return replace(done, questions=[("tapped", NOT_YET)]) if always else done

        def preview(outcome: Outcome) -> Outcome:
            """The others are tried again without those for which the ledger threw dice."""
            shown, rolled = outcome, list[int]()
            while shown.rolled:
                rolled += shown.rolled
                shown = tried(storage, partial(settle, [one for one in chosen if one not in rolled])).result
            verb = "Approve" if isinstance(action, Approve) else "Decline"
            # Not those of the first try, whose number would tell whether its dice had stopped a later one.
            asked_for = count(len(shown.entries) + len(rolled), "request")
            title = f"{verb} {asked_for}{' tonight' if getattr(action, 'now', False) else ''}"
            # The approvals have no numbers yet, and would get others once those with dice are among them.
            sentences = [
                Sentence("headline", title),
                *(replace(one, entry=0) for one in shown.sentences[1:] if one.kind != "roll"),
            ]
            rolled.sort(key=chosen.index)
            sentences += [dice_decide(rolled)] if rolled else []
            sentences += requests.in_their_own_turns([number for number in rolled if number in late])
            same = {key: getattr(outcome, key) for key in ("entry", "date", "private")}
            return replace(shown, sentences=sentences, rolled=rolled, **same)

        return self._trial.run(storage, work, preview, _asking)

    def _scene_end(self, plan: Callable[[Timeline, Steps, A, Options], Sentence], action: A, token: str) -> Outcome:
        def work() -> Tried[Outcome]:
            headline = plan(self._chronicle.timeline, steps := self._steps(), action, self._options)
            done = steps.together(action.command, headline, token, in_full=self._options.dry_run)
            ending = steps.done[0].outcome
            if not steps.done[1:]:
                done = replace(done, result=replace(done.result, sentences=[headline, *ending.sentences[1:]]))
            if isinstance(action, Night):
                # The second step shows its cast on the scene's night, and the first what comes of it tonight.
                done = replace(done, result=replace(done.result, characters=ending.characters, before=ending.before))
            return replace(done, questions=[("tapped", NOT_YET)]) if self._careful else done

        return self._trial.run(self._chronicle.storage, work, lambda outcome: outcome, _asking)

    def _once_agreed(self, unsigned: Proposal, token: str) -> Outcome:
        def work() -> Tried[Outcome]:
            proposal, outcome, questions = self._recorded(unsigned, token)
            if sleepers := list(map(proposal.name, scene_ends.risings(self._chronicle.timeline, proposal))):
                waking = Advice(f"To have {each(sleepers)} roused on the night when they may rise:", "add {wake}.")
                outcome = replace(outcome, may_rise=sleepers, advice=[waking, *outcome.advice])
            return Tried(outcome, token, questions)

        return self._trial.run(self._chronicle.storage, work, lambda outcome: without_dice([outcome])[0], _asking)

    def _recorded(self, unsigned: Proposal, token: str) -> Recorded:
        """The entry is appended so that it can be read as the table will."""
        timeline, options = self._chronicle.timeline, self._options
        proposal, caught = self._signed(unsigned)
        proposal = replace(proposal, asked=[*proposal.asked, *privacy.gives_itself_away(proposal)])
        entry, outcome = proposal.entry, outcome_of(proposal, token, in_full=options.dry_run)
        if stray := self._careful and confirmation.before_a_tap(self._action, options, proposal, outcome):
            outcome = outcome_of(proposal, token, in_full=True)
        questions = confirmation.questions(timeline, proposal, outcome, bare_undo=self._bare_undo)
        if stray and options.dry_run:
            # It names every fight that ends, with those of the side scenes.
            questions = [*(one for one in questions if one[0] != "side_fight"), ("tapped", stray)]
        if shown := disclosure.preview(timeline, proposal, in_full=options.dry_run):
            questions.append(disclosure.question(entry))
        timeline.append(entry, proposal.after)
        questions += confirmation.about_titles(timeline, proposal)
        telling = Telling(timeline, proposal)
        withheld = bool(set(caught) - {"formerly"}) and telling.would_be_seen(
            privacy.without_the_net(entry, caught, options)
        )
        if options.public and not withheld:
            telling.check_that_someone_gets_it()
        outcome = replace(
            outcome,
            sentences=[
                *outcome.sentences,
                *shown,
                *as_kind("secrecy", [*secrets.changes_in_words(proposal), *privacy.what_players_will_see(proposal)]),
                *telling.in_words(),
                *asked([question for question in questions if question[0] != "changes_later_entries"]),
            ],
            private=telling.is_private,
            partly=telling.is_partly_private(),
            withheld=withheld,
            revealable=telling.is_worth_revealing(),
            told=telling.told,
        )
        return Recorded(proposal, outcome, [("tapped", stray)] if stray else questions)

    def _propose(self) -> Proposal:
        action, timeline, recorder = self._action, self._chronicle.timeline, self._recorder(self._trial.dice)
        if isinstance(action, Decline):
            return requests.decline(timeline, recorder, action)
        if isinstance(action, Approve):
            return requests.approve(timeline, recorder, action)
        if (number := self._options.replace) is not None and timeline.entry(number).request:
            approval = Approve(number, now=self._options.now)
            return requests.approve(timeline, recorder, approval, action, same_dice=self._options.same_dice)
        if self._options.now:
            raise Refusal(f"#{number} is no request.", "not_a_request", "Leave out {now}.")
        if isinstance(action, Disclosure):
            return recorder.propose(action, Placing(), Added(spans=disclosure.spans(timeline, action)))
        if isinstance(action, Undo) and action.entry is not None:
            requests.check_undo(timeline, action.entry)
        proposal = recorder.propose(action, self._options.placing)
        if isinstance(action, Undo) and action.bare:
            # If it must be tried again, it must not move on to what someone else recorded in the meantime.
            self._action = proposal.entry.action
        return proposal

    def _recorder(self, seed: str) -> Recorder:
        dice, chronicle = random.Random(seed), self._chronicle

        def throw(pool: int) -> tuple[int, ...]:
            return tuple(dice.choices(range(1, 11), k=pool))

        return Recorder(chronicle.timeline, throw, chronicle.progress, self._viewer.seat)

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
            pending=waiting.pending_after(self._chronicle.timeline, proposal.entry, proposal.after, proposal.moved),
            secrets=secrets.begun_in_the_past(self._chronicle.timeline, proposal),
        )
        if entry.pending:
            entry.pending.apply(proposal.after)
        if entry.secrets:
            entry.secrets.apply(proposal.after)
        entry, caught = privacy.settled(replace(proposal, entry=entry), options, viewer, self._marks)
        return replace(proposal, entry=entry), caught
