"""Entries as messages, with their buttons."""

from discord import ButtonStyle

from vitae_ledger import Handle, LogEntry, Outcome
from vitae_ledger.cli.discord.messages import TERMS, Button, Message
from vitae_ledger.wording import journal, outcomes
from vitae_ledger.wording.characters import paired, rows
from vitae_ledger.wording.lines import Line, each
from vitae_ledger.wording.reads import clock


def signed(found: LogEntry, more: list[Line] | None = None) -> list[Line]:
    """Each post has its own heading, since any other may stand above it in the channel."""
    return [journal.signature(found), journal.entry(found, more or (), alone=True)]


def is_an_open_dispute(found: LogEntry) -> bool:
    return found.command == "dispute" and found.status == "stands" and not found.settlement


def _buttons(found: LogEntry) -> list[Button]:
    number = found.entry
    if found.pending:
        return [Button("Approve", "approve", number, ButtonStyle.success), Button("Decline", "decline", number)]
    if is_an_open_dispute(found):
        return [Button("Let it stand", "uphold", number), Button("Overturn", "overturn", number, ButtonStyle.danger)]
    # A dispute belongs on the ruling, and not on what is said of it.
    is_a_ruling = found.command == "note" or not journal.changes_nobody(found.command)
    return [Button("Dispute", "dispute", number)] if is_a_ruling else []


def announcement(number: int, table: Handle) -> Message | None:
    """An entry for everyone to read, with how its characters stand now."""
    if (found := table.entry(number)) is None:
        return None
    more = []
    if found.command == "turn":
        more = each(line.text for line in clock(table.status()))
    elif found.characters and not found.pending and not journal.changes_nobody(found.command):
        more = rows(paired([], [view for view in table.status().characters if view.id in found.characters]))
    return Message(signed(found, more), _buttons(found))


def to_settle(storyteller: Handle, found: LogEntry) -> Message:
    """A request, or a dispute with the ruling that it is about."""
    ruling = storyteller.entry(found.target) if found.target else None
    details = [Line(f"The ruling: {'; '.join(ruling.details)}")] if ruling and ruling.details else []
    return Message(signed(found, details), _buttons(found))


def recorded(done: Outcome) -> Message:
    """For the person who recorded it."""
    buttons = [Button("Reveal", "reveal", done.entry)] if done.withheld else []
    return Message(
        [outcomes.outcome(done, TERMS)], [Button("Withdraw", "withdraw", done.entry)] if done.pending else buttons
    )
