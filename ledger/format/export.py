"""A whole chronicle as JSON Lines: a header, then each entry exactly as it is stored."""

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
_LINE_END = len("}\r\n")
_USUAL_LINE = 64 * 1024
_LONGEST_LINE = 512 * 1024 * 1024


class Header(Struct, frozen=True, forbid_unknown_fields=True):
    """Comes first, and says how the file must end, so that a cut at a line's end shows too."""

    vitae_export: int
    chronicle: Annotated[str, Meta(pattern=rf"^(?!{DIRECTORY}\Z)[A-Za-z0-9_-]{{1,64}}\Z")]
    entries: int
    seal: str


class _Version(Struct):
    vitae_export: int


class StoredEntries(Protocol):
    """One chronicle's entries, as they are stored."""

    @property
    def chronicle(self) -> str: ...
    @property
    def head(self) -> int: ...
    @property
    def seal(self) -> str: ...
    def sealed(self) -> Iterator[bytes]: ...


class _ExportText(io.TextIOWrapper):
    """An export from its start, in UTF-8 or in the UTF-16 that PowerShell saves."""

    def __init__(self, file: BinaryIO) -> None:
        file.seek(0)
        wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        file.seek(0)
        super().__init__(file, encoding="utf-16" if wide else "utf-8-sig", errors="replace", newline="\n")

    def close(self) -> None:
        """The file is the caller's."""

    def lines(self) -> Iterator[bytes]:
        """In UTF-8. Of a long line that is no sound entry, only the start is kept, which is enough to refuse it."""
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
        """Reads to the line's end, a piece at a time. The closing brace and the line break are no part of the body."""
        digest, unhashed = sha256(), start[BODY_START:]
        for piece in self._rest_of_line():
            digest.update(unhashed[:-_LINE_END])
            unhashed = unhashed[-_LINE_END:] + piece
        digest.update(unhashed.rstrip()[:-1])
        return digest.hexdigest() == hash_of(start)


def write_export(stream: StoredEntries, file: BinaryIO, progress: Progress) -> Header:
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
    """Whether the file holds nothing that the stream lacks."""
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
    """An export file, read entry by entry. Raises at the first line that does not belong."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.header = read_header(file)
        self.title = ""

    def entries(self, label: str, progress: Progress) -> Iterator[tuple[Entry, bytes]]:
        """Each with the sealed bytes to store."""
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
