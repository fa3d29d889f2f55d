"""`vitae run`: reading a script, running it, and holding its output back until its entries are saved."""

import sys
from dataclasses import replace
from typing import Any

from vitae_ledger import BadInput, Outcome, VitaeError, files, scripts
from vitae_ledger.cli.terminal.dispatch import execute
from vitae_ledger.cli.terminal.interrupts import at_once
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.drawing import drawn
from vitae_ledger.cli.terminal.output import OutputSpool, Reply, output_chunks, text_reply
from vitae_ledger.cli.terminal.results import NOTHING_RECORDED, error_reply, reply_to, seal_reply
from vitae_ledger.commands import check_author
from vitae_ledger.wording.outcome_lines import what_if_line

_NOTHING_SAVED = "Nothing at all was saved: a script is all or nothing."
_EXPORT_FAILED = "The script's entries are saved, so do not run it again. Only an export failed: "


def _read_script(invocation: Invocation, file: str, encoding: str | None, *, yes: bool) -> str:
    """Return the text of `file`, or of standard input for `-`. May ask the user to confirm a file's encoding."""
    if file == "-":
        if sys.stdin is None:
            raise BadInput("There is no standard input to read the script from.")
        with at_once():
            limit = scripts.MAX_SCRIPT_BYTES
            return files.read_text(sys.stdin.buffer, limit, name="The script", encoding=encoding, yes=yes)
    try:
        return files.read_text(file, scripts.MAX_SCRIPT_BYTES, encoding=encoding, yes=yes)
    except files.AmbiguousText as question:
        return _read_script(invocation, file, invocation.confirm_encoding(question), yes=yes)


class _SpooledAnswers:
    """An `AnswerSink` that renders each line's answer into a spool."""

    def __init__(self, invocation: Invocation, dry_run: bool) -> None:
        self._invocation = replace(invocation, open_ledger=invocation.ledger, mode="script", can_ask=False)
        self._dry_run = dry_run
        self.spool = OutputSpool()

    def append(self, answer: scripts.Answer, /) -> None:
        self.spool.extend(output_chunks(self._reply(answer), as_json=self._invocation.as_json))

    def clear(self) -> None:
        self.spool.clear()

    def _reply(self, answer: scripts.Answer) -> Reply:
        if answer.error:
            return error_reply(answer.error)
        if isinstance(answer.result, scripts.HelpLine):
            return execute(self._invocation, answer.result.words)
        if self._dry_run and answer.command == "export":
            return seal_reply("Would export {}.", answer.result)
        self._invocation.title, self._invocation.seat = answer.title, answer.seat
        reply = reply_to(self._invocation, answer.command, answer.values, answer.result)
        if self._dry_run and reply.data and isinstance(answer.result, Outcome):
            reply.data["dry_run"] = True
        return reply


def _with_nothing_saved(failed: Reply) -> Reply:
    """Return a failed line's reply, with a note added that nothing was saved."""
    data = failed.data or {}
    data = data | {"message": f"{data['message']} {_NOTHING_SAVED}"}
    return Reply(data, lambda: [*failed.lines(), _NOTHING_SAVED], failed.exit_code)


def _difference_data(difference: scripts.Difference) -> dict[str, Any]:
    """Return how a dry run would change one character, as a JSON object."""
    changes = {key: {"before": was, "after": now} for key, (was, now) in difference.changes.items()}
    joins, leaves = difference.before is None, difference.after is None
    return {
        "id": difference.view.id,
        "name": difference.view.name,
        "joins": joins,
        "leaves": leaves,
        "changes": changes,
    }


def _what_if_summary(result: scripts.ScriptResult) -> Reply:
    """Return the reply that ends a dry run: how the chronicle would differ."""
    after, differences = result.after, result.differences
    assert after
    data = {"dry_run": True, "date": after.date, "session": after.session, "turn": after.turn}
    data |= {
        "before": [difference.before for difference in differences if difference.before],
        "characters": [difference.after for difference in differences if difference.after],
        "differences": [_difference_data(difference) for difference in differences],
    }
    return Reply(data, lambda: ["", *drawn([what_if_line(result.before, after, differences)]), NOTHING_RECORDED])


def run_file(
    invocation: Invocation,
    file: str,
    author: str | None,
    encoding: str | None,
    *,
    keep_going: bool,
    yes: bool,
    dry_run: bool,
) -> Reply:
    """Run the script in `file`, and return one reply with the output of all its lines."""
    check_author(invocation.seat, author)
    script = _read_script(invocation, file, encoding, yes=yes)
    answers = _SpooledAnswers(invocation, dry_run)
    try:
        result = scripts.run_script(
            invocation.ledger,
            script,
            chronicle=invocation.title,
            seat=invocation.seat,
            author=author or invocation.author,
            keep_going=keep_going,
            yes=yes,
            dry_run=dry_run,
            answers=answers,
            progress=invocation.progress,
        )
    except BaseException as error:
        answers.clear()
        if isinstance(error, VitaeError) and "line" in error.facts:
            return _with_nothing_saved(error_reply(error))
        raise
    if dry_run:
        last = _what_if_summary(result)
    elif result.export_error:
        last = error_reply(result.export_error, _EXPORT_FAILED)
    else:
        last = Reply(None) if result.commands or invocation.as_json else text_reply("The script holds no commands.")
    return replace(last, spool=answers.spool, exit_code=int(bool(result.failures or result.export_error)))
