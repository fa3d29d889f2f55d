"""How a command is declared for click: the options that all share, its help, and where it may run."""

from collections.abc import Callable
from functools import cache
from typing import Any

import click

from vitae_ledger import BadInput, Field, preset, scripts
from vitae_ledger.cli.terminal.completion import complete
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.text import FLAGS
from vitae_ledger.cli.terminal.reply import Reply
from vitae_ledger.scripts import EVERYWHERE, Venue
from vitae_ledger.text import either


class HelpWanted(Exception):
    """Carries the help text out, so that a script or the page can show it its own way."""


def _take_shared(ctx: click.Context, param: click.Parameter, value: Any) -> None:
    # --json is read before parsing, so that a line that cannot be parsed is answered in JSON too.
    if value is None or param.name == "json":
        return
    invocation = ctx.ensure_object(Invocation)
    if param.name == "help":
        if not ctx.resilient_parsing:
            raise HelpWanted(ctx.get_help())
    elif param.name == "seat" and invocation.venue == "shell":
        invocation.seat = invocation.caller.in_seat(value).seat
    elif invocation.venue != "terminal":
        # It was typed as a flag, even in the page's command box.
        error = scripts.cannot_change(str(param.name), invocation.venue)
        raise BadInput(error.worded(FLAGS), error.code)
    else:
        setattr(invocation, {"ledger": "named_location", "chronicle": "title", "seat": "seat"}[str(param.name)], value)


@cache
def global_options() -> list[click.Parameter]:
    return scripts.shared_options(complete, _take_shared)


def _argument_help(field: Field) -> str:
    if field.table:
        choices = either(field.choices_under(preset("v20")), most=40)
        return f"{field.help} Under v20: {choices}."
    return field.help


class Command(click.Command):
    def __init__(
        self, name: str, *, example: str, venues: tuple[Venue, ...], fields: tuple[Field, ...] = (), **settings: Any
    ) -> None:
        super().__init__(name, add_help_option=False, **settings)
        self.example, self.venues, self._fields = example, venues, fields
        self.params[:0] = scripts.parameters(fields, complete)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self.params, *global_options()]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        venue = ctx.ensure_object(Invocation).venue
        if venue not in self.venues and not ctx.resilient_parsing:
            raise scripts.not_available(str(self.name), venue)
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
    example: str, venues: tuple[Venue, ...] = EVERYWHERE, *fields: Field
) -> Callable[[Callable[..., Reply]], Command]:
    """The example's first word is the command's name. The function gets the `Invocation` first."""
    declared = click.command(example.split()[0], Command, example=example, venues=venues, fields=fields)
    return lambda function: declared(click.pass_obj(function))
