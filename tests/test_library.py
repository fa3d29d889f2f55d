import datetime

import pytest

import vitae_ledger as vitae
from tests.manual import ROOT, python_example
from vitae_ledger.ledger.entries import ACTIONS


@pytest.fixture
def ledger(location):
    with vitae.Ledger(location) as ledger:
        ledger.begin("Test", date=datetime.date(1999, 3, 1))
        ledger.chronicle().record(vitae.Add("Lucian Vane", {"stamina": 3}))
        yield ledger


def test_the_manuals_chat_bot_records_reads_and_undoes(ledger):
    handle, chronicle = python_example("library.md")["handle"], ledger.chronicle()
    chronicle.record(vitae.Add("The Prince", {"secret": True}))
    assert handle(chronicle, "kim", "!hit lucian 3 claws").startswith("#4 Lucian Vane is hit: 3 claws\n3 aggravated")
    assert handle(chronicle, "kim", "!status") == "Lucian Vane ***.... blood 10"
    assert "no character called 'nobody'" in handle(chronicle, "kim", "!hit nobody 1 blade")
    assert handle(chronicle, "kim", "!undo") == "#5 Undo of #4"
    chronicle.record(vitae.Damage("lucian", 5, "claws"))
    chronicle.record(vitae.Damage("lucian", 3, "blade", soak=0), after=3, yes=True)
    assert handle(chronicle, "kim", "!undo") == "#6 no longer kills Lucian Vane\nSay !undo yes to go ahead."
    assert handle(chronicle, "kim", "!undo yes") == "#8 Undo of #7"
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
    guide = (ROOT / "docs/library.md").read_text(encoding="utf-8")
    names = [action.__name__ for action in ACTIONS if action.__name__ != "Init"]
    assert [name for name in names if name not in vitae.__all__ or f"`{name}(" not in guide] == []
