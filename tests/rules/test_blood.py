import pytest

from tests.rules.checks import assert_shows, rolls, soak_pool


def test_generation_gives_the_pool_and_the_limit_a_turn(table):
    pools = [50, 40, 30, 20, 15, 14, 13, 12, 11, 10, 10, 10]
    limits = [10, 8, 6, 4, 3, 2, 1, 1, 1, 1, 1, 1]
    for generation, pool, limit in zip(range(4, 16), pools, limits, strict=True):
        assert_shows(table(f"add Vera --generation {generation} --dry-run"), blood=pool, max_blood=pool, per_turn=limit)


def test_a_ghoul_holds_two_points_and_a_mortal_none(table):
    assert_shows(table("add Gil --kind ghoul"), blood=2, max_blood=2, per_turn=1)
    assert_shows(table("add Tom --kind mortal"), blood=0, max_blood=0)
    for line in ["spend Tom 1", "feed Tom 1", "buff Tom strength 1"]:
        assert "no blood pool" in table.fails(line)


@pytest.mark.parametrize(("generation", "kept"), [(14, 2), (15, 4)])
def test_thin_blood_keeps_its_last_points_for_the_night_and_awakening(table, generation, kept):
    table(f"add Vera --generation {generation} --track X")
    assert_shows(table(f"spend Vera {10 - kept}"), blood=kept)
    for line in ["spend Vera 1", "heal Vera", "buff Vera stamina 1"]:
        assert "thin blood" in table.fails(line)
    assert_shows(table("night"), blood=kept - 1)
    table("torpor Vera --until 1999-03-02")
    assert_shows(table("awaken Vera --successes 1"), blood=kept - 2, state="active")


def test_the_pool_and_the_limit_can_be_set_outright(table):
    assert_shows(table("add Vera --max-blood 17"), max_blood=17, per_turn=1)
    assert_shows(table("add Gil --kind ghoul --per-turn 2"), max_blood=2, per_turn=2)


@pytest.mark.parametrize("generation", [3, 16])
def test_any_other_generation_needs_both_set_outright(table, generation):
    assert "--per-turn" in table.fails(f"add Vera --generation {generation} --max-blood 60")
    assert_shows(table(f"add Vera --generation {generation} --max-blood 60 --per-turn 12"), blood=60, per_turn=12)


def test_in_a_fight_the_limit_covers_all_that_is_spent_in_a_turn(house):
    house("""
        add Vera --generation 6 --track *X
        spend Vera 9
        turn
        spend Vera 2
        heal Vera
        buff Vera strength 1
        mend Vera 1
        damage Vera 1 lethal --heal 1
    """)
    assert "6 a turn" in house.fails("spend Vera 1")
    house("turn")
    assert_shows(house("spend Vera 6"), blood=9)


@pytest.mark.parametrize("ending", ["scene", "session", "night", "advance 1 hours"])
def test_the_end_of_a_scene_ends_the_fight_and_the_buffs(table, ending):
    table(f"rules --set offstage=holds\nadd Vera --npc\nturn\nbuff Vera stamina 1\n{ending}")
    assert_shows(table("spend Vera 4"), blood=5, buffs={})


def test_an_amount_is_cut_to_what_is_useful_before_it_is_paid_for(table):
    table("add Vera --blood 1 --track /\nturn")
    assert_shows(table("heal Vera 9"), track=".......", blood=0)


def test_what_cannot_be_afforded_is_refused_whole(table):
    table("add Vera --blood 3 --willpower-left 2")
    assert "has 3" in table.fails("spend Vera 4")
    assert "has 2" in table.fails("spend Vera 3 willpower")
    assert_shows(table("status Vera"), blood=3, willpower=2)


@pytest.mark.parametrize(
    ("plight", "word", "barred"),
    [
        ("stake Vera 3", "staked", ["spend Vera 1", "buff Vera stamina 1", "heal Vera", "rest Vera", "mend Vera"]),
        ("torpor Vera", "torpor", ["spend Vera 1", "buff Vera stamina 1", "heal Vera", "rest Vera", "mend Vera"]),
        ("adjust Vera --track *XXXXXX", "Incapacitated", ["spend Vera 1", "buff Vera stamina 1"]),
    ],
)
def test_the_helpless_cannot_spend_blood_but_can_be_fed_and_fed_from(house, plight, word, barred):
    house(f"add Vera --blood 5 --track *X\nadd Otto --blood 0\n{plight}")
    for line in barred:
        assert word in house.fails(line)
    assert_shows(house("feed Vera 3"), blood=8)
    assert_shows(house("feed Otto 2 --from Vera"), "Vera", blood=6)


@pytest.mark.parametrize(("healing", "blood"), [("heal Vera", 9), ("rest Vera", 7), ("mend Vera", 7)])
def test_the_incapacitated_can_pay_for_every_kind_of_healing(house, healing, blood):
    house("add Vera --track *XXXXXX")
    assert_shows(house(healing), blood=blood)


@pytest.mark.parametrize("sheet", ["--track XXXXXXX", "--kind mortal", "\nstake Kit 3"])
def test_all_but_the_torpid_can_spend_willpower(table, sheet):
    table(f"add Kit {sheet}")
    assert_shows(table("spend Kit 2 willpower"), willpower=3)


def test_the_torpid_spend_no_willpower_but_regain_it_up_to_the_rating(table):
    table("add Vera --willpower 6 --willpower-left 2\ntorpor Vera")
    assert "torpor" in table.fails("spend Vera 1 willpower")
    assert_shows(table("regain Vera 1"), willpower=3)
    assert_shows(table("regain Vera 9"), willpower=6)


def test_raising_a_maximum_adds_no_points_and_lowering_it_cuts_them(table):
    table("add Vera --generation 9")
    assert_shows(table("set Vera --generation 7 --willpower 8"), blood=14, max_blood=20, willpower=5)
    assert_shows(table("set Vera --generation 12 --willpower 3"), blood=11, max_blood=11, willpower=3)


def test_a_buff_adds_a_dot_for_each_point_in_every_pool(table):
    table("add Vera --stamina 1 --strength 1\nbuff Vera stamina 1\nbuff Vera stamina 2\nbuff Vera strength 1")
    assert_shows(
        table("buff Vera dexterity 2"), blood=4, stamina=1, buffs={"stamina": 3, "strength": 1, "dexterity": 2}
    )
    assert rolls(table("break-free Vera"), "Strength")[0]["pool"] == 2
    assert soak_pool(table("shock Vera socket")) == 4
    table("scene")
    assert soak_pool(table("damage Vera 1 bashing --roll-soak")) == 1


def test_feeding_at_a_full_pool_succeeds_and_takes_nothing(table):
    table("add Vera\nadd Tom --kind mortal\nadd Otto --blood 0")
    assert_shows(table("feed Vera 3 --from Tom"), "Tom", track=".......", care="none")
    assert_shows(table("feed Vera 3 --from Otto"), "Vera", blood=10)


@pytest.mark.parametrize("kind", ["vampire", "ghoul"])
def test_a_donor_with_a_pool_loses_what_is_taken_and_must_have_it(table, kind):
    table(f"add Vera --blood 7\nadd Kit --kind {kind} --blood 2")
    if kind == "vampire":
        assert "Kit has 2" in table.fails("feed Vera 3 --from Kit")
    table("feed Vera 1")
    drink = table("feed Vera 9 --from Kit")
    assert_shows(drink, "Vera", blood=10)
    assert_shows(drink, "Kit", blood=0, track=".......")


def test_nobody_feeds_from_themselves(table):
    table("add Vera --blood 5")
    assert "another donor" in table.fails("feed Vera 1 --from Vera")


@pytest.mark.parametrize("rules", ["v20", "house"])
def test_each_point_from_a_mortal_is_an_added_lethal_mark_and_the_one_past_the_track_kills(table, rules):
    table(f"rules {rules}\nadd Vera --blood 0\nadd Tom --kind mortal --armor 5 --track //")
    assert_shows(table("feed Vera 5 --from Tom"), "Tom", track="XXXXX//", state="incapacitated")
    last = table("feed Vera 4 --from Tom")
    assert_shows(last, "Tom", track="XXXXXXX", state="dead")
    assert_shows(last, "Vera", blood=9)


@pytest.mark.parametrize(
    ("given", "care"), [("--track /", "first-aid"), ("--track X", "none"), ("--track X\ntreat Tom medical", "medical")]
)
def test_the_bite_counts_as_first_aid_only_where_there_was_no_lethal_wound(table, given, care):
    table(f"add Vera --blood 0\nadd Tom --kind mortal {given}")
    assert_shows(table("feed Vera 1 --from Tom"), "Tom", care=care)


@pytest.mark.parametrize(
    ("sheet", "last", "cause"),
    [
        ("--blood 0 --track XXXXXX", "damage Vera 2 fist", "wounds"),
        ("--blood 0 --track XXXXXX", "fire Vera torch", "wounds"),
        ("--blood 2 --track XXXXXXX", "feed Otto 2 --from Vera", "hunger"),
        ("--blood 1 --track XXXXXXX", "night --yes", "hunger"),
        ("--blood 5 --track *******", "rest Vera", "hunger"),
        ("--blood 5 --track XXXXXXX", "adjust Vera --blood 0", "hunger"),
        ("--blood 0 --track XXXXXXX --extra-boxes hurt", "set Vera --extra-boxes none", "hunger"),
    ],
)
def test_incapacitated_with_an_empty_pool_is_torpor_from_whichever_came_last(table, sheet, last, cause):
    table(f"add Vera {sheet}\nadd Otto --npc --blood 0")
    assert_shows(table(last), "Vera", state="torpor", cause=cause)


def test_healing_out_of_incapacitated_with_the_last_point_is_no_torpor(table):
    table("add Vera --blood 1 --track XXXXXXX")
    assert_shows(table("heal Vera"), blood=0, level="crippled", state="active")


def test_a_ghoul_with_an_empty_pool_is_only_unconscious(table):
    table("add Gil --kind ghoul --blood 0")
    assert_shows(table("damage Gil 7 fist"), state="incapacitated")
