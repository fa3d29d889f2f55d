"""The projection of every attempt to rise from torpor."""

import datetime
from collections.abc import Iterator

from sqlalchemy import Column, Date, Integer, Text

from vitae_ledger.ledger.format.entries import Place
from vitae_ledger.ledger.rules.events import AwakeningAttempted, AwakeningResult
from vitae_ledger.projections.indexes.journal import standing, story_order
from vitae_ledger.projections.projection import EventProjection, event_table
from vitae_ledger.projections.tables import Rows, Values, converted, decoded, place_key

awakening_history = event_table(
    "awakening_history",
    Column("date", Date, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("successes", Integer, nullable=False),
    # The faces, with commas between them.
    Column("dice", Text, nullable=False),
)


class AwakeningHistory(EventProjection):
    table = awakening_history
    handles = (AwakeningAttempted,)

    def rows_of(self, event: AwakeningAttempted, load_entry: object) -> Iterator[Values]:
        dice = ",".join(map(str, event.dice))
        yield {"date": event.date, "outcome": event.result, "successes": event.successes, "dice": dice}


def attempts(
    rows: Rows, before: Place | None = None, newest: int | None = None
) -> list[tuple[int, AwakeningAttempted]]:
    """Return the attempts that stand, each with its entry's number, in story order.

    `before` keeps only those before a place, and `newest` only the last so many.
    """
    history = awakening_history.c
    columns = history.entry, history.who, history.date, history.outcome, history.successes, history.dice
    query = standing(rows, awakening_history, *columns).limit(newest)
    query = query.order_by(*(column.desc() for column in story_order(awakening_history)))
    if before is not None:
        query = query.where(history.place < place_key(before))
    return [(entry, _attempt(*values)) for entry, *values in reversed(rows.all(query))]


def _attempt(who: str, date: datetime.date, outcome: str, successes: int, dice: str) -> AwakeningAttempted:
    result, successes = converted((outcome, successes), tuple[AwakeningResult, int])
    return AwakeningAttempted(who, date, result, successes, decoded(f"[{dice}]", tuple[int, ...]))


def entries(rows: Rows, upto: int) -> list[int]:
    """Return the numbers, up to `upto`, of the entries that hold an attempt, whatever their status."""
    entry = awakening_history.c.entry
    return rows.values(rows.select(awakening_history, entry).where(entry <= upto).distinct().order_by(entry))
