"""Autocomplete: the suggestions for an option, and resolving a chosen suggestion. Both use only the caller's handle.

Discord sometimes sends a suggestion's name in place of its value. So a text is suggested with the same name and value,
and an entry's name is parsed back to its number.
"""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from discord.app_commands import Choice

from vitae_ledger import AnyView, BadInput, Field, Handle, LogEntry, Refusal
from vitae_ledger.cli.discord.caller import DiscordCaller
from vitae_ledger.cli.discord.commands.recording import ON_A_DISPUTE, ON_A_REQUEST
from vitae_ledger.cli.discord.commands.slash import (
    LONGEST_LABEL,
    MORE,
    MOST_CHOICES,
    SlashCommand,
    has_autocomplete,
    is_a_list,
    takes_several_entries,
)
from vitae_ledger.text import fold, plain

Choices = list[Choice[str | int | float]]
_CHARACTER_KINDS = ("character", "attacker")
_ELLIPSIS = "…"
_TAGGED = re.compile(rf"{_ELLIPSIS} \[[0-9a-f]{{6}}\]$")
_ENTRY_NAME = re.compile(r"#([0-9]{1,9}) ")
_ONLY_NUMBERS = re.compile(r"[0-9#,\s\u2013-]*")


def suggestions(caller: DiscordCaller, command: SlashCommand, field: Field, sent: dict[str, Any]) -> Choices:
    """Return the suggestions for `field`. `sent` holds what has been typed so far, by option name."""
    typed = str(sent[field.name])
    if field.kind == "entry":
        return _entry_choices(caller, command.name, field, _resolve_entry_names(caller.handle, typed).replace("#", ""))
    # In a list, only the last part is completed.
    separator = " " if field is MORE else "," if is_a_list(field) else ""
    start = typed.rfind(separator) + 1 if separator else 0
    before, wanted = typed[:start], fold(typed[start:])
    matching = [text for text in _candidates(caller, command, field, sent) if wanted in fold(text)]
    if command.name == "attack" and field.name in ("weapon", "maneuver"):
        matching = _compatible_choices(caller, field, matching, sent | {field.name: before})
    matching.sort(key=lambda text: not fold(text).startswith(wanted))
    offered = (before + _suggestion_text(text, field, LONGEST_LABEL - len(before)) for text in matching[:MOST_CHOICES])
    return [Choice(name=text, value=text) for text in offered if len(text) <= LONGEST_LABEL]


def _compatible_choices(caller: DiscordCaller, field: Field, names: list[str], sent: dict[str, Any]) -> list[str]:
    """Filter `names` to the maneuvers that suit an attack's weapon, or to the weapons that suit its maneuvers.

    Weapons that the attacker has used come first.
    """
    rules, listed = caller.handle.rules, [fold(part.strip()) for part in sent.get("maneuver", "").split(",")]

    def fit(weapon: str, maneuvers: list[str]) -> bool:
        known = (rules.maneuvers[name] for name in maneuvers if name in rules.maneuvers)
        return weapon not in rules.weapons or all(row.suits(weapon, rules.weapons[weapon]) for row in known)

    if field.name == "maneuver":
        return [name for name in names if name not in listed and fit(rules.weapon_name(sent.get("weapon", "")), [name])]
    used = []
    # The attacker's name may be mistyped.
    with suppress(BadInput, Refusal):
        attacker = sent.get("name") or caller.only_character
        used = caller.handle.habits(attacker).weapons if attacker else []
    return [name for name in dict.fromkeys((*used, *names)) if name in names and fit(name, listed)]


def resolve_suggestions(caller: DiscordCaller, command: SlashCommand, given: dict[str, Any]) -> dict[str, Any]:
    """Return a command's values, with each tagged text restored and each entry's name replaced by its number."""

    def resolve(field: Field, value: Any) -> Any:
        if isinstance(value, list):
            return [resolve(field, part) for part in value]
        if not isinstance(value, str):
            return value
        if field.kind == "entry":
            return _resolve_entry_names(caller.handle, value)
        return _resolve_tagged(value, _candidates(caller, command, field, given)) if _TAGGED.search(value) else value

    completed = (field for field in command.fields if has_autocomplete(field) and field.name in given)
    return given | {field.name: resolve(field, given[field.name]) for field in completed}


def _tag(text: str) -> str:
    """Return the suffix that identifies a shortened text: an ellipsis and a short hash."""
    return f"{_ELLIPSIS} [{hashlib.blake2b(text.encode(), digest_size=3).hexdigest()}]"


def _suggestion_text(text: str, field: Field, room: int) -> str:
    """Return `text` as it can be suggested in `room` characters.

    A text that would not come back intact is suggested as its start and a tag, which `_resolve_tagged` looks up.
    """
    is_split = is_a_list(field) and "," in text
    if field is MORE or (len(text) <= room and plain(text) == text and not is_split and not _TAGGED.search(text)):
        return text
    tag = _tag(text)
    return plain(text).replace(",", "")[: max(room - len(tag), 1)] + tag


def _resolve_tagged(tagged: str, candidates: Iterable[str]) -> str:
    """Return the one candidate that a tagged suggestion stands for, or raise `BadInput`."""
    matches = {text for text in candidates if tagged.endswith(_tag(text)) or text == tagged}
    if len(matches) != 1:
        raise _unknown_suggestion(tagged, "Pick it again, or type it in full.")
    return matches.pop()


def _unknown_suggestion(sent: str, remedy: str) -> BadInput:
    return BadInput(f"'{sent[:LONGEST_LABEL]}' is not one of the suggestions.", "unknown_suggestion", remedy)


def _cast(caller: DiscordCaller, typed: str | None) -> list[AnyView]:
    """Return the cast of the scene `typed`, or else of the channel's scene, or else nobody.

    A scene in the past can have characters who are not in the present.
    """
    if typed and _TAGGED.search(typed):
        typed = _resolve_tagged(typed, caller.handle.scenes)
    scene = typed or (caller.scene and caller.scene.title)
    return caller.handle.status(scene=scene).characters if scene else []


def _candidates(caller: DiscordCaller, command: SlashCommand, field: Field, sent: dict[str, Any]) -> Iterable[str]:
    """Return every text that could be suggested for `field`, before filtering by what has been typed."""
    handle = caller.handle
    if field is MORE:
        return [f"{rare.name}=" for rare in command.in_more]
    if field.kind in _CHARACTER_KINDS:
        own = caller.seat.characters if caller.seat else []
        names = dict.fromkeys((*(view.name for view in _cast(caller, sent.get("in"))), *handle.names))
        # A player's own characters come first, except as a target, where they come last.
        return sorted(names, key=lambda name: (name in own) == (field.name == "target"))
    if field.kind == "seat":
        return [seat.name for seat in handle.seats()]
    return handle.scenes if field.kind == "scene" else field.choices_under(handle.rules)


def _entry_name(entry: LogEntry) -> str:
    return plain(f"#{entry.entry} {entry.headline}")


def _entry_choices(caller: DiscordCaller, command: str, field: Field, typed: str) -> Choices:
    """Suggest the newest entries whose numbers start as `typed`: only requests or disputes, for commands on those."""
    if not _ONLY_NUMBERS.fullmatch(typed):
        return []
    pending, disputed = command in ON_A_REQUEST, command in ON_A_DISPUTE
    newest = caller.handle.log(pending=pending, disputed=disputed, limit=MOST_CHOICES)
    before = typed.rstrip("0123456789") if takes_several_entries(field) else ""
    return [
        Choice(name=_shortened(before + _entry_name(entry)), value=value if field.parse else entry.entry)
        for entry in reversed(newest)
        # A name that was cut inside its number would mean another entry.
        if (value := f"{before}{entry.entry}").startswith(typed) and len(f"#{value} {_ELLIPSIS}") <= LONGEST_LABEL
    ]


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + _ELLIPSIS


def _resolve_entry_names(handle: Handle, sent: str) -> str:
    """Return `sent` with each suggested name, like `#8 Request: Mara feeds`, cut down to its number.

    A headline can hold numbers too, so each entry is looked up to find where its name ends.
    """
    if _ONLY_NUMBERS.fullmatch(sent) or not _ENTRY_NAME.search(sent):
        return sent
    numbers, rest = "", sent
    while named := _ENTRY_NAME.search(rest):
        entry = handle.entry(int(named[1]))
        after = _text_after_name(_entry_name(entry), rest[named.start() :]) if entry else None
        numbers += rest[: named.end(1)]
        rest = rest[named.end(1) :] if after is None else after
    if not _ONLY_NUMBERS.fullmatch(numbers + rest):
        raise _unknown_suggestion(sent, "Pick it again, or give only numbers.")
    return numbers + rest


def _text_after_name(name: str, text: str) -> str | None:
    """Return what follows `name`, whole or truncated, at the start of `text`.

    Returns None if the text does not start with the name, or goes on with anything but a comma.
    """
    shared = next((n for n, sign in enumerate(name) if text[n : n + 1] != sign), len(name))
    rest = text[shared:]
    if shared < len(name) and rest and not rest.startswith(_ELLIPSIS):
        return None
    rest = rest.removeprefix(_ELLIPSIS)
    return rest if rest.lstrip()[:1] in ("", ",") else None
