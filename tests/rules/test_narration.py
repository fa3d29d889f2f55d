"""The arithmetic that an entry shows."""

import pytest

from tests.released import released_table
from vitae_ledger.ledger.format.entries import ACTIONS, EVENTS

# The released file has every action and event of its day. These are the ones added since.
NEWER = """
add Duelist --celerity 1
add Wolf --kind werewolf
rules --set 'kinds.werewolf.boxes=["hurt"]'
initiative Duelist Wolf
spend Duelist 1 --for Celerity
condition Wolf slowed --lasts 3
attack Duelist Wolf fist --successes 0
roll Duelist 3 --willpower
defend Wolf
hunt Duelist 3
bond Wolf Duelist 1
turn
initiative --out Wolf
scene
note disputed
dispute {last} why
overturn 539
rules v20
add Sire --generation 8 --player Pat --offstage
add Servant --kind ghoul
advance 29 days --yes
add Starving --blood 0
add Scarred --npc --track *
night --yes
add Victim --count 2 --blood 1
scene Cellar --with Sire
join Victim1 --in Cellar
stake Victim1 3
drain Sire Victim1
diablerize Sire Victim1 --yes
embrace Sire Servant
frenzy Sire --successes 1
frenzy Sire --successes 0
set Victim2 --stay
scene --end Cellar
seat Pat
sheets closed
regain Sire 1 --seat Pat
approve {last}
regain Sire 1 --seat Pat
decline {last}
hide 5
reveal 5 --yes
unseat Pat
"""


@pytest.mark.parametrize(
    ("given", "line", "told"),
    [
        ("", "damage Vera 7 fist --soak 2", "7 bashing, soaks 2, halved to 2"),
        ("", "damage Vera 3 blade", "3 lethal, no soak"),
        ("", "damage Vera 3 blade --soak 1", "3 lethal, soaks 1, takes 2"),
        ("", "damage Vera 1 blade --soak-dice 2,5", "1 lethal, soaks none"),
        (
            "\nrules house",
            "damage Vera 3 blade --heal 1",
            "3 lethal, no soak, heals 1 as it lands, takes 2",
        ),
        ("--track //\nrules house", "damage Vera 3 blade", "3 lethal, no soak, displaces 2 bashing"),
        (
            "--track X/\nrules house",
            "damage Vera 9 claws",
            "9 aggravated, no soak, marks only 7 and displaces 1 lethal and 1 bashing",
        ),
        (
            "--kind mortal --track //////",
            "damage Vera 3 fist",
            "3 bashing, no soak, overflows the track and turns 2 marks lethal",
        ),
        ("--kind mortal --track XXXXXXX", "damage Vera 1 blade", "1 lethal, no soak, finds no box left to mark"),
        ("", "fall Vera 5ft", "Vera takes no damage"),
        ("", "stake Vera 2", "2 lethal, no soak"),
        ("", "stake Vera 4 --dice 8 --roll-soak", "attack roll 8 at difficulty 9: 0 successes"),
        (
            "",
            "sun Vera direct --turns 3",
            "1 aggravated, no soak (3 times)",
        ),
        ("--track XXXX", "break-free Vera", "Vera: has no Strength dice left to roll"),
        ("--blood 0", "frenzy Vera", "Vera: has no Self-Control dice left to roll"),
        ("", "regain Vera 1", "already has full Willpower"),
        ("", "advance 3 days", "Vera: spends 3 blood over 3 nights"),
        ("--kind mortal --track X", "advance 2 days --yes", "Vera: takes 1 lethal for want of care (2 times)"),
    ],
)
def test_an_entry_tells_how_its_outcome_came_about(table, given, line, told):
    table(f"add Vera {given}")
    assert table(line)["details"][-1] == told


def test_every_event_is_worded_or_listed_as_silent_and_every_action_has_a_headline():
    table, last = released_table(), None
    for line in NEWER.strip().splitlines():
        last = table(line.format(last=last))["entry"]
    # The log words them all, and fails on any that has no wording.
    entries = table("log --all")["entries"]
    assert all(entry["headline"] for entry in entries)
    assert {event["type"] for entry in entries for event in entry["events"]} == {event.__name__ for event in EVENTS}
    # An approval is stored as the action that it approves.
    commands = {"approve", *(entry["command"] for entry in entries)}
    assert commands == {action.__struct_config__.tag for action in ACTIONS}


def test_the_embrace_is_told_in_one_clause(table):
    embrace = table("add Sire --generation 10 \n add Tom --kind mortal --track XX/ \n embrace Sire Tom")
    assert (
        embrace["details"][1]
        == "Tom: rises as a vampire of generation 11, healed of 2 lethal and 1 bashing, with 1 blood"
    )


def test_a_jump_with_entries_inside_it_is_told_as_a_whole(table):
    table("add Vera --blood 4 \n add Kane --npc --blood 1 --track XXXX --willpower-left 0")
    whole = table("advance 8 days --yes")["details"]
    table("note early --on 1999-03-03 --yes \n note late --on 1999-03-07 --yes")
    assert table("show 4")["details"] == whole


def test_a_redo_of_several_names_the_undo(table):
    assert table("note a \n note b \n undo 2-3 --yes \n redo --yes")["headline"] == "Redo of everything undone in #4"


def test_time_draws_nobody_whose_line_stays_the_same(table):
    table("add Sleeper \n torpor Sleeper \n add Scarred --npc --track * \n add Vera")
    for line in ("night", "advance 2 days"):
        drawn = table.text(line)
        assert ("Vera" in drawn, "Sleeper" in drawn, "Scarred" in drawn) == (True, False, False)


def test_a_correction_does_not_retire_an_extra_again(table):
    table("add Thug --count 1 \n damage Thug1 1 lethal \n scene")
    assert "retires" not in table.text("undo 3 --yes")


def test_the_dead_are_not_said_to_be_unstaked(table):
    table("add Vera \n stake Vera 3")
    assert "staked" not in table.text("destroy Vera fire")


@pytest.mark.parametrize("form", ["", "--format markdown"])
def test_an_unknown_author_ends_the_heading_above_in_a_players_log(table, form):
    table("add Vera \n add Kane --npc \n damage Kane 1 lethal \n damage Vera 1 lethal \n spend Vera 1 --author Ines")
    log = table.text(f"log --for-players {form}")
    headings = [line for line in log.splitlines() if line.startswith(("--", "###"))]
    assert [line.partition("recorded by ")[2] for line in headings] == ["sam", "", "sam", "Ines"]


def test_a_preview_says_that_someone_no_longer_joins_a_scene(table):
    table("add Vera \n add Kane \n scene Docks --with Vera --with Kane")
    assert table("undo 3 --yes")["consequences"] == ["#4, for Kane, was: joins the side scene. Now: no effect."]
