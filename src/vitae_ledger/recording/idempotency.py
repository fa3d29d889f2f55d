"""Idempotency keys. The first outcome is kept beside the chronicle, and saved with its entry."""

import zlib
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import fields

from vitae_ledger.answers import Outcome, view_from_json
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.storage.open_chronicle import OpenChronicle

# A receipt from an older release has its texts under these keys, and no sentences.
_OLDER_KEYS = {
    "details": "result",
    "consequences": "later",
    "changed_pools": "pool",
    "moved": "moved",
    "visibility": "secrecy",
    "questions": "question",
}


class _Receipt(Struct):
    wish: str
    entry: int
    outcome: Raw


def _name(seat: str, key: str) -> str:
    return f"key/{sha256(msgspec.json.encode((seat, key))).hexdigest()[:32]}"


def _decoded(outcome: Raw) -> Outcome | int:
    """Field by field, since msgspec cannot tell the two kinds of character view apart."""
    kept = msgspec.json.decode(outcome)
    if isinstance(kept, int):
        return kept
    if "sentences" not in kept:
        kept["sentences"] = [{"kind": "headline", "text": kept["headline"]}]
        kept["sentences"] += (
            {"kind": kind, "text": text} for key, kind in _OLDER_KEYS.items() for text in kept.get(key, ())
        )
    views: dict[str, Any] = {key: list(map(view_from_json, kept.pop(key))) for key in ("characters", "before")}
    others = {
        field.name: msgspec.convert(kept[field.name], field.type) for field in fields(Outcome) if field.name in kept
    }
    return Outcome(**others | views)


def first_outcome(chronicle: OpenChronicle, seat: str, key: str, wish: str) -> Outcome | int | None:
    """Of a player's entry only the number is kept, since what they may read of it can change."""
    kept = chronicle.memo(_name(seat, key))
    if kept is None:
        return None
    receipt = msgspec.json.decode(zlib.decompress(kept), type=_Receipt)
    if receipt.wish != wish:
        raise Refusal(f"That key was used for something else, #{receipt.entry}.", "key_reused", entry=receipt.entry)
    return _decoded(receipt.outcome)


def keep_outcome(chronicle: OpenChronicle, seat: str, key: str, wish: str, outcome: Outcome | int) -> None:
    receipt = _Receipt(wish, outcome if isinstance(outcome, int) else outcome.entry, Raw(msgspec.json.encode(outcome)))
    chronicle.keep_memo(_name(seat, key), zlib.compress(msgspec.json.encode(receipt)))
