"""Scenes side by side, and extras."""

import pytest

import vitae_ledger as vitae
from tests.rules.checks import assert_shows
from tests.simulation.run import milestones_every


@pytest.fixture
def docks(table):
    table("add Nora\nadd Lucian\nscene 'The Docks' --with Lucian")
    return table


def names(table):
    return [character["name"] for character in table("status")["characters"]]


def test_each_scene_has_its_own_fight(docks):
    docks("turn --in docks\nspend Nora 3\nspend Lucian 1\nturn")
    assert "turn --in" in docks.fails("spend Lucian 1")
    docks("spend Nora 1\nturn --in docks\nspend Lucian 1")
    docks.fails("spend Nora 1")


def test_rest_is_barred_only_by_ones_own_fight(docks):
    docks("damage Nora 1 claws --also Lucian\nturn --in docks\nrest Nora")
    assert "in a fight" in docks.fails("rest Lucian")


def test_each_scene_ends_only_its_own_buffs_states_and_extras(docks):
    docks("add Thug --count 1\nadd Hunter --count 1 --in docks")
    for name in ("Nora", "Lucian"):
        docks(f"buff {name} stamina 1\nfire {name} candle\ncondition {name} rotschreck")
    status = docks("scene\nstatus")
    assert_shows(status, "Nora", buffs={}, conditions=[], owed=[], scene=None)
    assert_shows(status, "Lucian", buffs={"stamina": 1}, conditions=["rotschreck"], scene="The Docks")
    assert names(docks) == ["Nora", "Lucian", "Hunter1"]
    docks("buff Nora stamina 1\nturn\nscene --end docks")
    assert_shows(docks("status Lucian"), buffs={}, conditions=[], owed=[], scene=None, blood_left_this_turn=1)
    assert_shows(docks("status Nora"), buffs={"stamina": 1})
    assert names(docks) == ["Nora", "Lucian"]


@pytest.mark.parametrize(
    ("play", "left"),
    [
        ("spend Nora 3", 1),
        ("turn\nspend Nora 1", 0),
        ("join Nora --in docks\nspend Nora 1\njoin Nora --yes", 0),
        ("join Nora --in docks\nspend Nora 1\njoin Nora --yes\nscene", 0),
        ("join Nora --in docks\nspend Nora 1\njoin Nora --yes\nturn --in docks", 1),
    ],
)
def test_one_who_joins_a_fight_brings_only_what_they_spent_in_a_turn_still_running(docks, play, left):
    docks(f"turn --in docks\n{play}")
    assert_shows(docks("join Nora --in docks"), blood_left_this_turn=left)


@pytest.mark.parametrize("ending", ["session", "night", "advance 2 hours"])
def test_time_and_a_new_session_end_every_scene_and_ask_about_a_side_fight(docks, ending):
    docks(f"{ending} --dry-run\nturn --in docks")
    assert "The Docks" in docks.fails(ending, "confirm")
    docks(f"{ending} --yes")
    assert_shows(docks("status Lucian"), scene=None, blood_left_this_turn=None)
    assert "no side scene" in docks.fails("turn --in docks")
    docks(f"scene Attic --with Nora\nturn\n{ending}")


@pytest.mark.parametrize(
    ("line", "error", "cause"),
    [
        ("scene 'the docks' --with Nora", "refused", "open already"),
        ("scene --with Nora", "usage", "needs a title"),
        ("scene Attic --end docks", "usage", "nothing else"),
        ("join Nora --in doks", "refused", "Did you mean The Docks?"),
    ],
)
def test_a_slip_about_a_side_scene(docks, line, error, cause):
    assert cause in docks.fails(line, error)


def test_undoing_the_opening_keeps_what_happened_there(docks):
    docks("add Hunter --count 1 --in docks\nturn --in docks\ndamage Hunter1 1 blade")
    assert docks("undo 4 --yes")["voided"] == [6]
    assert_shows(docks("status Hunter1"), scene=None, track="X......")


def test_a_scene_outlives_one_of_its_cast_and_is_seen_by_a_correction_about_another(table):
    with milestones_every(3):
        table("add Nora\nadd Lucian\nspend Nora 1\nturn\nscene\nscene Docks --with Lucian\nturn --in Docks")
        table("join Nora --in Docks\nspend Nora 1")
        assert table("undo 4")["voided"] == []
        assert table("undo 3 --yes")["voided"] == []
        assert_shows(table("status"), scene="Docks", blood=9)
        table("verify")


@pytest.mark.parametrize(
    "reason", ["stake Thug1 3", "torpor Thug1", "set Thug1 --stay", "set Thug1 --name 'Thug1 Jones'", "set Thug1 --pc"]
)
def test_an_extra_who_matters_stays_for_good(table, reason):
    table(f"add Thug --count 2\n{reason}\nnight\nadjust Thug1 --unstaked\nscene")
    assert_shows(table("status"), id="2", extra=False)


def test_a_second_batch_is_numbered_on_and_found_with_a_space(table):
    table("add Thug --count 2\nretire Thug1\nadd thug --count 2")
    assert names(table) == ["Thug2", "thug3", "thug4"]
    assert_shows(table("damage 'thug 3' 1 blade"), name="thug3")
    table("undo 2 --yes")
    assert names(table) == ["thug3", "thug4"]


def test_a_headline_can_leave_out_those_whom_a_reader_does_not_see():
    assert vitae.Scene("Docks", ("2", "3")).limited_to({"3"}) == vitae.Scene("Docks", ("3",))
    blast = vitae.Damage("2", 4, "explosion", also=("3", "4"))
    assert blast.limited_to({"3", "4"}) == vitae.Damage("3", 4, "explosion", also=("4",))
    assert blast.shown_by_character and not vitae.Damage("2", 4, "explosion").shown_by_character


def test_a_turn_prints_its_number_in_its_own_scene(table):
    table("add Vera \n scene Docks --with Vera \n turn --in Docks")
    assert "A new turn, in the side scene Docks (turn 2)" in table.text("turn --in Docks")
    assert "A new turn (1)" in table.text("turn")
