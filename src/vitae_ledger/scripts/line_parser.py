"""Parsing the words of one line of a script."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import click
from msgspec import Struct

from vitae_ledger.commands.definition import LineCommand
from vitae_ledger.commands.parsing import (
    CLICK_SETTINGS,
    GLOBAL_FIELDS,
    cannot_change,
    click_parameters,
    command_name,
    given_values,
    no_such_command,
    not_available,
    usage_error,
)
from vitae_ledger.commands.registry import COMMANDS
from vitae_ledger.ledger.catalogue.fields import Field

_VERSION = Field("version", "flag")
_ONLY_ON_A_TERMINAL = ("app", "demo", "discord", "restore", "run", "serve", "shell")


class HelpLine(Struct, frozen=True):
    """A line that asks for help or the version. The front end answers it, by running its `words`."""

    words: list[str]


class CommandLine(Struct, frozen=True):
    """A line that names a command, with the line's values and its `--seat`."""

    command: LineCommand
    # The typed text, by field name.
    given: dict[str, Any]
    seat: str | None


class _CommandParser:
    """Click's parser for one command, built once.

    Click would build one for each line, which is slower than recording.
    """

    def __init__(self, path: str, fields: tuple[Field, ...], *, interspersed: bool = True) -> None:
        command = click.Command(path, params=click_parameters((*fields, *GLOBAL_FIELDS)), add_help_option=False)
        self._context = click.Context(command, info_name=path, allow_interspersed_args=interspersed, **CLICK_SETTINGS)
        self._parser = command.make_parser(self._context)
        self._required = [(f.name, param) for f, param in zip(fields, command.params, strict=False) if f.required]

    def parse(self, words: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
        """Return the values by field name, and the words that are left over."""
        parsed, rest, _ = self._parser.parse_args(list(words))
        return given_values(parsed), rest

    def check_complete(self, given: Mapping[str, Any], rest: list[str]) -> None:
        """Raise click's usage error if a required argument is missing, or if any word is left over."""
        for name, param in self._required:
            if name not in given:
                raise click.MissingParameter(ctx=self._context, param=param)
        if rest:
            self._context.fail(f"Got unexpected extra argument{'s' if rest[1:] else ''} ({' '.join(rest)})")


@cache
def _parser(name: str) -> _CommandParser:
    """Return the parser of the command `name`. An empty name gives the parser of the options before a command."""
    if not name:
        return _CommandParser("vitae", (_VERSION,), interspersed=False)
    return _CommandParser(f"vitae {name}", COMMANDS[name].fields)


def parse_script_line(words: list[str]) -> CommandLine | HelpLine:
    """Parse a line's words. Raises `BadInput` for wrong usage, and for a command or option that no script may use."""
    try:
        given, rest = _parser("").parse(words) if words[0].startswith("-") else ({}, words)
        name = command_name(rest[0]) if rest else "help"
        if name == "help" or given.keys() & {"help", "version"}:
            return HelpLine(words)
        if name in _ONLY_ON_A_TERMINAL:
            raise not_available(name, "script")
        if name not in COMMANDS:
            raise no_such_command(rest[0], COMMANDS)
        own, rest = _parser(name).parse(rest[1:])
        given |= own
        if "help" in given:
            return HelpLine(words)
        _parser(name).check_complete(given, rest)
    except click.UsageError as error:
        raise usage_error(error) from None
    for option in given.keys() & {"ledger", "chronicle"}:
        raise cannot_change(option, "script")
    given.pop("json", None)
    return CommandLine(COMMANDS[name], given, given.pop("seat", None))
