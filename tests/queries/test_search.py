import random
import sqlite3
from contextlib import ExitStack, closing, suppress

import pytest

import vitae_ledger as v
from tests.simulation.run import milestones_every
from tests.storage.ledgers import contents, sample
from tests.storage.processes import obey_permissions, restrained
from tests.storage.test_files import read_only
from tests.visibility.twins import CLOSED, SEEN, START, Twins
from vitae_ledger.queries import searching
from vitae_ledger.redacted.reader import Reader
from vitae_ledger.text import fold


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(searching, "BLOCK", 3)


def found(table, words, options=""):
    return [entry["entry"] for entry in table(f"log --search '{words}' {options}")["entries"]]


@pytest.fixture
def fight(prepare):
    return prepare("""
        add "Lucian Vane"
        add Zoë
        add Sheriff --npc
        damage Lucian 3 claws --from Sheriff --author Morgan
        damage Lucian 5 blade
        damage Zoë 1 claws
    """)  # Entries 2 to 7.


def test_every_word_is_found_in_any_order_anywhere_in_the_entry(fight):
    assert found(fight, "torpor") == [6]
    assert found(fight, "claws LUCIAN") == found(fight, "morgan aggravated") == [5]
    assert found(fight, "zoe claws") == [7]
    assert found(fight, "law") == [5, 7]
    assert found(fight, "claws", "zoe") == found(fight, "claws", "--limit 1") == [7]
    assert found(fight, "%") == found(fight, "zoe torpor") == []


def test_search_follows_corrections_and_names(fight):
    assert found(fight, "falls torpor") == found(fight, "vane blade", "--for-players") == [6]
    fight("undo 5 --yes\nset Lucian --name Marius")
    assert found(fight, "falls torpor") == found(fight, "vane blade", "--for-players") == []
    assert found(fight, "marius blade", "--for-players") == [6]
    fight("verify\nrebuild")
    assert found(fight, "marius blade") == [6]


def test_a_player_finds_only_what_they_read(table):
    table("""
        add Vera
        add Sheriff --npc
        damage Sheriff 3 blade --soak 1 --reason "he allowed it"
        damage Vera 1 blade --note poisoned
        turn
    """)
    assert found(table, "sheriff lethal", "--for-players") == [4]
    for hidden in ("allowed", "poisoned", "sheriff soaks"):
        assert found(table, hidden) and not found(table, hidden, "--for-players")
    table("reveal 5 --yes")
    assert found(table, "poisoned", "--for-players") == [5]
    table("undo 7 --yes")
    assert found(table, "poisoned", "--for-players") == []


def test_a_search_reads_no_entry_for_a_hidden_word_nor_again_for_a_missing_one(table, monkeypatch):
    table("add Vera\ndamage Vera 1 blade --note poisoned\nturn\nturn\nturn")
    found(table, "anything", "--for-players")
    monkeypatch.setattr(Reader, "told", lambda *_: pytest.fail("It read an entry."))
    assert found(table, "poisoned", "--for-players") == found(table, "missing", "--for-players") == []


@pytest.mark.parametrize(
    "damage", ["UPDATE search_texts SET text = x'00'", "UPDATE search_texts SET block = -1 - block WHERE block = 0"]
)
def test_a_damaged_cache_is_made_again(table, damage):
    table("add Vera\ndamage Vera 1 blade\nturn")
    assert found(table, "blade") == [3]
    with closing(sqlite3.connect(table.location)) as connection, connection:
        assert connection.execute(damage).rowcount
    assert found(table, "blade") == [3]
    table("verify")


def test_a_search_in_a_transaction_sees_its_entries_and_keeps_nothing_of_them(fight):
    with v.Ledger(fight.location) as ledger:
        chronicle = ledger.chronicle()
        assert chronicle.log(search="marius") == []

        def what_if():
            chronicle.record(v.SetTraits("Lucian", {"name": "Marius"}))
            assert [told.entry for told in chronicle.log(search="marius blade")] == [6]
            raise KeyError

        with pytest.raises(KeyError):
            ledger.atomically(what_if)
        chronicle.record(v.Turn())
        assert [told.entry for told in chronicle.log(search="lucian blade")] == [6]


@pytest.mark.parametrize("first", ["status", "note unprojected", "log --search anything"])
def test_a_read_only_ledger_is_searched(first, monkeypatch):
    monkeypatch.setattr(searching, "BLOCK", 500)
    table = sample("sample.vitae")
    table(f"status\n{first}")
    before = contents()
    with read_only("sample.vitae", "."):
        answer = restrained(obey_permissions, "sample.vitae", ["log", "--search", "joins lucian"])
    assert [entry["entry"] for entry in answer["entries"]] == [2]
    assert contents() == before


def changes_who_reads_what(rng, chronicle):
    names, number = chronicle.names, rng.randint(2, chronicle.entries)
    traits = [{"name": f"Name{number}"}, {"secret": True}, {"secret": False}, {"open": True}, {"player": "Ana"}]
    held = {"scene": "Long ago"}
    return rng.choice([
        (v.SetTraits(rng.choice(names[len(SEEN) + len(CLOSED) :] or names), rng.choice(traits)), {}),
        (v.SetTraits(rng.choice(CLOSED), rng.choice(traits[3:])), {}),
        (v.Reveal((number,)), {}), (v.Hide((number,)), {}), (v.Undo(number), {}), (v.Undo(), {}), (v.Redo(number), {}),
        (v.Sheets(rng.choice(["open", "closed"])), {}), (v.Join(rng.choice(SEEN), "Docks"), {}),
        (v.Damage(rng.choice(names), 2, "claws"), {"replace": number}),
        (v.Scene("Long ago", cast=tuple(SEEN)), {"on": START}), (v.Turn(**held), {}), (v.Scene(end="Long ago"), {}),
        (v.Damage(rng.choice(SEEN), 1, "blade"), held),
    ])  # fmt: skip


def words_of(told):
    parts = told.headline, *told.details, told.author, told.requested_by, told.reason, told.note
    return fold(" ".join(parts))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_search_equals_filtering_that_viewers_whole_log(seed):
    rng = random.Random(seed)
    with ExitStack() as stack:
        stack.enter_context(milestones_every(20))
        twins = Twins([stack.enter_context(v.Ledger(f"{side}.vitae")) for side in (0, 1)], seed)
        twins.play(25)
        chronicle, earlier = twins.chronicles[0], {}
        for _ in range(12):
            action, options = changes_who_reads_what(rng, chronicle)
            with suppress(v.Refusal, v.BadInput):
                chronicle.record(action, yes=True, **options)
            for viewer, handle in enumerate((chronicle, chronicle.as_table(), chronicle.as_seat("Ana"))):
                whole = handle.log(limit=None)
                read = [(told, words_of(told)) for told in whole]
                # A cache goes wrong where an entry has come to read differently.
                changed = [text for told, text in read if earlier.get((viewer, told.entry), text) != text]
                new = [text for told, text in read if earlier and (viewer, told.entry) not in earlier]
                earlier |= {(viewer, told.entry): text for told, text in read}
                for typed in (*changed[:2], *new[:1], " ".join(word[1:] for word in rng.choice(read)[1].split()[:2])):
                    expected = [t for t, text in read if all(word in text for word in typed.split())]
                    assert handle.log(search=typed.upper(), limit=None) == expected, typed
