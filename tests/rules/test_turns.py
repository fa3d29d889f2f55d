"""The limits of a turn, and changing the order."""

import pytest

from tests.rules.checks import assert_shows, events


def this_turn(table, name):
    return table.character(name)["this_turn"]


def test_celerity_takes_no_more_blood_in_a_turn_than_its_dots(table):
    table("add Quick --celerity 2 --generation 8 \n add Slow --player Ana \n seat Ana \n spend Quick 3 --for Celerity")
    table("turn \n spend Quick 1 --for Celerity")
    assert "no Celerity" in table.fails("spend Slow 1 --for Celerity --seat Ana")
    assert "only 1 more" in table.fails("spend Quick 2 --for Celerity")
    over = table("spend Quick 3 --for Celerity --over-limit")
    assert_shows(over, blood=8)
    assert "no action for 2 of it" in " ".join(over["details"])
    assert this_turn(table, "Quick")["celerity"] == 2
    table("condition Quick hasted --gives celerity=1 \n spend Quick 1 --for Celerity")


def test_a_correction_voids_no_spend_for_celerity_but_it_buys_no_action(table):
    table("add Quick --celerity 2 \n turn \n spend Quick 2 --for Celerity")
    assert table("set Quick --celerity 1 --after 2 --yes")["voided"] == []
    assert (table.character("Quick")["blood"], this_turn(table, "Quick")["celerity"]) == (8, 1)


@pytest.mark.parametrize("second", ["roll Ivo 3", "attack Ivo Mara fist --successes 0", "hunt Ivo 3"])
def test_willpower_buys_one_success_a_turn_in_a_fight(table, second):
    table(f"add Ivo --willpower 9 \n add Mara \n {second} --willpower \n {second} --willpower")
    turn = table("turn")["entry"]
    table("roll Ivo 3 --willpower \n roll Mara 3 --willpower \n spend Ivo 1 willpower --for pain")
    assert "already" in table.fails(f"{second} --willpower")
    table(f"turn \n {second} --willpower")
    assert table(f"roll Ivo 3 --willpower --after {turn} --yes")["voided"] == []


def test_a_success_that_is_bought_in_private_is_known_only_to_its_own_player(table):
    table("add Ivo --player Ana \n seat Ana \n seat Ben \n turn \n roll Ivo 3 --willpower --private")
    seen = [this_turn(table, f"Ivo --seat {seat}")["bought_a_success"] for seat in ("Ana", "Ben")]
    assert seen == [True, False]


@pytest.mark.parametrize(("drink", "turns"), [("feed Ivo 3", "1 turn"), ("drain Ivo Mara 7", "3 turns")])
def test_a_drink_in_a_fight_says_how_long_it_takes(table, drink, turns):
    assert "turn" not in " ".join(table("add Ivo --blood 0 \n add Mara \n feed Ivo 1")["details"])
    assert f"drinks for {turns}, at 3 a turn" in " ".join(table(f"turn \n {drink}")["details"])


def test_actions_are_counted_in_a_fight_and_never_refused(table):
    table("add Ivo \n add Mara \n attack Ivo Mara fist --successes 0 --dodge")
    assert this_turn(table, "Ivo")["actions"] == 0
    table("turn \n attack Ivo Mara fist --successes 0 --dodge \n attack Ivo Mara fist --successes 0")
    assert [this_turn(table, name)["actions"] for name in ("Ivo", "Mara")] == [2, 1]
    table("turn")
    assert this_turn(table, "Ivo")["actions"] == 0


def test_a_stated_total_holds_until_the_next_roll(table):
    table("add Ivo --wits 5 \n add Mara \n initiative Ivo Mara --dice 9,1")
    assert table("initiative Ivo --total 0")["details"] == ["Initiative: Ivo 0"]
    assert table("status")["order"] == ["Mara", "Ivo"]
    table("set Ivo --wits 6 --after 3 --yes")
    assert table.character("Ivo")["initiative"] == 0
    table("turn")
    assert table.character("Ivo")["initiative"] > 8
    table.fails("initiative --total 3", "usage")
    table.fails("initiative Ivo --total 3 --dice 4", "usage")


def test_a_player_can_delay_and_nothing_more(table):
    table("add Ivo --player Ana \n add Mara \n seat Ana \n turn")
    table.fails("initiative Ivo --total 3 --seat Ana")
    table("initiative Ivo Mara --dice 5,5")
    for line in ("Ivo --total 9", "Ivo --total 20", "Mara --total 3"):
        table.fails(f"initiative {line} --seat Ana")
    assert_shows(table("initiative Ivo --total 8 --seat Ana"), initiative=8)
    assert "has an initiative of 9" in table("undo --seat Ana \n log --seat Ana")["entries"][-1]["details"][0]


def test_the_torpid_and_the_staked_do_not_roll_at_a_turn(table):
    table("add Ivo \n add Mara \n add Tom \n add Down --track XXXXXXX \n initiative Ivo Mara Tom Down")
    rolled = events(table("stake Mara 3 \n torpor Tom \n turn"), "InitiativeRolled")
    assert [one["who"] for one in rolled] == ["2", "5"]


def test_initiative_with_nobody_onstage_names_those_who_are_not(table):
    table("add Sheriff --npc")
    assert "offstage: Sheriff" in table.fails("initiative")
