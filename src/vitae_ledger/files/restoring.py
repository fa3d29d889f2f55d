"""Restoring a chronicle from a backup or an export: into a ledger that lacks it, or in place of the present one."""

import datetime
import glob
from contextlib import closing, nullcontext, suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from vitae_ledger import Chronicle, Ledger, LogEntry, Refusal, StorageError
from vitae_ledger.files.backups import Backup, open_copy, stored_copy, titles_in
from vitae_ledger.files.file_io import file_errors
from vitae_ledger.ledger.errors import Conflict
from vitae_ledger.ledger.progress import Progress, no_progress
from vitae_ledger.ledger.store.atomic_files import free_numbered_name, staging_file
from vitae_ledger.ledger.store.copies import Copy
from vitae_ledger.ledger.store.location import locate
from vitae_ledger.ledger.store.sqlite import SQLiteFile, replacing_ledger
from vitae_ledger.library.links import carry_over
from vitae_ledger.storage.open_ledger import OpenLedger

_KEPT_FOLDER = "Before a restore"
_MOST_LISTED = 20


def restore(ledger: Ledger, path: Path, title: str | None = None, progress: Progress = no_progress) -> Chronicle:
    """Copy the chronicle in a .vitae file or an export into a ledger that does not hold it yet."""
    with open_copy(path, title, progress=progress) as copy:
        return ledger.restore(copy)


class RestorePreview(Struct, frozen=True):
    """What restoring a copy in place would remove from the chronicle."""

    # How many entries the copy shares with the chronicle, and how many more the chronicle has (None if it cannot be
    # read).
    shared: int
    lost: int | None
    # The newest of the entries that would be lost, unless they cannot be read.
    newest: list[LogEntry]


class RestoreResult(Struct, frozen=True):
    """What `restore_in_place` did."""

    # How many entries the restore took out, or None if the former chronicle could not be read.
    lost: int | None
    # Where the ledger's former file was set aside, if there was one.
    kept: Path | None
    # Whether the players' links still work. All have ended if the former chronicle's links could not be read.
    links_hold: bool


def _sqlite_file(location: str) -> SQLiteFile:
    if not isinstance(database := locate(location), SQLiteFile):
        raise Refusal("A chronicle on PostgreSQL cannot be put back in place. Restore it into a new database.")
    return database


def files_before_restores(location: str) -> list[Path]:
    """Return the copies of this ledger's file that were set aside before each restore."""
    if not isinstance(database := locate(location), SQLiteFile):
        return []
    return list((database.path.parent / _KEPT_FOLDER).glob(f"{glob.escape(database.path.stem)} *.vitae"))


def _shared_and_lost(location: str, copy: Copy) -> tuple[int, int | None]:
    """Return how many entries the ledger's chronicle shares with the copy, and how many more it has.

    The second number is None if the chronicle cannot be read.
    """
    ledger = _sqlite_file(location)
    with suppress(StorageError), stored_copy(ledger, copy.id) as present:
        shared = present.entries_shared_with(copy)
        return shared, present.entries - shared
    return 0, None


def preview_restore(location: str, copy: Copy) -> RestorePreview:
    """Return what `restore_in_place` would remove. A copy that could not be restored is refused here."""
    copy.check()
    (shared, lost), newest = _shared_and_lost(location, copy), []
    with suppress(StorageError), Ledger(location) as ledger:
        newest = ledger.chronicle(copy.title).log(after=shared, limit=_MOST_LISTED)
    return RestorePreview(shared, lost, newest)


def restore_in_place(location: str, copy: Copy, *, author: str | None = None, alone: bool = False) -> RestoreResult:
    """Replace one chronicle with its copy, whole or not at all. Its links and the ledger's other chronicles stay.

    `alone` says that the chronicle is the only one in its file. That file may then be missing, or too damaged to list
    what it holds.
    """
    present = _sqlite_file(location)
    with file_errors(present.path), staging_file(present.path) as draft:
        draft.chmod(present.path.stat().st_mode | 0o200 if present.path.exists() else 0o600)
        with Ledger(SQLiteFile(draft, present.path), via="page") as drafted:
            chronicle = drafted.restore(copy)
            shared, before, links = _shared_and_lost(location, copy)[0], _summary(location, copy), None
            with suppress(StorageError), Ledger(location) as ledger:
                links = ledger.chronicle(copy.title).links()
            carry_over(chronicle._open, links, shared, partial(chronicle.record, author=author, yes=True))
        (folder := present.path.parent / _KEPT_FOLDER).mkdir(exist_ok=True)
        kept = free_numbered_name(folder / f"{present.path.stem} {datetime.date.today()}.vitae")
        with replacing_ledger(present, draft, kept):
            # Another program may have ended a link since they were read.
            if _summary(location, copy) != before:
                raise Conflict
            _copy_the_others(location, copy, SQLiteFile(draft, present.path), alone=alone)
    return RestoreResult(
        before.entries - shared if before else None, kept if kept.exists() else None, links is not None
    )


def _summary(location: str, copy: Copy) -> Backup | None:
    """Return a summary of the ledger's present version of the copy's chronicle, or None if it cannot be read."""
    with suppress(StorageError), stored_copy(location, copy.id) as present:
        return Backup.of(present)
    return None


def _copy_the_others(location: str, copy: Copy, draft: SQLiteFile, *, alone: bool) -> None:
    """Copy the ledger's other chronicles into the new file, `draft`."""
    others = []
    with suppress(StorageError) if alone else nullcontext():
        others = [chronicle for chronicle in titles_in(location) if chronicle != copy.id]
    with closing(OpenLedger(draft)) as storage:
        for other in others:
            with stored_copy(location, other) as as_it_is:
                storage.take_in(as_it_is, as_it_is.era)
