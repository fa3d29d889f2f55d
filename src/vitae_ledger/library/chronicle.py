"""A chronicle as whoever holds the ledger has it: a Storyteller's handle, with seats and keeping besides."""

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
    """Get one from a `Ledger`."""

    def __init__(self, chronicle: OpenChronicle) -> None:
        super().__init__(chronicle, Identity())

    def as_seat(self, name: str) -> Handle:
        """A handle that acts and sees as that seat, and can do no more."""
        identity = Identity(seat=checked(name, PersonName, "seat"))
        identity.among(self._open.refreshed().present().group)
        return Handle(self._open, identity, self)

    def as_table(self) -> Handle:
        """A handle that sees what every player may, and can only dispute."""
        return Handle(self._open, Identity(table=True), self)

    def link(self, seat: str) -> str:
        """The token of a new personal link to the page. It ends that seat's older one."""
        return new_link(self._open, checked(seat, str, "seat"))

    def seat_of_link(self, token: str) -> str | None:
        person = self.links().holder(token)
        return person.name if person else None

    def links(self) -> Links:
        """All that hold now, for checking many tokens with one query."""
        return Links(self._open)

    @property
    def era(self) -> str:
        """It is new after each restore, since entry numbers are then used again."""
        self._open.refreshed()
        listing = self._open.storage.listings.get(self.id)
        return listing.era if listing else FIRST_ERA

    def memo(self, name: str) -> bytes | None:
        """What a front end last kept under this name."""
        self._open.refreshed()
        return self._open.memo(_front_end_memo(name))

    def keep_memo(self, name: str, value: bytes) -> None:
        """For a front end's own settings. A memo is in the ledger, but in no entry or export."""
        self._open.keep_memo(_front_end_memo(name), value)

    def catch_up(self) -> None:
        """Bring the projections level now, so that the next read need not."""
        self._open.refreshed()
        self._open.projector.caught_up()

    def verify(self, seal: str | None = None) -> tuple[int, str]:
        """Check everything, and that an earlier `seal` is part of this history. Returns the entries and the seal."""
        from vitae_ledger.ledger.corrections.verification import check_history

        seal = None if seal is None else checked(seal, str, "seal")
        timeline = self._open.refreshed()
        checked_up_to = timeline.head, timeline.stream.seal
        try:
            check_history(timeline, seal and seal.strip().lower(), self._open.progress)
        except DamagedEntry as fault:
            raise Refusal(str(fault)) from None
        if self._open.storage.store:
            self._open.storage.database.check_integrity()
        self._open.projector.verify()
        return checked_up_to

    def rebuild(self) -> int:
        """Make the projections and snapshots anew from the entries alone. Returns how many there are."""
        from vitae_ledger.projections.projector import Projector

        head = self.entries
        self._open.projector.drop_scratch()
        # A timeline of its own: it trusts no cached state, and holds no entry that is not saved yet.
        saved = Timeline(self.id, self._open.storage.store)
        if saved.head:
            with closing(Projector(saved, self._open.progress)) as projector:
                projector.rebuild()
        return head

    def export(self, file: BinaryIO) -> tuple[int, str]:
        """Write the whole chronicle as JSON Lines. Returns the entries and the seal."""
        from vitae_ledger.ledger.format.export import write_export

        header = write_export(self._open.refreshed().stream, file, self._open.progress)
        return header.entries, header.seal

    def includes_export(self, file: BinaryIO) -> bool:
        """Whether the file is an earlier export of this very history, so that writing over it loses nothing."""
        from vitae_ledger.ledger.format.export import is_earlier_export

        return is_earlier_export(file, self._open.refreshed().stream)


def _front_end_memo(name: str) -> str:
    return f"front-end/{checked(name, str, 'name')}"
