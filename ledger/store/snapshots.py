"""Snapshots of the state as seen, taken every so often.

They are only a cache: a missing or damaged one is recomputed.
"""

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

# Raise this version when `State` changes shape. Older snapshots are then not found, and new ones are taken.
_VERSION = 5
_BATCH = 100
_CROWD = 50  # An entry that retires this many extras gets a snapshot of its own.


def is_due(entry: Entry) -> bool:
    """Whether to take a snapshot after `entry`: at a milestone, or when many extras leave, which is slow to replay."""
    events = entry.events
    return entry.number % MILESTONE == 0 or (
        len(events) > _CROWD and sum(type(event) is ExtraRetired for event in events) >= _CROWD
    )


def _decoded(sealed: bytes) -> State | None:
    """Return the state in a sealed snapshot, or None if the snapshot is damaged."""
    try:
        return msgspec.json.decode(unseal(sealed) or b"", type=State)
    except (msgspec.DecodeError, UnicodeError):
        return None


class Snapshots:
    """One chronicle's snapshots: those in the store, and those taken but not yet saved."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._id = f"{stream.chronicle}/{_VERSION}"
        # Each unsaved snapshot's index in the spool, by entry number.
        self.unsaved: dict[int, int] = {}
        self._spool = Spool()

    def newest(self, number: int) -> State | None:
        """Return the state in the newest undamaged snapshot at or before entry `number`, or None."""
        while number > 0:
            number, sealed = self._newest_sealed(number)
            if (state := _decoded(sealed)) and state.number == number:
                return state
            number -= 1
        return None

    def _newest_sealed(self, upto: int) -> tuple[int, bytes]:
        """Return the number and bytes of the newest snapshot up to entry `upto`, saved or not. (0, b"") if none."""
        if upto in self.unsaved:
            return upto, self._spool[self.unsaved[upto]]
        unsaved = max((number for number in self.unsaved if number < upto), default=0)
        with suppress(StorageError):
            row = self._stored(upto)
            if row and isinstance(row.originator_version, int) and unsaved < row.originator_version <= upto:
                return row.originator_version, row.state
        return unsaved, self._spool[self.unsaved[unsaved]] if unsaved else b""

    def take(self, number: int, state: State) -> None:
        """Take a snapshot of `state`, which follows entry `number`. It stays unsaved until `save`."""
        if not self.unsaved:
            self._spool = Spool()
        with suppress(StorageError):
            self._spool.append(seal(msgspec.json.encode(state.copy())))
            self.unsaved[number] = len(self._spool) - 1

    def check(self, number: int, state: State) -> bool | None:
        """Whether the snapshot stored for entry `number` equals `state`. None if none is stored."""
        try:
            row = self._stored(number)
        except MalformedTable:
            return False
        # Compare values, not bytes: msgspec omits a default by identity, so equal states can encode differently.
        return _decoded(row.state) == state.copy() if row and row.originator_version == number else None

    def save(self) -> None:
        """Write the unsaved snapshots to the store, ignoring storage errors."""
        rows = (Row(self._id, number, "snapshot", self._spool[index]) for number, index in self.unsaved.items())
        self.unsaved = {}
        # The entries are safe by now, so no command fails over this.
        with suppress(StorageError):
            if store := self._stream.store:
                for batch in batched(rows, _BATCH):
                    store.put_snapshots(batch)

    def mend(self, number: int, state: State) -> None:
        """Take the snapshot for entry `number` again if it is missing or differs from `state`.

        Call `save` at the end.
        """
        sound = self.check(number, state)
        if sound is False and self._stream.store:
            self._stream.store.drop_snapshots(self._id, number, number)
        if not sound:
            self.take(number, state)
        if len(self.unsaved) >= _BATCH:
            self.save()

    def drop_orphans(self) -> None:
        """Delete snapshots of an older `_VERSION`, and any past the last entry, whose numbers new entries will take."""
        if store := self._stream.store:
            store.drop_snapshots(self._id, self._stream.saved + 1)
            for version in range(1, _VERSION):
                store.drop_snapshots(f"{self._stream.chronicle}/{version}")

    def _stored(self, upto: int) -> Row | None:
        store = self._stream.store
        return store.newest_snapshot(self._id, min(upto, self._stream.saved)) if store else None
