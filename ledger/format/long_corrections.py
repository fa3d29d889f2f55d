"""The two-part layout of a large correction, which lets most readers fetch only its start.

A correction that reaches back years takes megabytes. Its recent part is stored first, and the rest last, in `earlier`.
The start has a digest of its own (`check`), since the entry's hash can be checked only by reading the whole entry.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from hashlib import sha256

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import astuple, replace

from vitae_ledger.ledger.format.chain import BODY_START
from vitae_ledger.ledger.format.decoding import from_an_older_format
from vitae_ledger.ledger.format.entries import (
    FORMAT,
    MILESTONE,
    Checkpoint,
    Correction,
    Entry,
    OlderChanges,
    milestone_before,
)
from vitae_ledger.ledger.rules.state import State

# In bytes: the size from which a correction is split, and how much of one the store fetches at first.
LARGE = 65_536

_EARLIER = b',"earlier":{"revisions":'
_CHECK = re.compile(rb',"check":"([0-9a-f]{64})"\Z')
_CHECK_LENGTH = len(',"check":""') + 64


class _Numbered(Struct, gc=False):
    entry: int


class _LazyCorrection(Correction, frozen=True, kw_only=True):
    """A correction of which only the start has been read. It calls `whole` when its earlier part is needed."""

    whole: Callable[[], Entry]

    def _earlier(self) -> OlderChanges:
        correction = self.whole().correction
        return correction._earlier() if correction else OlderChanges()


def split_if_large(entry: Entry, before: State, after: State) -> Entry:
    """Return a correcting entry with its older changes moved into `earlier`, or unchanged if it is small.

    `before` and `after` are the present state just before the entry and just after it.
    """
    correction, since = entry.correction, milestone_before(entry.number) - MILESTONE
    assert correction
    revisions, milestones = correction.recent_revisions, correction.recent_milestones
    if since <= 0 or sum(map(len, (*revisions, *milestones.values()))) < LARGE:
        return entry
    cut = bisect_right(revisions, since, key=lambda raw: msgspec.json.decode(raw, type=_Numbered).entry)
    characters = correction.in_play.characters
    # Retired characters go into `earlier`, except those whose secret names the present state still lists.
    secret = {*before.secrecy.former_names, *after.secrecy.former_names}
    in_play = {*before.characters, *after.characters, *(who for who, c in characters.items() if c and c.name in secret)}
    retired = Checkpoint({who: character for who, character in characters.items() if who not in in_play})
    split = Correction(
        revisions[cut:],
        replace(correction.in_play, characters={who: c for who, c in characters.items() if who in in_play}),
        {milestone: raw for milestone, raw in milestones.items() if milestone >= since},
        since=since,
        stored_summary=correction.summary(),
        earlier=OlderChanges(
            revisions[:cut],
            {milestone: raw for milestone, raw in milestones.items() if milestone < since},
            Raw(msgspec.json.encode(retired)),
        ),
    )
    return replace(entry, correction=split)


def encode_entry(entry: Entry) -> bytes:
    """Return an entry's JSON body. For a split correction, insert the digest of the start just before `earlier`."""
    body = msgspec.json.encode(entry)
    if not (entry.correction and entry.correction.earlier):
        return body
    start, _, rest = body.partition(_EARLIER)
    return b'%b,"check":"%b"%b%b' % (start, sha256(start).hexdigest().encode(), _EARLIER, rest)


def read_start(sealed: bytes, number: int, whole: Callable[[], Entry]) -> Entry | None:
    """Decode a split correction from its first bytes. The entry calls `whole` later if it needs the rest.

    Returns None if the bytes do not hold the whole start, or are damaged.
    """
    checked = sealed[BODY_START : max(0, sealed.find(_EARLIER))]
    start, check = checked[:-_CHECK_LENGTH], _CHECK.match(checked[-_CHECK_LENGTH:])
    if not check or check[1].decode() != sha256(start).hexdigest():
        return None
    try:
        entry = msgspec.json.decode(start + b"}}", type=Entry)
    except (msgspec.DecodeError, UnicodeError):
        return None
    if entry.format > FORMAT or entry.number != number or entry.correction is None:
        return None
    entry = replace(entry, correction=_LazyCorrection(*astuple(entry.correction), whole=cache(whole)))
    return from_an_older_format(entry) if entry.format < FORMAT else entry
