"""Projections that store each value once, and a stop to older programs that still have the ledger open.

The projections start empty, and fill from the entries at the first read.
"""

import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_RESTART = "'A newer release has migrated this ledger. Upgrade Vitae, and restart it.'"


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True)


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _table(name: str, *columns: sa.Column[Any], **indexes: list[str]) -> None:
    op.drop_table(name, if_exists=True)
    op.create_table(name, _key("chronicle", sa.Text), *columns, sqlite_with_rowid=bool(indexes))
    for index, indexed in indexes.items():
        op.create_index(f"{name}_{index}", name, ["chronicle", *indexed])


def _event_table(name: str, *columns: sa.Column[Any], **indexes: list[str]) -> None:
    keys = _key("entry", sa.Integer), _key("part", sa.Integer), _key("who", sa.Text), _key("ordinal", sa.Integer)
    _table(name, *keys, _required("anchor", sa.Integer), _required("place", sa.Text), *columns, **indexes)


def upgrade() -> None:
    for name in ("amending", "secrecy"):
        op.drop_table(name, if_exists=True)
    _create_projections()
    _stop_older_programs()


def _stop_older_programs() -> None:
    """Releases up to 0.2 ask for the schema's version only when they open a ledger."""
    # Each of their commands begins by reading the list of chronicles, and stops at a row that is no listing.
    events = sa.table("stored_events", *map(sa.column, ("originator_id", "originator_version", "topic", "state")))
    op.execute(events.insert().values(("directory", 0, "schema", revision.encode())))

    # One that is already past that could still add an entry in its own format. Old exports must go on restoring.
    firsts = sa.select(events.c.originator_id).where(events.c.originator_version == 1)
    found = op.get_bind().scalars(firsts.where(events.c.topic.not_in(["directory", "memo"])))
    chronicles = ", ".join(f"'{chronicle}'" for chronicle in found if re.fullmatch(r"[\w-]+", chronicle))
    if not chronicles:
        return
    # An entry's body follows its hash.
    start = "substr(NEW.state, 83, 12)"
    sqlite = op.get_bind().dialect.name == "sqlite"
    formats = [(b'{"format":%d,' % number).hex() for number in (1, 2)]
    older = ", ".join(f"x'{opening}'" if sqlite else f"decode('{opening}', 'hex')" for opening in formats)
    trigger = (
        "CREATE TRIGGER stored_events_no_older_format BEFORE INSERT ON stored_events FOR EACH ROW"
        f" WHEN (NEW.originator_id IN ({chronicles}) AND {start} IN ({older}))"
    )
    if sqlite:
        op.execute(f"{trigger} BEGIN SELECT RAISE(ABORT, {_RESTART}); END")
    else:
        op.execute(
            "CREATE FUNCTION vitae_refuse_older_format() RETURNS trigger LANGUAGE plpgsql"
            f" AS $$ BEGIN RAISE EXCEPTION {_RESTART}; END $$"
        )
        op.execute(f"{trigger} EXECUTE FUNCTION vitae_refuse_older_format()")


def _create_projections() -> None:
    _event_table("aliases", _required("name", sa.Text), by_character=["who"])
    _table("amendments", _key("how", sa.Text), _key("block", sa.Integer), _key("entry", sa.Integer))
    _event_table(
        "awakening_history",
        _required("date", sa.Date),
        _required("outcome", sa.Text),
        _required("successes", sa.Integer),
        _required("dice", sa.Text),
    )
    _event_table(
        "bond_traits", sa.Column("vampire", sa.Boolean), sa.Column("willpower", sa.Integer), by_character=["who"]
    )
    _event_table("calendar", _required("date", sa.Date), by_date=["date"], by_place=["anchor"])
    _event_table("deaths", by_character=["who"])
    _table(
        "disclosures",
        _key("last_entry", sa.Integer),
        _key("first_entry", sa.Integer),
        _key("entry", sa.Integer),
        _required("shown", sa.Boolean),
    )
    _event_table("drinks", _required("drinker", sa.Text), _required("donor", sa.Text), by_drinker=["drinker"])
    _event_table("game_sessions", _required("session", sa.Integer), by_place=["anchor"])
    _table(
        "health_tracks",
        _key("who", sa.Text),
        _required("name", sa.Text),
        _required("kind", sa.Text),
        _required("aggravated", sa.Integer),
        _required("lethal", sa.Integer),
        _required("bashing", sa.Integer),
        _required("blood", sa.Integer),
        _required("willpower", sa.Integer),
        _required("staked", sa.Boolean),
        _required("dead", sa.Boolean),
        _required("retired", sa.Boolean),
        _required("sheet", sa.LargeBinary),
        in_play=["retired"],
    )
    _table(
        "journal",
        _key("entry", sa.Integer),
        _required("place", sa.Text),
        _required("status", sa.Text, server_default="stands"),
        _required("author", sa.Text),
        _required("subjects", sa.Text),
        _required("events", sa.Text),
        _required("revised", sa.Boolean, server_default=sa.false()),
    )
    _table("journal_terms", _key("term", sa.Text), _key("block", sa.Integer))
    _table("name_words", _key("word", sa.Text), _key("who", sa.Text))
    _table("positions", _required("position", sa.Integer), _required("setting", sa.LargeBinary))
    _table(
        "reviews",
        _key("entry", sa.Integer),
        _key("kind", sa.Text),
        _required("target", sa.Integer),
        _required("seat", sa.Text),
        _required("unsettled", sa.Boolean),
        by_seat=["seat", "kind"],
        by_target=["target"],
        unsettled=["unsettled", "kind"],
    )
    _table("search_positions", _key("viewer", sa.Text), _required("position", sa.Integer), _required("stamp", sa.Text))
    _table("search_texts", _key("viewer", sa.Text), _key("block", sa.Integer), _required("text", sa.LargeBinary))
    _event_table("texts", _required("slot", sa.Text), _required("value", sa.Text), by_character=["who"])
    _table(
        "torpor_countdown",
        _key("who", sa.Text),
        _required("cause", sa.Text),
        _required("since", sa.Date),
        _required("length", sa.Text),
        sa.Column("rises_on", sa.Date),
        sa.Column("last_attempt", sa.Date),
    )
