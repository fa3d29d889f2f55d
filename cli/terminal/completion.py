"""What could follow the start of a word, for Tab in the prompt and in the user's own shell."""

import os
import shlex

import click
from click.shell_completion import CompletionItem

from vitae_ledger import Field, VitaeError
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


def complete(field: Field, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
    if isinstance(field, FileField):
        return [CompletionItem(incomplete, type="file")]
    try:
        choices = [choice for choice in _choices(field, ctx.ensure_object(Invocation)) if plain(choice) == choice]
    except VitaeError:
        return []
    typed = fold(incomplete.lstrip("'\""))
    # Bash alone puts a completion on the line without quoting it.
    quoted = shlex.quote if os.environ.get(COMPLETION_VARIABLE) == "bash_complete" else str
    return [CompletionItem(quoted(choice)) for choice in choices if f" {typed}" in f" {fold(choice)}"]
