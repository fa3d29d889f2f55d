"""The projections' tables. They start empty, and fill from the entries at the first read."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _table(name: str, *columns: sa.Column[Any]) -> None:
    op.create_table(name, sa.Column("chronicle", sa.Text, primary_key=True), *columns, sqlite_with_rowid=False)


def upgrade() -> None:
    _table(
        "positions",
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("clock", sa.LargeBinary, nullable=False),
        sa.Column("rules", sa.LargeBinary, nullable=False),
    )
    _table(
        "health_tracks",
        sa.Column("who", sa.Text, primary_key=True),
        sa.Column("retired", sa.Boolean, nullable=False),
        sa.Column("sheet", sa.LargeBinary, nullable=False),
    )
    op.create_index("health_tracks_in_play", "health_tracks", ["chronicle", "retired"])
    _table(
        "torpor_countdown",
        sa.Column("who", sa.Text, primary_key=True),
        sa.Column("rises_on", sa.Text),
    )
    _table(
        "awakening_history",
        sa.Column("entry", sa.Integer, primary_key=True),
        sa.Column("who", sa.Text, nullable=False),
        sa.Column("date", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("successes", sa.Integer, nullable=False),
        sa.Column("dice", sa.Text, nullable=False),
    )
    _table(
        "journal",
        sa.Column("entry", sa.Integer, primary_key=True),
        sa.Column("place", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("revised", sa.Integer, nullable=False),
        sa.Column("disputes", sa.Integer, nullable=False),
        sa.Column("subjects", sa.Text, nullable=False),
        sa.Column("events", sa.Text, nullable=False),
    )
    _table(
        "calendar",
        sa.Column("entry", sa.Integer, primary_key=True),
        sa.Column("place", sa.Text, nullable=False),
        sa.Column("date", sa.Text),
        sa.Column("session", sa.Integer),
    )
    op.create_index("calendar_by_place", "calendar", ["chronicle", "place"])
    _table(
        "aliases",
        sa.Column("who", sa.Text, primary_key=True),
        sa.Column("entry", sa.Integer, primary_key=True),
        sa.Column("name", sa.LargeBinary),
        sa.Column("secret", sa.Boolean),
    )
