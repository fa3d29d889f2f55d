"""The projections' position: the last entry that they include, and the state there apart from its characters."""

from typing import Any

import msgspec
from msgspec.structs import asdict
from sqlalchemy import Column, Integer, Select

from vitae_ledger.ledger.rules.state import State
from vitae_ledger.projections.tables import Json, Query, Rows, damaged, decoded, struct_without, table

# The clock, the rules, the seats and so on.
_Setting = struct_without(State, "characters", "gone", "number")

positions = table(
    "positions",
    Column("position", Integer, nullable=False),
    Column("setting", Json(_Setting), nullable=False),
)


def move(rows: Rows, start: int, reached: State) -> bool:
    """Move the position from `start` to the state `reached`. Returns False if another process has moved it already."""
    row = {"position": reached.number, "setting": msgspec.convert(reached, _Setting, from_attributes=True)}
    if start:
        return bool(rows.update(positions, positions.c.position == start, **row))
    if current(rows):
        return False
    rows.insert(positions, [row])
    return True


def state_of(position: int, setting: bytes) -> State:
    """Return the state that a row of `positions` holds, which has no characters."""
    return State(number=position, **asdict(decoded(setting, _Setting)))


def current(rows: Rows) -> int:
    """Return the number of the last entry that the projections include, or 0."""
    for position in rows.values(rows.select(positions, positions.c.position)):
        if not (isinstance(position, int) and position > 0):
            raise damaged()
        return position
    return 0


# A key in a connection's `info`: the projections' position at the last query that returned any rows.
POSITION_SEEN = "position seen"


class PositionTrackingRows(Rows):
    """`Rows` whose queries also fetch the projections' position, and note it on the connection.

    Another process can advance the projections at any time. This lets `Projector.reading` notice, with no extra query.
    """

    def all(self, query: Query) -> list[tuple[Any, ...]]:
        query = query if isinstance(query, Select) else query.subquery().select()
        position = self.select(positions, positions.c.position).correlate(None).scalar_subquery()
        answer = super().all(query.add_columns(position))
        if answer:
            self.connection.info[POSITION_SEEN] = answer[0][-1]
        return [row[:-1] for row in answer]
