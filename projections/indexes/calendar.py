"""The index of the entries that move the date, and of those that open a game session."""

import datetime
from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import Column, ColumnElement, Date, FromClause, Index, Integer, Select, Table, func

from vitae_ledger.ledger.format.entries import Place
from vitae_ledger.ledger.rules.events import ChronicleBegan, SessionOpened, TimePassed
from vitae_ledger.projections.indexes.journal import standing
from vitae_ledger.projections.projection import EventProjection, event_table
from vitae_ledger.projections.tables import Rows, Values, among, anchor_of, place_of

calendar = event_table(
    "calendar",
    Column("date", Date, nullable=False),
    Index("calendar_by_place", "chronicle", "anchor"),
    Index("calendar_by_date", "chronicle", "date"),
)
game_sessions = event_table(
    "game_sessions",
    Column("session", Integer, nullable=False),
    Index("game_sessions_by_place", "chronicle", "anchor"),
)
_ALIASES = {table: table.alias() for table in (calendar, game_sessions)}


class Calendar(EventProjection):
    table = calendar
    handles = (ChronicleBegan, TimePassed)
    of_characters, of_the_table = False, True

    def rows_of(self, event: ChronicleBegan | TimePassed, load_entry: object) -> Iterator[Values]:
        yield {"date": event.date}


class GameSessions(EventProjection):
    table = game_sessions
    handles = (SessionOpened,)
    of_characters, of_the_table = False, True

    def rows_of(self, event: SessionOpened, load_entry: object) -> Iterator[Values]:
        yield {"session": event.session}


def _latest(rows: Rows, table: Table, name: str, source: FromClause) -> ColumnElement[Any]:
    """Return SQL for the column `name` of the last standing row of `table` at or before a `source` row's place."""

    def so_far(found: FromClause, column: str) -> Select[Any]:
        query = standing(rows, found, found.c[column]).where(found.c.place <= source.c.place)
        return query.limit(1).correlate(source)

    # In two steps, so that the first is in the order of an index.
    nearby = _ALIASES[table]
    anchor = so_far(nearby, "anchor").where(nearby.c.anchor <= anchor_of(source.c.place))
    there = so_far(table, name).where(table.c.anchor >= anchor.order_by(nearby.c.anchor.desc()).scalar_subquery())
    # A range, in the index's order: given an equality, SQLite reads the whole table for each row.
    there = there.where(table.c.anchor <= anchor_of(source.c.place)).order_by(table.c.anchor.desc())
    return there.order_by(table.c.place.desc(), table.c.ordinal.desc()).scalar_subquery()


def date_at(rows: Rows, source: FromClause) -> ColumnElement[datetime.date]:
    """Return SQL for the date at the place of a row of `source`."""
    return _latest(rows, calendar, "date", source)


def date_after(rows: Rows, source: FromClause) -> ColumnElement[datetime.date]:
    """Return SQL for the date at the end of a `source` row's entry, which for a jump is after its last part."""
    own = standing(rows, calendar, calendar.c.date).where(calendar.c.entry == source.c.entry)
    last = own.order_by(calendar.c.part.desc(), calendar.c.ordinal.desc()).limit(1)
    return func.coalesce(last.correlate(source).scalar_subquery(), date_at(rows, source))


def session_at(rows: Rows, source: FromClause) -> ColumnElement[int]:
    """Return SQL for the game session at the place of a row of `source`, which is 0 before the first."""
    return func.coalesce(_latest(rows, game_sessions, "session", source), 0)


def first_from(rows: Rows, column: ColumnElement[Any], date: datetime.date) -> Select[Any]:
    """Return a query for `column` of the first standing row of the calendar that is on or after `date`."""
    later = _ALIASES[calendar]
    reached = standing(rows, later, later.c.date).where(later.c.date >= date).order_by(later.c.date).limit(1)
    then = standing(rows, calendar, column).where(calendar.c.date == reached.scalar_subquery())
    return then.order_by(calendar.c.place).limit(1)


def openings(rows: Rows, numbers: Collection[int]) -> dict[int, Place]:
    """Return the place at which each of these game sessions opened, by number, for those that exist."""
    query = standing(rows, game_sessions, game_sessions.c.session, game_sessions.c.place)
    return {number: place_of(key) for number, key in rows.all(query.where(among(game_sessions.c.session, numbers)))}
