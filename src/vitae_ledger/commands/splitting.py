"""x"""

import re
from collections import deque
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from vitae_ledger.commands.definition import LineCommand
from vitae_ledger.commands.parsing import GLOBAL_FIELDS, command_name
from vitae_ledger.commands.registry import COMMANDS
from vitae_ledger.ledger.errors import BadInput

MAX_LINE = 100_000
_APOSTROPHES = "Put a name with an apostrophe in double quotes."
_SPECIAL = re.compile("['\"\\\\#\u2018\u201c\u201e]")
_OPTION = re.compile(r"--[a-z]|-[yh]$", re.IGNORECASE)
_FREE_TEXT = ("text", "title")


@cache
def _token_pattern(quotations: str, comments: str) -> re.Pattern[str]:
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


class _Word(Struct):
    text: str
    # Where it stands in the line, quotes included.
    start: int
    end: int
    # Why it cannot be read for certain, if it cannot.
    error: str = ""

    def checked(self) -> str:
        if self.error:
            raise BadInput(self.error, "bad_quoting")
        return self.text


def _words(line: str, *, forgiving: bool = False) -> Iterator[_Word]:
    if len(line) > MAX_LINE:
        raise BadInput(f"The line has {len(line):,} characters, and the limit is {MAX_LINE:,}.", "past_limit")
    if line.lstrip().startswith("#"):
        return
    word = None
    for token in _token_pattern(*(_FORGIVING if forgiving else _STRICT)).finditer(line):
        kind = token.lastgroup or ""
        if kind in ("space", "comment"):
            yield from [word] if word else ()
            word = None
            continue
        word = word or _Word("", token.start(), 0)
        word.text += token[kind].replace('\\"', '"') if kind == "double" else token[kind]
        word.end = token.end()
        if kind == "apostrophe":
            word.error = f"An apostrophe opens a quotation here. {_APOSTROPHES}"
        elif kind == "unclosed":
            word.error = word.error or f"No closing quotation. {_APOSTROPHES}"
        elif token[0] == "\\" and word.end == len(line):
            word.error = "The line ends in a backslash. A command must fit on one line."
    yield from [word] if word else ()


def _is_program_name(first: str, count: int) -> bool:
    """Whether a line of `count` words starts with a `vitae` that can be dropped."""
    return count > 1 and first.lower() == "vitae"


def split_line(line: str) -> list[str]:
    """The words of one line of a script, with quotes and # comments. A backslash escapes only a quote."""
    simple = len(line) <= MAX_LINE and not _SPECIAL.search(line)
    words = line.split() if simple else [word.checked() for word in _words(line)]
    return words[1:] if words and _is_program_name(words[0], len(words)) else words


def _free_text_position(command: LineCommand) -> int | None:
    """After a character's name there is none, since the name could be any number of words."""
    arguments = [field for field in command.fields if field.positional]
    if arguments and arguments[-1].name in _FREE_TEXT and all(field.kind != "character" for field in arguments):
        return len(arguments) - 1
    return None


def _take_text(line: str, words: deque[_Word], *, to_the_end: bool) -> str:
    """The words up to the next option, exactly as they were typed."""
    first = last = words.popleft()
    quoted = not first.error and line[first.start] != first.text[:1]
    if not (quoted and words and line[words[0].start : words[0].end] == "#"):
        while words and (to_the_end or not _OPTION.match(line[words[0].start : words[0].end])):
            last = words.popleft()
    return first.text if last is first else line[first.start : last.end]


def split_typed(line: str) -> list[str]:
    """As `split_line`, but an apostrophe is no quote, and only a # on its own starts a comment."""
    line = line.strip()
    words = deque(_words(line, forgiving=True))
    if words and _is_program_name(words[0].text, len(words)):
        words.popleft()
    # The command's name is the first argument.
    arguments: list[str] = []
    options: list[str] = []
    fields, free_text, options_ended = GLOBAL_FIELDS, None, False
    while words:
        typed = line[words[0].start : words[0].end]
        if typed == "--" and not options_ended:
            options_ended = bool(words.popleft())
        elif _OPTION.match(typed) and not options_ended:
            options.append(words.popleft().checked())
            if words and any(typed.lower() == f"--{f.name}" and f.kind not in ("flag", "toggle") for f in fields):
                options.append(words.popleft().checked())
        elif free_text == len(arguments) - 1:
            arguments.append(_take_text(line, words, to_the_end=options_ended))
        elif typed == "#":
            break
        else:
            arguments.append(words.popleft().checked())
            if len(arguments) == 1 and (command := COMMANDS.get(command_name(arguments[0]))):
                fields, free_text = (*GLOBAL_FIELDS, *command.fields), _free_text_position(command)
    if any(argument.startswith("-") for argument in arguments[1:]) and (options_ended or free_text is not None):
        return [arguments[0], *options, "--", *arguments[1:]]
    return [*arguments, *options]
