"""The page's server: who gets what, and how it starts and stops."""

import json
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import pytest

from tests.browser import PATIENCE_SECONDS, serving
from tests.web.serving import Link, said, site_of
from vitae_ledger import Handle, StorageError
from vitae_ledger.cli.web.api import journal, replays
from vitae_ledger.cli.web.transport.limits import MOST_JSON_BYTES

CAST = """
    add "Lucian Vane" --generation 10
    add "Ilse Varga" --secret --npc
    damage lucian 3 lethal --from Ilse
    damage ilse 1 lethal
"""
PUBLIC_ENTRY, HIDDEN_ENTRY = 4, 5


def links_to(table):
    table(CAST)
    with site_of(table) as (storyteller, player):
        yield storyteller, player


@pytest.fixture
def links(table):
    yield from links_to(table)


@pytest.fixture
def links_on_each_engine(any_table):
    yield from links_to(any_table)


@pytest.fixture
def storyteller(links):
    return links[0]


@pytest.fixture
def player(links):
    return links[1]


def newest(table):
    return table("log --limit 1")["entries"][0]


def test_without_a_token_every_path_gets_the_same_nothing(storyteller):
    paths = ["", storyteller.static("styles.css"), "api/table", "api/command", "../"]
    tokens = ["static", "api", storyteller.token[:-1], storyteller.token + "0", "é"]
    answers = [Link(storyteller.server, token).get(path) for token in tokens for path in paths]
    answers += [Link(storyteller.server, "").send("GET", path) for path in paths]
    answers.append(Link(storyteller.server, "wrong").post("command", command="turn"))
    assert {(answer.status_code, answer.text) for answer in answers} == {(404, answers[0].text)}


def test_a_link_still_opens_without_its_last_slash(player):
    url = f"{player.server}/{player.token}"
    assert urljoin(url, player.send("GET", "").headers["Location"]) == f"{url}/"


def test_only_the_static_folder_is_served_from_disk(player):
    assert player.get(player.static("styles.css")).status_code == 200
    assert player.get("static/../app.py").status_code == player.get(player.static("../../app.py")).status_code == 404


def test_every_answer_forbids_referrers_frames_and_foreign_scripts(player):
    paths = ("", player.static("core/dom.js"), "api/table", "api/journal?before=x", "nowhere")
    for answer in [*map(player.get, paths), Link(player.server, "wrong").get("")]:
        assert answer.headers["Referrer-Policy"] == "no-referrer"
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert "Access-Control-Allow-Origin" not in answer.headers


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_cannot_record_even_with_the_token(table, storyteller, headers):
    assert storyteller.post("command", headers, command="turn").status_code == 403
    assert newest(table)["entry"] == 5
    assert storyteller.post("command", {"Origin": storyteller.server}, command="turn").status_code == 200


def test_a_form_cannot_record(storyteller):
    assert storyteller.post("command", {"Content-Type": "text/plain"}, command="turn").status_code == 415


def test_a_request_that_is_too_long_is_told_the_limit(storyteller):
    answer = storyteller.post("command", command="note " + "x" * MOST_JSON_BYTES)
    assert (answer.status_code, "64 KB" in answer.json["message"]) == (413, True)


@pytest.mark.parametrize(
    "body", [b"", b"[]", b'{"command": 3}', b'{"command": "\xff"}', b'{"command": ""}', b"[" * 60_000], ids=range(6)
)
def test_a_malformed_request_is_refused_politely(storyteller, body):
    assert storyteller.send("POST", "/api/command", body, {"Content-Type": "application/json"}).json["error"] == "usage"


@pytest.mark.parametrize(
    "query", ["journal?before=-1", f"journal?before={10**30}", "replay?session=x", "replay?session=9"]
)
def test_a_query_that_makes_no_sense_is_refused_politely(player, query):
    assert player.get(f"api/{query}").json["error"] in ("usage", "refused")


def test_the_command_box_runs_no_file_or_ledger_command(storyteller):
    Path("house.toml").write_text('extends = "v20"')
    lines = ["export out", "restore out", "import house.toml", "run house.toml", "rules house.toml", "init Other"]
    lines += ["demo", "shell", "serve", "rebuild", "status --ledger out", "--chronicle Test status", "replay --step"]
    lines += ["app", "app --quit"]
    assert {line: storyteller.post("command", command=line).json.get("error") for line in lines} == dict.fromkeys(
        lines, "usage"
    )
    assert not Path("out").exists()


def test_a_reading_command_answers_in_plain_text(storyteller):
    text = storyteller.post("command", command="status lucian").json["text"]
    assert "[X][X][X][ ]" in text and "\x1b" not in text


def test_an_undo_is_previewed_and_asked_again_if_the_chronicle_moves_on(table, storyteller):
    undo = {"entries": 4, "reason": "Oops"}
    first = storyteller.record("undo", undo)["preview"]
    table("heal lucian")
    again = storyteller.record("undo", undo, confirmed=first["token"])
    assert "moved on" in again["message"] and again["preview"]["voided"] == [6]
    assert newest(table)["entry"] == 6
    assert storyteller.record("undo", undo, confirmed=again["preview"]["token"])["ok"]
    assert (newest(table)["reason"], newest(table)["author"]) == ("Oops", "sam")


def test_a_confirmed_correction_keeps_the_dice_of_its_preview(table, storyteller):
    table("set lucian --stamina 10\ndamage lucian 3 lethal\nheal lucian all")
    line = "damage lucian 2 lethal --roll-soak --bonus 20 --replace 7"
    preview = storyteller.post("command", command=line).json["preview"]
    outcome = storyteller.post("command", command=line, confirmed=preview["token"]).json["outcome"]
    assert said(outcome, "roll") == said(preview, "roll") != []


def test_a_player_can_record_nothing_but_a_dispute(table, player):
    assert player.post("command", command="status").status_code == 403
    assert player.post("record", command="undo").status_code == 403
    assert player.post("dispute", entry=4, name="Ana", text="No", author="sam").status_code == 400
    assert newest(table)["entry"] == 5


def test_a_player_is_always_marked_as_one(table, player):
    assert player.dispute(PUBLIC_ENTRY, name="sam\n\u202e").json == {"ok": True, "entry": 6}
    assert newest(table)["author"] == "sam \\u202e (player)"


@pytest.mark.parametrize("fault", [{"name": " "}, {"name": "x" * 41}, {"text": " "}, {"text": "x" * 1001}])
def test_a_dispute_needs_a_short_name_and_a_short_reason(player, fault):
    assert player.dispute(PUBLIC_ENTRY, **fault).json["error"] == "usage"


@pytest.mark.parametrize("text", ["It missed", ""])
def test_a_hidden_entry_is_disputed_exactly_like_one_that_does_not_exist(table, player, text):
    table("damage ilse 1 lethal\nundo")
    answers = [player.dispute(number, text=text) for number in (HIDDEN_ENTRY, 6, 7, 8, 0, -1, 2**62)]
    assert len({(answer.status_code, answer.text, str(answer.headers)) for answer in answers}) == 1
    assert newest(table)["entry"] == 7


def test_a_secret_character_is_sought_exactly_like_one_who_does_not_exist(storyteller, player):
    assert storyteller.get("api/journal?who=3").json["entries"]
    assert len({player.get(f"api/journal?who={who}").text for who in ("3", "99", "Ilse")}) == 1


@pytest.mark.parametrize("field", ["text", "name"])
def test_a_dispute_cannot_test_a_guess_at_a_secret_name(player, field):
    for guess in ("Ilse", "Marta"):
        player.dispute(PUBLIC_ENTRY, **{field: guess})
    told = {entry["entry"]: entry for entry in player.get("api/journal").json["entries"]}
    right, wrong = ((told[number]["author"], told[number]["headline"]) for number in (6, 7))
    assert "Marta" in str(wrong) and str(right) == str(wrong).replace("Marta", "Ilse")


def test_with_no_secrets_players_read_each_others_disputes(table, player):
    player.dispute(PUBLIC_ENTRY)
    table("set ilse --public")
    assert "Disputed in #6 by Ana (player): It missed" in player.get("api/journal").text


def test_the_shared_link_cannot_flood_the_ledger(player):
    answers = [player.dispute(PUBLIC_ENTRY, key=str(number)).json["ok"] for number in range(21)]
    assert answers == [True] * 20 + [False]
    assert player.dispute(PUBLIC_ENTRY, key="0").json == {"ok": True, "entry": 6}


def test_a_replay_read_for_the_storyteller_is_never_reused_for_a_player(storyteller, player):
    assert "Ilse" in storyteller.get("api/replay").text
    assert "Ilse" not in player.get("api/replay").text
    storyteller.post("command", command="set lucian --secret")
    assert "Lucian" not in player.get("api/replay").text


def test_only_the_storyteller_is_told_where_a_failing_ledger_is(table, storyteller, player, monkeypatch):
    def fail(*arguments, **options):
        raise StorageError(f"{table.location} is damaged.")

    monkeypatch.setattr(Handle, "glance", fail)
    assert table.location in storyteller.get("api/table").json["message"]
    assert player.get("api/table").json["message"] == "The ledger is out of reach. Tell the Storyteller."


def test_a_long_chronicle_is_sent_in_bounded_pieces(table, storyteller):
    Path("long.txt").write_text("turn\n" * 2 * replays.MOST_FRAMES + "heal lucian")
    assert table.process("run", "long.txt").returncode == 0
    page, story = storyteller.get("api/journal").json, storyteller.get("api/replay").json
    assert (len(page["entries"]), page["older"]) == (journal.JOURNAL_PAGE, True)
    assert max(frame["stands_for"] for frame in story["frames"]) > 1 and len(story["frames"]) <= replays.MOST_FRAMES + 1
    assert story["frames"][-1]["characters"][0]["track"] == "XX....."


def test_many_visitors_at_once_lose_nothing(any_table, links_on_each_engine):
    storyteller, player = links_on_each_engine

    def visit(_):
        return [storyteller.post("command", command="turn"), player.get("api/table"), player.get("api/replay")]

    with ThreadPoolExecutor(6) as pool:
        assert {answer.status_code for answers in pool.map(visit, range(18)) for answer in answers} == {200}
    assert any_table("verify")["entries"] == 5 + 18


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_server_listens_on_loopback_and_stops_cleanly(table, stop):
    with serving(table) as (process, links):
        link = urlsplit(links["storyteller_url"])
        assert (links["ok"], link.hostname) == (True, "127.0.0.1")
        with closing(HTTPConnection(link.netloc, timeout=PATIENCE_SECONDS)) as connection:
            body = json.dumps({"command": "turn"})
            json_type = {"Content-Type": "application/json"}
            connection.request("POST", f"{link.path}api/command", body, json_type)
            assert json.load(connection.getresponse())["ok"]
            connection.request("POST", f"{link.path}api/command", headers=json_type | {"Content-Length": str(10**9)})
            assert connection.getresponse().status == 413
        process.send_signal(stop)
        assert (*process.communicate(timeout=PATIENCE_SECONDS), process.returncode) == ("", "", 0)
    assert [path.name for path in Path().glob("chronicle.*")] == ["chronicle.vitae"]


def test_a_busy_port_is_refused_with_what_would_help(table):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in table.fails(f"serve --port {taken.getsockname()[1]}")


def test_a_host_that_is_no_name_is_refused(table):
    assert "--host" in table.fails("serve --host two..dots", "usage")


def test_a_missing_ledger_is_not_served(table):
    assert "no chronicle" in table.fails("serve --ledger nowhere.vitae", "storage")
