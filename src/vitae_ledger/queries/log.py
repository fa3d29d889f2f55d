"""The log: finding entries, a page at a time, and showing one whole."""

import datetime
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from msgspec.structs import asdict, replace

from vitae_ledger.answers import EntryRecord, LaterRevision, LogEntry
from vitae_ledger.commands.log_query import Query
from vitae_ledger.ledger import names
from vitae_ledger.ledger.corrections.amendments import CorrectedEntry
from vitae_ledger.ledger.corrections.making.waiting import waiting
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import AMENDING, EVENTS, Entry, Place
from vitae_ledger.ledger.format.sealing import hash_of
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.ledger.rules.reviews import Dispute
from vitae_ledger.loading.loader import BATCH
from vitae_ledger.loading.steps import entries_between
from vitae_ledger.projections.queries import Search
from vitae_ledger.projections.tables import damaged
from vitae_ledger.queries import searching
from vitae_ledger.queries.reader import Reader
from vitae_ledger.queries.reader import Row as Row
from vitae_ledger.queries.status import ever_called
from vitae_ledger.visibility.entries import itself, revisions
from vitae_ledger.wording.events import details

_FIRST_OF_A_NIGHT = 8


def pages(reader: Reader, query: Query, *, newest_first: bool = True, size: int = BATCH) -> Iterator[list[LogEntry]]:
    """No page is empty. The index can offer too much, so each entry is checked as its viewer would read it."""
    search = _search(reader, query)
    if query.pending and not search.numbers:
        return
    after, before = query.after or 0, min(2**31 if query.before is None else query.before, reader.now.head + 1)
    numbers = range(max(0, after) + 1, before)
    if query.search is None:
        yield from _pages(reader, query, search, numbers, newest_first, size)
        return

    def read(within: range) -> list[LogEntry]:
        fresh = reader.for_the_next_batch()
        return fresh.told(rows(fresh, Search(), len(within), within.start - 1, within.stop))

    for found in searching.candidates(reader, query.search, numbers, newest_first, read):
        if listed := tuple(number for number in found if number in search.numbers or not search.numbers):
            among = replace(search, numbers=listed)
            yield from _pages(reader.for_the_next_batch(), query, among, numbers, newest_first, size)


def _pages(
    reader: Reader, query: Query, search: Search, numbers: range, newest_first: bool, size: int
) -> Iterator[list[LogEntry]]:
    after, before = numbers.start - 1, numbers.stop
    while after + 1 < before:
        found = rows(reader, search, size, after, before, newest_first)
        told = reader.told(found)
        if page := [entry for entry in told if _matches(reader, query, search, entry)]:
            yield page
        if len(found) < size:
            return
        after, before = (after, found[-1].number) if newest_first else (found[-1].number, before)
        reader, size = reader.for_the_next_batch(), min(size * 4, BATCH)


def rows(
    reader: Reader, search: Search, most: int, after: int = 0, before: int = 0, newest_first: bool = False
) -> list[Row]:
    def find() -> list[Row]:
        end, past = before or reader.now.head + 1, played_in_the_past(reader, *search.places) if search.places else []
        with reader.source.queries() as queries:
            found = queries.journal(search, after, end, most, newest_first)
            if past:
                elsewhere = tuple(
                    entry.number for entry in past if entry.number in search.numbers or not search.numbers
                )
                also = replace(search, places=None, numbers=elsewhere or (0,))
                found = sorted({*found, *queries.journal(also, after, end, most, newest_first)}, reverse=newest_first)
        return [Row(*row) for row in found[:most]]

    return reader.once(("rows", search, most, after, before), find)


def played_in_the_past(reader: Reader, start: Place, end: Place | None) -> list[Entry]:
    """The entries of scenes in the past that were recorded while the story was between these places."""
    recorded = reader.history.stream.on_topics([AMENDING], *entries_between(reader.history, start, end))
    return [entry for entry in recorded if entry.held_in and entry.put_at]


def newest(reader: Reader, query: Query, most: int | None) -> list[LogEntry]:
    """Newest last."""
    return first(reader, query, most, newest_first=True)[::-1]


def first(reader: Reader, query: Query, most: int | None, *, newest_first: bool = False) -> list[LogEntry]:
    # Some will be out of a player's sight, and a second query costs more than a few rows do.
    size = min(most if reader.viewer.sees_everything else most * 3 // 2, BATCH) if most else BATCH
    return list(islice(chain.from_iterable(pages(reader, query, newest_first=newest_first, size=size)), most))


def at_night(reader: Reader, date: datetime.date) -> LogEntry:
    """The last that was played on that night; else the last put there since; else the jump over it, or the newest."""
    put_there: list[LogEntry] = []
    for page in pages(reader, Query(since=date, until=date), size=_FIRST_OF_A_NIGHT):
        stored = reader.history.stream.numbered(told.entry for told in page)
        if played := [told for told in page if not stored[told.entry].put_at]:
            return played[0]
        put_there = put_there or page
    return (put_there or first(reader, Query(since=date), 1) or newest(reader, Query(), 1))[0]


def _search(reader: Reader, query: Query) -> Search:
    return Search(
        subjects=() if query.name is None else tuple(ever_called(reader, query.name)),
        events=() if query.event is None else _event_kinds(query.event),
        disputed=query.disputed,
        numbers=tuple(waiting(reader.history)) if query.pending else (),
        seat=names.fold(reader.viewer.seat) if query.mine else None,
        author=None if query.author is None else names.fold(query.author),
        since=query.since,
        until=query.until,
        places=None if query.session is None else reader.source.sessions(query.session)[1:],
    )


def _matches(reader: Reader, query: Query, search: Search, told: LogEntry) -> bool:
    if search.subjects and set(search.subjects).isdisjoint(told.characters):
        return False
    if search.events and all(type(event).__name__ not in search.events for event in told.events):
        return False
    authors = filter(None, (told.author, told.requested_by))
    if search.author is not None and search.author not in map(names.fold, authors):
        return False
    if query.mine and not _is_their_own_question(reader, reader.loader.facts.entries[told.entry]):
        return False
    if not (query.since or told.date) <= told.date <= (query.until or told.date):
        return False
    if query.search is not None and not searching.finds(query.search, told):
        return False
    return (told.disputed or not query.disputed) and (told.pending or not query.pending)


def _is_their_own_question(reader: Reader, entry: Entry) -> bool:
    own = reader.viewer.is_called(entry.seat) if reader.viewer.sees_everything else reader.clearance.is_their_own(entry)
    return own and (entry.request or isinstance(entry.action, Dispute))


def numbered(reader: Reader, numbers: Sequence[int]) -> list[LogEntry]:
    """Those of these few entries that they can see."""
    numbers = tuple(number for number in numbers if 1 <= number <= reader.now.head)
    return reader.told(rows(reader, Search(numbers=numbers), len(numbers))) if numbers else []


def known(reader: Reader, number: int) -> LogEntry:
    """An entry that they cannot see is answered like one that does not exist."""
    for told in numbered(reader, [number]):
        return told
    if reader.viewer.sees_everything:
        reader.history.entry(number)
        raise damaged()
    raise Refusal("There is no such entry in the journal.", "no_entry")


def show(reader: Reader, number: int) -> EntryRecord:
    told, everything = known(reader, number), reader.viewer.sees_everything
    entry, said = reader.loader.facts.entries[number], reader.loader.told[number][1]
    if reader.getting.got(entry) != "whole":
        return EntryRecord(**asdict(told))

    def as_it_was(happened: tuple[Event, ...]) -> tuple[list[str], list[Event]]:
        version = CorrectedEntry(entry, "stands", happened)
        reader.loader.frames([version])
        seen = itself(reader.getting, version, ())
        return details(seen.command, seen.subjects, seen.events, lambda who: seen.names[who]), seen.events

    noticed, later = {by.number for by, _, _ in revisions(reader.getting, entry, said)}, []
    for by, revision, happened in reader.source.amendments([number]).history(entry):
        if everything or by.number in noticed:
            reader.loader.frames([CorrectedEntry(by, "stands", ())])
            signed = itself(reader.getting, CorrectedEntry(by, "stands", ()), ())
            # A refusal can quote what a closed character has.
            how = revision.status, revision.refusal if everything else "", *as_it_was(happened)
            later.append(LaterRevision(by.number, signed.author, signed.reason, signed.recorded_at, *how))
    announced, events = as_it_was(entry.events)
    record = EntryRecord(**asdict(told), announced=announced, announced_events=events, revisions=later)
    if not everything:
        return record
    sealed = next(reader.history.stream.rows(number - 1, number)).state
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
