"""Keeping a long transaction's unsaved entries and snapshots in a temporary file, so that they take little memory."""

import io
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from vitae_ledger.ledger.errors import StorageError

_IN_MEMORY = 2**20


@contextmanager
def temporary_file_errors() -> Iterator[None]:
    """Translate an `OSError` inside the block into a `StorageError` about a temporary file."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"A temporary file cannot be written: {error.strerror}.") from error


class Spool:
    """An appendable list of byte strings, which moves from memory to a temporary file as it grows."""

    def __init__(self) -> None:
        self._file: IO[bytes] = io.BytesIO()
        self._offsets = array("Q", [0])

    def __del__(self) -> None:
        self._file.close()

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> bytes:
        return self.read(index, self._offsets[index + 1] - self._offsets[index])

    def __delitem__(self, tail: slice) -> None:
        """Cut off the end of the list. Only the form `del spool[length:]` is supported."""
        del self._offsets[tail.start + 1 :]

    def read(self, index: int, size: int) -> bytes:
        """Return the first `size` bytes of the item at `index`."""
        self._file.seek(self._offsets[index])
        return self._file.read(size)

    def append(self, item: bytes) -> None:
        """Add an item at the end. If the write fails, raise `StorageError` and leave the spool as it was."""
        end = self._offsets[-1]
        with temporary_file_errors():
            if end > _IN_MEMORY and isinstance(self._file, io.BytesIO):
                self._file = _file_of(self._file.getvalue())
            self._file.seek(end)
            _write(self._file, item)
        self._offsets.append(end + len(item))


def _file_of(content: bytes) -> IO[bytes]:
    from tempfile import TemporaryFile

    # Unbuffered, so that a full disk fails the write that met it, and no later one.
    file = TemporaryFile(buffering=0)  # noqa: SIM115
    try:
        _write(file, content)
    except OSError:
        file.close()
        raise
    return file


def _write(file: IO[bytes], content: bytes) -> None:
    while content:
        content = content[file.write(content) :]
