"""x"""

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

COMPLETION_VARIABLE = "_VITAE_COMPLETE"


def _choices(field: Field, invocation: Invocation) -> list[str]:
    if field.kind in ("character", "attacker"):
        return invocation.caller.handle.names
    if field.kind == "seat":
        return [seat.name for seat in invocation.caller.handle.seats()]
    if field.kind == "scene":
        return invocation.caller.handle.scenes
    return field.choices_under(invocation.caller.handle.rules) if field.table else list(field.choices)


def _side_scene_names(handle: Handle) -> list[str]:
    """A scene in the past can have people who are not in the present."""
    return list(dict.fromkeys(view.name for title in handle.scenes for view in handle.status(scene=title).characters))


def complete(field: Field, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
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
    """Carries the help text out, so that a script or the page can show it its own way."""


def _apply_global_option(ctx: click.Context, param: click.Parameter, value: Any) -> None:
    # --json is read before parsing, so that a line that cannot be parsed is answered in JSON too.
    if value is None or param.name == "json":
        return
    invocation = ctx.ensure_object(Invocation)
    if param.name == "help":
        if not ctx.resilient_parsing:
            raise HelpRequested(ctx.get_help())
    elif param.name == "seat" and invocation.mode == "shell":
        invocation.seat = invocation.caller.with_seat(value).seat
    elif invocation.mode != "terminal":
        # It was typed as a flag, even in the page's command box.
        error = commands.cannot_change(str(param.name), invocation.mode)
        raise BadInput(error.worded(FLAGS), error.code)
    else:
        setattr(invocation, {"ledger": "named_location", "chronicle": "title", "seat": "seat"}[str(param.name)], value)


@cache
def global_options() -> list[click.Parameter]:
    return commands.global_parameters(complete, _apply_global_option)


def _argument_help(field: Field) -> str:
    if field.table:
        choices = either(field.choices_under(preset("v20")), most=40)
        return f"{field.help} Under v20: {choices}."
    return field.help


class Subcommand(click.Command):
    def __init__(
        self, name: str, *, example: str, modes: tuple[Mode, ...], fields: tuple[Field, ...] = (), **settings: Any
    ) -> None:
        super().__init__(name, add_help_option=False, **settings)
        self.example, self.modes, self._fields = example, modes, fields
        self.params[:0] = commands.click_parameters(fields, complete)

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
    """The example's first word is the command's name. The function gets the `Invocation` first."""
    declared = click.command(example.split()[0], Subcommand, example=example, modes=modes, fields=fields)
    return lambda function: declared(click.pass_obj(function))
