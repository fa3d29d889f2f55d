"""Searching the log for words, in the text that each viewer reads."""

from collections.abc import Iterator

from vitae_ledger.answers import LogEntry
from vitae_ledger.commands.log_query import Query
from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.names import fold
from vitae_ledger.redacted import View

# Entries to a stored text. The newest, which fill no block yet, are read at each search.
BLOCK = 500
_BLOCKS_A_QUERY = 100


def finds(typed: str, told: LogEntry) -> bool:
    return all(map(_text(told).__contains__, fold(typed).split()))


def _text(told: LogEntry) -> str:
    return fold(" ".join((told.headline, *told.details, told.author, told.requested_by, told.reason, told.note)))


def candidates(view: View, typed: str, numbers: range, newest_first: bool) -> Iterator[list[int]]:
    """Those of `numbers` that hold every word, a block at a time."""
    if not numbers:
        return
    words, stored = set(fold(typed).split()), view.search_texts(BLOCK)
    blocks = range(stored.block_of(numbers[0]), stored.block_of(numbers[-1]) + 1)
    for batch in batched(reversed(blocks) if newest_first else blocks, _BLOCKS_A_QUERY):
        texts = stored.get(batch)
        for block in batch:
            within = range(block * BLOCK + 1, min((block + 1) * BLOCK, view.head) + 1)
            if block not in texts:
                lines = {told.entry: _text(told) for page in view.journal.pages(Query(), within) for told in page}
                texts[block] = "\n".join(lines.get(number, "") for number in within)
                if len(within) == BLOCK:
                    stored.put(block, texts[block])
            if all(word in texts[block] for word in words):
                found = list(enumerate(texts[block].split("\n"), within.start))
                for word in words:
                    found = [(number, line) for number, line in found if word in line]
                if wanted := [number for number, _ in found if number in numbers]:
                    yield wanted
