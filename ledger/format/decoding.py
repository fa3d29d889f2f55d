"""Decoding an entry's JSON body, of any format, into an entry of the present format."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.errors import DamagedEntry, StorageError
from vitae_ledger.ledger.format import upcast
from vitae_ledger.ledger.format.entries import ALL_TEXT, FORMAT, Entry, upcast_checkpoint
from vitae_ledger.ledger.rules.people.table import ChangeRules, Init, Note
from vitae_ledger.ledger.rules.reviews import Review
from vitae_ledger.ledger.rules.scenes import opens

_decoder = msgspec.json.Decoder(Entry)
_SET_THE_RULES = (Init, ChangeRules)


class _Versioned(Struct):
    format: int


def decode_entry(body: memoryview, number: int) -> Entry:
    """Decode the body of entry `number`, and upcast the entry if its format is older.

    Raises `DamagedEntry` if the body is not that entry, and `StorageError` if its format is newer than this release's.
    """
    try:
        entry = _decoder.decode(body)
        if entry.format == 1:
            entry = _from_format_1(entry, body)
        if entry.format < FORMAT:
            entry = from_an_older_format(entry)
    except (msgspec.DecodeError, UnicodeError) as error:
        try:
            version = msgspec.json.decode(body, type=_Versioned).format
        except (msgspec.DecodeError, UnicodeError):
            raise DamagedEntry(number, "it is not an entry") from None
        if version > FORMAT:
            raise _too_new(version, number) from None
        raise DamagedEntry(number, f"it cannot be read ({error}). If a newer release wrote it, upgrade Vitae") from None
    if entry.format > FORMAT:
        raise _too_new(entry.format, number)
    if entry.number != number:
        raise DamagedEntry(number, f"#{entry.number} stands in its place")
    return entry


def _from_format_1(entry: Entry, body: memoryview) -> Entry:
    """Fill in what an entry of format 1 lacks: its `added`, its complete events and its privacy marks."""
    return replace(
        entry,
        added=upcast.added(body),
        events=upcast.events(entry.events),
        # Format 1 did not say what players may read, so all that was typed is private until it is revealed.
        audience="storytellers" if type(entry.action) is Note else "table",
        private_texts=(ALL_TEXT,),
    )


def from_an_older_format(entry: Entry) -> Entry:
    """Upcast an entry of format 1, 2 or 3: mark its side scene as format 4 does, and complete any rules in it."""
    waits = entry.pending.waits.get(entry.number) if entry.pending else None
    scene = entry.held_in or entry.added.scene or (waits and waits.scene)
    if scene and not isinstance(entry.action, Review):
        entry = replace(entry, played_in=scene)
        if entry.audience == "storytellers" and opens(entry.action, entry.added):
            # Whoever typed its text meant it for no player.
            entry = replace(entry, audience="cast", private_texts=(ALL_TEXT,))
    holds_rules = entry.correction or type(entry.action) in _SET_THE_RULES
    return _with_present_rules(entry) if holds_rules else entry


def _with_present_rules(entry: Entry) -> Entry:
    """Return an older entry with the rules in its action, events and correction upcast to the present format."""
    action, old = entry.action, entry.correction
    if old:
        in_play = upcast_checkpoint(old.in_play, entry.format)
        entry = replace(entry, correction=replace(old, in_play=in_play, stored_in=entry.format))
    if type(action) is ChangeRules:
        entry = replace(entry, action=replace(action, rules=action.rules and upcast.rules(action.rules, entry.format)))
    if type(action) in _SET_THE_RULES:
        entry = replace(entry, events=upcast.rules_in(entry.events, entry.format))
    return entry


def _too_new(version: int, number: int) -> StorageError:
    return StorageError(f"Entry #{number} was written by a newer release (format {version}). Upgrade Vitae.")
