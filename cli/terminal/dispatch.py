"""x"""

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

# The commands that the library does not run: each one's heading in the help, its module in cli/, and its function.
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
_TASKS = {name: listed.task for name, listed in commands.COMMANDS.items()} | {
    name: own[0] for name, own in _TERMINAL_COMMANDS.items()
}
# All that `vitae --help` lists, so that it fits one screen.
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


def _run_shared(listed: commands.LineCommand, invocation: Invocation, /, **parsed: Any) -> Reply:
    values = listed.read(commands.given_values(parsed))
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
            invocation.confirm(question.cause)
            # A request's dice were not in the preview, so they are shown once they have fallen.
            caller.confirmed, shown = question.preview.token, not question.preview.rolled
        except Unconfirmed as question:
            values["encoding"] = invocation.confirm_encoding(question)
        else:
            break
    reply = reply_to(invocation, listed.name, values, result)
    if shown and isinstance(result, Outcome):
        numbers = f"#{result.entries[0]} to #{result.entry}" if result.entries[1:] else f"#{result.entry}"
        return replace(reply, lines=lambda: [paint(f"Recorded as {numbers}.")])
    return reply


@cache
def _command(name: str) -> Subcommand:
    if listed := commands.COMMANDS.get(name):
        callback = click.pass_obj(partial(_run_shared, listed))
        return Subcommand(
            name, example=listed.example, modes=listed.modes, fields=listed.fields, help=listed.help, callback=callback
        )
    _, module, function = _TERMINAL_COMMANDS[name]
    found: Subcommand = getattr(import_module(f"vitae_ledger.cli.{module}"), function)
    return found


def _summary(name: str) -> tuple[str, str]:
    return f"{name:<10}", _command(name).get_short_help_str(64)


class RootGroup(click.Group):
    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self.params, *global_options()]

    def list_commands(self, ctx: click.Context) -> list[str]:
        mode = ctx.ensure_object(Invocation).mode
        return [name for name in _TASKS if mode in _command(name).modes]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (name := commands.command_name(cmd_name)) in _TASKS:
            return _command(name)
        if ctx.resilient_parsing:
            return None
        raise commands.no_such_command(cmd_name, self.list_commands(ctx))

    def get_help(self, ctx: click.Context) -> str:
        """For a newcomer. `vitae help` asks `format_help`, for every command and the options that they share."""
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
            rows.setdefault(_TASKS[name], []).append(_summary(name))
        for task, listed in rows.items():
            with formatter.section(task):
                formatter.write_dl(listed)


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
    return "--json" in map(str.lower, words[: words.index("--")] if "--" in words else words)


def execute(invocation: Invocation, words: Sequence[str]) -> Reply:
    """Run one command line. Every failure is a `VitaeError`."""
    try:
        with vitae.make_context("vitae", list(words), obj=invocation) as ctx:
            reply: Reply = vitae.invoke(ctx)
            return reply
    except HelpRequested as wanted:
        text = str(wanted)
        return Reply({"help": text}, text.splitlines)
    except click.UsageError as error:
        raise commands.usage_error(error) from None
