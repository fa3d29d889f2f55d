"""Many pages at once: how news reaches them, what one link may take, and what no cache may keep."""

import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Event, Semaphore

import pytest

from tests.browser import serving, workers_of
from tests.required import needs_posix
from tests.table import Table
from tests.web.serving import PATIENCE_SECONDS, Link, answer_on, site_of
from vitae_ledger import Chronicle, Dispute, Handle, Ledger, Refusal
from vitae_ledger.cli import rates
from vitae_ledger.cli.web import asgi, poller
from vitae_ledger.cli.web.transport import limits
from vitae_ledger.cli.web.transport.access import Visitor

ZOE = "id:2"
JSON = {"Content-Type": "application/json"}
FILE = {"Content-Type": "application/octet-stream"}


@pytest.fixture
def links(table):
    table("""
        add Zoë --player Ana
        add Lucian --player Sam
        note "The bridge is out" --public
    """)
    with site_of(table) as links:
        yield links


@pytest.fixture
def storyteller(links):
    return links[0]


@pytest.fixture
def ana(storyteller):
    return storyteller.invite("Ana")


class Gate:
    """Stops every call of a method until it is opened."""

    def __init__(self, monkeypatch, owner, name, when=lambda *arguments, **options: True):
        self._reached, self._open, method = Semaphore(0), Event(), getattr(owner, name)
        self.callers = []

        def held(handle, *arguments, **options):
            if when(*arguments, **options):
                viewer = handle._viewer()
                self.callers.append(f"{viewer.role}/{viewer.seat}")
                self._reached.release()
                assert self._open.wait(PATIENCE_SECONDS)
            return method(handle, *arguments, **options)

        monkeypatch.setattr(owner, name, held)

    def wait_for_a_caller(self):
        assert self._reached.acquire(timeout=PATIENCE_SECONDS)

    def close(self):
        self._open.set()


def test_a_waiting_page_hears_of_a_tap_and_of_the_command_line(table, storyteller, ana):
    for record in (lambda: storyteller.record("turn"), lambda: table("turn")):
        waiting = ana.wait_for_news()
        record()
        assert answer_on(waiting).json["head"] == table("verify")["entries"]


def test_a_page_is_let_go_in_time_or_at_once_if_it_asks(ana, monkeypatch):
    head = ana.get("api/head").json
    assert ana.get(f"api/head?after={head['seal']}&hold=false").json == head
    monkeypatch.setattr(asgi, "HOLD_SECONDS", 0.2)
    assert answer_on(ana.wait_for_news()).json == head


@pytest.mark.parametrize("ending", ["unseat Ana", "link Ana"])
def test_a_link_that_ends_while_its_page_waits_gets_nothing(table, ana, ending):
    waiting = ana.wait_for_news()
    table(ending)
    answer, wrong = answer_on(waiting), Link(ana.server, "0" * 32).get("api/head")
    assert (answer.status_code, answer.text) == (404, wrong.text)


def test_a_link_that_ends_while_its_answer_is_worked_out_gets_nothing(table, ana, monkeypatch):
    with closing(Gate(monkeypatch, Handle, "replay")) as gate:
        waiting = ana.begin("GET", "/api/replay")
        gate.wait_for_a_caller()
        table("link Ana")
    assert answer_on(waiting).status_code == 404


def test_a_link_that_ends_while_its_body_arrives_records_nothing(table, ana):
    body = json.dumps({"command": "spend", "values": {"name": ZOE, "points": 1}}).encode()
    sending = ana.begin("POST", "/api/record", body[:5], JSON | {"Content-Length": len(body)})
    ana.get("api/head")
    table("link Ana")
    ana.get("api/head")
    sending.send(body[5:])
    assert answer_on(sending).status_code == 404 and table("log --limit 1")["entries"][0]["command"] == "seat"


def test_waiting_pages_and_wrong_links_share_the_watchers_one_look(storyteller, ana, monkeypatch):
    seal = ana.get("api/head").json["seal"]
    looks, links = [], Chronicle.links
    monkeypatch.setattr(poller, "INTERVAL_SECONDS", PATIENCE_SECONDS)
    ana.get("api/head")
    monkeypatch.setattr(Chronicle, "links", lambda chronicle: looks.append(1) or links(chronicle))
    pages = [link.begin("GET", f"/api/head?after={seal}") for link in (ana, Link(ana.server, "0" * 32)) * 20]
    storyteller.get(storyteller.static("core/dom.js"))
    assert looks == []
    storyteller.record("turn")
    assert [answer_on(page).status_code for page in pages] == [200, 404] * 20 and looks == [1]


@pytest.mark.parametrize("path", ["table", "journal", "journal?search=bridge", "replay", "entry?entry=4"])
def test_no_answer_outlives_a_hide_or_a_secret(table, ana, links, path):
    for link in (ana, links[1]):
        assert {"Lucian", "bridge"} & set(link.get(f"api/{path}").text.replace('"', " ").split())
    table("hide 4\nset Lucian --secret")
    for link in (ana, links[1]):
        assert not {"Lucian", "bridge"} & set(link.get(f"api/{path}").text.replace('"', " ").split())


def test_no_answer_goes_to_another_viewer_or_outlives_a_storytellers_seat(table, storyteller, ana, links):
    sam, kim = storyteller.invite("Sam"), storyteller.invite("Kim", "storyteller")
    table("set Zoë --secret")

    def sees_her(link):
        return {"Zoë" in link.get(f"api/{path}").text for path in ("table", "journal", "why?who=2")}

    assert list(map(sees_her, (storyteller, sam, ana, links[1], kim))) == [{True}, {False}, {True}, {False}, {True}]
    table("seat Kim")
    assert sees_her(kim) == {False}


def test_a_seat_cannot_flood_the_ledger_and_a_resent_key_does_not_count(table, storyteller, ana):
    sam = storyteller.invite("Sam")

    def note(link, key):
        return link.post("record", command="note", values={"text": "Again"}, key=key)

    first = [note(ana, "first").json for _ in range(5)]
    assert not ana.record("night")["ok"]
    assert [note(ana, str(number)).status_code for number in range(30)] == [200] * 29 + [429]
    assert "30 entries in a minute" in note(storyteller.invite("Ana", None), "new link").json["message"]
    assert note(storyteller.invite("Ana", None), "first").json == first[0]
    assert note(sam, "first").json["outcome"]["entry"] == table("verify")["entries"] == 6 + 30 + 1


def test_the_rates_are_for_a_minute_and_for_an_hour(table, monkeypatch):
    monkeypatch.setattr(rates, "SEATS_RATES", ((2, 1), (3, 60)))
    table("seat Ana")
    now, ana = [0], Visitor("Test", seat="Ana")
    limiter = rates.WriteRates(lambda: now[0])
    with Ledger(table.location) as ledger:
        chronicle = ledger.chronicle()

        def at(second):
            now[0] = second
            try:
                return limiter.within(ana, chronicle, lambda: chronicle.record(Dispute(2, f"At {second}"))).entry
            except Refusal as refusal:
                return refusal.remedy

        waits = ["Try again in 1 s.", "Try again in 3400 s."]
        assert list(map(at, (0, 1, 59, 60, 200, 3600))) == [3, 4, waits[0], 5, waits[1], 6]


def test_reads_and_taps_go_on_during_a_correction_and_a_replay(storyteller, ana, monkeypatch):
    undoing = Gate(monkeypatch, Handle, "submit", lambda action, *_, **options: action.command == "undo")
    with ThreadPoolExecutor() as pool, closing(undoing), closing(Gate(monkeypatch, Handle, "replay")) as replaying:
        slow = [pool.submit(storyteller.record, "undo", {"entries": 4}), pool.submit(ana.get, "api/replay")]
        undoing.wait_for_a_caller()
        replaying.wait_for_a_caller()
        entry = ana.record("spend", {"name": ZOE, "points": 1})["outcome"]["entry"]
        assert storyteller.record("turn")["ok"] and ana.get("api/table").json["head"] == entry + 1
        assert not any(request.done() for request in slow)


def test_links_take_turns_and_each_has_only_so_many_requests_under_way(storyteller, ana, monkeypatch):
    sam = storyteller.invite("Sam")
    monkeypatch.setattr(limits, "MOST_OPEN", 5)
    with ExitStack() as stack:
        gate = stack.enter_context(closing(Gate(monkeypatch, Handle, "replay")))
        flood = [ana.begin("GET", f"/api/replay?again={number}") for number in range(5)]
        gate.wait_for_a_caller()
        sam.get("api/head")
        assert ana.get("api/table").status_code == 429
        his = sam.begin("GET", "/api/replay")
        assert sam.get("api/table").status_code == 200
    assert {answer_on(connection).status_code for connection in (*flood, his)} == {200}
    assert gate.callers.index("player/Sam") == 1 and ana.get("api/table").status_code == 200


def test_a_large_body_is_refused_before_any_of_it_is_sent(storyteller, ana, links):
    def status(link, path, kind, megabytes):
        return link.send("POST", f"/api/{path}", None, kind | {"Content-Length": megabytes << 20}).status_code

    assert status(Link(ana.server, "0" * 32), "start/restore", FILE, 1) == 404
    assert {status(link, path, FILE, 1) for link in (ana, links[1]) for path in ("import", "start/restore")} == {403}
    assert status(ana, "record", JSON, 1) == status(links[1], "dispute", JSON, 1) == 413
    assert status(storyteller, "import", FILE, 21) == status(storyteller, "start/restore", FILE, 201) == 413


def test_a_body_of_no_stated_length_is_cut_off_at_the_limit_and_a_stalled_one_is_given_up(ana, monkeypatch):
    chunk = b"x" * (limits.MOST_JSON_BYTES + 1)
    sending = ana.begin("POST", "/api/record", None, JSON | {"Transfer-Encoding": "chunked"})
    sending.send(b"%x\r\n%s\r\n" % (len(chunk), chunk))
    assert answer_on(sending).status_code == 413
    monkeypatch.setattr(limits, "BODY_PATIENCE_SECONDS", 0.1)
    assert ana.send("POST", "/api/record", b"{", JSON | {"Content-Length": 9}).status_code == 408


def test_a_ledger_that_is_replaced_or_removed_is_noticed(table, storyteller, ana):
    needs_posix("Windows lets nobody replace or remove a file that is open")
    ledger = Path(table.location)
    shutil.copy(ledger, "backup.vitae")
    storyteller.record("damage", {"name": ZOE, "levels": 2, "kind": "lethal"})
    assert ana.get("api/table").json["characters"][0]["track"] == "XX....."

    waiting = ana.wait_for_news()
    Path(shutil.copy("backup.vitae", "next.vitae")).replace(ledger)
    assert answer_on(waiting).json["head"] == 5
    assert ana.get("api/table").json["characters"][0]["track"] == "......."
    assert storyteller.record("turn")["outcome"]["entry"] == table("verify")["entries"] == 6

    waiting = ana.wait_for_news()
    ledger.unlink()
    assert answer_on(waiting).json["message"] == "The ledger is out of reach. Tell the Storyteller."
    assert "removed" in storyteller.record("turn")["message"] and not ledger.exists()
    Table.begun("other.vitae")
    Path("other.vitae").replace(ledger)
    assert ana.get("api/table").status_code == 404


def test_a_worker_starts_when_it_is_needed_and_again_if_it_dies(table):
    needs_posix("The workers are found through /proc")
    with serving(table) as (process, printed):
        storyteller = Link.at(printed["storyteller_url"])
        assert storyteller.get("api/head").json["head"] == 1 and workers_of(process) == []
        assert storyteller.record("turn", key="a")["ok"]
        (worker,) = workers_of(process)
        os.kill(worker, signal.SIGKILL)
        # The server may not have noticed yet, and then it asks for the request again.
        assert storyteller.post("record", command="turn", key="a").status_code in (200, 503)
        assert storyteller.record("turn", key="a")["outcome"]["entry"] == 2


def test_a_worker_imports_nothing_from_the_working_folder(table):
    with serving(table) as (_, printed):
        Path("signal.py").write_text("raise SystemExit")
        assert Link.at(printed["storyteller_url"]).record("turn")["ok"]


def test_the_workers_end_with_a_server_that_is_killed(table):
    with serving(table) as (process, printed):
        assert Link.at(printed["storyteller_url"]).record("turn")["ok"]
        process.kill()
        try:
            # They hold the server's stderr open for as long as they live.
            assert "Traceback" not in process.communicate(timeout=PATIENCE_SECONDS)[1]
        except subprocess.TimeoutExpired:
            pytest.fail("A worker is still running.")
