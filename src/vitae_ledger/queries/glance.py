"""All that a live page shows, in one read. A whole room asks for it after each entry."""

from itertools import chain, islice

from vitae_ledger.answers import Attempt, Glance, LogEntry
from vitae_ledger.commands.log_query import Query
from vitae_ledger.ledger.corrections.making.waiting import waiting
from vitae_ledger.ledger.names import fold
from vitae_ledger.projections.queries import Search
from vitae_ledger.queries import log, people, status
from vitae_ledger.queries.reader import THEIR_OWN, Reader

MOST_ENTRIES = 40
MOST_ATTEMPTS = 30
# More than are shown, since some will be out of sight.
_FIRST_FETCH = 64


def glance(reader: Reader) -> Glance:
    return reader.once(("glance", reader.viewer.role, reader.viewer.seat), lambda: _glance(reader))


def _glance(reader: Reader) -> Glance:
    newest = list(islice(chain.from_iterable(log.pages(reader, Query(), size=_FIRST_FETCH)), MOST_ENTRIES + 1))
    shown, attempts = newest[:MOST_ENTRIES][::-1], _newest_attempts(reader)
    related = sorted({number for told in shown for number in told.related})
    return Glance(
        head=reader.now.head,
        seal=reader.history.stream.seal,
        status=status.of_everyone(reader),
        rules=reader.rules(),
        seat=next(iter(people.seats(reader, only_their_own=True)), None),
        offers=people.offers(reader),
        attempts=attempts[-MOST_ATTEMPTS:],
        earlier_attempts=len(attempts) > MOST_ATTEMPTS,
        log=shown,
        earlier_entries=len(newest) > MOST_ENTRIES,
        mine=_their_own(reader) if reader.viewer.role == "player" else [],
        waiting=sorted(waiting(reader.history)) if reader.viewer.sees_everything else [],
        related={told.entry: told for told in log.numbered(reader, related)},
    )


def _their_own(reader: Reader) -> list[LogEntry]:
    """The whole room's are fetched together."""

    def by_seat() -> dict[str, set[int]]:
        found = {seat: set(numbers) for seat, numbers in reader.present.inbox.newest.items()}
        for number, request in waiting(reader.history).items():
            found.setdefault(fold(request.seat), set()).add(number)
        return found

    asked = reader.once("asked by seat", by_seat)

    def everyones() -> dict[int, log.Row]:
        numbers = tuple(number for person in reader.viewer.group.seats for number in asked.get(fold(person.name), ()))
        rows = log.rows(reader, Search(numbers=numbers), len(numbers))
        reader.loader.page(numbers)
        return {row.number: row for row in rows}

    seat = fold(reader.viewer.seat)
    own, kept = sorted(asked.get(seat, ())), reader.once(THEIR_OWN, dict[str, tuple[list[int], list[LogEntry]]])
    if seat not in kept or kept[seat][0] != own:
        rows, entries = reader.once("asked", everyones) if own else {}, reader.loader.facts.entries
        kept[seat] = (
            own,
            reader.told([rows[number] for number in own if reader.clearance.is_their_own(entries[number])]),
        )
    return kept[seat][1]


def _newest_attempts(reader: Reader) -> list[Attempt]:
    """One more than are shown, if they can see as many."""
    fetch = _FIRST_FETCH
    while True:
        fetched = reader.once(("attempts", fetch), lambda: status.attempts(reader, newest=fetch))  # noqa: B023
        seen = status.attempts_seen(reader, fetched, reader.present)
        if len(seen) > MOST_ATTEMPTS or len(fetched) < fetch:
            return seen
        fetch *= 4
