"""Where back-dated entries go: chains of them, and nights inside a jump."""

import datetime
import random
from unittest import mock

import pytest

import vitae_ledger as v
from tests.released import released_table
from vitae_ledger.ledger.format import places
from vitae_ledger.ledger.store import event_store


@pytest.fixture
def table(table):
    table("add Mara")  # Entry 2.
    return table


def story(table):
    return [frame["beat"]["entry"] for frame in table("replay")["frames"]]


def test_a_place_always_fits_between_its_neighbours():
    rng = random.Random(0)
    # As format 1 wrote them.
    group = [(1,), (1, 2), (1, 2, 3), (1, 2, 3, 4), (1, 5), (1, 6)]
    for _ in range(2_000):
        index = rng.choice([0, 1, 2, len(group) - 1, rng.randrange(len(group))])
        following = group[index + 1] if index + 1 < len(group) else None
        place = places.between(group[index], following)
        assert places.just_after(group[index]) < place < (following or (2,))
        assert places.just_after(place) < (following or (2,))
        assert all(0 < number < 10**10 for number in place)
        group.insert(index + 1, place)


@pytest.mark.slow
def test_a_chain_keeps_its_places_short_and_reads_each_entry_once(location):
    with v.Ledger(location) as ledger:
        ledger.begin("Chain")
        chronicle = ledger.chronicle()
        for action in (v.Add("Mara"), v.Note("first"), v.Night()):
            chronicle.record(action)

        def chain():
            last = 3
            for _ in range(900):
                last = chronicle.record(v.Scene(), after=last).entry

        with mock.patch.object(event_store, "read_entry", wraps=event_store.read_entry) as read:
            ledger.atomically(chain)
        assert 0 < read.call_count < 5 * 900
        assert len(chronicle._open.timeline.entry(904).place) == 2
        assert chronicle.status(at=904).date < chronicle.status().date


def test_followers_keep_their_order_in_a_chain(table):
    table("note a \n note z \n note b --after 3 \n note c --after 5 \n note d --after 6")
    table("note f --after 3 \n note e --after 5 \n note d2 --after 7")
    assert story(table)[2:] == [3, 5, 6, 7, 10, 9, 8, 4]


def test_on_puts_an_entry_at_the_end_of_its_night(table):
    table("note a \n note b --after 3 \n night \n night --after 5 \n note c")
    assert table("note x --on 1999-03-01")["headline"].endswith("(put on 1999-03-01)")
    table("note y --on 1999-03-02 \n note x2 --on 1999-03-01 \n note tonight --on 1999-03-03")
    assert story(table)[2:] == [3, 4, 8, 10, 5, 9, 6, 7, 11]


@pytest.mark.parametrize("date", ["1999-02-28", "1999-03-03"])
def test_a_night_outside_the_chronicle_is_refused(table, date):
    table("night")
    assert "outside the chronicle" in table.fails(f"note x --on {date}")


class TestInsideAJump:
    @pytest.fixture
    def table(self, table):
        table("advance 8 days \n damage mara 8 blade --on 1999-03-04 --yes")  # Entries 3 and 4.
        return table

    def since(self, table):
        mara = table.character("mara")
        return mara["torpor"]["since"], mara["blood"]

    def test_the_entry_falls_on_its_night(self, table):
        assert self.since(table) == ("1999-03-04", 7)
        assert table("status --at 3")["date"] == "1999-03-09"
        assert table("status --at 4")["date"] == "1999-03-04"

    def test_it_moves_with_the_jump(self, table):
        table("night --after 2 --yes")
        assert self.since(table) == ("1999-03-05", 6)

    def test_it_falls_at_the_end_of_a_jump_that_is_undone(self, table):
        table("undo 3 --yes")
        assert self.since(table) == ("1999-03-01", 10)
        table("redo --yes")
        assert self.since(table) == ("1999-03-04", 7)

    def test_it_falls_at_the_end_of_a_shorter_jump_and_stays_in_a_longer_one(self, table):
        table("advance 2 days --replace 3 --yes")
        assert (*self.since(table), table("status")["date"]) == ("1999-03-03", 8, "1999-03-03")
        table("advance --to 1999-03-07 --replace 5 --yes")
        assert (*self.since(table), table("status")["date"]) == ("1999-03-04", 7, "1999-03-07")
        table("verify")

    def test_undoing_it_makes_the_jump_whole_again(self, table):
        announced = table("show 3")["announced"]
        assert table("undo 4 --yes")["revised"] == [3]
        assert (table("show 3")["details"], table.character("mara")["blood"]) == (announced, 2)

    def test_a_range_takes_what_is_inside_its_jump(self, table):
        table("undo 3-3")
        assert table.character("mara")["torpor"] is None

    def test_its_night_is_a_scene_of_its_own(self, table):
        table("note later")
        assert table("undo --scene 4 --yes")["moved"] == ["#4 (Mara is hit: 8 blade) is undone"]

    def test_no_more_time_can_pass_there(self, table):
        for line in ("night --on 1999-03-06", "night --after 4", "advance 2 days --replace 4"):
            assert "inside a jump" in table.fails(line)


def test_cutting_a_jump_is_no_revision_by_itself(table):
    table("damage mara 2 blade \n advance 6 days \n advance 6 days --downtime")
    for date in ("1999-03-03", "1999-03-05", "1999-03-09"):
        assert table(f"note x --on {date}")["revised"] == []


def test_a_night_inside_a_jump_is_read_as_that_night(table):
    table("advance 8 days \n spend mara 3 --on 1999-03-03 --yes")
    with v.Ledger(table.location) as ledger:
        nights = [datetime.date(1999, 3, day) for day in (1, 2, 3, 5)]
        for as_seen, blood in ((False, [10, 9, 5, 3]), (True, [10, 9, 8, 6])):
            found = [ledger.chronicle().status(at=night, as_seen=as_seen) for night in nights]
            assert [status.date for status in found] == nights
            assert [status.characters[0].blood for status in found] == blood


def test_a_chronicle_of_format_1_takes_the_new_corrections():
    table = released_table()
    before = table("status --all")["characters"]
    jump = next(entry for entry in table("log --all")["entries"] if "Time passes" in entry["headline"])
    night = datetime.date.fromisoformat(jump["date"]) - datetime.timedelta(1)
    table(f"note inside --on {night} --yes \n undo --session 1 --yes \n verify \n redo --yes \n verify")
    assert table(f"status --at {night}")["date"] == str(night)
    assert [view["name"] for view in table("status --all")["characters"]] == [view["name"] for view in before]
