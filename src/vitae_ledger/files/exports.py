"""Export files on disk: written whole or not at all, and never over something that would be lost."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from vitae_ledger import BadInput, Chronicle, Refusal, StorageError
from vitae_ledger.ledger.errors import Unconfirmed
from vitae_ledger.ledger.format.export import read_header
from vitae_ledger.ledger.store.drafts import draft_of, publish, sync

SQLITE_START = b"SQLite format 3"


@contextmanager
def file_errors(path: Path, done: str = "written") -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise StorageError(f"{path} cannot be {done}: {getattr(error, 'strerror', error)}.") from None


def check_apart(location: str, path: Path) -> None:
    """Refuses a path that is the ledger itself. It goes by name, since a script's ledger may not be there yet."""
    with file_errors(path):
        ledger = os.path.realpath(os.path.expanduser(location))  # noqa: PTH111
        if os.path.realpath(path) in (ledger, f"{ledger}-journal"):
            raise Refusal(f"{path} is a ledger's own file, and is never written over.")


def check_target(chronicle: Chronicle, path: Path, *, overwrite: bool) -> None:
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
    with suppress(FileNotFoundError):
        found = path.stat()
        return found.st_ino, found.st_mtime_ns
    return None


def _holds_as_much(chronicle: Chronicle, path: Path, entries: int) -> bool:
    with path.open("rb") as file:
        return chronicle.includes_export(file) and read_header(file).entries >= entries


@contextmanager
def writing(chronicle: Chronicle, path: Path) -> Iterator[tuple[int, str]]:
    """Yields the entries and the seal. The file takes its name when the block ends well."""
    with ExitStack() as drafted:
        with file_errors(path):
            target = Path(os.path.realpath(path))
            checked = _version(target)
            draft = drafted.enter_context(draft_of(target))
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
                check_target(chronicle, path, overwrite=False)
            publish(draft, target, replace=True)
