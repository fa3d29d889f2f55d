"""The app's automatic backups: their folder, when one is due, and why the last one failed."""

import datetime
import os
import sys
import time
from collections.abc import Container
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from vitae_ledger import BadInput, Ledger, StorageError, files
from vitae_ledger.cli.web.shelf import ChronicleRef, Shelf
from vitae_ledger.text import plain

# The least time between two backups of a chronicle. It follows a failure too, since each try may fill the disk.
PAUSE_SECONDS = 10 * 60


class BackupsFolder(NamedTuple):
    """The folder that automatic backups go to."""

    path: Path
    # Whether the user chose it, in place of the default folder.
    chosen: bool

    def check_is_there(self) -> None:
        """Raise `StorageError` if a folder that the user chose is missing.

        Such a folder is never created again: with its drive unplugged, the backup would land on this computer.
        """
        with files.file_errors(self.path, "read"):
            if self.chosen and not self.path.is_dir():
                raise StorageError(f"The folder {self.path} is not there. Plug in its drive, or choose another.")

    def make_ready(self) -> None:
        """Create the default folder if need be, or check that the chosen one is there."""
        self.check_is_there()
        with files.file_errors(self.path):
            self.path.mkdir(0o700, parents=True, exist_ok=True)

    def age(self, chronicle_id: str, title: str) -> float | None:
        """Return the seconds since a chronicle's newest backup, or None if none can be found."""
        with suppress(StorageError):
            return files.DailyBackups(self.path, chronicle_id, title).age()
        return None


def parse_folder(text: str) -> Path:
    """Return the path that a user typed or pasted, without its quotes and with ~ expanded."""
    # Windows copies a path with quotes around it.
    if not (path := text.strip().strip('"')):
        raise BadInput("Name a folder for the backups.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib raises on an unknown ~name.


def prepare_folder(folder: Path, shelf: Shelf) -> str:
    """Create the folder that a user chose for backups, check that it can be written to, and return its path."""
    with files.file_errors(folder):
        if folder.resolve() == Path(shelf.location).resolve():
            raise BadInput("The chronicles themselves are there. Choose another folder for their backups.")
        folder.mkdir(0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    return str(folder)


class _Failure(NamedTuple):
    """A chronicle's last failed backup."""

    folder: BackupsFolder
    when: float
    message: str


class BackupRunner:
    """Makes the automatic backups, and remembers which failed. It runs in a worker that no tap waits for."""

    def __init__(self) -> None:
        # By chronicle id.
        self._failures: dict[str, _Failure] = {}

    def troubles(self, folder: BackupsFolder) -> list[str]:
        """Return a message for each chronicle whose last backup to `folder` failed."""
        return [failure.message for failure in self._failures.values() if failure.folder == folder]

    def forget(self, chronicle_id: str) -> None:
        """Drop a chronicle's last failure, which no longer applies once the chronicle has been restored."""
        self._failures.pop(chronicle_id, None)

    def back_up(
        self, shelf: Shelf, folder: BackupsFolder, *, only_due: bool, served: Container[ChronicleRef] = ()
    ) -> None:
        """Back up each chronicle that has changed. One that fails does not stop the others.

        `only_due` skips those that were backed up, or failed, in the last `PAUSE_SECONDS`. A missing chronicle counts
        as a failure if its file still exists, or if it is among those `served` in this run.
        """
        with suppress(StorageError, OSError):
            _load_all_that_a_backup_needs()
        earlier, self._failures = self._failures, {}
        found = shelf.contents()
        missed = {key: ref for key, ref in found.missing.items() if ref in served or Path(ref.location).exists()}
        for chronicle_id, ref in (found.refs | missed).items():
            failure = earlier.get(chronicle_id)
            if only_due and failure and failure.folder == folder and time.time() - failure.when < PAUSE_SECONDS:
                self._failures[chronicle_id] = failure
                continue
            try:
                _back_up(ref, chronicle_id, folder, only_due=only_due)
            except StorageError as error:
                message = f"{ref.title} was not backed up. {error.cause}"
                self._failures[chronicle_id] = _Failure(folder, time.time(), message)
                # The log may be on the disk that is full.
                with suppress(OSError):
                    print(f"{time.strftime('%Y-%m-%d %H:%M')} {plain(message)}", file=sys.stderr)


def _back_up(ref: ChronicleRef, chronicle_id: str, folder: BackupsFolder, *, only_due: bool) -> None:
    backups = files.DailyBackups(folder.path, chronicle_id, ref.title)
    if only_due and (age := backups.age()) is not None and age < PAUSE_SECONDS:
        return
    with files.stored_copy(ref.location, chronicle_id) as copy:
        if not backups.are_up_to_date(copy):
            folder.make_ready()
            backups.make(copy, datetime.date.today())


@cache
def _load_all_that_a_backup_needs() -> None:
    """Import all that a backup needs, by creating a throwaway ledger.

    An upgrade may replace Vitae's files before it asks this process for a last backup.
    """
    with TemporaryDirectory(prefix="vitae-") as folder, Ledger(Path(folder, "trial.vitae")) as ledger:
        ledger.begin("Trial", author="Vitae")
