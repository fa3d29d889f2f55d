"""Searching the log for words and phrases, in the text as the viewer reads it."""

import re
import string
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from vitae_ledger.answers import LogEntry
from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.names import fold
from vitae_ledger.redacted import Query, View
from vitae_ledger.wording.dates import spelled_out

# How many entries make one stored text. The newest, which do not fill a block yet, are read at each search.
BLOCK = 500
_BLOCKS_A_QUERY = 100
# Separates the lines of one entry. No phrase matches across it.
_BREAK = "\0"
_DOUBLE, _SINGLE = '"\u201c-\u201f\u00ab\u00bb', "'\u2018\u201a"
# A mark inside a word, as in D'Arcy or 5'11", neither opens nor closes a quotation.
_QUOTATION = re.compile(
    rf"(?<!\w)[{_DOUBLE}]([^{_DOUBLE}]*)[{_DOUBLE}]|(?<!\w)[{_SINGLE}]([^{_DOUBLE}]*?)[{_SINGLE}](?!\w)"
)
_BETWEEN_WORDS = re.compile(r"[\s\0]|[,;](?!\d)")
# From Thai on in Unicode, scripts may leave no space between words.
_FIRST_UNSPACED = "\u0e00"


class _SearchTerms(NamedTuple):
    """The words of a search, each of which may match part of a longer word, and a pattern for each quoted phrase."""

    words: frozenset[str]
    phrases: tuple[re.Pattern[str], ...]

    def is_in(self, text: str) -> bool:
        return all(word in text for word in self.words) and all(phrase.search(text) for phrase in self.phrases)


@lru_cache(maxsize=8)
def _parse_search(typed: str) -> _SearchTerms:
    """Parse a typed search into words and quoted phrases. Punctuation counts only if nothing else was typed."""
    text = fold(typed)
    quoted = [words for found in _QUOTATION.finditer(text) if (words := _words(found[1] or found[2] or ""))]
    outside = _words(_QUOTATION.sub(" ", text))
    return _SearchTerms(frozenset(outside).union(*quoted) or frozenset(text.split()), tuple(map(_phrase, quoted)))


def _words(text: str) -> list[str]:
    """Split text into words, without the punctuation around each. An entry's number keeps its #."""
    marks = "".join(mark for mark in set(text) if mark in string.punctuation or unicodedata.category(mark)[0] == "P")
    pieces = ((piece, piece.strip(marks)) for piece in _BETWEEN_WORDS.split(text))
    return [f"#{word}" if word.isdecimal() and f"#{word}" in piece else word for piece, word in pieces if word]


def _phrase(words: list[str]) -> re.Pattern[str]:
    """Return a pattern for these whole words in this order, with only spaces and punctuation between them."""
    first, *rest = map(re.escape, words)
    # The look-behind follows the first word, since a pattern that starts with plain text is matched much faster.
    start = rf"(?<!\w{first})" if words[0][0] < _FIRST_UNSPACED else ""
    end = r"(?!\w)" if words[-1][-1] < _FIRST_UNSPACED else ""
    return re.compile(rf"[^\w\n{_BREAK}]+".join([first + start, *rest]) + end)


def finds(typed: str, logged: LogEntry) -> bool:
    """Whether a typed search matches a log entry."""
    return _parse_search(typed).is_in(_text(logged))


def _text(logged: LogEntry) -> str:
    """Return an entry's searchable text, folded, with its dates both as the terminal and as the page write them.

    Stored copies of this text are trusted until `search_texts.EDITION` is raised.
    """
    lines = [one.text for one in logged.sentences]
    lines += [spelled_out(one.text, one.dates) for one in logged.sentences if one.dates]
    asides = logged.note and f"Note: {logged.note}", logged.reason and f"Reason: {logged.reason}"
    return fold(_BREAK.join(filter(None, (*lines, *asides, logged.author, logged.requested_by))))


def candidates(view: View, typed: str, numbers: range, newest_first: bool) -> Iterator[list[int]]:
    """Yield the entries among `numbers` whose text has every word and phrase, as a list of numbers for each block.

    A full block that is not yet stored is stored on the way.
    """
    if not numbers:
        return
    terms, stored = _parse_search(typed), view.search_texts(BLOCK)
    blocks = range(stored.block_of(numbers[0]), stored.block_of(numbers[-1]) + 1)
    for batch in batched(reversed(blocks) if newest_first else blocks, _BLOCKS_A_QUERY):
        texts = stored.get(batch)
        for block in batch:
            within = range(block * BLOCK + 1, min((block + 1) * BLOCK, view.head) + 1)
            if block not in texts:
                lines = {logged.entry: _text(logged) for page in view.journal.pages(Query(), within) for logged in page}
                texts[block] = "\n".join(lines.get(number, "") for number in within)
                if len(within) == BLOCK:
                    stored.put(block, texts[block])
            if terms.is_in(texts[block]):
                found = list(enumerate(texts[block].split("\n"), within.start))
                for word in terms.words:
                    found = [(number, line) for number, line in found if word in line]
                if wanted := [number for number, line in found if number in numbers and terms.is_in(line)]:
                    yield wanted
