"""The roster, and what every recording command shares."""

import pytest

from tests.rules.checks import assert_shows


def names(answer):
    return [character["name"] for character in answer["characters"]]


def test_a_newcomer_is_an_unhurt_vampire_full_of_blood(table):
    vera = table("add Vera")
    assert_shows(vera, kind="vampire", track=".......", blood=10, willpower=5, npc=False, secret=False)
    assert_shows(vera, generation=13, humanity=7, stamina=2, fortitude=0, strength=2, appearance=2, courage=3, armor=0)


def test_ratings_run_from_nothing_to_ten(table):
    for trait in ["humanity", "stamina", "fortitude", "strength", "appearance", "courage", "willpower", "armor"]:
        for rating in [0, 10]:
            assert_shows(table(f"add Vera --{trait} {rating} --dry-run"), **{trait: rating})
        for rating in [-1, 11]:
            assert trait in table.fails(f"add Vera --{trait} {rating}", "usage")


@pytest.mark.parametrize(
    ("value", "help"),
    [("--blood 11", "--max-blood"), ("--willpower-left 6", "--willpower"), ("--track XXXXXXXX", "--extra-boxes")],
)
def test_a_value_above_its_maximum_is_refused(table, value, help):
    table("add Vera")
    assert help in table.fails(f"add Otto {value}")
    assert help in table.fails(f"adjust Vera {value}")


def test_a_change_of_traits_touches_only_those_it_names(table):
    table("add Vera --stamina 4 --track X --blood 3")
    changed = table('set Vera --name "Vera Lind" --path Night --player Ann --embraced 1920 --npc --secret')
    assert_shows(changed, name="Vera Lind", path="Night", player="Ann", embraced=1920, npc=True, secret=True)
    assert_shows(changed, stamina=4, track="X......", blood=3)


def test_two_characters_cannot_share_a_name(table):
    table("add Vera\nadd Otto")
    for line in ["add VÉRA", "set Otto --name vera"]:
        assert "already in the chronicle" in table.fails(line)


def test_one_who_becomes_mortal_loses_pool_torpor_and_stake(table):
    table("add Vera\nstake Vera 3\ntorpor Vera")
    assert_shows(table("set Vera --kind mortal"), blood=0, state="active", staked=False, track="XXX....")


def test_extras_are_numbered_npcs_who_retire_when_the_scene_ends(table):
    table("add Vera")
    thugs = table("add Thug --kind mortal --count 2")
    assert names(thugs) == ["Thug1", "Thug2"]
    assert_shows(thugs, "Thug2", npc=True, kind="mortal")
    assert names(table("turn\nstatus")) == ["Vera", "Thug1", "Thug2"]
    assert names(table("advance 1 hours\nstatus")) == ["Vera"]


def test_the_retired_leave_status_are_untouched_by_time_and_free_their_name(table):
    table("add Vera --blood 1\nretire Vera\nadvance 1 years")
    assert names(table("status")) == []
    assert_shows(table("status --all"), blood=1, track=".......")
    assert_shows(table("add Vera"), blood=10)


def test_the_dead_can_be_retired(table):
    assert names(table("add Vera\ndestroy Vera sword\nretire Vera\nstatus")) == []


def test_an_adjustment_sets_values_outright_and_does_not_end_a_torpor(table):
    table("add Vera\ntorpor Vera --cause wounds")
    adjusted = table("adjust Vera --track */ --blood 2 --willpower-left 1 --staked")
    assert_shows(adjusted, track="*/.....", blood=2, willpower=1, staked=True, state="torpor")
    assert_shows(table("adjust Vera --unstaked"), track="*/.....", staked=False)


def test_no_adjustment_stakes_the_living(table):
    table("add Tom --kind mortal")
    assert "only a vampire" in table.fails("adjust Tom --staked")


def test_a_condition_is_held_once_and_cleared_in_any_letter_case(table):
    table("add Vera\ncondition Vera Frostbitten")
    assert_shows(table("condition Vera frostbitten"), conditions=["Frostbitten"])
    assert_shows(table("condition Vera FROSTBITTEN --clear"), conditions=[])
    assert "no condition" in table.fails("condition Vera frostbitten --clear")


def test_each_command_appends_exactly_one_entry_and_a_dry_run_or_a_refusal_none(table):
    assert table("add Thug --count 3")["entry"] == 2
    table("damage Thug1 1 lethal --dry-run")
    table.fails("heal Thug1")
    assert table("fire Thug1 torch --turns 3")["entry"] == 3
    assert table("advance 1 years")["entry"] == 4


def test_game_sessions_are_numbered_from_one(table):
    assert [table("session\nstatus")["session"] for _ in range(2)] == [1, 2]


def test_the_attacker_is_free_text_on_the_record(table):
    table("add Vera")
    for blow in ["damage Vera 1 lethal", "stake Vera 1", "destroy Vera sword"]:
        assert "from a hunter" in table(f'{blow} --from "a hunter"')["headline"]


def test_counts_start_at_one_but_the_levels_of_a_blow_at_nothing(table):
    table("add Vera --track *X --blood 9")
    counts = ["spend Vera", "feed Vera", "regain Vera", "buff Vera stamina", "heal Vera", "rest Vera", "mend Vera"]
    for line in [*counts, "drown Vera --turns", "add Thug --count", "stake Vera 3 --attack"]:
        assert "1" in table.fails(f"{line} 0", "usage")
    assert_shows(table("damage Vera 0 lethal\nstake Vera 0"), track="*X.....")
