"""The `vitae` click group, which finds a line's subcommand and runs it, and lists the subcommands in the help."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from typing import Any

import click

from vitae_ledger import NeedsConfirmation, Outcome, Unconfirmed, commands
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.text import WIDTH, paint
from vitae_ledger.cli.terminal.output import Reply, echo
from vitae_ledger.cli.terminal.results import outcome_lines, reply_to
from vitae_ledger.cli.terminal.subcommand import HelpRequested, Subcommand, global_options

# The commands that are not shared: each one's heading in the help, its module in cli/, and its name in that module.
# A module is imported only when its command is needed.
_TERMINAL_COMMANDS = {
    "app": ("Starting out", "app.command", "app"),
    "demo": ("Starting out", "terminal.commands.declarations", "demo"),
    "help": ("Starting out", "terminal.commands.declarations", "explain"),
    "shell": ("Starting out", "terminal.commands.declarations", "shell"),
    "run": ("Starting out", "terminal.commands.declarations", "run"),
    "serve": ("Starting out", "web.command", "serve"),
    "discord": ("Starting out", "discord.command", "discord"),
    "restore": ("Keeping the ledger", "terminal.commands.declarations", "restore"),
}
# Every command's name, with its heading in the help.
_HEADINGS = {name: shared.task for name, shared in commands.COMMANDS.items()}
_HEADINGS |= {name: heading for name, (heading, _, _) in _TERMINAL_COMMANDS.items()}
# The only commands that `vitae --help` lists, so that the help fits one screen.
_FIRST_EVENING = (
    "init",
    "add",
    "attack",
    "damage",
    "spend",
    "heal",
    "feed",
    "turn",
    "night",
    "status",
    "undo",
    "serve",
)


def _run_shared(shared: commands.LineCommand, invocation: Invocation, /, **parsed: Any) -> Reply:
    """Run a command of `vitae_ledger.commands` with the values that click `parsed`, and return the reply.

    If the command needs confirmation and the user can be asked, show the preview, ask, and retry.
    """
    values = shared.read(commands.given_values(parsed))
    caller, fully_previewed = invocation.caller, False
    while True:
        try:
            # Each attempt refreshes the ledger, since others may record while the user is being asked.
            with nullcontext() if invocation.handle else invocation.ledger.one_command():
                result = shared.run(caller, **values)
        except NeedsConfirmation as question:
            if not invocation.asks:
                raise
            echo(outcome_lines(question.preview, asking=True))
            invocation.confirm(question.cause)
            # A preview hides a request's dice, so an outcome with such dice is shown again once it is recorded.
            caller.confirmed, fully_previewed = question.preview.token, not question.preview.rolled
        except Unconfirmed as question:
            values["encoding"] = invocation.confirm_encoding(question)
        else:
            break
    reply = reply_to(invocation, shared.name, values, result)
    if fully_previewed and isinstance(result, Outcome):
        numbers = f"#{result.entries[0]} to #{result.entry}" if result.entries[1:] else f"#{result.entry}"
        return replace(reply, lines=lambda: [paint(f"Recorded as {numbers}.")])
    return reply


@cache
def _command(name: str) -> Subcommand:
    """Build or import the subcommand `name`."""
    if shared := commands.COMMANDS.get(name):
        callback = click.pass_obj(partial(_run_shared, shared))
        return Subcommand(
            name, example=shared.example, modes=shared.modes, fields=shared.fields, help=shared.help, callback=callback
        )
    _, module, function = _TERMINAL_COMMANDS[name]
    found: Subcommand = getattr(import_module(f"vitae_ledger.cli.{module}"), function)
    return found


def _summary(name: str) -> tuple[str, str]:
    """Return a subcommand's row in the help: its name and its short help."""
    return f"{name:<10}", _command(name).get_short_help_str(64)


class RootGroup(click.Group):
    """The class of the `vitae` group. It loads subcommands lazily, and lists only those that the mode allows."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self.params, *global_options()]

    def list_commands(self, ctx: click.Context) -> list[str]:
        mode = ctx.ensure_object(Invocation).mode
        return [name for name in _HEADINGS if mode in _command(name).modes]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (name := commands.command_name(cmd_name)) in _HEADINGS:
            return _command(name)
        if ctx.resilient_parsing:
            return None
        raise commands.no_such_command(cmd_name, self.list_commands(ctx))

    def get_help(self, ctx: click.Context) -> str:
        """Return the short help for a newcomer. `vitae help` calls `format_help` instead, which lists everything."""
        formatter, mode = ctx.make_formatter(), ctx.ensure_object(Invocation).mode
        formatter.write_text(str(self.help))
        with formatter.section("For a first evening"):
            formatter.write_dl([_summary(name) for name in _FIRST_EVENING if mode in _command(name).modes])
        formatter.write_paragraph()
        formatter.write_text("Type vitae before each, as in `vitae damage Lucian 2 claws`.")
        formatter.write_text("New here? `vitae demo` plays an example chronicle.")
        formatter.write_text("`vitae help` lists every command, and `vitae help attack` explains one.")
        return formatter.getvalue().rstrip("\n")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows: dict[str, list[tuple[str, str]]] = {}
        for name in self.list_commands(ctx):
            rows.setdefault(_HEADINGS[name], []).append(_summary(name))
        for heading, summaries in rows.items():
            with formatter.section(heading):
                formatter.write_dl(summaries)


def _show_version(ctx: click.Context, param: click.Parameter, value: bool) -> None:
    if value and not ctx.resilient_parsing:
        from importlib.metadata import version

        raise HelpRequested(f"vitae {version('vitae-ledger')}")


@click.group(
    "vitae",
    cls=RootGroup,
    add_help_option=False,
    invoke_without_command=True,
    no_args_is_help=False,
    epilog="New here? Try `vitae demo`. `vitae help COMMAND` has an example of each command.",
    context_settings=commands.CLICK_SETTINGS | {"max_content_width": WIDTH},
)
@click.option("--version", is_flag=True, expose_value=False, callback=_show_version, help="Show the version.")
@click.pass_context
def vitae(ctx: click.Context) -> None:
    """A campaign ledger for Vampire: The Masquerade."""
    if ctx.invoked_subcommand is None:
        raise HelpRequested(ctx.get_help())


def wants_json(words: Sequence[str]) -> bool:
    """Whether a line has `--json`. This needs no parsing, so a line that cannot be parsed is answered in JSON too."""
    return "--json" in map(str.lower, words[: words.index("--")] if "--" in words else words)


def execute(invocation: Invocation, words: Sequence[str]) -> Reply:
    """Parse and run one command line, and return its reply. Every failure is a `VitaeError`."""
    try:
        with vitae.make_context("vitae", list(words), obj=invocation) as ctx:
            reply: Reply = vitae.invoke(ctx)
            return reply
    except HelpRequested as request:
        text = str(request)
        return Reply({"help": text}, text.splitlines)
    except click.UsageError as error:
        raise commands.usage_error(error) from None
