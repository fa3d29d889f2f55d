"""The `vitae` command itself: finding a subcommand, listing them by task, and running one line."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module

import click

from vitae_ledger import scripts
from vitae_ledger.cli.terminal.command import Command, HelpWanted, global_options
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.library.from_library import click_command
from vitae_ledger.cli.terminal.markup.text import WIDTH
from vitae_ledger.cli.terminal.reply import Reply

# The commands that the library does not run: each one's heading in the help, its module in cli/, and its function.
_OWN = {
    "app": ("Starting out", "app.command", "app"),
    "demo": ("Starting out", "terminal.commands.own", "demo"),
    "help": ("Starting out", "terminal.commands.own", "explain"),
    "shell": ("Starting out", "terminal.commands.own", "shell"),
    "run": ("Starting out", "terminal.commands.own", "run"),
    "serve": ("Starting out", "web.command", "serve"),
    "discord": ("Starting out", "discord.command", "discord"),
    "restore": ("Keeping the ledger", "terminal.commands.own", "restore"),
}
_TASKS = {name: listed.task for name, listed in scripts.COMMANDS.items()} | {name: own[0] for name, own in _OWN.items()}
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


@cache
def _command(name: str) -> Command:
    if name in scripts.COMMANDS:
        return click_command(scripts.COMMANDS[name])
    _, module, function = _OWN[name]
    found: Command = getattr(import_module(f"vitae_ledger.cli.{module}"), function)
    return found


def _summary(name: str) -> tuple[str, str]:
    return f"{name:<10}", _command(name).get_short_help_str(64)


class Root(click.Group):
    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self.params, *global_options()]

    def list_commands(self, ctx: click.Context) -> list[str]:
        venue = ctx.ensure_object(Invocation).venue
        return [name for name in _TASKS if venue in _command(name).venues]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (name := scripts.command_name(cmd_name)) in _TASKS:
            return _command(name)
        if ctx.resilient_parsing:
            return None
        raise scripts.no_such_command(cmd_name, self.list_commands(ctx))

    def get_help(self, ctx: click.Context) -> str:
        """For a newcomer. `vitae help` asks `format_help`, for every command and the options that they share."""
        formatter, venue = ctx.make_formatter(), ctx.ensure_object(Invocation).venue
        formatter.write_text(str(self.help))
        with formatter.section("For a first evening"):
            formatter.write_dl([_summary(name) for name in _FIRST_EVENING if venue in _command(name).venues])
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


def _want_version(ctx: click.Context, param: click.Parameter, value: bool) -> None:
    if value and not ctx.resilient_parsing:
        from importlib.metadata import version

        raise HelpWanted(f"vitae {version('vitae-ledger')}")


@click.group(
    "vitae",
    cls=Root,
    add_help_option=False,
    invoke_without_command=True,
    no_args_is_help=False,
    epilog="New here? Try `vitae demo`. `vitae help COMMAND` has an example of each command.",
    context_settings=scripts.CLICK_SETTINGS | {"max_content_width": WIDTH},
)
@click.option("--version", is_flag=True, expose_value=False, callback=_want_version, help="Show the version.")
@click.pass_context
def vitae(ctx: click.Context) -> None:
    """A campaign ledger for Vampire: The Masquerade."""
    if ctx.invoked_subcommand is None:
        raise HelpWanted(ctx.get_help())


def wants_json(words: Sequence[str]) -> bool:
    return "--json" in map(str.lower, words[: words.index("--")] if "--" in words else words)


def execute(invocation: Invocation, words: Sequence[str]) -> Reply:
    """Run one command line. Every failure is a `VitaeError`."""
    try:
        with vitae.make_context("vitae", list(words), obj=invocation) as ctx:
            reply: Reply = vitae.invoke(ctx)
            return reply
    except HelpWanted as wanted:
        text = str(wanted)
        return Reply({"help": text}, text.splitlines)
    except click.UsageError as error:
        raise scripts.usage_error(error) from None
