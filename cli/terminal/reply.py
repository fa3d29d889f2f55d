"""What a command answers with, and how an answer or a failure reaches the user."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import click
import msgspec
from msgspec.structs import asdict

from vitae_ledger import NeedsConfirmation, Outcome, Unconfirmed, VitaeError
from vitae_ledger.cli.terminal.markup.drawing import drawn
from vitae_ledger.cli.terminal.markup.text import FLAGS, paint, wrapped
from vitae_ledger.cli.terminal.spool import OutputSpool, Piece, joined
from vitae_ledger.scripts import WholeLog
from vitae_ledger.wording import outcomes

# A URL typed in the wrong place is quoted back in the error.
_PASSWORDS = re.compile(r"(?<=:/)(/?[^:/\s]*:)\S*(?=@)|(\bpassword=)[^&\s]*")
_LONGEST_MESSAGE = 2_000
_TEXTS = ("headline", "details", "consequences", "changed_pools", "moved", "visibility", "questions")


@dataclass
class Reply:
    data: dict[str, Any] | None  # None: the command has printed for itself.
    lines: Callable[[], Iterable[str]] = list
    exit_code: int = 0
    # A file's worth of text, such as CSV: printed as it is, in UTF-8.
    document: Callable[[], Iterable[str]] | None = None
    # The library's own answer, for a front end that shows it another way.
    result: object = None
    # What is ready to print before it: a script's answers, or a long log.
    spool: OutputSpool | None = None
    # Lines about the document, which go to standard error so that it stays clean.
    aside: Sequence[str] = ()


def said(text: str, **data: Any) -> Reply:
    return Reply(data, lambda: [line for part in text.split("\n") for line in wrapped(part)])


def outcome_data(outcome: Outcome) -> dict[str, Any]:
    names = {view.id: view.name for view in (*outcome.before, *outcome.characters)}
    events = [msgspec.to_builtins(event) | {"name": names.get(event.who)} for event in outcome.events]
    data = asdict(outcome) | {key: getattr(outcome, key) for key in _TEXTS}
    data |= {"events": events, "advice": [advice.worded(FLAGS) for advice in outcome.advice]}
    if "passed_over" in data:
        data["passed_over"] = [remark.worded(FLAGS) for remark in data["passed_over"]]
    del data["token"]
    return data


def _file_as_read(done: Outcome) -> list[str]:
    from vitae_ledger.files import ImportOutcome

    if not isinstance(done, ImportOutcome):
        return []
    lines = [line for text in done.read for line in wrapped(text, 6, "Read:")]
    lead = paint("Passed over:", fg="yellow")
    return lines + [line for remark in done.passed_over for line in wrapped(remark.worded(FLAGS), 13, lead)]


def outcome_lines(done: Outcome, *, asking: bool = False, dry_run: bool = False) -> list[str]:
    read = _file_as_read(done) if done.command == "import" else []
    return [*read, *drawn([outcomes.outcome(done, FLAGS, asking=asking, dry_run=dry_run)])]


def failure(error: VitaeError, where: str = "") -> Reply:
    message = where + _PASSWORDS.sub(r"\1\2***", error.worded(FLAGS)[:_LONGEST_MESSAGE])
    data = {"ok": False, "error": error.kind, "message": message, "code": error.code, "facts": error.facts}
    data |= {"line": error.facts["line"]} if "line" in error.facts else {}
    if isinstance(error, NeedsConfirmation):
        data["message"] = message = f"{message} Nothing was recorded: add --yes to go ahead."
        preview = outcome_data(error.preview)
        del preview["entry"]
        lines = [*outcome_lines(error.preview, asking=True), *wrapped(message, fg="yellow")]
        return Reply(data | preview, lambda: lines, error.exit_code)
    if isinstance(error, Unconfirmed):
        return Reply(data, lambda: wrapped(message, fg="yellow"), error.exit_code)
    label = "Refused:" if error.kind == "refused" else "Error:"
    return Reply(data, lambda: wrapped(message, len(label) + 1, paint(label, fg="red", bold=True)), error.exit_code)


def _print(piece: Piece) -> None:
    kind, text = piece
    if kind == "document":
        click.echo(text.encode(), nl=False)
    else:
        click.echo(text, nl=False, err=kind == "error", color=False if os.environ.get("NO_COLOR") else None)


def echo(lines: Iterable[str], *, to_stderr: bool = False) -> None:
    if text := "".join(f"{line}\n" for line in lines):
        _print(("error" if to_stderr else "text", text))


def _dumped(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value))


def _json(data: dict[str, Any], document: Callable[[], Iterable[str]] | None) -> Iterator[str]:
    """One object, in pieces, so that a whole log is never held in memory."""
    logs = {key: value for key, value in data.items() if isinstance(value, WholeLog)}
    yield _dumped({"ok": True} | {key: value for key, value in data.items() if key not in logs}).removesuffix("}")
    for key, log in logs.items():
        yield f", {_dumped(key)}: ["
        yield from ((", " if index else "") + _dumped(entry) for index, entry in enumerate(log))
        yield "]"
    if document:
        yield ', "text": "'
        yield from (_dumped(text)[1:-1] for text in document())
        yield '"'
    yield "}\n"


def pieces(reply: Reply, *, as_json: bool) -> Iterator[Piece]:
    """All that there is to print."""
    yield from reply.spool or ()
    if reply.data is None:
        return
    if as_json:
        yield from (("text", text) for text in _json(reply.data, reply.document))
    elif reply.document:
        yield from (("document", text) for text in reply.document())
        yield from (("error", f"{line}\n") for line in reply.aside)
    elif reply.data.get("error") in (None, "confirm"):
        yield from (("text", f"{line}\n") for line in reply.lines())
    else:
        yield from (("error", f"{line}\n") for line in reply.lines())


def show(reply: Reply, *, as_json: bool) -> None:
    for piece in joined(pieces(reply, as_json=as_json)):
        _print(piece)
    sys.stdout.flush()
