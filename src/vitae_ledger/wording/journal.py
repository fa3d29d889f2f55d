"""Entries and the clock in plain words, for the terminal and Discord alike. Each escapes them its own way."""

from vitae_ledger.answers import LogEntry, Status
from vitae_ledger.outcome import Outcome
from vitae_ledger.text import count


def when(status: Status) -> str:
    parts = [status.title, f"night of {status.date}"]
    parts += [f"game session {status.session}"] if status.session else []
    parts += [f"turn {status.turn}"] if status.turn else []
    return " · ".join(parts)


def asides(entry: LogEntry) -> list[str]:
    return [f"{label}: {text}" for label, text in (("Note", entry.note), ("Reason", entry.reason)) if text]


def later_changes(done: Outcome) -> str:
    """What stands above a correction's consequences. Empty if no later entry changes."""
    changed = len(done.revised) + len(done.voided)
    return f"This changes {count(changed, 'later entry', 'later entries')}:" if changed else ""
