"""The event store, in the shape that the eventsourcing library expects, and closed to change."""

import sqlalchemy as sa
from alembic import op

from vitae_ledger.ledger.sqlite import APPLICATION_ID

revision = "0001"
down_revision = None

_REFUSAL = "'Vitae entries are append-only'"


def upgrade() -> None:
    sqlite = op.get_bind().dialect.name == "sqlite"
    for table in ("stored_events", "stored_snapshots"):
        op.create_table(
            table,
            sa.Column("originator_id", sa.Text, primary_key=True),
            sa.Column("originator_version", sa.BigInteger, primary_key=True),
            sa.Column("topic", sa.Text, nullable=False),
            sa.Column("state", sa.LargeBinary, nullable=False),
        )
    op.create_index("stored_events_by_topic", "stored_events", ["originator_id", "topic", "originator_version"])
    for statement in _for_sqlite() if sqlite else _for_postgres():
        op.execute(statement)


def _for_sqlite() -> list[str]:
    refuse = f"BEGIN SELECT RAISE(ABORT, {_REFUSAL}); END"
    return [
        f"PRAGMA application_id = {APPLICATION_ID}",
        f"CREATE TRIGGER stored_events_no_update BEFORE UPDATE ON stored_events {refuse}",
        f"CREATE TRIGGER stored_events_no_delete BEFORE DELETE ON stored_events {refuse}",
        # REPLACE deletes without firing the trigger above.
        "CREATE TRIGGER stored_events_no_replace BEFORE INSERT ON stored_events WHEN"
        " EXISTS (SELECT 1 FROM stored_events"
        " WHERE originator_id = NEW.originator_id AND originator_version = NEW.originator_version)"
        f" OR EXISTS (SELECT 1 FROM stored_events WHERE rowid = NEW.rowid) {refuse}",
    ]


def _for_postgres() -> list[str]:
    return [
        "ALTER TABLE stored_events ADD COLUMN notification_id bigserial UNIQUE",
        "CREATE TYPE stored_event_text AS (originator_id text, originator_version bigint, topic text, state bytea)",
        "CREATE FUNCTION vitae_refuse_change() RETURNS trigger LANGUAGE plpgsql"
        f" AS $$ BEGIN RAISE EXCEPTION {_REFUSAL}; END $$",
        "CREATE TRIGGER stored_events_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON stored_events"
        " FOR EACH STATEMENT EXECUTE FUNCTION vitae_refuse_change()",
    ]
