"""The log: finding entries, a page at a time, and showing one whole."""

import datetime
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice

from msgspec import Struct
from msgspec.structs import asdict, replace

from vitae_ledger.answers import EntryRecord, LaterRevision, LogEntry
from vitae_ledger.ledger import names
from vitae_ledger.ledger.corrections.amendments import Amendments, CorrectedEntry
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import EVENTS, Entry, hash_of
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.ledger.rules.reviews import Dispute
from vitae_ledger.log_query import Query
from vitae_ledger.projections.queries import Search
from vitae_ledger.projections.tables import damaged
from vitae_ledger.reading import searching
from vitae_ledger.reading.characters import ever_called
from vitae_ledger.reading.effects import effects_of
from vitae_ledger.reading.sight import Effect, Sight
from vitae_ledger.reading.sources import BATCH
from vitae_ledger.reading.telling import Teller
from vitae_ledger.wording.events import details


class JournalRow(Struct, frozen=True):
    number: int
    date: datetime.date
    session: int

    def told(
        self, teller: Teller, corrected: CorrectedEntry, effects: Sequence[Effect], amendments: Amendments
    ) -> LogEntry | None:
        tell = partial(teller.tell, corrected, self.date, self.session, amendments=amendments)
        told = tell(effects)
        if told is None and corrected.entry.put_at and corrected.status == "stands":
            # A back-dated entry can show nothing in its place, and still have changed what came after.
            return tell(effects_of(teller.sight.sources, [corrected], when_recorded=True)[self.number])
        return told


class Journal:
    def __init__(self, sight: Sight) -> None:
        self._sight, self._sources = sight, sight.sources
        self._teller = Teller(sight)

    def pages(self, query: Query, *, newest_first: bool = True, size: int = BATCH) -> Iterator[list[LogEntry]]:
        """None is empty. The index can offer too much, so each entry is checked as its viewer would read it."""
        search = self._search(query)
        after, before = (
            query.after or 0,
            min(2**31 if query.before is None else query.before, self._sources.history.head + 1),
        )
        if query.search is None:
            yield from self._pages(query, search, range(after + 1, before), newest_first, size)
            return
        starts = range(after, before - 1, BATCH)
        for start in reversed(starts) if newest_first else starts:
            entries = list(self._sources.history.stream.entries(start, min(start + BATCH, before - 1)))
            if found := searching.candidates(self._sources, entries, query.search):
                yield from self._pages(query, search, found, newest_first, BATCH)

    def _pages(
        self, query: Query, search: Search, numbers: Sequence[int], newest_first: bool, size: int
    ) -> Iterator[list[LogEntry]]:
        """`numbers` ascend, and are all that could match."""
        wanted = numbers if isinstance(numbers, range) else set(numbers)
        after, before = (numbers[0] - 1, numbers[-1] + 1) if numbers else (0, 0)
        while after + 1 < before:
            with self._sources.queries() as queries:
                rows = [JournalRow(*row) for row in queries.journal(search, after, before, size, newest_first)]
            found = self._told([row for row in rows if row.number in wanted])
            if page := [told for entry, told in found if self._matches(query, search, entry, told)]:
                yield page
            if len(rows) < size:
                return
            after, before = (after, rows[-1].number) if newest_first else (rows[-1].number, before)
            size = min(size * 4, BATCH)

    def newest(self, query: Query, most: int | None) -> list[LogEntry]:
        """Newest last."""
        found = chain.from_iterable(self.pages(query, size=min(most or BATCH, BATCH)))
        return list(islice(found, most))[::-1]

    def _search(self, query: Query) -> Search:
        seat = self._sight.viewer.seat
        return Search(
            subjects=() if query.name is None else ever_called(self._sight, query.name),
            events=() if query.event is None else _event_kinds(query.event),
            disputed=query.disputed,
            pending=query.pending,
            seat=names.fold(seat) if query.mine else None,
            author=None if query.author is None else names.fold(query.author),
            since=query.since,
            until=query.until,
            places=None if query.session is None else self._sources.sessions(query.session)[1:],
        )

    def _told(self, rows: list[JournalRow]) -> Iterator[tuple[Entry, LogEntry]]:
        if not rows:
            return
        history, numbers = self._sources.history, sorted(row.number for row in rows)
        amendments = self._sources.amendments(numbers[0] - 1, numbers[-1])
        stored = history.stream.numbered(numbers)
        entries = [amendments.corrected(stored[row.number]) for row in rows]
        self._teller.prepare(entries, amendments)
        effects = effects_of(self._sources, list(filter(self._sight.needs_effects, entries)))
        for corrected, row in zip(entries, rows, strict=True):
            if told := row.told(self._teller, corrected, effects.get(row.number, ()), amendments):
                yield corrected.entry, told

    def _matches(self, query: Query, search: Search, entry: Entry, told: LogEntry) -> bool:
        if search.subjects and set(search.subjects).isdisjoint(told.characters):
            return False
        if search.events and all(type(event).__name__ not in search.events for event in told.events):
            return False
        if search.author is not None and search.author not in map(
            names.fold, filter(None, (told.author, told.requested_by))
        ):
            return False
        asked = entry.request or isinstance(entry.action, Dispute)
        if query.mine and not (asked and self._sight.viewer.is_called(entry.seat)):
            return False
        if not (query.since or told.date) <= told.date <= (query.until or told.date):
            return False
        if query.search is not None and not searching.finds(query.search, told):
            return False
        return (told.disputed or not query.disputed) and (told.pending or not query.pending)

    def entry(self, number: int) -> LogEntry | None:
        if not 1 <= number <= self._sources.history.head:
            return None
        return next((page[0] for page in self.pages(Query(after=number - 1, before=number + 1))), None)

    def numbered(self, numbers: list[int]) -> list[LogEntry]:
        """Those of these few entries that they can see, with one search."""
        if not numbers:
            return []
        with self._sources.queries() as queries:
            rows = queries.journal(Search(numbers=numbers), 0, self._sources.history.head + 1, len(numbers), False)
        return [told for _, told in self._told([JournalRow(*row) for row in rows])]

    def known_entry(self, number: int) -> Entry:
        self._known(number)
        return self._sources.entry(number)

    def _known(self, number: int) -> LogEntry:
        """An entry that they cannot see is answered like one that does not exist."""
        if told := self.entry(number):
            return told
        if self._sight.viewer.sees_everything:
            self._sources.history.entry(number)
            raise damaged()
        raise Refusal("There is no such entry in the journal.", "no_entry")

    def show(self, number: int) -> EntryRecord:
        told, sight = self._known(number), self._sight
        entry, amendments = self._sources.entry(number), self._sources.amendments_of(number)
        if sight.access(entry) != "whole":
            return EntryRecord(**asdict(told))

        def in_words(events: list[Event]) -> list[str]:
            return details(tuple(who for who in entry.subjects if sight.has_part(who, entry)), events, sight.name)

        everything = sight.viewer.sees_everything
        noticed = {by.number for by, _, _ in self._teller.revisions(entry, amendments)}
        revisions = []
        for by, revision, happened in amendments.history(entry):
            events = sight.events(entry, happened)
            if everything or by.number in noticed:
                seen = sight.access(by) == "whole"
                author, reason = (sight.text(by, name) if seen else "" for name in ("author", "reason"))
                recorded_at = by.recorded_at if seen else ""
                # A refusal can quote what a closed character has.
                refusal = revision.refusal if everything else ""
                revisions.append(
                    LaterRevision(
                        by.number, author, reason, recorded_at, revision.status, refusal, in_words(events), events
                    )
                )
        announced = sight.events(entry, entry.events)
        record = EntryRecord(
            **asdict(told), announced=in_words(announced), announced_events=announced, revisions=revisions
        )
        if not everything:
            return record
        sealed = next(self._sources.history.stream.rows(number - 1, number)).state
        return replace(record, hash=hash_of(sealed), action=entry.action, added=entry.added)


def _event_kinds(typed: str) -> tuple[str, ...]:
    kinds = {kind.__name__.lower(): kind.__name__ for kind in EVENTS}
    wanted = "".join(filter(str.isalnum, typed.lower()))
    starting = [kind for key, kind in kinds.items() if key.startswith(wanted)]
    if wanted not in kinds and len(starting) != 1:
        close = names.suggestion(typed, starting or kinds.values())
        raise BadInput(f"'{typed[:60]}' is no kind of event.{close}", "bad_choice")
    kind = kinds.get(wanted, starting[0])
    return (kind, "FinalDeath") if kind == "Died" else (kind,)
