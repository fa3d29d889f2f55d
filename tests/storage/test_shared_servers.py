"""PostgreSQL as hosts offer it: behind PgBouncer, and in a database that others use too."""

import os
import threading
from contextlib import closing
from urllib.parse import quote

import pytest

from tests.benchmarks import round_trips
from tests.postgres import PASSWORD, pgbouncer
from tests.released import released_export
from tests.storage.ledgers import ENTRIES, older_sample, sample, sample_seal, sql
from tests.table import Table
from vitae_ledger import Ledger, Note
from vitae_ledger.ledger.store.location import locate

PLAY = "damage lucian 1 lethal\nundo 3 --yes\nstatus\nlog\nstatus --at 300\nrebuild\nverify\nexport out.jsonl"


def with_options(url, options):
    return f"{url}?options={quote(options, safe='')}"


def schemas_with(url, table):
    return sorted(name for (name,) in sql(url, "SELECT schemaname FROM pg_tables WHERE tablename = ?", table))


@pytest.fixture(params=["session", "transaction"])
def pooled_url(request, postgres_server, postgres_url):
    with pgbouncer(postgres_server, request.param) as pooler:
        yield postgres_url.replace(postgres_server, pooler)


def test_a_ledger_in_its_own_schema_works_through_pgbouncer(pooled_url, postgres_url):
    sql(postgres_url, "CREATE TABLE journal (id integer)")
    url = with_options(pooled_url, "-c search_path=vitae")
    sample(url)(PLAY)
    with Ledger(url) as ledger:
        # Past the number of uses at which the driver would prepare a statement.
        for n in range(8):
            ledger.chronicle().record(Note("again"))
            assert ledger.chronicle().log(limit=1)[0].entry == ENTRIES + 3 + n
    assert schemas_with(postgres_url, "stored_events") == ["vitae"]
    assert sql(postgres_url, "SELECT * FROM public.journal") == []


@pytest.mark.parametrize(("servers", "ours"), [("off", "on"), ("remote_apply", "remote_apply")])
def test_every_commit_waits_for_the_disk_and_for_all_that_the_server_would(pooled_url, postgres_url, servers, ours):
    sql(postgres_url, f"ALTER DATABASE {postgres_url.rpartition('/')[2]} SET synchronous_commit = {servers}")
    table = Table.begun(pooled_url)
    sql(
        postgres_url,
        "CREATE TABLE commits (setting text);"
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql"
        " AS $$ BEGIN INSERT INTO commits VALUES (current_setting('synchronous_commit')); RETURN NULL; END $$;"
        "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON stored_events INITIALLY DEFERRED"
        " FOR EACH ROW EXECUTE FUNCTION note()",
    )
    # Each has its own way to the server: one entry, and a restore of many.
    table(["note", "one"])
    table(["restore", str(released_export())])
    assert sql(postgres_url, "SHOW synchronous_commit") == [(servers,)]
    assert sql(postgres_url, "SELECT DISTINCT setting FROM commits") == [(ours,)]


def test_a_ledger_opens_on_a_server_with_no_xml(postgres_url):
    """A server that was built without libxml has these functions, but they fail."""
    sql(postgres_url, "UPDATE pg_proc SET proname = proname || '_is_missing' WHERE proname ~ '_to_xml|^xpath'")
    sample(postgres_url)(PLAY)


def test_the_right_of_way_holds_and_ends_through_pgbouncer(pooled_url):
    table = Table.begun(pooled_url)

    def record():
        with Ledger(pooled_url) as ledger:
            ledger.chronicle().record(Note("after"))

    writer = threading.Thread(target=record)
    with closing(locate(pooled_url)) as database, database.right_of_way():
        writer.start()
        writer.join(0.5)
        assert table("verify")["entries"] == 1
    writer.join()
    assert table("verify")["entries"] == 2


@pytest.mark.parametrize(
    ("options", "schema"),
    [
        ("-csearch_path=Mine", "mine"),
        ("--search-path=mine,public", "mine"),
        ('-c search_path=other -c work_mem=2MB -c search_path="$user",\\ "My\\ ""Own"""', 'My "Own"'),
    ],
)
@pytest.mark.parametrize("given_in", ["the URL", "PGOPTIONS"])
def test_a_new_ledger_goes_in_the_first_schema_of_the_search_path(postgres_url, monkeypatch, options, schema, given_in):
    with monkeypatch.context() as patch:
        patch.setenv("PGOPTIONS", options if given_in == "PGOPTIONS" else "-c search_path=overruled")
        table = Table(postgres_url if given_in == "PGOPTIONS" else with_options(postgres_url, options))
        assert "no chronicle" in table.fails("status", "storage")
        table("init Test\nadd Lucian\nstatus\nverify")
    assert sql(postgres_url, "SELECT DISTINCT schemaname FROM pg_stat_user_tables") == [(schema,)]


def test_other_options_reach_the_server(postgres_url, monkeypatch):
    table = Table.begun(postgres_url)
    with monkeypatch.context() as patch:
        patch.setenv("PGOPTIONS", "-c default_transaction_read_only=on")
        assert "read-only transaction" in table.fails("note hello", "storage")
        table("status")


def test_ledgers_in_two_schemas_are_migrated_backed_up_and_played_apart(postgres_url):
    public = Table.begun(postgres_url)
    own = older_sample(with_options(postgres_url, "-c search_path=own"))
    own(f"{PLAY}\nverify --seal {sample_seal()}")
    assert schemas_with(postgres_url, "stored_events_schema_0001") == ["own"]
    assert (public("verify")["entries"], own("verify")["entries"]) == (1, ENTRIES + 2)


def test_a_ledger_in_public_still_opens_whatever_the_roles_own_search_path(postgres_url):
    table = Table.begun(postgres_url)
    sql(postgres_url, "CREATE SCHEMA vitae")
    table("note beside-the-users-schema")
    sql(postgres_url, f"ALTER DATABASE {postgres_url.rpartition('/')[2]} SET search_path = vitae")
    assert table("note off-the-path\nstatus\nverify")["entries"] == 3


def test_a_user_with_only_a_schema_of_their_own_gets_a_ledger_there(postgres_url):
    Table.begun(postgres_url)
    user = f"tenant_{os.urandom(4).hex()}"
    sql(postgres_url, f"CREATE ROLE {user} LOGIN PASSWORD '{PASSWORD}'")
    sql(postgres_url, f"CREATE SCHEMA {user} AUTHORIZATION {user}")
    Table(postgres_url.replace("//vitae:", f"//{user}:"))("init Theirs\nstatus\nverify")
    assert schemas_with(postgres_url, "stored_events") == ["public", user]


@pytest.mark.slow
def test_commands_keep_within_their_round_trips():
    counts = {line: len(trips) for line, trips in round_trips.measure()}
    assert {line: count for line, count in counts.items() if count > round_trips.TARGETS[line]} == {}


def test_an_entry_is_no_part_of_a_transaction_on_the_lent_connection(postgres_url):
    table = Table.begun(postgres_url)
    with Ledger(postgres_url) as ledger:
        chronicle = ledger.chronicle()
        with closing(ledger._storage.database.lend()) as lent:
            lent.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
            table("note theirs")
            assert chronicle.record(Note("ours")).entry == 3
    assert table("verify")["entries"] == 3
