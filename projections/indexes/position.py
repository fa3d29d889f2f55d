"""How far the projections have read, and what the state holds there besides its characters."""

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
    """False if the tables are not at `start`, because another process has moved them."""
    row = {"position": reached.number, "setting": msgspec.convert(reached, _Setting, from_attributes=True)}
    if start:
        return bool(rows.update(positions, positions.c.position == start, **row))
    if current(rows):
        return False
    rows.insert(positions, [row])
    return True


def state_of(position: int, setting: bytes) -> State:
    """With no characters."""
    return State(number=position, **asdict(decoded(setting, _Setting)))


def current(rows: Rows) -> int:
    for position in rows.values(rows.select(positions, positions.c.position)):
        if not (isinstance(position, int) and position > 0):
            raise damaged()
        return position
    return 0


# In a connection's `info`: how far the projections had read when they last answered with any rows.
POSITION_SEEN = "position seen"


class PositionTrackingRows(Rows):
    """Another process can move the projections on at any time. Each answer says so itself, at no extra round trip."""

    def all(self, query: Query) -> list[tuple[Any, ...]]:
        query = query if isinstance(query, Select) else query.subquery().select()
        position = self.select(positions, positions.c.position).correlate(None).scalar_subquery()
        answer = super().all(query.add_columns(position))
        if answer:
            self.connection.info[POSITION_SEEN] = answer[0][-1]
        return [row[:-1] for row in answer]


NotingThePosition = PositionTrackingRows  # FORWARD
