"""Every question that the projections answer. Each is one query."""

import datetime
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Select

from vitae_ledger.ledger.format.entries import Place
from vitae_ledger.ledger.rules.blood.bonds import Death, Drink
from vitae_ledger.ledger.rules.events import AwakeningAttempted
from vitae_ledger.ledger.rules.state import Character, State
from vitae_ledger.projections import awakening_history, health_track
from vitae_ledger.projections.indexes import amendments, calendar, disclosures, drinks, search_cache, texts
from vitae_ledger.projections.indexes.position import positions
from vitae_ledger.projections.indexes.search import Search, find
from vitae_ledger.projections.indexes.texts import TextChange
from vitae_ledger.projections.rows import Query, Rows

__all__ = ["POSITION_SEEN", "Queries", "Search", "TextChange"]


# In a connection's `info`: how far the projections had read when they last answered with any rows.
POSITION_SEEN = "position seen"


class _NotingThePosition(Rows):
    """Another process can move the projections on at any time. Each answer says so itself, at no extra round trip."""

    def all(self, query: Query) -> list[tuple[Any, ...]]:
        query = query if isinstance(query, Select) else query.subquery().select()
        position = self.select(positions, positions.c.position).correlate(None).scalar_subquery()
        answer = super().all(query.add_columns(position))
        if answer:
            self.connection.info[POSITION_SEEN] = answer[0][-1]
        return [row[:-1] for row in answer]


class Queries:
    def __init__(self, connection: Connection, chronicle: str) -> None:
        self._rows = _NotingThePosition(connection, chronicle)

    def present(self, *, with_retired: bool = False) -> State:
        """The retired are in its `gone`."""
        return health_track.present(self._rows, with_retired=with_retired)

    def characters(self, ids: Collection[str]) -> dict[str, Character]:
        """In play or retired. One whom a correction erased is left out."""
        return health_track.characters(self._rows, ids)

    def called(self, words: Collection[str]) -> list[Character]:
        """The retired whom a typed name, given as its folded words, could mean. It can find others too."""
        return health_track.retired_called(self._rows, words)

    def names(self, ids: Collection[str] | None = None) -> dict[str, str]:
        """Present names, or the last known of those whom a correction erased. None: everyone's."""
        return health_track.names(self._rows, ids)

    def attempts(self, before: Place | None = None, newest: int | None = None) -> list[tuple[int, AwakeningAttempted]]:
        """Those that stand, or only so many of the `newest`, each with its entry, in story order."""
        return awakening_history.attempts(self._rows, before, newest)

    def awakening_entries(self, upto: int) -> list[int]:
        """Whatever their status."""
        return awakening_history.entries(self._rows, upto)

    def sessions(self) -> list[Place]:
        """Where each game session opened, from the first."""
        return calendar.sessions(self._rows)

    def journal(
        self, search: Search, after: int, before: int, limit: int, newest_first: bool
    ) -> list[tuple[int, datetime.date, int]]:
        """The number, date and game session of each entry found between `after` and `before`, which are left out."""
        return find(self._rows, search, after, before, limit, newest_first)

    def search_position(self, viewer: str) -> search_cache.Position:
        return search_cache.position(self._rows, viewer)

    def search_texts(self, viewer: str, blocks: Collection[int]) -> dict[int, str]:
        return search_cache.texts(self._rows, viewer, blocks)

    def amending(self, numbers: Collection[int]) -> list[int]:
        """Every amending entry that bears on these entries' blocks or on their reviews, and some that do not."""
        return amendments.entries(self._rows, numbers)

    def disclosures(self, first: int, last: int) -> list[tuple[int, int, int, bool]]:
        """The reveals and hides that stand and overlap these entries, oldest first: entry, first, last and shown."""
        return disclosures.overlapping(self._rows, first, last)

    def texts(self, ids: Collection[str]) -> list[TextChange]:
        """Those of these characters, and every change of the rules, in story order."""
        return texts.changes(self._rows, ids)

    def drinks(self, thralls: Collection[str] | None = None) -> list[Drink]:
        """Those from vampires that stand, in story order. None: everyone's."""
        return drinks.drinks_of(self._rows, thralls)

    def deaths(self, ids: Collection[str]) -> list[Death]:
        """Those that stand, in story order, also of anyone who was brought back since."""
        return drinks.deaths_of(self._rows, ids)
