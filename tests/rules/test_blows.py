import pytest

from tests.rules.checks import assert_shows, events, rolls, soak_pool
from vitae_ledger import preset


@pytest.mark.parametrize(
    ("kinds", "to_a_vampire", "to_the_living"),
    [
        ("bullet", "/......", "XX....."),
        ("headshot blade lethal l", "XX.....", "XX....."),
        ("fist club explosion bashing b", "/......", "//....."),
        ("claws fangs aggravated a agg", "**.....", "**....."),
    ],
)
def test_the_kind_of_a_blow_and_its_victim_decide_the_severity(table, kinds, to_a_vampire, to_the_living):
    table("add Vera\nadd Gil --kind ghoul\nadd Tom --kind mortal")
    for kind in kinds.split():
        for name, track in [("Vera", to_a_vampire), ("Gil", to_the_living), ("Tom", to_the_living)]:
            assert_shows(table(f"damage {name} 2 {kind} --dry-run"), track=track)


@pytest.mark.parametrize(("kind", "pools"), [("vampire", [7, 7, 2]), ("ghoul", [7, 7, 2]), ("mortal", [5, 4, 0])])
def test_each_kind_of_character_soaks_with_its_own_traits(table, kind, pools):
    table(f"add Kit --kind {kind} --stamina 1 --fortitude 2 --armor 4")
    assert [soak_pool(table(f"damage Kit 1 {severity} --roll-soak")) for severity in "bla"] == pools


def test_a_soak_greater_than_the_blow_heals_nothing(table):
    table("add Vera --track XX")
    assert_shows(table("damage Vera 1 lethal --soak 3"), track="XX.....")


@pytest.mark.parametrize(
    ("blow", "track"), [("1 b", "......."), ("9 b --soak 2", "///...."), ("6 b --soak 3", "/......")]
)
def test_a_vampire_halves_what_is_left_of_bashing_rounding_down(table, blow, track):
    table("add Vera")
    assert_shows(table(f"damage Vera {blow}"), track=track)


def test_exact_damage_is_neither_soaked_nor_halved(table):
    table("add Vera")
    assert "no soak" in table.fails("damage Vera 5 bullet --exact --soak 1", "usage")
    assert_shows(table("damage Vera 5 bullet --exact"), track="/////..")


def test_blood_prevents_levels_as_they_land_after_soak_and_halving(house):
    house("add Vera")
    assert_shows(house("damage Vera 8 bashing --soak 2 --heal 2"), track="/......", blood=8)
    assert_shows(house("damage Vera 2 lethal --heal 5"), track="/......", blood=6)


def test_aggravated_cannot_be_healed_as_it_lands(house):
    house("add Vera")
    assert "aggravated" in house.fails("damage Vera 2 claws --heal 1")


def test_a_blow_whose_healing_cannot_be_paid_for_is_refused_whole(house):
    house("add Vera --blood 1\nadd Tom --kind mortal")
    assert "2 blood" in house.fails("damage Vera 3 lethal --heal 2")
    assert "mortal" in house.fails("damage Tom 3 lethal --heal 1")
    assert_shows(house("status Vera"), track=".......", blood=1)


@pytest.mark.parametrize(
    ("rules", "before", "blow", "after"),
    [
        ("v20", "//", "3 lethal", "XXX//.."),
        ("v20", "XX//", "1 aggravated", "*XX//.."),
        ("house", "//", "3 lethal", "XXX...."),
        ("house", "XX", "2 bashing", "XX//..."),
        ("house", "XX//", "1 aggravated", "*X//..."),
        ("house", "X//", "2 aggravated", "**/...."),
        ("house", "*/", "1 lethal", "*X....."),
        ("v20 --set excess=stops", "X/////", "3 lethal", "XXXX///"),
    ],
)
def test_a_mark_pushes_lighter_ones_down_or_overwrites_the_topmost(table, rules, before, blow, after):
    table(f"rules {rules}\nadd Vera --track {before}")
    assert_shows(table(f"damage Vera {blow} --exact"), track=after)


# The rules, who is struck, the severity of one level, and the full track before and after it.
FULL_TRACKS = """
v20                            vampire  bashing     XX/////  XXX////  torpor
v20                            vampire  bashing     XXXXXXX  XXXXXXX  torpor
v20                            vampire  lethal      *X/////  *XX////  torpor
v20                            vampire  lethal      *XXXXXX  *XXXXXX  torpor
v20                            vampire  aggravated  XXXX///  *XXXX//  dead
v20                            mortal   bashing     XXXXXX/  XXXXXXX  incapacitated
v20                            mortal   bashing     XXXXXXX  XXXXXXX  dead
v20                            mortal   lethal      ///////  X//////  dead
v20                            mortal   aggravated  ///////  *//////  dead
v20                            ghoul    bashing     ///////  X//////  incapacitated
v20                            ghoul    bashing     *XXXXXX  *XXXXXX  dead
v20                            ghoul    lethal      XX/////  XXX////  dead
v20                            ghoul    aggravated  XXXXXXX  *XXXXXX  dead
house                          vampire  bashing     XXXXXXX  XXXXXXX  torpor
house                          vampire  lethal      XXXXXX/  XXXXXXX  torpor
house                          vampire  lethal      XXXXXXX  *XXXXXX  torpor
house                          vampire  lethal      *******  *******  torpor
house                          vampire  aggravated  XXXX///  *XXX///  dead
house                          mortal   lethal      XXXXXXX  XXXXXXX  dead
--set=full_track=upgrades      vampire  bashing     XXXXXX/  XXXXXXX  incapacitated
--set=full_track=upgrades      vampire  lethal      XXXXXX/  XXXXXXX  incapacitated
--set=full_track=upgrades      vampire  lethal      XXXXXXX  XXXXXXX  torpor
--set=full_track=upgrades      vampire  aggravated  ///////  *//////  dead
--set=full_track=upgrades      mortal   lethal      XXXXXX/  XXXXXXX  incapacitated
--set=full_track=upgrades      mortal   lethal      XXXXXXX  XXXXXXX  dead
"""


@pytest.mark.parametrize("row", FULL_TRACKS.strip().splitlines(), ids=lambda row: " ".join(row.split()))
def test_a_level_that_meets_a_full_track_upgrades_fells_or_kills(table, row):
    rules, kind, severity, before, after, state = row.split()
    table(f"rules {rules}\nadd Kit --kind {kind} --track {before}")
    assert_shows(table(f"damage Kit 1 {severity} --exact"), track=after, state=state)


def test_in_v20_the_levels_past_the_last_box_carry_on(table):
    table("add Vera --track /////")
    assert_shows(table("damage Vera 4 bashing --exact"), track="XX/////", state="torpor", cause="wounds")


def test_bashing_kills_the_living_only_once_the_whole_track_is_lethal(table):
    table("add Tom --kind mortal")
    assert_shows(table("damage Tom 14 club"), track="XXXXXXX", state="incapacitated")
    assert_shows(table("damage Tom 1 club"), state="dead")


@pytest.mark.parametrize("kind", ["vampire", "mortal"])
def test_in_house_it_takes_a_separate_blow_to_finish_someone(house, kind):
    house(f"add Kit --kind {kind} --track XX////")
    assert_shows(house("damage Kit 20 claws"), track="*******", state="incapacitated")
    assert_shows(house("damage Kit 1 claws"), state="dead")


def test_the_level_that_kills_is_marked_and_the_rest_are_dropped(table):
    table("add Vera --track XXXXXX")
    assert_shows(table("damage Vera 6 fangs"), track="**XXXXX", state="dead")


def test_death_ends_torpor_and_paralysis(table):
    table("add Vera\nstake Vera 3\ncondition Vera paralyzed\ntorpor Vera")
    assert_shows(table("destroy Vera incineration"), state="dead", torpor=None, staked=False, conditions=[])


def test_wounds_in_torpor_are_marked_and_do_not_restart_the_count(table):
    table("add Vera --track //////\ndamage Vera 2 lethal\nadvance 4 days")
    assert_shows(table("damage Vera 2 lethal"), track="XXXX///", since="1999-03-01", rises_on="1999-03-15")


def test_damage_past_incapacitated_turns_a_chosen_torpor_into_one_from_wounds(table):
    table("add Vera\ntorpor Vera\nadvance 3 days")
    assert_shows(table("damage Vera 7 lethal"), cause="voluntary", since="1999-03-01")
    assert_shows(table("damage Vera 2 bashing"), cause="wounds", since="1999-03-04", rises_on="1999-03-18")


def test_damage_past_incapacitated_leaves_a_torpor_from_hunger_as_it_is(table):
    table("add Vera\ntorpor Vera --cause hunger\nnight")
    assert_shows(table("damage Vera 2 lethal"), cause="hunger", since="1999-03-01")


@pytest.mark.parametrize("rules", ["v20", "house"])
def test_one_aggravated_level_in_torpor_is_final_death_unless_it_is_soaked(table, rules):
    table(f"rules {rules}\nadd Vera --fortitude 1\ntorpor Vera")
    assert_shows(table("damage Vera 1 claws --soak 1"), state="torpor")
    assert_shows(table("damage Vera 3 claws"), track="*......", state="dead")


@pytest.mark.parametrize("kind", ["vampire", "ghoul", "mortal"])
def test_destruction_kills_at_any_health(table, kind):
    table(f"add Kit --kind {kind}")
    assert_shows(table('destroy Kit "a blast" --from Sabbat'), state="dead", track=".......")


@pytest.mark.parametrize(("sheet", "remains"), [("--embraced 1899", "ash"), ("--embraced 1900", "corpse"), ("", None)])
def test_a_vampire_of_a_hundred_years_leaves_ash_and_a_younger_one_a_corpse(table, sheet, remains):
    table(f"add Vera {sheet}")
    assert events(table("destroy Vera sword"), "FinalDeath")[0].get("remains") == remains


TAKING_PART = """
damage Vera 1 lethal, heal Vera, rest Vera, mend Vera, treat Vera, spend Vera 1, spend Vera 1 willpower,
feed Vera 1, feed Otto 1 --from Vera, regain Vera 1, buff Vera stamina 1, stake Vera 3, unstake Vera, torpor Vera,
awaken Vera --force, destroy Vera again, fire Vera torch, sun Vera moon, heat Vera 20C, shock Vera fence,
break-free Vera, fall Vera 5ft, drown Vera, rotschreck Vera, condition Vera cold
"""


def test_the_dead_take_no_part_in_anything(house):
    house("add Vera --track *X --blood 5\nadd Otto --blood 5\ndestroy Vera sword")
    for line in TAKING_PART.split(","):
        assert "Vera is dead" in house.fails(line.strip())
    house("advance 2 days\nadvance 1 week --downtime")
    assert_shows(house("status Vera"), track="*X.....", blood=5)


def test_a_note_a_change_of_traits_and_an_adjustment_still_touch_the_dead(table):
    table('add Vera\ndestroy Vera sword\nnote "Mourned by none" --about Vera')
    assert_shows(table("set Vera --stamina 4"), stamina=4, state="dead")
    assert_shows(table("adjust Vera --blood 1"), blood=1, state="dead")
    assert_shows(table("adjust Vera --alive"), state="active")


@pytest.mark.parametrize(
    ("soak", "marks"),
    [("5,5,4,2 --soak-difficulty 5", 3), ("10,10,3,4 --specialty", 1), ("10,1,3,4 --specialty", 4), ("10,10,3,4", 3)],
)
def test_a_soak_at_another_difficulty_or_with_a_specialty(table, soak, marks):
    table("add Adder --stamina 4")
    assert_shows(table(f"damage Adder 5 knife --soak-dice {soak}"), track=("X" * marks).ljust(7, "."))


def test_the_soak_takes_the_wound_penalty_if_the_rules_say_so(table):
    table("rules --set penalty_on=soak\nadd Adder --stamina 4 --track XXXX")
    assert soak_pool(table("damage Adder 1 knife --roll-soak")) == 2


@pytest.mark.parametrize(
    ("weapons", "like"), [("knife sword axe arrow", "blade"), ("pistol rifle shotgun", "bullet"), ("kick", "fist")]
)
def test_the_ordinary_weapons(weapons, like):
    deals = {name: (weapon.vampire, weapon.living) for name, weapon in preset().weapons.items()}
    assert {deals[name] for name in weapons.split()} == {deals[like]}


def test_one_blow_hits_several_each_with_their_own_soak(table):
    table("add Nora --stamina 1\nadd Lucian --stamina 4\nadd Ana --kind mortal --stamina 3")
    blast = table("damage Nora 4 explosion --also Lucian --also Ana --also Nora --roll-soak")
    assert blast["headline"] == "Nora is hit: 4 explosion (also Lucian and Ana)"
    assert [(roll["who"], len(roll["dice"])) for roll in rolls(blast)] == [("2", 1), ("3", 4), ("4", 3)]


def test_a_blow_still_hits_the_others_when_a_correction_takes_one_away(table):
    table("add Nora\nadd Lucian --fortitude 3\nfire Nora torch --turns 2 --also Lucian")
    burnt = table.character("Lucian")
    assert table("undo 2 --yes")["voided"] == []
    assert table.character("Lucian") == burnt


def test_a_specialty_can_soak_two_aggravated_levels_a_die(table):
    table("add Tough --fortitude 1")
    assert_shows(table("damage Tough 3 claws --soak 2 --specialty"), track="*......")
    assert "cannot soak 3" in table.fails("damage Tough 3 claws --soak 3 --specialty")
