"""What could follow the start of a word, for Tab in the prompt and in the user's own shell."""

import os
import shlex

import click
from click.shell_completion import CompletionItem

from vitae_ledger import Field, Handle, VitaeError
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.scripts import FileField
from vitae_ledger.text import fold, plain

COMPLETION_VARIABLE = "_VITAE_COMPLETE"


def _choices(field: Field, invocation: Invocation) -> list[str]:
    if field.kind in ("character", "attacker"):
        return invocation.caller.handle.names
    if field.kind == "seat":
        return [seat.name for seat in invocation.caller.handle.seats()]
    if field.kind == "scene":
        return invocation.caller.handle.scenes
    return field.choices_under(invocation.caller.handle.rules) if field.table else list(field.choices)


def _in_the_scenes(handle: Handle) -> list[str]:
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
            found = matching(_in_the_scenes(invocation.caller.handle))
    except VitaeError:
        return []
    # Bash alone puts a completion on the line without quoting it.
    quoted = shlex.quote if os.environ.get(COMPLETION_VARIABLE) == "bash_complete" else str
    return [CompletionItem(quoted(choice)) for choice in found]
