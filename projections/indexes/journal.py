"""The index of the entries themselves: each one's place, status and author, and the terms found in each block.

A block is the entries from one milestone to the next. The other projections join this one to learn if an entry stands.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, get_args

from sqlalchemy import Boolean, Column, ColumnElement, FromClause, Integer, Select, Table, Text, and_, false, select

from vitae_ledger.ledger.format.entries import MILESTONE, Entry, Revision, Status
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.projections.projection import Projection, RevisionMessage
from vitae_ledger.projections.tables import Rows, among, place_key, search_key, table

EVERY_BLOCK = ""  # A term that every block has, so that a query can list the blocks.
ASKED_IN_THE_PAST = "AskedInThePast"  # In place of events, for a request that was made in a scene in the past.
_WHO = attrgetter("who")

journal = table(
    "journal",
    Column("entry", Integer, primary_key=True),
    Column("place", Text, nullable=False),
    Column("status", Text, nullable=False, server_default="stands"),
    Column("author", Text, nullable=False),
    # Character ids and kinds of event, each between spaces. They are as first recorded, so a search also takes every
    # entry that is `revised`.
    Column("subjects", Text, nullable=False),
    Column("events", Text, nullable=False),
    Column("revised", Boolean, nullable=False, server_default=false()),
)
# A row for every entry and term would make a rebuild several times slower, so terms are listed by block.
journal_terms = table(
    "journal_terms",
    # A character's id, a kind of event, or "by" and an author.
    Column("term", Text, primary_key=True),
    Column("block", Integer, primary_key=True),
)
_own = journal.alias()


@lru_cache(maxsize=1024)
def person_key(name: str) -> str:
    """Return the key under which an author's or a seat's name is indexed."""
    return search_key(fold(name))


def author_term(key: str) -> str:
    """Return the term in `journal_terms` for the author with this `person_key`."""
    return f"by {key}"


def block_of(number: Any) -> Any:
    """Return the block that an entry's number falls in. `number` is an integer or an SQL expression."""
    return (number - 1) // MILESTONE


@lru_cache(maxsize=1024)
def _ids(ids: tuple[str, ...]) -> str:
    """Return the journal's `subjects` value: each character id once, between spaces."""
    return f" {' '.join(filter(None, dict.fromkeys(ids)))} "


@lru_cache(maxsize=1024)
def _kinds(kinds: tuple[type[Event], ...]) -> str:
    """Return the journal's `events` value: each event class's name once, between spaces."""
    return f" {' '.join(dict.fromkeys(kind.__name__ for kind in kinds))} "


class JournalIndex(Projection):
    table = journal
    handles = (Entry, RevisionMessage)

    def __init__(self) -> None:
        super().__init__()
        self._terms: dict[int, set[str]] = defaultdict(set)
        self._statuses: dict[int, Status] = {}
        self._revised: set[int] = set()

    def handle(self, message: Entry | RevisionMessage) -> None:
        if isinstance(message, Entry):
            self._add(message)
        else:
            self._revise(message.revision)

    def _add(self, entry: Entry) -> None:
        author = person_key(entry.author)
        # Index the characters whom a correction changes too, since a player is told of those changes.
        changed = entry.correction.present.characters if entry.correction else ()
        subjects = _ids((*entry.subjects, entry.added.attacker, *map(_WHO, entry.events), *changed))
        events = f" {ASKED_IN_THE_PAST} " if entry.request and entry.held_in else _kinds(tuple(map(type, entry.events)))
        place = place_key(entry.place)
        self.new.append(
            {"entry": entry.number, "place": place, "author": author, "subjects": subjects, "events": events}
        )
        terms = self._terms[block_of(entry.number)]
        terms.update((EVERY_BLOCK, author_term(author)), (subjects + events).split())
        if entry.requested_by:
            terms.add(author_term(person_key(entry.requested_by)))

    def _revise(self, revision: Revision) -> None:
        if not revision.part:
            self._statuses[revision.entry] = revision.status
        if revision.events:
            self._revised.add(revision.entry)
            kinds = [type(event).__name__ for events in revision.events.values() for event in events]
            self._terms[block_of(revision.entry)].update(revision.events, kinds)

    def write(self, rows: Rows) -> None:
        rows.insert(journal, self.new)
        terms = [{"term": term, "block": block} for block, found in self._terms.items() for term in found]
        rows.insert(journal_terms, terms, on_conflict="keep")
        alike: dict[tuple[Status, bool], list[int]] = defaultdict(list)
        for number, status in self._statuses.items():
            alike[status, number in self._revised].append(number)
        if parted := self._revised - self._statuses.keys():
            rows.update(journal, among(journal.c.entry, parted), revised=True)
        for (status, revised), numbers in alike.items():
            rows.update(journal, among(journal.c.entry, numbers), status=status, revised=revised or journal.c.revised)


@cache
def of_entry(name: str, source: FromClause, entry: str = "entry") -> ColumnElement[str]:
    """Return SQL for the journal's column `name`, for the entry whose number is in the column `entry` of `source`.

    The result is cached, so `source` must be a table or a module-level alias.
    """
    same_entry = and_(_own.c.chronicle == source.c.chronicle, _own.c.entry == source.c[entry])
    return select(_own.c[name]).where(same_entry).correlate(source).scalar_subquery()


@cache
def stands(source: FromClause) -> ColumnElement[bool]:
    """Return the SQL condition that the entry of a row of `source` stands."""
    # Put this way round, PostgreSQL expects most rows to pass, and so stops early where it can.
    return of_entry("status", source).not_in([status for status in get_args(Status) if status != "stands"])


def standing(rows: Rows, source: FromClause, *columns: Any) -> Select[Any]:
    """Build a query for the rows of `source` whose entries stand."""
    return rows.select(source, *columns).where(stands(source))


def story_order(source: Table) -> Sequence[ColumnElement[Any]]:
    """Return the columns that sort the rows of an `event_table` in story order."""
    return source.c.anchor, source.c.place, source.c.entry, source.c.ordinal
