"""Ghouls, draining, the Embrace and diablerie."""

import pytest

from tests.rules.checks import assert_shows, events


@pytest.mark.parametrize(("donor", "left"), [("--kind mortal", {"track": "XX....."}), ("", {"blood": 8})])
def test_undoing_a_hunt_never_makes_the_next_drink_deeper(table, donor, left):
    table(f"add Rosa --blood 2\nadd Elena {donor}\nfeed Rosa 6\nfeed Rosa 10 --from Elena\nundo 4 --yes")
    assert_shows(table("status"), "Elena", **left)


def test_a_drink_that_a_correction_made_smaller_grows_back_with_the_redo(table):
    table("add Rosa\nadd Elena --kind mortal\nspend Rosa 4\nfeed Rosa 9 --from Elena\nundo 4 --yes")
    assert_shows(table("status"), "Elena", track=".......")
    assert_shows(table("redo --yes"), "Elena", track="XXXX...")


def test_a_vessel_who_is_no_character_is_told_what_to_type(table):
    table("add Rosa")
    assert "leave out --from" in table.fails("feed Rosa 1 --from 'a stray dog'")


def test_a_ghoul_cannot_feed_from_a_mortal_but_no_correction_refuses_it(table):
    table("add Tom --kind ghoul --blood 0\nadd Elena --kind mortal\nadd Rosa --blood 0")
    assert "vampire's blood" in table.fails("feed Tom 1 --from Elena")
    table("feed Rosa 1 --from Elena")
    assert table("set Rosa --kind ghoul --after 4")["voided"] == []


def test_a_vampire_takes_a_ghouls_vitae_and_then_their_life(table):
    table("add Rosa --blood 0\nadd Tom --kind ghoul")
    assert_shows(table("feed Rosa 3 --from Tom"), "Tom", blood=0, track="X......", care="first-aid")
    assert_shows(table("drain Rosa Tom"), "Tom", state="dead")
    assert_shows(table("status Rosa"), blood=10)


def test_a_ghouls_pool_empties_on_the_thirtieth_dusk(table):
    assert_shows(table("add Tom --kind ghoul"), vitae_until="1999-03-31")
    assert_shows(table("advance 29 days\nstatus"), blood=2, vitae_until="1999-03-31")
    assert_shows(table("night"), blood=0, vitae_until=None)


@pytest.mark.parametrize(
    "renewal",
    ["feed Tom 1", "feed Tom 1 --from Rosa", "night --downtime", "set Tom --offstage\nnight\nset Tom --onstage"],
)
def test_what_starts_a_ghouls_count_again(table, renewal):
    table(f"add Tom --kind ghoul\nadd Rosa --npc\nadvance 20 days\n{renewal}\nadvance 29 days")
    assert_shows(table("status Tom"), blood=2)
    assert_shows(table("night"), "Tom", blood=0)


def test_a_full_ghoul_still_takes_a_point_from_a_vampire(table):
    table("add Tom --kind ghoul\nadd Rosa\nadd Dry --blood 0")
    drink = table("feed Tom 2 --from Rosa")
    assert_shows(drink, "Rosa", blood=9)
    assert_shows(drink, "Tom", blood=2)
    table.fails("feed Tom 1 --from Dry")


def test_a_drain_goes_past_a_full_pool(table):
    table("add Cruz --blood 9\nadd Elder --generation 8\nadd Tom --kind ghoul")
    drain = table("drain Cruz Elder 3")
    assert drain["details"] == ["Cruz: drinks 3 blood, and has room for 1", "Elder: loses 3 blood"]
    assert "has 12" in table.fails("drain Cruz Elder 13")
    assert_shows(table("drain Cruz Elder"), "Elder", blood=0, state="active")
    assert "Only vampires" in table.fails("drain Tom Cruz")
    table.fails("drain Cruz Cruz")


def test_a_drain_to_the_death_still_kills_after_a_correction(table):
    table("add Cruz\nadd Elena --kind mortal\ndamage Elena 3 blade\ndrain Cruz Elena\nundo 4 --yes")
    assert_shows(table("status Elena"), state="dead")


def test_the_embrace_raises_a_childe_with_only_aggravated_marks(table):
    table("add Rosa --generation 9\nadd Tom --kind ghoul --max-blood 4 --track *XX/\ntreat Tom")
    embrace = table("embrace Rosa Tom")
    assert_shows(embrace, "Rosa", blood=13)
    assert_shows(embrace, "Tom", kind="vampire", generation=10, embraced=1999, blood=1, max_blood=13, care="none")
    assert_shows(embrace, "Tom", track="*......", state="active", hungry=True)
    assert [(event["who"], event["sire"]) for event in events(embrace, "Embraced")] == [("3", "2")]
    assert_shows(table("undo"), "Tom", kind="ghoul", track="*XX/...", max_blood=4)


@pytest.mark.parametrize(("wait", "rises"), [("night --yes", True), ("advance 2 days --yes", False)])
def test_only_one_dead_since_this_dusk_can_be_embraced(table, wait, rises):
    table(f"add Rosa\nadd Elena --kind mortal --track XXXXXXX\n{wait}")
    assert_shows(table("status Elena"), state="dead")
    assert table.answer("embrace Rosa Elena")["ok"] == rises


@pytest.mark.parametrize(
    ("sire", "childe", "cause"),
    [
        ("--blood 0", "--kind mortal", "has 0"),
        ("--kind ghoul", "--kind mortal", "Only vampires"),
        ("", "", "a vampire already"),
        ("--generation 15", "--kind mortal", "generation 16"),
    ],
)
def test_an_embrace_that_cannot_be(table, sire, childe, cause):
    table(f"add Rosa {sire}\nadd Elena {childe}")
    assert cause in table.fails("embrace Rosa Elena")


def test_an_extra_who_is_embraced_stays(table):
    table("add Rosa\nadd Thug --count 1 --kind mortal\nembrace Rosa Thug1\nscene")
    assert_shows(table("status Thug1"), kind="vampire")


@pytest.mark.parametrize(
    ("victim", "option", "generation"),
    [(8, "", 10), (8, "--generations 2", 9), (8, "--generations 9", 8), (12, "", 11)],
)
def test_diablerie_costs_humanity_and_never_passes_the_victims_generation(table, victim, option, generation):
    table(f"add Cruz --generation 11\nadd Elder --generation {victim} --blood 0\ntorpor Elder")
    deed = table(f"diablerize Cruz Elder --yes {option}")
    assert_shows(deed, "Cruz", generation=generation, humanity=6, blood=12)
    assert_shows(deed, "Elder", state="dead")


def test_the_victim_of_diablerie_must_be_drained_and_helpless(table):
    table("add Cruz\nadd Elder --blood 0\nadd Pinned\nstake Pinned 3\nadd Elena --kind mortal --track XXXXXXX")
    assert "can still resist" in table.fails("diablerize Cruz Elder --yes")
    assert "`drain`" in table.fails("diablerize Cruz Pinned")
    assert "Only vampires" in table.fails("diablerize Cruz Elena")


def test_feeding_from_a_vampire_on_a_full_pool_says_that_it_made_no_bond(table):
    said = table("add Vera \n add Otto \n feed Vera 1 --from Otto")["details"][-1]
    assert "no bond" in said
    assert "drain goes past" in said
