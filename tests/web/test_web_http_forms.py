"""What the page's forms, personal links, uploads and start page ask of the server."""

import re

import msgspec
import pytest

from tests.released import released_table
from tests.table import Table
from tests.web.serving import Link, said, site_of
from vitae_ledger import CATALOGUE, Ledger
from vitae_ledger.cli.terminal.commands.demo import record_demo
from vitae_ledger.cli.web.markup import forms

LUCIAN, ILSE, ZOE = "id:2", "id:3", "id:4"


@pytest.fixture
def storyteller(table):
    table("""
        add "Lucian Vane" --generation 10 --player Sam --blood 8
        add "Ilse Varga" --secret --npc
        add Zoe --player Ana
    """)
    with site_of(table) as (storyteller, _):
        yield storyteller


def stored(value):
    return msgspec.json.encode(value, order="deterministic")


def newest(table):
    return table("log --limit 1")["entries"][0]


def test_every_action_has_a_form_with_all_its_fields(storyteller):
    described = storyteller.get("api/forms").json["forms"]
    assert {name: [field["name"] for field in form["fields"]] for name, form in described.items()} == {
        name: [field.name for field in command.fields] for name, command in CATALOGUE.items()
    }


def test_a_player_is_sent_only_the_forms_that_they_may_use(storyteller):
    described = storyteller.invite("Sam").get("api/forms").json["forms"]
    assert {"spend", "feed", "dispute"} <= described.keys() and not {"set", "night", "approve"} & described.keys()
    assert not {"replace", "author"} & {field["name"] for field in described["spend"]["options"]}


def test_a_form_names_its_character_by_id_and_records_once(table, storyteller):
    table("set lucian --name Luc\nset zoe --name Lucian")
    blow = {"name": LUCIAN, "levels": "2", "kind": "blade"}
    assert storyteller.record("damage", blow, key="a") == storyteller.record("damage", blow, key="a")
    assert [table.character(name)["track"] for name in ("luc", "lucian")] == ["XX.....", "......."]
    assert [newest(table)[key] for key in ("entry", "via", "author")] == [7, "page", "sam"]


@pytest.mark.parametrize(
    ("command", "values", "fields"),
    [
        ("damage", {"name": LUCIAN, "kind": "blade"}, ["levels"]),
        ("damage", {"name": LUCIAN, "levels": 1, "kind": "blade", "soak": 1, "roll-soak": True}, ["soak", "roll-soak"]),
        ("awaken", {"name": LUCIAN, "dice": "3 11"}, ["dice"]),
        ("adjust", {"name": LUCIAN, "blood": 40}, ["max-blood"]),
        ("set", {"character": LUCIAN, "self-control": 40}, ["self-control"]),
        (
            "damage",
            {"name": LUCIAN, "levels": 1, "kind": "blade", "soak-bonus": 2},
            ["soak-bonus", "roll-soak", "soak-dice"],
        ),
    ],
)
def test_a_refusal_speaks_of_the_forms_fields(storyteller, command, values, fields):
    answer = storyteller.record(command, values)
    assert answer["fields"] == fields and not re.search("--|[`{_]|traits", answer["message"])


@pytest.mark.parametrize(
    ("command", "values"),
    [
        ("night", {}),
        ("scene", {"title": "The docks"}),
        ("redo", {}),
        ("scene", {"end": "Roof"}),
        ("drain", {"name": LUCIAN, "victim": "Marta"}),
        ("feed", {"name": LUCIAN, "points": 3, "from": "Marta"}),
        ("set", {"character": ILSE, "secret": False}),
        ("retire", {"name": LUCIAN}),
        ("torpor", {"name": LUCIAN}),
    ],
)
def test_a_weighty_tap_is_previewed_first(table, storyteller, command, values):
    table("add Marta --kind mortal --track XXXXXX\nscene Roof --with zoe\nturn --in Roof\nturn\nturn\nundo")
    token = storyteller.record(command, values, key="a")["preview"]["token"]
    assert newest(table)["entry"] == 10
    answers = [storyteller.record(command, values, key="a", confirmed=token) for _ in range(2)]
    assert [answer["outcome"]["entry"] for answer in answers] == [11, 11]


def test_a_quiet_night_needs_no_question(storyteller):
    assert storyteller.record("night")["ok"]


def test_a_drink_that_kills_nobody_needs_no_question(table, storyteller):
    table("add Marta --kind mortal")
    assert storyteller.record("feed", {"name": LUCIAN, "points": 1, "from": "Marta"})["ok"]


def test_an_emptied_trait_goes_back_to_the_usual(table, storyteller):
    table("set lucian --stamina 4 --closed --max-blood 30")
    assert storyteller.record("set", {"character": LUCIAN, "stamina": None, "open": None, "max-blood": None})["ok"]
    assert [table.character("lucian")[key] for key in ("stamina", "open", "max_blood")] == [2, True, 13]


def test_undo_and_redo_are_offered_only_with_something_to_act_on():
    table = Table.begun("empty.vitae")
    with site_of(table) as (storyteller, _):
        for line, offered in (("seat Ana", set()), ("turn", {"undo"}), ("undo", {"redo"}), ("redo", {"undo"})):
            table(line)
            assert {"undo", "redo"} & set(storyteller.get("api/table").json["offers"][""]) == offered, line


def test_advice_names_a_button_and_its_box(table, storyteller):
    table("damage lucian 3 lethal\ndamage lucian 5 lethal")
    (advice,) = said(storyteller.record("undo", {"entries": 5})["preview"], "advice")
    assert advice.endswith("“Set wounds or blood” (Entry that it overrules: 5).")


@pytest.mark.parametrize("move", ["turn", "scene", "night", "session", "join lucian"])
def test_a_tap_that_the_story_has_overtaken_is_not_recorded(table, storyteller, move):
    sam, spend = storyteller.invite("Sam"), {"command": "spend", "values": {"name": LUCIAN, "points": 1}}
    table("damage zoe 1 lethal")
    first = sam.post("record?seen=5", **spend, key="saved").json
    table(move)
    assert first["ok"] and sam.post("record?seen=5", **spend, key="saved").json == first
    for link in (sam, storyteller):
        assert link.post("record?seen=5&own=7", **spend, key="late").json["code"] == "late"
    assert storyteller.post("command?seen=5", command="spend lucian 1").json["code"] == "late"
    assert storyteller.upload("import", b"Name\nMarta\n", seen=5)["code"] == "late"
    assert newest(table)["entry"] == 8
    assert storyteller.post("record?seen=5&own=8", **spend, key="late").json["ok"]


@pytest.mark.parametrize(
    ("undone", "overtaken"), [("turn", True), ("turn --in Roof", True), ("night", True), ("damage zoe 1 lethal", False)]
)
def test_an_undo_overtakes_a_tap_if_it_moves_the_turn_or_the_night(table, storyteller, undone, overtaken):
    sam = storyteller.invite("Sam")
    table("scene Cellar --with zoe\nnight --keep-scenes\nscene Roof --with lucian")
    seen = table(undone)["entry"]
    table("undo")
    for link in (storyteller, sam):
        answer = link.post(f"record?seen={seen}", command="spend", values={"name": LUCIAN, "points": 1}).json
        assert answer.get("code") == ("late" if overtaken else None)


@pytest.mark.parametrize(("move", "overtaken"), [("turn", False), ("night", True), ("scene Roof --with lucian", True)])
def test_a_form_is_meant_for_the_scene_in_which_it_was_opened(table, storyteller, move, overtaken):
    query = f"record?begun=4&seen={table(move)['entry']}"
    assert storyteller.post(query, command="dispute", values={"entry": 2, "text": "No"}).json["ok"]
    answer = storyteller.post(query, command="spend", values={"name": LUCIAN, "points": 1}).json
    assert answer.get("code") == ("late" if overtaken else None)


def test_a_tap_names_its_scene_by_id(table, storyteller):
    roof = {"in": f"id:{table('scene Roof --with lucian')['entry']}"}
    assert storyteller.record("turn", roof)["outcome"]["headline"].endswith("Roof (turn 1)")
    feed = {"name": LUCIAN, "points": 1, "from": ZOE, **roof}
    assert storyteller.record("feed", feed, key="saved")["ok"]
    table("scene --end Roof\nscene Roof --with lucian")
    assert storyteller.record("feed", feed, key="saved")["code"] == "key_reused"
    for command, values in (("feed", feed), ("turn", roof), ("scene", {"end": roof["in"]})):
        assert storyteller.record(command, values)["code"] == "scene_ended"


def agreed(link, path, **body):
    answer = link.post(path, **body).json
    return link.post(path, **body, confirmed=answer["preview"]["token"]).json if "preview" in answer else answer


def test_undo_takes_back_all_that_one_tap_settled(table, storyteller):
    def undo():
        assert agreed(storyteller, "record", command="undo")["ok"]

    sam = storyteller.invite("Sam")
    asked = [sam.record("feed", {"name": LUCIAN, "points": 1})["outcome"]["entry"] for _ in range(3)]
    approvals = agreed(storyteller, "approvals", entries=asked, key="all")["outcome"]["entries"]
    table(f"undo {approvals[-1]} --yes\nturn")
    undo()
    assert len(table("log --pending")["entries"]) == 1
    undo()
    assert len(table("log --pending")["entries"]) == 3

    blows = [table("damage zoe 1 lethal")["entry"] for _ in range(2)]
    for blow in blows:
        table(f"dispute {blow} No")
    for command in ("uphold", "overturn"):
        steps = [{"command": command, "values": {"entry": blow}} for blow in blows]
        assert agreed(storyteller, "corrections", steps=steps, key=command)["ok"]
        undo()
        assert [told["entry"] for told in table("log --disputed")["entries"]] == blows


@pytest.mark.slow
def test_any_entry_fills_its_form_as_it_was_recorded():
    with Ledger(released_table().location) as ledger:
        for chronicle in (ledger.chronicle(), record_demo(ledger)):
            for record in map(chronicle.show, range(2, chronicle.entries + 1)):
                command = CATALOGUE[record.action.command]
                if command.back_dated and not command.from_file:
                    values = {name: value for name, value in forms.values_of(record).items() if name != "from"}
                    action = forms.read(command.name, values)[0].bound(lambda name: name.removeprefix("id:"))
                    # The ledger keeps the faces, so the form has none.
                    assert values.get("same-dice") or not record.added.thrown, record.entry
                    faces = {name for name in ("roll", "soak", "defense", "damage", "dice") if "same-dice" in values}
                    faces = {name for name in faces if isinstance(getattr(record.action, name, None), tuple)}
                    for name in set(action.__struct_fields__) - {"attacker", "donor"} - faces:
                        assert stored(getattr(action, name)) == stored(getattr(record.action, name)), record.entry


def test_several_corrections_are_previewed_together_and_recorded_all_or_none(table, storyteller):
    table("damage lucian 3 lethal\ndamage zoe 2 lethal")
    changed = {"name": ZOE, "levels": 5, "kind": "lethal", "roll-soak": True, "replace": 6}
    steps = [{"command": "undo", "values": {"entries": 5}}, {"command": "damage", "values": changed}]

    def send(steps, **more):
        return storyteller.post("corrections", steps=steps, key="a", **more).json

    stale = send(steps)["preview"]["token"]
    table("note Meanwhile")
    preview = send(steps, confirmed=stale)["preview"]
    assert not send(steps[:1], confirmed=preview["token"])["ok"]
    assert send([*steps, steps[0]])["message"].startswith("Correction 3: ")
    assert newest(table)["entry"] == 7
    recorded = send(steps, confirmed=preview["token"])
    assert [said(one, "roll") for one in recorded["outcomes"]] == [said(one, "roll") for one in preview["outcomes"]]
    assert send(steps, confirmed=preview["token"]) == recorded and newest(table)["entry"] == 9


def test_the_link_alone_says_who_acts(table, storyteller):
    sam, kim = storyteller.invite("Sam"), storyteller.invite("Kim", "storyteller")
    assert sam.record("spend", {"name": LUCIAN, "points": 1})["ok"] and newest(table)["author"] == "Sam"
    assert kim.record("turn")["ok"] and newest(table)["author"] == "Kim"
    assert kim.post("command", command="turn").json["ok"] and newest(table)["author"] == "Kim"
    head = newest(table)["entry"]
    assert sam.record("spend", {"name": ZOE, "points": 1})["code"] == "not_allowed"
    assert sam.record("spend", {"name": LUCIAN, "points": 1, "author": "Kim"})["error"] == "usage"
    assert not sam.dispute(2, name="Kim").json["ok"]
    assert newest(table)["entry"] == head


def test_a_players_link_reaches_nothing_that_is_the_storytellers(storyteller):
    sam = storyteller.invite("Sam")
    reads = ["rules", "export", "download/roster", "left-out", "start", "table?eyes=seat:Sam", "table?eyes=table"]
    answers = [sam.get(f"api/{path}") for path in reads]
    answers += [
        sam.post("link", name="Sam"),
        sam.post("new-links"),
        sam.post("signature", name="Sam"),
        sam.post("command", command="status"),
    ]
    answers += [sam.post("verify"), sam.post("rules", preset="house"), sam.post("start/demo")]
    answers += [sam.post("corrections", steps=[{"command": "turn"}], key="a")]
    assert {answer.status_code for answer in answers} == {403}
    assert sam.upload("import", b"Name\nMarta\n")["error"] == "http"


def test_an_ended_link_gets_the_same_nothing_as_a_wrong_one(table, storyteller):
    older, ended = storyteller.invite("Sam"), storyteller.invite("Ana")
    newer = storyteller.invite("Sam", None)
    table("unseat Ana")
    answers = [link.get("api/table") for link in (older, ended, Link(older.server, "0" * len(older.token)))]
    assert {(answer.status_code, answer.text) for answer in answers} == {(404, answers[0].text)}
    assert newer.get("api/table").json["seat"]["characters"] == ["Lucian Vane"]


def test_the_storyteller_looks_through_a_players_eyes_and_cannot_record_there(storyteller):
    sam = storyteller.invite("Sam")
    sam.record("feed", {"name": LUCIAN, "points": 2})
    for path in ("table", "journal", "replay", "forms"):
        assert storyteller.get(f"api/{path}?eyes=seat:Sam").json == sam.get(f"api/{path}").json
    assert storyteller.post("record?eyes=seat:Sam", command="note", values={"text": "Hm"}).status_code == 403


def test_a_request_waits_for_the_storyteller_and_its_player_sees_how_it_was_settled(storyteller):
    sam = storyteller.invite("Sam")
    asked = sam.record("feed", {"name": LUCIAN, "points": 2})["outcome"]
    assert [entry["entry"] for entry in storyteller.get("api/table").json["requests"]] == [asked["entry"]]
    storyteller.record("decline", {"entry": asked["entry"], "text": "Not here", "public": True})
    (mine,) = sam.get("api/table").json["mine"]
    assert mine["settlement"] == "declined" and f"#{mine['settled_by']}" in mine["sentences"][-1]["text"]


def test_a_roster_is_uploaded_with_the_question_of_its_encoding_and_downloaded(table, storyteller):
    roster = "Name,Generation\nRené,9\n".encode("cp1252")
    asked = storyteller.upload("import", roster, name="cast.csv")
    assert (asked["code"], asked["samples"]) == ("ambiguous_encoding", ["René"])
    assert storyteller.upload("import", roster, name="cast.csv", encoding="cp1252")["ok"]
    assert table.character("René")["generation"] == 9
    assert "René" in storyteller.get("api/download/roster").text
    table("torpor René")
    said = storyteller.get("api/left-out").json
    assert said["note"] == "The file cannot carry everything about 1 character."
    assert [one["text"] for one in said["left_out"]] == ["René: the torpor."]


def test_the_rules_are_changed_by_setting_file_or_preset(table, storyteller):
    storyteller.post("rules", settings=["fire.torch=6"])
    settings = {setting["key"]: setting for setting in storyteller.get("api/rules").json["settings"]}
    assert settings["fire"]["value"]["torch"] == 6 and "upgrades" in settings["full_track"]["choices"]
    ours = storyteller.get("api/download/rules").data
    storyteller.post("rules", preset="v20")
    assert table("rules")["rules"]["fire"]["torch"] != 6
    storyteller.upload("rules-file", ours)
    assert table("rules")["rules"]["fire"]["torch"] == 6


def test_an_export_is_downloaded_and_brought_in_on_the_start_page(storyteller):
    sealed = storyteller.post("verify").json
    with site_of(Table("copy.vitae"), title=None) as (starter, shared):
        assert "start.js" in starter.get("").text and "start.js" not in shared.get("").text
        assert shared.get("api/table").json["code"] == "not_open"
        assert starter.upload("start/restore", storyteller.get("api/export").data)["title"] == "Test"
        assert shared.get("api/table").json["seal"] == sealed["seal"]


def test_a_title_that_is_taken_asks_for_nothing_that_the_page_lacks(table):
    with site_of(table) as (storyteller, _):
        message = storyteller.post("start/begin", title="Test").json["message"]
        assert message.endswith("Use another title, or another ledger, by starting Vitae in another folder.")


def test_opening_another_chronicle_leaves_no_page_or_link_on_the_wrong_one(table):
    table("add Zoe --player Ana")
    with site_of(table) as (storyteller, shared):
        ana, first = storyteller.invite("Ana"), storyteller.get("api/table").json["chronicle"]
        other = Link(shared.server, storyteller.post("start/begin", title="Other", date="1198-05-01").json["token"])
        assert other.post(f"record?chronicle={first}", command="turn").json["code"] == "other_chronicle"
        titles = [link.get("api/table").json["title"] for link in (other, storyteller, shared, ana)]
        assert titles == ["Other", "Test", "Test", "Test"]


def test_a_server_that_was_given_its_chronicle_offers_no_other(table):
    with site_of(table, single_chronicle=True) as (storyteller, _):
        assert storyteller.get("api/start").status_code == 403


def test_a_preview_keeps_the_librarys_own_questions(storyteller):
    unmasking = {"name": "Ilse Varga", "replace": 3}
    alone = storyteller.record("add", unmasking)["preview"]
    gathered = storyteller.post("corrections", steps=[{"command": "add", "values": unmasking}], key="a").json
    assert alone["questions"] == gathered["preview"]["outcomes"][0]["questions"]
    assert "secrecy of Ilse Varga" in alone["questions"][0]


def test_a_request_says_what_is_asked(storyteller):
    sam = storyteller.invite("Sam")
    sam.record("feed", {"name": LUCIAN, "points": 2})
    sam.record("damage", {"name": LUCIAN, "levels": 3, "kind": "blade", "soak-dice": "8 9"})
    sam.record("spend", {"name": LUCIAN, "points": 4, "over-limit": True, "for": "a secret"})
    asked = [[one["text"] for one in entry["sentences"][1:]] for entry in storyteller.get("api/inbox").json["waiting"]]
    assert asked == [["2 points"], ["3 levels, blade, soak dice 8 9"], ["4 points, for a secret, over limit"]]


def test_no_preview_shows_the_dice_of_a_request(table, storyteller):
    asked = storyteller.invite("Sam").record("attack", {"name": LUCIAN, "target": ZOE, "weapon": "fist"})
    number = asked["outcome"]["entry"]
    changed = {"name": LUCIAN, "target": ZOE, "weapon": "knife", "replace": number}
    steps = [{"command": "attack", "values": changed}, {"command": "spend", "values": {"name": ZOE, "points": 1}}]
    alone = storyteller.record("attack", changed)["preview"]
    gathered = storyteller.post("corrections", steps=steps, key="a").json["preview"]["outcomes"]
    for preview in (alone, *gathered):
        assert f"Dice decide #{number}." in said(preview, "request")[0] and not said(preview, "change", "roll")
        assert "difficulty" not in str(preview)
    assert "attack roll" in said(storyteller.record("attack", changed, confirmed=alone["token"])["outcome"], "roll")[0]


def test_a_tap_keeps_its_dice_when_its_question_is_put_again(storyteller):
    values = {"name": LUCIAN, "target": ZOE, "weapon": "fist", "pool": 20, "after": 4}
    first, again, other = (said(storyteller.record("attack", values, key=key)["preview"], "roll") for key in "aab")
    assert first == again != other


def test_a_players_key_does_not_choose_their_dice(storyteller):
    values = {"name": LUCIAN, "pool": 20}
    foreseen = said(storyteller.record("roll", values | {"after": 4}, key="a")["preview"], "roll")
    thrown = storyteller.invite("Sam").record("roll", values, key="a")["outcome"]
    assert not thrown["pending"] and said(thrown, "roll") != foreseen


@pytest.mark.parametrize("discard", [False, True])
def test_a_scene_in_the_past_is_ended_by_its_id_after_a_question(table, storyteller, discard):
    roof = f"id:{table('scene Roof --with zoe')['entry']}"
    table("night --keep-scenes\nscene 'Roof garden' --with lucian")
    ending = {"end": roof, "discard": discard}
    preview = storyteller.record("scene", ending)["preview"]
    assert "id:" not in storyteller.record("scene", ending, confirmed=preview["token"])["outcome"]["headline"]
    assert [side["title"] for side in table("status")["scenes"]] == ["Roof garden"]


def test_a_refusal_points_to_no_command_that_the_page_lacks(table, storyteller):
    table("turn\nundo")
    for answer in (
        storyteller.post("approvals", entries=[5], key="a").json,
        storyteller.record("uphold", {"entry": 4}),
        storyteller.record("dispute", {"entry": 5, "text": "No"}),
    ):
        assert answer["error"] == "refused" and not re.search("Log|Show", answer["message"])
