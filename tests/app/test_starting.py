"""Starting the app, starting it again, upgrading it while it runs, and quitting."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.app.running import app_process, as_an_older_version, begin, names_in, quit_app, table_of
from tests.required import needs_posix
from tests.table import VITAE, Table
from tests.web.serving import PATIENCE_SECONDS, Link
from vitae_ledger import files
from vitae_ledger.cli.app import folders, start
from vitae_ledger.cli.app.instance import RunOptions
from vitae_ledger.cli.web.transport.site import AppSettings


def owner_of(links):
    return Link.at(links["storyteller_url"])


def run(*words, **options):
    command = [*VITAE, "app", *words]
    return subprocess.run(command, input="", capture_output=True, encoding="utf-8", timeout=120, **options)


def taking(port):
    """Listens there. Under Wine, a killed program's port takes a moment to come free."""
    for _ in range(10 * PATIENCE_SECONDS):
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", port))
        time.sleep(0.1)
    pytest.fail(f"Port {port} is not free")


def backed_up(folder=None):
    """Each backup's title and number of entries."""
    found = (folder or folders.usual_backups()).glob("*.vitae")
    return sorted((one.title, one.entries) for file in found for one in files.backups_in(file))


@pytest.fixture
def browser(monkeypatch):
    """A stand-in, which keeps the page that it is given. Returns that file."""
    needs_posix("Its browser is not chosen by a variable")
    script, page = Path("browser").absolute(), Path("opened.html").absolute()
    fetch = "import sys, pathlib, urllib.request as u\nurl = sys.argv[1]\n"
    fetch += "page = u.build_opener(u.ProxyHandler({})).open(url).read().decode()\n"
    script.write_text(f"#!{sys.executable}\n{fetch}pathlib.Path({str(page)!r}).write_text(url + ' ' + page)\n")
    script.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(script))
    return page


def test_each_chronicle_is_a_file_of_its_own_and_the_last_one_opens_again_from_anywhere():
    with app_process("--port", "0") as (process, links):
        begin(owner_of(links), "Chicago")
        paris = begin(owner_of(links), "Paris")
        file = Path(table_of(paris)["file"])
        assert quit_app(process, paris) == ""
    assert file.parent == folders.chronicles() and Table(file)("status")["title"] == "Paris"
    assert len(names_in(folders.chronicles())) == 2 and backed_up() == [("Chicago", 2), ("Paris", 2)]
    Path("elsewhere").mkdir()
    with app_process(cwd="elsewhere") as (_, again):
        assert again["storyteller_url"] == f"{paris.server}/{paris.token}/"
        assert urlsplit(again["player_url"]).port == urlsplit(links["player_url"]).port
    assert names_in("elsewhere") == []


def test_started_again_it_opens_the_running_ones_page(browser):
    with app_process("--port", "0") as (process, links):
        teller = begin(owner_of(links))
        assert run().returncode == 0 and process.poll() is None
        assert browser.read_text().startswith(f"{teller.server}/{teller.token}/ ")
        browser.unlink()
        assert teller.token in run("--no-browser").stdout and teller.token in run("--json").stdout
        assert not browser.exists()


def test_the_options_of_a_second_start_take_effect_or_are_refused():
    with app_process("--port", "0") as (process, links):
        chicago, _ = (begin(owner_of(links), title) for title in ("Chicago", "Paris"))
        with app_process("--backups", "stick", "--chronicle", "chicago") as (_, again):
            assert owner_of(again).token == chicago.token
        refused = run("--host", "localhost", "--no-browser")
        assert refused.returncode == 1 and "--host" in refused.stderr
        quit_app(process, chicago)
    assert backed_up(Path("stick")) == [("Chicago", 2), ("Paris", 2)]


def test_quit_in_a_terminal_says_that_the_last_backup_failed():
    with app_process("--port", "0", "--backups", "stick") as (_, links):
        Path("stick").rmdir()
        begin(owner_of(links))
        assert "Vitae has quit.\nChicago was not backed up." in run("--quit").stdout


def test_of_several_that_start_at_once_one_runs():
    command = [*VITAE, "app", "--json", "--port", "0"]
    with ExitStack() as stack:
        started = [
            stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            for _ in range(3)
        ]
        for process in started:
            stack.callback(process.kill)
        assert len({process.stdout.readline() for process in started}) == 1
        assert '"was_running": true' in run("--quit", "--json").stdout
        assert [process.wait(PATIENCE_SECONDS) for process in started] == [0, 0, 0]
    assert '"was_running": false' in run("--quit", "--json").stdout


def test_an_older_version_backs_up_and_quits_for_a_newer_and_not_the_other_way_round():
    older = {"env": as_an_older_version()}
    with app_process("--port", "0", "--public-url", "https://example.org/v", **older) as (old, links):
        teller = begin(owner_of(links))
        assert run("--chronicle", "Nowhere", "--no-browser").returncode == 1
        assert table_of(teller)["version"] == "0.0.9"
        with app_process() as (new, upgraded):
            assert old.wait(PATIENCE_SECONDS) == 0 and backed_up() == [("Chicago", 2)]
            assert table_of(teller)["version"] == version("vitae-ledger")
            assert upgraded["player_url"] == links["player_url"]
            assert run("--no-browser", **older).returncode == 0 and new.poll() is None


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_to_it_and_its_workers_backs_up_and_quits(name):
    needs_posix("It has no signals to send")
    with app_process("--port", "0", start_new_session=True) as (process, links):
        teller = begin(owner_of(links))
        assert teller.post("backups").json["ok"] and teller.record("turn")["ok"]
        os.killpg(process.pid, getattr(signal, name))
        assert process.wait(PATIENCE_SECONDS) == 0
    assert backed_up() == [("Chicago", 3)]


def test_after_a_kill_it_starts_again_and_says_so_if_its_port_is_taken():
    with app_process("--port", "0") as (_, links):
        teller = begin(owner_of(links))
    with taking(urlsplit(links["player_url"]).port), app_process() as (process, again):
        assert table_of(Link.at(again["player_url"]))["title"] == "Chicago"
        assert "links have changed" in table_of(teller)["news"]
        assert "links have changed" in " ".join(quit_app(process, teller).split())
    with app_process() as (_, third):
        assert third == again and table_of(teller)["news"] == ""


def test_the_owner_is_told_of_a_change_of_their_own_port_alone():
    assert "players' have not" in start.port_warning(AppSettings(8013, 20_000), RunOptions(), 8013, 20_001)
    assert start.port_warning(AppSettings(8013, 20_000), RunOptions(port=9000), 9000, 20_000) == ""


def test_a_named_ledger_is_served_beside_the_usual_app(table, monkeypatch):
    with app_process("--port", "0") as (_, usual):
        monkeypatch.setenv("VITAE_LEDGER", "chronicle.vitae")
        with app_process("--port", "0") as (process, named):
            assert named != usual and table_of(owner_of(named))["file"] == table.location
            quit_app(process, owner_of(named))
    assert backed_up() == [("Test", 1)] and names_in(folders.chronicles()) == []


def test_a_failure_to_start_is_shown_in_the_browser_and_logged(browser):
    Path("<b>.vitae").write_text("A shopping list")
    assert run("--ledger", "<b>.vitae").returncode == 4
    assert "<b>.vitae is not a Vitae ledger" in folders.log_file().read_text()
    assert "&lt;b&gt;.vitae is not a Vitae ledger" in browser.read_text()


@pytest.mark.parametrize(
    ("line", "kind", "cause"),
    [
        ("app --ledger no/such.vitae", "storage", "no such folder"),
        ("app --backups chronicle.vitae/inside", "storage", "cannot be written"),
        ("app --backups ''", "usage", "Name a folder"),
        ("app --chronicle Nowhere", "refused", "Nowhere"),
        ("app --public-url nonsense", "usage", "--public-url"),
        ("app --quit --port 1", "usage", "--quit"),
        ("app --seat Ana", "usage", "--seat"),
    ],
)
def test_a_bad_option_is_named(table, line, kind, cause):
    assert cause in table.fails(line, kind)
