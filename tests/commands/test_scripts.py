import json
import re
from pathlib import Path
from unittest import mock

import pytest

from tests.table import Table
from tests.terminal.running import terminal
from vitae_ledger import BadInput, Ledger, Refusal
from vitae_ledger.cli.terminal import output
from vitae_ledger.commands import split_line
from vitae_ledger.ledger.store.event_store import Store
from vitae_ledger.scripts import run_script, running

NIGHT = '# The first night\nadd "Zoë Marsh" --stamina 3\n\ndamage zoe 2 lethal  # from the roof\n'


def write(content):
    Path("night.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "run night.txt"


def answers(table, *words, **options):
    done = table.process("--json", "run", *words, **options)
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


SAVED = {
    "clean": NIGHT,
    "byte-order mark": NIGHT.encode("utf-8-sig"),
    "UTF-16": NIGHT.encode("utf-16"),
    "Windows": NIGHT.replace("\n", "\r\n"),
    "old Mac line ends": NIGHT.replace("\n", "\r"),
    "capitals": NIGHT.replace("add", "Add").replace("lethal", "LETHAL").replace("--stamina", "--Stamina"),
    "tabs and no-break spaces": NIGHT.replace("damage zoe 2", "\tdamage\u00a0zoe\t2"),
    "curly quotes": NIGHT.replace('"Zoë Marsh"', "\u201cZoë Marsh\u201d"),
    "curly single quotes": NIGHT.replace('"Zoë Marsh"', "\u2018Zoë Marsh\u2019"),
    "with the command's name": NIGHT.replace("add", "vitae add"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_script_does_the_same_however_it_was_saved(table, way):
    table.text(write(SAVED[way]))
    zoe = table.character("zoe")
    assert (zoe["name"], zoe["stamina"], zoe["track"]) == ("Zoë Marsh", 3, "XX.....")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("undo #3 # Sam's mistake", ["undo", "#3"]),
        ("#1: the docks", []),
        ("note 'room # 4'", ["note", "room # 4"]),
        ("add \"D'Arcy\" --player O\\'Neil", ["add", "D'Arcy", "--player", "O'Neil"]),
        ("add D\u2019Arcy", ["add", "D\u2019Arcy"]),
        ("night --note='a b' --reason ''", ["night", "--note=a b", "--reason", ""]),
        (r"export backups\night1.jsonl", ["export", r"backups\night1.jsonl"]),
        (r'import "C:\My Games\x.csv"', ["import", r"C:\My Games\x.csv"]),
        (r'import \\host\a.csv "\\host\b c.csv"', ["import", r"\\host\a.csv", r"\\host\b c.csv"]),
        (r'note "he said \"run\""', ["note", 'he said "run"']),
    ],
)
def test_a_line_has_shell_quoting_and_comments(line, words):
    assert split_line(line) == words


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("add D'Arcy --player O'Neil", "apostrophe"),
        ('add "Ada', "No closing quotation"),
        ("add Ada \\", "one line"),
        pytest.param("note " + "a" * 100_000, "limit", id="too long"),
    ],
)
def test_a_line_that_cannot_be_split_for_certain_is_refused(line, cause):
    with pytest.raises(BadInput, match=cause):
        split_line(line)


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("heal Nobody", "refused"),
        ("damge Ada 1 lethal", "usage"),
        ("run night.txt", "usage"),
        ("status --ledger other.vitae", "usage"),
        ("advance 4 weeks", "confirm"),
    ],
)
def test_a_failing_line_is_named_and_nothing_at_all_is_saved(any_table, line, error):
    run = write(f"add Ada\n\n{line}\nadd Bo\n")
    assert any_table.fails(run, error).startswith("Line 3: ")
    assert "Nothing at all was saved" in any_table.answer(run)["message"]
    assert "Nothing at all was saved" in any_table.text(run)
    assert any_table("verify")["entries"] == 1


def test_yes_on_run_answers_for_every_line(table):
    table.text(write("add Ada\nadvance 4 weeks\n") + " --yes")
    assert table.character("Ada")["state"] == "torpor"


def test_keep_going_saves_the_rest_and_exits_1(table):
    code, (first, failed, last) = answers(table, "-", "--keep-going", input="add Ada\nheal Nobody\nadd Bo\n")
    assert (code, first["entry"], failed["line"], failed["error"], last["entry"]) == (1, 2, 2, "refused", 3)
    assert "Nothing at all" not in failed["message"]
    assert table("verify")["entries"] == 3


def test_reading_lines_see_the_lines_before_them(any_table):
    lines = "add Ada\ndamage Ada 2 lethal\nstatus\nundo\nstatus\nlog\nverify\n"
    code, (_, _, hurt, _, whole, log, verified) = answers(any_table, "-", input=lines)
    assert (hurt["characters"][0]["track"], whole["characters"][0]["track"]) == ("XX.....", ".......")
    assert (code, log["entries"][2]["status"], verified["entries"]) == (0, "undone", 4)


def test_what_a_failed_script_read_leaves_no_trace(table):
    table.fails(write("add Ada\nlog\nstatus\nheal Nobody\n"))
    table("add Bo")
    assert [one["name"] for one in table("status")["characters"]] == ["Bo"]
    assert table("verify")["entries"] == 2


def test_a_script_that_starts_with_init_creates_the_ledger():
    table = Table("new.vitae")
    Path("roster.csv").write_text("Name,Blood\nAda,\n")
    table.text(write("init New\nadd Ada --blood 1\nimport roster.csv --update\n"))
    assert table.character("Ada")["blood"] == 10


def test_a_failed_script_that_starts_with_init_creates_no_file(tmp_path):
    Table("new.vitae").fails(write("init New\nadd Ada\nlog\nexport new.jsonl\nheal Nobody\n"))
    assert [path.name for path in tmp_path.iterdir()] == ["night.txt"]


def test_the_lines_after_an_init_go_to_the_new_chronicle(table):
    shown = table.text(write("init Other\ncountdown\nstatus\n"))
    assert "Nobody is in torpor." in shown and shown.count("Other · night of") == 2


def test_a_script_of_no_commands_says_so(table):
    assert table.text(write("# to do\n")) == "The script holds no commands.\n"


def test_a_script_of_too_many_lines_is_refused_before_it_starts(table, monkeypatch):
    monkeypatch.setattr(running, "MAX_LINES", 3)
    assert "3 lines" in table.fails(write("turn\n" * 4), "usage")
    assert "Error" not in table.text(write("turn\n" * 3))


def test_a_bare_undo_keeps_its_target_when_the_script_loses_a_race(table):
    table("add Mara \n damage mara 1 blade")
    Path("night.txt").write_text("undo\nnote mine\nundo\n")
    append, others = Store.append, ["spend mara 1"]

    def after_another_writer(store, rows):
        if others:
            table(others.pop())
        append(store, rows)

    with mock.patch.object(Store, "append", after_another_writer):
        table.text("run night.txt")
    assert [entry["entry"] for entry in table("log")["entries"] if entry["status"] == "undone"] == [3, 6]


def test_an_export_that_fails_after_the_script_is_saved_says_so(table):
    Path("night.txt").write_text("add Mara\nexport out\ninit Other\nexport out\n")
    assert "entries are saved" in table.text("run night.txt")
    assert table.character("--chronicle Test")["name"] == "Mara"


def test_a_script_that_is_not_utf8_asks_or_takes_an_encoding(table):
    run = write("add Zoë\n".encode("cp1252"))
    assert "Zoë" in table.fails(run, "confirm")
    with terminal("run", "night.txt") as screen:
        screen.expect("Go ahead? [y/N]")
        screen.type("y\n")
        assert screen.process.wait(60) == 0
    table(write("add Борис\n".encode("cp1251")) + " --encoding cp1251")
    assert [one["name"] for one in table("status")["characters"]] == ["Zoë", "Борис"]


@pytest.mark.parametrize(
    "line",
    ["heal", "heal a 1 2", "heal a --sok", "heal a -1", "damage a 1 l --soak", "log --format pdf", "add a --npc=1"],
)
def test_a_malformed_line_gets_the_message_that_the_terminal_gives(table, line):
    assert table.fails(write(line), "usage").startswith(f"Line 1: {table.fails(line, 'usage')}")


@pytest.mark.parametrize("line", ["help", "help heal", "heal --help", "-h", "--json status", "log --format csv"])
def test_a_line_prints_what_the_command_does(table, line):
    assert table.text(write(line)).splitlines()[:5] == table.text(line).splitlines()[:5]


def test_answers_keep_their_order_through_the_temporary_file(table, monkeypatch):
    run = write("add Ada\nheal Nobody\nlog --format csv\nstatus\n" * 2) + " --keep-going --dry-run"
    held = table.text(run)
    monkeypatch.setattr(output, "_MAX_BUFFERED_CHUNKS", 2)
    times = re.compile(r"\d\d:\d\d:\d\d")
    assert times.sub("", table.text(run)) == times.sub("", held)


def test_a_script_that_loses_a_race_keeps_its_dice_and_answers_once(table):
    table("add Mara --stamina 10")
    append, others, rolled = Store.append, ["note meanwhile"], []

    class Rolls(list):
        def append(self, answer):
            rolled.append(answer.result.details)
            super().append(answer)

    def after_another_writer(store, rows):
        if others:
            table(others.pop())
        append(store, rows)

    with Ledger(table.location) as ledger, mock.patch.object(Store, "append", after_another_writer):
        run_script(ledger, "damage mara 1 blade --roll-soak --bonus 20", answers=(kept := Rolls()))
    assert (len(rolled), rolled[0]) == (2, rolled[1])
    assert [answer.result.entry for answer in kept] == [4]


class TestInTheLibrary:
    @pytest.fixture
    def ledger(self, table):
        with Ledger(table.location) as ledger:
            yield ledger

    def test_each_line_gives_its_outcome_view_or_error(self, ledger):
        played = run_script(ledger, "add Ada\n\nlog --all\nheal Ada\ndamage Ada 2 l\nstatus", keep_going=True)
        added, log, healed, _, status = played.answers
        assert (added.line, added.result.entry, len(log.result)) == (1, 2, 2)
        assert (healed.line, type(healed.error), played.failures) == (4, Refusal, 1)
        assert status.result.characters[0].track == "XX....."
        assert ledger.chronicle().entries == 3

    def test_a_failing_line_raises_its_own_error_and_nothing_is_saved(self, ledger):
        with pytest.raises(Refusal, match=r"^Line 2: There is no character") as raised:
            run_script(ledger, "add Ada\nheal Nobody")
        assert (raised.value.code, raised.value.facts["line"]) == ("unknown_name", 2)
        assert ledger.chronicle().entries == 1


class TestAWhatIf:
    SCRIPT = "undo 5\nset Ada --stamina 4\nadd Cy\nretire Bo\nexport out.jsonl\n"

    @pytest.fixture(autouse=True)
    def wounded(self, table):
        table("add Ada \n add Bo \n add Same \n damage Ada 2 lethal \n heal Ada")

    def test_it_asks_nothing_and_writes_nothing(self, table, tmp_path):
        before = table("verify")["seal"]
        code, lines = answers(table, "-", "--dry-run", input=self.SCRIPT)
        assert (code, lines[0]["voided"], lines[0]["dry_run"]) == (0, [6], True)
        assert table("verify")["seal"] == before
        assert [path.name for path in tmp_path.iterdir()] == ["chronicle.vitae"]

    def test_it_ends_with_everyone_who_would_differ(self, table):
        ada, bo, cy = answers(table, "-", "--dry-run", input=self.SCRIPT)[1][-1]["differences"]
        assert ada["changes"]["track"] == {"before": "X......", "after": "......."}
        assert (bo["name"], bo["leaves"], cy["name"], cy["joins"]) == ("Bo", True, "Cy", True)
        ending = table.text(write(self.SCRIPT) + " --dry-run").partition("differ from now")[2]
        assert "blood 9 -> 10/10" in ending and "has Stamina 4" in ending and "Same" not in ending

    def test_one_that_begins_a_chronicle_leaves_no_ledger(self):
        assert "Ada" in Table("new.vitae").text(write("init New\nadd Ada\n") + " --dry-run").partition("differ")[2]
        assert not Path("new.vitae").exists()
