"""The state as it was seen every so often. Only a cache: a missing or damaged one is worked out again."""

from contextlib import suppress

import msgspec

from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.errors import StorageError
from vitae_ledger.ledger.format.chain import seal, unseal
from vitae_ledger.ledger.format.entries import MILESTONE, Entry
from vitae_ledger.ledger.rules.events import ExtraRetired
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.store.database import MalformedTable
from vitae_ledger.ledger.store.event_store import Row
from vitae_ledger.ledger.store.spool import Spool
from vitae_ledger.ledger.store.stream import Stream

# Raise it when `State` changes shape. Older snapshots are then not found, and new ones are taken.
_VERSION = 5
_BATCH = 100
_CROWD = 50


def is_due(entry: Entry) -> bool:
    """Whether a snapshot follows an entry: at a milestone, and when a crowd of extras leaves, to spare replaying it."""
    events = entry.events
    return entry.number % MILESTONE == 0 or (
        len(events) > _CROWD and sum(type(event) is ExtraRetired for event in events) >= _CROWD
    )


def _decoded(sealed: bytes) -> State | None:
    try:
        return msgspec.json.decode(unseal(sealed) or b"", type=State)
    except (msgspec.DecodeError, UnicodeError):
        return None


class Snapshots:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._id = f"{stream.chronicle}/{_VERSION}"
        # By entry number, where each is in the spool.
        self.unsaved: dict[int, int] = {}
        self._spool = Spool()

    def newest(self, number: int) -> State | None:
        """The newest sound one at or before an entry."""
        while number > 0:
            taken = number if number in self.unsaved else max((n for n in self.unsaved if n < number), default=0)
            row = None
            if taken < number:
                with suppress(StorageError):
                    row = self._stored(number)
            if row and isinstance(row.originator_version, int) and taken < row.originator_version <= number:
                number, sealed = row.originator_version, row.state
            else:
                number, sealed = taken, self._spool[self.unsaved[taken]] if taken else b""
            if (state := _decoded(sealed)) and state.number == number:
                return state
            number -= 1
        return None

    def take(self, number: int, state: State) -> None:
        if not self.unsaved:
            self._spool = Spool()
        with suppress(StorageError):
            self._spool.append(seal(msgspec.json.encode(state.copy())))
            self.unsaved[number] = len(self._spool) - 1

    def check(self, number: int, state: State) -> bool | None:
        """Whether the stored snapshot is this state. None if there is none."""
        try:
            row = self._stored(number)
        except MalformedTable:
            return False
        # By value: msgspec omits a default by identity, so equal states can differ as bytes.
        return _decoded(row.state) == state.copy() if row and row.originator_version == number else None

    def save(self) -> None:
        rows = (Row(self._id, number, "snapshot", self._spool[index]) for number, index in self.unsaved.items())
        self.unsaved = {}
        # The entries are safe by now, so no command fails over this.
        with suppress(StorageError):
            if store := self._stream.store:
                for batch in batched(rows, _BATCH):
                    store.put_snapshots(batch)

    def mend(self, number: int, state: State) -> None:
        """Call for each that is due in turn, and then `save`."""
        sound = self.check(number, state)
        if sound is False and self._stream.store:
            self._stream.store.drop_snapshots(self._id, number, number)
        if not sound:
            self.take(number, state)
        if len(self.unsaved) >= _BATCH:
            self.save()

    def drop_orphans(self) -> None:
        """Drop those of older versions, and those past the last entry, whose numbers new entries will take."""
        if store := self._stream.store:
            store.drop_snapshots(self._id, self._stream.saved + 1)
            for version in range(1, _VERSION):
                store.drop_snapshots(f"{self._stream.chronicle}/{version}")

    def _stored(self, upto: int) -> Row | None:
        store = self._stream.store
        return store.newest_snapshot(self._id, min(upto, self._stream.saved)) if store else None
