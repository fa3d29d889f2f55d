import gc

import pytest

import vitae_ledger as v
from vitae_ledger.loading.stream_loader import StreamLoader


@pytest.fixture
def story(prepare_file):
    return prepare_file("""
        add Mara --humanity 9
        session One
        damage mara 4 claws --from Wolf
        stake mara 4
        unstake mara
        session Two
        advance 3 days
        awaken mara --dice 1,2,3,4,5,6,7,7,7
        night
        awaken mara --successes 2
    """)  # Entries 2 to 11.


def numbers(answer):
    return [entry["entry"] for entry in answer["entries"]]


def test_the_countdown_gives_the_date_the_obstacles_and_the_exact_odds(story):
    (mara,) = story("countdown --at 5")["characters"]
    assert (mara["torpor"]["rises_on"], mara["torpor"]["nights_left"]) == ("1999-03-04", 3)
    text = story.text("countdown --at 5")
    assert "must be unstaked first" in text
    assert "9 dice at difficulty 8: 76.8% a try" in text
    assert story("countdown")["characters"] == []


def test_a_date_shows_the_end_of_that_night_even_inside_a_jump(story):
    assert story("status --at 1999-03-03")["date"] == "1999-03-03"
    assert story.character("--at '4 March 1999'")["blood"] == 9
    assert story.character("--at 1999-03-05")["state"] == "active"


@pytest.mark.parametrize("point", ["0", "12", "1999-02-28", "1999-03-06"])
def test_a_point_outside_the_chronicle_is_refused(story, point):
    for view in ("status", "countdown", "awakenings", "why mara"):
        story.fails(f"{view} --at {point}")


def test_the_awakening_history_follows_corrections_and_remembers_what_was_seen(story):
    assert [a["outcome"] for a in story("awakenings")["attempts"]] == ["botch", "rose"]
    assert [a["outcome"] for a in story("awakenings --at 9")["attempts"]] == ["botch"]
    story("undo 4 --yes")
    assert story("awakenings")["attempts"] == []
    assert [a["entry"] for a in story("awakenings --at 11 --as-seen")["attempts"]] == [9, 11]
    assert story("show 9")["status"] == "void"
    assert "tries to awaken [void]" in story.text("log")


def test_the_past_uses_the_names_of_its_time(story):
    story("set mara --name Vesna")
    assert story("awakenings mara --at 9 --as-seen")["attempts"][0]["name"] == "Mara"
    assert story("awakenings vesna")["attempts"][0]["name"] == "Vesna"


def test_why_names_the_entry_behind_each_box_the_torpor_and_the_stake(story):
    causes = story("why mara --at 5")
    assert [box["entry"] for box in causes["boxes"]] == [4, 4, 4, 4, 5, 5, 5]
    assert (causes["torpor"]["entry"], causes["stake"]["entry"]) == (5, 5)
    story("damage mara 1 claws --replace 4 --yes")
    assert [box["entry"] for box in story("why mara")["boxes"]] == [12, 5, 5, 5, 5]
    assert story("why mara --at 5 --as-seen") == causes


def test_show_tells_what_was_announced_and_who_changed_it_and_why(story):
    story("undo 4 --yes --author Kim --reason 'out of reach'")
    shown = story("show 5")
    assert "torpor" in shown["announced"][0]
    assert "torpor" not in shown["details"][0]
    assert [(r["by"], r["author"], r["reason"]) for r in shown["revisions"]] == [(12, "Kim", "out of reach")]


def test_the_log_is_narrowed_by_name_session_event_and_number(story):
    story("add Other \n note hello --about other")
    assert numbers(story("log other")) == [12, 13]
    assert numbers(story("log --session 1")) == [3, 4, 5, 6]
    assert numbers(story("log --event TorporEntered")) == numbers(story("log --event torpor-entered")) == [5]
    assert numbers(story("log mara --limit 2")) == [9, 11]
    assert "TorporEntered" in story.fails("log --event TorporEnterd", "usage")
    assert "newest is 2" in story.fails("log --session 3")


def test_the_log_searches_entries_as_corrected(story):
    story("undo 4 --yes")
    assert numbers(story("log --event TorporEntered")) == []
    story("damage mara 5 claws --after 3 --yes")
    assert numbers(story("log --event TorporEntered")) == [5]


def test_the_log_shows_its_last_page_unless_asked_for_more(table):
    table("turn\n" * 30)
    assert numbers(table("log")) == list(range(12, 32))
    assert len(table("log --all")["entries"]) == len(table.text("log --format csv").splitlines()) - 1 == 31


def test_the_retired_can_still_be_looked_up(story):
    story("retire mara")
    assert story("status")["characters"] == []
    assert story.character("mara --all")["retired"]
    assert story.character("mara --all --at 12")["retired"]
    assert len(story("awakenings mara")["attempts"]) == 2
    assert numbers(story("log mara --limit 1")) == [12]


def test_a_replay_is_one_game_session_as_corrected_or_as_seen(story):
    story("undo 4 --yes")

    def beats(arguments):
        return [frame["beat"]["entry"] for frame in story(f"replay {arguments}")["frames"]]

    assert (beats("1"), beats("1 --as-seen")) == ([3, 5, 6], [3, 4, 5, 6])
    assert (beats(""), beats("--as-seen")) == ([7, 8, 10], [7, 8, 9, 10, 11, 12])
    assert story("replay 1")["frames"][1]["characters"][0]["track"] == "XXXX..."


def test_game_sessions_are_numbered_by_the_story(story):
    story("undo 3")
    assert story("status")["session"] == 1
    assert story("replay 1")["frames"][0]["beat"]["entry"] == 7


def test_stepping_goes_back_and_forth(story):
    stepped = story.process("replay", "1", "--step", input="\n\nb\nq\n").stdout
    assert [line[:11] for line in stepped.splitlines() if line.startswith("Beat")] == [
        f"Beat {number} of 4" for number in (1, 2, 3, 2)
    ]


def test_reading_what_is_up_to_date_writes_nothing(story, tmp_path):
    story("status")
    before = (tmp_path / "chronicle.vitae").read_bytes()
    story("status \n log \n awakenings \n countdown \n replay \n why mara \n show 3 \n verify")
    assert (tmp_path / "chronicle.vitae").read_bytes() == before


def test_the_retired_outlast_their_generations_row_in_the_rules(table):
    table("rules --set generations.3.pool=100 --set generations.3.per_turn=20")
    table("add Elder --generation 3 \n damage elder 1 blade \n retire elder \n rules v20 \n undo 4")
    assert table.character("--all")["blood"] == 100


def test_what_a_recording_or_a_question_loads_is_freed_without_the_garbage_collector(story):
    def in_memory():
        return sum(issubclass(type(one), StreamLoader) for one in gc.get_objects())

    with v.Ledger(story.location) as ledger:
        chronicle = ledger.chronicle()
        gc.disable()
        try:
            before = in_memory()
            chronicle.record(v.Note("Dawn"), public=True)
            for handle in (chronicle, chronicle.as_table()):
                assert handle.replay(1).frames and handle.why("Mara").boxes and handle.status(at=5).characters
            assert in_memory() == before
        finally:
            gc.enable()
