"""Scenes in the past as they meet corrections, game sessions and the calendar."""

import pytest

from tests.released import released_table
from tests.table import Table


@pytest.fixture
def thread(prepare_file):
    """Entry 5 opened Roof, which was left two nights ago. Entry 7 is held in it."""
    return prepare_file("""
        add Ivo --player Ana
        seat Ana
        damage Ivo 1 aggravated
        scene Roof --with Ivo
        advance 2 days --keep-scenes
        damage Ivo 4 aggravated --in Roof
    """)


@pytest.fixture
def duel():
    """Lucita has fallen into torpor in 1300, in a scene that is still open. Entry 4 is hers in 1999."""
    table = Table("duel.vitae")
    table("""
        init Test --date 1200-01-01
        add Lucita
        advance --to 1999-01-01 --downtime
        spend Lucita 1
        scene Duel --with Lucita --on 1300-05-01
        damage Lucita 8 lethal --in Duel
    """)
    return table


def numbers(table, line):
    return [entry["entry"] for entry in table(line)["entries"]]


def test_a_correction_lists_what_it_does_to_a_held_entry_and_asks(thread):
    thread.fails("damage Ivo 5 aggravated --replace 4", "confirm")
    done = thread("damage Ivo 5 aggravated --replace 4 --yes")
    assert (done["revised"], done["consequences"][0]) == ([7], "Ivo now dies at #7 in the scene Roof")
    for viewer in ("", "--seat Ana"):
        assert [later["by"] for later in thread(f"show 7 {viewer}")["revisions"]] == [8]
        assert numbers(thread, f"log --event Died {viewer}") == [7]
    assert thread("undo --yes")["consequences"][0] == "Ivo no longer dies at #7 in the scene Roof"
    assert thread("scene --end Roof --dry-run")["revised"] == []


def test_a_correction_that_leaves_a_scene_alone_does_not_ask(thread):
    assert thread("spend Ivo 1 --after 4")["revised"] == []


def test_a_held_entry_that_a_correction_voids_comes_back(thread):
    assert thread("destroy Ivo fire --after 4 --yes")["voided"] == [7]
    assert 7 in thread("undo --yes")["revised"]


def test_a_correction_is_measured_against_how_a_released_held_entry_reads():
    """Entry 257 made entry 251 deadly, and that release stored no revision of it."""
    table = released_table(format=3)
    assert 251 in table("undo 257 --yes")["revised"]
    assert numbers(table, "log --event Died --since 1999-03-14 --until 1999-03-14") == [252]


@pytest.mark.parametrize(
    ("harm", "fate"), [("destroy Ivo fire", "dead"), ("torpor Ivo", "in torpor"), ("adjust Ivo --staked", "staked")]
)
def test_an_end_asks_if_it_leaves_anyone_fallen_tonight(table, harm, fate):
    table(f"add Ivo --npc \n night \n scene Roof --with Ivo --on 1999-03-01 \n {harm} --in Roof")
    assert f"This leaves Ivo {fate} tonight." in table.fails("scene --end Roof", "confirm")


def test_an_end_offers_to_rouse_its_sleepers_and_previews_the_net_effect(duel):
    plain = duel("scene --end Duel --dry-run")
    assert (plain["may_rise"], plain["voided"]) == (["Lucita"], [4])
    assert "--wake" in duel.text("scene --end Duel")
    woken = duel("scene --end Duel --wake --yes")
    assert (woken["entries"], woken["revised"], woken["voided"], woken["questions"]) == ([7, 8], [3], [], [])
    assert [(one["date"], one["outcome"]) for one in duel("awakenings")["attempts"]] == [("1300-05-15", "roused")]
    assert (duel.character("Lucita")["state"], duel.character("Lucita")["blood"]) == ("active", 9)


def test_nobody_is_roused_before_their_night_has_come(thread):
    thread("damage Ivo 3 lethal --in Roof")
    assert thread("scene --end Roof --dry-run")["may_rise"] == []
    assert "leaves Ivo in torpor" in thread.fails("scene --end Roof --wake", "confirm")
    assert thread("scene --end Roof --wake --yes")["headline"].endswith("with nobody to rouse")


def roused(table):
    return [one["date"] for one in table("awakenings")["attempts"]]


@pytest.mark.parametrize(
    ("then", "nights"),
    [
        ("torpor Lucita --until 1400-01-01 --in Duel", ["1400-01-01"]),
        ("torpor Lucita --until 2005-01-01 --in Duel", []),
        ("stake Lucita 3 --in Duel", []),
        ("night --in Duel --yes \n night --in Duel --yes", ["1300-05-15"]),
        ("night --in Duel --yes \n torpor Lucita --until 1400-01-01 --on 1300-05-09 --yes", ["1400-01-01"]),
    ],
)
def test_a_sleeper_is_roused_only_when_they_may_rise(duel, then, nights):
    duel(f"{then} \n scene --end Duel --wake --yes")
    assert roused(duel) == nights


@pytest.mark.parametrize(("lines", "nights"), [("{scene} \n {fall}", ["1999-03-15"]), ("{fall} \n {scene}", [])])
def test_only_a_torpor_that_began_in_the_scene_is_ended(table, lines, nights):
    table("add Ivo \n" + lines.format(scene="scene Roof --with Ivo", fall="damage Ivo 8 lethal"))
    table("advance 30 days --keep-scenes \n scene --end Roof --wake --yes")
    assert roused(table) == nights


def test_a_note_on_a_threads_next_night_is_shown_only_if_it_is_public(thread):
    thread("night --in Roof --public --note Rain --yes \n night --in Roof --note Hail --yes")
    assert [word for word in ("Rain", "Hail") if word in thread.text("log --for-players")] == ["Rain"]


def test_an_undo_asks_before_it_leaves_two_scenes_with_one_title(table):
    table("add Ivo \n scene Roof --with Ivo \n night --keep-scenes \n night --in Roof")
    assert "two side scenes called Roof" in table.fails("undo 5", "confirm")
    assert [side["past"] for side in table("undo 5 6 \n status")["scenes"]] == [True]


def test_wake_is_only_for_bringing_in_a_scene_from_the_past(thread):
    thread("add Mara \n scene Hall --with Mara")
    assert "not in the past" in thread.fails("scene --end Hall --wake")
    for line in ("scene --wake", "scene --end Roof --wake --discard"):
        thread.fails(line, "usage")


def test_a_thread_moves_on_without_its_extras_and_its_dead(thread):
    thread("add Thug --in Roof \n add Mara --after 3 --yes \n join Mara --in Roof \n destroy Mara fire --in Roof")
    assert len(thread("night --in Roof --yes")["entries"]) == 2
    roof = thread("status --in Roof")
    assert (roof["date"], [one["name"] for one in roof["characters"]]) == ("1999-03-02", ["Ivo"])
    thread("night --in Roof --yes")
    assert [(side["title"], side["past"]) for side in thread("status")["scenes"]] == [("Roof", False)]
    assert "not in the past" in thread.fails("night --in Roof")


def test_a_thread_that_cannot_move_on_stays_as_it_was(thread):
    thread("destroy Ivo fire --in Roof")
    assert "Nobody of Roof is left" in thread.fails("night --in Roof --yes")
    assert thread("show 7")["status"] == "held"


def test_a_thread_cannot_pass_tonight(table):
    table("add Ivo \n scene Roof --with Ivo \n session --keep-scenes")
    assert "has reached tonight" in table.fails("night --in Roof")


def test_a_flashback_and_its_later_versions_go_with_the_game_session_in_which_it_was_played(table):
    table("""
        add Zoe
        session
        night
        session
        scene Flash --with Zoe --on 1999-03-01
        damage Zoe 2 lethal --in Flash
        scene --end Flash
        session
        damage Zoe 1 lethal --replace 7
    """)
    assert [numbers(table, f"log --session {n}") for n in (1, 2, 3)] == [[3, 4], [5, 6, 7, 8, 10], [9]]
    assert [event["entry"] for event in table("undo --session 1 --dry-run")["events"]] == [4]
    assert [event["entry"] for event in table("undo --session 2 --yes")["events"]] == [6, 7, 8, 10]
    assert (table.character("Zoe")["track"], table("status")["scenes"]) == (".......", [])


@pytest.mark.parametrize("viewer", ["", "--for-players"])
def test_a_scene_has_the_title_that_stands(thread, viewer):
    def titles():
        found = thread(f"log --search side {viewer}")["entries"]
        return [one["headline"] for one in found if one["command"] == "turn"]

    thread("turn --in roof")
    assert titles() == ["A new turn, in the side scene Roof"]
    thread("scene Pier --with Ivo --replace 5 \n scene Quay --with Ivo --replace 9")
    assert titles() == ["A new turn, in the side scene Quay"]
    assert "Quay" in thread("undo 8 --dry-run")["moved"][0]
    thread("undo 10")
    assert titles() == ["A new turn, in the side scene Pier"]
    thread.fails("turn --in Roof")
    assert "open already" in thread.fails("scene pier --with Ivo")
    assert thread("scene --end Pier --yes")["headline"] == "The end of the side scene Pier"


def test_a_retitle_cannot_take_an_open_title(thread):
    thread("scene Hall --with Ivo")
    assert "open already" in thread.fails("scene Hall --with Ivo --replace 5")
    assert "open already" in thread.fails("scene Roof --with Ivo --replace 8")


@pytest.mark.parametrize("move", ["scene Yard --with Ivo", "join Ivo --in Cellar"])
def test_taking_someone_out_of_another_side_scene_says_so(table, move):
    table("add Ivo \n add Mara \n scene Hall --with Ivo \n scene Cellar --with Mara")
    assert "Ivo leaves the side scene Hall" in table(move)["details"]


def test_a_night_before_the_chronicle_is_refused_with_what_to_do(thread):
    assert "stand-ins" in thread.fails("scene Rome --with Ivo --on 1900-01-01")
    assert "`adjust`" in thread.fails("damage Ivo 1 lethal --on 1900-01-01")


def test_an_id_reaches_each_of_two_scenes_with_one_title(table):
    table("add Ivo \n add Elda \n scene Roof --with Ivo \n scene --end Roof \n scene Roof --with Elda \n undo 5 --yes")
    table("turn --in id:4")
    for then in ("", "--at 8"):
        casts = [table(f"status --in {scene} {then}")["characters"] for scene in ("id:4", "id:6", "Roof")]
        assert [[one["name"] for one in cast] for cast in casts] == [["Ivo"], ["Elda"], ["Elda"]]
    assert [side["turn"] for side in table("status")["scenes"]] == [1, 0]
    assert [side["id"] for side in table("scene --end id:4 \n status")["scenes"]] == ["6"]
