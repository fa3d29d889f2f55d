"""How far the projections have read, and what the state holds there besides its characters."""

import msgspec
from msgspec.structs import asdict
from sqlalchemy import Column, Integer

from vitae_ledger.ledger.rules.state import State
from vitae_ledger.projections.rows import Rows
from vitae_ledger.projections.tables import Json, damaged, decoded, struct_without, table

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
