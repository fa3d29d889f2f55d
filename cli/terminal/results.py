"""Turning the library's results and errors into replies.

What only some commands need is imported inside the functions, to keep a recording's start-up short.
"""

import io
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
from msgspec.structs import asdict

from vitae_ledger import BadInput, Chronicle, EntryRecord, NeedsConfirmation, Outcome, Rules, Unconfirmed, VitaeError
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.drawing import drawn
from vitae_ledger.cli.terminal.markup.text import FLAGS, paint, wrapped
from vitae_ledger.cli.terminal.output import OutputSpool, Reply, output_chunks, text_reply
from vitae_ledger.commands import LOG_PAGE, SealSummary, SeatLink, WholeLog
from vitae_ledger.text import count
from vitae_ledger.wording.log_lines import log_lines
from vitae_ledger.wording.outcome_lines import outcome_line
from vitae_ledger.wording.replay_lines import recap_of, replay_lines

NOTHING_RECORDED = "A dry run: nothing was recorded."
# Matches the password of a database URL, since an error may quote a URL that was typed in the wrong place.
_PASSWORDS = re.compile(r"(?<=:/)(/?[^:/\s]*:)\S*(?=@)|(\bpassword=)[^&\s]*")
_LONGEST_MESSAGE = 2_000
# The properties of `Outcome` that go into the JSON beside its fields.
_OUTCOME_TEXTS = ("headline", "details", "consequences", "changed_pools", "moved", "visibility", "questions")
# By command, the JSON key of a result that is a list.
_LIST_KEYS = {"awakenings": "attempts", "bonds": "bonds", "seats": "seats", "log": "entries"}


def _outcome_data(outcome: Outcome) -> dict[str, Any]:
    """Return a recording's outcome as the JSON object that docs/programmers/json.md describes."""
    names = {view.id: view.name for view in (*outcome.before, *outcome.characters)}
    events = [msgspec.to_builtins(event) | {"name": names.get(event.who)} for event in outcome.events]
    data = asdict(outcome) | {key: getattr(outcome, key) for key in _OUTCOME_TEXTS}
    data |= {"events": events, "advice": [advice.worded(FLAGS) for advice in outcome.advice]}
    if "passed_over" in data:
        data["passed_over"] = [remark.worded(FLAGS) for remark in data["passed_over"]]
    del data["token"]
    return data


def _import_report(outcome: Outcome) -> list[str]:
    """Return the lines that say what `import` read from its file, and what it passed over."""
    from vitae_ledger.files import ImportOutcome

    if not isinstance(outcome, ImportOutcome):
        return []
    lines = [line for text in outcome.read for line in wrapped(text, 6, "Read:")]
    lead = paint("Passed over:", fg="yellow")
    return lines + [line for remark in outcome.passed_over for line in wrapped(remark.worded(FLAGS), 13, lead)]


def outcome_lines(outcome: Outcome, *, asking: bool = False, dry_run: bool = False) -> list[str]:
    """Render a recording's outcome, or with `asking` its preview, as terminal lines."""
    read = _import_report(outcome) if outcome.command == "import" else []
    return [*read, *drawn([outcome_line(outcome, FLAGS, asking=asking, dry_run=dry_run)])]


def error_reply(error: VitaeError, prefix: str = "") -> Reply:
    """Return the reply for an error, with passwords masked. A request for confirmation includes its preview."""
    message = prefix + _PASSWORDS.sub(r"\1\2***", error.worded(FLAGS)[:_LONGEST_MESSAGE])
    data = {"ok": False, "error": error.kind, "message": message, "code": error.code, "facts": error.facts}
    data |= {"line": error.facts["line"]} if "line" in error.facts else {}
    if isinstance(error, NeedsConfirmation):
        data["message"] = message = f"{message} Nothing was recorded: add --yes to go ahead."
        preview = _outcome_data(error.preview)
        del preview["entry"]
        lines = [*outcome_lines(error.preview, asking=True), *wrapped(message, fg="yellow")]
        return Reply(data | preview, lambda: lines, error.exit_code)
    if isinstance(error, Unconfirmed):
        return Reply(data, lambda: wrapped(message, fg="yellow"), error.exit_code)
    label = "Refused:" if error.kind == "refused" else "Error:"
    return Reply(data, lambda: wrapped(message, len(label) + 1, paint(label, fg="red", bold=True)), error.exit_code)


def seal_reply(text: str, result: SealSummary) -> Reply:
    """Return a reply of `text`, with the number of entries in place of its {}, followed by the seal."""
    return text_reply(f"{text.format(count(result.entries, 'entry', 'entries'))}\nSeal {result.seal}", **asdict(result))


def _next_steps(invocation: Invocation, title: str) -> list[str]:
    """Return the advice that follows `init`."""
    ledger, lines = invocation.ledger, []
    try:
        is_the_default = ledger.chronicle() is ledger.chronicle(title)
    except BadInput:
        is_the_default = False
    if not is_the_default:
        lines += wrapped("This ledger holds several chronicles: choose with --chronicle or VITAE_CHRONICLE.")
    if invocation.mode == "terminal":
        lines += wrapped(f"It is kept in {ledger}. Next, add a character:")
        lines.append('  vitae add "Lucian Vane" --generation 10 --humanity 7 --stamina 3')
    return lines


def _outcome_reply(invocation: Invocation, values: dict[str, Any], outcome: Outcome) -> Reply:
    dry_run = values.get("dry_run", False)
    after = [NOTHING_RECORDED] if dry_run else []
    if outcome.command == "init" and not dry_run:
        after = _next_steps(invocation, values["title"])
    # A script of many lines would spend much of its time on JSON that nobody asked for.
    data = _outcome_data(outcome) if invocation.as_json else {}
    return Reply(data | {"dry_run": dry_run}, lambda: outcome_lines(outcome, dry_run=dry_run) + after, result=outcome)


def _rules_reply(rules: Rules) -> Reply:
    from vitae_ledger.files import rules_toml

    return Reply({"rules": msgspec.to_builtins(rules)}, document=lambda: [rules_toml(rules)])


def _roster_reply(invocation: Invocation, roster: str) -> Reply:
    """Return the reply that prints a roster, and lists apart from it what the roster cannot carry."""
    from vitae_ledger import files

    left_out, lead = files.left_out(invocation.caller.handle), paint("Left out:", fg="yellow")
    lines = [line for one in left_out for line in wrapped(one.text, 10, lead)]
    return Reply({"left_out": left_out}, document=lambda: [roster], aside=lines)


def _link_reply(link: SeatLink) -> Reply:
    """Save a new personal link in the settings folder, and return the reply that shows it."""
    from vitae_ledger.cli.given_links import given_links

    with given_links(link.chronicle) as given:
        given.add(link.name, link.path.strip("/"), given.address)
    url = f"{given.address.rstrip('/')}{link.path}" if given.address else None
    if url is None:
        where = "Put it after the address that `serve` shows."
    elif url.startswith(("http://127.", "http://[::1]")):
        where = "It opens on this computer only. For a phone, choose who can reach the page, and tap Show link there."
    else:
        where = "That is where the page was last offered."
    advice = f"{where} Give it only to them. Their older link has ended."
    lines = [*wrapped(f"The link for {link.name}:"), f"  {url or link.path}", *wrapped(advice)]
    return Reply({"name": link.name, "path": link.path, "url": url}, lambda: lines)


def _export_to_stdout(invocation: Invocation, chronicle: Chronicle) -> Reply:
    """Write an export to standard output, or under --json return it inside the reply."""
    if invocation.as_json:
        entries, seal = chronicle.export(lines := io.BytesIO())
        return Reply({"entries": entries, "seal": seal}, document=lambda: [lines.getvalue().decode()])
    if sys.stdout.isatty():
        raise BadInput("An export is for a file: name one, or redirect the output.")
    chronicle.export(sys.stdout.buffer)
    sys.stdout.buffer.flush()
    return Reply(None)


def _query_data(command: str, result: Any) -> dict[str, Any]:
    """Return a query's result as a JSON object."""
    if not isinstance(result, EntryRecord):
        return {_LIST_KEYS[command]: result} if command in _LIST_KEYS else asdict(result)
    action = msgspec.to_builtins(result.action)
    if result.added and result.added.thrown:
        action["thrown"] = result.added.thrown
    return asdict(result) | {"action": action}


def _document(command: str, values: dict[str, Any], result: Any) -> Callable[[], Iterable[str]] | None:
    """Return the function that writes a log or a replay in its `--format`, or None if the format is text."""
    form = values.get("form", "text")
    if form == "text":
        return None
    from vitae_ledger.cli.terminal.markup import documents

    if form == "csv":
        return lambda: documents.log_csv(result)
    write = documents.html if form == "html" else documents.markdown
    if command == "log":
        return lambda: write(log_lines(result))
    if values.get("brief"):
        return lambda: (documents.recap_html if form == "html" else documents.recap_markdown)(recap_of(result))
    return lambda: write(replay_lines(result, as_a_document=True))


def _query_reply(invocation: Invocation, command: str, values: dict[str, Any], result: Any) -> Reply:
    """Return the reply for a query such as `status` or `log`. `replay --step` runs interactively instead."""
    from vitae_ledger.wording.query_lines import LINES_BY_COMMAND, ReadCommand

    if values.get("step"):
        from vitae_ledger.cli.terminal.replay_stepper import step_through

        if invocation.as_json:
            raise BadInput("--step is for text, at a prompt.")
        step_through(result, invocation.can_ask)
        return Reply(None)
    sees_everything = not (invocation.handle or invocation.seat) or invocation.caller.handle.sees_everything
    as_given = ReadCommand(values, FLAGS, sees_everything, LOG_PAGE)
    document = _document(command, values, result)
    reply = Reply(
        _query_data(command, result), lambda: drawn(LINES_BY_COMMAND[command](result, as_given)), document=document
    )
    if not isinstance(result, WholeLog) or invocation.mode == "page":
        return reply
    # The whole log is rendered before any is printed, so that a failure cannot leave half a log.
    spool = OutputSpool()
    spool.extend(output_chunks(reply, as_json=invocation.as_json))
    return Reply(None, spool=spool)


def reply_to(invocation: Invocation, command: str, values: dict[str, Any], result: Any) -> Reply:
    """Return the reply for the `result` of a shared command. `values` are the keyword arguments that it ran with."""
    match command, result:
        case _, Outcome():
            return _outcome_reply(invocation, values, result)
        case "rules", _:
            return _rules_reply(result)
        case "export", Chronicle():
            return _export_to_stdout(invocation, result)
        case "export", _:
            return seal_reply("Exported {}.", result)
        case "verify", _:
            earlier = " The earlier seal is part of this history." if values.get("seal") else ""
            return seal_reply("All is sound: {}." + earlier, result)
        case "link", _:
            return _link_reply(result)
        case "rebuild", _:
            return text_reply(f"Rebuilt from {count(result, 'entry', 'entries')}.", entries=result)
        case "roster", _:
            return _roster_reply(invocation, result)
    return _query_reply(invocation, command, values, result)
