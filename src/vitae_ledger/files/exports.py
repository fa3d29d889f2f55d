"""Export files on disk: written whole or not at all, and never over something that would be lost."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from vitae_ledger import BadInput, Chronicle, Refusal, StorageError
from vitae_ledger.files.file_io import SQLITE_START, file_errors
from vitae_ledger.ledger.errors import Unconfirmed
from vitae_ledger.ledger.format.export import read_header
from vitae_ledger.ledger.store.atomic_files import publish, staging_file, sync


def check_not_the_ledger(location: str, path: Path) -> None:
    """Refuse a path that is the file of the ledger at `location`, or its journal.

    Only the names are compared, since a script's ledger may not exist yet.
    """
    with file_errors(path):
        ledger = os.path.realpath(os.path.expanduser(location))  # noqa: PTH111
        if os.path.realpath(path) in (ledger, f"{ledger}-journal"):
            raise Refusal(f"{path} is a ledger's own file, and is never written over.")


def check_export_target(chronicle: Chronicle, path: Path, *, overwrite: bool) -> None:
    """Raise an error if an export must not be written over the file at `path`.

    A database or a read-only file is always refused. Any other that has content needs `overwrite`, unless it is an
    earlier export of this chronicle.
    """
    with file_errors(path):
        if not path.exists():
            return
        if not path.is_file():
            raise BadInput(f"{path} is not a file. Without FILE, `export` writes to the output.")
        with path.open("rb") as file:
            start = file.read(len(SQLITE_START))
            if start == SQLITE_START:
                raise Refusal(f"{path} is a ledger or another database, and is never written over.")
            if start and not overwrite and not chronicle.includes_export(file):
                raise Unconfirmed(
                    f"{path} is not an earlier export of this chronicle.",
                    "not_an_earlier_export",
                    "Add {yes} to write over it.",
                )
        if not os.access(path, os.W_OK):
            raise StorageError(f"{path} is read-only, so it is not written over.")


def _version(path: Path) -> tuple[int, int] | None:
    """Return a value that changes when the file is written or replaced, or None if there is no file."""
    with suppress(FileNotFoundError):
        stat = path.stat()
        return stat.st_ino, stat.st_mtime_ns
    return None


def _holds_as_much(chronicle: Chronicle, path: Path, entries: int) -> bool:
    """Return whether the file is an export of this chronicle with at least this many entries."""
    with path.open("rb") as file:
        return chronicle.includes_export(file) and read_header(file).entries >= entries


@contextmanager
def writing_export(chronicle: Chronicle, path: Path) -> Iterator[tuple[int, str]]:
    """Export a chronicle to a temporary file, and yield its number of entries and its seal.

    The file is renamed to `path` only if the block ends without an error.
    """
    with ExitStack() as drafted:
        with file_errors(path):
            target = Path(os.path.realpath(path))
            checked = _version(target)
            draft = drafted.enter_context(staging_file(target))
            with draft.open("wb") as file:
                if checked:
                    draft.chmod(target.stat().st_mode)
                entries, seal = chronicle.export(file)
                file.flush()
                sync(file.fileno())
        yield entries, seal
        with file_errors(path):
            # Another program, or a later line of the script, may have written there meanwhile.
            if _version(target) not in (checked, None):
                if _holds_as_much(chronicle, target, entries):
                    return
                check_export_target(chronicle, path, overwrite=False)
            publish(draft, target, replace=True)
