"""A whole chronicle as JSON Lines: a header, then each entry exactly as it is stored."""

import codecs
from collections.abc import Iterator
from typing import BinaryIO

import msgspec
from msgspec import Struct

from vitae_ledger.ledger.audit import Chain
from vitae_ledger.ledger.entries import FORMAT, MILESTONE, hash_of, unseal
from vitae_ledger.ledger.errors import BadInput, DamagedEntry, Refusal, StorageError
from vitae_ledger.ledger.history import History, Progress
from vitae_ledger.ledger.store import Row

_LONGEST_HEADER = 1_000
_LONGEST_LINE = 512 * 1024 * 1024


class Header(Struct, frozen=True, forbid_unknown_fields=True):
    """Comes first, and says how the file must end, so that a cut at a line's end shows too."""

    vitae_export: int
    chronicle: str
    entries: int
    seal: str


class _Version(Struct):
    vitae_export: int


def write_export(history: History, file: BinaryIO, progress: Progress) -> Header:
    stream = history.stream
    header = Header(FORMAT, stream.chronicle, stream.head, stream.seal)
    file.write(msgspec.json.encode(header) + b"\n")
    for row in stream.rows(0, header.entries):
        if unseal(row.state) is None:
            raise DamagedEntry(row.originator_version, "it does not match its hash")
        file.write(row.state + b"\n")
        if row.originator_version % MILESTONE == 0:
            progress("Exporting", row.originator_version, header.entries)
    return header


def read_header(file: BinaryIO) -> Header:
    file.seek(0)
    line = file.readline(_LONGEST_HEADER).removeprefix(codecs.BOM_UTF8)
    try:
        if msgspec.json.decode(line, type=_Version).vitae_export != FORMAT:
            raise Refusal("This export is in a newer format. Upgrade Vitae.")
        return msgspec.json.decode(line, type=Header)
    except (msgspec.DecodeError, UnicodeError):
        if line.startswith((b'{"vitae_export"', b'{"hash"')):
            raise Refusal("The export's header is cut off, edited or missing.") from None
        raise BadInput("This is not a Vitae export: its first line is no export header.") from None


def is_earlier_export(file: BinaryIO, history: History) -> bool:
    """Whether the file holds nothing that this history lacks."""
    try:
        header = read_header(file)
    except (BadInput, Refusal):
        return False
    rows = history.stream.rows(header.entries - 1, header.entries) if 1 <= header.entries <= history.head else []
    return any(hash_of(row.state) == header.seal for row in rows)


class Export:
    """An export file, read as rows for the store. Raises at the first line that does not belong."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.header = read_header(file)
        self.title = ""

    def rows(self, label: str, progress: Progress) -> Iterator[Row]:
        header, chain = read_header(self._file), Chain(self.header.chronicle)
        lines = iter(lambda: self._file.readline(_LONGEST_LINE), b"")
        try:
            for sealed in filter(None, map(bytes.strip, lines)):
                entry = chain.add(sealed)
                self.title = chain.title
                yield Row(chain.chronicle, entry.number, entry.topic, sealed)
                if entry.number % MILESTONE == 0:
                    progress(label, entry.number, header.entries)
        except StorageError as fault:
            raise Refusal(f"The export is cut off, edited or too new. {fault}") from None
        if chain.length < max(1, header.entries):
            raise Refusal(f"The export is cut off: it ends after {chain.length:,} of {header.entries:,} entries.")
        if (chain.length, chain.seal) != (header.entries, header.seal):
            raise Refusal("The export has been edited: its entries do not end in the seal that its header names.")
