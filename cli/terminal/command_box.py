"""Running a line that was typed into the page's command box."""

from itertools import islice

import click

from vitae_ledger import BadInput, Handle, Outcome
from vitae_ledger.cli.terminal.dispatch import execute
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.commands import split_typed

MOST_LINES = 1_000


def run_typed(
    handle: Handle, line: str, *, author: str | None = None, confirmed: str | None = None, key: str | None = None
) -> Outcome | str:
    """Run a typed line as the user of `handle`, and return its `Outcome` if it recorded, or else its plain text.

    A dry run returns text. The line can do nothing that the handle cannot, and touches no file. Every failure is a
    `VitaeError`.
    """
    words = split_typed(line)
    if not words:
        raise BadInput("Type a command. `help` lists them.", "unknown_command")
    # The ledger, title and seat are given, so that the server's environment variables do not supply them.
    invocation = Invocation(
        named_location="",
        title=None,
        author=author,
        seat=None,
        mode="page",
        handle=handle,
        confirmed=confirmed,
        key=key,
    )
    reply = execute(invocation, words)
    if isinstance(reply.result, Outcome) and reply.data and not reply.data["dry_run"]:
        return reply.result
    lines = (line for text in reply.document() for line in text.splitlines()) if reply.document else reply.lines()
    shown = list(islice(lines, MOST_LINES + 1))
    if len(shown) > MOST_LINES:
        shown[-1] = "... and more lines, which the command line shows."
    return click.unstyle("\n".join([*shown, *reply.aside]))
