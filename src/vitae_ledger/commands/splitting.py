"""Splitting a line into words: strictly for a script (`split_line`), and forgivingly for a prompt (`split_typed`)."""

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
# A line with none of these characters can be split at white space.
_SPECIAL = re.compile("['\"\\\\#\u2018\u201c\u201e]")
_OPTION = re.compile(r"--[a-z]|-[yh]$", re.IGNORECASE)
# The names of the arguments that may be typed at a prompt without quotes.
_FREE_TEXT = ("text", "title")


@cache
def _token_pattern(quotations: str, comments: str) -> re.Pattern[str]:
    """Compile the tokenizer, given the patterns for straight quotes and for comments. Each kind of token is a group."""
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
# The arguments of `_token_pattern` for a script (strict) and for a prompt (forgiving).
# The patterns are compiled on first use, since most commands split no line.
_STRICT = (
    # A shell would join D'Arcy and a later O'Neil into one word.
    rf"(?P<apostrophe>(?<=\w)'(?=\w))|'(?P<single>[^']*)'|{_DOUBLE}",
    # `undo #3` names an entry.
    r"|(?P<comment>(?<!\S)#(?!\d).*)",
)
# A quotation mark that follows a letter or digit is part of its word, as in Tooth's and 5'11".
# The group is atomic, since Debian 12's Python 3.11.2 matches a possessive repeat around a lookbehind wrongly.
_FORGIVING = (rf"""(?P<mark>(?<=\w)['"])|'(?P<single>(?>(?:[^']|(?<=\w)'(?=\w))*))'(?!\w)|{_DOUBLE}""", "")


class _Word(Struct):
    """One word of a line. Its `text` has the quotes and escapes removed."""

    text: str
    # The word's span in the line, quotes included.
    start: int
    end: int
    # What is wrong with the word's quoting, if anything. The error is deferred, since free text may hold any quotes.
    error: str = ""

    def checked(self) -> str:
        """Return the word's text, or raise `BadInput` if its quoting is wrong."""
        if self.error:
            raise BadInput(self.error, "bad_quoting")
        return self.text

    def as_typed(self, line: str) -> str:
        return line[self.start : self.end]


def _words(line: str, *, forgiving: bool = False) -> Iterator[_Word]:
    """Yield the words of a line, or none if the whole line is a comment.

    With `forgiving`, a quote inside a word is ordinary text, and so is any later #.
    """
    if len(line) > MAX_LINE:
        raise BadInput(f"The line has {len(line):,} characters, and the limit is {MAX_LINE:,}.", "past_limit")
    if line.lstrip().startswith("#"):
        return
    word = None
    for token in _token_pattern(*(_FORGIVING if forgiving else _STRICT)).finditer(line):
        kind = token.lastgroup or ""
        if kind in ("space", "comment"):
            if word:
                yield word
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
    if word:
        yield word


def _is_program_name(first: str, count: int) -> bool:
    """Whether the `first` of a line's `count` words is a needless `vitae` before the command."""
    return count > 1 and first.lower() == "vitae"


def split_line(line: str) -> list[str]:
    """Split one line of a script into words, honoring quotes and # comments. A backslash escapes only a quote."""
    simple = len(line) <= MAX_LINE and not _SPECIAL.search(line)
    words = line.split() if simple else [word.checked() for word in _words(line)]
    return words[1:] if words and _is_program_name(words[0], len(words)) else words


def _free_text_position(command: LineCommand) -> int | None:
    """Return the index of the command's argument that needs no quotes, or None if there is no such argument.

    A command that takes a character has none, since the name could be any number of words.
    """
    arguments = [field for field in command.fields if field.positional]
    if arguments and arguments[-1].name in _FREE_TEXT and all(field.kind != "character" for field in arguments):
        return len(arguments) - 1
    return None


def _take_text(line: str, words: deque[_Word], *, to_the_end: bool) -> str:
    """Pop the words up to the next option, or `to_the_end`, and return them as one argument.

    A single word loses its quotes. Several words are returned exactly as they were typed.
    """
    first = last = words.popleft()
    quoted = not first.error and line[first.start] != first.text[:1]
    before_a_comment = quoted and words and words[0].as_typed(line) == "#"
    if not before_a_comment:
        while words and (to_the_end or not _OPTION.match(words[0].as_typed(line))):
            last = words.popleft()
    return first.text if last is first else line[first.start : last.end]


def split_typed(line: str) -> list[str]:
    """Split a line that was typed at a prompt into words, with the arguments and the options grouped.

    Unlike in `split_line`, a note, a dispute or a title needs no quotes, an apostrophe inside a word is not a quote,
    and after the line's start only a # on its own begins a comment.
    """
    line = line.strip()
    words = deque(_words(line, forgiving=True))
    if words and _is_program_name(words[0].text, len(words)):
        words.popleft()
    # The command's name is the first argument.
    arguments: list[str] = []
    options: list[str] = []
    fields, free_text, options_ended = GLOBAL_FIELDS, None, False
    while words:
        typed = words[0].as_typed(line)
        if typed == "--" and not options_ended:
            words.popleft()
            options_ended = True
        elif _OPTION.match(typed) and not options_ended:
            options.append(words.popleft().checked())
            # An option that is not a flag takes the next word as its value.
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
    # `--` keeps click from parsing text that starts with a dash as an option.
    if any(argument.startswith("-") for argument in arguments[1:]) and (options_ended or free_text is not None):
        return [arguments[0], *options, "--", *arguments[1:]]
    return [*arguments, *options]
