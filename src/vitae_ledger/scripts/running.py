"""Running a script: one command a line, all in one transaction."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any, Protocol

from msgspec import Struct, field
from msgspec.structs import replace

from vitae_ledger.answers import Outcome, Status
from vitae_ledger.commands.definition import Caller
from vitae_ledger.commands.registry import WholeLog
from vitae_ledger.commands.splitting import split_line
from vitae_ledger.ledger.errors import BadInput, Refusal, VitaeError
from vitae_ledger.ledger.progress import Progress, no_progress
from vitae_ledger.ledger.rules.events import EntryUndone
from vitae_ledger.ledger.rules.reviews import Undo
from vitae_ledger.library.ledger import Ledger
from vitae_ledger.recording.trial import rolled_back
from vitae_ledger.scripts.line_parser import HelpLine, parse_script_line
from vitae_ledger.wording.character_rows import Difference, differences_between

MAX_SCRIPT_BYTES = 100 * 1024 * 1024
MAX_LINES = 2_000_000
# A longer script updates the projections itself. After a shorter one, the next read can do so quickly.
_BULK_LINES = 250


class Answer(Struct, frozen=True):
    """What one line of a script produced: a `result`, such as an `Outcome` or a `Status`, or else an `error`."""

    line: int
    command: str = ""
    # The line's arguments and options, as `LineCommand.read` returned them.
    values: dict[str, Any] = {}
    result: Any = None
    error: VitaeError | None = None
    seat: str | None = None
    # The chronicle that the line ran in, where the script or its caller named one.
    title: str | None = None


class AnswerSink(Protocol):
    """Receives each line's answer as the script runs. It is cleared if another writer forces the script to restart."""

    def append(self, answer: Answer, /) -> None: ...
    def clear(self) -> None: ...


class _AnswerList(list[Answer]):
    """The default `AnswerSink`, which holds the answers in memory."""

    def append(self, answer: Answer, /) -> None:
        """Add an answer. A `WholeLog` is read at once, so that it holds the log as it was at that line."""
        super().append(replace(answer, result=list(answer.result)) if isinstance(answer.result, WholeLog) else answer)


class ScriptResult(Struct):
    """What `run_script` returns: the answers, and how many commands there were and how many failed."""

    # One answer for each command. Empty if the caller passed an `AnswerSink`.
    answers: list[Answer] = field(default_factory=_AnswerList)
    commands: int = 0
    failures: int = 0
    # An export can still fail once the entries are saved.
    export_error: VitaeError | None = None
    # For a dry run: the status before (None if the script began the chronicle) and after, and who differs.
    before: Status | None = None
    after: Status | None = None
    differences: list[Difference] = []


class _DiscardExports(Exception):
    """Raised inside the pending exports' context managers, so that they delete their drafts."""


def _lines(script: str) -> Iterator[str]:
    """Yield a script's lines lazily, since a list of lines would take several times the script's memory."""
    return (match[1] for match in re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", script))


def _line_count(script: str) -> int:
    ends = script.count("\n") + script.count("\r") - script.count("\r\n")
    return ends + (not script.endswith(("\r", "\n")))


def _at_line(error: VitaeError, number: int) -> VitaeError:
    """Return the error with the line number added to its message and its facts."""
    error.facts["line"] = number
    return error.located(f"Line {number}")


class _ScriptRun:
    """One run of a script. `play` is retried if another writer records before the script is saved."""

    def __init__(
        self, caller: Caller, script: str, keep_going: bool, answers: AnswerSink | None, progress: Progress
    ) -> None:
        self.lines = _line_count(script)
        if self.lines > MAX_LINES:
            raise BadInput(f"The limit for a script is {MAX_LINES:,} lines. Run it in parts.", "past_limit")
        self._script, self._keep_going, self._progress = script, keep_going, progress
        self.exports = ExitStack()
        self.caller = self._initial_caller = replace(caller, pending_exports=self.exports)
        self.result = ScriptResult()
        self._answers = self.result.answers if answers is None else answers
        # The seed of the dice, so that a retry rolls the same.
        self._seed = os.urandom(16).hex()
        # By line number, the older entry that a bare `undo` chose. A retry must undo the same entry, and not one that
        # another writer has recorded since.
        self._undone: dict[int, int] = {}
        self._first_own_entry = 0

    def discard_exports(self) -> None:
        with suppress(_DiscardExports), self.exports:
            raise _DiscardExports

    def play(self) -> None:
        """Run every line from the first, discarding the answers and exports of any earlier attempt."""
        self.discard_exports()
        self._answers.clear()
        self.caller, self._first_own_entry = replace(self._initial_caller), 0
        self.result.commands = self.result.failures = 0
        for number, line in enumerate(_lines(self._script), 1):
            try:
                if words := split_line(line):
                    self._answers.append(self._run_line(number, words))
                    self.result.commands += 1
            except VitaeError as error:
                if not self._keep_going:
                    raise _at_line(error, number) from None
                self._answers.append(Answer(number, error=_at_line(error, number)))
                self.result.commands += 1
                self.result.failures += 1
            self._progress("Running", min(number, self.lines), self.lines)

    def play_and_compare(self) -> None:
        """Run the script, and put the status before and after it, and the differences, in `result`."""
        before = None
        with suppress(VitaeError):
            # There may be no chronicle until the script begins one.
            before = self._initial_caller.handle.status()
        self.play()
        after = self.result.after = self.caller.handle.status()
        self.result.before = before if before and before.title == after.title else None
        everyone = differences_between(self.result.before.characters if self.result.before else [], after.characters)
        self.result.differences = [pair for pair in everyone if pair.differs()]

    def _run_line(self, number: int, words: list[str]) -> Answer:
        line = parse_script_line(words)
        if isinstance(line, HelpLine):
            return Answer(number, "help", result=line)
        command, values = line.command, line.command.read(line.given)
        action = values.get("action")
        bare_undo = isinstance(action, Undo) and action.bare
        if isinstance(action, Undo) and number in self._undone:
            values["action"] = type(action)(self._undone[number])
        self.caller.seed = f"{self._seed}/{number}"
        caller = self.caller.with_seat(line.seat)
        result = command.run(caller, **values)
        if isinstance(result, Outcome) and not values.get("dry_run"):
            if command.name == "init":
                self.caller.title, self._first_own_entry = values["title"], 0
            self._first_own_entry = self._first_own_entry or result.entry
            event = result.events[0] if bare_undo and result.events else None
            if isinstance(event, EntryUndone) and event.entry < self._first_own_entry:
                self._undone[number] = event.entry
        return Answer(number, command.name, values, result, seat=caller.seat, title=caller.title)


def run_script(
    ledger: Ledger,
    script: str,
    *,
    chronicle: str | None = None,
    seat: str | None = None,
    author: str | None = None,
    keep_going: bool = False,
    yes: bool = False,
    dry_run: bool = False,
    answers: AnswerSink | None = None,
    progress: Progress = no_progress,
) -> ScriptResult:
    """Run every line of a script, and save all that the lines record in one transaction.

    The first line that fails raises its error, with the fact `line`, and nothing is saved. With `keep_going`, which is
    always on for a player, the error is that line's answer instead. `dry_run` asks nothing, saves nothing, and compares
    the end with the start.
    """
    caller = Caller(ledger, "script", chronicle, seat, author, yes=yes or dry_run, what_if=dry_run)
    if seat is not None and not caller.handle.sees_everything:
        if dry_run:
            raise Refusal("A player records only what happens now, with no trial run.", "not_allowed")
        # Otherwise a line that fails on purpose would take a bad roll back.
        keep_going = True
    run = _ScriptRun(caller, script, keep_going, answers, progress)
    try:
        if dry_run:
            rolled_back(ledger, run.play_and_compare)
            return run.result
        ledger.atomically(run.play)
    except BaseException:
        run.discard_exports()
        raise
    try:
        run.exports.close()
    except VitaeError as error:
        run.result.export_error = error
    if run.lines > _BULK_LINES:
        # The entries are saved, so nothing that goes wrong here may read as a failure.
        with suppress(VitaeError):
            ledger.chronicle(run.caller.title).catch_up()
    return run.result
