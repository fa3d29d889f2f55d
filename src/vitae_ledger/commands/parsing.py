"""The click parameters and usage errors that the terminal and scripts share, so that both parse a line alike."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import click

from vitae_ledger.commands.definition import FileField, Mode
from vitae_ledger.ledger.catalogue.fields import Field
from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.names import nearest
from vitae_ledger.ledger.prose import either

CLICK_SETTINGS: dict[str, Any] = {"token_normalize_func": str.lower}
# The options that may come before or after any command's name.
GLOBAL_FIELDS: tuple[Field, ...] = (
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
_SHORT_NAMES = {"yes": ["-y"], "help": ["-h"]}
_METAVARS = {"character": "NAME", "seat": "NAME", "scene": "TITLE", "entry": "N", "dice": "FACES", "date": "DATE"}

# Returns the completions of a partly typed value. It takes the field, then the arguments of click's `shell_complete`.
Completer = Callable[[Field, click.Context, click.Parameter, str], Any]


def _metavar(field: Field) -> str:
    """Return the placeholder for a field's value in the help, such as NAME or N."""
    if field.choices and not field.table:
        return "|".join(field.choices)
    fallback = field.name.upper() if field.positional else "N" if field.kind == "number" else "TEXT"
    return field.shown_as or _METAVARS.get(field.kind, fallback)


def _parameter(field: Field, complete: Completer | None, **settings: Any) -> click.Parameter:
    names = [f"--{field.name}", *_SHORT_NAMES.get(field.name, ())]
    settings |= {"hidden": True} if field.hidden else {}
    if field.kind == "toggle":
        return click.Option([f"--{field.name}/--{field.opposite}"], default=None, help=field.help, **settings)
    if field.kind == "flag":
        return click.Option(names, is_flag=True, default=None, help=field.help, **settings)
    settings["shell_complete"] = complete and partial(complete, field)
    shown = _metavar(field)
    if not field.positional:
        return click.Option(names, metavar=shown, multiple=field.repeated, help=field.help, **settings)
    shown = (shown if field.required else f"[{shown}]") + ("..." if field.repeated else "")
    return click.Argument([field.name], field.required, metavar=shown, nargs=-1 if field.repeated else 1, **settings)


def click_parameters(fields: Iterable[Field], complete: Completer | None = None) -> list[click.Parameter]:
    """Return a click parameter for each field. Values stay text, which `LineCommand.read` converts later."""
    return [_parameter(field, complete) for field in fields]


def global_parameters(complete: Completer, callback: Callable[..., None]) -> list[click.Parameter]:
    """Return the click parameters of `GLOBAL_FIELDS`. Their values go to `callback`, and not to the command."""
    return [
        _parameter(f, complete, callback=callback, expose_value=False, is_eager=f.name == "help") for f in GLOBAL_FIELDS
    ]


def given_values(parsed: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values that click parsed, by field name, omitting the fields that were not typed."""
    return {
        name.replace("_", "-"): value
        for name, value in parsed.items()
        if isinstance(value, str | bool) or (isinstance(value, list | tuple) and value)
    }


def command_name(typed: str) -> str:
    """Normalize a typed command name, so that `Rötschreck` finds `rotschreck`."""
    return typed.lower().replace("ö", "o")


def no_such_command(typed: str, names: Iterable[str]) -> BadInput:
    """Return the error for an unknown command, which suggests the closest of `names`."""
    close = nearest(command_name(typed), names)
    hint = f"Did you mean {either(close)}?" if close else "`vitae help` lists them."
    return BadInput(f"There is no command called '{typed[:60]}'. {hint}", "unknown_command")


def not_available(name: str, mode: Mode) -> BadInput:
    """Return the error for a command that cannot run in this `mode`."""
    return BadInput(f"`{name}` is not available in a {mode}. Run it as `vitae {name}`.", "not_available")


def cannot_change(option: str, mode: Mode) -> BadInput:
    """Return the error for a global option, such as `--ledger`, that is fixed in this `mode`."""
    return BadInput("", "not_available", f"{{{option}}} cannot change in a {mode}. Give it when you start.")


def usage_error(error: click.UsageError) -> BadInput:
    """Convert click's usage error to a `BadInput` that points to the command's help."""
    if isinstance(error, click.NoSuchOption) and error.option_name[1:].isdigit():
        return BadInput("That number cannot be negative. Put -- before any text that starts with -.")
    see = f" See `{error.ctx.command_path.replace('vitae', 'vitae help', 1)}`." if error.ctx else ""
    return BadInput(error.format_message()[:500] + see)
