"""What every front end says alike."""

import datetime

import click
import pytest

from vitae_ledger import CATALOGUE, LogEntry, Outcome
from vitae_ledger.cli.terminal.markup import documents
from vitae_ledger.cli.terminal.markup.drawing import drawn
from vitae_ledger.wording.log_lines import changes_nobody, log_lines


@pytest.mark.parametrize("write", [drawn, documents.markdown])
def test_an_entry_never_stands_under_the_name_of_another(write):
    night, authors = datetime.date(1999, 3, 1), ["Ben", "", "", "Ben", "Ben", "Ana"]
    entries = [
        LogEntry(entry=number, command="hidden", author=author, date=night, session=0, headline="The record")
        for number, author in enumerate(authors, 1)
    ]
    above, signed = None, []
    for line in map(click.unstyle, write(log_lines(entries))):
        if "1999" in line:
            above = line.partition("recorded by ")[2].strip()
        else:
            signed.append(above)
    assert signed == authors


def test_a_player_reads_which_way_a_dispute_went(table):
    table("add Lucian --player Ana \n seat Ana \n damage lucian 1 lethal \n dispute 4 No --seat Ana \n uphold 4")
    assert "[the ruling stands]" in table.text("log --mine --seat Ana")
    table("damage lucian 1 lethal \n dispute 7 No --seat Ana \n overturn 7")
    assert "[the ruling is overturned]" in " ".join(table.text("show 8 --seat Ana").split())


def test_an_empty_answer_claims_nothing_that_a_player_cannot_know(table):
    table("add Sheriff --npc \n torpor sheriff \n awaken sheriff --force \n torpor sheriff")
    for line in ("countdown", "countdown sheriff", "awakenings", "awakenings sheriff"):
        said = table.text(f"{line} --for-players")
        assert "Nobody" not in said and "They " not in said


def test_the_json_of_a_recording_has_all_of_its_outcome(table):
    assert set(Outcome.__struct_fields__) - table("add Lucian").keys() == {"token"}


def test_a_track_goes_under_whatever_can_change_one():
    without = {name for name in CATALOGUE if changes_nobody(name)}
    assert without >= {"note", "dispute", "uphold", "decline", "reveal", "hide", "seat"}
    assert without.isdisjoint({"undo", "redo", "overturn", "damage", "night"})
