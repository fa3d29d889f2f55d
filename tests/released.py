"""The ledgers that releases made in formats 1 and 2, and what they answered. commands.txt tells each one's story."""

import json
import lzma
from functools import cache
from pathlib import Path

from tests.table import Table

_TESTS = Path(__file__).parent


def _unpacked(name):
    return lzma.decompress((_TESTS / name).read_bytes())


def released_table(path="released.vitae", format=1):
    """A fresh copy of the file, still in its own schema: 0002 for format 1, and 0003 for format 2."""
    Path(path).write_bytes(_unpacked(f"format-{format}/chronicle.vitae.xz"))
    return Table(Path(path).resolve())


def released_export(path="released.jsonl"):
    """A copy of the export of the ledger in format 2."""
    Path(path).write_bytes(_unpacked("format-2/chronicle.jsonl.xz"))
    return Path(path).resolve()


def released_commands(format):
    return (_TESTS / f"format-{format}/commands.txt").read_text(encoding="utf-8")


@cache
def released_answers():
    """Format 1's own JSON answers by command line, such as "status --all --at 250 --as-seen" or "log --all"."""
    return json.loads(_unpacked("format-1/answers.json.xz"))


@cache
def released_views(format):
    """What the release of format 2 answered, by viewer ("storyteller", "table" or a seat) and whole command line.

    Format 1 had no seats, so Ana, Ben and Dana were first seated in its ledger, in that order.
    """
    return json.loads(_unpacked("format-2/answers.json.xz" if format == 2 else "format-2/answers-for-format-1.json.xz"))
