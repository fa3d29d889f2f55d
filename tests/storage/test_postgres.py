"""What is peculiar to a server."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.postgres import PASSWORD, free_port, new_database, new_server
from tests.required import missing
from tests.storage.ledgers import ENTRIES, sample, sql, wait_until_left_alone
from tests.table import Table
from vitae_ledger import Add, Ledger, Note, StorageError
from vitae_ledger.ledger.store.event_store import Store

OURS = "FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'vitae'"


def test_one_database_keeps_many_chronicles_apart(postgres_url):
    table = Table(postgres_url)
    for n in range(1, 5):
        table(f"init City{n}\nadd Lucian --chronicle City{n}\ndamage lucian {n} lethal --chronicle City{n}")
    assert "--chronicle" in table.fails("status", "usage")
    table("undo 3 --chronicle City4\nrebuild --chronicle City2")
    for n, wounds in enumerate([1, 2, 3, 0], 1):
        assert table.character(f"--chronicle City{n}")["track"].count("X") == wounds
        table(f"verify --chronicle City{n}")


@pytest.mark.parametrize("encoding", ["UTF8", "LATIN1", "SQL_ASCII"])
def test_any_text_is_kept_as_it_is_whatever_the_databases_encoding(postgres_server, encoding):
    odd = "N\0L %s %(x)s '\"\\ {a,b} ? 夜 \U0001f9db"
    with new_database(postgres_server, f"TEMPLATE template0 ENCODING {encoding}") as url, Ledger(url) as ledger:
        ledger.begin(odd, author=odd)
        table = Table(url)
        for words in (["add", odd], ["condition", odd, odd], ["torpor", odd], ["session", odd], ["dispute", "3", odd]):
            table([*words, "--note", odd])
        table("rebuild\nverify\nreplay\nlog --disputed")
        assert table(["countdown", odd])["characters"][0]["name"] == odd
        assert len(table(["log", odd])["entries"]) >= 3
        assert ledger.titles == [odd]


@pytest.mark.parametrize("name", ["customers", "journal", "alembic_version", "stored_events"])
def test_another_programs_database_is_left_untouched(postgres_url, name):
    sql(postgres_url, f"CREATE TABLE {name} (id integer)")
    for line in ("status", "init Test", "demo"):
        assert "another program" in Table(postgres_url).fails(line, "storage")
    assert sql(postgres_url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [(name,)]


def test_a_user_who_may_only_read_can_read(postgres_url):
    Table.begun(postgres_url)("add Lucian")
    player = f"player_{os.urandom(4).hex()}"
    sql(postgres_url, f"CREATE ROLE {player} LOGIN PASSWORD '{PASSWORD}'")
    sql(postgres_url, f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {player}")
    table = Table(postgres_url.replace("//vitae:", f"//{player}:"))
    assert table.character("lucian")["name"] == "Lucian"
    table("verify\nlog\nexport out.jsonl")
    assert "permission denied" in table.fails("note hello", "storage")


def test_a_wrong_database_or_password_is_named_and_no_password_is_printed(postgres_url):
    for url, cause in [
        (f"{postgres_url}_not", "does not exist"),
        (postgres_url.replace(PASSWORD, f"{PASSWORD}-not"), "password authentication failed"),
        (f"{postgres_url}?password={PASSWORD}-not", "password authentication failed"),
        (f"{postgres_url}?sslmode=sometimes", "sslmode"),
    ]:
        for line in ("status", "init Test"):
            message = Table(url).fails(line, "storage")
            assert cause in message
            assert PASSWORD not in message


def test_a_mistyped_url_does_not_give_its_password_away(postgres_url):
    start, _, place = postgres_url.partition("@")
    for url in [
        f"postgresql://{place.partition('/')[0]}:{PASSWORD}",
        f"{start}@x@{place}",
        f"{start}/x@{place}",
        f"{start}%zz@{place}",
        f"{postgres_url}?pasword={PASSWORD}",
        postgres_url.replace("://", ":/"),
        postgres_url.replace("://", ":"),
        postgres_url.replace("postgresql", "mysql"),
        f"dbname=vitae password={PASSWORD}",
    ]:
        assert PASSWORD not in Table(url).fails("init Test", "usage")
    assert PASSWORD not in Table(postgres_url).text(["status", postgres_url, postgres_url])
    assert list(Path().iterdir()) == []


@pytest.mark.slow
def test_commands_end_with_no_warning_and_print_no_password(postgres_url):
    table, strict = Table(postgres_url), os.environ | {"PYTHONDEVMODE": "1"}
    for line in ("demo", "--json status", "rebuild"):
        done = table.process(*line.split(), env=strict)
        assert (done.returncode, done.stderr) == (0, "")
        assert PASSWORD not in done.stdout
    assert PASSWORD not in table.text("init Other")


def drop_connections(url):
    sql(url, f"SELECT pg_terminate_backend(pid) {OURS}")
    wait_until_left_alone(url)


def test_an_open_ledger_goes_on_after_its_connections_are_dropped(postgres_url):
    sample(postgres_url)
    with Ledger(postgres_url) as ledger:
        chronicle = ledger.chronicle()
        for work in (chronicle.status, lambda: chronicle.record(Add("Marguerite")), chronicle.log, chronicle.verify):
            work()
            drop_connections(postgres_url)
        assert len(chronicle.status().characters) == 2
    assert sql(postgres_url, "SELECT position FROM positions") == [(ENTRIES + 1,)]
    wait_until_left_alone(postgres_url)


@pytest.mark.parametrize("committed", [False, True], ids=["before the commit", "after the commit"])
def test_an_entry_lands_once_when_its_connection_is_lost(postgres_url, monkeypatch, committed):
    table, save = Table.begun(postgres_url), Store.append

    def save_over_a_bad_line(store, *rows):
        if committed:
            save(store, *rows)
        drop_connections(postgres_url)
        return save(store, *rows)

    monkeypatch.setattr(Store, "append", save_over_a_bad_line)
    assert table("note once")["entry"] == table("verify")["entries"] == 2


def certificate(path):
    if not shutil.which("openssl"):
        missing("openssl is not installed")
    options = "req -x509 -nodes -newkey rsa:2048 -days 2 -subj /CN=127.0.0.1"
    subprocess.run(
        ["openssl", *options.split(), "-keyout", f"{path}.key", "-out", path], check=True, capture_output=True
    )


@pytest.fixture(scope="module")
def own_server():
    """One that can be stopped, and that also listens on the loopback address: a Unix socket has no TLS."""
    with new_server() as server:
        port = free_port()
        server.certificate = server.folder / "certificate"
        certificate(server.certificate)
        server.hand_over(f"{server.certificate}.key")
        server.configure(listen_addresses="127.0.0.1", port=port, ssl="on")
        server.configure(ssl_cert_file=server.certificate, ssl_key_file=f"{server.certificate}.key")
        server.url = f"postgresql://vitae:{PASSWORD}@127.0.0.1:{port}"
        server.start()
        yield server


@pytest.mark.parametrize(("mode", "encrypted"), [("disable", False), ("verify-full", True)])
def test_every_connection_honours_sslmode(own_server, monkeypatch, mode, encrypted):
    with new_database(own_server.url) as url, monkeypatch.context() as patch:
        # A connection that dropped the URL's mode would follow this.
        patch.setenv("PGSSLMODE", "require" if mode == "disable" else "disable")
        with Ledger(f"{url}?sslmode={mode}&sslrootcert={own_server.certificate}") as ledger:
            ledger.begin("Test")
            ledger.chronicle().status()
            with ledger._storage.database.right_of_way():
                found = sql(url, f"SELECT ssl FROM pg_stat_ssl WHERE pid IN (SELECT pid {OURS})")
    assert len(found) >= 2
    assert set(found) == {(encrypted,)}


def test_a_server_with_the_wrong_certificate_is_refused(own_server):
    certificate("another")
    table = Table(f"{own_server.url}/postgres?sslmode=verify-full&sslrootcert=another")
    assert "certificate verify failed" in table.fails("init Test", "storage")


def test_a_stopped_server_is_an_error_and_an_open_ledger_goes_on_once_it_is_back(own_server):
    with new_database(own_server.url) as url, Ledger(url) as ledger:
        Table.begun(url)
        chronicle = ledger.chronicle()
        chronicle.status()
        own_server.stop()
        try:
            assert "Connection refused" in Table(url).fails("status", "storage")
            for work in (chronicle.status, lambda: chronicle.record(Note("lost"))):
                with pytest.raises(StorageError, match="Connection refused"):
                    work()
        finally:
            own_server.start()
        assert chronicle.record(Note("kept")).entry == 2
        assert len(chronicle.log()) == 2
