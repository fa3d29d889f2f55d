"""Trials: record some entries in a transaction, and roll them back with a preview unless they are confirmed."""

import os
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Generic, Protocol, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.answers import NeedsConfirmation, Outcome
from vitae_ledger.answers.sentences import Sentence, of_kind
from vitae_ledger.ledger.errors import Unconfirmed
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.recording.options import Options
from vitae_ledger.wording.dates import dates_in

T = TypeVar("T")
# The reasons to ask for confirmation, each as its code and its text.
Questions = list[tuple[str, str]]
# Makes the error that asks for confirmation, from its message, its code, the token and the preview.
ErrorFactory = Callable[[str, str, str, T], Unconfirmed]
_MOST_NAMED = 8
NOT_YET = "Nothing is recorded until you go ahead."


class SupportsTransactions(Protocol):
    """Anything that can run work in a transaction, such as a ledger or a handle."""

    def atomically(self, work: Callable[[], T]) -> T: ...


class TrialResult(Struct, Generic[T], frozen=True):
    """What a trial's work returns: its answer, the token that confirms it, and the reasons to ask first."""

    result: T
    # Empty if nothing new was recorded, so that there is nothing to confirm.
    token: str
    questions: Questions


class _RollBack(Exception):
    """Raised to roll a transaction back. Its one argument is the work's result."""


def fingerprint(action: Action, options: Options, seat: str) -> str:
    """Return a hash of an action, its options and its sender, which is the same however it is confirmed or sent."""
    essential = replace(options, yes=False, confirmed=None, dry_run=False, seed=None, key=None)
    return sha256(msgspec.json.encode((action, essential, seat), order="deterministic")).hexdigest()[:32]


class Trial:
    """One try at recording something that may need confirming. `options` say what has been confirmed."""

    def __init__(self, fingerprint: str, options: Options) -> None:
        self._fingerprint, self._options = fingerprint, options
        previewed, _, rest = (options.confirmed or "").partition("/")
        self._was_previewed = previewed == fingerprint
        # The seed of the dice. A retry and a confirmation both reuse it, so that neither throws the dice again.
        self.dice = rest.partition("/")[2] if self._was_previewed else options.seed or os.urandom(16).hex()

    def token(self, seal: str) -> str:
        """Return the token that confirms this submission with these dice, while the chronicle has this `seal`."""
        return f"{self._fingerprint}/{seal}/{self.dice}"

    def dice_of_step(self, number: int) -> str:
        """Return the seed for the dice of one of several steps."""
        return f"{self.dice}/{number}"

    def step(self, number: int, options: Options, key: str) -> Options:
        """Return the options with which to submit one of several steps, so that it asks no question of its own."""
        return replace(options, yes=True, confirmed=None, seed=self.dice_of_step(number), key=key)

    def run(
        self,
        within: SupportsTransactions,
        work: Callable[[], TrialResult[T]],
        preview: Callable[[T], T],
        make_error: ErrorFactory[T],
    ) -> T:
        """Run `work` in a transaction, and return its result if that is confirmed or needs no confirming.

        Otherwise the transaction is rolled back. A dry run then returns the `preview` of the result, and any other run
        raises the error from `make_error`, which carries that preview.
        """
        done, is_kept = _run_and_keep_if(within, work, self._is_confirmed)
        if is_kept:
            return done.result
        if self._options.dry_run:
            return preview(done.result)
        reasons = [*self._token_problems(), *done.questions]
        error = make_error(" ".join(text for _, text in reasons), reasons[0][0], done.token, preview(done.result))
        error.reasons = reasons
        raise error

    def _is_confirmed(self, done: TrialResult[T]) -> bool:
        options = self._options
        has_consent = options.confirmed == done.token if options.confirmed else not done.questions
        return not options.dry_run and (options.yes or has_consent or not done.token)

    def _token_problems(self) -> Questions:
        """Return the reason why the token in the options does not confirm this run. With no token there is none."""
        if self._was_previewed:
            return [("moved_on", "The chronicle has moved on since the preview.")]
        return [("not_previewed", "This is not what was previewed.")] if self._options.confirmed else []


def _run_and_keep_if(
    within: SupportsTransactions, work: Callable[[], T], should_keep: Callable[[T], bool]
) -> tuple[T, bool]:
    """Run `work` in a transaction, and roll back unless `should_keep` accepts the result.

    Returns the result, and whether it was kept.
    """

    def attempt() -> T:
        if not should_keep(result := work()):
            raise _RollBack(result)
        return result

    try:
        return within.atomically(attempt), True
    except _RollBack as dropped:
        return dropped.args[0], False


def rolled_back(within: SupportsTransactions, work: Callable[[], T]) -> T:
    """Run `work` in a transaction that is always rolled back, and return its result."""
    return _run_and_keep_if(within, work, lambda _: False)[0]


def needs_confirmation(cause: str, code: str, token: str, preview: Outcome) -> NeedsConfirmation:
    """The `ErrorFactory` for a single outcome, which carries the token itself."""
    return NeedsConfirmation(cause, code, preview)


def question_sentences(questions: Questions) -> list[Sentence]:
    return [Sentence("question", text, dates=dates_in(text)) for _, text in questions]


def dice_decide(requests: Sequence[int]) -> Sentence:
    """Return the sentence that stands in a preview for the results of requests whose dice are not shown."""
    numbers = ", ".join(f"#{number}" for number in requests)
    which = f"{len(requests):,} of the requests" if requests[_MOST_NAMED:] else numbers
    why = "They are thrown when you go ahead, so what comes of them is not shown here."
    return Sentence("request", f"Dice decide {which}. {why}")


def without_dice(steps: Sequence[Outcome]) -> list[Outcome]:
    """Redact a preview from the first approval that throws dice onward.

    Otherwise a Storyteller could see a request's dice, cancel, and have them thrown again.
    """
    shown, rolled = [], list[int]()
    for step in steps:
        rolled += step.rolled
        if not rolled:
            shown.append(step)
            continue
        headline = Sentence("headline", f"Approve #{step.rolled[0]}") if len(step.rolled) == 1 else step.declared
        sentences = [
            headline,
            *of_kind(step.sentences, "placed"),
            dice_decide(rolled),
            *of_kind(step.sentences, "question"),
        ]
        shown.append(Outcome(step.entry, step.command, sentences, date=step.date, token=step.token, rolled=step.rolled))
    return shown
