"""One chronicle of an open ledger."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vitae_ledger.ledger.corrections.proposal import Proposal
from vitae_ledger.ledger.format.entries import Via
from vitae_ledger.ledger.progress import Progress
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.storage.open_ledger import OpenLedger

if TYPE_CHECKING:
    from vitae_ledger.projections.projector import Projector


class OpenChronicle:
    """What all the handles on one chronicle share: its ledger, timeline, projector and memos."""

    def __init__(self, ledger: OpenLedger, chronicle_id: str, title: str, progress: Progress, via: Via) -> None:
        self.ledger = ledger
        self.id = chronicle_id
        self.title = title
        self.progress = progress
        self.via: Via = via
        # The last preview's proposal, by its token, so that confirming a correction does not compute it again.
        self.previewed: dict[str, Proposal] = {}
        self._projector: Projector | None = None

    @property
    def timeline(self) -> Timeline:
        return self.ledger.timeline(self.id)

    def refreshed(self) -> Timeline:
        """Refresh the ledger, to see what other writers have recorded, and return the timeline."""
        self.ledger.refresh()
        return self.timeline

    @property
    def projector(self) -> Projector:
        # Imported late: SQLAlchemy takes longer to load than a recording command takes to run.
        from vitae_ledger.projections.projector import Projector

        if self._projector is None:
            self._projector = Projector(self.timeline, self.progress, lambda: self.ledger.in_transaction)
            self.ledger.on_discard.append(self._projector.drop_scratch)
            self.ledger.on_reopen.append(self._projector.close)
        return self._projector

    def memo(self, name: str) -> bytes | None:
        """Return the newest value of the memo `name`, or None."""
        return self.ledger.memo(self.id, name)

    def keep_memo(self, name: str, value: bytes) -> None:
        """Store a memo, in the current transaction or else in one of its own."""
        self.ledger.atomically(lambda: self.ledger.keep_memo(self.id, name, value))

    def close(self) -> None:
        if self._projector:
            self._projector.close()
