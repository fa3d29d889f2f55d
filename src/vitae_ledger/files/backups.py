"""A folder of backups: one file for each chronicle and day, of which the newest ten and each month's last are kept."""

import datetime
import glob
import re
import time
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from itertools import count
from pathlib import Path

from msgspec import Struct

from vitae_ledger import StorageError
from vitae_ledger.files.copies import file_stem, stored_copy, titles_in, write_copy
from vitae_ledger.files.exports import file_errors
from vitae_ledger.ledger.store.copies import StoredCopy
from vitae_ledger.ledger.store.drafts import remove_abandoned
from vitae_ledger.links import LINKS_MEMO
from vitae_ledger.storage import ERA_MEMO

_NEWEST_KEPT = 10
_A_DAY = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"


class Backup(Struct, frozen=True):
    """A chronicle in a .vitae file."""

    chronicle: str
    title: str
    entries: int
    seal: str
    last_recorded: str
    # A new link or a restore changes a chronicle too, though it adds no entry.
    memos: tuple[bytes | None, ...]

    @classmethod
    def of(cls, copy: StoredCopy) -> "Backup":
        memos = tuple(row.state if (row := copy.newest_memo(name)) else None for name in (LINKS_MEMO, ERA_MEMO))
        return cls(copy.id, copy.title, copy.entries, copy.seal, copy.last_recorded, memos)


def backups_in(file: Path) -> list[Backup]:
    """Raises `StorageError` if the file cannot be read."""
    try:
        found = file.stat()
    except OSError as error:
        raise StorageError(f"{file} cannot be read: {error.strerror}.") from None
    return _read(file, found.st_mtime_ns, found.st_size, found.st_ino)


@lru_cache(2_000)
def _read(file: Path, *version: int) -> list[Backup]:
    found = []
    for chronicle in titles_in(file):
        with stored_copy(file, chronicle) as copy:
            found.append(Backup.of(copy))
    return found


def backup_order(file: Path) -> tuple[str, bool, str]:
    """A key that sorts backups by the day in their names. Of one day's, the latest is the one that has no number."""
    days = re.findall(_A_DAY, file.stem)
    return days[-1] if days else "", not file.stem.endswith(")"), file.stem


class DailyBackups:
    """One chronicle's backups in a folder. No file of another name is ever touched."""

    def __init__(self, folder: Path, chronicle_id: str, title: str) -> None:
        self._folder = folder
        # Two chronicles can have one title, and an id can be any text.
        self._start, self._end = f"{file_stem(title)} ", f" {sha256(chronicle_id.encode()).hexdigest()[:8]}"

    def _files(self) -> list[Path]:
        """Oldest first."""
        return sorted(self._folder.glob(f"{glob.escape(self._start)}{_A_DAY}{self._end}.vitae"))

    def _newest(self) -> Path | None:
        # Not by its name, since the clock may once have been wrong.
        return min(self._files(), key=_age, default=None)

    def age(self) -> float | None:
        """The seconds since the newest was made, if there is one."""
        with file_errors(self._folder):
            return _age(newest) if (newest := self._newest()) else None

    def hold(self, copy: StoredCopy) -> bool:
        """Whether the chronicle is backed up just as it is."""
        present = Backup.of(copy)
        with suppress(OSError, StorageError):
            if newest := self._newest():
                # Those that were set aside count too, or two computers that share a folder would never stop.
                files = self._folder.glob(f"{glob.escape(newest.stem)}*.vitae")
                return any(present in _readable(file) for file in files)
        return False

    def make(self, copy: StoredCopy, today: datetime.date) -> Path:
        """Older ones are removed only once the new one is whole."""
        target = self._folder / f"{self._start}{today}{self._end}.vitae"
        remove_abandoned(self._folder)
        with file_errors(target):
            if target.exists() and not _supersedes(copy, target):
                names = (target.with_stem(f"{target.stem} ({number})") for number in count(1))
                target.rename(next(name for name in names if not name.exists()))
        write_copy(copy, target)
        self._remove_old(target)
        return target

    def _remove_old(self, just_made: Path) -> None:
        with suppress(OSError):
            files = self._files()
            last_of_each_month = {file.name[: len(self._start) + len("1999-03")]: file for file in files}
            for file in set(files[:-_NEWEST_KEPT]) - {just_made, *last_of_each_month.values()}:
                file.unlink()


def _supersedes(copy: StoredCopy, file: Path) -> bool:
    """Whether the chronicle has all that the file does. After a restore it may not."""
    held = _readable(file)
    return len(held) == 1 and copy.includes(held[0].entries, held[0].seal)


def _readable(file: Path) -> list[Backup]:
    with suppress(StorageError):
        return backups_in(file)
    return []


def _age(file: Path) -> float:
    return abs(time.time() - file.stat().st_mtime)
