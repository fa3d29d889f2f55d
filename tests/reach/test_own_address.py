"""An address of the owner's own, behind a real Caddy."""

import re
import socket
import sys
from contextlib import closing, nullcontext
from urllib.parse import urlsplit

import pytest

from tests.app.running import app_site, begin, table_of
from tests.manual import ROOT
from tests.reach.caddy import caddy
from tests.reach.https import SecureLink
from tests.reach.owning import choose, reach_of
from tests.web.serving import Link, answer_on, site_of
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.web import start as serve_start
from vitae_ledger.cli.web.reach.state import fixed_choice

ORIGIN = {"Origin": "https://example.org"}


def recipe(address):
    """The manual's."""
    block = re.search(r"```caddy\n(.*?)```", (ROOT / "docs/reference/hosting.md").read_text("utf-8"), re.DOTALL)[1]
    return re.sub(r"^ {3}", "", block, flags=re.MULTILINE).replace("127.0.0.1:8013", urlsplit(address).netloc)


def test_the_manuals_recipe_lets_players_in_and_not_the_owners_link_until_the_owner_chooses_otherwise(tmp_path):
    with app_site() as start, caddy(tmp_path, recipe(start.players)) as port:
        owner = begin(start)
        assert choose(owner, "own", url=" https://Example.org ")["address"] == "https://example.org/"
        ana = SecureLink("https://example.org", owner.invite("Ana").token, port)
        waiting = ana.wait_for_news()
        assert ana.post("record", ORIGIN, command="spend", values={"name": "Zoe", "points": 1}).json["ok"]
        assert answer_on(waiting).json["head"] == 4
        for token in (owner.token, start.token):
            stolen = SecureLink("https://example.org", token, port)
            assert stolen.get("").status_code == stolen.post("reach", ORIGIN, kind="wifi").status_code == 404
        assert choose(owner, "computer")["url"] == "https://example.org/"
        assert ana.get("api/table").status_code == 503


def test_a_proxy_that_is_pointed_at_the_owners_own_port_gets_no_further(tmp_path):
    with app_site() as start, caddy(tmp_path, recipe(start.server)) as port:
        assert SecureLink("https://example.org", begin(start).token, port).get("").status_code == 404


def test_the_browser_that_serve_opens_stays_on_loopback(table, monkeypatch, capsys):
    opened = []
    monkeypatch.setattr(serve_start, "open_in_a_browser", opened.append)
    monkeypatch.setattr(serve_start, "until_stopped", nullcontext)
    monkeypatch.setattr(serve_start, "serve", lambda site, sharing: None)
    fixed = fixed_choice(None, "https://example.org", False)
    serve_start.run_server(Invocation(table.location), fixed, 0, open_browser=True, new_links=False)
    (url,) = map(urlsplit, opened)
    assert url.hostname == "127.0.0.1" and f"https://example.org{url.path}" in capsys.readouterr().out


def test_a_link_under_a_former_path_has_not_ended(table):
    with site_of(table) as (_, shared):
        assert table_of(Link(f"{shared.server}/before", shared.token))["title"] == "Test"


@pytest.mark.parametrize("url", ["", "example.org", "javascript:alert(1)", "https://a b/", "https://a/" + "b" * 600])
def test_what_is_no_address_changes_nothing(table, url):
    with site_of(table) as (owner, _):
        assert "such as https://" in owner.post("reach", kind="own", url=url).json["message"]
        assert reach_of(owner)["set_by"] == "default"


def test_a_choice_that_would_shut_its_own_page_out_is_refused(table):
    with site_of(table) as (owner, _):
        by_proxy = {"X-Forwarded-For": "203.0.113.7"}
        assert "shut this very page out" in owner.post("reach", by_proxy, kind="wifi").json["message"]
        assert owner.post("reach", by_proxy, kind="own", url="https://example.org").json["ok"]


def test_only_the_owner_chooses_and_only_a_storyteller_is_told(table):
    with site_of(table) as (owner, shared):
        kim, ana = owner.invite("Kim", "storyteller"), owner.invite("Ana")
        assert {link.post("reach", kind="wifi").status_code for link in (kim, ana, shared)} == {403}
        assert (reach_of(kim)["kind"], reach_of(kim)["can_change"]) == ("computer", False)
        for link in (ana, shared):
            answers = [link.get("api/reach"), link.get("api/links"), link.post("link/show", name="Kim")]
            answers += [
                link.post("links/sent"),
                link.post("link/holds", token=kim.token),
                link.post("link/arrival", token=kim.token),
            ]
            assert {answer.status_code for answer in answers} == {403}


def test_the_port_moves_back_and_forth_under_a_page_that_waits(table):
    with site_of(table) as (owner, shared):
        waiting = shared.wait_for_news()
        # Its connection has been taken by the time that a later one is answered.
        reach_of(owner)
        for kind in ("wifi", "computer") * 3:
            assert choose(owner, kind)["kind"] == kind
        assert owner.record("turn")["ok"] and answer_on(waiting).json["ok"]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems let both listen")
def test_if_another_program_has_the_port_on_the_network_the_page_goes_on_as_it_was(table):
    with site_of(table) as (owner, _), closing(socket.create_server(("127.0.0.2", urlsplit(owner.server).port))):
        assert "Another program" in owner.post("reach", kind="wifi").json["message"]
        assert reach_of(owner)["kind"] == "computer"
