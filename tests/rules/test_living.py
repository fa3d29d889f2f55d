import pytest

from tests.rules.checks import assert_shows


def track(mark, count):
    return (mark * count).ljust(7, ".")


def test_bashing_heals_by_the_hour_last_box_first_and_needs_no_care(table):
    table("add Tom --kind mortal --track ///////")
    for box, hours in [(7, 12), (6, 6), (5, 3), (4, 1), (3, 1), (2, 1), (1, 1)]:
        if hours > 1:
            assert_shows(table(f"advance {hours - 1} hours\nstatus"), track=track("/", box))
        assert_shows(table("advance 1 hours"), track=track("/", box - 1))


@pytest.mark.parametrize(("kind", "mark"), [("mortal", "X"), ("ghoul", "*")])
def test_lethal_and_aggravated_heal_by_the_day_in_months_of_thirty(table, kind, mark):
    table(f"add Kit --kind {kind} --track {mark * 7}\ntreat Kit hospital")
    for box, days in [(7, 150), (6, 90), (5, 60), (4, 30), (3, 7), (2, 3), (1, 1)]:
        assert_shows(table(f"advance {days * 24 - 1} hours\nstatus"), track=track(mark, box))
        assert_shows(table("advance 1 hours"), track=track(mark, box - 1))


def test_the_level_of_a_box_gives_its_time_so_an_extra_bruised_box_heals_in_a_day(table):
    table("add Ox --kind mortal --extra-boxes bruised --track XX\ntreat Ox")
    assert_shows(table("night"), track="X.......")


def test_spare_hours_go_on_to_the_next_mark(table):
    table("add Tom --kind mortal --track XX///\ntreat Tom")
    assert_shows(table("advance 3 days"), track="XX.....")
    assert_shows(table("advance 4 hours\nstatus"), track="XX.....")
    assert_shows(table("advance 1 hours"), track="X......")


def test_any_other_change_to_the_track_starts_the_clock_again(table):
    table("add Gil --kind ghoul --track XX\ntreat Gil\nadvance 2 days\ndamage Gil 1 fist\nheal Gil")
    assert_shows(table("advance 2 days"), track="XX.....")
    assert_shows(table("night"), track="X......")


def test_a_blow_that_is_soaked_away_disturbs_neither_the_clock_nor_the_care(table):
    table("add Gil --kind ghoul --track XX\ntreat Gil\nadvance 2 days\ndamage Gil 1 blade --soak 1")
    assert_shows(table("night"), track="X......")


@pytest.mark.parametrize(
    ("marks", "care", "left"),
    [(5, "first-aid", 0), (6, "first-aid", 6), (6, "medical", 0), (7, "medical", 7), (7, "hospital", 0)],
)
def test_crippled_needs_medical_care_and_incapacitated_a_hospital(table, marks, care, left):
    table(f"add Tom --kind mortal --track {'X' * marks}\ntreat Tom {care}\nadvance 1 years")
    assert_shows(table("status Tom"), track=track("X", left))


def test_with_too_little_care_the_clock_holds_still(table):
    table("""
        add Tom --kind mortal --track XXXXXX
        treat Tom medical
        advance 80 days
        treat Tom first-aid
        advance 1 years
        treat Tom medical
    """)
    assert_shows(table("advance 9 days\nstatus"), track="XXXXXX.")
    assert_shows(table("night"), track="XXXXX..")


@pytest.mark.parametrize("rules", ["v20", "house"])
def test_untreated_lethal_adds_a_mark_at_each_dusk_until_it_kills(table, rules):
    table(f"rules {rules}\nadd Tom --kind mortal --track *")
    assert_shows(table("advance 6 days --yes"), track="*XXXXXX", state="incapacitated")
    assert_shows(table("night --yes"), state="dead")


def test_the_days_healing_comes_before_the_dusks_worsening(table):
    table("add Tom --kind mortal --track XXXXXX/")
    assert_shows(table("night --yes"), track="XXXXXXX", state="incapacitated")


def test_hours_alone_never_worsen_a_wound(table):
    table("add Tom --kind mortal --track X\nadvance 23 hours\nadvance 23 hours")
    assert_shows(table("status Tom"), track="X......")


def test_untreated_lethal_does_not_heal_whatever_care_a_rules_file_asks_for(table):
    table("rules --set levels.bruised.care=none\nadd Tom --kind mortal --track X")
    assert_shows(table("night --yes"), track="XX.....")


@pytest.mark.parametrize(("blow", "care"), [("fist", "medical"), ("blade", "none"), ("claws", "none")])
def test_care_lasts_until_the_next_lethal_or_aggravated_blow(table, blow, care):
    table("add Tom --kind mortal --track X\ntreat Tom medical")
    assert_shows(table(f"damage Tom 1 {blow}"), care=care)


def test_downtime_gives_hospital_care_which_lasts(table):
    table("add Tom --kind mortal --track XXXXXXX\nadvance 100 days --downtime")
    assert_shows(table("advance 50 days"), track="XXXXXX.", care="hospital")


def test_an_npc_always_has_first_aid_and_no_more(table):
    table("rules --set offstage=holds")
    table("add Tom --kind mortal --npc\nadd Ann --kind mortal --npc\ndamage Tom 5 blade\ndamage Ann 6 blade")
    status = table("advance 101 days\nstatus")
    assert_shows(status, "Tom", track=".......")
    assert_shows(status, "Ann", track="XXXXXX.")


def test_a_ghouls_blood_neither_burns_nor_refills(table):
    table("rules --set ghoul_vitae_nights=none")
    table("add Gil --kind ghoul --blood 1\nadvance 1 months\nadvance 1 months --downtime")
    assert_shows(table("status Gil"), blood=1, track=".......")


def test_neither_time_nor_medicine_heals_a_vampire(table):
    table("rules --set offstage=holds\nadd Vera --npc --track X/\nadvance 1 years")
    assert "`heal`" in table.fails("treat Vera")
    assert_shows(table("status Vera"), track="X/.....")


def test_the_embrace_ends_the_care(table):
    table("add Tom --kind mortal --track XX\ntreat Tom")
    assert_shows(table("set Tom --kind vampire"), care="none", blood=0, max_blood=10, track="XX.....")
