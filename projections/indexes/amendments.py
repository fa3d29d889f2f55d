"""The index of which later entries amend each block of entries, so that a read need not load every correction.

A block is the entries from one milestone to the next.
"""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Column, ColumnElement, Integer, Select, Text

from vitae_ledger.ledger.format.entries import AMENDING
from vitae_ledger.projections.indexes.journal import block_of
from vitae_ledger.projections.projection import AmendmentMessage, Projection
from vitae_ledger.projections.tables import Rows, among, table

amendments = table(
    "amendments",
    # How the amending entry bears on the block: it is "placed" there, "reviews" an entry there, or "revises" an entry
    # or a checkpoint there.
    Column("how", Text, primary_key=True),
    Column("block", Integer, primary_key=True),
    Column("entry", Integer, primary_key=True),
)
_direct, _second = amendments.alias(), amendments.alias()


class AmendmentIndex(Projection):
    table = amendments
    handles = (AmendmentMessage,)

    def handle(self, message: AmendmentMessage) -> None:
        entry = message.entry
        if entry.topic != AMENDING:
            return
        revised = [number for revision in message.revisions for number in (revision.entry, revision.place[0])]
        reached: dict[str, Iterable[int]] = {
            "placed": (entry.place[0], entry.number),
            "reviews": (*entry.reviewed, *entry.settles),
            "revises": [*revised, *(entry.correction.milestones if entry.correction else ())],
        }
        for how, numbers in reached.items():
            self.new += [{"how": how, "block": block, "entry": entry.number} for block in set(map(block_of, numbers))]


def blocks_placed_in(rows: Rows, first: ColumnElement[int] | int, last: ColumnElement[int] | int) -> Select[Any]:
    """Return a query for the block of recording of each amending entry that is placed in blocks `first` to `last`."""
    placed = rows.select(amendments, block_of(amendments.c.entry)).where(amendments.c.how == "placed")
    return placed.where(amendments.c.block.between(first, last))


def entries(rows: Rows, numbers: Collection[int]) -> list[int]:
    """Return the numbers of the amending entries that bear on these entries or their reviews, and perhaps of others."""
    if not numbers:
        return []
    near = rows.select(_direct, _direct.c.entry).where(among(_direct.c.block, set(map(block_of, numbers))))
    # Whether a dispute or an approval holds depends on the corrections that reach it in turn.
    reviewers = near.with_only_columns(block_of(_direct.c.entry)).where(_direct.c.how == "reviews")
    of_reviews = rows.select(_second, _second.c.entry).where(_second.c.how == "revises", _second.c.block.in_(reviewers))
    found = rows.values(near.where(_direct.c.how.in_(["placed", "reviews", "revises"])).union(of_reviews))
    first = min(numbers)
    return sorted(number for number in found if number >= first)
