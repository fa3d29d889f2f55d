"""Statements of blood, searching the log, and replays that are shortened."""

from itertools import accumulate

import pytest

import vitae_ledger as vitae


def statement(table, arguments):
    return [(line["entry"], line["change"], line["balance"]) for line in table(f"blood {arguments}")["lines"]]


def entries(table, arguments):
    return [entry["entry"] for entry in table(f"log {arguments}")["entries"]]


@pytest.fixture
def story(prepare_file):
    return prepare_file("""
        add Lucian --blood 6
        add Rosa
        session
        spend lucian 2 --for Dominate
        damage lucian 1 blade --from rosa --author Ines --note "By the river"
        session
        feed lucian 3 --from rosa
        advance 4 days
        undo 5 --yes --reason "never declared"
    """)


def test_a_statement_follows_corrections_or_shows_them_as_they_came(story):
    assert statement(story, "lucian") == [(2, 6, 6), (8, 3, 9), (9, -4, 5)]
    assert statement(story, "lucian --as-seen") == [(2, 6, 6), (5, -2, 4), (8, 3, 7), (9, -4, 3), (10, 2, 5)]
    assert statement(story, "rosa --session 2") == [(8, -3, 7), (9, -4, 3)]
    assert statement(story, "lucian --session 1") == []
    assert statement(story, "lucian --at 5 --as-seen") == [(2, 6, 6), (5, -2, 4)]


def test_a_statement_inside_a_jump_ends_at_that_nights_pool(story):
    assert statement(story, "lucian --at 1999-03-03")[-1] == (9, -2, 7)
    assert statement(story, "lucian --at 1999-03-03 --as-seen")[-1] == (9, -2, 5)


def test_a_statement_begins_with_the_entry_that_added_them_though_the_pool_be_empty(table):
    table("add Vera --blood 0 \n add Vera --blood 0 --stamina 3 --replace 2")
    assert statement(table, "vera") == [(3, 0, 0)]


def test_the_log_is_narrowed_by_author_night_and_words(story):
    assert entries(story, "--author INES") == [6]
    assert entries(story, "--since 1999-03-02") == [9, 10]
    assert entries(story, "--search RIVER") == [6]
    assert entries(story, "--search declared") == [5, 10]
    assert entries(story, "rosa --until 1999-03-01") == [3, 6, 8]


def test_the_journal_says_what_each_entry_that_it_names_was(story):
    assert story("show 10")["remarks"][0] == "Takes out #5 (Lucian uses blood for Dominate)"
    story("heal lucian \n damage lucian 2 claws --replace 6 --yes")
    assert story("show 12")["remarks"] == [
        "Replaces #6 (Lucian is hit: 1 blade, from Rosa)",
        "Voids #11 (Lucian heals)",
    ]


def test_a_recap_keeps_blows_and_public_notes(story):
    story("note 'The church burns' --public \n note 'A plot' \n turn \n night \n stake rosa 3")
    replay = story("replay 1-2 --brief")
    assert [frame["beat"]["entry"] for frame in replay["frames"]] == [4, 6, 7, 11, 15]
    assert replay["frames"][1]["beat"]["note"] == ""


@pytest.mark.parametrize("most", [1, 2, 7, 20, 1000])
def test_a_shortened_replay_never_shows_a_change_on_an_entry_that_did_not_cause_it(table, most):
    table("add Lucian")
    with vitae.Ledger(table.location) as ledger:
        chronicle = ledger.chronicle()
        blows = {
            30: vitae.Damage("lucian", 2, "blade"),
            61: vitae.Damage("lucian", 6, "blade"),
            7: vitae.Spend("lucian", 1),
        }
        ledger.atomically(lambda: [chronicle.record(blows.get(number, vitae.Turn())) for number in range(3, 100)])
        every = {frame.beat.entry: frame for frame in chronicle.replay(whole=True).frames}
        frames = chronicle.replay(whole=True, most_frames=most).frames
        assert len(frames) <= most and sum(frame.stands_for for frame in frames) == 99
        assert [frame.upto for frame in frames] == list(accumulate(frame.stands_for for frame in frames))
        own = [frame for frame in frames if frame.beat.command != "several"]
        assert own == [every[frame.beat.entry] for frame in own]
        assert most < 7 or {30, 61} <= {frame.beat.entry for frame in own}
        assert [(view.state, view.blood) for frame in frames for view in frame.characters][-1] == ("torpor", 9)


def test_the_past_takes_in_a_correction_that_revised_nothing_there(table):
    table("add Lucian \n spend lucian 2")
    with vitae.Ledger(table.location) as ledger:
        chronicle = ledger.chronicle()
        ledger.atomically(lambda: [chronicle.record(vitae.Turn()) for _ in range(600)])
    table("undo 3")
    assert table.character("lucian --at 300")["blood"] == 10


def test_a_pool_is_not_counted_again_when_its_character_is_brought_back(table):
    table("add Vera \n spend vera 1 \n undo 2 --yes \n redo --yes \n spend vera 2")
    assert statement(table, "vera --as-seen") == [(2, 10, 10), (3, -1, 9), (6, -2, 7)]
