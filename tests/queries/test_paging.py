"""Opening the log at a night, paging it to newer entries, and reading a whole replay in parts."""

import datetime

import pytest

import vitae_ledger as v
from vitae_ledger.queries import replay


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
