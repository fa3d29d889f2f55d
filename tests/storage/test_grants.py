"""A PostgreSQL ledger that several database users share."""

import os
from contextlib import closing

import pytest

from tests.postgres import PASSWORD
from tests.storage.ledgers import older_sample, sample, schema_of, sql
from tests.table import Table
from vitae_ledger import migrations
from vitae_ledger.ledger.store.database import HEAD_SCHEMA
from vitae_ledger.ledger.store.location import locate
from vitae_ledger.projections import projector  # noqa: F401 (it imports every table)
from vitae_ledger.projections.tables import metadata

WRITING = "SELECT, INSERT, UPDATE, DELETE"
PLAY = "note hello\nstatus\nlog\nrebuild\nverify"


def new_user(url, privileges=""):
    """Their name, and the ledger as they have it."""
    name = f"User {os.urandom(4).hex()}"
    sql(url, f"CREATE ROLE \"{name}\" LOGIN PASSWORD '{PASSWORD}'")
    if privileges:
        sql(url, f'GRANT {privileges} ON ALL TABLES IN SCHEMA public TO "{name}"')
    if privileges == WRITING:
        sql(url, f'GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO "{name}"')
    return name, Table(url.replace("//vitae:", f"//{name.replace(' ', '%20')}:"))


def older_ledger(url, revision="0003"):
    table = older_sample(url)
    with closing(locate(url)) as database:
        migrations.upgrade(database, revision)
    return table


def may(url, user, privilege, names=tuple(metadata.tables)):
    return {name for name in names if sql(url, "SELECT has_table_privilege(?, ?, ?)", user, name, privilege)[0][0]}


def owners(url):
    tables = "SELECT relowner FROM pg_class WHERE relnamespace = 'public'::regnamespace"
    functions = "SELECT proowner FROM pg_proc WHERE pronamespace = 'public'::regnamespace"
    return {name for (name,) in sql(url, f"SELECT rolname FROM pg_roles WHERE oid IN ({tables} UNION {functions})")}


@pytest.mark.parametrize("revision", migrations.REVISIONS[:-1])
def test_every_user_goes_on_as_before_after_an_upgrade(postgres_url, revision):
    table = older_ledger(postgres_url, revision)
    (_, writer), (name, reader) = new_user(postgres_url, WRITING), new_user(postgres_url, "SELECT")
    # Somebody's own table is no projection, so it takes nothing from what they all have in common.
    sql(postgres_url, "CREATE TABLE snacks (name text)")
    table("status")
    assert schema_of(postgres_url) == HEAD_SCHEMA
    reader("status\nverify")
    writer(PLAY)
    assert may(postgres_url, name, "INSERT") == set()


@pytest.mark.parametrize("made_anew_by", ["a migration", "rebuild"])
def test_each_kind_of_grant_is_carried_and_none_is_widened(postgres_url, made_anew_by):
    table = older_ledger(postgres_url) if made_anew_by == "a migration" else sample(postgres_url)
    deputy, dashboard, usual = (new_user(postgres_url)[0] for _ in range(3))
    sql(
        postgres_url,
        "GRANT DELETE ON ALL TABLES IN SCHEMA public TO PUBLIC;"
        f'GRANT SELECT ON ALL TABLES IN SCHEMA public TO "{deputy}" WITH GRANT OPTION;'
        f'GRANT SELECT ON positions, torpor_countdown TO "{dashboard}";'
        f'GRANT SELECT (name, blood) ON health_tracks TO "{dashboard}";'
        f'ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO "{usual}";'
        f'ALTER TABLE health_tracks ADD gone text; GRANT SELECT (gone) ON health_tracks TO "{dashboard}";'
        "DROP TABLE deaths",
    )
    table("rebuild")
    assert may(postgres_url, "public", "DELETE") == set(metadata.tables)
    assert may(postgres_url, deputy, "SELECT WITH GRANT OPTION") == set(metadata.tables)
    assert may(postgres_url, dashboard, "SELECT") == {"positions", "torpor_countdown"}
    columns = "SELECT column_name FROM information_schema.column_privileges WHERE grantee = ? AND table_name = ?"
    assert sorted(sql(postgres_url, columns, dashboard, "health_tracks")) == [("blood",), ("name",)]
    assert may(postgres_url, usual, "SELECT", ["journal", "deaths"]) == {"deaths"}


def test_a_sequence_keeps_its_grants_and_a_new_one_is_open_to_those_who_insert(postgres_url):
    Table.begun(postgres_url)
    sql(postgres_url, "CREATE TABLE older (chronicle text, n serial)")
    (_, writer), (reader, _) = new_user(postgres_url, WRITING), new_user(postgres_url, "SELECT")
    with closing(locate(postgres_url)) as database, database.connect() as connection:  # noqa: SIM117
        with database.keeping_grants(connection):
            connection.execute("DROP TABLE older")
            for name in ("older", "newer"):
                connection.execute(f"CREATE TABLE {name} (chronicle text, n serial)")
    for name in ("older", "newer"):
        sql(writer.location, f"INSERT INTO {name} VALUES ('c')")
        assert sql(postgres_url, "SELECT has_sequence_privilege(?, ?, 'USAGE')", reader, f"{name}_n_seq") == [(False,)]


def test_a_ledger_stays_its_owners_when_an_administrator_migrates_or_mends_it(postgres_url):
    name, owner = new_user(postgres_url)
    sql(postgres_url, f'GRANT CREATE ON SCHEMA public TO "{name}"')
    older_ledger(owner.location)
    Table(postgres_url)("status")
    assert owners(postgres_url) == {name}
    sql(postgres_url, "DROP TABLE journal")
    Table(postgres_url)("rebuild")
    assert owners(postgres_url) == {name}
    owner(PLAY)


def test_an_owner_who_cannot_be_given_a_table_back_keeps_the_use_of_it(postgres_url):
    name, owner = new_user(postgres_url)
    sql(postgres_url, f'GRANT CREATE ON SCHEMA public TO "{name}"')
    Table.begun(owner.location)
    host_name, host = new_user(postgres_url, WRITING)
    sql(postgres_url, f'ALTER SCHEMA public OWNER TO "{host_name}"; DROP TABLE journal')
    host("rebuild")
    owner(PLAY)


def test_a_user_who_may_not_migrate_is_told_who_can(postgres_url):
    older_ledger(postgres_url)
    _, writer = new_user(postgres_url, WRITING)
    writer("status")
    message = writer.fails("note hello", "storage")
    assert "must be migrated first" in message and "owner" in message and "GRANT" not in message


@pytest.mark.parametrize("lost", [", ".join(metadata.tables), "journal", "stored_snapshots"], ids=lambda s: s[:16])
def test_a_user_who_has_lost_grants_is_told_how_to_get_them_back(postgres_url, lost):
    sample(postgres_url)("rebuild")
    name, writer = new_user(postgres_url, WRITING)
    sql(postgres_url, f'REVOKE ALL ON {lost} FROM "{name}"')
    writer("note hello\nstatus\nlog")
    for line in ("verify", "rebuild"):
        message = writer.fails(line, "storage")
        assert "permission denied for table" in message and "disk" not in message
    sql(postgres_url, message[message.index("GRANT") :])
    writer(PLAY)


def test_a_schema_that_a_user_may_not_use_is_not_called_damaged(postgres_url):
    Table.begun(postgres_url)
    _, writer = new_user(postgres_url, WRITING)
    sql(postgres_url, "REVOKE USAGE ON SCHEMA public FROM PUBLIC")
    message = writer.fails("status", "storage")
    sql(postgres_url, message[message.index("GRANT USAGE ON SCHEMA") :])
    writer(PLAY)
