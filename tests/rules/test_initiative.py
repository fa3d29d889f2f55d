"""The order of a fight."""

import pytest

from tests.rules.checks import assert_shows, events


def totals(table):
    return {one["name"]: one["initiative"] for one in table("status")["characters"]}


def test_a_total_counts_celerity_and_wounds_and_starts_the_fight(table):
    table("add Rosa --dexterity 3 --wits 3 --celerity 2 \n add Hurt --dexterity 4 --wits 3 --track XXXX \n add Slow")
    rolled = table("initiative Slow Hurt Rosa --dice 9,5,2")
    assert rolled["turn"] == 1
    assert rolled["details"][:2] == ["Initiative: Slow 13, Rosa 10, Hurt 10", "Slow: initiative 13 (4 + a roll of 9)"]
    assert totals(table) == {"Rosa": 10, "Hurt": 10, "Slow": 13}
    assert table("status")["order"] == ["Slow", "Rosa", "Hurt"]
    assert table("initiative Slow --dice 1")["turn"] == 1
    table("initiative --out Hurt")
    assert totals(table) == {"Rosa": 10, "Hurt": None, "Slow": 5}
    table("scene")
    assert set(totals(table).values()) == {None}


def test_with_no_names_it_takes_the_onstage_and_the_extras_who_can_act(table):
    table("add Rosa \n add Prince --npc \n add Down --track XXXXXXX \n add Thug --count 2 \n add Away --npc")
    table("scene Docks --with Away \n initiative")
    assert [name for name, total in totals(table).items() if total] == ["Rosa", "Thug1", "Thug2"]
    assert table("initiative --in Docks")["turn"] == 1
    assert totals(table)["Away"]


@pytest.mark.parametrize(("setting", "rolls"), [("each-turn", 2), ("once", 0)])
def test_a_turn_rolls_again_for_those_in_the_order(table, setting, rolls):
    table(f"rules --set initiative={setting} \n add Rosa --celerity 2 \n add Lucian \n add Idle")
    table("initiative Rosa Lucian \n spend Rosa 2 --for Celerity \n damage Lucian 4 lethal")
    assert [one["rating"] for one in events(table("turn"), "InitiativeRolled")] == [6, 2][:rolls]


def test_no_correction_changes_a_total_or_revises_an_entry_for_it(table):
    table("add Rosa \n add Lucian \n damage Rosa 4 lethal \n initiative Rosa Lucian --dice 6,5 \n turn")
    before = totals(table)
    assert table("undo 4")["revised"] == []
    assert totals(table) == before
    assert table.character("Rosa --at 5")["initiative"] == 8


def test_later_turns_roll_only_for_those_whom_a_correction_leaves_in_the_order(table):
    table("add Rosa \n add Lucian \n add Ivo \n initiative Rosa Ivo \n initiative Lucian \n turn")
    table("undo 6 \n undo 4 --yes")
    assert [one["who"] for one in events(table("show 7"), "InitiativeRolled")] == ["2"]
    assert totals(table)["Lucian"] is None
    table("verify")


def test_one_who_leaves_the_scene_leaves_its_order(table):
    table("add Rosa \n add Lucian \n initiative \n scene Docks --with Rosa")
    assert_shows(table("status Rosa"), initiative=None, engaged=False)
    assert "another scene" in table.fails("initiative Rosa Lucian")
    table("initiative Rosa")
    assert table("status")["scenes"][0]["turn"] == 1


@pytest.mark.parametrize(
    ("line", "error", "says"),
    [
        ("initiative Rosa --dice 3,4", "refused", "2 faces"),
        ("initiative Rosa --out Rosa", "usage", "both"),
        ("initiative --out Rosa --dice 3", "usage", "--dice"),
        ("initiative", "refused", "Nobody"),
    ],
)
def test_what_makes_no_sense_is_refused(table, line, error, says):
    table("add Rosa --npc")
    assert says in table.fails(line, error)


def test_the_state_says_who_is_in_the_fight_and_who_has_attacked(table):
    table("add Rosa \n add Lucian \n add Ivo \n add Idle \n initiative Ivo")
    table("attack Rosa Lucian fist --successes 1 --damage 0")

    def marks():
        return [(one["engaged"], one["this_turn"]["attacked"]) for one in table("status")["characters"]]

    assert marks() == [(True, True), (True, False), (True, False), (False, False)]
    table("turn")
    assert marks() == [(True, False), (True, False), (True, False), (False, False)]
    table("scene")
    assert set(marks()) == {(False, False)}


def test_the_order_has_those_who_can_act_and_a_full_tie_goes_to_whoever_was_added_first(table):
    table("rules --set initiative=once \n add Ada \n add Bo \n add Cy \n initiative Cy Bo Ada --dice 9,5,5")
    table("damage Cy 7 lethal \n turn")
    assert table("status")["order"] == ["Ada", "Bo"]
    assert "Order: Ada, Bo (Bo declares first)" in table.text("status")
    table("heal Cy")
    assert table("status")["order"] == ["Cy", "Ada", "Bo"]
