"""Showing a link again, and knowing which to send again."""

import stat
from pathlib import Path

from tests.app.running import app_site, begin, downloaded, restore
from tests.browser import serving
from tests.postgres import free_port
from tests.reach.owning import choose, to_send_again
from tests.required import needs_posix
from tests.web.serving import Link, site_of
from vitae_ledger import Ledger

HERE, THERE = "https://example.org/", "https://example.net/vitae/"


def shown_again(storyteller, name):
    return storyteller.post("link/show", name=name).json.get("token")


def test_a_link_is_shown_again_after_a_restart_for_as_long_as_it_holds(table):
    with site_of(table) as (owner, _):
        ana = owner.invite("Ána")
    with site_of(table) as (owner, shared):
        kim = owner.invite("Kim", "storyteller")
        assert shown_again(owner, "Ána") == shown_again(kim, "ána") == ana.token
        assert shown_again(kim, "") == shared.token
        assert Link(owner.server, ana.token).get("").status_code == 200
        assert owner.invite("Ána", None).token == shown_again(owner, "Ána") != ana.token
        table("unseat Ána\nseat Ána")
        assert shown_again(owner, "Ána") is None


def test_they_are_kept_for_the_user_alone_and_in_no_ledger_or_backup(table):
    needs_posix("Windows has no such permissions")
    with site_of(table) as (owner, _):
        token = owner.invite("Ana").token
        assert token.encode() not in downloaded(owner) + Path(table.location).read_bytes()
    (kept,) = (file for file in Path(".config").rglob("*.json") if token in file.read_text())
    assert [stat.S_IMODE(path.stat().st_mode) for path in (kept, kept.parent)] == [0o600, 0o700]


def test_the_terminal_prints_a_whole_address_once_one_is_known_and_the_page_shows_that_link(table):
    table("seat Ana")
    assert table("link Ana")["url"] is None
    with site_of(table, public_url=THERE):
        pass
    made = table("link Ana")
    assert made["url"] == THERE + made["path"][1:]
    Path("what-if.txt").write_text("link Ana")
    assert table.process("run", "what-if.txt", "--dry-run").returncode == 0
    with site_of(table) as (owner, _):
        assert f"/{shown_again(owner, 'Ana')}/" == made["path"]
    said = table.text("link Ana")
    assert f"  {owner.server}/" in said and "on this computer only" in said


def test_a_link_is_given_even_where_it_cannot_be_kept(table):
    needs_posix("Windows keeps settings elsewhere")
    table("seat Ana")
    Path(".config").touch()
    token = table("link Ana")["path"].strip("/")
    with Ledger(table.location) as ledger:
        assert ledger.chronicle().seat_of_link(token) == "Ana"


def test_after_a_change_of_address_each_is_listed_until_it_is_shown_or_replaced(table):
    table("seat Ben\nseat Cy")
    with Ledger(table.location) as ledger:
        ledger.chronicle().link("Ben")
    with site_of(table) as (owner, _):
        choose(owner, "own", url=HERE)
        owner.invite("Ana")
        assert shown_again(owner, "") and to_send_again(owner) == []
    with site_of(table) as (owner, _):
        assert to_send_again(owner) == []
        choose(owner, "own", url=THERE)
        assert sorted(to_send_again(owner)) == ["", "Ana", "Ben"]
        assert shown_again(owner, "Ana") and shown_again(owner, "") and not shown_again(owner, "Ben")
        assert to_send_again(owner) == ["Ben"]
        owner.invite("Ben", None)
        assert to_send_again(owner) == []
        choose(owner, "own", url=HERE)
        assert len(to_send_again(owner)) == 3
        assert owner.post("links/sent").json["ok"] and to_send_again(owner) == []


def test_a_shared_link_that_was_never_given_out_is_not_listed(table):
    with site_of(table) as (owner, _):
        choose(owner, "own", url=HERE)
        assert shown_again(owner, "")
        choose(owner, "own", url=THERE)
        owner = Link(owner.server, owner.post("new-links").json["token"])
        assert to_send_again(owner) == []


def test_serve_says_when_the_printed_link_has_another_address_than_before(table):
    for url, listed in ((HERE, []), (HERE, []), (THERE, [""])):
        with serving(table, port := free_port(), "--public-url", url) as (_, links):
            owner = Link(f"http://127.0.0.1:{port}", Link.at(links["storyteller_url"]).token)
            assert to_send_again(owner) == listed


def test_only_the_owner_is_shown_another_storytellers_link(table):
    with site_of(table) as (owner, _):
        kim, lee = (owner.invite(name, "storyteller") for name in ("Kim", "Lee"))
        assert [shown_again(link, "Kim") for link in (owner, kim, lee)] == [kim.token, kim.token, None]


def test_a_damaged_file_costs_only_what_it_held(table):
    with site_of(table) as (owner, shared):
        owner.invite("Ana")
        (file,) = Path().rglob("*.given.json")
        file.write_text("{")
        assert (shown_again(owner, "Ana"), shown_again(owner, "")) == (None, shared.token)
        assert owner.invite("Ana", None).token == shown_again(owner, "Ana")


def test_a_restore_keeps_the_present_links_to_be_shown():
    with app_site() as start:
        owner = begin(start)
        owner.invite("Ana")
        backup, present = downloaded(owner), owner.invite("Ana", None)
        restore(start, backup)
        assert shown_again(owner, "Ana") == present.token
