"""Backups: reading a chronicle from a ledger or an export, writing it to a .vitae file, and a daily folder of those."""

import datetime
import glob
import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from vitae_ledger import BadInput, StorageError, migrations
from vitae_ledger.files.file_io import SQLITE_START, file_errors
from vitae_ledger.ledger import names
from vitae_ledger.ledger.format.chain import DIRECTORY
from vitae_ledger.ledger.progress import Progress, no_progress
from vitae_ledger.ledger.prose import either
from vitae_ledger.ledger.store import directory
from vitae_ledger.ledger.store.atomic_files import free_numbered_name, publish, staging_file, sync
from vitae_ledger.ledger.store.copies import Copy, ExportCopy, StoredCopy
from vitae_ledger.ledger.store.database import Database
from vitae_ledger.ledger.store.event_store import Store
from vitae_ledger.ledger.store.location import Location, locate
from vitae_ledger.ledger.store.sqlite import SQLiteFile
from vitae_ledger.library.links import LINKS_MEMO
from vitae_ledger.storage.open_ledger import OpenLedger

# In characters, each of which may take four of the 255 bytes that a file's name can have.
_LONGEST_STEM = 45
_NEWEST_KEPT = 10
_CACHE_SIZE = 2_000
_A_DAY = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"


def file_stem(title: str) -> str:
    """Return as much of a title as every operating system allows in a file's name."""
    allowed = re.sub(r'[<>:"/\\|?*.\s]+', " ", "".join(filter(str.isprintable, title)))
    return allowed[:_LONGEST_STEM].strip() or "Chronicle"


def _listings(database: Database) -> dict[str, directory.Listing]:
    if not database.holds_a_ledger():
        return {}
    store = Store(database)
    with store.survey(DIRECTORY, ()) as (schema, listings):
        migrations.check_known(database, schema)
        return directory.listings_in(store, listings)


def titles_in(location: Location) -> dict[str, str]:
    """Return the titles in a ledger, by chronicle id. The ledger is only read, so an older one is not migrated."""
    with closing(locate(location)) as database:
        return directory.titles_of(_listings(database))


@contextmanager
def stored_copy(location: Location, chronicle_id: str) -> Iterator[StoredCopy]:
    """Open one chronicle of a ledger as a `StoredCopy`, without writing to the ledger."""
    with closing(locate(location)) as database:
        if (listing := _listings(database).get(chronicle_id)) is None:
            raise StorageError(f"The ledger {database} was removed, or replaced by one without this chronicle.")
        yield StoredCopy(Store(database), listing)


@contextmanager
def open_copy(
    path: Path, title: str | None = None, *, name: str | None = None, progress: Progress = no_progress
) -> Iterator[Copy]:
    """Open the chronicle in a .vitae file or an export as a `Copy`.

    `title` picks one of several chronicles, and messages call the file `name`.
    """
    shown = Path(name or path)
    with ExitStack() as opened:
        try:
            file = opened.enter_context(path.open("rb"))
            is_a_ledger = file.read(len(SQLITE_START)) == SQLITE_START
            export = None if is_a_ledger else ExportCopy(file, progress)
        except OSError as error:
            raise BadInput(f"{shown} cannot be read: {error.strerror or 'it must be a file, not a pipe'}.") from None
        ledger = SQLiteFile(path, shown)
        yield export or opened.enter_context(stored_copy(ledger, _chosen_chronicle(ledger, title)))


def _chosen_chronicle(ledger: SQLiteFile, title: str | None) -> str:
    """Return the id of the chronicle that `title` matches, or without a title, of the ledger's only chronicle."""
    if not (titles := titles_in(ledger)):
        raise StorageError(f"There is no chronicle in {ledger}.", "no_chronicle")
    if title is None and len(titles) > 1:
        cause = f"{ledger} holds several chronicles: {either(titles.values())}."
        raise BadInput(cause, "several_chronicles", "Choose one with {chronicle}.", titles=list(titles.values()))
    return next(iter(titles)) if title is None else names.find(title, titles, "chronicle")


def write_copy(copy: StoredCopy, path: Path, *, keep_former: bool = False) -> None:
    """Write a ledger that holds only this chronicle, with its memos, whole or not at all.

    With `keep_former`, the file that is at `path` is renamed with a number, instead of being replaced.
    """
    with file_errors(path), staging_file(path) as draft:
        draft.chmod(0o600)
        # The file is synced as it grows, since one large sync at the end would hold up a recording's own commit.
        with (
            draft.open("r+b") as file,
            closing(OpenLedger(SQLiteFile(draft, path), lambda *_: sync(file.fileno()))) as storage,
        ):
            storage.take_in(copy, copy.era)
        if keep_former:
            path.rename(free_numbered_name(path))
        publish(draft, path, replace=True)


def vitae_files(folder: Path) -> list[Path]:
    """Return the .vitae files in a folder, but not hidden ones, such as a Mac puts beside each file on a USB stick."""
    return [file for file in folder.glob("*.vitae") if not file.name.startswith(".")]


class Backup(Struct, frozen=True):
    """A summary of one chronicle in a .vitae file. Equal summaries mean that the chronicle has not changed."""

    chronicle: str
    title: str
    entries: int
    seal: str
    last_recorded: str
    # A new link or a restore changes a chronicle too, though it adds no entry.
    links: bytes | None
    era: str

    @classmethod
    def of(cls, copy: StoredCopy) -> "Backup":
        return cls(copy.id, copy.title, copy.entries, copy.seal, copy.last_recorded, copy.memo(LINKS_MEMO), copy.era)


def _version(file: Path) -> tuple[int, int, int]:
    """Return a value that changes when the file is written or replaced, as a key for the caches below."""
    with file_errors(file, "read"):
        stat = file.stat()
    return stat.st_mtime_ns, stat.st_size, stat.st_ino


def backups_in(file: Path) -> list[Backup]:
    """Return a summary of each chronicle in a .vitae file. Raises `StorageError` if the file cannot be read."""
    return _cached_backups_in(file, _version(file))


@lru_cache(_CACHE_SIZE)
def _cached_backups_in(file: Path, version: object) -> list[Backup]:
    backups = []
    for chronicle in titles_in(file):
        with stored_copy(file, chronicle) as copy:
            backups.append(Backup.of(copy))
    return backups


@lru_cache(_CACHE_SIZE)
def _check_chain(file: Path, version: object, chronicle: str) -> None:
    """Read every entry of a chronicle in the file, which raises `StorageError` if its hash chain is broken."""
    with stored_copy(file, chronicle) as copy:
        deque(copy.entry_rows(), maxlen=0)


def _day(file: Path) -> str:
    """Return the last ISO date in a file's name, or "" if it has none."""
    return next(reversed(re.findall(_A_DAY, file.stem)), "")


def backup_order(file: Path) -> tuple[str, bool, str]:
    """Return a key that sorts backups by the day in their names. A day's latest backup is the one with no number."""
    return _day(file), not file.stem.endswith(")"), file.stem


class DailyBackups:
    """One chronicle's backups in a folder, one for each day. The newest ten and each month's last are kept.

    No file with any other name is ever touched.
    """

    def __init__(self, folder: Path, chronicle_id: str, title: str) -> None:
        self._folder = folder
        # Two chronicles can have one title, and an id can be any text.
        self._start, self._end = f"{file_stem(title)} ", f" {sha256(chronicle_id.encode()).hexdigest()[:8]}"

    def _files(self, number: str = "") -> list[Path]:
        """Return the backups, oldest first. `number` is a glob pattern that selects the numbered ones instead."""
        with file_errors(self._folder, "read"):
            return sorted(self._folder.glob(f"{glob.escape(self._start)}{_A_DAY}{self._end}{number}.vitae"))

    def age(self) -> float | None:
        """Return the seconds since the newest backup was made, or None if there is no backup."""
        with file_errors(self._folder, "read"):
            return min(map(_age, self._files()), default=None)

    def are_up_to_date(self, copy: StoredCopy) -> bool:
        """Return whether some undamaged backup holds the chronicle just as it is in `copy`."""
        present = Backup.of(copy)
        # Every backup is tried, since the newest may be from another computer that shares the folder.
        for file in reversed(self._files(" (*)") + self._files()):
            with suppress(StorageError):
                if present in backups_in(file):
                    _check_chain(file, _version(file), copy.id)
                    return True
        return False

    def make(self, copy: StoredCopy, today: datetime.date) -> Path:
        """Write today's backup and return its path. Once it is whole, delete the older ones that are not kept.

        A backup with entries that the chronicle lacks, as after a restore, is never replaced or deleted.
        """
        target = self._folder / f"{self._start}{today}{self._end}.vitae"
        write_copy(copy, target, keep_former=target in self._files() and not _supersedes(copy, target))
        with suppress(OSError, StorageError):
            files = self._files()
            last_of_each_month = {_day(file)[: len("1999-03")]: file for file in files}
            for file in set(files[:-_NEWEST_KEPT]) - {target, *last_of_each_month.values()}:
                if _supersedes(copy, file):
                    file.unlink()
        return target


def _supersedes(copy: StoredCopy, file: Path) -> bool:
    """Return whether `copy` has every entry that the file has. After a restore it may not."""
    with suppress(StorageError):
        backups = backups_in(file)
        return len(backups) == 1 and copy.includes(backups[0].entries, backups[0].seal)
    return False


def _age(file: Path) -> float:
    """Return the seconds since a backup was made."""
    made = file.stat().st_mtime
    # Copying a file can make it look new, but it was made by the end of the day in its name.
    with suppress(ValueError, OverflowError, OSError):
        made = min(made, datetime.datetime.fromisoformat(f"{_day(file)}T23:59:59").timestamp())
    return abs(time.time() - made)
