import pytest

from tests.rules.checks import assert_shows


def test_one_blood_heals_one_level_bashing_first_and_never_aggravated(table):
    table("add Vera --track *XXX//")
    assert_shows(table("heal Vera"), track="*XXX/..", blood=9)
    assert_shows(table("heal Vera 2"), track="*XX....", blood=7)
    assert_shows(table("heal Vera all"), track="*......", blood=5)
    assert "`rest`" in table.fails("heal Vera")


def test_an_unconscious_ghoul_heals_with_blood_and_a_mortal_cannot(table):
    table("add Gil --kind ghoul --track XXXXXX/\nadd Tom --kind mortal --track *X")
    assert_shows(table("heal Gil 2"), track="XXXXX..", blood=0)
    for line in ["heal Tom", "rest Tom"]:
        assert "`treat`" in table.fails(line)


def test_healing_while_acting_needs_a_limit_over_one(table):
    table("add Vera --generation 10 --track XX\nadd Otto --generation 9 --track XX")
    assert "limit over 1" in table.fails("heal Vera --acting")
    table("turn")
    assert "limit over 1" in table.fails("heal Vera --acting")
    assert_shows(table("heal Otto --acting"), track="X......")


def test_with_reflexive_healing_anyone_heals_while_acting(house):
    house("add Vera --track XX\nturn")
    assert_shows(house("heal Vera --acting"), track="X......")


def test_nobody_rests_in_a_fight(table):
    table("add Vera --generation 4 --track *\nturn")
    assert "`scene`" in table.fails("rest Vera")


def test_a_rest_is_paid_on_going_to_sleep_and_heals_at_the_next_dusk(table):
    table("add Vera --track **X")
    assert_shows(table("rest Vera"), track="**X....", blood=5, willpower=5)
    assert_shows(table("advance 23 hours\nstatus Vera"), track="**X....")
    assert_shows(table("night"), track="*X.....", blood=4)
    assert_shows(table("night"), track="*X.....", blood=3)


def test_each_further_level_that_day_costs_willpower_however_it_is_asked_for(table):
    table("add Vera --generation 5 --track *****")
    assert_shows(table("rest Vera"), blood=35, willpower=5)
    assert_shows(table("rest Vera 2"), blood=25, willpower=3)
    assert_shows(table("night"), track="**.....", blood=24)
    assert_shows(table("rest Vera"), blood=19, willpower=3)


def test_a_rest_pays_only_for_the_wounds_there_are(table):
    table("add Vera --track *")
    assert_shows(table("rest Vera 4"), blood=5, willpower=5)
    assert "`night`" in table.fails("rest Vera")


def test_a_rest_without_the_willpower_costs_no_blood(table):
    table("add Vera --track ** --willpower-left 0")
    assert "Willpower" in table.fails("rest Vera 2")
    assert_shows(table("status Vera"), blood=10)


@pytest.mark.parametrize("fate", ["torpor Vera", "destroy Vera sword"])
def test_a_rest_is_lost_on_one_who_is_torpid_or_dead_by_dusk(table, fate):
    table(f"add Vera --track *\nrest Vera\n{fate}\nnight")
    assert_shows(table("status Vera"), track="*......", blood=5, resting=0)


def test_a_rest_still_heals_one_who_is_staked_by_dusk(table):
    table("add Vera --track *\nrest Vera\nstake Vera 3")
    assert_shows(table("night"), track="XXX....", blood=4)


def test_a_ghoul_with_enough_blood_can_rest(table):
    table("add Gil --kind ghoul --max-blood 6 --track ***\ntreat Gil\nrest Gil")
    assert_shows(table("night"), track="**.....", blood=1)


def test_in_house_a_day_heals_two_levels_at_most_for_eight_blood_and_no_willpower(house):
    house("add Vera --generation 6 --track ****")
    assert_shows(house("rest Vera"), blood=27, willpower=5)
    assert_shows(house("rest Vera"), blood=22, willpower=5)
    assert "at most 2" in house.fails("rest Vera")
    assert_shows(house("night"), track="**.....")


def test_v20_has_no_mending(table):
    table("add Vera --track *")
    assert "no mending" in table.fails("mend Vera")


def test_a_mend_is_paid_over_turns_and_nights_and_closes_with_the_last_point(house):
    house("add Vera --track **\nturn")
    assert "1 a turn" in house.fails("mend Vera")
    assert_shows(house("mend Vera 1\nturn\nmend Vera 1"), track="**.....", blood=8, willpower=5)
    assert_shows(house("night\nmend Vera 9"), track="*......", blood=6, willpower=4)
    assert_shows(house("mend Vera"), track=".......", blood=3, willpower=3)
    assert "no aggravated" in house.fails("mend Vera")


def test_only_the_last_point_of_a_mend_needs_the_willpower(house):
    house("add Vera --track * --willpower-left 0")
    assert_shows(house("mend Vera 2"), blood=8)
    assert "Willpower" in house.fails("mend Vera")


def test_part_payment_lapses_when_no_aggravated_wound_is_left(house):
    house("add Vera --track *\nmend Vera 2\nadjust Vera --track X\ndamage Vera 1 claws")
    assert_shows(house("mend Vera"), blood=5)


def test_anothers_power_heals_anyone_for_nothing(table):
    table("add Tom --kind mortal --track **XX/ \n add Vera --track XXX \n turn \n stake Vera 3")
    assert_shows(table("heal Tom 2 --free"), track="**X....")
    assert_shows(table("heal Tom all --free --aggravated"), track="X......")
    assert_shows(table("heal Vera 4 --free"), track="XX.....", blood=10, blood_left_this_turn=1)
    assert "no aggravated" in table.fails("heal Tom --free --aggravated")
    assert "--free" in table.fails("heal Vera --aggravated", "usage")
