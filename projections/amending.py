"""Which later entries bear on each block of entries, so that reading the past need not load every correction."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Column, ColumnElement, Integer, Select, Text

from vitae_ledger.ledger.format.entries import Entry, Revision
from vitae_ledger.projections.journal import block_of
from vitae_ledger.projections.rows import Rows, Values, among
from vitae_ledger.projections.tables import table

amending = table(
    "amending",
    # "placed" there, "reviews" an entry there, or "revises" an entry or a checkpoint there.
    Column("how", Text, primary_key=True),
    Column("block", Integer, primary_key=True),
    Column("entry", Integer, primary_key=True),
)
_direct, _second = amending.alias(), amending.alias()


def rows_of(entry: Entry, revisions: Iterable[Revision]) -> list[Values]:
    revised = [number for revision in revisions for number in (revision.entry, revision.place[0])]
    reached = {
        "placed": {entry.place[0], entry.number},
        "reviews": entry.reviewed,
        "revises": [*revised, *(entry.correction.milestones if entry.correction else ())],
    }
    return [
        {"how": how, "block": block, "entry": entry.number}
        for how, numbers in reached.items()
        for block in {block_of(number) for number in numbers}
    ]


def blocks_placed_in(rows: Rows, first: ColumnElement[int] | int, last: ColumnElement[int] | int) -> Select[Any]:
    """The blocks whose entries were put back into these blocks."""
    placed = rows.select(amending, block_of(amending.c.entry)).where(amending.c.how == "placed")
    return placed.where(amending.c.block.between(first, last))


def entries(rows: Rows, after: int, until: int) -> list[int]:
    return _bearing_on(rows, _direct.c.block.between(block_of(after + 1), block_of(until)), after)


def entries_for(rows: Rows, numbers: Collection[int]) -> list[int]:
    blocks = {block_of(number) for number in numbers}
    return _bearing_on(rows, among(_direct.c.block, blocks), min(numbers) - 1) if numbers else []


def _bearing_on(rows: Rows, blocks: ColumnElement[bool], after: int) -> list[int]:
    near = rows.select(_direct, _direct.c.entry).where(blocks)
    # Whether a dispute or an approval holds depends on the corrections that reach it in turn.
    reviewers = near.with_only_columns(block_of(_direct.c.entry)).where(_direct.c.how == "reviews")
    of_reviews = rows.select(_second, _second.c.entry).where(_second.c.how == "revises", _second.c.block.in_(reviewers))
    found = rows.values(near.where(_direct.c.how.in_(["placed", "reviews", "revises"])).union(of_reviews))
    return sorted(number for number in found if number > after)
