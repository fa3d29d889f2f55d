"""Celerity, healing all that can be paid for, and the limits on buffs."""

import pytest

from tests.rules.checks import assert_shows


@pytest.mark.parametrize("how", ["--for Celerity", "--for 'CELERITY 3'", "--for Potence+celerity", "--over-limit"])
def test_blood_beyond_the_limit_is_neither_limited_nor_counted(table, how):
    table("add Rosa --track X --celerity 10\nturn")
    assert_shows(table(f"spend Rosa 3 {how}"), blood=7, blood_left_this_turn=1)
    assert_shows(table("heal Rosa"), blood_left_this_turn=0)
    assert_shows(table(f"spend Rosa 2 {how}"), blood=4)
    assert "has 4" in table.fails(f"spend Rosa 5 {how}")


def test_only_a_whole_word_of_the_setting_lifts_the_limit(table):
    table("add Rosa\nturn")
    assert "--over-limit" in table.fails("spend Rosa 2 --for Celerityish")
    table("rules --set 'beyond_the_limit=Temporis,blood rage'\nspend Rosa 2 --for 'Blood Rage'")
    table.fails("spend Rosa 2 --for Celerity")


def test_healing_all_stops_at_the_pool_the_reserve_and_the_turn(table):
    table("add Thin --generation 14 --blood 5 --track XXXXX\nadd Elder --generation 8 --track XXXXX")
    assert_shows(table("heal Thin all"), track="XX.....", blood=2)
    table.fails("heal Thin all")
    table("turn")
    table.fails("heal Elder 4")
    assert_shows(table("heal Elder all"), track="XX.....", blood=12)
    assert "has 0 left" in table.fails("heal Elder all")


@pytest.mark.parametrize(
    ("sheet", "most"), [("", 6), ("--generation 8", 6), ("--generation 7", 7), ("--generation 5", 9)]
)
@pytest.mark.parametrize("attribute", ["stamina", "strength"])
def test_a_buff_past_the_generations_limit_needs_the_storytellers_word(table, sheet, most, attribute):
    table(f"add Brute {sheet}")
    assert "three turns" not in table.text(f"buff Brute {attribute} {most - 2}")
    assert "--over-limit" in table.fails(f"buff Brute {attribute} 1")
    assert "three turns" in table(f"buff Brute {attribute} 1 --over-limit")["details"][0]


def test_no_buff_passes_ten(table):
    table("add Elder --generation 4 --stamina 9\nbuff Elder stamina 1")
    assert "10" in table.fails("buff Elder stamina 1 --over-limit")
    table.fails("buff Elder dexterity 11 --over-limit")


def test_a_correction_does_not_void_a_buff_for_its_size(table):
    table("add Brute\nbuff Brute stamina 4")
    assert table("set Brute --stamina 5 --after 2")["voided"] == []
    assert_shows(table("status"), buffs={"stamina": 4}, soak={"bashing": 9, "lethal": 9, "aggravated": 0})


def test_undoing_a_turn_makes_no_power_free(table):
    table("add Ivo \n turn \n buff Ivo stamina 1 \n turn \n spend Ivo 1 \n undo 5 --yes")
    assert table.character("Ivo")["blood"] == 8
