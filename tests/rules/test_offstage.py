"""The offstage at dusk, and when time asks first."""

import pytest

from tests.rules.checks import assert_shows


def test_an_offstage_vampire_recovers_a_little_each_dusk(table):
    table("add Kane --npc --blood 2 --willpower-left 1 --track **XX/")
    assert_shows(table("night"), track="**XX...", blood=3, willpower=2, offstage=True, recovery_nights=1)
    assert_shows(table("advance 4 days"), track="*......", blood=7, willpower=5, recovery_nights=0)


def test_nights_offstage_and_in_downtime_count_together_and_keep_over_a_night_onstage(table):
    table("add Wren --offstage --track *\nadvance 3 days\nset Wren --onstage\nnight\nnight --downtime")
    assert_shows(table("status"), track="*......", recovery_nights=4)
    assert_shows(table("night --downtime"), track=".......")


def test_nights_of_recovery_are_not_saved_for_a_later_wound(table):
    table("add Wren --track *\nadvance 9 days --downtime\ndamage Wren 1 claws\nadvance 4 days --downtime")
    assert_shows(table("status"), track="*......")
    table("adjust Wren --track X\ndamage Wren 1 claws")
    assert_shows(table("night --downtime"), track="*......")


def test_an_npc_onstage_burns_blood_and_bleeds(table):
    table("add Hunted --npc --onstage\nadd Witness --npc --onstage --kind mortal --track X")
    night = table("night --yes")
    assert_shows(night, "Hunted", blood=9, offstage=False)
    assert_shows(night, "Witness", track="XX.....")


def test_the_offstage_living_get_the_care_that_they_need(table):
    table("add Witness --offstage --kind mortal --track XXXXXXX")
    assert_shows(table("advance 150 days"), track="XXXXXX.", bleeding=False)


@pytest.mark.parametrize(("sheet", "blood", "track"), [("", 5, "X......"), ("--npc", 8, ".......")])
def test_one_whom_a_correction_frees_recovers_only_if_offstage_anyway(table, sheet, blood, track):
    table(f"add Vera --blood 5 --track X {sheet}\nstake Vera 3\nadvance 3 days\nundo 3 --yes")
    assert_shows(table("status"), blood=blood, track=track)


def test_time_asks_at_the_first_wound_and_at_the_fall(table):
    table("add Vera --blood 0")
    table.fails("night", "confirm")
    table("night --yes\nadvance 3 hours\nadvance 5 days")
    table.fails("night", "confirm")


@pytest.mark.parametrize("respite", ["feed Vera 1", "feed Vera 1\nnight"])
def test_time_asks_again_after_a_dusk_that_did_not_wound(table, respite):
    table(f"add Vera --blood 0\nnight --yes\n{respite}")
    table.fails("advance 2 days", "confirm")


def test_time_asks_before_the_bleeding_die(table):
    table("add Tom --kind mortal --track XXXX\nnight --yes\nadvance 2 days")
    table.fails("night", "confirm")


def test_each_remedy_is_given_once(table):
    table("add Vera --blood 0\nadd Otto --blood 0\nadd Tom --kind mortal --track X\nadd Ann --kind mortal --track X")
    asked = table.text("night")
    assert [asked.count(way) for way in ("`feed`", "`treat`", "--downtime", "--offstage", "that bleeds")] == [1] * 5
    assert "To spare Vera and Otto: `feed` them." in asked


def test_dusk_shows_only_those_whom_it_changes(table):
    table("add Vera\nadd Prince --npc\nadd Tom --kind ghoul\nadd Ann --npc --kind mortal --track XXX")
    assert [character["name"] for character in table("night")["characters"]] == ["Vera"]
