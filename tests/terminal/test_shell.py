import os
import shlex
import subprocess
from contextlib import closing

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from tests.table import VITAE
from tests.terminal.running import terminal
from vitae_ledger import BadInput, Ledger
from vitae_ledger.cli.terminal.command_box import run_typed
from vitae_ledger.cli.terminal.commands.shell import CommandCompleter
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.commands import split_typed


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("dam", ["damage"]),
        ("damage zo", ["damage 'Zoë Marsh'"]),
        ('damage "Zoë M', ["damage 'Zoë Marsh'"]),
        ("damage marsh 2 cla", ["damage marsh 2 claws"]),
        ("damage marsh 2 claws --soak-dic", ["damage marsh 2 claws --soak-dice"]),
        ("feed marsh 2 --from to", ["feed marsh 2 --from Tom"]),
        ("fire tom tor", ["fire tom torch"]),
        ("import ros", ["import roster.csv"]),
        ("serv", []),
    ],
)
def test_the_prompt_completes_commands_names_and_options(table, tmp_path, typed, completed):
    table("add 'Zoë Marsh' \n add Tom")
    (tmp_path / "roster.csv").touch()
    with closing(Invocation(mode="shell")) as invocation:
        found = CommandCompleter(invocation).get_completions(Document(typed), CompleteEvent())
        assert [typed[: len(typed) + one.start_position] + one.text for one in found] == completed


def test_the_shell_shows_the_tracks_records_and_remembers(table):
    table("add Mara")
    with terminal("shell") as screen:
        screen.expect("[ ][ ][ ][ ][ ][ ][ ]")
        screen.type("damage mara 2 blade\r")
        screen.expect("#3")
        screen.expect("night of 1999-03-01")
        screen.type("heal nobody\r")
        screen.expect("Refused")
        screen.expect("vitae>")
        screen.type("exit\r")
        assert screen.process.wait(60) == 0
    with terminal("shell") as screen:
        screen.expect("[X][X][ ]")
        screen.type("\x1b[A" * 3)
        screen.expect("2 blade")
        screen.type("\r")
        screen.expect("#4")
    assert table.character("mara")["track"] == "XXXX..."


def test_the_shell_saves_each_line_and_goes_on_after_a_failure(table):
    done = table.process("shell", input="add Mara\nadd 'open\nstatus --ledger other\nhelp heal\nadd Tom\n")
    assert done.returncode == 0
    assert "vitae heal lucian 2" in done.stdout
    assert len(table("status")["characters"]) == 2


@pytest.mark.parametrize(("shell", "name"), [("bash", ",'Mara Vane'"), ("zsh", "\nMara Vane"), ("fish", ",Mara Vane")])
def test_other_shells_complete_names_through_click(table, shell, name):
    table("add 'Mara Vane'")
    asking = {"COMP_WORDS": "vitae heal ma", "COMP_CWORD": "ma" if shell == "fish" else "2"}
    for step, expected in (("source", "_VITAE_COMPLETE"), ("complete", name)):
        env = os.environ | asking | {"_VITAE_COMPLETE": f"{shell}_{step}"}
        assert expected in subprocess.run(VITAE, env=env, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("note Grey Tooth's pack howls", ["note", "Grey Tooth's pack howls"]),
        ("vitae Note Room #B is bugged\n", ["Note", "Room #B is bugged"]),
        ("note Room # 4, the wolves' den", ["note", "Room # 4, the wolves' den"]),
        ("note 'tis late --about 'Zoë Marsh' -y", ["note", "'tis late", "--about", "Zoë Marsh", "-y"]),
        ("--json note --about D'Arcy he's 5'11\"", ["note", "he's 5'11\"", "--json", "--about", "D'Arcy"]),
        ('note "Run" he said -- twice', ["note", '"Run" he said -- twice']),
        ('note "in quotes" # a comment', ["note", "in quotes"]),
        ("note -3 blood --public", ["note", "--public", "--", "-3 blood"]),
        ("note -- --odd --words", ["note", "--", "--odd --words"]),
        ("dispute #5 it wasn't #2", ["dispute", "#5", "it wasn't #2"]),
        ("scene The Prince's court --note Ada", ["scene", "The Prince's court", "--note", "Ada"]),
        ("condition Ada Vane cold", ["condition", "Ada", "Vane", "cold"]),
        ("add D'Arcy --player O'Neil # new", ["add", "D'Arcy", "--player", "O'Neil"]),
        ("# a comment", []),
    ],
)
def test_text_at_a_prompt_needs_no_quotes(line, words):
    assert split_typed(line) == words


@pytest.mark.parametrize("text", ["O'Neil's", "'a' b", '"a" #b', "a\\", "--x", "#", "a  b"])
def test_text_that_a_shell_has_quoted_comes_back_whole(text):
    assert split_typed(f"note --reason {shlex.quote(text)} {shlex.quote(text)}").count(text) == 2


def test_the_shell_records_every_word_of_a_note(table):
    table.process("shell", input="note Grey Tooth's pack howls\nnote Room #B is bugged --reason x\n")
    assert [table(f"show {n}")["action"]["text"] for n in (2, 3)] == ["Grey Tooth's pack howls", "Room #B is bugged"]


class TestTheCommandBox:
    @pytest.fixture
    def chronicle(self, table):
        with Ledger(table.location) as ledger:
            yield ledger.chronicle()

    def test_a_line_is_recorded_once_for_its_key(self, chronicle):
        assert [run_typed(chronicle, "note it's late", key="k").entry for _ in range(2)] == [2, 2]

    def test_help_lists_only_what_the_page_can_do(self, chronicle):
        listed = run_typed(chronicle, "help")
        assert "damage" in listed and "export" not in listed
        assert "vitae heal lucian 2" in run_typed(chronicle, "help heal")

    @pytest.mark.parametrize(
        "line", ["", "export out", "rules a.toml", "status --ledger b", "run x", "note a --abuot b"]
    )
    def test_it_touches_no_file_and_takes_no_unknown_option(self, chronicle, line):
        with pytest.raises(BadInput):
            run_typed(chronicle, line)
