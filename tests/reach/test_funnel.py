"""The internet, through a stand-in for Tailscale."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from tests.app.running import app_process, app_site, begin, quit_app, table_of
from tests.browser import serving
from tests.reach.owning import choose, once, reach_of, to_send_again
from tests.reach.tailscale_daemon import AUTH_URL, ENABLE_URL
from tests.required import needs_posix
from tests.table import VITAE
from tests.web.serving import PATIENCE_SECONDS, Link, answer_on, site_of
from vitae_ledger.cli.app import folders
from vitae_ledger.cli.web import show_links
from vitae_ledger.cli.web.reach import funnel

# Each state of Tailscale that needs its user, with some of its words, and its link.
TROUBLES = [
    ({"backend": "NeedsLogin", "auth_url": AUTH_URL}, "Logged out.", AUTH_URL),
    ({"backend": "NeedsMachineAuth"}, "not yet approved", ""),
    ({"backend": "Stopped"}, "Tailscale is stopped.", ""),
    ({"daemon": False}, "failed to connect to local", ""),
    ({"permitted": False}, "sudo tailscale set --operator", ""),
    ({"served": (443,)}, "listener already exists for port 443", ""),
    ({"funnel": "exits"}, "Funnel is not enabled", ENABLE_URL),
    ({"funnel": "fails"}, "Funnel not available", ""),
]
WELL = {"backend": "Running", "auth_url": "", "daemon": True, "permitted": True, "served": (), "funnel": "enabled"}


def once_it(owner, state):
    return once(owner, lambda reach: reach["funnel"]["state"] == state)


@pytest.mark.parametrize(("trouble", "words", "link"), [*TROUBLES, ({"funnel": "waits"}, "not enabled", ENABLE_URL)])
def test_the_owner_gets_tailscales_own_words_and_it_shares_once_they_are_met(table, tailscale, trouble, words, link):
    tailscale.set(warning=True, **trouble)
    with site_of(table) as (owner, _):
        choose(owner, "internet")
        reach = once_it(owner, "needs you")
        assert not reach["works"] and not reach["address"].startswith("https:")
        assert words in reach["funnel"]["words"] and "Warning" not in reach["funnel"]["words"]
        assert not link or reach["funnel"]["link"] == link
        assert "funnel" not in reach_of(owner.invite("Kim", "storyteller"))
        tailscale.set(**WELL)
        assert once_it(owner, "shares")["address"] == f"https://{tailscale.name}/"
        assert tailscale.shared == {443: urlsplit(owner.server).port}
    tailscale.wait_until_sharing(False)
    assert all(call.be_cli for call in tailscale.calls)


def test_it_is_found_once_it_is_installed(table, tailscale, monkeypatch):
    monkeypatch.setenv("PATH", str(tailscale.bin))
    monkeypatch.setattr(funnel, "_USUAL_PLACES", dict.fromkeys(("linux", "darwin", "win32"), "nowhere"))
    tailscale.uninstall()
    with site_of(table) as (owner, _):
        choose(owner, "internet")
        assert once_it(owner, "not installed")["funnel"]["link"] == "https://tailscale.com/download"
        tailscale.install()
        assert once_it(owner, "shares")["works"]


@pytest.mark.parametrize("trouble", [{"backend": "Stopped"}, {"daemon": False}, {"online": False}])
def test_it_says_shared_only_while_it_is_and_asks_for_no_links_to_be_sent_meanwhile(table, tailscale, trouble):
    with site_of(table) as (owner, _):
        choose(owner, "internet")
        once_it(owner, "shares")
        owner.invite("Ana")
        tailscale.set(**trouble)
        assert not once_it(owner, "needs you")["works"]
        assert owner.post("link/show", name="Ana").json["ok"] and to_send_again(owner) == []
        tailscale.set(online=True, **WELL)
        once_it(owner, "shares")
        assert tailscale.is_sharing and to_send_again(owner) == []
        assert choose(owner, "computer")["funnel"] is None
        tailscale.wait_until_sharing(False)


def test_a_slow_answer_from_tailscale_leaves_the_funnel_running(table, tailscale, monkeypatch):
    with site_of(table) as (owner, _):
        choose(owner, "internet")
        once_it(owner, "shares")
        with monkeypatch.context() as patch:
            patch.setattr(funnel, "_status", lambda program: None)
            assert once_it(owner, "needs you")["funnel"]["words"] == "Tailscale does not answer."
        once_it(owner, "shares")
    assert sum("funnel" in call.arguments for call in tailscale.calls) == 1


def test_the_sharing_stops_even_where_that_cannot_be_remembered(tailscale):
    with app_site() as owner:
        choose(owner, "internet")
        tailscale.wait_until_sharing()
        shutil.rmtree(folders.runs())
        folders.runs().touch()
        assert "starts as before" in owner.post("reach", kind="computer").json["warning"]
        tailscale.wait_until_sharing(False)


def test_while_tailscale_is_starting_nothing_is_called_shared(table, tailscale):
    tailscale.set(backend="Starting")
    with site_of(table) as (owner, _):
        choose(owner, "internet")
        assert once(owner, lambda reach: reach["funnel"]["state"] != "starting")["works"] is False


def test_players_come_through_it_and_the_owners_link_does_not(install_tailscale):
    tailscale = install_tailscale()
    with app_site() as start:
        owner = begin(start)
        choose(owner, "internet")
        address, ana = once_it(owner, "shares")["address"], owner.invite("Ana")
        origin = {"Origin": address.rstrip("/")}
        for tailnet in (False, True):
            far = tailscale.link(f"{address}{ana.token}/", tailnet)
            waiting = far.wait_for_news()
            assert far.post("record", origin, command="spend", values={"name": "Zoe", "points": 1}).json["ok"]
            assert answer_on(waiting).json["head"] == table_of(owner)["head"]
            for token in (owner.token, start.token):
                stolen = tailscale.link(f"{address}{token}/", tailnet)
                assert stolen.get("").status_code == stolen.post("quit", origin).status_code == 404
        assert owner.post("link/arrival", token=ana.token).json["whence"] == "elsewhere"


def test_share_prints_its_links_once_the_funnel_is_up_and_fixes_the_reach(table, tailscale):
    with serving(table, 0, "--share") as (_, links):
        (port,) = tailscale.shared.values()
        assert all(links[key].startswith(f"https://{tailscale.name}/") for key in ("storyteller_url", "player_url"))
        owner = Link(f"http://127.0.0.1:{port}", Link.at(links["storyteller_url"]).token)
        assert owner.post("reach", kind="computer").status_code == 422 and tailscale.is_sharing


@pytest.mark.parametrize(("trouble", "words", "link"), TROUBLES)
def test_share_exits_with_the_cause(table, tailscale, trouble, words, link):
    tailscale.set(**trouble)
    done = table.process("serve", "--port", "0", "--share")
    assert (done.returncode, done.stdout) == (1, "")
    assert words in " ".join(done.stderr.split()) and link in done.stderr


def test_share_shows_the_link_while_tailscale_waits_and_goes_on_once_it_is_followed(table, tailscale):
    tailscale.set(funnel="waits")
    command = [*VITAE, "serve", "--port", "0", "--share", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            assert any(ENABLE_URL in line for line in process.stderr)
            tailscale.set(funnel="enabled")
            assert tailscale.name in json.loads(process.stdout.readline())["player_url"]
        finally:
            process.kill()


def test_with_nobody_at_a_terminal_share_does_not_wait_for_ever(table, tailscale, monkeypatch):
    monkeypatch.setattr(show_links, "SHARE_PATIENCE_SECONDS", 0)
    tailscale.set(funnel="waits")
    assert "Nothing is shared" in table.text("serve --port 0 --share")


def test_share_takes_no_address(table):
    assert "--public-url" in table.fails("serve --share --public-url https://example.org", "usage")


@contextmanager
def sharing_app(tailscale, **options):
    with app_process("--port", "0", **options) as (process, links):
        owner = Link.at(links["storyteller_url"])
        choose(owner, "internet")
        tailscale.wait_until_sharing()
        yield process, owner


def test_no_funnel_outlives_quit_and_the_next_start_shares_again(tailscale):
    with sharing_app(tailscale) as (process, owner):
        assert quit_app(process, owner) == ""
        tailscale.wait_until_sharing(False)
    with app_process() as (_, links):
        assert once_it(Link.at(links["storyteller_url"]), "shares")["set_by"] == "owner"


def test_no_funnel_outlives_a_kill(tailscale):
    with sharing_app(tailscale) as (process, _):
        process.kill()
        tailscale.wait_until_sharing(False)


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP", "SIGKILL"])
def test_no_funnel_outlives_a_signal_to_the_whole_group(tailscale, name):
    needs_posix("It has no signals to send")
    with sharing_app(tailscale, start_new_session=True) as (process, _):
        os.killpg(process.pid, getattr(signal, name))
        process.wait(PATIENCE_SECONDS)
        tailscale.wait_until_sharing(False)
