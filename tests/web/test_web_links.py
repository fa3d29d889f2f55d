"""The two printed links: how long they last, where they are kept, and what address they carry."""

import asyncio
import socket
import stat
from pathlib import Path
from urllib.parse import urlsplit

from tests.browser import serving
from tests.required import needs_posix
from tests.table import Table
from tests.web.serving import Link, site_of


def printed(table, *more):
    with serving(table, 0, *more) as (_, links):
        return [urlsplit(links[key]).path.strip("/") for key in ("storyteller_url", "player_url")]


def test_the_links_outlive_a_restart_until_new_ones_are_asked_for(table):
    first = printed(table)
    assert printed(table) == first
    new = printed(table, "--new-links")
    assert printed(table) == new
    assert len({*first, *new, *printed(Table.begun("other.vitae"))}) == 6


def test_they_are_kept_for_the_user_alone_and_not_in_the_ledger(table):
    needs_posix("Windows has no such permissions")
    token, _ = printed(table)
    (kept,) = Path(".config/vitae/links").glob(f"{'?' * 32}.json")
    assert token in kept.read_text() and token.encode() not in Path(table.location).read_bytes()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (kept, kept.parent)] == [0o600, 0o700]
    kept.write_text("{")
    assert kept.name in table.fails("serve --port 0", "storage")


def test_a_settings_folder_that_cannot_be_written_is_named(table):
    needs_posix("Windows keeps settings elsewhere")
    Path(".config").touch()
    assert ".config" in table.fails("serve --port 0", "storage")


def test_the_button_ends_both_links_and_no_personal_one(table):
    with site_of(table) as (storyteller, shared):
        kim = storyteller.invite("Kim", "storyteller")
        assert kim.post("new-links").status_code == 403
        new = Link(shared.server, storyteller.post("new-links").json["token"])
        assert [link.get("").status_code for link in (storyteller, shared, new, kim)] == [404, 404, 200, 200]
        assert shared.get("").text == Link(shared.server, "0" * 32).get("").text
    with site_of(table) as (storyteller, _):
        assert storyteller.token == new.token


def test_the_first_chronicle_keeps_the_links_of_the_start_page():
    table = Table("new.vitae")
    with site_of(table, title=None) as links:
        assert links[0].post("start/begin", title="Test").json["token"] == links[0].token
    with site_of(table) as again:
        assert [link.token for link in again] == [link.token for link in links]


def test_among_several_chronicles_the_printed_links_lead_to_the_chosen_ones_own(table):
    with site_of(table) as (storyteller, shared):
        storyteller.post("start/begin", title="Other")
    with site_of(table, title=None) as links:
        assert Link(links[0].server, shared.token).get("api/table").json["title"] == "Test"
        for title in ("Test", "Other"):
            links[0].post("start/open", title=title)
        assert [link.get("").headers["Location"] for link in links] == [
            f"../{storyteller.token}/",
            f"../{shared.token}/",
        ]


def test_the_storyteller_chooses_a_signature_which_lasts(table):
    def signed(link):
        return table(f"show {link.record('turn')['outcome']['entry']}")["author"]

    with site_of(table, author=None) as (storyteller, _):
        assert signed(storyteller) == "Storyteller"
        assert storyteller.post("signature", name=" ").json["error"] == "usage"
        storyteller.post("signature", name="Morgan")
        assert signed(storyteller) == "Morgan"
    with site_of(table, author=None) as (storyteller, _):
        assert signed(storyteller) == "Morgan"


def test_a_failed_accept_does_not_stop_the_server_from_admitting(table, monkeypatch):
    failures = [ConnectionAbortedError(), OSError(64, "The specified network name is no longer available")]
    loop = type(probe := asyncio.new_event_loop())
    probe.close()
    accept = loop.sock_accept

    async def failing_at_first(self, listener: socket.socket):
        if failures:
            raise failures.pop()
        return await accept(self, listener)

    monkeypatch.setattr(loop, "sock_accept", failing_at_first)
    with site_of(table) as (storyteller, _):
        assert storyteller.get("api/head").json["ok"] and not failures
