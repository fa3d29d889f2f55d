"""The click declarations of `demo`, `shell`, `run`, `restore` and `help`. Their docstrings are the users' help.

Larger implementations are imported only when their command runs, so that listing the commands stays fast.
"""

from pathlib import Path

import click

from vitae_ledger import Field
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.output import Reply
from vitae_ledger.cli.terminal.results import seal_reply
from vitae_ledger.cli.terminal.subcommand import HelpRequested, command
from vitae_ledger.commands import ALL_MODES, ENCODING, FileField, SealSummary


@command("demo", ("terminal",))
def demo(invocation: Invocation) -> Reply:
    """Record and replay an example chronicle, in a new ledger."""
    from vitae_ledger.cli.terminal.commands.demo import play_demo

    return play_demo(invocation)


@command("shell", ("terminal",))
def shell(invocation: Invocation) -> Reply:
    """Open a prompt, with completion and the tracks in view."""
    from vitae_ledger.cli.terminal.commands.shell import run_shell

    run_shell(invocation)
    return Reply(None)


@command(
    "run night-one.txt",
    ("terminal", "shell"),
    FileField("file", help="The script, or - for standard input.", positional=True, required=True, shown_as="FILE|-"),
    Field("keep-going", "flag", "Skip the lines that fail, and save the rest."),
    Field("dry-run", "flag", "Play it without asking, show how everyone would differ, and record nothing."),
    Field("author", help="For the lines that name none.", shown_as="NAME"),
    ENCODING,
    Field("yes", "flag", "As if every line had --yes."),
)
def run(invocation: Invocation, file: str, author: str | None, encoding: str | None, **flags: bool | None) -> Reply:
    """Run a script of these commands, one a line, all or nothing."""
    from vitae_ledger.cli.terminal.commands.run import run_file

    return run_file(invocation, file, author, encoding, **{name: bool(flag) for name, flag in flags.items()})


@command(
    "restore chicago.jsonl --ledger copy.vitae",
    ("terminal",),
    FileField("file", help="An export, or a .vitae file.", positional=True, required=True),
)
def restore(invocation: Invocation, file: str) -> Reply:
    """Bring a backup or an export into a ledger that does not hold it."""
    from vitae_ledger import files

    chronicle = files.restore(invocation.caller.ledger, Path(file), invocation.title, invocation.progress)
    return seal_reply("Restored {}.", SealSummary(chronicle.entries, chronicle.seal))


@command("help damage", ALL_MODES, Field("command", help="The command to explain.", positional=True))
def explain(invocation: Invocation, command: str | None) -> Reply:
    """List the commands, or explain one."""
    root = click.get_current_context().find_root()
    assert isinstance(root.command, click.Group)
    found = None if command is None else root.command.get_command(root, command)
    if found is None:
        formatter = root.make_formatter()
        root.command.format_help(root, formatter)
        raise HelpRequested(formatter.getvalue().rstrip("\n"))
    raise HelpRequested(found.get_help(click.Context(found, root, found.name)))
