"""A preview gives the net effect first, once for each character."""

import pytest


@pytest.fixture
def table(table):
    table("add Mara --blood 10")
    return table


def effects(answer):
    return [one["text"] for one in answer["sentences"] if one["kind"] == "effect"]


def test_a_torpor_that_only_moves_is_not_both_gone_and_new(table):
    table("damage Mara 3 blade \n damage Mara 5 blade \n damage Mara 3 blade")
    assert effects(table.answer("undo 3")) == ["Mara falls into torpor at #5 instead of #4"]


@pytest.mark.parametrize("correction", ["damage Mara 2 blade --replace 3", "undo 3"])
def test_changing_the_blow_that_caused_a_torpor_says_that_it_is_gone(table, correction):
    table("damage Mara 8 blade")
    assert effects(table(f"{correction} --dry-run")) == [
        "Mara no longer falls into torpor at #3, and is out of torpor tonight"
    ]
    table("advance 2 weeks --yes \n awaken Mara --force")
    assert effects(table(f"{correction} --dry-run")) == ["Mara no longer falls into torpor at #3"]
    assert table.text(f"{correction} --dry-run").splitlines()[1].strip() == "Mara no longer falls into torpor at #3"


def test_a_replacement_that_keeps_the_torpor_says_nothing_of_it(table):
    table("damage Mara 8 blade")
    assert effects(table("damage Mara 8 sword --replace 3 --dry-run")) == []


@pytest.mark.parametrize("where", ["--replace 3", "--after 2"])
def test_a_death_that_takes_the_place_of_a_torpor_is_told_with_it(table, where):
    table("damage Mara 8 blade")
    assert effects(table(f"damage Mara 9 claws {where} --dry-run")) == [
        "Mara now dies at this entry, and no longer falls into torpor at #3"
    ]


def test_a_redo_says_what_comes_back(table):
    table("stake Mara 3 \n undo")
    assert effects(table("redo")) == ["Mara is now staked at #3, and is staked tonight"]


def test_undoing_a_void_entry_claims_no_change_of_fate(table):
    table("note then \n damage Mara 8 blade \n destroy Mara fire --after 3 --yes")
    assert table("show 4")["status"] == "void"
    assert effects(table("undo 4 --yes")) == []


def test_someone_who_never_came_has_no_fate(table):
    table("scene \n add Thug --count 1 --kind mortal \n damage Thug1 9 blade \n damage Mara 8 claws")
    assert effects(table("undo 4-6 --yes")) == ["Mara no longer dies at #6"]


def test_moved_game_sessions_are_one_line_outside_the_list_of_later_entries(table):
    table("advance 3 days \n" + "session \n night \n" * 6 + "spend Mara 1")
    lines = [line.strip() for line in table.text("advance 1 day --replace 3 --dry-run").splitlines()]
    assert effects(table("advance 1 day --replace 3 --dry-run")) == [
        "Game session 1 moves from 1999-03-04 to 1999-03-02, and 5 later ones move too. "
        "Tonight becomes 1999-03-08, not 1999-03-10"
    ]
    assert not any(line.startswith("- Game") for line in lines)


def test_a_scene_in_the_past_tells_its_own_fates_and_those_that_it_brings_in(table):
    table("advance 2 days \n scene Docks --with Mara --on 1999-03-02 \n damage Mara 8 blade --in Docks")
    assert effects(table("undo 5 --dry-run")) == ["Mara no longer falls into torpor at #5"]
    assert effects(table("scene --end Docks --discard --dry-run")) == []
    assert effects(table("scene --end Docks --dry-run")) == [
        "Mara now falls into torpor at #5, and is in torpor tonight"
    ]


def test_a_jump_that_becomes_void_takes_the_fates_of_all_its_parts_with_it(table):
    table("adjust Mara --blood 0 --track XXXX \n advance --to 1999-03-11 --yes \n note Rain --on 1999-03-02")
    assert table.character("Mara")["state"] == "torpor"
    preview = table("advance 20 days --steady --after 3 --dry-run")
    assert preview["voided"] == [4]
    assert effects(preview)[0] == "Mara no longer falls into torpor at #4, and is out of torpor tonight"
