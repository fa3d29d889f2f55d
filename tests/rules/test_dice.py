import pytest

from tests.rules.checks import assert_shows, rolls


@pytest.mark.parametrize(
    ("dice", "successes", "botch"),
    [
        ("6,5,10", 2, False),
        ("0,0,2", 2, False),
        ("7,8,1", 1, False),
        ("1,1,10", 0, False),
        ("2,3,5", 0, False),
        ("1,5,5", 0, True),
    ],
)
def test_ones_cancel_successes_and_botch_only_when_no_face_succeeds(table, dice, successes, botch):
    table("add Vera --courage 3")
    (roll,) = rolls(table(f"rotschreck Vera --difficulty 6 --dice {dice}"), "Courage")
    assert (roll["successes"], roll.get("botch", False)) == (successes, botch)


def test_soak_dice_succeed_on_six(table):
    table("add Vera")
    assert_shows(table("damage Vera 3 lethal --soak-dice 5,6"), track="XX.....")


def test_damage_dice_succeed_on_six(table):
    table("add Vera")
    assert_shows(table("fall Vera 30ft --sharp --dice 5,6,7 --soak 0"), track="XX.....")


def test_soak_and_damage_dice_cannot_botch(table):
    table("add Vera")
    blow = table("damage Vera 2 lethal --soak-dice 1,1")
    fall = table("fall Vera 20ft --dice 1,1 --soak 0")
    assert_shows(fall, track="XX.....")
    assert [roll.get("botch", False) for roll in rolls(blow) + rolls(fall, "damage")] == [False, False]


def test_with_no_roll_given_the_ledger_throws_ten_sided_dice(table):
    table("add Vera --stamina 10")
    (roll,) = rolls(table("damage Vera 1 lethal --roll-soak --bonus 90"))
    assert len(roll["dice"]) == 100
    assert set(roll["dice"]) <= set(range(1, 11))
    assert roll["successes"] == max(0, sum(face >= 6 for face in roll["dice"]) - roll["dice"].count(1))


def test_faces_must_be_as_many_as_the_pool_with_its_bonus(table):
    table("add Vera --stamina 2")
    assert "3 dice" in table.fails("damage Vera 4 lethal --soak-dice 7,7 --bonus 1")
    assert "2 dice" in table.fails("damage Vera 4 lethal --soak-dice 7,7,7")
    assert_shows(table("damage Vera 4 lethal --soak-dice 7,7,7 --bonus 1"), track="X......")
    assert_shows(table("damage Vera 2 lethal --soak-dice 7 --bonus -1"), track="XX.....")


def test_successes_are_taken_on_trust(table):
    table("add Vera --stamina 1 --courage 0")
    assert_shows(table("damage Vera 6 lethal --soak 5"), track="X......")
    assert_shows(table("rotschreck Vera --successes 2"), conditions=[])


def test_a_pool_of_no_dice_cannot_claim_a_soak(table):
    table("add Vera --stamina 0")
    assert "--soak-bonus" in table.fails("damage Vera 2 lethal --soak 1")
    assert "no dice" in table.fails("damage Vera 2 lethal --soak-dice 9")
    assert_shows(table("damage Vera 2 lethal --roll-soak"), track="XX.....")


def test_aggravated_cannot_be_soaked_by_more_than_its_pool(table):
    table("add Vera --fortitude 1")
    assert "1 die" in table.fails("damage Vera 3 claws --soak 2")
    assert "1 die" in table.fails("fire Vera torch --cover all --soak 2")
    assert_shows(table("damage Vera 3 claws --soak 2 --bonus 1"), track="*......")


@pytest.mark.parametrize("blow", ["claws", "claws --exact", "claws --bonus -5", "lethal --bonus 100"])
def test_a_soak_of_nothing_is_always_allowed(table, blow):
    table("add Vera")
    assert_shows(table(f"damage Vera 1 {blow} --soak 0"), level="bruised")


def test_typed_levels_are_not_soaked_unless_the_table_asks(table):
    table("add Vera --stamina 10 --fortitude 10")
    assert_shows(table("damage Vera 1 lethal"), track="X......")
    assert_shows(table("stake Vera 3"), track="XXXX...", staked=True)


@pytest.mark.parametrize(
    "hazard", ["fire Vera candle", "sun Vera faint", "heat Vera 300F", "shock Vera socket", "fall Vera 10ft"]
)
def test_the_ledger_rolls_the_soak_for_levels_that_it_worked_out(table, hazard):
    table("add Vera --stamina 0 --fortitude 3")
    assert len(rolls(table(hazard))[0]["dice"]) == 3
