"""The index of disputes and requests, the entries that settle them, and which disputes are still open."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Boolean, Column, ColumnElement, Index, Integer, Select, Text, and_, case, true

from vitae_ledger.ledger.rules.reviews import Decline, Dispute, Overturn, Undo
from vitae_ledger.ledger.timeline.amendments import IN_FORCE
from vitae_ledger.projections.indexes.journal import of_entry, person_key, stands
from vitae_ledger.projections.projection import AmendmentMessage, Projection
from vitae_ledger.projections.tables import Rows, among, table

reviews = table(
    "reviews",
    Column("entry", Integer, primary_key=True),
    # "dispute", and the "ruling" that upholds, overrules or overturns; "request", and its "approval" or "decline".
    Column("kind", Text, primary_key=True),
    # The entry under review. A request is its own.
    Column("target", Integer, nullable=False),
    # The seat that disputes or asks, as a `person_key`.
    Column("seat", Text, nullable=False),
    Column("unsettled", Boolean, nullable=False),
    Index("reviews_by_target", "chronicle", "target"),
    Index("reviews_by_seat", "chronicle", "seat", "kind"),
    Index("reviews_unsettled", "chronicle", "unsettled", "kind"),
)
_other = reviews.alias()
_ASKING = ("dispute", "request")


class Reviews(Projection):
    table = reviews
    handles = (AmendmentMessage,)

    def __init__(self) -> None:
        super().__init__()
        self._touched: set[int] = set()

    def handle(self, message: AmendmentMessage) -> None:
        entry, action, target = message.entry, message.entry.action, message.entry.reviews
        self._touched.update(revision.entry for revision in message.revisions)
        if entry.request:
            kind, target, seat = "request", entry.number, entry.seat
        elif entry.approves:
            kind, seat = "approval", entry.requested_by
        elif target is None or (isinstance(action, Undo) and not isinstance(action, Overturn)):
            return
        elif isinstance(action, Dispute):
            kind, seat = "dispute", entry.seat
        else:
            kind, seat = "decline" if isinstance(action, Decline) else "ruling", ""
        self.new.append(
            {"entry": entry.number, "kind": kind, "target": target, "seat": person_key(seat), "unsettled": False}
        )
        self._touched.add(entry.number)

    def write(self, rows: Rows) -> None:
        rows.insert(reviews, self.new)
        if self._touched:
            reviewed = rows.select(_other, _other.c.target).where(among(_other.c.entry, self._touched))
            revised = rows.select(_other, _other.c.target).where(among(_other.c.target, self._touched))
            affected = reviews.c.target.in_(reviewed.union(revised))
            rows.update(reviews, affected, unsettled=_unsettled(rows))


def _unsettled(rows: Rows) -> ColumnElement[bool]:
    """Return SQL for whether a row of `reviews` is a standing dispute, of an entry in force, with no later ruling."""
    answers = rows.select(_other, _other.c.entry).where(_other.c.target == reviews.c.target).correlate(reviews)
    ruled = answers.where(_other.c.kind == "ruling", _other.c.entry > reviews.c.entry, stands(_other))
    in_force = of_entry("status", reviews, "target").in_(IN_FORCE)
    return case((reviews.c.kind == "dispute", and_(stands(reviews), in_force, ~ruled.exists())), else_=False)


def disputed(rows: Rows) -> Select[Any]:
    """Return a query for the numbers of the entries that are under an open dispute."""
    return rows.select(reviews, reviews.c.target).where(reviews.c.unsettled == true(), reviews.c.kind == "dispute")


def asked_by(rows: Rows, seat: str) -> Select[Any]:
    """Return a query for the numbers of a seat's own disputes and requests."""
    return rows.select(reviews, reviews.c.entry).where(reviews.c.seat == seat, reviews.c.kind.in_(_ASKING))


def approved_for(rows: Rows, seat: str) -> Select[Any]:
    """Return a query for the numbers of the entries that approve a seat's requests."""
    return rows.select(reviews, reviews.c.entry).where(reviews.c.seat == seat, reviews.c.kind == "approval")


def disputes_of(rows: Rows, targets: Collection[int]) -> list[int]:
    """Return the numbers of all the disputes of these entries, open or settled."""
    query = rows.select(reviews, reviews.c.entry).where(among(reviews.c.target, targets), reviews.c.kind == "dispute")
    return list(rows.values(query))
