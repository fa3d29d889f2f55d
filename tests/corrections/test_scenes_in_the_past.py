"""Flashbacks and slow threads."""

import datetime
import subprocess
import sys
from unittest import mock

import pytest

import vitae_ledger as v
from tests.released import released_table
from tests.table import Table
from vitae_ledger import Ledger
from vitae_ledger.redacted import View


@pytest.fixture
def canal(prepare_file):
    """Entry 7 has opened a scene inside a jump."""
    return prepare_file("""
        add Myca --player Ana
        add Ivo
        seat Ana
        advance 9 days --downtime
        session
        scene Canal --with Myca --on 1999-03-04
    """)


def shape(table, arguments):
    character = table.character(arguments)
    return character["track"], character["blood"]


def statuses(table, options=""):
    return {entry["entry"]: entry["status"] for entry in table(f"log {options}")["entries"]}


def test_a_flashback_is_played_on_its_own_night_and_reaches_the_present_when_it_ends(location):
    table = Table(location)
    table("""
        init Test --date 1250-01-01
        add Myca --player Ana
        seat Ana
        advance --to 1999-03-01 --downtime
        session Venice
        scene Canal --with Myca --on 1300-06-01
    """)
    assert table("turn --in Canal")["turn"] == 1
    blow = table("damage Myca 3 sword --in Canal")
    assert (blow["date"], blow["characters"][0]["track"]) == ("1300-06-01", "XXX....")
    status = table("status")
    assert (status["date"], status["scenes"][0]["date"]) == ("1999-03-01", "1300-06-01")
    assert not table("heal Myca --in Canal --seat Ana")["pending"]
    table("stake Myca 3 --in Canal \n night")
    assert (table.character("Myca")["staked"], table.character("Myca --in Canal")["staked"]) == (False, True)
    assert shape(table, "Myca --in Canal") == ("XXXXX..", 9)
    table("unstake Myca --in Canal")
    assert statuses(table, "--session 1")[8] == "held"
    assert shape(table, "Myca --at 1300-06-01")[0] == "......."
    table("scene --end Canal --yes")
    table.fails("turn --in Canal")
    assert (shape(table, "Myca --at 1300-06-01")[0], shape(table, "Myca")) == ("XXXXX..", (".......", 9))
    table("undo --scene 8 --yes \n verify")
    assert shape(table, "Myca --at 1300-06-01")[0] == "......."


@pytest.mark.parametrize("time", ["night", "advance 1 day"])
def test_a_slow_thread_keeps_its_night_and_its_fight(table, time):
    table("add Ivo \n add Elda \n scene Rooftop --with Ivo --with Elda \n turn --in Rooftop \n spend Ivo 1")
    table(f"{time} --keep-scenes")
    table.fails("spend Ivo 1 --in Rooftop")
    table("turn --in Rooftop \n damage Ivo 2 blade --in Rooftop")
    assert table("status --in Rooftop")["date"] == "1999-03-01"
    assert (shape(table, "Ivo"), table.character("Ivo")["scene"]) == ((".......", 8), None)
    table("scene --end Rooftop --yes")
    assert shape(table, "Ivo") == ("XX.....", 8)


def test_blood_that_was_spent_twice_is_asked_about_and_a_scene_can_be_discarded(table):
    table(
        "add Ivo --blood 6 \n scene Cellar --with Ivo \n night --keep-scenes \n spend Ivo 4 \n spend Ivo 4 --in Cellar"
    )
    table.fails("scene --end Cellar", "confirm")
    table("scene --end Cellar --discard")
    assert (shape(table, "Ivo")[1], table("status")["scenes"]) == (1, [])
    table("redo --yes")
    assert shape(table, "Ivo --in Cellar")[1] == 2


def test_discarding_a_scene_with_nothing_held_can_be_reversed(table):
    table("add Ivo \n scene Cellar --with Ivo \n session --keep-scenes \n scene --end Cellar --discard \n redo --yes")
    assert [scene["title"] for scene in table("status")["scenes"]] == ["Cellar"]


def test_a_held_entry_is_disputed_undone_and_changed(canal):
    canal("damage Myca 1 claws --in Canal \n damage Myca 1 blade --in Canal \n dispute 8 No --seat Ana \n uphold 8")
    canal("damage Myca 2 claws --replace 8")
    assert shape(canal, "Myca --in Canal")[0] == "**X...."
    canal("undo 9 --yes \n damage Myca 2 fist --after 7")
    assert (shape(canal, "Myca --in Canal")[0], shape(canal, "Myca")[0]) == ("**/....", ".......")
    assert [statuses(canal)[number] for number in (8, 9, 12, 14)] == ["replaced", "undone", "held", "held"]


def test_an_ending_is_undone_and_redone(canal):
    canal("damage Myca 1 claws --in Canal \n scene --end Canal --yes \n undo --yes")
    assert (statuses(canal)[8], shape(canal, "Myca --at 1999-03-04")[0]) == ("held", ".......")
    canal("redo --yes")
    assert (statuses(canal)[8], shape(canal, "Myca --at 1999-03-04")[0]) == ("stands", "*......")


def test_an_entry_of_an_ended_scene_is_not_replaced_by_time(canal):
    canal("damage Myca 1 claws --in Canal \n scene --end Canal --yes")
    canal.fails("session --replace 8 --yes", "usage")


def test_a_scene_follows_a_correction_before_it(canal):
    canal("spend Myca 1 --in Canal \n advance 2 days --downtime --after 4 --yes")
    assert canal("status --in Canal")["date"] == canal("show 8")["date"] == "1999-03-06"


def test_a_request_is_approved_into_its_scene(canal):
    canal("spend Myca 3 --in Canal \n feed Myca 2 --in Canal --seat Ana \n night")
    assert canal("approve 9")["date"] == "1999-03-04"
    assert (statuses(canal)[11], shape(canal, "Myca --in Canal")[1]) == ("held", 9)


def test_a_request_does_not_outlive_a_discarded_scene(canal):
    canal("feed Myca 2 --in Canal --seat Ana \n feed Myca 1 --in Canal --seat Ana \n decline 9")
    canal("scene --end Canal --discard \n undo 10 --yes")
    assert "lapsed" in canal.fails("approve 8")
    assert "no longer part of the story" in canal.fails("approve 9")


def test_whoever_is_added_in_the_past_is_an_extra(canal):
    canal("add Doge --in Canal \n join Ivo --in Canal \n initiative --in Canal \n note Fog --in Canal")
    assert {one["name"] for one in canal("status --in Canal")["characters"]} == {"Myca", "Ivo", "Doge"}
    canal.fails("status Doge")
    assert "Fog" in canal.text("replay --in Canal")
    assert "Canal" in canal.text("replay 1")
    canal("scene --end Canal --yes")
    assert [one["name"] for one in canal("status")["characters"]] == ["Myca", "Ivo"]


def test_an_extra_whose_name_a_correction_takes_is_still_in_the_log(table):
    table("""
        add Doge
        add Myca
        undo 2 --yes
        scene Canal --with Myca
        night --keep-scenes
        add Doge --in Canal
        undo 4 --yes
    """)
    assert [one["name"] for one in table("status --in Canal")["characters"]] == ["Myca"]
    assert (statuses(table)[7], statuses(table, "--for-players").get(7)) == ("held", None)


def test_players_read_a_held_blow_on_the_track_as_it_has_since_been_corrected(table):
    table("""
        add Thug --npc
        scene Docks --with Thug
        night --keep-scenes
        damage Thug 3 blade --in Docks
        damage Thug 6 blade --after 2 --yes
    """)
    assert "torpor" in table.text("log --for-players").split("#5")[1].split("#6")[0]


@pytest.fixture
def left_again(table):
    """Entry 4 left the Docks in the past and is undone. Entry 6 left them again, and entry 7 ended them."""
    table("""
        add Ivo
        scene Docks --with Ivo
        night --keep-scenes
        undo 4 --yes
        night --keep-scenes
        scene --end Docks --yes
    """)
    return table


def test_a_redo_cannot_leave_a_scene_that_was_ended_from_another_night(left_again):
    assert "Another entry has left Docks" in left_again.fails("undo 5 --yes")


def test_an_end_cannot_be_redone_once_another_night_has_left_its_scene(left_again):
    left_again("undo 7 --yes \n undo 6 --yes \n undo 5 --yes")
    assert "Another entry has left Docks" in left_again.fails("undo 8 --yes")


def test_a_discarded_scene_that_is_left_earlier_is_played_from_there(table):
    table("""
        add Ivo
        scene Docks --with Ivo
        note Fog
        night --keep-scenes
        turn --in Docks
        scene --end Docks --discard --yes
        session --keep-scenes --after 3 --yes
        damage Ivo 1 claws --in Docks
        scene --end Docks --yes
    """)
    assert (statuses(table)[9], shape(table, "Ivo --at 8")[0]) == ("stands", "*......")


@pytest.mark.parametrize("line", ["night --downtime", "advance 1 day", "session", "scene", "rules --set rest_blood=2"])
def test_time_scenes_and_rules_take_no_scene(canal, line):
    canal.fails(f"{line} --in Canal", "usage")


def test_someone_who_is_elsewhere_is_refused(canal):
    canal("scene Salon --with Ivo")
    assert "not in that scene" in canal.fails("damage Ivo 1 blade --in Canal")
    assert "not in that scene" in canal.fails("damage Myca 1 blade --in Salon")
    canal("damage Ivo 1 blade --in Salon")
    assert shape(canal, "Ivo")[0] == "X......"


def test_a_night_too_early_is_refused_with_advice(canal):
    canal("add Late")
    assert "stand-ins" in canal.fails("scene Rome --with Myca --on 1200-01-01")
    assert "stand-ins" in canal.fails("scene Rome --with Late --on 1999-03-02")


def test_a_scene_that_was_refused_leaves_nothing_behind(canal):
    with v.Ledger(canal.location) as ledger:
        chronicle = ledger.chronicle()
        with pytest.raises(v.Refusal):
            chronicle.record(v.Scene("Rome", ("Nobody",)), on=datetime.date(1999, 3, 2))
        assert chronicle.record(v.Scene("Rome", ("Ivo",)), on=datetime.date(1999, 3, 7)).date == "1999-03-07"


def test_one_who_has_since_died_plays_in_the_past(canal):
    canal("destroy Ivo axe --yes \n scene Rome --with Ivo --on 1999-03-02 \n damage Ivo 1 blade --in Rome")
    assert canal.character("Ivo --in Rome")["state"] == "active"


def test_a_title_that_a_correction_gives_to_two_scenes_still_reaches_both(canal):
    canal("scene --end Canal --yes \n scene Canal --with Ivo \n undo 8 --yes")
    assert canal("status --in Canal")["date"] == "1999-03-04"
    canal("scene --end Canal --yes")
    assert canal("status --in Canal")["date"] == "1999-03-10"


def test_the_night_that_left_a_scene_comes_and_goes_with_it(table):
    table("add Ivo \n scene Roof --with Ivo \n night --keep-scenes \n spend Ivo 1 --in Roof")
    table.fails("undo 4 --yes")
    table("undo 5 --yes \n undo 4 --yes \n night --keep-scenes")
    assert "Another entry" in table.fails("undo 7 --yes")
    table("scene --end Roof --discard \n undo 8 --yes \n undo 9 --yes")
    assert [scene["past"] for scene in table("status")["scenes"]] == [False]


@pytest.mark.parametrize("line", ["scene Salon --with Ivo", "join Ivo"])
def test_nobody_is_pulled_out_of_a_fight_unasked(table, line):
    table("add Ivo \n add Elda \n scene Rooftop --with Ivo --with Elda \n turn --in Rooftop")
    table.fails(line, "confirm")


def test_a_back_dated_turn_has_that_nights_number(table):
    table("turn \n turn \n night")
    assert table("turn --on 1999-03-01 --yes")["turn"] == 3


def test_later_game_sessions_keep_their_dates_or_the_preview_says_so(table):
    table("add Myca \n session \n damage Myca 1 claws \n advance 3 days \n session")
    preview = table.text("undo --session 1 --dry-run")
    assert preview.lower().index("session 2") < preview.index("#4")
    table("undo --session 1 --keep-time --yes")
    assert (table("status")["date"], shape(table, "Myca")) == ("1999-03-04", (".......", 7))


def test_an_open_scene_and_its_requests_outlive_an_export(canal, location):
    canal("damage Myca 2 blade --in Canal \n feed Myca 1 --in Canal --seat Ana \n export canal.jsonl")
    restored = Table(location.replace("chronicle.vitae", "restored.vitae"))
    restored("restore canal.jsonl \n rebuild \n approve 9 \n scene --end Canal --yes \n verify")
    assert shape(restored, "Myca --at 1999-03-04")[0] == "XX....."


@pytest.mark.parametrize("format", [1, 2])
def test_a_released_ledger_has_a_flashback(format):
    table = released_table(format=format)
    night, before = table("status --at 1")["date"], table("status")["characters"]
    name = table(f"status --at {night}")["characters"][0]["name"]
    table(["scene", "Long ago", "--with", name, "--on", night, "--yes"])
    blow = table("add Footpad --in Long \n damage Footpad 2 blade --in Long")
    assert (blow["date"], statuses(table)[blow["entry"]]) == (night, "held")
    table("scene --end Long --yes \n verify")
    assert (statuses(table)[blow["entry"]], table("status")["characters"]) == ("stands", before)


@pytest.mark.slow
def test_a_storyteller_plays_out_of_order_with_no_read_side(canal):
    canal("feed Myca 1 --seat Ana \n feed Myca 1 --seat Ana \n feed Myca 1 --seat Ana \n scene Roof --with Ivo")
    lines = [
        "night --keep-scenes", "approve 8", "feed Myca 2 --replace 9", "approve --all", "turn --in Roof",
        "damage Myca 1 blade --in Canal", "undo", "scene --end Canal", "scene --end Roof --discard",
        "scene Rome --with Ivo --on 1999-03-02", "undo --session 1 --keep-time",
    ]  # fmt: skip
    script = "import sys; from vitae_ledger.cli.terminal.main import main; main(); print(*sys.modules)"
    for line in lines:
        command = [sys.executable, "-c", script, *line.split(), "--yes"]
        loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
        assert "eventsourcing.sqlite" in loaded and "sqlalchemy" not in loaded, line
    assert max(statuses(canal)) == 11 + len(lines)


def test_nothing_from_outside_comes_between_a_scenes_entries(table):
    table("add Ivo \n night \n scene A --with Ivo --on 1999-03-01 \n spend Ivo 8 --on 1999-03-01 --yes")
    table("spend Ivo 5 --in A \n spend Ivo 2 --in A \n spend Ivo 1 --after 6 --yes \n scene --end A --yes")
    statement = [(line["entry"], line["change"]) for line in table("blood Ivo")["lines"][1:]]
    assert statement == [(6, -5), (8, -1), (7, -2), (5, -2)]


def test_players_are_told_of_a_scene_in_the_past_by_its_title(table):
    table("add Ivo --player Ana --blood 3 \n seat Ana \n night \n scene Canal --with Ivo --on 1999-03-01")
    assert table("spend Ivo 1 --in Canal --seat Ana")["headline"].endswith("(held, on 1999-03-01)")
    asked = "Asked in a scene in the past: Canal"
    assert asked in table("feed Ivo 2 --in Canal --seat Ana")["details"]
    assert table("log --pending")["entries"][0]["remarks"] == [asked]
    assert table("scene --end Canal --yes")["told"]["headline"] == "The end of the side scene Canal"
    table("scene Roof --with Ivo --on 1999-03-01")
    assert table("scene --end Roof --discard --yes")["told"]["headline"].endswith("is discarded")


def test_a_scene_that_is_left_in_the_past_during_a_read_is_still_listed(table):
    table("add Ivo \n scene Docks --with Ivo")
    state = View.moment

    def interrupted(source, *arguments, **keywords):
        if len(table("log")["entries"]) == 3:
            table("night --keep-scenes \n log")
        return state(source, *arguments, **keywords)

    with Ledger(table.location) as ledger, mock.patch.object(View, "moment", interrupted):
        assert [(scene.title, scene.past) for scene in ledger.chronicle().status().scenes] == [("Docks", True)]


def test_undoing_a_game_session_passes_over_a_request_whose_approval_stays(table):
    table("add Rico --player Ana --blood 2 \n seat Ana \n session \n feed Rico 5 --seat Ana \n spend Rico 1")
    table("session \n approve 5")
    assert [event["entry"] for event in table("undo --session 1 --yes")["events"]] == [6]


def test_a_night_that_gets_its_place_back_leaves_its_scene_in_the_past_again(table):
    table("add Ivo \n scene Docks --with Ivo \n night --keep-scenes \n scene --end Docks --discard --yes")
    table("note Quiet --replace 4 --yes \n undo 5 --yes \n undo 6 --yes")
    assert [(scene["title"], scene["past"]) for scene in table("status")["scenes"]] == [("Docks", True)]
