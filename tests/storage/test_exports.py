"""`export` and `restore`."""

import io
import json
import random
import tracemalloc
from pathlib import Path

import pytest

from tests.storage.ledgers import (
    ENTRIES,
    contents,
    drop_triggers,
    on_postgres,
    overwrite_entry,
    rehashed,
    restored_sample,
    sample,
    sample_export,
    sample_seal,
    sql,
    stored_entry,
)
from tests.table import Table
from vitae_ledger import Ledger, Refusal
from vitae_ledger.ledger.format import export
from vitae_ledger.ledger.format.chain import seal
from vitae_ledger.ledger.format.entries import FORMAT

VIEWS = ("verify", "status --all", "countdown", "awakenings", "log --all")


def test_a_chronicle_goes_between_the_engines_with_the_same_seal_and_the_same_bytes(postgres_url):
    first, server, last = Table("first.vitae"), Table(postgres_url), Table("last.vitae")
    first("demo")
    first(["note", "line\u2028and\nline\r\x85"])
    first("add Thug --count 900")  # An entry too long to be read in one piece.
    first("export one.jsonl")
    server("restore one.jsonl\nexport two.jsonl")
    last("restore two.jsonl")
    for view in VIEWS:
        assert first(view) == server(view) == last(view)
    assert Path("one.jsonl").read_bytes() == Path("two.jsonl").read_bytes() == last.process("export").stdout.encode()


def test_play_goes_on_in_a_restored_chronicle(location):
    restored_sample(location)(f"damage lucian 1 lethal\nundo 3 --yes\nverify --seal {sample_seal()}")


def test_an_export_that_went_through_a_windows_editor_is_restored():
    Path("crlf.jsonl").write_bytes(b"\xef\xbb\xbf" + sample_export().replace(b"\n", b"\r\n") + b"\r\n")
    assert Table("copy.vitae")("restore crlf.jsonl")["seal"] == sample_seal()


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_an_export_with_long_entries_is_restored_as_powershell_saves_it(table, encoding):
    table(["note", "Zoë\u2028\U0001f9db"])
    exported = table("add Zoë --count 900\nexport own.jsonl")
    text = Path("own.jsonl").read_bytes().decode()
    assert max(map(len, text.split("\n"))) > export._USUAL_LINE
    Path("saved.jsonl").write_bytes(f"\ufeff{text}".replace("\n", "\r\n").encode(encoding))
    assert Table("copy.vitae")("restore saved.jsonl")["seal"] == exported["seal"]
    table("export saved.jsonl")


@pytest.mark.parametrize("ending", [b"", b"\n", b"\r\n"])
def test_a_line_is_read_whole_wherever_its_pieces_end(monkeypatch, ending):
    monkeypatch.setattr(export, "_USUAL_LINE", 100)
    for length in range(210):
        line = seal(b'"%b"' % (b"x" * length))
        assert list(export._ExportText(io.BytesIO(line + ending)).lines()) == [line]


def test_an_overlong_line_is_refused_without_being_loaded():
    header, first = sample_export().splitlines(keepends=True)[:2]
    file = io.BytesIO(header + first[:200] + b"x" * 20_000_000 + b"}\n")
    with Ledger("copy.vitae") as ledger:
        tracemalloc.start()
        try:
            with pytest.raises(Refusal, match="#1 is damaged"):
                ledger.restore(file)
            assert tracemalloc.get_traced_memory()[1] < 2_000_000
        finally:
            tracemalloc.stop()


def spoiled_exports():
    whole, dice = sample_export(), random.Random(1)
    header, *entries = lines = whole.splitlines(keepends=True)

    def with_header(**changes):
        return [json.dumps(json.loads(header) | changes, separators=(",", ":")).encode() + b"\n", *entries]

    def with_line(number, line):
        return [*lines[:number], line, *lines[number + 1 :]]

    for end in (20, len(header), len(header) + 9, len(whole) - len(entries[-1]), len(whole) - 2):
        yield f"cut at byte {end}", [whole[:end]]
    for at in dice.sample(range(len(header), len(whole)), 10):
        yield f"cut at byte {at}", [whole[:at]]
        yield f"byte {at} changed", [whole[:at], bytes([whole[at] ^ 1]), whole[at + 1 :]]
    for number in (1, 7, ENTRIES):
        line = lines[number]
        yield f"#{number} edited", with_line(number, line.replace(b'"sam"', b'"eve"'))
        yield f"#{number} re-hashed", with_line(number, rehashed(line.strip(), b'"sam"', b'"eve"') + b"\n")
        yield (
            f"#{number} newer",
            with_line(number, rehashed(line.strip(), b'"format":%d' % FORMAT, b'"format":99') + b"\n"),
        )
        yield f"#{number} removed", with_line(number, b"")
        yield f"#{number} doubled", with_line(number, line * 2)
    yield "swapped", [*lines[:7], lines[8], lines[7], *lines[9:]]
    yield "nested without end", with_line(7, seal(b'{"x":' + b"[" * 200_000) + b"\n")
    yield "no header", entries
    yield "twice over", lines * 2
    yield "something added", [*lines, b"P.S."]
    for change in (
        {"entries": ENTRIES - 1},
        {"entries": ENTRIES + 1},
        {"seal": "0" * 64},
        {"chronicle": "0" * 16},
        {"chronicle": "directory"},
        {"vitae_export": 0},
        {"vitae_export": 99},
        {"extra": 1},
    ):
        yield f"header with {change}", with_header(**change)


def test_a_cut_off_or_edited_export_is_refused_and_writes_nothing(location):
    for fault, pieces in spoiled_exports():
        Path("spoiled.jsonl").write_bytes(b"".join(pieces))
        assert Table(location).answer("restore spoiled.jsonl")["exit"] == 1, fault
    assert list(contents()) == ["spoiled.jsonl"]
    assert not on_postgres(location) or sql(location, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'") == []


@pytest.mark.parametrize("content", [b"", b"\n", b"add Lucian\n", b"\xff\xfe\0", b'{"x":' + b"[" * 5000], ids=range(5))
def test_a_file_that_is_no_export_is_not_understood(content):
    Path("other").write_bytes(content)
    assert "not a Vitae export" in Table("copy.vitae").fails("restore other", "usage")
    assert list(contents()) == ["other"]


def test_an_export_that_changes_after_it_was_checked_writes_nothing(location):
    file = io.BytesIO(sample_export())

    def cut_off_while_restoring(label, done, total):
        if label == "Restoring":
            file.truncate(len(sample_export()) - 100)

    with Ledger(location, progress=cut_off_while_restoring) as ledger:
        with pytest.raises(Refusal, match="cut off"):
            ledger.restore(file)
        assert ledger.titles == []
    assert contents() == {}


def test_a_ledger_that_holds_the_chronicle_or_its_title_refuses_it(any_table):
    Path("namesake.jsonl").write_bytes(sample_export())
    before = any_table("export own.jsonl")
    for file in ("own.jsonl", "namesake.jsonl"):
        assert "already holds" in any_table.fails(f"restore {file}")
    assert any_table("verify")["seal"] == before["seal"]


def test_an_export_replaces_an_earlier_one_of_its_own_unasked(any_table):
    any_table("export backup.jsonl\nnote newer")
    Path("backup.jsonl").chmod(0o600)
    mode = Path("backup.jsonl").stat().st_mode
    any_table("export backup.jsonl")
    assert len(Path("backup.jsonl").read_bytes().splitlines()) == 3
    assert Path("backup.jsonl").stat().st_mode == mode


def test_an_export_replaces_nothing_else_without_consent(table):
    table("export earlier.jsonl")
    fork = Table("fork.vitae")
    fork("restore earlier.jsonl\nnote theirs\nexport fork.jsonl\nnote more\nexport longer.jsonl")
    table("note ours")
    Path("notes.txt").write_text("Lucian owes a boon.")
    Path("another.jsonl").write_bytes(sample_export())
    Path("joined.jsonl").write_bytes(Path("earlier.jsonl").read_bytes() + sample_export())
    before = contents()
    for file in ("notes.txt", "another.jsonl", "joined.jsonl", "fork.jsonl", "longer.jsonl"):
        assert "--yes" in table.fails(f"export {file}", "confirm")
    for file in ("chronicle.vitae", "fork.vitae", "chronicle.vitae-journal"):
        assert "never written over" in table.fails(f"export {file} --yes")
    table.fails("export .", "usage")
    table.fails("export nowhere/out.jsonl", "storage")
    assert contents() == before
    table("export notes.txt --yes")


def test_a_ledger_whose_chain_is_broken_does_not_replace_its_good_export():
    table = sample("chronicle.vitae")
    table("export backup.jsonl")
    drop_triggers(table.location)
    overwrite_entry(table.location, 7, rehashed(stored_entry(table.location, 7), b'"sam"', b'"eve"'))
    before = contents()
    assert "Entry #7 " in table.fails("export backup.jsonl --yes", "storage")
    assert contents() == before


def test_a_script_cannot_export_over_the_ledger_that_it_is_about_to_create():
    Path("script.txt").write_text("init Test\nexport chronicle.vitae\n")
    assert "never written over" in Table("chronicle.vitae").fails("run script.txt")


def test_a_scripts_export_is_its_last_and_appears_only_if_the_script_is_saved(table):
    script = "export out.jsonl\nnote one\nexport out.jsonl\n"
    Path("script.txt").write_text(script + "heal nobody\n")
    table.fails("run script.txt")
    assert sorted(contents()) == ["chronicle.vitae", "script.txt"]
    Path("script.txt").write_text(script)
    table.text("run script.txt")
    assert Table("copy.vitae")("restore out.jsonl")["seal"] == table("verify")["seal"]
