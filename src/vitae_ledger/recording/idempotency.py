"""Idempotency keys. The first outcome for a key is stored as a memo, in the same transaction as its entry."""

import zlib
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import fields

from vitae_ledger.answers import Outcome, view_from_json
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.storage.open_chronicle import OpenChronicle

# An older receipt has no sentences, but lists of texts under these keys. Each maps to its kind of sentence.
_OLDER_KEYS = {
    "details": "result",
    "consequences": "later",
    "changed_pools": "pool",
    "moved": "moved",
    "visibility": "secrecy",
    "questions": "question",
}


class _Receipt(Struct):
    """The memo for one key. Its `fingerprint` identifies the submission that first used the key."""

    fingerprint: str = msgspec.field(name="wish")
    entry: int
    # A Storyteller's `Outcome` as JSON, or the number of a player's entry.
    outcome: Raw


def _name(person: str, key: str) -> str:
    """Return the name of the memo for one person's key."""
    return f"key/{sha256(msgspec.json.encode((person, key))).hexdigest()[:32]}"


def _decoded(outcome: Raw) -> Outcome | int:
    """Decode a receipt's outcome field by field, since msgspec cannot tell the two kinds of character view apart."""
    stored = msgspec.json.decode(outcome)
    if isinstance(stored, int):
        return stored
    if "sentences" not in stored:
        stored["sentences"] = [{"kind": "headline", "text": stored["headline"]}]
        stored["sentences"] += (
            {"kind": kind, "text": text} for key, kind in _OLDER_KEYS.items() for text in stored.get(key, ())
        )
    views: dict[str, Any] = {key: list(map(view_from_json, stored.pop(key))) for key in ("characters", "before")}
    others = {
        field.name: msgspec.convert(stored[field.name], field.type) for field in fields(Outcome) if field.name in stored
    }
    return Outcome(**others | views)


def load_outcome(chronicle: OpenChronicle, person: str, key: str, fingerprint: str) -> Outcome | int | None:
    """Return the outcome stored for a key, or None if the key is new. A key used for another submission is refused.

    For a player only the entry's number is stored, since what they may read of the entry can change.
    """
    stored = chronicle.memo(_name(person, key))
    if stored is None:
        return None
    receipt = msgspec.json.decode(zlib.decompress(stored), type=_Receipt)
    if receipt.fingerprint != fingerprint:
        raise Refusal(f"That key was used for something else, #{receipt.entry}.", "key_reused", entry=receipt.entry)
    return _decoded(receipt.outcome)


def store_outcome(chronicle: OpenChronicle, person: str, key: str, fingerprint: str, outcome: Outcome | int) -> None:
    """Store the outcome for a key, or for a player the entry's number."""
    receipt = _Receipt(
        fingerprint, outcome if isinstance(outcome, int) else outcome.entry, Raw(msgspec.json.encode(outcome))
    )
    chronicle.keep_memo(_name(person, key), zlib.compress(msgspec.json.encode(receipt)))
