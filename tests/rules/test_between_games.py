"""Steady nights, hunts, and diablerie on a Path."""

import pytest

from tests.rules.checks import assert_shows, events


@pytest.mark.parametrize(
    "time", ["advance 5 weeks --steady --yes", "night --steady --yes \n" * 35], ids=["jump", "nights"]
)
def test_steady_nights_change_only_what_was_paid_for_and_what_time_does_to_others(table, time):
    table("add Jonas --track **X --blood 7 --willpower-left 1 \n rest Jonas \n add Empty --blood 0")
    table("add Down --track XXXXXXX --blood 1 \n add Away --npc --blood 1 --track X \n add Held --blood 3")
    table("add Tom --kind ghoul --blood 1 \n add Cut --kind mortal --track XX/ \n add Nursed --kind mortal --track X")
    now = table(f"stake Held 3 \n treat Nursed \n {time} \n status")
    assert_shows(now, "Jonas", track="*X.....", blood=2, willpower=1)
    assert_shows(now, "Empty", track=".......", blood=0)
    assert_shows(now, "Down", state="incapacitated", blood=1)
    assert_shows(now, "Away", track=".......", blood=10)
    assert_shows(now, "Held", state="torpor")
    assert_shows(now, "Tom", blood=1, vitae_until="1999-05-05")
    assert_shows(now, "Cut", track="XX.....", care="none")
    assert_shows(now, "Nursed", track=".......")


def test_steady_nights_do_not_go_with_downtime(table):
    assert "--steady" in table.fails("night --steady --downtime", "usage")


def test_a_hunt_gains_its_points_or_a_dies_worth_up_to_a_full_pool(table):
    table("add Rico --generation 4 --blood 0 --track XX")
    assert_shows(table("hunt Rico 4 --dice 7,3,4 --points 3"), blood=3)
    found = table("hunt Rico 4 --successes 2")
    (die,) = (hunted["die"] for hunted in events(found, "Hunted"))
    assert_shows(found, blood=3 + die)
    assert found["details"][0] == f"Rico gains {die} blood" and found["roll"]["successes"] == 2
    again = table(f"hunt Rico 5 --replace {found['entry']} --same-dice --yes")
    assert_shows(again, blood=3 + die)
    assert_shows(table("hunt Rico 4 --successes 1 --points 100"), blood=50)


@pytest.mark.parametrize(("dice", "result"), [("2,3", "Rico finds no prey"), ("1,3", "Rico botches the hunt")])
def test_a_hunt_that_fails_says_how(table, dice, result):
    hunt = table(f"add Rico --blood 1 \n hunt Rico 2 --dice {dice} --points 3")
    assert_shows(hunt, blood=1)
    assert hunt["details"][0] == result


@pytest.mark.parametrize("how", ["set Rico --kind ghoul", "stake Rico 3", "adjust Rico --track XXXXXXX"])
def test_only_a_vampire_who_can_act_hunts(table, how):
    table(f"add Rico \n {how}")
    assert "hunt" in table.fails("hunt Rico 4")


def test_a_players_hunt_is_rolled_when_it_is_approved_on_its_own_night(table):
    asked = table("add Rico --player Ana --blood 1 \n seat Ana \n hunt Rico 30 --difficulty 2 --points 4 --seat Ana")
    assert asked["pending"] and asked["roll"] is None
    table(f"night \n approve {asked['entry']} --yes")
    assert table.character("Rico")["blood"] == 4


@pytest.mark.parametrize(("path", "left"), [("Path of Blood", 6), ("", 5), ("Humanity", 5), ("Inhumanity", 6)])
def test_diablerie_costs_humanity_and_no_path(table, path, left):
    table(f"add Fida --path '{path}' --humanity 6 \n add Voss --npc --blood 0 --generation 9 \n stake Voss 3")
    assert_shows(table("diablerize Fida Voss --yes"), "Fida", humanity=left, generation=12)


@pytest.mark.parametrize("line", ["Childe Childe 1", "Childe Tom 1", "Childe Gone 1"])
def test_a_bond_is_to_another_vampire_who_is_not_dead(table, line):
    table("add Childe \n add Tom --kind mortal \n add Gone \n destroy Gone fire")
    table.fails(f"bond {line}")
    table.fails("bond Tom Childe 4", "usage")
