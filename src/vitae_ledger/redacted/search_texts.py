"""The stored cache of the text that one viewer reads, with a block of entries to each row.

A viewer's rows hold nothing that is hidden from that viewer, so the time of a search gives away no hidden words.
"""

from functools import cache
from hashlib import sha256

from vitae_ledger.projections.indexes import search_cache
from vitae_ledger.projections.indexes.search_cache import CachePosition
from vitae_ledger.projections.tables import Rows
from vitae_ledger.redacted.outdated import outdated
from vitae_ledger.redacted.reader import Reader

# Raise this when the wording of the texts changes, so that the stored texts are made again.
EDITION = 3


class SearchTexts:
    """Reads and writes one viewer's stored search texts, and ignores the blocks that have become stale."""

    def __init__(self, reader: Reader, block_size: int) -> None:
        self._reader, self._size, head = reader, block_size, reader.now.head
        self._viewer = f"seat {reader.seat}" if reader.viewer.role == "player" else reader.viewer.role
        self._stored = stored = reader.loader.query(search_cache.position, self._viewer)
        stale = [range(1, head + 1)]
        if 0 < stored.entry <= head and stored == self._position(stored.entry):
            since = outdated(reader.timeline, stored.entry, for_players=reader.is_restricted)
            stale = [range(stored.entry + 1, head + 2), *since]
        blocks = {(self.block_of(numbers[0]), self.block_of(numbers[-1])) for numbers in stale if numbers}
        self._outdated = {block for first, last in blocks for block in range(first, last + 1)}
        self._writable = stored.entry <= head

    def block_of(self, number: int) -> int:
        return (number - 1) // self._size

    def get(self, blocks: list[int]) -> dict[int, str]:
        """Return the texts of those of the `blocks` that are stored and not stale."""
        wanted = set(blocks) - self._outdated
        return self._reader.loader.query(search_cache.texts, self._viewer, wanted) if wanted else {}

    def put(self, block: int, text: str) -> None:
        """Store a block's text, unless the ledger is not writable or has grown since the search began."""
        reader = self._reader
        # Entries that others have recorded during the search may have come into the text.
        if not self._writable or reader.timeline.head != reader.now.head:
            return
        now = self._position(reader.now.head)

        def write(rows: Rows) -> None:
            if self._stored != now:
                search_cache.move(rows, self._viewer, self._stored, now, self._outdated)
            search_cache.put(rows, self._viewer, now, block, text)

        self._writable = reader.loader.write_cache(write)

    def _position(self, number: int) -> CachePosition:
        """Return the cache's position at entry `number`, with a digest of all else that the texts depend on.

        Another release may word entries differently, and a name that is seated anew is another player.
        """
        person = self._reader.viewer.person if self._reader.is_restricted else None
        depends_on = (
            _release(),
            EDITION,
            self._size,
            self._reader.timeline.entry(number).nonce,
            person and (person.name, person.since),
        )
        return CachePosition(number, sha256(ascii(depends_on).encode()).hexdigest())


@cache
def _release() -> str:
    from importlib.metadata import version

    return version("vitae-ledger")
