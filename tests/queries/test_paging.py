"""Opening the log at a night, paging it by number and in story order, and reading a whole replay in parts."""

import datetime

import pytest

import vitae_ledger as v
from vitae_ledger.queries import replay
from vitae_ledger.wording.entries import CORRECTED


@pytest.fixture
def chronicle(table):
    table("""
        add Mara
        damage mara 1 blade
        note "A plot"
        night
        feed mara 1
        advance 5 days
        heal mara
        damage mara 1 fist --after 3 --yes
        spend mara 1 --on 1999-03-04 --yes
    """)  # Entries 2 to 10.
    with v.Ledger(table.location) as ledger:
        yield ledger.chronicle()


def test_a_date_opens_where_that_night_was_played(chronicle):
    def at(day, handle=chronicle):
        return handle.entry_at(datetime.date(1999, 3, day)).entry

    assert [at(day) for day in (1, 2, 3, 4, 7, 20)] == [4, 6, 7, 10, 8, 10]
    assert at(1, chronicle.as_table()) == 3
    assert chronicle.entry_at(datetime.date(1900, 1, 1)).entry == 1


def test_the_log_pages_on_to_newer_entries(chronicle):
    assert [told.entry for told in chronicle.log(after=2, limit=2, oldest=True)] == [3, 4]
    assert [told.entry for told in chronicle.as_table().log(after=2, limit=2, oldest=True)] == [3, 5]
    assert [told.entry for told in chronicle.log(after=3, limit=1, oldest=True, search="hit")] == [9]


def numbers(entries):
    return [told.entry for told in entries]


def paged(handle, *name, size, **only):
    """The whole log in story order, which must be the same read in either direction."""
    back, forth = [], []
    while page := handle.log(*name, story_order=True, limit=size, before=back[0] if back else None, **only):
        back = numbers(page) + back
    while page := handle.log(
        *name, story_order=True, limit=size, oldest=True, after=forth[-1] if forth else None, **only
    ):
        forth += numbers(page)
    assert back == forth
    return back


def test_story_order_has_each_entry_on_its_night_and_a_jump_at_its_end(any_table):
    any_table("""
        add Mara
        damage mara 1 blade
        note "A plot"
        night
        advance 2 months --yes
        feed mara 1
        damage mara 1 fist --after 3 --yes
        feed mara 1 --on 1999-03-04 --yes
        damage mara 2 blade --replace 3 --yes
        scene Docks --with mara --on 1999-03-03
        spend mara 1 --in Docks
        undo 7 --yes
    """)  # Entries 2 to 13.
    with v.Ledger(any_table.location) as ledger:
        chronicle, whole = ledger.chronicle(), [1, 2, 3, 10, 8, 4, 5, 11, 12, 9, 6, 7, 13]
        for size in (1, 3, 50):
            assert paged(chronicle, size=size) == whole
        assert paged(chronicle.as_table(), size=2) == [number for number in whole if number != 4]
        assert paged(chronicle, size=2, event="DamageTaken") == [3, 10, 8, 6]
        assert paged(chronicle, size=2, search="hit") == [3, 10, 8]
        dates = [told.date for told in chronicle.log(story_order=True)]
        assert dates == sorted(dates)
        for day, last in ((1, 4), (2, 5), (3, 12), (4, 9), (20, 9)):
            found = chronicle.log(story_order=True, until=datetime.date(1999, 3, day))
            assert numbers(found) == whole[: whole.index(last) + 1]
        assert paged(chronicle, size=1, since=datetime.date(1999, 3, 4)) == [9, 6, 7, 13]
        assert paged(chronicle, size=1, since=datetime.date(2000, 1, 1)) == []


def test_story_order_reaches_across_milestones(table):
    table("add Mara\nadd Zoe")
    with v.Ledger(table.location) as ledger:
        chronicle, order = ledger.chronicle(), list(range(1, 604))
        chronicle.atomically(lambda: [chronicle.record(v.Note("Rain")) for _ in range(600)])
        for anchor in (500, 3, 250, 251, 603):
            order.insert(order.index(anchor) + 1, chronicle.record(v.Spend("zoe", 1), after=anchor, yes=True).entry)
        assert paged(chronicle, size=125) == order
        assert paged(chronicle, "zoe", size=2) == [3, 605, 606, 607, 604, 608]


def test_a_player_learns_no_hidden_place_from_story_order(table):
    table("""
        add Mara
        note "A plot"
        turn
        damage mara 1 blade --private
        turn
        damage mara 2 blade --replace 5 --private --yes
    """)  # Entries 2 to 7.
    with v.Ledger(table.location) as ledger:
        players = ledger.chronicle().as_table()
        assert players.entry(7).headline == CORRECTED
        assert paged(players, size=2) == [1, 2, 4, 5, 6]
        refusals = set()
        for number in (3, 99):
            with pytest.raises(v.Refusal) as refused:
                players.log(story_order=True, before=number)
            refusals.add(str(refused.value))
        assert len(refusals) == 1
        with pytest.raises(v.Refusal):
            players.log(story_order=True, after=7)


def parts(handle, **how):
    found = [handle.replay(whole=True, part=0, **how)]
    while found[-1].next_part:
        found.append(handle.replay(whole=True, part=found[-1].next_part, **how))
    return found


@pytest.mark.parametrize("how", [{}, {"as_seen": True}, {"for_players": True}])
def test_the_parts_of_a_replay_make_up_the_whole(chronicle, monkeypatch, how):
    whole = chronicle.replay(whole=True, **how)
    assert parts(chronicle, most_frames=20, **how) == [whole]
    monkeypatch.setattr(replay, "_FIRST_PART", 2)
    found = parts(chronicle, **how)
    assert len(found) == 3
    assert [frame for part in found for frame in part.frames] == whole.frames
    assert (found[0].opening, found[-1].closing) == (whole.opening, whole.closing)
    shortened = [frame for part in parts(chronicle, most_frames=6, **how) for frame in part.frames]
    assert len(shortened) <= 6
    assert sum(frame.stands_for for frame in shortened) == len(whole.frames)


@pytest.mark.parametrize("how", [{"part": 0}, {"part": 10, "whole": True}, {"part": -1, "whole": True}])
def test_a_part_that_cannot_be_is_refused(chronicle, how):
    with pytest.raises(v.BadInput):
        chronicle.replay(**how)
