"""Frenzy and Rötschreck."""

import pytest

from tests.rules.checks import assert_shows, rolls


def owed(roll, difficulty, successes):
    return {"roll": roll, "difficulty": difficulty, "successes": successes}


def test_successes_are_gathered_at_the_owed_difficulty(table):
    table("add Calm")
    first = table("frenzy Calm --difficulty 4 --dice 4,5,9")
    assert_shows(first, owed=[owed("frenzy", 4, 3)])
    assert "has 3 of 5 successes against frenzy" in first["details"][0]
    assert_shows(table("frenzy Calm --dice 4,4,2"), owed=[], conditions=[])
    assert rolls(table("frenzy Calm"), "Self-Control")[0]["difficulty"] == 6


def test_a_roll_with_no_success_gives_in_until_the_scene_ends(table):
    table("add Wild --track XXXX\nfrenzy Wild --successes 4")
    assert_shows(table("frenzy Wild --dice 1,7,2"), owed=[], conditions=["frenzy"], penalty=0)
    assert_shows(table("damage Wild 3 blade"), penalty=None)
    assert_shows(table("heal Wild 3\nscene\nstatus"), conditions=[], penalty=-2)


@pytest.mark.parametrize(
    ("rules", "sheet", "dice"),
    [("v20", "--blood 2", 2), ("v20", "--self-control 5 --track XX", 5), ("house", "--self-control 5 --track XX", 4)],
)
def test_the_pool_is_self_control_and_no_more_than_the_blood(table, rules, sheet, dice):
    table(f"rules {rules}\nadd Wild {sheet}")
    assert len(rolls(table("frenzy Wild"), "Self-Control")[0]["dice"]) == dice


def test_an_empty_vampire_gives_in_unrolled(table):
    assert_shows(table("add Wild --blood 0\nfrenzy Wild"), conditions=["frenzy"])


def test_one_success_resists_under_the_house_rules(house):
    assert_shows(house("add Nico\nfire Nico candle\nrotschreck Nico --successes 1"), owed=[], conditions=[])


def test_fire_and_sun_set_the_difficulty_and_keep_the_successes(table):
    assert_shows(table("add Nico\nfire Nico candle"), owed=[owed("rotschreck", 7, 0)])
    table("rotschreck Nico --successes 2\nfrenzy Nico --successes 1")
    assert_shows(table("sun Nico direct"), owed=[owed("rotschreck", 8, 2), owed("frenzy", 6, 1)])


@pytest.mark.parametrize(
    "relief",
    ["scene", "night", "torpor Nico", "destroy Nico fire", "condition Nico Frenzy", "set Nico --kind mortal"],
)
def test_what_ends_an_owed_roll(table, relief):
    table(f"add Nico\nfire Nico candle\n{relief}")
    assert_shows(table("status"), owed=[])


def test_one_in_frenzy_is_not_asked_for_courage(table):
    burning = table("add Wild\ncondition Wild frenzy\nfire Wild candle")
    assert_shows(burning, owed=[])
    assert "Courage" not in burning["details"][0]


def test_only_a_waking_vampire_rolls(table):
    table("add Tom --kind ghoul\nadd Sleeper\ntorpor Sleeper")
    assert "Only vampires" in table.fails("frenzy Tom")
    assert "torpor" in table.fails("frenzy Sleeper")


@pytest.mark.parametrize(("sheet", "hungry"), [("--blood 4", False), ("--blood 3", True), ("--kind ghoul", False)])
def test_hunger_begins_under_seven_less_self_control(table, sheet, hungry):
    assert_shows(table(f"add Vera {sheet}"), hungry=hungry)


def test_what_a_scenes_end_clears_is_no_revision_and_no_clutter(table):
    table("add Wild\nadd Calm\nadd Thug --count 1\nfrenzy Wild --successes 0")
    assert table("scene")["details"] == []
    assert [entry["command"] for entry in table("log Calm")["entries"]] == ["add"]
    assert table("undo 5")["revised"] == []
    assert table("frenzy Calm --successes 0 --after 4")["revised"] == []
    assert_shows(table("status Calm"), conditions=[])
    table("verify")


@pytest.mark.parametrize("state", ["frenzy", "rotschreck"])
def test_giving_in_by_condition_settles_the_owed_roll(table, state):
    assert_shows(
        table(f"add Vera \n {state} Vera --successes 1 \n condition Vera {state}"), owed=[], conditions=[state]
    )


def test_virtue_dice_stop_at_humanity(table):
    table("add Rurik --humanity 2 --self-control 4 --courage 5 \n frenzy Rurik --dice 7,8")
    assert "pool is 2 dice" in table.fails("rotschreck Rurik --dice 7,8,9,9,9")
