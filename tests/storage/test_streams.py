"""Reading a chronicle's entries from the store."""

import pytest

from tests.storage.ledgers import ENTRIES, ON_ENTRY, drop_triggers, sample, sql
from vitae_ledger import BadInput, Ledger, Note, StorageError, Undo
from vitae_ledger.ledger.store import spool


def test_scattered_entries_are_fetched_together_whether_saved_or_not(location):
    sample(location)
    drop_triggers(location)
    sql(location, f"DELETE FROM stored_events WHERE {ON_ENTRY} = 7")
    with Ledger(location) as ledger:
        chronicle = ledger.chronicle()
        stream = ledger._storage.timeline(chronicle.id).stream

        def work():
            chronicle.record(Note("unsaved"))
            found = stream.numbered([ENTRIES + 1, 300, 2, 300])
            assert list(found.items()) == [(number, stream.entry(number)) for number in (2, 300, ENTRIES + 1)]

        ledger.atomically(work)
        assert stream.numbered([]) == {}
        for missing in (0, 7, ENTRIES + 2):
            with pytest.raises(StorageError, match=f"#{missing} is damaged: it is missing"):
                stream.numbered([2, missing])


def test_a_command_that_refreshes_once_still_decides_on_what_others_recorded(any_table):
    with Ledger(any_table.location) as ledger:
        with ledger._storage.refreshing_once():
            chronicle = ledger.chronicle()
            any_table("note theirs")
            assert chronicle.entries == 1
            assert chronicle.record(Note("ours")).entry == 3
        any_table("note later")
        assert chronicle.entries == 4


def test_a_transaction_too_long_for_memory_is_read_cut_back_and_saved_whole(any_table, monkeypatch):
    monkeypatch.setattr(spool, "_IN_MEMORY", 2_000)
    with Ledger(any_table.location) as ledger:
        chronicle = ledger.chronicle()

        def record_and_fail():
            chronicle.record(Note("dropped" * 100))
            raise BadInput("Never mind.")

        def work():
            for n in range(1_100):
                chronicle.record(Note(str(n)))
            with pytest.raises(BadInput):
                ledger.atomically(record_and_fail)
            chronicle.record(Undo(3), yes=True)

        ledger.atomically(work)
    assert sql(any_table.location, "SELECT count(*) FROM stored_snapshots") == [(4,)]
    assert any_table("verify")["entries"] == 1_102
