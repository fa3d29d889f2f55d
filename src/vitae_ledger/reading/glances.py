"""All that a live page shows, in one read, for a whole room of viewers after each entry."""

from itertools import chain, islice

from vitae_ledger.answers import Attempt, Glance, LogEntry
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules.people.roster import Add, SetTraits
from vitae_ledger.ledger.rules.people.seats import Seat, Unseat
from vitae_ledger.ledger.rules.reviews import Review, Undo
from vitae_ledger.log_query import Query
from vitae_ledger.open_chronicle import OpenChronicle
from vitae_ledger.reading import characters, people
from vitae_ledger.reading.asking import may_change_who_sees_what
from vitae_ledger.reading.journal import Journal
from vitae_ledger.reading.sharing import SharedWork, SharingJournal, SharingSight
from vitae_ledger.reading.sight import Sight
from vitae_ledger.visibility.viewer import Viewer

MOST_ENTRIES = 40
MOST_ATTEMPTS = 30
MOST_OWN = 8
# More than are shown, since some will be out of sight.
_FIRST_FETCH = 64
# After more new entries than this, reading each seat's requests again is cheaper than reading those.
_MOST_TO_CHECK = 500
Own = tuple[list[LogEntry], dict[int, LogEntry]]


class Glances:
    def __init__(self, chronicle: OpenChronicle) -> None:
        self._chronicle = chronicle
        self._shared = SharedWork(chronicle)
        # By seat: its own requests and disputes, and the entries related to them. Few new entries bear on these.
        self._own: dict[str, Own] = {}

    def glance(self, viewer: Viewer) -> Glance:
        if self._shared.seal != self._chronicle.history.stream.seal:
            self._own = self._own_that_still_hold()
            self._shared = SharedWork(self._chronicle)
        return self._shared.once(("glance", viewer.role, viewer.seat), lambda: self._work_out(viewer))

    def _work_out(self, viewer: Viewer) -> Glance:
        shared = self._shared
        sight = Sight(shared.sources, viewer) if viewer.sees_everything else SharingSight(shared, viewer)
        journal = SharingJournal(sight) if isinstance(sight, SharingSight) else Journal(sight)
        newest = list(islice(chain.from_iterable(journal.pages(Query(), size=_FIRST_FETCH)), MOST_ENTRIES + 1))
        log, attempts = newest[:MOST_ENTRIES][::-1], _newest_attempts(sight)
        mine, related = self._own_of(viewer.seat, journal) if viewer.role == "player" else ([], {})
        return Glance(
            head=shared.head,
            seal=shared.seal,
            status=characters.status(sight, [], None, None, None, False, False),
            rules=sight.rules(),
            seat=next(iter(people.seats(sight, only_their_own=True)), None),
            offers=people.offers(sight),
            attempts=attempts[-MOST_ATTEMPTS:],
            earlier_attempts=len(attempts) > MOST_ATTEMPTS,
            log=log,
            earlier_entries=len(newest) > MOST_ENTRIES,
            mine=mine,
            related=related | _related(journal, log),
        )

    def _own_of(self, seat: str, journal: Journal) -> Own:
        if seat not in self._own:
            mine = journal.newest(Query(mine=True), MOST_OWN)
            self._own[seat] = mine, _related(journal, mine)
        return self._own[seat]

    def _own_that_still_hold(self) -> dict[str, Own]:
        stream, before = self._chronicle.history.stream, self._shared
        if not self._own or not stream.holds(before.head, before.seal):
            return {}
        # A correction counts as recording again all that follows the first entry that it reaches.
        new: list[Entry] = []
        first, read_from = before.head + 1, stream.head + 1
        while first < read_from:
            if stream.head - first > _MOST_TO_CHECK:
                return {}
            new += stream.entries(first - 1, read_from - 1)
            first, read_from = min(map(_first_reached, new)), first
        if any(map(_outdates_what_is_kept, new)):
            return {}
        recorders, reviewed = {entry.seat for entry in new}, {number for entry in new for number in entry.reviewed}

        def untouched(told: LogEntry) -> bool:
            return all(n < first and n not in reviewed for n in (told.entry, told.target, told.settled_by) if n)

        return {
            seat: (mine, related)
            for seat, (mine, related) in self._own.items()
            if seat not in recorders and all(map(untouched, (*mine, *related.values())))
        }


def _first_reached(entry: Entry) -> int:
    if entry.correction or isinstance(entry.action, Undo):
        return min(entry.number, entry.place[0], *entry.reviewed)
    return entry.number if isinstance(entry.action, Review) else entry.place[0]


def _outdates_what_is_kept(entry: Entry) -> bool:
    """As `may_change_who_sees_what`, less the common entries that are known not to."""
    match entry.action:
        case Add(traits=traits):
            return bool(traits.get("secret"))
        case SetTraits(traits=traits):
            return not traits.keys().isdisjoint(("name", "player", "secret", "open", "npc"))
        case Seat() | Unseat():
            return False
        case action:
            return may_change_who_sees_what(action)


def _newest_attempts(sight: Sight) -> list[Attempt]:
    """One more than are shown, if they can see as many."""
    sources, fetch = sight.sources, _FIRST_FETCH
    while True:
        with sources.queries() as queries:
            fetched = queries.attempts(newest=fetch)
        seen = characters.attempts_seen(sight, fetched, sources.history.present())
        if len(seen) > MOST_ATTEMPTS or len(fetched) < fetch:
            return seen
        fetch *= 4


def _related(journal: Journal, entries: list[LogEntry]) -> dict[int, LogEntry]:
    wanted = {number for told in entries for number in told.related}
    at_hand = {told.entry: told for told in entries if told.entry in wanted}
    return at_hand | {told.entry: told for told in journal.numbered(sorted(wanted - at_hand.keys()))}
