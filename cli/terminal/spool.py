"""Output that waits in a temporary file until it is known to be good, so that memory does not grow with it."""

import marshal
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import IO, Literal

from vitae_ledger import StorageError

# Text may have colors, an error goes to standard error, and a document is printed exactly as it is.
Piece = tuple[Literal["text", "error", "document"], str]
_MOST_HELD = 1_000
_MOST_JOINED = 100_000


def joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Fewer and longer pieces, since each write has a cost of its own."""
    for kind, run in groupby(pieces, key=lambda piece: piece[0]):
        texts, length = [], 0
        for _, text in run:
            texts.append(text)
            if (length := length + len(text)) >= _MOST_JOINED:
                yield kind, "".join(texts)
                texts, length = [], 0
        yield kind, "".join(texts)


class OutputSpool:
    """It can be read once."""

    def __init__(self) -> None:
        self._held: list[Piece] = []
        self._file: IO[bytes] | None = None
        self._written = 0

    def extend(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            self._held.append(piece)
            if len(self._held) >= _MOST_HELD:
                self._write()

    def _write(self) -> None:
        import tempfile

        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 - `clear` closes it.
            marshal.dump(list(joined(self._held)), self._file)
            self._file.flush()
        except OSError as error:
            raise StorageError(f"The answers cannot be kept in a temporary file: {error.strerror}.") from None
        self._held, self._written = [], self._written + 1

    def clear(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
        self._held, self._file, self._written = [], None, 0

    def __iter__(self) -> Iterator[Piece]:
        try:
            if self._file:
                self._file.seek(0)
                for _ in range(self._written):
                    yield from marshal.load(self._file)
            yield from self._held
        finally:
            self.clear()
