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
from vitae_ledger.redacted import search_texts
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


@pytest.mark.parametrize(
    ("typed", "entries"),
    [
        ("(black), hand?!", [2, 3, 4, 5]),
        ("glove,black - \u00bfhand\u2026", [3]),
        *((f"{left}Black hand{right}", [2, 5]) for left, right in ('""', "''", "\u201c\u201d", "\u2018\u2019")),
        ("\u201eblack hand\u201c, here.", [2]),
        ('"hand black"', []),
        ('"black hand" "was here"', [2]),
        ('"black glove', [3]),
        ('"lack"', []),
        ('"handle note"', []),
        ("Note: oiled", [4]),
        ("D\u2019Arcy's", [5]),
        ("'hand's man, D'Arcy's'", [5]),
        ("%", [5]),
        ('"\u9ed2\u3044"', [6]),
        ("\U0001f987!", [6]),
    ],
)
def test_punctuation_around_a_word_is_ignored_and_quotes_make_a_phrase(prepare, typed, entries):
    table = prepare("""
        note "The Black Hand was here"
        note "A black glove on his hand"
        note "A black handle" --note oiled
        note "100% the Black (Hand's man), D'Arcy's friend"
        note \u305d\u306e\u9ed2\u3044\u624b\U0001f987
    """)
    with v.Ledger(table.location) as ledger:
        assert [told.entry for told in ledger.chronicle().log(search=typed)] == entries


def test_a_date_is_found_as_the_terminal_and_as_the_page_write_it(fight):
    fight("advance --to 1999-03-09 --yes\nnote 'The letter says 1999-03-09'")
    assert found(fight, "1999-03-09") == [8, 9]
    assert found(fight, '"9 March 1999"') == [8]


@pytest.mark.parametrize("viewer", ["", "--for-players"])
def test_remarks_are_found_as_later_entries_change_them(fight, viewer):
    fight("turn\nturn")
    assert found(fight, "dodged", viewer) == []
    fight("dispute 7 'She dodged'\nturn\nturn")  # Entry 10.
    assert found(fight, "dodged", viewer) == [7, 10]
    fight("uphold 7 'Too slow'\nturn\nturn")  # Entry 13.
    assert found(fight, "slow", viewer) == [7, 10, 13]
    fight("undo 13 --yes\noverturn 7 'Quick enough' --yes\nturn")  # Entries 16 and 17.
    assert found(fight, "quick", viewer) == found(fight, "overturned zoe claws", viewer) == [7, 10, 17]


def test_a_player_finds_a_remark_only_while_they_read_it(fight):
    fight("turn\nturn\ndispute 7 'She dodged' --private\nturn\nturn")  # Entry 10.
    assert found(fight, "dodged", "--for-players") == []
    fight("reveal 10 --yes")
    assert found(fight, "dodged", "--for-players") == [7, 10]
    fight("hide 10 --yes")
    assert found(fight, "dodged", "--for-players") == []


def test_texts_that_an_earlier_edition_stored_are_made_again(fight, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(search_texts, "EDITION", search_texts.EDITION - 1)
        earlier.setattr(searching, "_text", lambda told: "")
        assert found(fight, "claws") == []
    assert found(fight, "claws") == [5, 7]


def test_search_follows_corrections_and_names(fight):
    assert found(fight, "falls torpor") == found(fight, "vane blade", "--for-players") == [6]
    fight("undo 5 --yes\nset Lucian --name Marius")
    assert found(fight, "falls torpor") == found(fight, "vane blade", "--for-players") == []
    assert found(fight, "marius blade", "--for-players") == [6]
    fight("verify\nrebuild")
    assert found(fight, "marius blade") == [6, 8]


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
    monkeypatch.setattr(Reader, "log_entries", lambda *_: pytest.fail("It read an entry."))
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


def speaks_of_another(rng, chronicle):
    """A dispute, a request, an answer to one, or whatever takes one of those back or changes who reads it."""
    log, words, ana = chronicle.log(limit=None), f"words{chronicle.entries}", chronicle.as_seat("Ana")

    def one(test):
        return rng.choice([told.entry for told in log if test(told)] or [2])

    anything, disputed, waiting = one(lambda told: told.entry > 1), one(lambda t: t.disputed), one(lambda t: t.pending)
    remarked, approval = one(lambda told: told.remarks), one(lambda told: told.requested_by)
    blow, private = v.Damage(rng.choice(SEEN), rng.randint(1, 2), "blade"), {"private": rng.random() < 0.3}
    return rng.choice([
        (chronicle, v.Dispute(anything, words), private), (ana, v.Dispute(anything, words), {}),
        (chronicle, v.Uphold(disputed, words), private), (chronicle, v.Overturn(disputed, words), private),
        (ana, blow, {}), (ana, blow, {}),
        (chronicle, v.Approve(waiting), {}), (chronicle, v.Decline(waiting, words), {}),
        (chronicle, blow, {"replace": approval}), (chronicle, blow, {"after": anything, "reason": words, **private}),
        (chronicle, v.Undo(anything), {"reason": words, **private}), (chronicle, v.Undo(remarked), {}),
        (chronicle, v.Hide((remarked,)), {}), (chronicle, v.Reveal((one(lambda told: told.private),)), {}),
    ])  # fmt: skip


def compare_stored_with_fresh(seed, steps):
    """Each entry that has come to read differently is searched for, by all its words."""
    rng = random.Random(seed)
    with ExitStack() as stack:
        stack.enter_context(milestones_every(20))
        twins = Twins([stack.enter_context(v.Ledger(f"{seed}-{side}.vitae")) for side in (0, 1)], seed)
        twins.play(25)
        chronicle, earlier = twins.chronicles[0], {}
        for _ in range(steps):
            for _ in range(rng.randint(1, 2)):
                plain = chronicle, *changes_who_reads_what(rng, chronicle)
                handle, action, options = plain if rng.random() < 0.3 else speaks_of_another(rng, chronicle)
                with suppress(v.Refusal, v.BadInput):
                    handle.record(action, yes=True, **options)
            for viewer, handle in enumerate((chronicle, chronicle.as_table(), chronicle.as_seat("Ana"))):
                whole = handle.log(limit=None)
                read = {told.entry: " ".join((told.headline, *told.details, *told.remarks)) for told in whole}
                changed = [text for number, text in read.items() if earlier.get(viewer, read).get(number) != text]
                earlier[viewer] = read
                some = " ".join(word[1:] for word in rng.choice(list(read.values())).split()[:2])
                for typed in (*rng.sample(changed, min(len(changed), 6)), some):
                    typed = fold(typed)[:900]
                    expected = [told for told in whole if searching.finds(typed, told)]
                    assert expected, typed
                    assert handle.log(search=typed.upper(), limit=None) == expected, (seed, typed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_search_equals_filtering_that_viewers_whole_log(seed):
    compare_stored_with_fresh(seed, 20)
