"""A folder of backups: one file for each chronicle and day, of which the newest ten and each month's last are kept."""

import datetime
import glob
import re
import time
from collections import deque
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from vitae_ledger import StorageError
from vitae_ledger.files.copies import file_stem, stored_copy, titles_in, write_copy
from vitae_ledger.files.exports import file_errors
from vitae_ledger.ledger.store.copies import StoredCopy
from vitae_ledger.library.links import LINKS_MEMO

_NEWEST_KEPT = 10
_FILES_REMEMBERED = 2_000
_A_DAY = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"


class Backup(Struct, frozen=True):
    """A chronicle in a .vitae file."""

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
    with file_errors(file, "read"):
        found = file.stat()
    return found.st_mtime_ns, found.st_size, found.st_ino


def backups_in(file: Path) -> list[Backup]:
    """Raises `StorageError` if the file cannot be read."""
    return _read(file, _version(file))


@lru_cache(_FILES_REMEMBERED)
def _read(file: Path, version: object) -> list[Backup]:
    found = []
    for chronicle in titles_in(file):
        with stored_copy(file, chronicle) as copy:
            found.append(Backup.of(copy))
    return found


@lru_cache(_FILES_REMEMBERED)
def _check_chain(file: Path, version: object, chronicle: str) -> None:
    with stored_copy(file, chronicle) as copy:
        deque(copy.entry_rows(), maxlen=0)


def _day(file: Path) -> str:
    return next(reversed(re.findall(_A_DAY, file.stem)), "")


def backup_order(file: Path) -> tuple[str, bool, str]:
    """A key that sorts backups by the day in their names. Of one day's, the latest is the one that has no number."""
    return _day(file), not file.stem.endswith(")"), file.stem


class DailyBackups:
    """One chronicle's backups in a folder. No file of another name is ever touched."""

    def __init__(self, folder: Path, chronicle_id: str, title: str) -> None:
        self._folder = folder
        # Two chronicles can have one title, and an id can be any text.
        self._start, self._end = f"{file_stem(title)} ", f" {sha256(chronicle_id.encode()).hexdigest()[:8]}"

    def _files(self, number: str = "") -> list[Path]:
        """Oldest first."""
        with file_errors(self._folder, "read"):
            return sorted(self._folder.glob(f"{glob.escape(self._start)}{_A_DAY}{self._end}{number}.vitae"))

    def age(self) -> float | None:
        """The seconds since the newest was made, if there is one."""
        with file_errors(self._folder, "read"):
            return min(map(_age, self._files()), default=None)

    def are_up_to_date(self, copy: StoredCopy) -> bool:
        """Whether a sound one holds the chronicle just as it is."""
        present = Backup.of(copy)
        # Not only the newest, which may be from another computer that shares the folder.
        for file in reversed(self._files(" (*)") + self._files()):
            with suppress(StorageError):
                if present in backups_in(file):
                    _check_chain(file, _version(file), copy.id)
                    return True
        return False

    def make(self, copy: StoredCopy, today: datetime.date) -> Path:
        """Older ones are removed only once the new one is whole."""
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
    """Whether the chronicle has every entry that the file has. After a restore it may not."""
    with suppress(StorageError):
        held = backups_in(file)
        return len(held) == 1 and copy.includes(held[0].entries, held[0].seal)
    return False


def _age(file: Path) -> float:
    made = file.stat().st_mtime
    # Copying a file can make it look new, but it was made by the end of the day in its name.
    with suppress(ValueError, OverflowError, OSError):
        made = min(made, datetime.datetime.fromisoformat(f"{_day(file)}T23:59:59").timestamp())
    return abs(time.time() - made)
