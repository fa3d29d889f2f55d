"""Undoing ranges, scenes and game sessions."""

from unittest import mock

import pytest

import vitae_ledger as v
from tests.simulation.run import milestones_every
from vitae_ledger.ledger.timeline import story


@pytest.fixture
def table(table):
    table("add Mara")  # Entry 2.
    return table


def undone(table):
    return [entry["entry"] for entry in table("log --all")["entries"] if entry["status"] == "undone"]


def track(table, name="mara"):
    return table.character(name)["track"]


def test_a_range_is_one_entry_and_one_redo_brings_it_back(any_table):
    table = any_table
    table("add Mara \n damage mara 1 claws \n damage mara 2 blade \n heal mara \n spend mara 2 \n night")
    answer = table("undo 4-6")
    assert (answer["entry"], answer["revised"], answer["voided"], len(answer["moved"])) == (8, [], [], 3)
    assert (undone(table), track(table)) == ([4, 5, 6], "*......")
    assert table("redo")["moved"][0] == "#4 (Mara is hit: 2 blade) stands again"
    assert (undone(table), track(table), table.character("mara")["blood"]) == ([8], "*X.....", 6)
    table("verify")


def test_a_range_takes_versions_and_followers_and_leaves_what_was_put_elsewhere(table):
    table("note a \n note b \n note elsewhere --after 3 \n note c")
    table("note b2 --replace 4 \n note follower --after 7 \n note nested --after 8 \n note d")
    table("undo 4-6")
    assert undone(table) == [4, 6, 7, 8, 9]
    table("redo")
    assert table("show 4")["status"] == "replaced"


def test_a_range_passes_over_the_start_undos_seats_and_hides(table):
    table("note a \n undo 3 \n seat Ana \n note b \n hide 6")
    table("undo 1-7")
    assert undone(table) == [2, 3, 6]
    table("redo")
    assert undone(table) == [3, 8]


def test_numbers_and_ranges_mix_and_may_overlap(table):
    table("\n".join(f"note {letter}" for letter in "abcdefgh"))
    table("undo 3 5 7-9 8-10 9")
    assert undone(table) == [3, 5, 7, 8, 9, 10]


def test_a_replaced_entry_can_be_named_with_its_replacement(table):
    table("note a \n note b --replace 3 \n note c")
    assert "replaced" in table.fails("undo 3 5")
    table("undo 3 4")
    assert undone(table) == [3, 4]


@pytest.mark.parametrize(
    ("action", "code"),
    [
        (v.Undo(entries=((3, 4),)), "nothing_to_undo"),
        (v.Undo(entries=(2, 3)), "undone"),
        (v.Undo(entries=(2, 5)), "outside_the_story"),
        (v.Undo(entries=((2, 6),)), "no_entry"),
        (v.Undo(entries=((0, 2),)), "no_entry"),
        (v.Undo(entries=(1, 2)), "cannot_be_undone"),
        (v.Undo(session=1), "no_session"),
        (v.Undo(scene=6), "no_entry"),
    ],
)
def test_what_cannot_be_undone_is_refused_whole(table, action, code):
    table("note a \n undo 3 \n seat Ana")
    with v.Ledger(table.location) as ledger, pytest.raises(v.Refusal) as refusal:
        ledger.chronicle().record(action)
    assert refusal.value.code == code
    assert undone(table) == [3]


def test_an_entry_stays_undone_while_any_undo_of_it_holds(table):
    table("damage mara 1 claws \n damage mara 1 blade \n undo 3-4 \n redo \n undo 4")  # The range is #5, its redo #6.
    table("undo 6")
    assert track(table) == "......."
    table("undo 7")
    assert track(table) == "......."
    table("redo")
    assert track(table) == "*X....."


def test_bare_undo_passes_over_an_undone_range(table):
    table("note keep \n note last \n note a \n note b \n undo 5-6 \n undo")
    assert undone(table) == [4, 5, 6]
    table("redo \n redo")
    assert undone(table) == [7, 8]


def test_a_range_closes_its_disputes_until_it_is_redone(table):
    table("damage mara 1 claws \n note a \n dispute 3 no \n undo 3-4")
    assert table("log --disputed")["entries"] == []
    table("redo")
    assert [entry["entry"] for entry in table("log --disputed")["entries"]] == [3]


@pytest.mark.parametrize("named", [4, 6])
def test_a_scene_is_undone_between_its_opening_and_its_end(table, named):
    table("damage mara 1 claws \n scene Alley \n turn \n damage mara 2 blade \n night \n spend mara 1")
    table(f"undo --scene {named}")
    assert undone(table) == [5, 6]


def test_each_of_two_scenes_side_by_side_is_undone_alone(table):
    table("add Nora \n scene \n scene Docks --with Nora \n turn --in Docks \n add Thug --count 1 --in Docks")
    table("damage nora 1 blade \n damage mara 1 blade \n turn \n scene --end Docks \n damage nora 1 claws")
    table("undo --scene 8")
    assert undone(table) == [6, 7, 8]
    table("redo \n undo --scene 9")
    assert undone(table) == [9, 10, 12, 13]


def test_a_game_session_keeps_its_opening_and_the_next_keeps_its_number(table):
    with milestones_every(3):
        table("session \n damage mara 2 blade \n night \n session \n damage mara 1 claws \n spend mara 1 --after 3")
        table("undo --session 1 --yes")
        assert undone(table) == [4, 5, 8]
        assert (table("status")["session"], track(table)) == (2, "*......")
        table("undo --session 2")
        assert track(table) == "......."
        table("verify")


def test_a_correction_of_many_places_decides_each_later_entry_once(table):
    table("\n".join(["spend mara 1"] * 5 + ["night"] * 3))
    with mock.patch.object(story, "decide", wraps=story.decide) as decide:
        table("undo 3-7")
    assert decide.call_count == 3


def test_a_short_preview_says_how_to_see_every_change(table):
    table("\n".join(["damage mara 1 blade"] + ["note x"] * 24 + ["heal mara"] + ["feed mara 1", "spend mara 1"] * 12))
    short, full = table.answer("undo 3-27"), table.answer("undo 3-27 --dry-run")
    assert (len(short["moved"]), short["moved"][-1]) == (21, "... and 5 more are undone")
    assert "--dry-run" in short["advice"][-1]
    assert len(full["moved"]) == 25
    assert not any("--dry-run" in advice for advice in full["advice"])


def test_a_full_preview_tells_of_every_entry(table):
    table("\n".join(["spend mara 1", "feed mara 1"] * 12))
    short, full = (table.answer(f"set mara --max-blood 0 --after 2 {flag}") for flag in ("", "--dry-run"))
    assert short["consequences"][-1] == "... and 14 more"
    assert len(full["consequences"]) == len(full["revised"]) + len(full["voided"]) == 24


def test_a_full_preview_tells_of_every_character(table):
    table("add Nora \n spend mara 2 \n spend nora 2 \n night --downtime")
    assert table.answer("undo 4-5")["consequences"][0].endswith("It also changes for 1 other character.")
    (line,) = table("undo 4-5 --dry-run")["consequences"]
    assert line.startswith("#6, for Mara, was: gains 2 blood")
    assert "For Nora, was: gains 2 blood" in line


def test_dusk_lists_only_those_whom_it_changes(table):
    table("add Ana --kind ghoul \n add Prince --npc")
    answer = table("night")
    assert [view["name"] for view in answer["characters"]] == ["Mara"]


def test_a_long_correction_can_be_stopped_with_nothing_recorded(table):
    def interrupt(label, done, total):
        raise KeyboardInterrupt

    with milestones_every(3):
        table("\n".join(["night"] + ["note x"] * 9))
        with v.Ledger(table.location, progress=interrupt) as ledger:
            with pytest.raises(KeyboardInterrupt):
                ledger.chronicle().record(v.Undo(3), dry_run=True)
            assert ledger.chronicle().entries == 12
