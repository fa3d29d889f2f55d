import pytest

from tests.rules.checks import assert_shows, rolls


@pytest.mark.parametrize(("dice", "hit"), [("8,8,8", False), ("10,1", False), ("2,9", True)])
def test_a_rolled_attack_needs_a_nine_or_nothing_lands(table, dice, hit):
    table("add Vera")
    assert_shows(table(f"stake Vera 4 --dice {dice}"), staked=hit, track="XXXX..." if hit else ".......")


def test_the_ledger_can_roll_the_attack(table):
    table("add Vera")
    attack = table("stake Vera 3 --attack 6")
    (roll,) = rolls(attack, "attack")
    assert (len(roll["dice"]), roll["difficulty"]) == (6, 9)
    assert_shows(attack, staked=roll["successes"] > 0)


def test_a_stake_always_wounds_but_paralyzes_only_with_three_levels_after_soak(table):
    table("add Vera --stamina 1 --armor 1")
    assert_shows(table("stake Vera 4 --soak-dice 6,6"), track="XX.....", staked=False)
    assert_shows(table("stake Vera 4 --soak-dice 6,5"), track="XXXXX..", staked=True)


def test_levels_that_find_no_box_still_paralyze(house):
    house("add Vera --track XXXXXX")
    assert_shows(house("stake Vera 3"), state="incapacitated", staked=True)


@pytest.mark.parametrize("kind", ["ghoul", "mortal"])
def test_a_stake_only_wounds_the_living(table, kind):
    table(f"add Kit --kind {kind}")
    assert_shows(table("stake Kit 5"), track="XXXXX..", staked=False)


def test_the_staked_stay_conscious_can_choose_torpor_and_cannot_be_staked_again(table):
    assert_shows(table("add Vera\nstake Vera 3"), state="active", staked=True)
    assert "already staked" in table.fails("stake Vera 3")
    assert_shows(table("torpor Vera"), cause="voluntary", staked=True)


def test_pulling_a_stake_out_needs_a_six_and_frees_at_once(table):
    table("add Vera\nstake Vera 3")
    assert_shows(table("unstake Vera --dice 5,5,5"), staked=True)
    assert_shows(table("unstake Vera --successes 0"), staked=True)
    assert_shows(table("unstake Vera --dice 6"), staked=False, track="XXX....")
    assert_shows(table("spend Vera 1"), blood=9)
    assert "not staked" in table.fails("unstake Vera")


def test_the_ledger_can_roll_the_pull(table):
    table("add Vera\nstake Vera 3")
    pull = table("unstake Vera --strength 4")
    (roll,) = rolls(pull, "Strength")
    assert (len(roll["dice"]), roll["difficulty"]) == (4, 6)
    assert_shows(pull, staked=roll["successes"] == 0)


def test_torpor_goes_on_when_the_stake_comes_out(table):
    table("add Vera\nstake Vera 8")
    assert_shows(table("unstake Vera"), staked=False, state="torpor", rises_on="1999-03-15")
