"""A correction that runs through years is read only as far as it is needed."""

from unittest import mock

import pytest

import vitae_ledger as v
from tests.simulation.run import large_from, milestones_every
from tests.table import Table
from vitae_ledger.ledger.format import long_corrections as large
from vitae_ledger.ledger.store.stream import Stream


@pytest.fixture
def table(any_table):
    """Entry 86 undoes the first of many nights, after an extra has died and retired."""
    with milestones_every(4), large_from(4_000):
        with v.Ledger(any_table.location) as ledger:
            early = [v.Add("Mara", {"npc": True}), v.Night(), v.Add("Thug", count=1), v.Destroy("Thug1", "fire")]
            ledger.atomically(lambda: [ledger.chronicle().record(action) for action in early + [v.Night()] * 80])
        any_table("undo 3")
        yield any_table


def test_the_present_and_the_last_page_need_only_its_start(table):
    table("status")
    with mock.patch.object(Stream, "_whole", side_effect=AssertionError):
        assert table("log --limit 3")["entries"][1]["date"] == "1999-05-20"
        assert table("night")["date"] == "1999-05-21"
        table("undo")


def test_the_distant_past_is_read_from_the_rest(table):
    with mock.patch.object(Stream, "_whole", autospec=True, side_effect=Stream._whole) as whole:
        assert table("status --at 6")["date"] == "1999-03-02"
    assert whole.called
    table("export all.jsonl \n rebuild \n verify")
    Table("restored.vitae")("restore all.jsonl \n verify")


def test_a_damaged_start_is_not_trusted(table):
    with v.Ledger(table.location) as ledger:
        stream = ledger.chronicle()._open.refreshed().stream
        start = next(stream.rows(85, 86)).state[: large.LARGE]
    assert large.read_start(start, 86, mock.Mock()).correction.in_play.clock.date.day == 20
    assert large.read_start(start.replace(b"1999-05-20", b"1999-05-21"), 86, mock.Mock()) is None
    assert large.read_start(start, 87, mock.Mock()) is None
