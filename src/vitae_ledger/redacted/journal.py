"""Finding entries in the index and reading them as one viewer may see them: a page at a time, or one in full."""

import datetime
from collections.abc import Collection, Iterator, Sequence
from typing import TypedDict

from msgspec import Struct
from msgspec.structs import asdict, replace

from vitae_ledger.answers import EntryRecord, LaterRevision, LogEntry, SceneView
from vitae_ledger.ledger.corrections.turns import approval_order
from vitae_ledger.ledger.corrections.undo import played_in_the_past
from vitae_ledger.ledger.corrections.waiting import waiting
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.chain import hash_of
from vitae_ledger.ledger.format.entries import EVENTS, Entry, Place
from vitae_ledger.ledger.limits import Key, Text
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.ledger.rules.reviews import Dispute
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.loading.facts import BATCH, Facts, involved
from vitae_ledger.projections.indexes.journal import ASKED_IN_THE_PAST
from vitae_ledger.projections.indexes.search import Search, StoryKey, find, find_in_story, story_key
from vitae_ledger.projections.tables import damaged
from vitae_ledger.redacted.reader import IndexRow, Reader
from vitae_ledger.visibility.characters import UNTITLED
from vitae_ledger.visibility.entries import redact_alone, revisions
from vitae_ledger.visibility.entry_clearance import WITH_EVENTS
from vitae_ledger.wording.disclosed import newly_read
from vitae_ledger.wording.results import result_sentences

_ANY = Search()
EVENT_KINDS = [kind.__name__ for kind in EVENTS]


class Query(Struct, frozen=True, kw_only=True):
    """The filters of `log`."""

    name: str | None = None
    session: int | None = None
    event: str | None = None
    disputed: bool = False
    pending: bool = False
    mine: bool = False  # The seat's own requests and disputes.
    author: Key | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None
    search: Text | None = None
    # Bounds on the entry number. Both are exclusive.
    after: int | None = None
    before: int | None = None
    # Order by place instead of by number. `after` and `before` then mean the places of those entries.
    story_order: bool = False


class QueryValues(TypedDict, total=False):
    """The fields of `Query` that `log` takes as keywords."""

    session: int | None
    event: str | None
    disputed: bool
    pending: bool
    mine: bool
    author: str | None
    since: datetime.date | None
    until: datetime.date | None
    search: str | None
    after: int | None
    before: int | None


class Journal:
    """The entries of a chronicle, redacted and worded for one viewer."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def pages(
        self, query: Query, numbers: Sequence[int], found: Search = _ANY, newest_first: bool = False, size: int = BATCH
    ) -> Iterator[list[LogEntry]]:
        """Yield pages of the entries among `numbers` that may match `query`. The caller must check each.

        `found` is the index search for the query's name, event and game session. The first page has up to `size`
        entries, and later pages grow.
        """
        played = self._played_in_session(found)
        searches = self._searches(query, found, played, None if isinstance(numbers, range) else set(numbers))
        after, before = (numbers[0] - 1, numbers[-1] + 1) if numbers and searches else (0, 0)
        while after + 1 < before:
            self._reader.forget()
            rows = self._rows(searches, size, after, before, newest_first)
            yield self._read_page(query, found, played, rows)
            if len(rows) < size:
                return
            after, before = (after, rows[-1].number) if newest_first else (rows[-1].number, before)
            size = min(size * 4, BATCH)

    def story_pages(self, query: Query, found: Search, newest_first: bool, size: int) -> Iterator[list[LogEntry]]:
        """Yield pages as `pages` does, but in story order."""
        reader, head, played = self._reader, self._reader.now.head, self._played_in_session(found)
        after = story_key((0,), 0) if query.after is None else self._position(query.after)
        before = story_key((head + 1,), 0) if query.before is None else self._position(query.before)
        # `until` is added afterwards, so that it only ends the search and adds no search for later requests.
        searches = [
            replace(one, until=query.until) for one in self._searches(replace(query, until=None), found, played)
        ]
        while searches:
            reader.forget()
            each = (reader.loader.query(find_in_story, one, after, before, size, newest_first) for one in searches)
            page = sorted({row for rows in each for row in rows}, reverse=newest_first)[:size]
            rows = [IndexRow._make(row[1:]) for row in page if row[1] <= head]
            yield list(filter(self._has_a_place, self._read_page(query, found, played, rows)))
            if len(page) < size:
                return
            after, before = (after, page[-1][0]) if newest_first else (page[-1][0], before)
            size = min(size * 4, BATCH)

    def _position(self, number: int) -> StoryKey:
        """Return an entry's position in story order, or refuse if the viewer may not know its place."""
        if not self._has_a_place(self.known(number)):
            raise Refusal(f"#{number} has no place in the story.", "no_entry")
        return story_key(self._reader.facts.entries[number].place, number)

    def _has_a_place(self, logged: LogEntry) -> bool:
        """Whether the viewer may know an entry's place. A player who reads only "corrected" is not told where."""
        return not (logged.only_corrected and self.was_put_in(logged))

    def _played_in_session(self, found: Search) -> set[int]:
        """Return the numbers of the entries that were played in past scenes during the game session being searched."""
        return {entry.number for entry in self._played_in_the_past(*found.places)} if found.places else set()

    def _searches(self, query: Query, found: Search, played: set[int], listed: set[int] | None = None) -> list[Search]:
        """Return the index searches that together find every possible match, among the `listed` entries if given."""
        reader = self._reader
        if query.pending:
            listed = {number for number in waiting(reader.timeline) if listed is None or number in listed}
        if listed == set():
            return []
        seat, author = reader.seat if query.mine else None, query.author and fold(query.author)
        search = replace(found, numbers=tuple(listed or ()), seat=seat, author=author, disputed=query.disputed)
        return list(self._with_scenes_in_the_past(replace(search, since=query.since, until=query.until), played))

    def _read_page(self, query: Query, found: Search, played: set[int], rows: list[IndexRow]) -> list[LogEntry]:
        """Turn index rows into log entries, dropping those that the viewer may not see or that cannot match."""
        rows = self._without_scenes_played_later(rows, played) if found.places else rows
        logged = self._reader.log_entries(self._with_visible_events(rows) if found.events else rows)
        return [one for one in logged if self._is_own_question(one.entry)] if query.mine else logged

    def _with_scenes_in_the_past(self, search: Search, played: Collection[int]) -> Iterator[Search]:
        """Yield `search`, and further searches for the entries of past scenes that the index would miss."""
        timeline, searches = self._reader.timeline, [search, *_among(replace(search, places=None), played)]
        if search.until and not search.events:
            # A request in a past scene is dated by that scene, but the index has the date when it was recorded.
            searches.append(replace(search, until=None, events=(ASKED_IN_THE_PAST,)))
        yield from searches
        if search.subjects or search.events:
            # The index has a held entry as it was stored, and its scene may since have decided it otherwise.
            changed = [
                held.entry.number
                for scene in self._reader.present.past_scenes
                for held in timeline.scene(scene).placed
                if held.events is not held.entry.events
                if not search.subjects or not involved(held.entry, held.events).isdisjoint(search.subjects)
            ]
            yield from (more for one in searches for more in _among(replace(one, subjects=(), events=()), changed))

    def _played_in_the_past(self, start: Place, end: Place | None) -> list[Entry]:
        return played_in_the_past(self._reader.timeline, start, end, self._reader.facts.story)

    def _without_scenes_played_later(self, rows: list[IndexRow], played: Collection[int]) -> list[IndexRow]:
        """Drop the rows of past scenes that are not in `played`.

        A scene in the past belongs to the game session in which it was played, and not to the session of its night.
        """
        entries = self._reader.facts.numbered([row.number for row in rows])
        return [
            row for row, one in zip(rows, entries, strict=True) if not one.is_placed_in_a_scene or one.number in played
        ]

    def _rows(self, searches: list[Search], most: int, after: int, before: int, newest_first: bool) -> list[IndexRow]:
        """Run the searches, and return the first `most` rows with numbers between `after` and `before`."""

        def rows() -> list[IndexRow]:
            found = {
                row for one in searches for row in reader.loader.query(find, one, after, before, most, newest_first)
            }
            return list(map(IndexRow._make, sorted(found, reverse=newest_first)[:most]))

        reader = self._reader
        return reader.cached(("rows", *searches, most, after, reader.now.head - before), rows)

    def _with_visible_events(self, rows: list[IndexRow]) -> list[IndexRow]:
        """Return the rows whose events the viewer may see.

        No other row can match a kind of event, and redacting one from outside takes a replay of its whole stretch.
        """
        self._reader.facts.readings.fetch(numbers := [row.number for row in rows])
        shown_as = self._reader.shown_as(numbers)
        return [row for row in rows if shown_as[row.number] in WITH_EVENTS]

    def _is_own_question(self, number: int) -> bool:
        """Whether the entry is a request or a dispute that the viewer recorded."""
        reader, entry = self._reader, self._reader.facts.entries[number]
        own = reader.clearance.is_own_entry(entry) if reader.is_restricted else reader.viewer.is_called(entry.seat)
        return own and (entry.request or isinstance(entry.action, Dispute))

    def numbered(self, numbers: Collection[int]) -> list[LogEntry]:
        """Return the visible entries with these few numbers, oldest first."""
        existing = sorted(number for number in numbers if 1 <= number <= self._reader.now.head)
        return [logged for page in self.pages(Query(), existing, size=len(existing) + 1) for logged in page]

    def known(self, number: int) -> LogEntry:
        """Return the log entry with this number. A hidden entry and a missing entry get the same refusal."""
        for logged in self.numbered([number]):
            return logged
        if self._reader.is_restricted:
            raise Refusal("There is no such entry in the journal.", "no_entry")
        self._reader.timeline.entry(number)
        raise damaged()

    def was_put_in(self, logged: LogEntry) -> bool:
        """Whether an entry was put into the past, instead of being played in order."""
        return bool(self._reader.facts.entries[logged.entry].put_at)

    def waiting(self) -> list[int]:
        """Return the numbers of the waiting requests, in order of approval. Only a Storyteller gets any."""
        timeline = self._reader.timeline
        return [] if self._reader.is_restricted else approval_order(timeline, waiting(timeline))

    def own_questions(self) -> list[LogEntry]:
        """Return a player's newest requests and disputes, and all of that player's waiting requests."""
        reader = self._reader

        def by_seat() -> dict[str, set[int]]:
            found = {seat: set(numbers) for seat, numbers in reader.present.inbox.newest.items()}
            for number, request in waiting(reader.timeline).items():
                found.setdefault(fold(request.seat), set()).add(number)
            return found

        def rows_for_all_seats() -> dict[int, IndexRow]:
            """Fetch the rows for all the seats at once, since every player's page will ask."""
            numbers = tuple(n for person in reader.viewer.group.seats for n in asked.get(fold(person.name), ()))
            reader.facts.readings.fetch(numbers)
            rows = self._rows([Search(numbers)], len(numbers), 0, reader.now.head + 1, newest_first=False)
            return {row.number: row for row in rows}

        def logged() -> list[LogEntry]:
            rows = reader.cached("everyone's questions", rows_for_all_seats) if own else {}
            logged = (reader.log_entry(rows[number], reader.clearance) for number in filter(self._is_own_question, own))
            return list(filter(None, logged))

        asked = reader.cached("questions by seat", by_seat)
        own = sorted(asked.get(reader.seat, ())) if reader.viewer.role == "player" else []
        return reader.cached(("own questions", reader.seat, *own), logged, lasting=True)

    def scenes_played(self, start: Place, end: Place | None) -> list[SceneView]:
        """Return the visible scenes that were played in the past while the story was between these places."""
        reader = self._reader
        nights = {entry.held_in: entry.on for entry in self._played_in_the_past(start, end) if entry.on}
        return [
            SceneView(reader.clearance.scene_title(scene) or UNTITLED, 0, id=scene, date=night, past=True)
            for scene, night in nights.items()
            if reader.clearance.sees_scene(scene)
        ]

    def show(self, number: int) -> EntryRecord:
        """Return one entry. If the viewer sees it whole, add its first results and each later revision."""
        reader, logged = self._reader, self.known(number)
        corrected, follow_ups = reader.facts.readings[number]
        entry, sees_everything = corrected.entry, not reader.is_restricted
        if reader.clearance.shown_as(entry) != "whole":
            return EntryRecord(**asdict(logged))

        def results_of(happened: tuple[Event, ...]) -> tuple[list[str], list[Event]]:
            seen = redact_alone(reader.clearance, CorrectedEntry(entry, "stands", happened))
            assert seen.action
            sentences = result_sentences(
                seen.action,
                seen.subjects,
                seen.events,
                lambda who: seen.names.get(who, "someone"),
                announced=seen.announced,
            )
            return [one.text for one in sentences], seen.events

        noticed, later = (
            {by.number for by, _, _ in revisions(reader.clearance, entry, follow_ups)} if follow_ups else set(),
            [],
        )
        for by, revision, happened in follow_ups.revisions if follow_ups else ():
            if sees_everything or by.number in noticed:
                signed = redact_alone(reader.clearance, CorrectedEntry(by, "stands", ()))
                # A refusal can quote what a closed character has.
                how = revision.status, revision.refusal if sees_everything else "", *results_of(happened)
                later.append(LaterRevision(by.number, signed.author, signed.reason, signed.recorded_at, *how))
        announced, events = results_of(entry.events)
        record = EntryRecord(**asdict(logged), announced=announced, announced_events=events, revisions=later)
        if not sees_everything:
            return record
        sealed = next(reader.timeline.stream.rows(number - 1, number)).state
        revealable = bool(newly_read(reader.facts, Facts(reader.loader, [entry.as_reveal()]), number))
        return replace(record, hash=hash_of(sealed), action=entry.action, added=entry.added, revealable=revealable)


def _among(search: Search, numbers: Collection[int]) -> list[Search]:
    """Return a list of `search` narrowed to these entry numbers, or an empty list if `search` excludes them all."""
    allowed = set(search.numbers)
    narrowed = tuple(number for number in numbers if number in allowed or not allowed)
    return [replace(search, numbers=narrowed)] if narrowed else []
