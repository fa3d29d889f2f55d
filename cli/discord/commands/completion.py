"""What an option suggests while it is typed. All of it comes from the caller's own handle."""

from collections.abc import Iterable

from discord.app_commands import Choice

from vitae_ledger import Field, by_id
from vitae_ledger.cli.discord.caller import Caller
from vitae_ledger.cli.discord.commands.buttons import ON_A_DISPUTE, ON_A_REQUEST
from vitae_ledger.cli.discord.commands.slash import LONGEST_LABEL, MORE, MOST_CHOICES, SlashCommand, is_a_list
from vitae_ledger.text import fold, plain

Choices = list[Choice[str | int | float]]
_NAMES = ("character", "attacker")


def suggestions(caller: Caller, command: SlashCommand, field: Field, typed: str) -> Choices:
    if field.kind == "entry":
        return _entries(caller, command.name, typed)
    # In a list, only the last part is completed.
    separator = " " if field is MORE else "," if is_a_list(field) else ""
    start = typed.rfind(separator) + 1 if separator else 0
    before, wanted = typed[:start], fold(typed[start:])
    matching = [text for text in _candidates(caller, command, field) if wanted in fold(text)]
    matching.sort(key=lambda text: not fold(text).startswith(wanted))
    matching = matching[:MOST_CHOICES]
    # A name that is too long, or that a list would split, is sent as its character's id.
    awkward = [text for text in matching if len(before + text) > LONGEST_LABEL or (separator and separator in text)]
    views = caller.handle.status().characters if awkward and field.kind in _NAMES else []
    ids = {view.name: by_id(view.id) for view in views if view.name in awkward}
    return [
        Choice(name=plain(before + text)[:LONGEST_LABEL], value=value)
        for text in matching
        if len(value := before + ids.get(text, text)) <= LONGEST_LABEL
    ]


def _candidates(caller: Caller, command: SlashCommand, field: Field) -> Iterable[str]:
    handle = caller.handle
    if field is MORE:
        return [f"{rare.name}=" for rare in command.in_more]
    if field.kind in _NAMES:
        own = caller.seat.characters if caller.seat else []
        return sorted(handle.names, key=lambda name: name not in own)
    if field.kind == "seat":
        return [seat.name for seat in handle.seats()]
    return handle.scenes if field.kind == "scene" else field.choices_under(handle.rules)


def _entries(caller: Caller, command: str, typed: str) -> Choices:
    pending, disputed = command in ON_A_REQUEST, command in ON_A_DISPUTE
    newest = caller.handle.log(pending=pending, disputed=disputed, limit=MOST_CHOICES)
    return [
        Choice(name=plain(f"#{found.entry} {found.headline}")[:LONGEST_LABEL], value=found.entry)
        for found in reversed(newest)
        if str(found.entry).startswith(typed)
    ]
