"""Searching the log for words, with a cache of the text that each viewer reads.

It holds nothing that is hidden from its viewer, so the time of a search says nothing of hidden words.
"""

from collections.abc import Callable, Iterator
from functools import cache
from hashlib import sha256

from vitae_ledger.answers import LogEntry
from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.names import fold
from vitae_ledger.projections.indexes import search_cache
from vitae_ledger.projections.indexes.search_cache import Position
from vitae_ledger.projections.rows import Rows
from vitae_ledger.queries.outdated import outdated_since
from vitae_ledger.queries.reader import Reader
from vitae_ledger.visibility.texts import secret_names

# Entries to a row. The newest, which fill no block yet, are read at each search.
BLOCK = 500
_BLOCKS_A_QUERY = 100


def finds(typed: str, told: LogEntry) -> bool:
    return all(map(_text(told).__contains__, fold(typed).split()))


def _text(told: LogEntry) -> str:
    return fold(" ".join((told.headline, *told.details, told.author, told.requested_by, told.reason, told.note)))


def candidates(
    reader: Reader, typed: str, numbers: range, newest_first: bool, read: Callable[[range], list[LogEntry]]
) -> Iterator[list[int]]:
    """Those of `numbers` that hold every word, a block at a time. `read` tells the entries that the cache lacks."""
    if not numbers:
        return
    words, kept = set(fold(typed).split()), _Cache.opened(reader)
    blocks = range(_block_of(numbers[0]), _block_of(numbers[-1]) + 1)
    for batch in batched(reversed(blocks) if newest_first else blocks, _BLOCKS_A_QUERY):
        texts = kept.texts(batch)
        for block in batch:
            within = range(block * BLOCK + 1, min((block + 1) * BLOCK, reader.now.head) + 1)
            if block not in texts:
                lines = {told.entry: _text(told) for told in read(within)}
                texts[block] = "\n".join(lines.get(number, "") for number in within)
                if len(within) == BLOCK:
                    kept.put(block, texts[block])
            if all(word in texts[block] for word in words):
                found = list(enumerate(texts[block].split("\n"), within.start))
                for word in words:
                    found = [(number, line) for number, line in found if word in line]
                if wanted := [number for number, _ in found if number in numbers]:
                    yield wanted


def _block_of(number: int) -> int:
    return (number - 1) // BLOCK


class _Cache:
    def __init__(self, reader: Reader, viewer: str, stored: Position, outdated: set[int]) -> None:
        self._reader, self._viewer, self._stored, self._outdated = reader, viewer, stored, outdated
        self._writable = stored.entry <= reader.now.head

    @classmethod
    def opened(cls, reader: Reader) -> "_Cache":
        viewer, head = reader.viewer, reader.now.head
        key = f"seat {fold(viewer.seat)}" if viewer.role == "player" else viewer.role
        with reader.source.queries() as queries:
            stored = queries.search_position(key)
        first, revised = 1, set[int]()
        if 0 < stored.entry <= head and stored == _position(reader, stored.entry):
            first, revised = outdated_since(reader.history, viewer, stored.entry, head)
        return cls(reader, key, stored, {*range(_block_of(first), _block_of(head) + 1), *map(_block_of, revised)})

    def texts(self, blocks: list[int]) -> dict[int, str]:
        if not (wanted := set(blocks) - self._outdated):
            return {}
        with self._reader.source.queries() as queries:
            return queries.search_texts(self._viewer, wanted)

    def put(self, block: int, text: str) -> None:
        reader = self._reader
        # Entries that others have recorded during the search may have come into the text.
        if not self._writable or reader.history.head != reader.now.head:
            return
        now = _position(reader, reader.now.head)

        def write(rows: Rows) -> None:
            if self._stored != now:
                search_cache.move(rows, self._viewer, self._stored, now, self._outdated)
            search_cache.put(rows, self._viewer, now, block, text)

        self._writable = reader.source.write_cache(write)


def _position(reader: Reader, number: int) -> Position:
    """Another release may word entries differently, and a player's seat and the sheets bear on every entry."""
    viewer, history = reader.viewer, reader.history
    depends_on: list[object] = [_release(), BLOCK, history.entry(number).nonce]
    if not viewer.sees_everything:
        depends_on += [viewer.seat, viewer.person and viewer.person.since, viewer.group.sheets_closed]
        # In the oldest format, one who has left is hidden while a secret character has their name.
        depends_on += sorted(secret_names(reader.present)) if history.entry(1).unscreened else []
    return Position(number, sha256(ascii(depends_on).encode()).hexdigest())


@cache
def _release() -> str:
    from importlib.metadata import version

    return version("vitae-ledger")
