"""Entries as messages, with their buttons."""

from discord import ButtonStyle

from vitae_ledger import Handle, LogEntry, Outcome, Status, by_id
from vitae_ledger.cli.discord.messages import TERMS, Button, Message
from vitae_ledger.wording import journal, outcomes
from vitae_ledger.wording.differences import paired, rows
from vitae_ledger.wording.lines import Line, each
from vitae_ledger.wording.reads import clock

CHANGING_THE_ORDER = ("turn", "initiative")
_DEFENSES = {"dodge": "Dodge", "parry": "Parry", "defense-pool": "Other defense"}


def signed(found: LogEntry, more: list[Line] | None = None) -> list[Line]:
    """Each post has its own heading, since any other may stand above it in the channel."""
    return [journal.signature(found), journal.entry(found, more or (), alone=True)]


def _buttons(found: LogEntry) -> list[Button]:
    number = found.entry
    if found.pending:
        approve, decline = (
            Button("Approve", "approve", number, ButtonStyle.success),
            Button("Decline", "decline", number),
        )
        defenses = _DEFENSES.items() if found.command == "attack" else ()
        return [approve, *(Button(label, verb, number) for verb, label in defenses), decline]
    if found.is_an_open_dispute:
        return [Button("Let it stand", "uphold", number), Button("Overturn", "overturn", number, ButtonStyle.danger)]
    # A dispute belongs on the ruling, and not on what is said of it.
    is_a_ruling = found.command == "note" or not journal.changes_nobody(found.command)
    return [Button("Dispute", "dispute", number)] if is_a_ruling else []


def _its_scene(found: LogEntry, table: Handle, present: Status) -> Status | None:
    """The side scene that an entry is in, as it stands."""
    began = [getattr(event, "scene", "") for event in found.events if type(event).__name__ == "TurnBegan"]
    for side in present.scenes:
        if side.past == (found.status == "held") and side.date == found.date and began in ([], [side.id]):
            there = table.status(scene=by_id(side.id))
            if began or any(view.id in found.characters for view in there.characters):
                return there
    return None


def turn_and_order(found: LogEntry, table: Handle) -> list[Line]:
    """Of the fight that a turn or an initiative belongs to, as it stands now."""
    present = table.status()
    there = _its_scene(found, table, present)
    return each(line.text for line in clock(there or present, of_a_scene=there is not None))


def announcement(number: int, table: Handle) -> Message | None:
    """An entry for everyone to read, with how its characters stand now: for one that is held, in its scene."""
    if (found := table.entry(number)) is None:
        return None
    more = []
    if found.command in CHANGING_THE_ORDER:
        more = turn_and_order(found, table)
    elif found.characters and not found.pending and not journal.changes_nobody(found.command):
        status: Status | None = table.status()
        if status and found.status == "held":
            status = _its_scene(found, table, status)
        more = rows(paired([], [view for view in status.characters if view.id in found.characters])) if status else []
    return Message(signed(found, more), _buttons(found))


def to_settle(storyteller: Handle, found: LogEntry) -> Message:
    """A request, or a dispute with the ruling that it is about."""
    ruling = storyteller.entry(found.target) if found.target else None
    details = [Line(f"The ruling: {'; '.join(ruling.details)}")] if ruling and ruling.details else []
    return Message(signed(found, details), _buttons(found))


def recorded(done: Outcome) -> Message:
    """For the person who recorded it."""
    buttons = [Button("Reveal", "reveal", done.entry)] if done.revealable and not done.entries[1:] else []
    return Message(
        [outcomes.outcome(done, TERMS)], [Button("Withdraw", "withdraw", done.entry)] if done.pending else buttons
    )
