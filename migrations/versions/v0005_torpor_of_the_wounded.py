"""A torpor says whether its sleeper was Incapacitated already, a bond can be stated, and the journal lists more.

The projections are emptied, and fill from the entries at the first read.
"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_PROJECTIONS = (
    "aliases amendments awakening_history bond_traits calendar deaths disclosures drinks game_sessions health_tracks "
    "journal journal_terms name_words positions reviews search_positions search_texts texts"
)


def upgrade() -> None:
    # A table that has been lost is left for `rebuild`.
    tables = set(_PROJECTIONS.split()).intersection(sa.inspect(op.get_bind()).get_table_names())
    for name in tables:
        op.execute(sa.table(name).delete())
    if "drinks" in tables:
        op.add_column("drinks", sa.Column("stated", sa.Integer))
    op.drop_table("torpor_countdown", if_exists=True)
    op.create_table(
        "torpor_countdown",
        sa.Column("chronicle", sa.Text, primary_key=True),
        sa.Column("who", sa.Text, primary_key=True),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("since", sa.Date, nullable=False),
        sa.Column("length", sa.Text, nullable=False),
        sa.Column("rises_on", sa.Date),
        sa.Column("last_attempt", sa.Date),
        sa.Column("already_down", sa.Boolean, nullable=False),
        sqlite_with_rowid=False,
    )
