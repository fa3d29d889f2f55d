"""The commands that the library runs. The terminal adds the asking and the drawing."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import click

from vitae_ledger import NeedsConfirmation, Outcome, Unconfirmed
from vitae_ledger.cli.terminal.command import Command
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.library.answers import reply_to
from vitae_ledger.cli.terminal.markup.text import paint
from vitae_ledger.cli.terminal.reply import Reply, echo, outcome_lines
from vitae_ledger.scripts import LineCommand, given_values


def _run(invocation: Invocation, listed: LineCommand, values: dict[str, Any]) -> Reply:
    caller, shown = invocation.caller, False
    while True:
        try:
            # Afresh at each try, since others may record while the user is asked.
            with nullcontext() if invocation.handle else invocation.ledger.one_command():
                result = listed.run(caller, **values)
        except NeedsConfirmation as question:
            if not invocation.asks:
                raise
            echo(outcome_lines(question.preview, asking=True))
            invocation.agree(question.cause)
            # A request's dice were not in the preview, so they are shown once they have fallen.
            caller.confirmed, shown = question.preview.token, not question.preview.rolled
        except Unconfirmed as question:
            values["encoding"] = invocation.agreed_encoding(question)
        else:
            break
    reply = reply_to(invocation, listed.name, values, result)
    if shown and isinstance(result, Outcome):
        numbers = f"#{result.entries[0]} to #{result.entry}" if result.entries[1:] else f"#{result.entry}"
        return replace(reply, lines=lambda: [paint(f"Recorded as {numbers}.")])
    return reply


def click_command(listed: LineCommand) -> Command:
    @click.pass_obj
    def callback(invocation: Invocation, /, **typed: Any) -> Reply:
        return _run(invocation, listed, listed.read(given_values(typed)))

    return Command(
        listed.name,
        example=listed.example,
        venues=listed.venues,
        fields=listed.fields,
        help=listed.help,
        callback=callback,
    )
