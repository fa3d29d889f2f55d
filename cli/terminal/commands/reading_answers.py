"""The library's views, as JSON, as lines for a terminal, and as documents."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict

from vitae_ledger import Attempt, BadInput, Bond, EntryRecord, LogEntry, Replay, SeatView, Statement, Status, Why
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup import documents, drawing, journal
from vitae_ledger.cli.terminal.markup.text import paint, wrapped
from vitae_ledger.cli.terminal.reply import Reply, pieces
from vitae_ledger.cli.terminal.spool import OutputSpool
from vitae_ledger.scripts import LOG_PAGE, WholeLog
from vitae_ledger.text import count

# A command's arguments and options, as the library read them.
Values = dict[str, Any]
_NOBODY_YET = "Nobody is here yet. `add` a character."


def _status(invocation: Invocation, values: Values, found: Status) -> Reply:
    def lines() -> list[str]:
        if values.get("brief"):
            sheets = drawing.one_line_each(found.characters)
        else:
            sheets = [line for view in found.characters for line in drawing.sheet(view, whole="name" in values)]
        narrowed = values.keys() & {"player", "scene", "for_players"} or invocation.seat
        return [*drawing.heading(found), "", *(sheets or ["Nobody." if narrowed else _NOBODY_YET])]

    return Reply(asdict(found), lines)


def _countdown(invocation: Invocation, values: Values, found: Status) -> Reply:
    sleepers = [line for view in found.characters for line in drawing.countdown(view, found)]
    nobody = "They are not in torpor." if "name" in values else "Nobody is in torpor."
    if "for_players" in values or invocation.seat:
        # A closed character's sleep is left out, so the other two could be untrue.
        nobody = "There is no countdown to show."
    return Reply(asdict(found), lambda: [*drawing.heading(found), "", *(sleepers or [nobody])])


def _awakenings(invocation: Invocation, values: Values, attempts: list[Attempt]) -> Reply:
    def lines() -> list[str]:
        shown = []
        for attempt in attempts:
            dice = f"{' '.join(map(str, attempt.dice))}: " if attempt.dice else ""
            roll = f" ({dice}{count(attempt.successes, 'success', 'successes')})" if attempt.outcome != "roused" else ""
            shown += drawing.numbered(attempt.entry, f"{attempt.date}  {attempt.name}: {attempt.outcome}{roll}")[0]
        return shown or ["Nobody has tried to awaken."]

    return Reply({"attempts": attempts}, lines)


def _log(invocation: Invocation, values: Values, entries: list[LogEntry] | WholeLog) -> Reply:
    def lines() -> Iterator[str]:
        if isinstance(entries, list) and "limit" not in values and len(entries) == LOG_PAGE and entries[0].entry > 1:
            yield from wrapped(f"The newest {LOG_PAGE}. --limit N or --all shows more.", dim=True)
        listed = journal.log(entries)
        yield next(listed, "No entry matches.")
        yield from listed

    write = {"csv": documents.log_csv, "markdown": documents.log_markdown}.get(values.get("form", ""))
    reply = Reply({"entries": entries}, lines, document=(lambda: write(entries)) if write else None)
    if isinstance(entries, list) or invocation.venue == "page":
        return reply
    # Read to its end now, so that a failure on the way prints no half of a log.
    spool = OutputSpool()
    spool.extend(pieces(reply, as_json=invocation.as_json))
    return Reply(None, spool=spool)


def _show(invocation: Invocation, values: Values, record: EntryRecord) -> Reply:
    action = msgspec.to_builtins(record.action)
    if record.added and record.added.thrown:
        action["thrown"] = record.added.thrown
    return Reply(asdict(record) | {"action": action}, lambda: journal.record(record))


def _why(invocation: Invocation, values: Values, causes: Why) -> Reply:
    return Reply(asdict(causes), lambda: journal.why(causes))


def _replay(invocation: Invocation, values: Values, replay: Replay) -> Reply:
    if values.get("step"):
        from vitae_ledger.cli.terminal.commands.stepper import step_through

        if invocation.as_json:
            raise BadInput("--step is for text, at a prompt.")
        step_through(replay, invocation.can_ask)
        return Reply(None)
    write = {"html": documents.recap_html, "markdown": documents.recap_markdown}.get(values.get("form", ""))
    brief = values.get("brief", False)
    document = (lambda: [write(replay, brief)]) if write else None
    return Reply(asdict(replay), lambda: journal.replay(replay, brief=brief), document=document)


def _blood(invocation: Invocation, values: Values, statement: Statement) -> Reply:
    def lines() -> Iterator[str]:
        yield from wrapped(f"The blood of {statement.character.name}", bold=True)
        if not statement.lines:
            yield "There is nothing to show."
            return
        room = max(len(f"#{line.entry}") for line in statement.lines)
        yield paint(f"{'':<{room}}  Night       Change  Pool", dim=True)
        for line in statement.lines:
            number = paint(f"#{line.entry:<{room - 1}}", fg="cyan")
            yield from wrapped(line.headline, room + 28, f"{number}  {line.date}  {line.change:>+6}  {line.balance:>4}")

    return Reply(asdict(statement), lines)


def _bonds(invocation: Invocation, values: Values, bonds: list[Bond]) -> Reply:
    told = [f"{b.thrall} is bound to {b.regnant}: step {b.step} of 3, and a step fades on {b.fades_on}." for b in bonds]
    return Reply(
        {"bonds": bonds}, lambda: [line for text in told for line in wrapped(text)] or ["No blood bond to show."]
    )


def _seats(invocation: Invocation, values: Values, seats: list[SeatView]) -> Reply:
    def lines() -> Iterator[str]:
        for seat in seats:
            role = "Storyteller" if seat.role == "storyteller" else "trusted player" if seat.trusted else "player"
            plays = f" of {', '.join(seat.characters)}" if seat.characters else ""
            yield from wrapped(f"{seat.name}: {role}{plays}")
        if not seats:
            yield "Nobody has a seat yet. `seat NAME` gives one."

    return Reply({"seats": seats}, lines)


def _roster(invocation: Invocation, values: Values, text: str) -> Reply:
    return Reply({}, document=lambda: [text])


READING: dict[str, Callable[[Invocation, Values, Any], Reply]] = {
    "status": _status,
    "countdown": _countdown,
    "awakenings": _awakenings,
    "why": _why,
    "blood": _blood,
    "bonds": _bonds,
    "seats": _seats,
    "log": _log,
    "show": _show,
    "replay": _replay,
    "roster": _roster,
}
