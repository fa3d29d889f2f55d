"""The ledgers that releases made in formats 1 to 3, and what they answered. commands.txt tells each one's story."""

import json
import lzma
from functools import cache
from pathlib import Path

import msgspec

from tests.table import Table

_TESTS = Path(__file__).parent


def _unpacked(name):
    return lzma.decompress((_TESTS / name).read_bytes())


def released_table(path="released.vitae", format=1):
    """A fresh copy of the file, still in its own schema: 0002, 0003 and 0004 for formats 1, 2 and 3."""
    Path(path).write_bytes(_unpacked(f"format-{format}/chronicle.vitae.xz"))
    return Table(Path(path).resolve())


def released_export(path="released.jsonl", format=2):
    """A copy of the export of the ledger in format 2 or 3."""
    Path(path).write_bytes(_unpacked(f"format-{format}/chronicle.jsonl.xz"))
    return Path(path).resolve()


def released_commands(format):
    return (_TESTS / f"format-{format}/commands.txt").read_text(encoding="utf-8")


@cache
def released_answers():
    """Format 1's own JSON answers by command line, such as "status --all --at 250 --as-seen" or "log --all"."""
    return json.loads(_unpacked("format-1/answers.json.xz"))


@cache
def released_views(format):
    """What a release answered, by viewer ("storyteller", "table" or a seat) and whole command line.

    Format 1 had no seats, so the release of format 2 answered for it, after seating Ana, Ben and Dana in that order.
    Each answer is left as JSON, since so many objects would slow the garbage collector for every later test.
    """
    name = "format-2/answers-for-format-1" if format == 1 else f"format-{format}/answers"
    return msgspec.json.decode(_unpacked(f"{name}.json.xz"), type=dict[str, dict[str, msgspec.Raw]])


def released_view(format, viewer, line):
    return msgspec.json.decode(released_views(format)[viewer][line])
