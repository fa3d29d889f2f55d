"""Personal links to the page: issuing, checking, and carrying them through a restore. Only their hashes are stored."""

import secrets
from collections.abc import Callable
from hashlib import sha256

import msgspec

from vitae_ledger.ledger.rules.people.seats import Seat, Unseat, seated
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import Group, Person
from vitae_ledger.storage.open_chronicle import OpenChronicle

# One memo holds all the hashes, so that a server checks fifty links with one query.
LINKS_MEMO = "links"


def _digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def _digests(chronicle: OpenChronicle) -> dict[int, str]:
    """Load the stored hash of each link, keyed by the number of the entry that seated its holder.

    The key is not the name, so that a link does not come back with a later seat of that name.
    """
    return msgspec.json.decode(chronicle.memo(LINKS_MEMO) or b"{}", type=dict[int, str])


class Links:
    """The personal links that were valid when this object was made, for finding the holder of a token."""

    def __init__(self, chronicle: OpenChronicle) -> None:
        self.group, digests = chronicle.refreshed().present().group, _digests(chronicle)
        # Keyed by the hash of the holder's token.
        self.holders = {digests[person.since]: person for person in self.group.seats if person.since in digests}

    def holder(self, token: str) -> Person | None:
        return self.holders.get(_digest(token))


def new_link(chronicle: OpenChronicle, name: str) -> str:
    """Return a new random token for the seat called `name`, and store its hash in place of the seat's older one."""
    token = secrets.token_hex(16)

    def keep() -> None:
        group = _seats(chronicle)
        digests = _digests(chronicle) | {seated(group, name).since: _digest(token)}
        held = {person.since: digests[person.since] for person in group.seats if person.since in digests}
        chronicle.keep_memo(LINKS_MEMO, msgspec.json.encode(held))

    chronicle.ledger.atomically(keep)
    return token


def carry_over(copy: OpenChronicle, present: Links | None, shared: int, record: Callable[[Action], object]) -> None:
    """Give a restored `copy` the seats and links of the chronicle that it replaces, using `record` to change seats.

    The two histories have their first `shared` entries in common. `present` is None if the replaced chronicle could
    not be read, and then every link ends.
    """

    def carry() -> None:
        held, at_the_fork = {}, copy.timeline.seen_at(shared).group
        if present:
            # People who have left are unseated first, which frees their Discord ids.
            for person in (person for person in at_the_fork.seats if not present.group.seat(person.name)):
                if _seats(copy).seat(person.name):
                    record(Unseat(person.name))
            for person in present.group.seats:
                if person != (then := at_the_fork.seat(person.name)):
                    _update_seat(copy, person, then, record)
            for digest, person in present.holders.items():
                seat = _seats(copy).seat(person.name)
                # A newer copy may itself have ended this seat.
                if seat and (seat.since == person.since or person != at_the_fork.seat(person.name)):
                    held[seat.since] = digest
        copy.keep_memo(LINKS_MEMO, msgspec.json.encode(held))

    copy.ledger.atomically(carry)


def _seats(chronicle: OpenChronicle) -> Group:
    return chronicle.timeline.present().group


def _update_seat(copy: OpenChronicle, now: Person, then: Person | None, record: Callable[[Action], object]) -> None:
    """Record what makes the copy's seat match the person `now`. `then` held that seat where the histories fork."""
    seat = _seats(copy).seat(now.name)
    # The name has changed hands since, and what its former holder wrote must not pass on.
    if seat and then and seat.since == then.since != now.since:
        record(Unseat(seat.name))
        seat = None
    others = {person.discord for person in _seats(copy).seats if person != seat}
    wanted = now.storyteller, now.trusted, "" if now.discord in others else now.discord
    if not seat or (seat.storyteller, seat.trusted, seat.discord) != wanted:
        record(Seat(now.name, *wanted))
