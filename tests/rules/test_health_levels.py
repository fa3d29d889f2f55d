import pytest

from tests.rules.checks import assert_shows, rolls, soak_pool


def test_each_box_has_its_level_penalty_and_movement(table):
    assert_shows(table("add Vera"), track=".......", level="unhurt", penalty=0, movement="free", state="active")
    for level, penalty, movement in [
        ("bruised", 0, "free"),
        ("hurt", -1, "free"),
        ("injured", -1, "half running speed"),
        ("wounded", -2, "walks, cannot run"),
        ("mauled", -2, "hobbles, 3 yards a turn"),
        ("crippled", -5, "crawls, 1 yard a turn"),
        ("incapacitated", None, "cannot move"),
    ]:
        assert_shows(table("damage Vera 1 lethal"), level=level, penalty=penalty, movement=movement)


def test_a_track_is_written_worst_mark_first_and_its_last_mark_gives_the_level(table):
    assert_shows(table("add Vera --track /X*/"), track="*X//...", level="wounded")


def test_the_living_are_unconscious_at_incapacitated(table):
    assert_shows(table("add Tom --kind mortal --track ///////"), state="incapacitated")
    assert "Unconscious" in table.text("status Tom")


def test_huge_size_gives_one_more_bruised_box(table):
    assert_shows(table("add Ox --extra-boxes bruised --track XX"), track="XX......", level="bruised")
    assert_shows(table("damage Ox 5 lethal"), level="crippled", state="active")
    assert_shows(table("damage Ox 1 lethal"), track="XXXXXXXX", state="incapacitated")


def test_an_extra_box_sits_at_its_own_level(table):
    table("add Ox --extra-boxes crippled,hurt,mauled,injured,wounded --track X")
    for level in ["hurt", "injured", "wounded", "mauled", "crippled"]:
        assert_shows(table("damage Ox 1 lethal"), level=level)
        assert_shows(table("damage Ox 1 lethal"), level=level)


def test_nobody_has_an_extra_incapacitated_box(table):
    assert "incapacitated" in table.fails("add Ox --extra-boxes incapacitated", "usage")


@pytest.mark.parametrize(
    ("kind", "before", "after"), [("vampire", "**XXXX///", "**XXXX/"), ("mortal", "*" * 7 + "X/", "*" * 7)]
)
def test_marks_that_no_longer_fit_drop_off_lightest_first_and_do_no_harm(table, kind, before, after):
    table(f"add Ox --kind {kind} --extra-boxes bruised,hurt --track {before}")
    assert_shows(table("set Ox --extra-boxes none"), track=after, state="incapacitated")


def test_the_wound_penalty_applies_to_breaking_contact(table):
    table("add Vera --strength 5 --track XXXX")
    assert rolls(table("break-free Vera"), "Strength")[0]["pool"] == 3


def test_the_wound_penalty_spares_soak_rotschreck_and_awakening(table):
    table("add Vera --stamina 4 --courage 3 --humanity 8 --track XXXXXX")
    assert soak_pool(table("damage Vera 1 bashing --roll-soak")) == 4
    assert len(rolls(table("rotschreck Vera"), "Courage")[0]["dice"]) == 3
    table("torpor Vera --until 1999-03-01")
    assert len(rolls(table("awaken Vera"), "Awakening")[0]["dice"]) == 8
