"""The commands that a script cannot hold."""

from dataclasses import replace
from pathlib import Path

import click

from vitae_ledger import Field
from vitae_ledger.cli.terminal.command import HelpWanted, command
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.library.answers import sealed
from vitae_ledger.cli.terminal.reply import Reply
from vitae_ledger.scripts import ENCODING, EVERYWHERE, FileField, Sealed, check_author


@command("demo", ("terminal",))
def demo(invocation: Invocation) -> Reply:
    """Record and replay an example chronicle, in a new ledger."""
    from vitae_ledger.cli.terminal.commands.demo import play_demo

    return play_demo(invocation)


@command("shell", ("terminal",))
def shell(invocation: Invocation) -> Reply:
    """Open a prompt, with completion and the tracks in view."""
    from vitae_ledger.cli.terminal.shell import run_shell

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
    from vitae_ledger.cli.terminal.commands.script import read_script, run_script

    check_author(invocation.seat, author)
    script = read_script(invocation, file, encoding, yes=bool(flags["yes"]))
    signed = replace(invocation, opened=invocation.ledger, author=author or invocation.author)
    return run_script(signed, script, **{name: bool(flag) for name, flag in flags.items()})


@command(
    "restore chicago.jsonl --ledger copy.vitae",
    ("terminal",),
    FileField("file", help="An export, or a .vitae file.", positional=True, required=True),
)
def restore(invocation: Invocation, file: str) -> Reply:
    """Bring a backup or an export into a ledger that does not hold it."""
    from vitae_ledger import files

    chronicle = files.restore(invocation.caller.ledger, Path(file), invocation.title, invocation.progress)
    return sealed("Restored {}.", Sealed(chronicle.entries, chronicle.seal))


@command("help damage", EVERYWHERE, Field("command", help="The command to explain.", positional=True))
def explain(invocation: Invocation, command: str | None) -> Reply:
    """List the commands, or explain one."""
    root = click.get_current_context().find_root()
    assert isinstance(root.command, click.Group)
    found = None if command is None else root.command.get_command(root, command)
    if found is None:
        formatter = root.make_formatter()
        root.command.format_help(root, formatter)
        raise HelpWanted(formatter.getvalue().rstrip("\n"))
    raise HelpWanted(found.get_help(click.Context(found, root, found.name)))
