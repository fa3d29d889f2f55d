"""Requests that wait: approving late, several at once, as changed, and lapsing."""

import pytest

from tests.released import released_table


@pytest.fixture
def club(prepare_file):
    """Its next entry is #7."""
    return prepare_file("""
        add Rico --player Ana --blood 2 --generation 8
        add Mara --player Sam --blood 2
        add Elder --npc --blood 1
        seat Ana
        seat Sam
    """)


def waiting(table):
    return [entry["entry"] for entry in table("log --pending")["entries"]]


def shape(table, name):
    character = table.character(name)
    return character["track"], character["blood"]


def test_a_slow_approval_starves_nobody(any_table):
    table = any_table
    table(
        "add Rico --player Ana --blood 2 --generation 8 \n seat Ana \n feed Rico 5 --seat Ana \n advance 3 days --yes"
    )
    table.fails("approve 4", "confirm")
    table("approve 4 --yes")
    assert shape(table, "Rico") == (".......", 4)
    table("undo --yes \n approve 4 --now")
    assert shape(table, "Rico") == ("X......", 5)


def test_on_the_same_night_an_approval_comes_last(club):
    club("feed Rico 15 --seat Ana \n spend Rico 2 \n approve 7")
    assert shape(club, "Rico")[1] == 15


def test_several_are_approved_oldest_first_and_a_refused_one_waits(club):
    club("feed Rico 3 --seat Ana \n feed Mara 4 --from Elder --seat Sam \n feed Mara 2 --seat Sam")
    assert "#8" in club.text("approve --all --dry-run")
    assert waiting(club) == [7, 8, 9]
    answer = club("approve --all")
    assert (answer["entries"], answer["left"]) == ([10, 11], [8])
    assert (shape(club, "Rico")[1], shape(club, "Mara")[1]) == (5, 4)
    club('decline 7-9 "he has too little"')
    assert waiting(club) == []
    club.fails("approve --all")


def test_numbers_and_ranges_mix_and_late_ones_ask_once(club):
    club("feed Rico 1 --seat Ana \n feed Rico 1 --seat Ana \n feed Mara 1 --seat Sam \n feed Mara 1 --seat Sam")
    club("advance 3 days --yes")
    club.fails("approve 7 9-11", "confirm")
    assert waiting(club) == [7, 8, 9, 10]
    assert club("approve 9-11 7 --yes")["entries"] == [12, 13, 14]
    assert (waiting(club), shape(club, "Mara")) == ([8], (".......", 1))


@pytest.mark.parametrize("which", ["9", "--all", "9 --now"])
def test_an_approval_that_kills_with_no_dice_asks_first(club, which):
    club("add Tom --npc --kind mortal \n spend Rico 1 \n feed Rico 9 --from Tom --seat Ana")
    club.fails(f"approve {which}", "confirm")
    club(f"approve {which} --yes")
    assert club.character("Tom")["state"] == "dead"


def test_a_request_is_approved_as_changed_and_an_approval_is_changed(club):
    club("feed Rico 9 --seat Ana \n night \n feed Rico 3 --replace 7 --yes")
    assert (shape(club, "Rico --at 1999-03-01")[1], waiting(club)) == (5, [])
    club("feed Rico 4 --replace 9 --yes")
    assert (shape(club, "Rico")[1], waiting(club)) == (5, [])
    club.fails("approve 7")
    club.fails("feed Rico 1 --replace 7")
    club("undo 10 --yes")
    assert waiting(club) == []
    club("undo 9 --yes")
    assert (shape(club, "Rico")[1], waiting(club)) == (1, [7])


def test_a_request_lapses_with_its_seat_or_its_character(club):
    club("feed Rico 3 --seat Ana \n feed Mara 3 --seat Sam \n unseat Ana \n set Mara --player Cy")
    assert waiting(club) == []
    assert "lapsed" in club.fails("approve 7")
    assert "lapsed" in club.fails("approve 8")
    assert "player" in club.text("show 8 --seat Sam")
    club("undo 10 --yes \n seat Ana")
    assert waiting(club) == [8]
    club("redo --yes")
    assert waiting(club) == []


@pytest.mark.parametrize("ending", ["scene", "night", "session", "scene --after 8 --yes"])
def test_an_attack_lapses_when_its_scene_ends(club, ending):
    club(f"attack Rico Elder fist --seat Ana \n feed Mara 1 --seat Sam \n {ending}")
    assert waiting(club) == [8]
    club("undo --yes")
    assert waiting(club) == [7, 8]


def test_an_attack_does_not_come_back_into_a_later_scene(club):
    club("attack Rico Elder fist --seat Ana \n decline 7 \n scene \n undo 8 --yes")
    assert waiting(club) == []


def test_an_attack_in_a_side_scene_lasts_as_long_as_that_scene(club):
    club("scene Roof --with Rico --with Elder \n attack Rico Elder fist --seat Ana \n scene \n night --keep-scenes")
    club("undo --yes \n redo --yes")
    assert waiting(club) == [8]
    club("scene --end Roof --yes")
    assert waiting(club) == []


def test_a_night_that_lets_a_request_lapse_is_still_read(club):
    club("attack Rico Elder fist --seat Ana \n night \n note Dawn")
    assert club("blood Rico")["lines"][-1]["balance"] == shape(club, "Rico --at 8")[1] == 1


@pytest.mark.parametrize("time", ["night", "advance 1 day"])
def test_time_says_how_many_requests_wait(club, time):
    club("feed Rico 3 --seat Ana \n feed Mara 3 --seat Sam")
    assert "2 requests" in club.text(time)


def test_a_player_withdraws_a_request_at_any_time(club):
    club("feed Rico 3 --seat Ana \n night \n damage Rico 1 blade \n undo --seat Ana")
    assert waiting(club) == []


@pytest.mark.parametrize(
    ("later", "allowed"),
    [
        ("damage Mara 1 blade", True),
        ("note Hm --about Rico", True),
        ("dispute 7 No", True),
        ("damage Rico 5 blade --soak-dice 8,8,8", False),
        ("damage Mara 1 blade --from Rico", False),
        ("attack Rico Mara fist", False),
    ],
)
def test_a_player_takes_back_only_what_play_has_not_used(club, later, allowed):
    club(f"buff Rico stamina 1 --seat Ana \n {later}")
    assert club.answer("undo --seat Ana")["ok"] == allowed
    assert shape(club, "Rico")[1] == 1 + allowed


def test_the_requests_of_format_2_are_settled():
    table = released_table(format=2)
    before = waiting(table)
    assert {94, 97} <= set(before)
    table("note Upgraded")
    still = waiting(table)
    assert set() < set(still) <= set(before)
    answer = table("approve --all --yes")
    assert len(answer["entries"]) + len(answer["left"]) == len(still)
    assert waiting(table) == answer["left"]
    table(f"undo {answer['entries'][0]} --yes")
    assert len(waiting(table)) == len(answer["left"]) + 1
    table("decline --all \n verify")
    assert waiting(table) == []
