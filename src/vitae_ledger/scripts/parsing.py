"""Reading a line's words with click. The terminal's commands are made from the same parameters."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import click
from msgspec import Struct

from vitae_ledger.ledger.catalogue.fields import Field
from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.names import nearest
from vitae_ledger.ledger.prose import either
from vitae_ledger.scripts.caller import Venue
from vitae_ledger.scripts.commands import COMMANDS
from vitae_ledger.scripts.line_command import FileField, LineCommand

CLICK_SETTINGS: dict[str, Any] = {"token_normalize_func": str.lower}
# These work before or after any command's name.
SHARED: tuple[Field, ...] = (
    FileField(
        "ledger",
        help="An SQLite file or a postgresql:// URL (VITAE_LEDGER, or chronicle.vitae).",
        shown_as="PATH_OR_URL",
    ),
    Field("chronicle", help="Where the ledger holds several.", shown_as="NAME"),
    Field("seat", "seat", "Act and see as this seat (VITAE_SEAT)."),
    Field("json", "flag", "Answer with one line of JSON."),
    Field("help", "flag", "Show this help."),
)
_VERSION = Field("version", "flag")
_SHORT_NAMES = {"yes": ["-y"], "help": ["-h"]}
_ONLY_ON_A_TERMINAL = ("app", "demo", "discord", "restore", "run", "serve", "shell")
_SHOWN_AS = {"character": "NAME", "seat": "NAME", "scene": "TITLE", "entry": "N", "dice": "FACES", "date": "DATE"}

# Gives what could follow the start of a field's text. It takes the field, then click's own three arguments.
Completer = Callable[[Field, click.Context, click.Parameter, str], Any]


class Help(Struct, frozen=True):
    """A line that asks for help, which is the front end's to give."""

    words: list[str]


class Line(Struct, frozen=True):
    command: LineCommand
    # What was typed, by field name.
    given: dict[str, Any]
    seat: str | None


def _shown_as(field: Field) -> str:
    if field.choices and not field.table:
        return "|".join(field.choices)
    by_name = field.name.upper() if field.positional else "N" if field.kind == "number" else "TEXT"
    return field.shown_as or _SHOWN_AS.get(field.kind, by_name)


def _parameter(field: Field, complete: Completer | None, **settings: Any) -> click.Parameter:
    names = [f"--{field.name}", *_SHORT_NAMES.get(field.name, ())]
    settings |= {"hidden": True} if field.hidden else {}
    if field.kind == "toggle":
        return click.Option([f"--{field.name}/--{field.opposite}"], default=None, help=field.help, **settings)
    if field.kind == "flag":
        return click.Option(names, is_flag=True, default=None, help=field.help, **settings)
    settings["shell_complete"] = complete and partial(complete, field)
    shown = _shown_as(field)
    if not field.positional:
        return click.Option(names, metavar=shown, multiple=field.repeated, help=field.help, **settings)
    shown = (shown if field.required else f"[{shown}]") + ("..." if field.repeated else "")
    return click.Argument([field.name], field.required, metavar=shown, nargs=-1 if field.repeated else 1, **settings)


def parameters(fields: Iterable[Field], complete: Completer | None = None) -> list[click.Parameter]:
    """They keep what was typed as text, for the fields to read."""
    return [_parameter(field, complete) for field in fields]


def shared_options(complete: Completer, callback: Callable[..., None]) -> list[click.Parameter]:
    """Their values go to `callback`, and not to the command."""
    return [_parameter(f, complete, callback=callback, expose_value=False, is_eager=f.name == "help") for f in SHARED]


def given_values(parsed: Mapping[str, Any]) -> dict[str, Any]:
    """Click's values by field name, without those that were left out."""
    return {
        name.replace("_", "-"): value
        for name, value in parsed.items()
        if isinstance(value, str | bool) or (isinstance(value, list | tuple) and value)
    }


def command_name(typed: str) -> str:
    return typed.lower().replace("ö", "o")


def no_such_command(typed: str, names: Iterable[str]) -> BadInput:
    close = nearest(command_name(typed), names)
    hint = f"Did you mean {either(close)}?" if close else "`vitae help` lists them."
    return BadInput(f"There is no command called '{typed[:60]}'. {hint}", "unknown_command")


def not_available(name: str, venue: Venue) -> BadInput:
    return BadInput(f"`{name}` is not available in a {venue}. Run it as `vitae {name}`.", "not_available")


def cannot_change(option: str, venue: Venue) -> BadInput:
    return BadInput("", "not_available", f"{{{option}}} cannot change in a {venue}. Give it when you start.")


def usage_error(error: click.UsageError) -> BadInput:
    if isinstance(error, click.NoSuchOption) and error.option_name[1:].isdigit():
        return BadInput("That number cannot be negative. Put -- before any text that starts with -.")
    see = f" See `{error.ctx.command_path.replace('vitae', 'vitae help', 1)}`." if error.ctx else ""
    return BadInput(error.format_message()[:500] + see)


class _Parser:
    """Click's parser for one command, built once: its usual way takes longer than recording the line does."""

    def __init__(self, path: str, fields: tuple[Field, ...], *, interspersed: bool = True) -> None:
        command = click.Command(path, params=parameters((*fields, *SHARED)), add_help_option=False)
        self._context = click.Context(command, info_name=path, allow_interspersed_args=interspersed, **CLICK_SETTINGS)
        self._parser = command.make_parser(self._context)
        self._required = [(f.name, param) for f, param in zip(fields, command.params, strict=False) if f.required]

    def parse(self, words: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
        """The values, and the words left over."""
        parsed, rest, _ = self._parser.parse_args(list(words))
        return given_values(parsed), rest

    def check_complete(self, given: Mapping[str, Any], rest: list[str]) -> None:
        for name, param in self._required:
            if name not in given:
                raise click.MissingParameter(ctx=self._context, param=param)
        if rest:
            self._context.fail(f"Got unexpected extra argument{'s' if rest[1:] else ''} ({' '.join(rest)})")


@cache
def _parser(name: str) -> _Parser:
    if not name:
        return _Parser("vitae", (_VERSION,), interspersed=False)
    return _Parser(f"vitae {name}", COMMANDS[name].fields)


def parse_script_line(words: list[str]) -> Line | Help:
    try:
        given, rest = _parser("").parse(words) if words[0].startswith("-") else ({}, words)
        name = command_name(rest[0]) if rest else "help"
        if name == "help" or given.keys() & {"help", "version"}:
            return Help(words)
        if name in _ONLY_ON_A_TERMINAL:
            raise not_available(name, "script")
        if name not in COMMANDS:
            raise no_such_command(rest[0], COMMANDS)
        own, rest = _parser(name).parse(rest[1:])
        given |= own
        if "help" in given:
            return Help(words)
        _parser(name).check_complete(given, rest)
    except click.UsageError as error:
        raise usage_error(error) from None
    for option in given.keys() & {"ledger", "chronicle"}:
        raise cannot_change(option, "script")
    given.pop("json", None)
    return Line(COMMANDS[name], given, given.pop("seat", None))
