"""Personal links to the page. Only a hash of each is kept, beside the chronicle."""

import secrets
from collections.abc import Callable
from hashlib import sha256

import msgspec

from vitae_ledger.ledger.rules.people.seats import Seat, Unseat, seated
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import Group, Person
from vitae_ledger.storage.open_chronicle import OpenChronicle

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
        self.group, digests = chronicle.refreshed().present().group, _digests(chronicle)
        # By the hash of each one's token.
        self.holders = {digests[person.since]: person for person in self.group.seats if person.since in digests}

    def holder(self, token: str) -> Person | None:
        return self.holders.get(_digest(token))


def new_link(chronicle: OpenChronicle, name: str) -> str:
    token = secrets.token_hex(16)

    def keep() -> None:
        group = _seats(chronicle)
        digests = _digests(chronicle) | {seated(group, name).since: _digest(token)}
        held = {person.since: digests[person.since] for person in group.seats if person.since in digests}
        chronicle.keep_memo(LINKS_MEMO, msgspec.json.encode(held))

    chronicle.storage.atomically(keep)
    return token


def carry_over(copy: OpenChronicle, present: Links | None, shared: int, record: Callable[[Action], object]) -> None:
    """Give a restored copy the links of the chronicle that it replaces, and what has changed in its seats.

    The two begin with `shared` entries alike. With no `present`, which could not be read, no link holds.
    """

    def carry() -> None:
        held, parting = {}, copy.timeline.seen_at(shared).group
        if present:
            # Those who have left go first, and free their Discord ids.
            for person in (person for person in parting.seats if not present.group.seat(person.name)):
                if _seats(copy).seat(person.name):
                    record(Unseat(person.name))
            for person in present.group.seats:
                if person != (then := parting.seat(person.name)):
                    _seat_as_now(copy, person, then, record)
            for digest, person in present.holders.items():
                seat = _seats(copy).seat(person.name)
                # A newer copy may itself have ended this seat.
                if seat and (seat.since == person.since or person != parting.seat(person.name)):
                    held[seat.since] = digest
        copy.keep_memo(LINKS_MEMO, msgspec.json.encode(held))

    copy.storage.atomically(carry)


def _seats(chronicle: OpenChronicle) -> Group:
    return chronicle.timeline.present().group


def _seat_as_now(copy: OpenChronicle, now: Person, then: Person | None, record: Callable[[Action], object]) -> None:
    """`then` had that name where the copy and the chronicle part."""
    seat = _seats(copy).seat(now.name)
    # The name has changed hands since, and what its former holder wrote must not pass on.
    if seat and then and seat.since == then.since != now.since:
        record(Unseat(seat.name))
        seat = None
    others = {person.discord for person in _seats(copy).seats if person != seat}
    wanted = now.storyteller, now.trusted, "" if now.discord in others else now.discord
    if not seat or (seat.storyteller, seat.trusted, seat.discord) != wanted:
        record(Seat(now.name, *wanted))
