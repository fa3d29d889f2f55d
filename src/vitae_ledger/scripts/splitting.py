"""Splitting a line into words."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from vitae_ledger.ledger.errors import BadInput

MAX_LINE = 100_000
_APOSTROPHES = "Put a name with an apostrophe in double quotes."
_SPECIAL = re.compile("['\"\\\\#\u2018\u201c\u201e]")


@cache
def _pieces(quotations: str, comments: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<space>\s+){comments}"
        r"""|\\(?P<escaped>['"])"""
        rf"|{quotations}"
        r"|[\u201c\u201e](?P<curly>[^\u201c-\u201e]*)[\u201c\u201d]"  # A word processor's quotes.
        r"|(?<!\S)\u2018(?P<curly_single>[^\u2018]*?)\u2019(?!\S)"
        r"""|(?P<unclosed>['"])"""
        r"""|(?P<plain>[^\s\\'"\u201c\u201e]+|.)"""
    )


_DOUBLE = r'"(?P<double>(?:\\"|[^"])*+)"'
# These are compiled on first use, since most commands split no line.
_STRICT = (
    # A shell would join D'Arcy and a later O'Neil into one word.
    rf"(?P<apostrophe>(?<=\w)'(?=\w))|'(?P<single>[^']*)'|{_DOUBLE}",
    # `undo #3` names an entry.
    r"|(?P<comment>(?<!\S)#(?!\d).*)",
)
# A mark that follows a letter or figure is part of its word, as in Tooth's and 5'11".
# The group is atomic, since Debian 12's Python 3.11.2 matches a possessive repeat around a lookbehind wrongly.
_FORGIVING = (rf"""(?P<mark>(?<=\w)['"])|'(?P<single>(?>(?:[^']|(?<=\w)'(?=\w))*))'(?!\w)|{_DOUBLE}""", "")


class Word(Struct):
    text: str
    # Where it stands in the line, quotes included.
    start: int
    end: int
    # Why it cannot be read for certain, if it cannot.
    fault: str = ""

    def checked(self) -> str:
        if self.fault:
            raise BadInput(self.fault, "bad_quoting")
        return self.text


def words_of(line: str, *, forgiving: bool = False) -> Iterator[Word]:
    if len(line) > MAX_LINE:
        raise BadInput(f"The line has {len(line):,} characters, and the limit is {MAX_LINE:,}.", "past_limit")
    if line.lstrip().startswith("#"):
        return
    word = None
    for piece in _pieces(*(_FORGIVING if forgiving else _STRICT)).finditer(line):
        kind = piece.lastgroup or ""
        if kind in ("space", "comment"):
            yield from [word] if word else ()
            word = None
            continue
        word = word or Word("", piece.start(), 0)
        word.text += piece[kind].replace('\\"', '"') if kind == "double" else piece[kind]
        word.end = piece.end()
        if kind == "apostrophe":
            word.fault = f"An apostrophe opens a quotation here. {_APOSTROPHES}"
        elif kind == "unclosed":
            word.fault = word.fault or f"No closing quotation. {_APOSTROPHES}"
        elif piece[0] == "\\" and word.end == len(line):
            word.fault = "The line ends in a backslash. A command must fit on one line."
    yield from [word] if word else ()


def names_the_program(first: str, count: int) -> bool:
    """Whether a line of `count` words starts with a `vitae` that can be dropped."""
    return count > 1 and first.lower() == "vitae"


def split_line(line: str) -> list[str]:
    """The words of one line of a script, with quotes and # comments. A backslash escapes only a quote."""
    simple = len(line) <= MAX_LINE and not _SPECIAL.search(line)
    words = line.split() if simple else [word.checked() for word in words_of(line)]
    return words[1:] if words and names_the_program(words[0], len(words)) else words
