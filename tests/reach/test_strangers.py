"""Visitors with no link, who come from the players' own address."""

import socket
from contextlib import ExitStack, closing, suppress
from urllib.parse import urlsplit

import pytest

from tests import browser
from tests.app.running import table_of
from tests.required import needs_posix
from tests.table import VITAE
from tests.web.serving import PATIENCE_SECONDS, Link, answer_on, site_of
from vitae_ledger.cli.web.connections import allow_many_connections
from vitae_ledger.cli.web.transport import limits

# Nothing at all, half a request's head, and half a body under a wrong link.
BEGINNINGS = (
    b"",
    b"GET / HTTP/1.1\r\nHost: x\r\nX-Slow: ",
    b"POST /" + b"0" * 32 + b"/api/record HTTP/1.1\r\nHost: x\r\nContent-Length: 9000\r\n\r\n{",
)


def stranger(link, beginning):
    connection = socket.create_connection(("127.0.0.1", urlsplit(link.server).port), PATIENCE_SECONDS)
    connection.sendall(beginning)
    return connection


def last_words(connection):
    """What the server sends until it drops the connection. One that stays open fails with a timeout."""
    words = b""
    with suppress(ConnectionError):
        while more := connection.recv(4096):
            words += more
    return words


@pytest.mark.parametrize("open_files", [None, 256])
def test_players_play_on_and_a_new_one_gets_in_past_a_thousand_strangers(table, monkeypatch, open_files):
    allow_many_connections()
    if open_files:
        needs_posix("It has no such limit")
        monkeypatch.setattr(browser, "VITAE", ["/bin/sh", "-c", f'ulimit -n {open_files}; exec "$@"', "sh", *VITAE])
    table("add Zoe --player Ana --generation 8")
    with browser.serving(table) as (_, links), ExitStack() as held:
        owner = Link.at(links["storyteller_url"])
        ana, strangers = owner.invite("Ana"), []
        waiting = ana.wait_for_news()
        for _ in range(5):
            strangers += [held.enter_context(stranger(owner, BEGINNINGS[number % 3])) for number in range(200)]
            assert ana.record("spend", {"name": "Zoe", "points": 1})["ok"]
        assert answer_on(waiting).json["ok"]
        assert table_of(owner.invite("Ben"))["characters"][0]["blood"] == 10


@pytest.mark.parametrize("beginning", BEGINNINGS)
def test_a_stranger_is_dropped_in_time_and_a_player_is_not(table, monkeypatch, beginning):
    with site_of(table) as (_, shared), closing(shared.begin("GET", "/api/head")) as player:
        player.getresponse().read()
        monkeypatch.setattr(limits, "LINK_PATIENCE_SECONDS", 0.05)
        with stranger(shared, beginning) as connection:
            assert last_words(connection)[:12] in (b"", b"HTTP/1.1 404")
        player.request("GET", f"/{shared.token}/api/head")
        assert player.getresponse().status == 200


def test_when_there_is_no_room_the_oldest_stranger_goes(table, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WITHOUT_A_LINK", 2)
    monkeypatch.setattr(limits, "LINK_PATIENCE_SECONDS", 10 * PATIENCE_SECONDS)
    with site_of(table) as (_, shared), closing(shared.begin("GET", "/api/head")) as player, ExitStack() as held:
        player.getresponse().read()
        oldest, slow, _ = (held.enter_context(stranger(shared, b"GET /")) for _ in range(3))
        assert last_words(oldest) == b""
        slow.sendall(f"{shared.token}/api/head HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        player.request("GET", f"/{shared.token}/api/head")
        assert slow.recv(12) == b"HTTP/1.1 200" and player.getresponse().status == 200


def test_a_connection_that_a_proxy_shares_is_not_left_to_a_stranger(table):
    with site_of(table) as (_, shared), closing(shared.begin("GET", "/api/head")) as proxy:
        proxy.getresponse().read()
        proxy.sock.sendall(BEGINNINGS[2])
        assert last_words(proxy.sock).startswith(b"HTTP/1.1 404")
