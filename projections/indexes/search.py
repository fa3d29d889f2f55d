"""Queries that filter and page the journal, in the order of recording or in story order."""

import datetime
from collections.abc import Collection, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Select, Text, and_, case, false, func, literal, or_, select, true, tuple_

from vitae_ledger.ledger.format.entries import MILESTONE, Place
from vitae_ledger.ledger.format.places import just_after
from vitae_ledger.projections.indexes import amendments, reviews
from vitae_ledger.projections.indexes.calendar import calendar, date_after, first_from, session_at
from vitae_ledger.projections.indexes.journal import (
    EVERY_BLOCK,
    author_term,
    block_of,
    journal,
    journal_terms,
    of_entry,
    person_key,
)
from vitae_ledger.projections.tables import PAST_EVERY_PLACE, Rows, among, anchor_of, damaged, place_key, place_of

# A search for more characters, or kinds of event, than this is narrowed only by block, and not row by row.
_MOST_PATTERNS = 50
_blocks, _block_terms = journal_terms.alias(), journal_terms.alias()
# A sort key for story order: a place's key, then the entry's number, which orders the versions of one place.
StoryKey = tuple[str, int]


class Search(Struct, frozen=True):
    """Filters on the journal. A search finds every entry that matches, and can find others, so callers check each."""

    numbers: Collection[int] = ()
    subjects: Collection[str] = ()
    events: Collection[str] = ()
    disputed: bool = False
    seat: str | None = None
    author: str | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None
    # From the first place, to just before the second.
    places: tuple[Place, Place | None] | None = None


def find(
    rows: Rows, search: Search, after: int, before: int, limit: int, newest_first: bool
) -> list[tuple[int, datetime.date, int]]:
    """Return the number, date and game session of up to `limit` entries found strictly between `after` and `before`."""
    page = _by_number(rows, search, after, before, newest_first).limit(limit)
    return sorted((row[1:] for row in _dated(rows, page)), reverse=newest_first)


def story_key(place: Place, number: int) -> StoryKey:
    """Return an entry's sort key. A jump is dated by its end, so it sorts after the entries that were put inside it."""
    return place_key(just_after(place)), number


def find_in_story(
    rows: Rows, search: Search, after: StoryKey, before: StoryKey, limit: int, newest_first: bool
) -> list[tuple[StoryKey, int, datetime.date, int]]:
    """Return entries as `find` does, but in story order, and each preceded by its sort key.

    One query pages the entries that are in their own places, another pages the back-dated ones, and the two are merged.
    """
    if (bounds := _bounds(rows, search)) is None:
        return []
    start, end = bounds
    search = replace(search, since=None, until=None, places=None)
    first, last = (place_of(bound)[0] for bound in (max(start, after[0]), min(end, before[0])))
    key = journal.c.place + place_key(just_after(())), journal.c.entry
    within = (
        journal.c.place >= start,
        journal.c.place < end,
        tuple_(*key) > tuple_(*map(literal, after)),
        tuple_(*key) < tuple_(*map(literal, before)),
    )
    anchor = anchor_of(journal.c.place)

    def found(query: Select[Any]) -> list[tuple[StoryKey, int, datetime.date, int]]:
        return [(story_key(place_of(row[0]), row[1]), *row[1:]) for row in _dated(rows, query.limit(limit))]

    by_number = _by_number(rows, search, first - 1, last + 1, newest_first)
    in_order = found(by_number.where(_row_by_row(anchor == journal.c.entry, *within)))
    if len(in_order) == limit:
        # The page is full, so no entry that was put back beyond its end can be on it.
        if newest_first:
            first = min(row[1] for row in in_order)
        else:
            last = max(row[1] for row in in_order)
    placed = amendments.amendments
    matches = _row_by_row(
        anchor != journal.c.entry,
        block_of(anchor) == placed.c.block,
        *within,
        *_row_filters(rows, search),
        *map(journal.c.entry.in_, _entry_lists(rows, search)),
    )
    put_back = (
        rows.select(placed, journal.c.entry, journal.c.place)
        .join(journal, and_(journal.c.chronicle == placed.c.chronicle, journal.c.entry == placed.c.entry))
        .where(placed.c.how == "placed", placed.c.block.between(block_of(first), block_of(last)), matches)
        .order_by(*(column.desc() if newest_first else column for column in (placed.c.block, *key)))
    )
    return sorted((*in_order, *found(put_back)), reverse=newest_first)[:limit]


def _by_number(rows: Rows, search: Search, after: int, before: int, newest_first: bool) -> Select[Any]:
    """Build the query for the matching entries strictly between `after` and `before`, in order of number."""
    starts, ends = list(_starts(rows, search)), list(_ends(rows, search))
    # If an engine could plan around these conditions, it would choose to read the whole journal.
    matches = _row_by_row(
        journal.c.entry.between(after + 1, before - 1),
        *_row_filters(rows, search),
        *(journal.c.place >= start for start in starts),
        *(journal.c.place < func.coalesce(end, PAST_EVERY_PLACE) for end in ends),
    )
    query = rows.select(journal, journal.c.entry, journal.c.place).where(matches)
    order: list[ColumnElement[Any]] = [journal.c.entry]
    terms, listed = list(_terms(search)), list(_entry_lists(rows, search))
    if listed:
        query = query.where(*map(journal.c.entry.in_, listed))
    elif terms or starts or ends:
        block = _blocks.c.block
        may_match = [_holds_any(rows, block, wanted) for wanted in terms]
        query = query.join(_blocks, journal.c.entry.between(block * MILESTONE + 1, (block + 1) * MILESTONE)).where(
            and_(_blocks.c.chronicle == rows.chronicle, _blocks.c.term == EVERY_BLOCK),
            block.between(block_of(after + 1), block_of(before)),
            _row_by_row(*may_match, *_blocks_between(rows, block, starts, ends)),
        )
        order.insert(0, block)
    else:
        query = query.where(journal.c.entry > after, journal.c.entry < before)
    return query.order_by(*(column.desc() if newest_first else column for column in order))


def _dated(rows: Rows, query: Select[Any]) -> list[tuple[str, int, datetime.date, int]]:
    """Run a query for journal rows, and return each row's place, number, date and game session."""
    page = query.subquery()
    found = rows.all(select(page.c.place, page.c.entry, date_after(rows, page), session_at(rows, page)))
    if not all(isinstance(entry, int) and date for _, entry, date, _ in found):
        raise damaged()
    return found


def _bounds(rows: Rows, search: Search) -> tuple[str, str] | None:
    """Return the keys of the places where a search starts and ends, or None if the story has not reached `since`."""
    starts = [literal(place_key((1,))), *_starts(rows, search)]
    (found,) = rows.all(select(*starts, *_ends(rows, search)))
    if None in found[: len(starts)]:
        return None
    return max(found[: len(starts)]), min(filter(None, found[len(starts) :]), default=PAST_EVERY_PLACE)


def _row_by_row(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """Hide conditions from the query planner, so that it neither uses an index nor guesses how few rows pass."""
    return case((and_(*conditions), true()), else_=false())


def _starts(rows: Rows, search: Search) -> Iterator[ColumnElement[str]]:
    """Yield SQL for each place key that a matching entry must be at or after."""
    if search.places:
        yield literal(place_key(search.places[0]))
    if search.since:
        # A jump is dated by its last part, but placed by its first.
        yield first_from(rows, of_entry("place", calendar), search.since).scalar_subquery()


def _ends(rows: Rows, search: Search) -> Iterator[ColumnElement[str]]:
    """Yield SQL for each place key that a matching entry must be before. NULL means no limit."""
    if search.places and search.places[1]:
        yield literal(place_key(search.places[1]))
    if search.until and search.until < datetime.date.max:
        # With all that is inside a jump, since a scene in the past can lie on any night of it.
        following = first_from(rows, calendar.c.place, search.until + datetime.timedelta(days=1)).scalar_subquery()
        yield func.substr(following, 1, len(place_key((1,))), type_=Text) + PAST_EVERY_PLACE


def _blocks_between(
    rows: Rows, block: ColumnElement[int], starts: list[ColumnElement[str]], ends: list[ColumnElement[str]]
) -> Iterator[ColumnElement[bool]]:
    """Yield conditions that keep `block` to those that can hold an entry placed between `starts` and `ends`."""
    firsts = [block_of(anchor_of(start)) for start in starts]
    yield from (block >= first for first in firsts)
    for last in (block_of(anchor_of(end)) for end in ends):
        put_back = amendments.blocks_placed_in(rows, firsts[0] if firsts else 0, last)
        yield (block <= func.coalesce(last, block)) | block.in_(put_back)


def _terms(search: Search) -> Iterator[Collection[str]]:
    """Yield the search's groups of terms. A block can match only if it has a term from every group."""
    yield from filter(None, (search.subjects, search.events))
    if search.author is not None:
        yield [author_term(person_key(search.author))]


def _holds_any(rows: Rows, block: ColumnElement[int], wanted: Collection[str]) -> ColumnElement[bool]:
    """Return the SQL condition that `block` has one of the `wanted` terms."""
    holding = rows.select(_block_terms, _block_terms.c.block).where(among(_block_terms.c.term, wanted))
    return block.in_(holding) if len(wanted) > _MOST_PATTERNS else holding.where(_block_terms.c.block == block).exists()


def _entry_lists(rows: Rows, search: Search) -> Iterator[Select[Any] | list[int]]:
    """Yield the lists of entry numbers, or queries for them, that a matching entry must be in."""
    if search.numbers:
        yield list(search.numbers)
    if search.disputed:
        yield reviews.disputed(rows)
    elif search.seat is not None:
        yield reviews.asked_by(rows, person_key(search.seat))


def _row_filters(rows: Rows, search: Search) -> Iterator[ColumnElement[bool]]:
    """Yield the conditions on a journal row's subjects, events and author."""
    for column, wanted in ((journal.c.subjects, search.subjects), (journal.c.events, search.events)):
        if 0 < len(wanted) <= _MOST_PATTERNS:
            yield or_(journal.c.revised, *(column.contains(f" {term} ") for term in wanted))
    if search.author is not None:
        author = person_key(search.author)
        yield (journal.c.author == author) | journal.c.entry.in_(reviews.approved_for(rows, author))
