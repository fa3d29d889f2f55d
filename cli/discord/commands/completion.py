"""What an option suggests while it is typed. All of it comes from the caller's own handle."""

from collections.abc import Iterable
from typing import Any

from discord.app_commands import Choice

from vitae_ledger import AnyView, Field, by_id
from vitae_ledger.cli.discord.caller import Caller
from vitae_ledger.cli.discord.commands.buttons import ON_A_DISPUTE, ON_A_REQUEST
from vitae_ledger.cli.discord.commands.slash import (
    LONGEST_LABEL,
    MORE,
    MOST_CHOICES,
    SlashCommand,
    is_a_list,
    takes_several_entries,
)
from vitae_ledger.text import fold, plain

Choices = list[Choice[str | int | float]]
_NAMES = ("character", "attacker")


def suggestions(caller: Caller, command: SlashCommand, field: Field, sent: dict[str, Any]) -> Choices:
    """`sent` has what is typed so far in each option."""
    typed = str(sent[field.name])
    if field.kind == "entry":
        return _entries(caller, command.name, field, typed)
    cast = _cast(caller, sent.get("in")) if field.kind in _NAMES else []
    # In a list, only the last part is completed.
    separator = " " if field is MORE else "," if is_a_list(field) else ""
    start = typed.rfind(separator) + 1 if separator else 0
    before, wanted = typed[:start], fold(typed[start:])
    matching = [text for text in _candidates(caller, command, field, cast) if wanted in fold(text)]
    matching.sort(key=lambda text: not fold(text).startswith(wanted))
    matching = matching[:MOST_CHOICES]
    # A name that is too long, or that a list would split, is sent as its character's id.
    awkward = [text for text in matching if len(before + text) > LONGEST_LABEL or (separator and separator in text)]
    views = [*caller.handle.status().characters, *cast] if awkward and field.kind in _NAMES else []
    ids = {view.name: by_id(view.id) for view in views if view.name in awkward}
    return [
        Choice(name=plain(before + text)[:LONGEST_LABEL], value=value)
        for text in matching
        if len(value := before + ids.get(text, text)) <= LONGEST_LABEL
    ]


def _cast(caller: Caller, typed: str | None) -> list[AnyView]:
    """Those in the scene that the command is for. In the past, they may be people who have since left."""
    scene = typed or (caller.scene and caller.scene.title)
    return caller.handle.status(scene=scene).characters if scene else []


def _candidates(caller: Caller, command: SlashCommand, field: Field, cast: list[AnyView]) -> Iterable[str]:
    handle = caller.handle
    if field is MORE:
        return [f"{rare.name}=" for rare in command.in_more]
    if field.kind in _NAMES:
        own = caller.seat.characters if caller.seat else []
        names = dict.fromkeys((*(view.name for view in cast), *handle.names))
        # Nobody attacks themselves.
        return sorted(names, key=lambda name: (name in own) == (field.name == "target"))
    if field.kind == "seat":
        return [seat.name for seat in handle.seats()]
    return handle.scenes if field.kind == "scene" else field.choices_under(handle.rules)


def _entries(caller: Caller, command: str, field: Field, typed: str) -> Choices:
    pending, disputed = command in ON_A_REQUEST, command in ON_A_DISPUTE
    newest = caller.handle.log(pending=pending, disputed=disputed, limit=MOST_CHOICES)
    before = typed.rstrip("0123456789") if takes_several_entries(field) else ""
    return [
        Choice(
            name=plain(f"{before}#{found.entry} {found.headline}")[:LONGEST_LABEL],
            value=value if takes_several_entries(field) else found.entry,
        )
        for found in reversed(newest)
        if (value := f"{before}{found.entry}").startswith(typed) and len(value) <= LONGEST_LABEL
    ]
