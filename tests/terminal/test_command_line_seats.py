"""What the terminal adds to seats: choosing one, keeping to it, and drawing what it sees."""

import json
import os
from contextlib import closing
from pathlib import Path

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from tests.table import Table
from vitae_ledger import BadInput, Ledger
from vitae_ledger.cli.terminal.command_box import run_typed
from vitae_ledger.cli.terminal.commands.shell import CommandCompleter, bottom_bar
from vitae_ledger.cli.terminal.invocation import Invocation


@pytest.fixture
def table(prepare_file):
    return prepare_file("""
        add Zoë --player Ana
        add Sheriff --npc --generation 7
        add Lodin --secret
        seat Ana
        seat Morgan --storyteller
    """)


def lines_of(table, *words, **options):
    return [json.loads(line) for line in table.process("--json", *words, **options).stdout.splitlines()]


def authors(table):
    return [entry["author"] for entry in table("log")["entries"][6:]]


def test_a_seat_is_given_before_or_after_the_command_or_by_the_environment(table):
    table("--seat ana spend zoe 1 \n spend zoe 1 --seat Morgan")
    table.process("spend", "zoe", "1", env=os.environ | {"VITAE_SEAT": "Ana", "VITAE_AUTHOR": "Kim"})
    assert authors(table) == ["Ana", "Morgan", "Ana"]


@pytest.mark.parametrize("line", ["note a", "run -", "init Two"])
def test_a_seat_takes_no_author(table, line):
    assert "--author" in table.fails(f"{line} --seat Morgan --author Kim", "usage")


def test_an_empty_seat_is_no_storyteller(table):
    assert not table.answer("status --seat ''")["ok"]


@pytest.mark.parametrize("command", [["run", "-"], ["shell"]])
def test_a_lines_seat_does_not_reach_the_next_line(table, command):
    table.process(*command, input="spend zoe 1 --seat Ana\nturn\n", env=os.environ | {"VITAE_AUTHOR": "Kim"})
    assert authors(table) == ["Ana", "Kim"]


@pytest.mark.parametrize("command", [["run", "-", "--keep-going"], ["shell"]])
def test_no_line_leaves_the_seat_that_it_was_started_in(table, command):
    script = "turn --seat Morgan\nturn --seat ''\nturn\nspend zoe 1 --seat ANA\n"
    assert [line.get("error") for line in lines_of(table, *command, "--seat", "Ana", input=script)] == [
        *["refused"] * 3,
        None,
    ]
    assert authors(table) == ["Ana"]


@pytest.mark.parametrize(
    "line",
    [
        *("verify", "rebuild", "export", "export out", "restore missing", "init Two", "demo", "serve", "link Ana"),
        *("import missing", "rules missing", "rules house", "run night.txt --dry-run"),
    ],
)
def test_a_player_is_refused_the_ledger_and_its_files(table, tmp_path, line):
    Path("night.txt").write_text("status")
    assert table.answer(f"{line} --seat Ana").get("code") == "not_allowed"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["chronicle.vitae", "night.txt"]


def test_a_storytellers_seat_keeps_the_ledger(table):
    assert table("verify --seat Morgan")["entries"] == 6
    with Ledger(table.location) as ledger:
        assert ledger.chronicle().seat_of_link(table("link ana --seat Morgan")["path"].strip("/")) == "Ana"


def test_completion_and_the_bar_show_only_what_the_seat_sees(table):
    def completed(typed, **settings):
        with closing(Invocation(mode="shell", **settings)) as invocation:
            return [one.text for one in CommandCompleter(invocation).get_completions(Document(typed), CompleteEvent())]

    assert completed("status ") == ["Zoë", "Sheriff", "Lodin"]
    assert completed("status ", seat="Ana") == completed("status --seat Ana ") == ["Zoë", "Sheriff"]
    assert completed("status --seat Morgan ", seat="Ana") == ["Zoë", "Sheriff"]
    with Ledger(table.location) as ledger:
        bar = bottom_bar(ledger.chronicle().as_seat("Ana"))
    assert "Sheriff" in bar and "20/20" not in bar and "Lodin" not in bar


def test_a_players_bar_keeps_a_character_who_is_wounded_outside_the_order(table):
    table("add Idle \n initiative sheriff \n attack sheriff zoe sword --successes 1 --damage 3 --soak 0")
    with Ledger(table.location) as ledger:
        bar = bottom_bar(ledger.chronicle().as_seat("Ana"))
    assert "Zoë" in bar and "Idle" not in bar


def test_the_command_box_cannot_change_its_seat(table):
    with Ledger(table.location) as ledger, pytest.raises(BadInput, match="--seat"):
        run_typed(ledger.chronicle().as_seat("Ana"), "status --seat Morgan")


@pytest.mark.parametrize("sheets", ["open", "closed"])
@pytest.mark.parametrize("viewer", ["--seat Ana", "--for-players"])
def test_every_drawing_shows_a_closed_character_without_gaps_or_secrets(table, sheets, viewer):
    table("damage sheriff 2 blade --from zoe \n stake sheriff 3 \n feed lodin 1 --from zoe \n night")
    table(f"torpor sheriff --cause wounds \n destroy sheriff fire \n sheets {sheets}")
    forms = [f"replay {brief} --format {form}" for brief in ("", "--brief") for form in ("text", "markdown", "html")]
    forms += [f"log --format {form}" for form in ("text", "csv", "markdown")]
    forms += ["status", "status sheriff --at 8", "status --brief", "countdown --at 11", "why sheriff", "show 3"]
    for line in forms:
        shown = table.text(f"{line} {viewer}")
        assert "None" not in shown and "Lodin" not in shown and "/20" not in shown, line
    stepped = table.process("replay", "--step", *viewer.split(), input="\n" * 20)
    assert (stepped.returncode, "Sheriff" in stepped.stdout, "None" in stepped.stdout) == (0, True, False)


def test_an_answer_and_the_log_say_what_waits_and_what_is_private(table):
    assert "until a Storyteller approves it" in table.text("feed zoe 1 --from sheriff --seat Ana")
    assert "`reveal 8`" in table.text("scene 'Lodin arrives'")
    table("note quiet")
    _, request, scene, note = (part.replace("\n    ", " ") for part in table.text("log --limit 3").split("\n#"))
    assert "[pending]" in request and "[private text]" in scene and "[private]" in note
    assert [entry["entry"] for entry in table("log --pending")["entries"]] == [7]
    assert table.text("seats") == "Ana: player of Zoë\nMorgan: Storyteller\n"


def test_the_demo_gives_way_to_a_chronicle_of_ones_own():
    table = Table("fresh.vitae")
    table("demo")
    assert "several" not in table.text("init Mine")
    assert table("status")["title"] == "Mine"
    assert table("status --chronicle ashes")["title"] == "Ashes on the Lake"
    assert "several" in table.text("init Another")


def test_a_storytellers_seat_is_answered_in_a_storytellers_words(table, tmp_path):
    table("seat Sam --storyteller \n seat Kim")
    nobody = "Nobody is in torpor."
    assert nobody in table.text("countdown --seat Sam")
    assert nobody not in table.text("countdown --seat Kim")
    script = tmp_path / "script.txt"
    script.write_text("init Other\nseat Kim --storyteller\ncountdown --seat Kim", encoding="utf-8")
    assert nobody in table.text(["run", str(script)])
