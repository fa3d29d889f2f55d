"""Going back to a copy of a chronicle that its ledger still holds."""

import datetime
import glob
from contextlib import closing, nullcontext, suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from vitae_ledger import Ledger, LogEntry, Refusal, StorageError
from vitae_ledger.files.backups import Backup
from vitae_ledger.files.copies import stored_copy, titles_in
from vitae_ledger.files.exports import file_errors
from vitae_ledger.ledger.errors import Conflict
from vitae_ledger.ledger.store.copies import Copy
from vitae_ledger.ledger.store.drafts import draft_of, numbered
from vitae_ledger.ledger.store.location import locate
from vitae_ledger.ledger.store.replacing import replaced
from vitae_ledger.ledger.store.sqlite import SQLiteFile
from vitae_ledger.library.links import carry_over
from vitae_ledger.storage.open_ledger import OpenLedger

_KEPT_FOLDER = "Before a restore"
_MOST_LISTED = 20


class Loss(Struct, frozen=True):
    """What going back to a copy takes out of a chronicle."""

    # The two begin with this many entries alike, and the chronicle has `lost` more, if it can be read.
    shared: int
    lost: int | None
    # The newest of the lost, unless they cannot be read.
    newest: list[LogEntry]


class Restored(Struct, frozen=True):
    lost: int | None
    # The ledger's file as it was, if there was one.
    kept: Path | None
    # False where the chronicle could not say who holds a link. Then all have ended.
    links_hold: bool


def _file(location: str) -> SQLiteFile:
    if not isinstance(database := locate(location), SQLiteFile):
        raise Refusal("A chronicle on PostgreSQL cannot be put back in place. Restore it into a new database.")
    return database


def kept_files(location: str) -> list[Path]:
    """This ledger's file as it was before each restore."""
    if not isinstance(database := locate(location), SQLiteFile):
        return []
    return list((database.path.parent / _KEPT_FOLDER).glob(f"{glob.escape(database.path.stem)} *.vitae"))


def _compared(location: str, copy: Copy) -> tuple[int, int | None]:
    """How many entries the ledger's chronicle shares with the copy, and how many more it has."""
    ledger = _file(location)
    with suppress(StorageError), stored_copy(ledger, copy.id) as present:
        shared = present.entries_shared_with(copy)
        return shared, present.entries - shared
    return 0, None


def loss_by(location: str, copy: Copy) -> Loss:
    """What `go_back_to` would take out. A copy that could not be restored is refused here."""
    copy.check()
    (shared, lost), newest = _compared(location, copy), []
    with suppress(StorageError), Ledger(location) as ledger:
        newest = ledger.chronicle(copy.title).log(after=shared, limit=_MOST_LISTED)
    return Loss(shared, lost, newest)


def go_back_to(location: str, copy: Copy, *, author: str | None = None, alone: bool = False) -> Restored:
    """Replace one chronicle with its copy, whole or not at all. The ledger's other chronicles and its links stay.

    If the chronicle is known to be `alone` in its file, that may be missing, or too damaged to say what it holds.
    """
    present = _file(location)
    with file_errors(present.path), draft_of(present.path) as draft:
        draft.chmod(present.path.stat().st_mode | 0o200 if present.path.exists() else 0o600)
        with Ledger(SQLiteFile(draft, present.path), via="page") as drafted:
            chronicle = drafted.restore(copy)
            shared, before, links = _compared(location, copy)[0], _summary(location, copy), None
            with suppress(StorageError), Ledger(location) as ledger:
                links = ledger.chronicle(copy.title).links()
            carry_over(chronicle._open, links, shared, partial(chronicle.record, author=author, yes=True))
        (folder := present.path.parent / _KEPT_FOLDER).mkdir(exist_ok=True)
        kept = numbered(folder / f"{present.path.stem} {datetime.date.today()}.vitae")
        with replaced(present, draft, kept):
            # Another program may have ended a link since they were read.
            if _summary(location, copy) != before:
                raise Conflict
            _copy_the_others(location, copy, SQLiteFile(draft, present.path), alone=alone)
    return Restored(before.entries - shared if before else None, kept if kept.exists() else None, links is not None)


def _summary(location: str, copy: Copy) -> Backup | None:
    with suppress(StorageError), stored_copy(location, copy.id) as present:
        return Backup.of(present)
    return None


def _copy_the_others(location: str, copy: Copy, draft: SQLiteFile, *, alone: bool) -> None:
    others = []
    with suppress(StorageError) if alone else nullcontext():
        others = [chronicle for chronicle in titles_in(location) if chronicle != copy.id]
    with closing(OpenLedger(draft)) as storage:
        for other in others:
            with stored_copy(location, other) as as_it_is:
                storage.take_in(as_it_is, as_it_is.era)
