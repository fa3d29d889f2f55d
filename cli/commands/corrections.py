"""Disputes and corrections (see also --replace and --after)."""

import click

import vitae_ledger as vitae
from vitae_ledger.cli import values
from vitae_ledger.cli.command import recording

_entry = click.argument("entry", metavar="N", type=values.Number())


@recording('undo 5 --reason "the shot was never declared"', back_dated=False)
@click.argument("entry", metavar="[N]", type=values.Number(), required=False)
def undo(entry: int | None) -> vitae.Action:
    """Take an entry out of the story, and keep all that came after.

    Without N, the newest entry that stands. Later entries are decided again, with the same dice, and
    you are asked first if any of them changes.
    """
    return vitae.Undo(entry)


@recording("redo", back_dated=False)
def redo() -> vitae.Action:
    """Reverse the newest undo that is still in force."""
    return vitae.Redo()


@recording('dispute 5 "Fortitude was forgotten" --author Ana', back_dated=False)
@_entry
@click.argument("text")
def dispute(entry: int, text: str) -> vitae.Action:
    """Flag a ruling, without changing anything."""
    return vitae.Dispute(entry, text)


@recording('uphold 5 "he has none"', back_dated=False)
@_entry
@click.argument("text", default="")
def uphold(entry: int, text: str) -> vitae.Action:
    """Settle a dispute by letting the ruling stand."""
    return vitae.Uphold(entry, text)
