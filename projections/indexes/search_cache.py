"""The cache for text search: the words that each viewer reads, with a row for each block of entries.

The caller chooses the size of these blocks. Only a search fills the cache, and any row can be missing.
"""

import zlib
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Column, Integer, LargeBinary, Text

from vitae_ledger.projections.tables import Rows, among, search_key, table

search_texts = table(
    "search_texts",
    Column("viewer", Text, primary_key=True),
    Column("block", Integer, primary_key=True),
    Column("text", LargeBinary, nullable=False),
)
search_positions = table(
    "search_positions",
    Column("viewer", Text, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("stamp", Text, nullable=False),
)
TABLES = (search_texts, search_positions)


class CachePosition(NamedTuple):
    """The entry as of which a viewer's cached texts are right, and a hash of all else that they depend on."""

    entry: int = 0
    stamp: str = ""


def position(rows: Rows, viewer: str) -> CachePosition:
    """Return the position of a viewer's cache, or the default position if the viewer has none."""
    columns = search_positions.c
    query = rows.select(search_positions, columns.position, columns.stamp).where(columns.viewer == search_key(viewer))
    return next(
        (CachePosition(*row) for row in rows.all(query) if isinstance(row[0], int) and row[0] > 0), CachePosition()
    )


def texts(rows: Rows, viewer: str, blocks: Collection[int]) -> dict[int, str]:
    """Return a viewer's cached texts for these blocks, by block.

    A damaged row is left out, so that it is made again.
    """
    columns, found = search_texts.c, {}
    query = rows.select(search_texts, columns.block, columns.text).where(columns.viewer == search_key(viewer))
    for block, packed in rows.all(query.where(among(columns.block, blocks))):
        with suppress(zlib.error, UnicodeError):
            heading, _, text = zlib.decompress(packed).decode(errors="surrogatepass").partition("\n")
            if heading == f"{viewer} {block}":
                found[block] = text
    return found


def move(rows: Rows, viewer: str, start: CachePosition, end: CachePosition, outdated: Collection[int]) -> None:
    """Move a viewer's cache from `start` to `end`, and delete its `outdated` blocks, unless it has left `start`."""
    if position(rows, viewer) == start:
        key = search_key(viewer)
        rows.delete(search_texts, search_texts.c.viewer == key, among(search_texts.c.block, outdated))
        rows.insert(
            search_positions, [{"viewer": key, "position": end.entry, "stamp": end.stamp}], on_conflict="replace"
        )


def put(rows: Rows, viewer: str, as_of: CachePosition, block: int, text: str) -> None:
    """Cache a viewer's text for one block, unless another search has moved the cache from the position `as_of`."""
    if position(rows, viewer) == as_of:
        packed = zlib.compress(f"{viewer} {block}\n{text}".encode(errors="surrogatepass"))
        rows.insert(
            search_texts, [{"viewer": search_key(viewer), "block": block, "text": packed}], on_conflict="replace"
        )
