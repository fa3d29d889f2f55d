"""Conditions that end by themselves, and that change ratings."""

import pytest

from tests.rules.checks import assert_shows, rolls


def test_a_condition_gives_dots_and_ends_by_itself(table):
    table('add Myca \n turn \n condition Myca "Horrid Form" --lasts scene --gives stamina=3 --gives strength=3')
    table("condition Myca warded --lasts night --gives fortitude=1 \n condition Myca slowed --lasts 1")

    assert "warded (+1 Fortitude; until dusk), slowed (1 turn left)" in " ".join(table.text("status").split())

    def now():
        myca = table.character("Myca")
        return myca["soak"]["lethal"], myca["stamina"], [effect["lasts"] for effect in myca["effects"]]

    assert [now(), *(table(line) and now() for line in ("turn", "scene", "advance 5 hours", "night"))] == [
        (6, 2, ["scene", "night", 1]),
        (6, 2, ["scene", "night"]),
        (3, 2, ["night"]),
        (3, 2, ["night"]),
        (2, 2, []),
    ]
    assert table.character("Myca")["conditions"] == []


@pytest.mark.parametrize("start", ["turn", "initiative"])
def test_turns_count_from_the_first_if_the_fight_has_not_begun(table, start):
    table(f"add Myca \n condition Myca slowed --lasts 2 \n {start} \n turn")
    assert table.character("Myca")["effects"] == [{"condition": "slowed", "lasts": 1, "gives": []}]
    assert "Myca: loses the condition 'slowed'" in table("turn")["details"]


def test_only_the_turns_of_their_own_scene_count_and_its_end_is_the_latest(table):
    table("add Myca \n scene Docks --with Myca \n turn --in Docks \n condition Myca slowed --lasts 2 \n turn \n turn")
    assert table.character("Myca")["effects"][0]["lasts"] == 2
    assert_shows(table("scene --end Docks"), conditions=[])


def test_giving_it_again_replaces_its_length_and_effect(table):
    table("add Myca \n turn \n condition Myca Huge --lasts 1 --gives stamina=3 \n condition Myca huge \n turn \n scene")
    assert_shows(table("status"), conditions=["Huge"], effects=[])


def test_a_correction_counts_the_turns_again(table):
    table("add Myca \n turn \n condition Myca slowed --lasts 2 \n turn \n turn \n undo 5 --yes")
    assert table.character("Myca")["conditions"] == ["slowed"]
    table("condition Myca blinded --lasts 1 --after 4 --yes")
    assert table.character("Myca")["conditions"] == ["slowed"]
    table("verify")


def test_it_reaches_every_roll_and_never_goes_below_nothing(table):
    table("add Myca --celerity 1 \n add Tom \n condition Myca odd --gives self-control=2 --gives dexterity=-5")
    assert rolls(table("frenzy Myca"), "Self-Control")[0]["pool"] == 5
    assert rolls(table("attack Myca Tom fist"), "attack")[0]["pool"] == 1


@pytest.mark.parametrize(
    "options",
    ["--gives humanity=1", "--gives willpower=1", "--gives stamina", "--lasts 0", "--lasts soon", "--clear --lasts 1"],
)
def test_what_makes_no_sense_is_refused(table, options):
    table("add Myca")
    table.fails(f"condition Myca odd {options}", "usage")
