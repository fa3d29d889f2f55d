"""Personal links to the page. Only a hash of each is kept, beside the chronicle."""

import secrets
from hashlib import sha256

import msgspec

from vitae_ledger.ledger.rules.people.seats import seated
from vitae_ledger.ledger.rules.state import Person
from vitae_ledger.open_chronicle import OpenChronicle

# One memo holds them all, so that a server checks fifty links with one query.
_MEMO = "links"


def _digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def _digests(chronicle: OpenChronicle) -> dict[int, str]:
    """By the entry that seated each holder, so that a link does not come back with a later seat of that name."""
    return msgspec.json.decode(chronicle.memo(_MEMO) or b"{}", type=dict[int, str])


class Links:
    """The links that held when this was made."""

    def __init__(self, chronicle: OpenChronicle) -> None:
        seats, digests = chronicle.refreshed().present().group.seats, _digests(chronicle)
        self._holders = {digests[person.since]: person for person in seats if person.since in digests}

    def holder(self, token: str) -> Person | None:
        return self._holders.get(_digest(token))


def new_link(chronicle: OpenChronicle, name: str) -> str:
    token = secrets.token_hex(16)

    def keep() -> None:
        group = chronicle.timeline.present().group
        digests = _digests(chronicle) | {seated(group, name).since: _digest(token)}
        held = {person.since: digests[person.since] for person in group.seats if person.since in digests}
        chronicle.keep_memo(_MEMO, msgspec.json.encode(held))

    chronicle.storage.atomically(keep)
    return token
