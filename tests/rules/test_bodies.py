"""Kinds as data, short tracks, and the blood in a body."""

from pathlib import Path

import pytest

from tests.rules.checks import assert_shows

BEAR = """
[kinds.bear]
soak = { bashing = ["stamina"], lethal = ["stamina"], aggravated = [] }
blood = 15
boxes = ["bruised", "bruised", "wounded"]
regeneration = { turn = 2 }
"""


def test_a_werewolf_soaks_claws_and_regenerates(table):
    table("add Fang --kind werewolf --stamina 4 --armor 1 \n turn \n damage Fang 4 claws --soak-dice 6,7,2,3")
    assert_shows(table("damage Fang 3 blade"), soak={"bashing": 5, "lethal": 5, "aggravated": 4}, bleeding=False)
    tracks = [table(line) and table.character("Fang")["track"] for line in ("turn", "scene", "night", "night")]
    assert tracks == ["**XX...", "**.....", "*......", "......."]


def test_a_correction_to_a_werewolfs_wounds_reaches_the_turns_after_it(table):
    table("add Fang --kind werewolf \n damage Fang 1 blade \n turn \n turn \n turn")
    assert table("damage Fang 4 blade --replace 3 --yes")["revised"] == [5, 6]
    assert table.character("Fang")["track"] == "X......"


def test_a_new_living_kind_takes_one_table(table):
    assert "no such kind" in table.fails("add Bruin --kind bear", "usage")
    Path("ours.toml").write_text(BEAR, encoding="utf-8")
    table("rules ours.toml \n add Bruin --kind Bear --stamina 5 \n add Rosa --generation 6 --blood 0")
    hurt = table("damage Bruin 3 blade")
    assert_shows(hurt, kind="bear", track="XXX.", level="wounded", soak={"bashing": 5, "lethal": 5, "aggravated": 0})
    assert_shows(table("turn"), track="X...")
    assert_shows(table("drain Rosa Bruin"), "Rosa", blood=14)
    assert "no such kind" in table.fails("rules v20", "usage")
    table("retire Bruin \n rules v20")
    assert_shows(table("status --all"), "Bruin", kind="bear", track="XXXX")


def test_a_track_follows_the_kind_and_its_rules_unless_it_is_given(table):
    table("rules --set 'kinds.mortal.boxes=[\"hurt\"]' \n add Ada --kind mortal \n add Bo --track XXX")
    table("add Cy --kind mortal --boxes wounded,bruised --extra-boxes bruised --track XXX \n set Bo --kind mortal")
    assert [one["track"] for one in table("status")["characters"]] == ["..", "XX", "XXX."]
    table("rules v20")
    assert [one["track"] for one in table("status")["characters"]] == [".......", "XX.....", "XXX."]
    assert table.character("Cy")["level"] == "wounded"


@pytest.mark.parametrize("setting", ["kinds.vampire.blood=3", "kinds.bear.soak.lethal=[]", "kinds.mortl.blood=3"])
def test_a_kind_that_makes_no_sense_is_refused(table, setting):
    assert "kinds." in table.fails(f"rules --set {setting}", "usage")


@pytest.mark.parametrize(
    ("sheet", "held"),
    [
        ("mortal", 10),
        ("mortal --track *XX//", 7),
        ("mortal --max-blood 2 --track XXX", 1),
        ("ghoul", 12),
        ("werewolf", 20),
    ],
)
def test_draining_takes_all_that_the_body_holds(table, sheet, held):
    drained = table(f"add Rosa --generation 6 --blood 0 \n add Tom --kind {sheet} \n drain Rosa Tom")
    assert_shows(drained, "Rosa", blood=held)
    assert_shows(drained, "Tom", state="dead")


def test_a_small_bodys_last_point_kills_though_it_has_boxes_left(table):
    table("add Rosa --blood 0 \n add Dog --kind mortal --boxes bruised,wounded --max-blood 2")
    assert_shows(table("feed Rosa 1 --from Dog"), "Dog", track="X..", state="active")
    last = table("feed Rosa 5 --from Dog")
    assert_shows(last, "Dog", state="dead")
    assert_shows(last, "Rosa", blood=2)
