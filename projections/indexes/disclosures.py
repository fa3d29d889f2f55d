"""The index of the spans of entries that each `reveal` and `hide` covers."""

from sqlalchemy import Boolean, Column, Integer

from vitae_ledger.ledger.rules.reviews import Reveal
from vitae_ledger.projections.indexes.journal import standing
from vitae_ledger.projections.projection import AmendmentMessage, Projection
from vitae_ledger.projections.tables import Rows, table

disclosures = table(
    "disclosures",
    Column("last_entry", Integer, primary_key=True),
    Column("first_entry", Integer, primary_key=True),
    Column("entry", Integer, primary_key=True),
    Column("shown", Boolean, nullable=False),
)


class Disclosures(Projection):
    table = disclosures
    handles = (AmendmentMessage,)

    def handle(self, message: AmendmentMessage) -> None:
        entry, shown = message.entry, isinstance(message.entry.action, Reveal)
        for first, last in set(entry.added.spans):
            self.new.append({"last_entry": last, "first_entry": first, "entry": entry.number, "shown": shown})


def overlapping(rows: Rows, first: int, last: int) -> list[tuple[int, int, int, bool]]:
    """Return the standing reveals and hides that overlap entries `first` to `last`, oldest first.

    Each row has the number of the reveal or hide, its span's first and last entry, and whether it reveals.
    """
    spans = disclosures.c
    query = standing(rows, disclosures, spans.entry, spans.first_entry, spans.last_entry, spans.shown)
    return sorted(rows.all(query.where(spans.last_entry >= first, spans.first_entry <= last)))
