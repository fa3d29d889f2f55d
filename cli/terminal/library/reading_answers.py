"""The library's views, as JSON, as lines for a terminal, and as documents."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec
from msgspec.structs import asdict

from vitae_ledger import BadInput, EntryRecord
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup import documents
from vitae_ledger.cli.terminal.markup.drawing import drawn
from vitae_ledger.cli.terminal.markup.text import FLAGS
from vitae_ledger.cli.terminal.reply import Reply, pieces
from vitae_ledger.cli.terminal.spool import OutputSpool
from vitae_ledger.scripts import LOG_PAGE, WholeLog
from vitae_ledger.wording import journal, replays
from vitae_ledger.wording.reads import READS, Question

# The JSON key of each answer that is a list.
_LISTS = {"awakenings": "attempts", "bonds": "bonds", "seats": "seats", "log": "entries"}


def _data(command: str, found: Any) -> dict[str, Any]:
    if not isinstance(found, EntryRecord):
        return {_LISTS[command]: found} if command in _LISTS else asdict(found)
    action = msgspec.to_builtins(found.action)
    if found.added and found.added.thrown:
        action["thrown"] = found.added.thrown
    return asdict(found) | {"action": action}


def _document(command: str, values: dict[str, Any], found: Any) -> Callable[[], Iterable[str]] | None:
    form = values.get("form", "text")
    if form == "text":
        return None
    if form == "csv":
        return lambda: documents.log_csv(found)
    write = documents.html if form == "html" else documents.markdown
    if command == "log":
        return lambda: write(journal.log(found))
    if values.get("brief"):
        return lambda: (documents.recap_html if form == "html" else documents.recap_markdown)(replays.recap_of(found))
    return lambda: write(replays.replay(found, as_a_document=True))


def reply_to_a_read(invocation: Invocation, command: str, values: dict[str, Any], found: Any) -> Reply:
    """`values` are the command's arguments and options, as the library read them."""
    if values.get("step"):
        from vitae_ledger.cli.terminal.library.stepper import step_through

        if invocation.as_json:
            raise BadInput("--step is for text, at a prompt.")
        step_through(found, invocation.can_ask)
        return Reply(None)
    sees_everything = invocation.handle.sees_everything if invocation.handle else not invocation.seat
    asked = Question(values, FLAGS, sees_everything, LOG_PAGE)
    document = _document(command, values, found)
    reply = Reply(_data(command, found), lambda: drawn(READS[command](found, asked)), document=document)
    if not isinstance(found, WholeLog) or invocation.venue == "page":
        return reply
    # Read to its end now, so that a failure on the way prints no half of a log.
    spool = OutputSpool()
    spool.extend(pieces(reply, as_json=invocation.as_json))
    return Reply(None, spool=spool)
