"""`Chronicle`: a Storyteller's handle, which also makes other viewers' handles and maintains the chronicle."""

from contextlib import closing
from typing import BinaryIO

from vitae_ledger.ledger.errors import DamagedEntry, Refusal
from vitae_ledger.ledger.limits import PersonName, checked
from vitae_ledger.ledger.store.directory import FIRST_ERA
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.library.handle import Handle
from vitae_ledger.library.links import Links, new_link
from vitae_ledger.storage.open_chronicle import OpenChronicle
from vitae_ledger.visibility.viewer import Identity


class Chronicle(Handle):
    """A Storyteller's handle that can also make other viewers' handles, issue links, verify, rebuild and export.

    `Ledger.chronicle` returns one.
    """

    def __init__(self, chronicle: OpenChronicle) -> None:
        super().__init__(chronicle, Identity())

    def as_seat(self, name: str) -> Handle:
        """Return a handle with only the rights and the view of the seat called `name`."""
        identity = Identity(seat=checked(name, PersonName, "seat"))
        identity.among(self._open.refreshed().present().group)
        return Handle(self._open, identity, self)

    def as_table(self) -> Handle:
        """Return a handle that sees what every player may see, and can record only disputes."""
        return Handle(self._open, Identity(table=True), self)

    def link(self, seat: str) -> str:
        """Make a new personal link to the page for `seat`, and return its token. The seat's older link ends."""
        return new_link(self._open, checked(seat, str, "seat"))

    def seat_of_link(self, token: str) -> str | None:
        """Return the name of the seat whose personal link has this token, or None if no valid link has."""
        person = self.links().holder(token)
        return person.name if person else None

    def links(self) -> Links:
        """Return all the personal links that are valid now, so that many tokens can be checked with one query."""
        return Links(self._open)

    @property
    def era(self) -> str:
        """The id of the chronicle's era. Each restore changes it, since entry numbers are then used again."""
        self._open.refreshed()
        listing = self._open.ledger.listings.get(self.id)
        return listing.era if listing else FIRST_ERA

    def memo(self, name: str) -> bytes | None:
        """Return the bytes that `keep_memo` last stored under `name`, or None."""
        self._open.refreshed()
        return self._open.memo(_front_end_memo(name))

    def keep_memo(self, name: str, value: bytes) -> None:
        """Store a front end's own bytes under `name`. A memo is in the ledger, but in no entry or export."""
        self._open.keep_memo(_front_end_memo(name), value)

    def catch_up(self) -> None:
        """Update the projections to the newest entry now, so that the next read need not."""
        self._open.refreshed()
        self._open.projector.caught_up()

    def verify(self, seal: str | None = None) -> tuple[int, str]:
        """Check the hash chain, snapshots, database and projections, and that any `seal` is part of this history.

        Return the number of entries and the present seal. A fault raises.
        """
        from vitae_ledger.ledger.corrections.verification import check_history

        seal = None if seal is None else checked(seal, str, "seal")
        timeline = self._open.refreshed()
        checked_up_to = timeline.head, timeline.stream.seal
        try:
            check_history(timeline, seal and seal.strip().lower(), self._open.progress)
        except DamagedEntry as fault:
            raise Refusal(str(fault)) from None
        if self._open.ledger.store:
            self._open.ledger.database.check_integrity()
        self._open.projector.verify()
        return checked_up_to

    def rebuild(self) -> int:
        """Rebuild the projections and snapshots from the entries alone, and return the number of entries."""
        from vitae_ledger.projections.projector import Projector

        head = self.entries
        self._open.projector.drop_scratch()
        # A fresh timeline has no cached state, and no unsaved entry.
        saved = Timeline(self.id, self._open.ledger.store)
        if saved.head:
            with closing(Projector(saved, self._open.progress)) as projector:
                projector.rebuild()
        return head

    def export(self, file: BinaryIO) -> tuple[int, str]:
        """Write the whole chronicle as JSON Lines, and return the number of entries and the seal."""
        from vitae_ledger.ledger.format.export import write_export

        header = write_export(self._open.refreshed().stream, file, self._open.progress)
        return header.entries, header.seal

    def includes_export(self, file: BinaryIO) -> bool:
        """Return whether `file` is an earlier export of this same history, so that overwriting it loses nothing."""
        from vitae_ledger.ledger.format.export import is_earlier_export

        return is_earlier_export(file, self._open.refreshed().stream)


def _front_end_memo(name: str) -> str:
    """Prefix a front end's name for a memo, so that it cannot clash with Vitae's own memos."""
    return f"front-end/{checked(name, str, 'name')}"
