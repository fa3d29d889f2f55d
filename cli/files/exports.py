"""Export files on disk: written whole or not at all, and never over something that would be lost."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vitae_ledger import BadInput, Chronicle, Ledger, Refusal, StorageError
from vitae_ledger.ledger.errors import Unconfirmed

_SQLITE = b"SQLite format 3"


@contextmanager
def _write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise StorageError(f"{path} cannot be written: {getattr(error, 'strerror', error)}.") from None


def check_target(chronicle: Chronicle, path: Path, *, overwrite: bool) -> None:
    with _write_errors(path):
        if not path.exists():
            return
        if not path.is_file():
            raise BadInput(f"{path} is not a file. Without FILE, `export` writes to the output.")
        with path.open("rb") as file:
            start = file.read(len(_SQLITE))
            if start == _SQLITE:
                raise Refusal(f"{path} is a ledger or another database, and is never written over.")
            if start and not overwrite and not chronicle.includes_export(file):
                raise Unconfirmed(f"{path} is not an earlier export of this chronicle. Add --yes to write over it.")


@contextmanager
def writing(chronicle: Chronicle, path: Path) -> Iterator[tuple[int, str]]:
    """Yields the entries and the seal. The file takes its name when the block ends well."""
    with _write_errors(path):
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".vitae-{os.urandom(6).hex()}.draft")
        file = draft.open("xb")
    try:
        with _write_errors(path), file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            written = chronicle.export(file)
            file.flush()
            os.fsync(file.fileno())
        yield written
        with _write_errors(path):
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def restore(ledger: Ledger, path: Path) -> Chronicle:
    try:
        with path.open("rb") as file:
            return ledger.restore(file)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror or 'it must be a file, not a pipe'}.") from None
