"""The one way to try some steps, show what they would do, and keep them only once that is agreed to."""

import os
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Generic, Protocol, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.answers import Outcome
from vitae_ledger.answers.sentences import Sentence, of_kind
from vitae_ledger.ledger.errors import Unconfirmed
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.recording.options import Options
from vitae_ledger.wording.dates import named_in

T = TypeVar("T")
# Each reason to ask first: its code, and its words.
Questions = list[tuple[str, str]]
# Makes the error that asks, from its message, its code, the token and the preview.
Asking = Callable[[str, str, str, T], Unconfirmed]
_MOST_NAMED = 8
NOT_YET = "Nothing is recorded until you go ahead."


class Transacting(Protocol):
    def atomically(self, work: Callable[[], T]) -> T: ...


class Tried(Struct, Generic[T], frozen=True):
    result: T
    # Empty if nothing new was recorded, so that there is nothing to agree to.
    token: str
    questions: Questions


class _NotKept(Exception):
    """Ends a transaction with nothing saved. Its one argument is what the work gave."""


def fingerprint(action: Action, options: Options, seat: str) -> str:
    """A hash that is the same for the same wish of the same person, however it is confirmed or sent."""
    wish = replace(options, yes=False, confirmed=None, dry_run=False, seed=None, key=None)
    return sha256(msgspec.json.encode((action, wish, seat), order="deterministic")).hexdigest()[:32]


class Trial:
    """`options` say what is agreed to. A token ties that to the `wish`, the chronicle's seal and the dice."""

    def __init__(self, wish: str, options: Options) -> None:
        self._wish, self._options = wish, options
        previewed, _, rest = (options.confirmed or "").partition("/")
        self._was_previewed = previewed == wish
        # One seed for every try, so that neither a race nor a second look throws the dice again.
        self.dice = rest.partition("/")[2] if self._was_previewed else options.seed or os.urandom(16).hex()

    def token(self, seal: str) -> str:
        return f"{self._wish}/{seal}/{self.dice}"

    def step(self, number: int, options: Options, key: str | None = None) -> Options:
        """The options of one of several steps, which asks nothing by itself."""
        return replace(options, yes=True, confirmed=None, seed=f"{self.dice}/{number}", key=key)

    def run(self, within: Transacting, work: Callable[[], Tried[T]], preview: Callable[[T], T], asking: Asking[T]) -> T:
        """Keep what `work` records if it is agreed to. If not, roll it back, and return or ask with its `preview`."""
        done, is_kept = _attempt(within, work, self._is_agreed)
        if is_kept or self._options.dry_run:
            return done.result if is_kept else preview(done.result)
        reasons = [*self._why_it_lapsed(), *done.questions]
        error = asking(" ".join(text for _, text in reasons), reasons[0][0], done.token, preview(done.result))
        error.reasons = reasons
        raise error

    def _is_agreed(self, done: Tried[T]) -> bool:
        options = self._options
        has_consent = options.confirmed == done.token if options.confirmed else not done.questions
        return not options.dry_run and (options.yes or has_consent or not done.token)

    def _why_it_lapsed(self) -> Questions:
        if self._was_previewed:
            return [("moved_on", "The chronicle has moved on since the preview.")]
        return [("not_previewed", "This is not what was previewed.")] if self._options.confirmed else []


def _attempt(within: Transacting, work: Callable[[], T], keeps: Callable[[T], bool]) -> tuple[T, bool]:
    def attempt() -> T:
        if not keeps(result := work()):
            raise _NotKept(result)
        return result

    try:
        return within.atomically(attempt), True
    except _NotKept as dropped:
        return dropped.args[0], False


def tried(within: Transacting, work: Callable[[], T]) -> T:
    """What `work` gives, with nothing that it recorded kept."""
    return _attempt(within, work, lambda _: False)[0]


def asked(questions: Questions) -> list[Sentence]:
    return [Sentence("question", text, dates=named_in(text)) for _, text in questions]


def dice_decide(requests: Sequence[int]) -> Sentence:
    numbers = ", ".join(f"#{number}" for number in requests)
    which = f"{len(requests):,} of the requests" if requests[_MOST_NAMED:] else numbers
    why = "They are thrown when you go ahead, so what comes of them is not shown here."
    return Sentence("request", f"Dice decide {which}. {why}")


def without_dice(steps: Sequence[Outcome]) -> list[Outcome]:
    """A preview stops short of a request's dice and all that follows, which could be seen, left, and thrown again."""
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
