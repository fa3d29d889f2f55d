"""Writing and reading an export: a whole chronicle as JSON Lines, with a header and then each entry as it is stored."""

import codecs
import io
from collections.abc import Iterator
from hashlib import sha256
from typing import Annotated, BinaryIO, Protocol

import msgspec
from msgspec import Meta, Struct

from vitae_ledger.ledger.errors import BadInput, Refusal, StorageError
from vitae_ledger.ledger.format.chain import BODY_START, DIRECTORY, Chain, hash_of
from vitae_ledger.ledger.format.entries import FORMAT, MILESTONE, Entry
from vitae_ledger.ledger.progress import Progress

_LONGEST_HEADER = 1_000
_ENTRY_START = b'{"hash"'
# The most bytes that can follow a sealed body on its line, which are not hashed.
_LINE_END = len("}\r\n")
_USUAL_LINE = 64 * 1024
_LONGEST_LINE = 512 * 1024 * 1024


class Header(Struct, frozen=True, forbid_unknown_fields=True):
    """An export's first line. It gives the number of entries and the last hash, so that missing lines are noticed."""

    vitae_export: int
    chronicle: Annotated[str, Meta(pattern=rf"^(?!{DIRECTORY}\Z)[A-Za-z0-9_-]{{1,64}}\Z")]
    entries: int
    seal: str


class _Version(Struct):
    vitae_export: int


class StoredEntries(Protocol):
    """What an export needs of the store's `Stream`: one chronicle's sealed entries."""

    @property
    def chronicle(self) -> str: ...
    @property
    def head(self) -> int: ...
    @property
    def seal(self) -> str: ...
    def sealed(self) -> Iterator[bytes]: ...


class _ExportText(io.TextIOWrapper):
    """An export file, read as text from its start, in UTF-8 or in the UTF-16 that PowerShell saves."""

    def __init__(self, file: BinaryIO) -> None:
        file.seek(0)
        wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        file.seek(0)
        super().__init__(file, encoding="utf-16" if wide else "utf-8-sig", errors="replace", newline="\n")

    def close(self) -> None:
        """Leave the underlying file open, since the caller owns it."""

    def lines(self) -> Iterator[bytes]:
        """Yield the remaining lines that are not blank, in UTF-8.

        A long line is loaded whole only if it matches its hash. Otherwise it comes in pieces, and the first piece is
        enough for the caller to refuse it, so a bad file cannot fill the memory.
        """
        while text := self.readline(_USUAL_LINE):
            line = text.encode()
            if not text.endswith("\n") and line.startswith(_ENTRY_START):
                position = self.tell()
                if self._matches_its_hash(line):
                    self.seek(position)
                    line = b"".join([line, *self._rest_of_line()])
            if line := line.strip():
                yield line

    def _rest_of_line(self) -> Iterator[bytes]:
        length = 0
        while piece := self.readline(_USUAL_LINE).encode():
            length += len(piece)
            if length > _LONGEST_LINE:
                raise Refusal(f"The export has a line longer than the limit, {_LONGEST_LINE // 2**20} MB.")
            yield piece
            if piece.endswith(b"\n"):
                return

    def _matches_its_hash(self, start: bytes) -> bool:
        """Whether the sealed entry that begins with `start` matches its hash. Reads the rest of the line in pieces."""
        digest, unhashed = sha256(), start[BODY_START:]
        for piece in self._rest_of_line():
            digest.update(unhashed[:-_LINE_END])
            unhashed = unhashed[-_LINE_END:] + piece
        digest.update(unhashed.rstrip()[:-1])
        return digest.hexdigest() == hash_of(start)


def write_export(stream: StoredEntries, file: BinaryIO, progress: Progress) -> Header:
    """Write all of a chronicle's entries to `file`, checking the hash chain, and return the header."""
    header = Header(FORMAT, stream.chronicle, stream.head, stream.seal)
    file.write(msgspec.json.encode(header) + b"\n")
    chain = Chain(stream.chronicle)
    for sealed in stream.sealed():
        # A backup that could not be restored is worse than an error.
        chain.link(sealed)
        file.write(sealed + b"\n")
        if chain.length % MILESTONE == 0:
            progress("Exporting", chain.length, header.entries)
    return header


def read_header(file: BinaryIO) -> Header:
    return _header(_ExportText(file))


def _header(text: _ExportText) -> Header:
    line = text.readline(_LONGEST_HEADER).encode()
    try:
        version = msgspec.json.decode(line, type=_Version).vitae_export
        if version > FORMAT:
            raise Refusal("This export is in a newer format. Upgrade Vitae.")
        if version < 1:
            raise Refusal("The export's header has been edited: it names no format.")
        return msgspec.json.decode(line, type=Header)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        if line.startswith((b'{"vitae_export"', _ENTRY_START)):
            raise Refusal("The export's header is cut off, edited or missing.") from None
        raise BadInput("This is not a Vitae export: its first line is no export header.") from None


def is_earlier_export(file: BinaryIO, stream: StoredEntries) -> bool:
    """Whether `file` is an export of this chronicle that holds nothing that `stream` lacks."""
    text = _ExportText(file)
    try:
        header = _header(text)
        if header.chronicle != stream.chronicle or header.entries > stream.head:
            return False
        ours = stream.sealed()
        return all(next(ours, b"").startswith(line) for line in text.lines())
    except (BadInput, Refusal):
        return False


class Export:
    """Reads an export file. `title` is set once the first entry has been read."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.header = read_header(file)
        self.title = ""

    def entries(self, label: str, progress: Progress) -> Iterator[tuple[Entry, bytes]]:
        """Check and yield each entry, with its sealed bytes. Raises `Refusal` if the export is cut off or edited."""
        text = _ExportText(self._file)
        header, chain = _header(text), Chain(self.header.chronicle)
        try:
            for sealed in text.lines():
                entry = chain.replay(sealed)
                self.title = chain.title
                yield entry, sealed
                if entry.number % MILESTONE == 0:
                    progress(label, entry.number, header.entries)
        except StorageError as fault:
            raise Refusal(f"The export is cut off, edited or too new. {fault}") from None
        except RecursionError:
            raise Refusal(f"The export has been edited: entry #{chain.length + 1} is not an entry.") from None
        if chain.length < max(1, header.entries):
            raise Refusal(f"The export is cut off: it ends after {chain.length:,} of {header.entries:,} entries.")
        if (chain.length, chain.seal) != (header.entries, header.seal):
            raise Refusal("The export has been edited: its entries do not end in the seal that its header names.")
