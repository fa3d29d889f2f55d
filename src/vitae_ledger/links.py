"""Personal links to the page. Only a hash of each is kept, beside the chronicle."""

import secrets
from collections.abc import Callable
from hashlib import sha256

import msgspec

from vitae_ledger.ledger.rules.people.seats import Seat, Unseat, seated
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import Person
from vitae_ledger.open_chronicle import OpenChronicle

# One memo holds them all, so that a server checks fifty links with one query.
LINKS_MEMO = "links"


def _digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def _digests(chronicle: OpenChronicle) -> dict[int, str]:
    """By the entry that seated each holder, so that a link does not come back with a later seat of that name."""
    return msgspec.json.decode(chronicle.memo(LINKS_MEMO) or b"{}", type=dict[int, str])


class Links:
    """The links that held when this was made."""

    def __init__(self, chronicle: OpenChronicle) -> None:
        seats, digests = chronicle.refreshed().present().group.seats, _digests(chronicle)
        # By the hash of each one's token.
        self.holders = {digests[person.since]: person for person in seats if person.since in digests}

    def holder(self, token: str) -> Person | None:
        return self.holders.get(_digest(token))


def new_link(chronicle: OpenChronicle, name: str) -> str:
    token = secrets.token_hex(16)

    def keep() -> None:
        group = chronicle.timeline.present().group
        digests = _digests(chronicle) | {seated(group, name).since: _digest(token)}
        held = {person.since: digests[person.since] for person in group.seats if person.since in digests}
        chronicle.keep_memo(LINKS_MEMO, msgspec.json.encode(held))

    chronicle.storage.atomically(keep)
    return token


def keep_only(chronicle: OpenChronicle, links: Links | None, shared: int, record: Callable[[Action], object]) -> None:
    """Make `links` the only ones that hold in a restored copy, each with the seat and the role that it had.

    They come from the chronicle that the copy replaces, and the two begin with `shared` entries alike.
    """
    holders = links.holders if links else {}

    def keep() -> None:
        copied = _digests(chronicle)
        for digest, person in holders.items():
            seat = chronicle.timeline.present().group.seat(person.name)
            # The name may have been someone else's then, whose secrets must not pass to this link.
            if seat and not (seat.since == person.since <= shared or copied.get(seat.since) == digest):
                record(Unseat(seat.name))
                seat = None
            if not seat or (seat.storyteller, seat.trusted) != (person.storyteller, person.trusted):
                record(Seat(person.name, person.storyteller, person.trusted))
        group = chronicle.timeline.present().group
        held = {seated(group, person.name).since: digest for digest, person in holders.items()}
        chronicle.keep_memo(LINKS_MEMO, msgspec.json.encode(held))

    chronicle.storage.atomically(keep)
