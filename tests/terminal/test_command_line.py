import json
import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
import wcwidth

from tests.table import VITAE, Table
from tests.terminal.running import terminal
from vitae_ledger.cli.terminal.dispatch import vitae

CONTEXT = click.Context(vitae)
COMMANDS = {name: vitae.get_command(CONTEXT, name) for name in vitae.list_commands(CONTEXT)}
REQUEST = "seat Ana \n regain lucian 1 --seat Ana"
# What each example takes for granted, besides Lucian, Marta and five entries.
GIVENS = {
    "heal": "damage lucian 2 blade",
    "rest": "damage lucian 1 claws",
    "mend": "rules house \n damage lucian 1 claws",
    "unstake": "stake lucian 3",
    "awaken": "torpor lucian --since 1990-01-01",
    "defend": "turn",
    "redo": "undo",
    "reveal": "hide 5",
    "uphold": "dispute 5 why",
    "overturn": "dispute 5 why",
    "diablerize": "add Sheriff --blood 0 \n stake sheriff 3",
    "unseat": "seat Ana",
    "link": "seat Ana",
    "approve": REQUEST,
    "decline": REQUEST,
}
NEED_FILES_OR_A_TERMINAL = {"app", "demo", "shell", "serve", "discord", "run", "import", "restore"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_an_example_and_is_in_the_manual(table, name):
    assert f"  vitae {name}" in table.text(f"{name} --help")
    assert not COMMANDS[name].get_short_help_str(64).endswith("...")
    assert all(option.help for option in COMMANDS[name].params if isinstance(option, click.Option))
    assert re.search(
        rf"`{name}[ `]", (Path(__file__).parents[2] / "docs/reference/commands.md").read_text(encoding="utf-8")
    )


@pytest.mark.parametrize("name", [name for name in COMMANDS if name not in NEED_FILES_OR_A_TERMINAL])
def test_every_example_in_the_help_works(table, name):
    table("add Lucian --player Ana --willpower-left 2 \n add Marta --kind mortal \n session \n spend lucian 2")
    assert table(f"{GIVENS.get(name, '')} \n {COMMANDS[name].example}")["ok"]


def test_the_help_groups_commands_by_task(table):
    assert re.search(r"Blood and healing:\n  heal .*\n  rest ", table.text("help"))


@pytest.mark.parametrize("asking", ["--help", "-h"])
def test_the_first_help_fits_one_screen_and_has_no_word_of_programming(table, asking):
    shown = table.text(asking)
    assert len(shown.splitlines()) < 24
    assert max(map(len, shown.splitlines())) <= 80
    assert len(set(re.findall(r"^  ([a-z]+)  ", shown, re.MULTILINE)) & set(COMMANDS)) == 12
    assert not re.search(r"(?i)json|sql|url|toml|csv|vitae_|append|hash|script|args|--", shown)
    assert "`vitae help`" in shown


def test_help_lists_every_command_and_the_options_that_they_share(table):
    shown = table.text("help")
    assert set(re.findall(r"^  ([a-z][a-z-]+)  ", shown, re.MULTILINE)) == set(COMMANDS)
    assert all(option in shown for option in ("--ledger", "--chronicle", "--seat", "--json", "--version"))


def test_help_explains_each_argument_and_its_choices(table):
    shown = table.text("help fire")
    assert shown == table.text("fire --help")
    assert re.search(r"SOURCE +The kind of fire. Under v20: .*torch", shown)
    assert "Did you mean fire?" in table.fails("help fier", "usage")


def test_a_slip_gets_a_suggestion(table):
    table("add 'Lucian Vane'")
    assert "Did you mean damage?" in table.fails("damge lucian 1 l", "usage")
    assert "Did you mean Lucian Vane?" in table.fails("damage lucain 1 l")
    assert "Did you mean lethal?" in table.fails("damage lucian 1 lethl", "usage")
    assert "--soak" in table.fails("damage lucian 1 l --sok 1", "usage")


@pytest.mark.parametrize(
    ("typed", "meant"), [("ZOE\u0308", "Zoë Ångström"), ("soren", "Søren 2"), ("'søren  2'", "Søren 2")]
)
def test_names_match_whatever_their_case_accents_or_form(table, typed, meant):
    table("add 'Zoë Ångström' \n add 'Søren 2'")
    assert table.character(typed)["name"] == meant
    table.fails("status 2")


def test_global_options_work_before_or_after_the_command_or_from_the_environment(tmp_path):
    def run(*words, **environment):
        done = subprocess.run([*VITAE, *words], capture_output=True, text=True, env=os.environ | environment)
        return json.loads(done.stdout)

    run("init", "One", "--ledger", "a.vitae", "--json")
    run("--json", "--ledger", "a.vitae", "init", "Two")
    assert run("turn", "--json", VITAE_LEDGER="a.vitae")["error"] == "usage"
    run("turn", "--json", VITAE_LEDGER="a.vitae", VITAE_CHRONICLE="two", VITAE_AUTHOR="Kim")
    assert run("log", "--chronicle", "Two", "--json", VITAE_LEDGER="a.vitae")["entries"][1]["author"] == "Kim"
    assert run("--json", "status")["error"] == "storage"
    assert [path.name for path in tmp_path.iterdir()] == ["a.vitae"]


def test_a_failure_goes_to_standard_error_with_its_exit_code(table):
    done = table.process("heal", "nobody")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Refused: There is no character called 'nobody'.")


def test_a_dry_run_shows_the_preview_and_records_nothing(table):
    table("add Mara \n damage mara 1 blade \n heal mara")
    assert table("undo 3 --dry-run")["voided"] == [4]
    assert table("verify")["entries"] == 4


def test_a_dry_run_shows_everyone_whom_a_preview_leaves_out(table):
    table("\n".join(f"add Kindred{letter} --blood 0" for letter in "ABCDEFGHIJKLM"))
    assert "... and 1 more\n    --dry-run shows them all." in table.text("night")
    assert table.text("night --dry-run").count("....... -> X......") == 13


def test_a_track_is_named_where_the_headline_names_nobody(table):
    table("add Mara \n add Tom --kind mortal \n scene Docks --with tom")
    assert table.text("turn --in docks") == "#5  A new turn, in the side scene Docks (turn 1)\n"
    assert "    Mara  .......  Unhurt  blood 10 -> 9/10" in table.text("night --yes")


def test_a_recording_command_loads_no_read_side(table):
    script = "import sys; from vitae_ledger.cli.terminal.main import main; main(); print(*sys.modules)"
    table("add Mara \n damage mara 1 blade")
    for words in (["damage", "mara", "1", "l"], ["undo", "3"]):
        loaded = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True).stdout.split()
        assert "eventsourcing.sqlite" in loaded
        assert not {"sqlalchemy", "alembic", "starlette", "uvicorn", "prompt_toolkit", "bs4"} & set(loaded)


ODD_NAMES = ["Eve\x1b[2J\x07\u202e\x9b [bold]x[/bold]", "W" * 200, "吸血鬼" * 30, "Line\nBreak"]


@pytest.mark.parametrize("name", ODD_NAMES, ids=["escapes", "long", "wide", "newline"])
def test_output_is_plain_text_within_80_columns(table, name):
    boxes = ",".join(["hurt"] * 43)
    lines = [
        ["add", name, "--player", name, "--extra-boxes", boxes, "--note", name, "--author", name],
        ["add", "Mara", "--max-blood", "1000"],
        ["condition", name, name],
        ["damage", name, "60", "blade", "--from", name],
        ["feed", name, "1", "--from", "mara"],
        ["awaken", name],
        ["awaken", name, "--force"],
        ["undo", "5"],
        ["night"],
        ["why", name],
        ["show", "5"],
        ["status", f"{name}?"],
        *(
            [*view.split()]
            for view in ("status", "countdown --at 5", "awakenings", "log", "replay", "verify", "--help")
        ),
    ]
    shown = "".join(map(table.text, lines))
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", shown)
    assert [line for line in shown.splitlines() if wcwidth.width(line) > 80] == []
    assert table("status")["characters"][0]["name"] == name


def test_a_terminal_gets_color_unless_no_color_is_set(table):
    table("add Mara --track XX")
    for no_color in ("", "1"):
        with terminal("status", NO_COLOR=no_color) as screen:
            screen.expect("Willpower")
            assert (b"\x1b[" in screen.output) == (not no_color)


@pytest.mark.parametrize(("key", "code", "entries"), [("y", 0, 5), ("", 1, 4)])
def test_a_terminal_is_asked_before_a_correction(table, key, code, entries):
    table("add Mara \n damage mara 1 blade \n heal mara")
    with terminal("undo", "3") as screen:
        screen.expect("is void")
        screen.expect("Go ahead? [y/N]")
        screen.type(f"{key}\n")
        assert screen.process.wait(60) == code
    assert table("verify")["entries"] == entries


def test_a_requests_dice_are_shown_only_once_it_is_agreed_to(table):
    table("add Mara --player Ana --fortitude 1 \n seat Ana \n damage mara 1 blade --seat Ana")
    table("night \n damage mara 5 blade")
    with terminal("damage", "mara", "6", "claws", "--roll-soak", "--replace", "4") as screen:
        screen.expect("Dice decide #4")
        screen.expect("Go ahead? [y/N]")
        assert b"6 aggravated" not in screen.output
        screen.type("y\n")
        screen.expect("6 aggravated")


class TestTheDemo:
    def test_it_plays_three_game_sessions_into_a_ledger_to_explore(self):
        table = Table("chronicle.vitae")
        shown = table.text("demo")
        assert table("status")["session"] == 3
        assert [attempt["outcome"] for attempt in table("awakenings")["attempts"]] == ["failed", "rose"]
        assert table("log --event Staked")["entries"]
        assert [entry["status"] for entry in table("log --all")["entries"]].count("undone") == 1
        suggestions = re.findall(r"^  vitae (.*)", shown, re.MULTILINE)
        assert len([table(line) for line in suggestions if "--step" not in line and line != "serve"]) == 5

    def test_it_never_writes_to_a_file_that_exists(self, tmp_path):
        (tmp_path / "mine").write_text("")
        assert "already exists" in Table("mine").fails("demo")
        assert (tmp_path / "mine").read_text() == ""


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ("add Vera --blood 0", "`feed` them, add --steady, add --downtime or `set --offstage`"),
        ("add Vera --blood 1 --track XXXXXXX", "`feed` them, add --steady or add --downtime"),
        ("add Vera --blood 0 \n condition vera paralyzed", "`feed` them or clear the condition paralyzed"),
        (
            "add Vera --kind mortal --track X",
            "`treat` them, add --steady, add --downtime, `set --offstage` or raise the level that bleeds with `rules`",
        ),
    ],
)
def test_a_harmful_night_offers_only_what_would_help(table, given, advice):
    table(given)
    assert table.answer("night")["advice"] == [f"To spare Vera: {advice}."]


@pytest.mark.parametrize(
    ("line", "error", "words"),
    [
        ("status marta", "refused", "Marta has retired"),
        ("heat zoe -40C", "usage", "cannot be negative"),
        ("awaken zoe --force --successes 1", "usage", "--force and --successes"),
    ],
)
def test_an_error_names_its_cause(table, line, error, words):
    table("add Zoe \n add Marta \n retire marta")
    assert words in table.fails(line, error)


def test_an_export_asked_for_in_json_is_one_object(table):
    answer = table("export")
    assert answer["seal"] == table("verify")["seal"]
    assert answer["text"] == table.text("export")
