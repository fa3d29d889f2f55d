import pytest

from tests.rules.checks import assert_shows, events, faces, rolls, soak_pool


@pytest.mark.parametrize(
    ("hazard", "soak", "courage"),
    [
        ("fire Vera candle", 3, 7),
        ("fire Vera torch", 5, 7),
        ("fire Vera bunsen", 7, 7),
        ("fire Vera electrical", 8, 7),
        ("fire Vera chemical", 9, 7),
        ("fire Vera molten", 10, 7),
        ("sun Vera faint", 3, 7),
        ("sun Vera covered", 5, 7),
        ("sun Vera indirect", 7, 7),
        ("sun Vera cloudy", 9, 7),
        ("sun Vera direct", 10, 8),
        ("heat Vera 201F", 5, 7),
        ("heat Vera 101C", 5, 7),
    ],
)
def test_each_flame_and_light_has_its_soak_difficulty_and_calls_for_courage_even_when_soaked(
    table, hazard, soak, courage
):
    table("add Vera --fortitude 1")
    soaked = table(f"{hazard} --soak-dice {soak}")
    assert_shows(soaked, track=".......")
    assert [call["difficulty"] for call in events(soaked, "CourageCalled")] == [courage]
    assert_shows(table(f"{hazard} --soak-dice {soak - 1}"), track="*......")


@pytest.mark.parametrize("hazard", ["fire Vera torch", "sun Vera cloudy", "heat Vera 150C"])
def test_fire_and_sunlight_do_one_two_or_three_levels_by_how_much_they_cover(table, hazard):
    table("add Vera")
    for cover, track in [("part", "*......"), ("half", "***...."), ("all", "******.")]:
        assert_shows(table(f"{hazard} --cover {cover}"), track=track)


def test_the_ledger_rolls_a_soak_for_each_turn(table):
    table("add Vera --fortitude 2")
    burning = table("fire Vera bunsen --turns 4")
    assert [len(roll["dice"]) for roll in rolls(burning)] == [2, 2, 2, 2]
    assert burning["characters"][0]["track"].count("*") == sum(not roll["successes"] for roll in rolls(burning))


def test_a_soak_that_the_table_gives_holds_for_each_turn(table):
    table("add Vera --fortitude 2")
    assert_shows(table("sun Vera direct --cover all --turns 3 --soak 2"), track="***....")
    assert_shows(table("fire Vera torch --cover half --turns 2 --soak-dice 5,4"), track="*****..")


def test_each_turn_is_a_blow_of_its_own_so_a_long_fire_kills_even_in_house(house):
    house("add Vera")
    assert_shows(house("fire Vera torch --cover all --turns 3 --dry-run"), track="*******", state="incapacitated")
    assert_shows(house("fire Vera torch --cover all --turns 4"), state="dead")


@pytest.mark.parametrize(
    ("kind", "hazard", "pool"),
    [
        ("vampire", "fire Kit torch", 2),
        ("vampire", "sun Kit faint", 2),
        ("vampire", "shock Kit socket", 3),
        ("ghoul", "fire Kit torch", 3),
        ("mortal", "fire Kit torch", 0),
        ("mortal", "shock Kit socket", 0),
    ],
)
def test_armor_never_helps_against_fire_sunlight_or_electricity(table, kind, hazard, pool):
    table(f"add Kit --kind {kind} --stamina 1 --fortitude 2 --armor 4")
    assert soak_pool(table(hazard)) == pool


@pytest.mark.parametrize("kind", ["ghoul", "mortal"])
def test_to_the_living_fire_is_lethal_and_sunlight_is_nothing(table, kind):
    table(f"add Kit --kind {kind}")
    assert_shows(table("sun Kit direct --cover all --looking"), track=".......", conditions=[])
    burning = table("fire Kit molten --cover all --turns 2 --soak 0")
    assert_shows(burning, track="XXXXXX.", appearance=2)
    assert not events(burning, "CourageCalled")


def test_moonlight_is_harmless(table):
    table("add Vera")
    moonlit = table("sun Vera moon --cover all --turns 9 --looking")
    assert_shows(moonlit, track=".......", conditions=[])
    assert not events(moonlit, "CourageCalled")


def test_burns_cost_one_appearance_at_mauled_and_two_in_all_beyond(table):
    table("add Vera --appearance 5 --track XXX")
    for level, appearance in [("wounded", 5), ("mauled", 4), ("crippled", 3), ("incapacitated", 3)]:
        assert_shows(table("fire Vera torch"), level=level, appearance=appearance)


def test_burns_never_take_appearance_below_nothing(table):
    table("add Vera --appearance 1 --track XXXXX")
    assert_shows(table("heat Vera 400F"), appearance=0)
    assert_shows(table("adjust Vera --track ."), appearance=1)


def test_sunlight_and_a_fire_that_leaves_no_mark_cost_no_appearance(table):
    table("add Vera --fortitude 1 --track XXXXX")
    assert_shows(table("fire Vera torch --soak 1"), appearance=2)
    assert_shows(table("sun Vera direct --soak 0"), level="crippled", appearance=2)


def test_appearance_comes_back_at_bruised(table):
    table("add Vera --track XXXX\nfire Vera candle")
    assert_shows(table("heal Vera 3"), level="hurt", appearance=1)
    assert_shows(table("heal Vera"), level="bruised", appearance=2)


def test_appearance_that_a_rest_brings_back_stays_though_hunger_marks_them_again(table):
    table("add Vera --blood 9 --track XXX\nfire Vera torch --cover half\nheal Vera all\nrest Vera")
    assert_shows(table("advance 3 days --yes"), track="*XX....", appearance=2)


def test_looking_into_the_sun_blinds_until_the_storyteller_clears_it(table):
    table("add Vera\nsun Vera faint --looking")
    assert_shows(table("advance 1 months --downtime"), track=".......", conditions=["blinded"])
    assert_shows(table("condition Vera blinded --clear"), conditions=[])


def test_a_failed_courage_roll_is_rotschreck_until_the_scene_ends(table):
    table("add Vera --courage 2")
    assert_shows(table("rotschreck Vera --dice 7,2"), conditions=[])
    assert_shows(table("rotschreck Vera --dice 7,2 --difficulty 8"), conditions=["rotschreck"])
    assert_shows(table("turn\nstatus Vera"), conditions=["rotschreck"])
    assert_shows(table("session\nstatus Vera"), conditions=[])
    assert_shows(table("rotschreck Vera --dice 6,6"), conditions=["rotschreck"])


def test_the_living_know_no_rotschreck(table):
    table("add Gil --kind ghoul")
    assert "Only vampires" in table.fails("rotschreck Gil")


def test_each_current_does_its_own_lethal_levels_a_turn(table):
    table("add Vera")
    for source, track in [("socket", "X......"), ("fence", "XX....."), ("battery", "XXX...."), ("mains", "XXXX...")]:
        assert_shows(table(f"shock Vera {source} --soak 0 --dry-run"), track=track)
    assert_shows(table("shock Vera battery --turns 3 --soak-dice 6,5"), track="XXXXXX.")


@pytest.mark.parametrize(("dice", "track"), [("1,5,5", "***...."), ("1,1,6", "XXX...."), ("2,3,4", "XXX....")])
def test_only_a_botched_soak_makes_electricity_aggravated(table, dice, track):
    table("add Vera --stamina 3")
    assert_shows(table(f"shock Vera battery --soak-dice {dice}"), track=track)


@pytest.mark.parametrize(("kind", "difficulty"), [("vampire", 5), ("ghoul", 9), ("mortal", 9)])
def test_a_vampire_breaks_contact_on_a_five_and_the_living_on_a_nine(table, kind, difficulty):
    table(f"add Kit --kind {kind} --strength 1")
    tries = [table(f"break-free Kit --dice {face}") for face in (difficulty - 1, difficulty)]
    assert [events(attempt, "ContactTested")[0]["broken"] for attempt in tries] == [False, True]


@pytest.mark.parametrize("plight", ["damage Vera 7 lethal", "stake Vera 3", "torpor Vera", "condition Vera paralyzed"])
def test_one_who_can_take_no_action_cannot_break_contact(table, plight):
    table(f"add Vera\n{plight}")
    assert "someone else" in table.fails("break-free Vera --successes 1")


def test_a_fall_is_a_die_of_bashing_for_each_whole_ten_feet_or_three_meters(table):
    table("add Tom --kind mortal --extra-boxes hurt,hurt")
    for height, dice in [("10ft", 1), ("29ft", 2), ("99ft", 9), ("3m", 1), ("8.9m", 2), ("29m", 9)]:
        landing = table(f"fall Tom {height} --dice {','.join('6' * dice)} --soak 0 --dry-run")
        assert_shows(landing, track=("/" * dice).ljust(9, "."))
    for height in ["9ft", "2m"]:
        assert_shows(table(f"fall Tom {height} --soak 0"), level="unhurt")


def test_a_vampire_soaks_a_fall_with_armor_and_halves_the_rest(table):
    table("add Vera --stamina 1 --armor 2")
    assert_shows(table("fall Vera 60ft --successes 6 --soak-dice 6,2,2"), track="//.....")


def test_a_fall_onto_something_sharp_is_lethal(table):
    table("add Tom --kind mortal --armor 1")
    assert_shows(table("fall Tom 9m --sharp --dice 7,7,7 --soak-dice 8"), track="XX.....")


@pytest.mark.parametrize("height", ["100ft", "30m", "5000ft"])
def test_a_long_fall_is_ten_lethal_dice_against_half_the_armor_rounded_down(table, height):
    table("add Vera --stamina 1 --armor 5")
    assert_shows(table(f"fall Vera {height} --dice {faces(10, 6, 7, 8, 9)} --soak-dice 6,2,2"), track="XXX....")


def test_heat_burns_only_over_the_limit_of_the_unit_given(table):
    table("add Vera")
    for temperature in ["200F", "100C"]:
        assert_shows(table(f"heat Vera {temperature}"), track=".......")
    # 205 °F is under 100 °C.
    assert_shows(table("heat Vera 205F"), track="*......")


def test_cold_is_a_condition_that_outlasts_the_scene(table):
    table('add Vera\ncondition Vera "cold: -1 Dexterity"\nnight')
    assert_shows(table("status Vera"), conditions=["cold: -1 Dexterity"])


def test_a_vampire_does_not_drown(table):
    assert_shows(table("add Vera\ndrown Vera --turns 1000"), track=".......")


@pytest.mark.parametrize("kind", ["ghoul", "mortal"])
def test_the_living_drown_by_one_lethal_a_turn_with_no_soak(table, kind):
    table(f"add Kit --kind {kind} --stamina 10 --armor 10")
    assert_shows(table("drown Kit"), track="X......")
    assert_shows(table("drown Kit --turns 6"), state="incapacitated")
    assert_shows(table("drown Kit --turns 5"), state="dead")
