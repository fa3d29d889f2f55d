import datetime
from pathlib import Path

import pytest

import vitae_ledger as vitae
from tests.manual import ROOT, python_example
from tests.table import Table
from vitae_ledger.ledger.format.entries import ACTIONS


def begin(location):
    with vitae.Ledger(location) as ledger:
        ledger.begin("Test", date=datetime.date(1999, 3, 1))
        ledger.chronicle().record(vitae.Add("Lucian Vane", {"stamina": 3}))


@pytest.fixture
def location(prepare):
    return prepare(begin).location


@pytest.fixture
def ledger(location):
    with vitae.Ledger(location) as ledger:
        yield ledger


def test_the_manuals_chat_bot_records_reads_and_undoes(ledger):
    handle, chronicle = python_example("programmers/library.md")["handle"], ledger.chronicle()
    chronicle.record(vitae.Add("The Prince", {"secret": True}))
    chronicle.record(vitae.Seat("kim", storyteller=True))
    chronicle.record(vitae.Seat("ana"))
    assert handle(chronicle, "kim", "!hit lucian 3 claws").startswith(
        "#6 Lucian Vane is hit: 3 claws\nLucian Vane takes 3 agg"
    )
    assert handle(chronicle, "ana", "!status") == "Lucian Vane ***.... blood 10"
    assert "not your character" in handle(chronicle, "ana", "!spend lucian 1")
    assert "has a seat" in handle(chronicle, "lee", "!status")
    assert "no character called 'nobody'" in handle(chronicle, "kim", "!hit nobody 1 blade")
    assert handle(chronicle, "kim", "!undo") == "#7 Undo of #6"
    chronicle.record(vitae.Damage("lucian", 5, "claws"))
    chronicle.record(vitae.Damage("lucian", 3, "blade", soak=0), author="kim", after=3, yes=True)
    first, *_, last = handle(chronicle, "kim", "!undo").splitlines()
    assert (first, last) == ("Lucian Vane no longer dies at #8", "Say !undo yes to go ahead.")
    assert handle(chronicle, "kim", "!undo yes") == "#10 Undo of #9"
    assert chronicle.log(limit=1)[0].author == "kim"


def test_an_open_chronicle_sees_what_others_record(ledger, location):
    chronicle = ledger.chronicle()
    assert chronicle.status().characters[0].blood == 10
    with vitae.Ledger(location) as other:
        other.chronicle().record(vitae.Spend("lucian", 9))
    assert chronicle.status().characters[0].blood == 1
    with pytest.raises(vitae.Refusal):
        chronicle.record(vitae.Spend("lucian", 2))


def test_work_done_atomically_sees_itself_and_leaves_nothing_if_it_fails(ledger):
    chronicle = ledger.chronicle()

    def overspend():
        chronicle.record(vitae.Spend("lucian", 6))
        assert chronicle.status().characters[0].blood == 4
        chronicle.record(vitae.Spend("lucian", 6))

    with pytest.raises(vitae.Refusal):
        ledger.atomically(overspend)
    assert (chronicle.entries, chronicle.status().characters[0].blood) == (2, 10)


def test_a_preview_is_recorded_with_the_dice_that_it_showed(ledger):
    chronicle, blow = ledger.chronicle(), vitae.Damage("lucian", 5, "blade", soak="roll", bonus=20)
    preview = chronicle.record(blow, dry_run=True)
    assert chronicle.record(blow, confirmed=preview.token).events == preview.events


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (vitae.Damage("lucian", -1, "blade"), "levels"),
        (vitae.Damage("lucian", "3", "blade"), "whole number"),
        (vitae.Damage("lucian", 3, "blade", soak=(11, 2, 3)), "soak"),
        (vitae.Add("Mara", {"stamna": 3}), "Did you mean stamina"),
        (vitae.Note("\ud800"), "Unicode"),
        (vitae.Action(), "no action"),
    ],
)
def test_a_program_gets_the_same_checks_as_a_person(ledger, action, cause):
    with pytest.raises(vitae.BadInput, match=cause):
        ledger.chronicle().record(action)


def test_every_action_is_public_and_documented():
    guide = (ROOT / "docs/programmers/library.md").read_text(encoding="utf-8")
    names = [action.__name__ for action in ACTIONS if action.__name__ != "Init"]
    assert [name for name in names if name not in vitae.__all__ or f"`{name}(" not in guide] == []


def test_reads_in_a_transaction_hold_still_so_that_no_update_is_lost(ledger, location):
    chronicle, tries = ledger.chronicle(), []

    def lose_a_point():
        blood = chronicle.status().characters[0].blood
        if not tries:
            Table(location)("spend lucian 5 \n status")
        tries.append(chronicle.status().characters[0].blood)
        chronicle.record(vitae.Adjust("lucian", blood=blood - 1))

    ledger.atomically(lose_a_point)
    assert (tries, chronicle.status().characters[0].blood) == ([10, 5], 4)


def test_inner_work_that_fails_leaves_nothing_in_the_outer(ledger):
    chronicle = ledger.chronicle()

    def inner():
        ledger.begin("Another")
        chronicle.record(vitae.Add("Mara"))
        assert len(chronicle.status().characters) == 2
        chronicle.record(vitae.Heal("mara"))

    def outer():
        chronicle.record(vitae.Turn())
        with pytest.raises(vitae.Refusal):
            ledger.atomically(inner)
        assert len(chronicle.status().characters) == 1

    ledger.atomically(outer)
    assert (ledger.titles, chronicle.names, chronicle.verify()[0]) == (["Test"], ["Lucian Vane"], 3)


def test_an_open_ledger_notices_that_a_backup_was_copied_over_it(table):
    table("add Mara")
    backup = Path(table.location).read_bytes()
    with vitae.Ledger(table.location) as ledger:
        ledger.chronicle().record(vitae.Damage("mara", 5, "blade"))
        Path(table.location).write_bytes(backup)
        table("turn \n turn")
        with pytest.raises(vitae.Refusal, match="no bashing or lethal"):
            ledger.chronicle().record(vitae.Heal("mara"))


def test_calls_that_make_no_sense_are_refused_in_words(ledger):
    chronicle = ledger.chronicle()
    for call in (
        lambda: chronicle.record(vitae.Redo(2)),
        lambda: chronicle.record(vitae.Import((vitae.Sheet("Twin", {"name": "Lucian Vane"}),))),
        lambda: chronicle.log(limit=-1),
        lambda: chronicle.replay(most_frames=0),
        lambda: chronicle.status(at=datetime.datetime(1999, 3, 1)),
    ):
        with pytest.raises(vitae.VitaeError):
            call()
    assert chronicle.entries == 2


@pytest.mark.parametrize(
    ("method", "argument", "value"),
    [
        *((method, "name", 3) for method in ("status", "countdown", "awakenings", "why", "log")),
        ("log", "session", "1"),
        ("log", "before", "2"),
        ("log", "event", 1),
        ("replay", "session", "1"),
        ("verify", "seal", 1),
    ],
)
def test_an_argument_of_the_wrong_type_is_bad_input(ledger, method, argument, value):
    with pytest.raises(vitae.BadInput, match=f"{argument} cannot be"):
        getattr(ledger.chronicle(), method)(**{argument: value})
