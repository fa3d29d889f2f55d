"""Going back to a copy of a chronicle that its ledger still holds."""

import datetime
import glob
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from msgspec import Struct

from vitae_ledger import Ledger, LogEntry, Refusal, StorageError
from vitae_ledger.files.copies import stored_copy, titles_in
from vitae_ledger.files.exports import file_errors
from vitae_ledger.ledger.store.copies import Copy
from vitae_ledger.ledger.store.drafts import draft_of
from vitae_ledger.ledger.store.location import locate
from vitae_ledger.ledger.store.replacing import replaced
from vitae_ledger.ledger.store.sqlite import SQLiteFile
from vitae_ledger.storage import Storage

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
    # The ledger's file as it was.
    kept: Path
    # False where the chronicle was too damaged to say who holds a link. Then all have ended.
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


def go_back_to(location: str, copy: Copy, *, author: str | None = None) -> Restored:
    """Replace one chronicle with its copy, whole or not at all. The ledger's other chronicles and its links stay."""
    present = _file(location)
    with file_errors(present.path), draft_of(present.path) as draft:
        draft.chmod(present.path.stat().st_mode | 0o200)
        with Ledger(SQLiteFile(draft, present.path), via="page") as drafted:
            chronicle = drafted.restore(copy)
            (shared, lost), links = _compared(location, copy), None
            with suppress(StorageError), Ledger(location) as ledger:
                links = ledger.chronicle(copy.title).links()
            chronicle.keep_only(links, shared, author=author)
        kept = _name_to_keep(present.path)
        with replaced(present, draft, kept), closing(Storage(SQLiteFile(draft, present.path))) as storage:
            for other in (one for one in titles_in(location) if one != copy.id):
                with stored_copy(location, other) as as_it_is:
                    storage.take_in(as_it_is)
    return Restored(lost, kept, links is not None)


def _name_to_keep(ledger: Path) -> Path:
    folder = ledger.parent / _KEPT_FOLDER
    folder.mkdir(exist_ok=True)
    names = (folder / f"{ledger.stem} {datetime.date.today()} ({number}).vitae" for number in count(1))
    return next(name for name in names if not name.exists())
