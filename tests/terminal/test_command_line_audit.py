"""The audit commands, as a terminal shows them."""

import csv
import io
import tracemalloc
from contextlib import closing

import pytest

from vitae_ledger import Ledger, Note
from vitae_ledger.cli.terminal.command_box import run_typed
from vitae_ledger.cli.terminal.commands.shell import bottom_bar
from vitae_ledger.cli.terminal.dispatch import execute
from vitae_ledger.cli.terminal.invocation import Invocation


def names(answer):
    return [one["name"] for one in answer["characters"]]


def test_status_narrows_by_name_player_and_scene(table):
    table("add Ada --player Ana \n add Bo \n add Cy \n scene Docks --with Bo")
    assert [names(table(f"status {only}")) for only in ("ada cy", "--player ana", "--in docks")] == [
        ["Ada", "Cy"],
        ["Ada"],
        ["Bo"],
    ]
    assert table.text("status --brief").splitlines()[1:] == [
        "Side scene: Docks",
        "",
        *(f"{name:<3}  [ ][ ][ ][ ][ ][ ][ ]  Unhurt         blood 10/10" for name in ("Ada", "Bo", "Cy")),
    ]


def test_status_shows_what_is_owed_hunger_and_a_ghouls_vitae(table):
    table("add Ada --blood 2 \n add Tom --kind ghoul \n frenzy ada --successes 2 \n scene Docks --with Tom")
    shown = table.text("status")
    assert "Owes a roll against frenzy at difficulty 6, with 2 successes so far.\n  Hungry." in shown
    assert "ghoul, in Docks" in shown and "Vitae runs out on 1999-03-31." in shown


def test_blood_is_a_statement(table):
    table("add Ada --blood 6 \n spend ada 2 \n night")
    rows = [line.split()[:4] for line in table.text("blood ada").splitlines()[2:]]
    assert rows == [
        ["#2", "1999-03-01", "+6", "6"],
        ["#3", "1999-03-01", "-2", "4"],
        ["#4", "1999-03-02", "-1", "3"],
    ]


def test_a_bond_is_listed_and_its_sleeper_may_dream(table):
    table("add Ada --blood 1 \n add Prince \n feed ada 1 --from prince \n torpor ada \n torpor prince")
    assert table.text("bonds").startswith("Ada is bound to Prince: step 1 of 3")
    assert ["dream" in table.text(f"countdown {name}") for name in ("ada", "prince")] == [True, False]


def test_a_brief_replay_of_several_sessions_has_no_turns_or_pools(table):
    table("add Ada \n session \n turn \n damage ada 2 blade \n session \n note Rain --public \n session \n note Later")
    for form in ("text", "markdown", "html"):
        shown = table.text(f"replay 1-2 --brief --format {form}")
        assert "game sessions 1 to 2" in shown and "Ada was in a fight" in shown and "Rain" in shown
        assert " turn" not in shown and "10/10" not in shown and "Later" not in shown
    table.fails("replay 1-", "usage")


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_frame_that_stands_for_several_says_so_and_has_no_number(table, monkeypatch, form):
    monkeypatch.setattr("vitae_ledger.commands.registry._FRAMES_IN_THE_COMMAND_BOX", 2)
    table("add Ada \n turn \n turn \n turn \n destroy ada fire")
    with Ledger(table.location) as ledger:
        shown = run_typed(ledger.chronicle(), f"replay --format {form}")
    assert "entries before #6, in short" in shown and shown.count("#6") == 2


def test_a_whole_log_holds_the_same_entries_in_every_form(table):
    table("add Zoë \n note 'a \"b\"' \n undo")
    answer = table("log --format csv")
    assert answer["entries"] == table("log")["entries"]
    assert answer["text"] == table.text("log --format csv")
    assert [row["private"] for row in csv.DictReader(io.StringIO(answer["text"]))] == ["false", "false", "true", "true"]


@pytest.mark.parametrize("form", [[], ["--format", "csv"]])
@pytest.mark.parametrize("as_json", [False, True])
def test_a_whole_log_is_not_held_in_memory(table, monkeypatch, form, as_json):
    monkeypatch.setattr("vitae_ledger.cli.terminal.output._MAX_BUFFERED_CHUNKS", 10)
    with closing(Invocation(as_json=as_json)) as invocation:
        chronicle = invocation.chronicle
        chronicle.atomically(lambda: [chronicle.record(Note("word " * 400)) for _ in range(100)])
        execute(invocation, ["log", "--all", *form]).spool.clear()
        tracemalloc.start()
        reply = execute(invocation, ["log", "--all", *form])
        kept = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
    assert kept < sum(len(text) for _, text in reply.spool) / 2


def test_in_a_fight_the_bar_shows_those_who_are_in_it(table):
    everyone = [*(f"Player{letter}" for letter in "ABCDEFGHI"), "Sheriff", "Thug1"]

    def shown():
        with Ledger(table.location) as ledger:
            bar = bottom_bar(ledger.chronicle())
        return [name for name in everyone if name in bar]

    table("add Sheriff --npc \n" + "\n".join(f"add {name}" for name in everyone[:9]) + "\n spend playera 1 \n scene")
    assert shown() == everyone[:8]
    table("add Thug --count 1 \n turn \n attack sheriff playeri blade --successes 1 --damage 1 --soak 0")
    table("scene Docks --with playerb")
    assert shown() == ["PlayerI", "Sheriff", "Thug1"]
    table("scene \n turn --in docks")
    assert shown() == ["PlayerB"]
