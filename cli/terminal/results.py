"""x"""

import io
import re
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import asdict

from vitae_ledger import BadInput, Chronicle, EntryRecord, NeedsConfirmation, Outcome, Rules, Unconfirmed, VitaeError
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.drawing import drawn
from vitae_ledger.cli.terminal.markup.text import FLAGS, paint, wrapped
from vitae_ledger.cli.terminal.output import OutputSpool, Reply, output_chunks, text_reply
from vitae_ledger.commands import LOG_PAGE, SealSummary, SeatLink, WholeLog
from vitae_ledger.text import count
from vitae_ledger.wording import outcomes

if TYPE_CHECKING:
    from vitae_ledger.files import Roster

NOTHING_RECORDED = "A dry run: nothing was recorded."
# A URL typed in the wrong place is quoted back in the error.
_PASSWORDS = re.compile(r"(?<=:/)(/?[^:/\s]*:)\S*(?=@)|(\bpassword=)[^&\s]*")
_LONGEST_MESSAGE = 2_000
_OUTCOME_TEXTS = ("headline", "details", "consequences", "changed_pools", "moved", "visibility", "questions")
# The JSON key of each answer that is a list.
_LIST_KEYS = {"awakenings": "attempts", "bonds": "bonds", "seats": "seats", "log": "entries"}


def outcome_data(outcome: Outcome) -> dict[str, Any]:
    names = {view.id: view.name for view in (*outcome.before, *outcome.characters)}
    events = [msgspec.to_builtins(event) | {"name": names.get(event.who)} for event in outcome.events]
    data = asdict(outcome) | {key: getattr(outcome, key) for key in _OUTCOME_TEXTS}
    data |= {"events": events, "advice": [advice.worded(FLAGS) for advice in outcome.advice]}
    if "passed_over" in data:
        data["passed_over"] = [remark.worded(FLAGS) for remark in data["passed_over"]]
    del data["token"]
    return data


def _import_report(outcome: Outcome) -> list[str]:
    from vitae_ledger.files import ImportOutcome

    if not isinstance(outcome, ImportOutcome):
        return []
    lines = [line for text in outcome.read for line in wrapped(text, 6, "Read:")]
    lead = paint("Passed over:", fg="yellow")
    return lines + [line for remark in outcome.passed_over for line in wrapped(remark.worded(FLAGS), 13, lead)]


def outcome_lines(outcome: Outcome, *, asking: bool = False, dry_run: bool = False) -> list[str]:
    read = _import_report(outcome) if outcome.command == "import" else []
    return [*read, *drawn([outcomes.outcome(outcome, FLAGS, asking=asking, dry_run=dry_run)])]


def error_reply(error: VitaeError, prefix: str = "") -> Reply:
    message = prefix + _PASSWORDS.sub(r"\1\2***", error.worded(FLAGS)[:_LONGEST_MESSAGE])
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


def seal_reply(text: str, result: SealSummary) -> Reply:
    return text_reply(f"{text.format(count(result.entries, 'entry', 'entries'))}\nSeal {result.seal}", **asdict(result))


def _next_steps(invocation: Invocation, title: str) -> list[str]:
    """After `init`."""
    ledger, lines = invocation.ledger, []
    try:
        taken = ledger.chronicle() is ledger.chronicle(title)
    except BadInput:
        taken = False
    if not taken:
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
    data = outcome_data(outcome) if invocation.as_json else {}
    return Reply(data | {"dry_run": dry_run}, lambda: outcome_lines(outcome, dry_run=dry_run) + after, result=outcome)


def _rules_reply(rules: Rules) -> Reply:
    from vitae_ledger.files import rules_toml

    return Reply({"rules": msgspec.to_builtins(rules)}, document=lambda: [rules_toml(rules)])


def _roster_reply(roster: "Roster") -> Reply:
    lead = paint("Left out:", fg="yellow")
    lines = [line for one in roster.left_out for line in wrapped(one.text, 10, lead)]
    return Reply({"left_out": roster.left_out}, document=lambda: [str(roster)], aside=lines)


def _link_reply(link: SeatLink) -> Reply:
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
    if invocation.as_json:
        entries, seal = chronicle.export(lines := io.BytesIO())
        return Reply({"entries": entries, "seal": seal}, document=lambda: [lines.getvalue().decode()])
    if sys.stdout.isatty():
        raise BadInput("An export is for a file: name one, or redirect the output.")
    chronicle.export(sys.stdout.buffer)
    sys.stdout.buffer.flush()
    return Reply(None)


def _query_data(command: str, result: Any) -> dict[str, Any]:
    if not isinstance(result, EntryRecord):
        return {_LIST_KEYS[command]: result} if command in _LIST_KEYS else asdict(result)
    action = msgspec.to_builtins(result.action)
    if result.added and result.added.thrown:
        action["thrown"] = result.added.thrown
    return asdict(result) | {"action": action}


def _document(command: str, values: dict[str, Any], result: Any) -> Callable[[], Iterable[str]] | None:
    form = values.get("form", "text")
    if form == "text":
        return None
    from vitae_ledger.cli.terminal.markup import documents
    from vitae_ledger.wording import journal, replays

    if form == "csv":
        return lambda: documents.log_csv(result)
    write = documents.html if form == "html" else documents.markdown
    if command == "log":
        return lambda: write(journal.log(result))
    if values.get("brief"):
        return lambda: (documents.recap_html if form == "html" else documents.recap_markdown)(replays.recap_of(result))
    return lambda: write(replays.replay(result, as_a_document=True))


def _query_reply(invocation: Invocation, command: str, values: dict[str, Any], result: Any) -> Reply:
    """`values` are the command's arguments and options, as the library read them."""
    from vitae_ledger.wording.reads import READS, Question

    if values.get("step"):
        from vitae_ledger.cli.terminal.replay_stepper import step_through

        if invocation.as_json:
            raise BadInput("--step is for text, at a prompt.")
        step_through(result, invocation.can_ask)
        return Reply(None)
    sees_everything = invocation.handle.sees_everything if invocation.handle else not invocation.seat
    question = Question(values, FLAGS, sees_everything, LOG_PAGE)
    document = _document(command, values, result)
    reply = Reply(_query_data(command, result), lambda: drawn(READS[command](result, question)), document=document)
    if not isinstance(result, WholeLog) or invocation.mode == "page":
        return reply
    # Read to its end now, so that a failure on the way prints no half of a log.
    spool = OutputSpool()
    spool.extend(output_chunks(reply, as_json=invocation.as_json))
    return Reply(None, spool=spool)


def reply_to(invocation: Invocation, command: str, values: dict[str, Any], result: Any) -> Reply:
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
            return _roster_reply(result)
    return _query_reply(invocation, command, values, result)
