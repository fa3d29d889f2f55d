import pytest

from tests.rules.checks import assert_shows, faces

# From 1999-03-01, for the ratings 10 down to 0.
ENDS = {
    "v20": "1999-03-02 1999-03-04 1999-03-08 1999-03-15 1999-04-01 2000-03-01 2009-03-01 2049-03-01 2099-03-01 "
    "2499-03-01 2999-03-01",
    "house": "1999-03-02 1999-03-03 1999-03-04 1999-03-08 1999-03-15 1999-03-15 1999-04-01 2000-03-01 2009-03-01 "
    "2099-03-01 2999-03-01",
}
DUE = "torpor Vera --cause wounds --until 1999-03-01"


@pytest.mark.parametrize("rules", ENDS)
def test_the_lower_the_humanity_or_path_the_longer_the_torpor(table, rules):
    table(f"rules {rules}\nadd Vera --path Night")
    for rating, end in zip(range(10, -1, -1), ENDS[rules].split(), strict=True):
        table(f"set Vera --humanity {rating}")
        assert_shows(table("torpor Vera --cause wounds --dry-run"), rises_on=end)


def test_the_length_is_fixed_on_entering_but_the_roll_uses_the_present_rating(table):
    table("add Vera --humanity 9\ntorpor Vera --cause wounds")
    assert_shows(table("set Vera --humanity 2"), rises_on="1999-03-04", nights_left=3)
    table("advance 3 days")
    assert "2 dice" in table.fails(f"awaken Vera --dice {faces(9, 8)}")
    assert_shows(table("awaken Vera --dice 8,7"), state="active")


@pytest.mark.parametrize(("rating", "since", "end"), [(6, "1999-01-31", "1999-02-28"), (5, "1996-02-29", "1997-02-28")])
def test_months_and_years_of_torpor_are_calendar_ones(table, rating, since, end):
    table(f"add Vera --humanity {rating}")
    assert_shows(table(f"torpor Vera --cause wounds --since {since}"), since=since, rises_on=end, nights_left=0)


@pytest.mark.parametrize(("rating", "nights"), [(10, 1), (8, 4), (6, 16), (5, 183)])
def test_voluntary_torpor_lasts_half_the_days_rounded_up(table, rating, nights):
    table(f"add Vera --humanity {rating} --track X")
    assert_shows(table("torpor Vera"), cause="voluntary", nights_left=nights, track="X......", blood=10)


def test_the_incapacitated_cannot_choose_torpor(table):
    table("add Vera --track ///////")
    assert "--cause wounds" in table.fails("torpor Vera")


@pytest.mark.parametrize("kind", ["ghoul", "mortal"])
def test_the_living_know_no_torpor(table, kind):
    table(f"add Kit --kind {kind}")
    assert "Only vampires" in table.fails("torpor Kit")


@pytest.mark.parametrize(("options", "blood"), [("wounds", 10), ("wounds --blood 3", 3), ("hunger", 0)])
def test_a_declared_torpor_fills_the_empty_boxes_with_lethal_and_hunger_empties_the_pool(house, options, blood):
    house("add Vera --track *//")
    assert_shows(house(f"torpor Vera --cause {options}"), track="*XXXX//", blood=blood, cause=options.split()[0])


def test_the_storyteller_can_move_the_start_or_the_end_for_one_already_asleep(table):
    table("add Vera\ntorpor Vera --cause wounds")
    assert "--until" in table.fails("torpor Vera")
    assert_shows(table("torpor Vera --since 1999-02-20"), cause="wounds", since="1999-02-20", rises_on="1999-03-06")
    assert_shows(table("torpor Vera --until 2005-01-01"), cause="wounds", since="1999-02-20", rises_on="2005-01-01")


def test_a_torpor_cannot_start_after_tonight_or_end_before_it_starts(table):
    table("add Vera")
    assert "after tonight" in table.fails("torpor Vera --since 1999-03-02")
    assert "before it starts" in table.fails("torpor Vera --since 1999-02-10 --until 1999-02-09")


def test_nobody_tries_to_awaken_before_the_night_on_which_the_torpor_ends(table):
    table("add Vera --humanity 8\ntorpor Vera --cause wounds\nadvance 6 days")
    assert "may rise on 1999-03-08, in 1 night" in table.fails("awaken Vera --successes 1")
    assert_shows(table("night\nawaken Vera --successes 1"), state="active", blood=9)


def test_a_sleeper_never_rises_unasked(table):
    table("add Vera\ntorpor Vera\nadvance 50 years")
    assert_shows(table("status Vera"), state="torpor", nights_left=0)


def test_a_failure_or_a_botch_costs_the_blood_and_the_night(table):
    table(f"add Vera --humanity 3\n{DUE}")
    assert_shows(table("awaken Vera --dice 7,7,7"), state="torpor", blood=9)
    assert "next night" in table.fails("awaken Vera --successes 1")
    assert_shows(table("night\nawaken Vera --dice 1,7,7"), state="torpor", blood=8)
    assert "next night" in table.fails("awaken Vera --successes 1")
    assert_shows(table("night\nawaken Vera --dice 1,8,9"), state="active", blood=7)
    assert [attempt["outcome"] for attempt in table("awakenings")["attempts"]] == ["failed", "botch", "rose"]


@pytest.mark.parametrize(
    ("plight", "advice", "remedy"),
    [
        ("adjust Vera --blood 0", "fed first", "feed Vera 1"),
        ("stake Vera 3", "unstaked first", "unstake Vera"),
        ("set Vera --humanity 0", "no dice", "set Vera --humanity 1"),
    ],
)
def test_an_awakening_needs_blood_a_free_heart_and_a_die(table, plight, advice, remedy):
    table(f"add Vera\n{DUE}\n{plight}")
    assert advice in table.fails("awaken Vera --successes 1")
    assert_shows(table(f"{remedy}\nawaken Vera --successes 1"), state="active")


def test_the_storyteller_can_rouse_anyone_at_no_cost_and_it_goes_into_the_history(table):
    table("add Vera --humanity 0 --blood 3\ntorpor Vera --cause wounds\nstake Vera 3")
    assert_shows(table("awaken Vera --force"), state="active", blood=3, staked=True, level="crippled")
    assert [(attempt["outcome"], attempt["dice"]) for attempt in table("awakenings")["attempts"]] == [("roused", [])]


def test_only_a_sleeper_can_awaken(table):
    table("add Vera")
    for line in ["awaken Vera", "awaken Vera --force"]:
        assert "not in torpor" in table.fails(line)


@pytest.mark.parametrize(("asleep", "risen"), [("*XXXXX/", "*XXXXX."), ("*******", "******."), ("*X////.", "*X////.")])
def test_rising_clears_the_lightest_mark_of_a_full_track_and_nothing_from_any_other(table, asleep, risen):
    table(f"add Vera\ntorpor Vera --until 1999-03-01\nadjust Vera --track {asleep}")
    assert_shows(table("awaken Vera --successes 1"), track=risen, level="crippled", torpor=None)


@pytest.mark.parametrize(("track", "risen"), [(".", "XXXXXX."), ("*/", "*XXXX/."), ("XXXXXX", "XXXXXX.")])
def test_a_table_can_have_every_sleeper_rise_crippled(table, track, risen):
    table(f"rules --set rises=crippled\nadd Vera --track {track}\ntorpor Vera")
    assert_shows(table("awaken Vera --force"), track=risen, state="active")


def test_the_refusal_for_a_sleeper_who_starved_gives_both_ways_out(table):
    table("add Vera \n torpor Vera --cause hunger")
    refusal = table.fails("awaken Vera")
    assert "--force" in refusal
    assert "hunger torpor" in refusal
