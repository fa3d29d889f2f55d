"""Full disks, read-only ledgers, damaged files, other programs' files and odd paths."""

import os
import random
import shutil
import sqlite3
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath

import pytest

from tests.required import needs_posix
from tests.storage.ledgers import contents, older_sample, sample, sample_export, sample_seal, sql
from tests.storage.processes import cap, obey_permissions, restrained
from tests.table import Table
from vitae_ledger.ledger.store.sqlite import file_uri

LEDGER = "chronicle.vitae"
DAMAGED_FILES = int(os.environ.get("VITAE_TEST_DAMAGE", 12))
READS = ("status", "countdown", "awakenings", "log", "show 3", "why lucian", "status --at 3", "replay", "verify")
EVERY_WAY_IN = ("status", "note hello", "init Other", "verify", "rebuild", "export out", "restore sample.jsonl")


@pytest.fixture(autouse=True)
def inputs(own_folder):
    Path("sample.jsonl").write_bytes(sample_export())
    Path("script.txt").write_text(f"note {'x' * 9000}\n" * 30)


def no_room_past(size):
    return partial(cap, "FSIZE", size)


@pytest.mark.parametrize("line", [f"note {'x' * 9000}", "run script.txt", "restore sample.jsonl"], ids=lambda s: s[:4])
def test_on_a_full_disk_nothing_is_recorded_and_the_error_says_why(line):
    Table(LEDGER)("init Other")
    before = contents()
    answer = restrained(no_room_past(len(before[LEDGER])), LEDGER, line)
    assert (answer["exit"], "disk is full" in answer["message"]) == (4, True)
    assert contents() == before


@pytest.mark.parametrize("line", ["init Test", "demo", "restore sample.jsonl"])
def test_on_a_full_disk_no_half_made_ledger_is_left(line):
    before = contents()
    answer = restrained(no_room_past(20_000), LEDGER, line)
    assert (answer["exit"], "disk is full" in answer["message"]) == (4, True)
    assert contents() == before


def test_on_a_full_disk_reading_goes_on_though_the_projections_cannot_be_saved(table):
    table.text("run script.txt")
    table("add Lucian --count 900")
    before = contents()
    answer = restrained(no_room_past(len(before[LEDGER])), LEDGER, "status lucian7")
    assert answer["characters"][0]["name"] == "Lucian7"
    assert contents() == before


def test_on_a_full_disk_an_earlier_export_is_kept():
    sample(LEDGER)("note newer")
    before = contents()
    answer = restrained(no_room_past(20_000), LEDGER, "export sample.jsonl")
    assert (answer["exit"], "sample.jsonl cannot be written" in answer["message"]) == (4, True)
    assert contents() == before


@pytest.mark.parametrize("room", [0.5, 1], ids=["for its backup", "for its new tables"])
def test_an_older_ledger_is_read_but_not_migrated_when_there_is_no_room(room):
    older_sample(LEDGER)
    before = contents()
    full = no_room_past(int(len(before[LEDGER]) * room))
    assert restrained(full, LEDGER, "status")["ok"]
    assert "disk is full" in restrained(full, LEDGER, "note hello")["message"]
    assert contents() == before


@contextmanager
def read_only(*paths):
    modes = {Path(path): Path(path).stat().st_mode for path in paths}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def lagging_sample(location):
    sample(location)("note unprojected")


@pytest.mark.slow
@pytest.mark.parametrize("make", [lagging_sample, older_sample])
@pytest.mark.parametrize("paths", [[LEDGER], ["."], [LEDGER, "."]], ids=["file", "folder", "both"])
def test_a_read_only_ledger_is_read_and_left_as_it_is(paths, make):
    make(LEDGER)
    before = contents()
    with read_only(*paths):
        for line in READS if len(paths) > 1 else ("status", "verify"):
            assert restrained(obey_permissions, LEDGER, line)["ok"], line
        for line in ("note hello", "rebuild"):
            answer = restrained(obey_permissions, LEDGER, line)
            assert (answer["exit"], "read-only" in answer["message"]) == (4, True), answer
    assert contents() == before
    Table(LEDGER)("note afterwards")


def test_a_ledger_that_may_not_be_read_or_made_says_so(table):
    Path(LEDGER).chmod(0)
    assert "permissions" in restrained(obey_permissions, LEDGER, "status")["message"]
    with read_only("."):
        answer = restrained(obey_permissions, "new.vitae", "init Test")
    assert (answer["exit"], "Permission denied" in answer["message"]) == (4, True)


def test_a_read_only_export_is_not_written_over():
    sample(LEDGER)("note newer")
    with read_only("sample.jsonl"):
        assert "read-only" in restrained(obey_permissions, LEDGER, "export sample.jsonl")["message"]
    assert Path("sample.jsonl").read_bytes() == sample_export()


def strangers_database(path):
    sql(path, "CREATE TABLE bookmarks (url)")


def strangers_database_with_a_log_to_play_back(path):
    with closing(sqlite3.connect("open.db", isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE bookmarks (url)")
        for suffix in ("", "-wal"):
            shutil.copy(f"open.db{suffix}", f"{path}{suffix}")


def text_file(path):
    Path(path).write_text("Lucian owes Marguerite a boon.\n" * 100)


def one_byte(path):
    Path(path).write_text("\n")


@pytest.mark.parametrize("make", [strangers_database, strangers_database_with_a_log_to_play_back, text_file, one_byte])
def test_a_file_that_is_no_ledger_is_left_untouched(make):
    make(LEDGER)
    before = contents()
    for line in EVERY_WAY_IN:
        assert "not a Vitae ledger" in Table(LEDGER).fails(line, "storage")
    assert contents() == before


@pytest.mark.parametrize("make", ["mkdir", "mkfifo"])
def test_a_folder_or_a_pipe_is_no_ledger(make):
    if make == "mkfifo":
        needs_posix("A pipe has no place in a folder there")
    getattr(os, make)(LEDGER)
    for line in EVERY_WAY_IN:
        assert "not a file" in Table(LEDGER).fails(line, "storage")


def test_only_init_and_restore_create_a_ledger():
    before = contents()
    for line in ("status", "note hello", "verify", "rebuild", "export out", "run script.txt"):
        assert "vitae init" in Table(LEDGER).fails(line, "storage")
    Table(LEDGER)("init Test --dry-run")
    assert contents() == before


@pytest.mark.parametrize("name", ["a#b", "a?mode=ro", "100%", "%41", "my chronicle", ":memory:", "file:x", "-é夜'\""])
def test_an_odd_name_is_just_a_name(name):
    if set(name) & set('?:"'):
        needs_posix("It allows no such name")
    Path(name).mkdir()
    table = Table.begun(f"{name}/{name}")
    table("add Lucian\nstatus\nrebuild\nverify")
    assert list(contents(name)) == [name]
    assert sorted(contents()) == ["sample.jsonl", "script.txt"]


@pytest.mark.parametrize(
    ("path", "cause"), [("nowhere/x", "no folder"), ("script.txt/x", "no folder"), ("x" * 300, "long")]
)
def test_a_path_that_cannot_be_made_says_why(path, cause):
    if cause == "long":
        needs_posix("It words this otherwise")
    before = contents()
    assert cause in Table(path).fails("init Test", "storage")
    assert contents() == before


def test_a_windows_path_becomes_a_uri_with_no_host():
    assert file_uri(PureWindowsPath(r"\\server\share\a#b")) == "file:////server/share/a%23b"
    assert file_uri(PureWindowsPath(r"C:\My games\Zoë")) == "file:///C:/My%20games/Zo%C3%AB"


def test_a_link_to_a_ledger_is_that_ledger():
    needs_posix("A link takes special rights there")
    Path("link").symlink_to(LEDGER)
    Table.begun("link")("note hello")
    assert Table(LEDGER)("verify")["entries"] == 2


def test_a_file_cut_off_past_its_entries_can_be_read_and_exported_but_not_added_to():
    table = sample(LEDGER)
    os.truncate(LEDGER, Path(LEDGER).stat().st_size - 4096)
    before = contents()
    assert table.character("lucian")["track"] == "......."
    for line in ("note hello", "verify", "rebuild"):
        assert "cut off" in table.fails(line, "storage")
    assert contents() == before
    table("export saved.jsonl")
    assert Table("new.vitae")("restore saved.jsonl")["seal"] == sample_seal()


@pytest.mark.parametrize("size", [20, 100, 4096, 30_000, 100_001])
def test_a_file_cut_off_in_its_entries_says_so(size):
    sample(LEDGER)
    os.truncate(LEDGER, size)
    before = contents()
    for line in EVERY_WAY_IN:
        assert "damaged" in Table(LEDGER).fails(line, "storage"), line
    assert contents() == before


@pytest.mark.slow
def test_random_damage_never_ends_in_a_traceback_or_a_wrong_export():
    sample(LEDGER)
    sound, dice = Path(LEDGER).read_bytes(), random.Random(1)
    for _ in range(DAMAGED_FILES):
        damaged, length = bytearray(sound), dice.choice([1, 1, 8, 512])
        for _ in range(dice.choice([1, 20])):
            # The first bytes of a page hold its structure, and the last its rows.
            start = dice.randrange(0, len(sound), 4096) + dice.choice([dice.randrange(40), dice.randrange(4096)])
            damaged[start : start + length] = dice.choice([bytes(length), dice.randbytes(length)])
        Path(LEDGER).write_bytes(damaged)
        table = Table(LEDGER)
        if table.answer("export out.jsonl --yes")["ok"]:
            entries = Path("out.jsonl").read_bytes().splitlines()[1:]
            assert entries == sample_export().splitlines()[1 : len(entries) + 1]
        for line in (*READS, "rebuild", "damage lucian 1 lethal", "undo 3 --yes"):
            assert table.answer(line)["exit"] in (0, 1, 4)
