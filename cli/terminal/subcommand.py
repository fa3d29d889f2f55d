"""Declaring a subcommand of `vitae` for click: its parameters and their Tab completion, its help, and its modes."""

import os
import shlex
from collections.abc import Callable
from functools import cache
from typing import Any

import click
from click.shell_completion import CompletionItem

from vitae_ledger import BadInput, Field, Handle, VitaeError, commands, preset
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.text import FLAGS
from vitae_ledger.cli.terminal.output import Reply
from vitae_ledger.commands import ALL_MODES, FileField, Mode
from vitae_ledger.text import either, fold, plain

# The user's shell sets this variable to ask for completions.
COMPLETION_VARIABLE = "_VITAE_COMPLETE"


def _choices(field: Field, invocation: Invocation) -> list[str]:
    """Return the values that a field can take, as far as the user may see them."""
    if field.kind in ("character", "attacker"):
        return invocation.caller.handle.names
    if field.kind == "seat":
        return [seat.name for seat in invocation.caller.handle.seats()]
    if field.kind == "scene":
        return invocation.caller.handle.scenes
    return field.choices_under(invocation.caller.handle.rules) if field.table else list(field.choices)


def _side_scene_names(handle: Handle) -> list[str]:
    """Return the names of the side scenes' casts.

    A scene in the past can have characters who are not in the present.
    """
    return list(dict.fromkeys(view.name for title in handle.scenes for view in handle.status(scene=title).characters))


def _complete(field: Field, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
    """Return the completions of a field's value: the choices in which some word starts with `incomplete`."""
    if isinstance(field, FileField):
        return [CompletionItem(incomplete, type="file")]
    invocation, typed = ctx.ensure_object(Invocation), fold(incomplete.lstrip("'\""))

    def matching(choices: list[str]) -> list[str]:
        return [choice for choice in choices if plain(choice) == choice and f" {typed}" in f" {fold(choice)}"]

    try:
        found = matching(_choices(field, invocation))
        if not found and field.kind in ("character", "attacker"):
            found = matching(_side_scene_names(invocation.caller.handle))
    except VitaeError:
        return []
    # Bash alone puts a completion on the line without quoting it.
    quoted = shlex.quote if os.environ.get(COMPLETION_VARIABLE) == "bash_complete" else str
    return [CompletionItem(quoted(choice)) for choice in found]


class HelpRequested(Exception):
    """Ends a command with help text as its reply.

    Click would print and exit, which a script or the page cannot allow.
    """


def _apply_global_option(ctx: click.Context, param: click.Parameter, value: Any) -> None:
    """Click's callback for a global option: store its value in the `Invocation`, if the mode allows, or show help."""
    # `wants_json` has already read --json.
    if value is None or param.name == "json":
        return
    invocation = ctx.ensure_object(Invocation)
    if param.name == "help":
        if not ctx.resilient_parsing:
            raise HelpRequested(ctx.get_help())
    elif param.name == "seat" and invocation.mode == "shell":
        invocation.seat = invocation.caller.with_seat(value).seat
    elif invocation.mode != "terminal":
        # The message names the option as a flag, since it was typed as one, even in the page's command box.
        error = commands.cannot_change(str(param.name), invocation.mode)
        raise BadInput(error.worded(FLAGS), error.code)
    else:
        setattr(invocation, {"ledger": "named_location", "chronicle": "title", "seat": "seat"}[str(param.name)], value)


@cache
def global_options() -> list[click.Parameter]:
    return commands.global_parameters(_complete, _apply_global_option)


def _argument_help(field: Field) -> str:
    if field.table:
        choices = either(field.choices_under(preset("v20")), most=40)
        return f"{field.help} Under v20: {choices}."
    return field.help


class Subcommand(click.Command):
    """A click command that also takes the global options, has an example in its help, and runs only in its `modes`."""

    def __init__(
        self, name: str, *, example: str, modes: tuple[Mode, ...], fields: tuple[Field, ...] = (), **settings: Any
    ) -> None:
        super().__init__(name, add_help_option=False, **settings)
        self.example, self.modes, self._fields = example, modes, fields
        self.params[:0] = commands.click_parameters(fields, _complete)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self.params, *global_options()]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        mode = ctx.ensure_object(Invocation).mode
        if mode not in self.modes and not ctx.resilient_parsing:
            raise commands.not_available(str(self.name), mode)
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = [
            (str(param.metavar).strip("[]."), _argument_help(field))
            for field, param in zip(self._fields, self.params, strict=False)
            if field.positional
        ]
        if rows:
            with formatter.section("Arguments"):
                formatter.write_dl(rows)
        super().format_options(ctx, formatter)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Example"):
            formatter.write(f"  vitae {self.example}\n")


def command(
    example: str, modes: tuple[Mode, ...] = ALL_MODES, *fields: Field
) -> Callable[[Callable[..., Reply]], Subcommand]:
    """Return a decorator that makes a function into a `Subcommand`, named by the first word of `example`.

    The function's first argument is the `Invocation`, and its docstring is the help that users read.
    """
    declared = click.command(example.split()[0], Subcommand, example=example, modes=modes, fields=fields)
    return lambda function: declared(click.pass_obj(function))
