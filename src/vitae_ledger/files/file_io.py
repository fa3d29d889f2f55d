"""Reading a user's file as text, and turning faults into errors that name the file and the place in it."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from vitae_ledger.ledger.errors import BadInput, StorageError, Unconfirmed
from vitae_ledger.ledger.limits import MAX_FILE_BYTES
from vitae_ledger.text import plain

Source = str | os.PathLike[str] | bytes | BinaryIO
NAMELESS = "The file"
# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_ENCODING_HINT = "{encoding}, such as cp1251 (Cyrillic), cp1250 (Central European) or mac-roman"
_CELL_ENDS = ',;\t\r\n"'
_MOST_SHOWN = 12
SQLITE_START = b"SQLite format 3"


class AmbiguousText(Unconfirmed):
    """Raised for a file of unknown encoding. `samples` are its parts beyond ASCII, decoded as Windows-1252."""

    def __init__(self, name: str, samples: list[str]) -> None:
        super().__init__(
            f"{name} is not UTF-8, so its letters are ambiguous. As Windows-1252 they read: {'; '.join(samples)}.",
            "ambiguous_encoding",
            f"If that is right, give {{yes}}. If not, save it as UTF-8, or give its {_ENCODING_HINT}.",
            samples=samples,
        )
        self.samples = samples


class _LocatedError(BadInput):
    """A `BadInput` whose message already starts with a place in a file."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` before the message of any `BadInput` in the block. Nested: "roster.csv, row 3, column Blood: ..."."""
    try:
        yield
    except BadInput as error:
        cause = f"{place}{',' if isinstance(error, _LocatedError) else ':'} {error.cause}"
        raise _LocatedError(cause, error.code, error.remedy, **error.facts) from None


def name_of(source: Source, name: str) -> str:
    """Return what messages call the file: `name`, or else its path, or else "The file"."""
    return name or (os.fspath(source) if isinstance(source, str | os.PathLike) else NAMELESS)


def read_text(
    source: Source, limit: int = MAX_FILE_BYTES, *, name: str = "", encoding: str | None = None, yes: bool = False
) -> str:
    """Read a source as text, decoded by its byte-order mark, or else as `encoding`, or else as UTF-8.

    A file that then turns out not to be UTF-8 raises `AmbiguousText`, unless `yes` accepts it as Windows-1252.
    """
    name = name_of(source, name)
    data = read_bytes(source, name, limit)
    encoding = next((marked for mark, marked in _BYTE_ORDER_MARKS.items() if data.startswith(mark)), encoding)
    if encoding is None:
        _check_is_text(b"\0" not in data, name)
        try:
            return data.decode("utf-8")
        except UnicodeError:
            if not yes:
                raise AmbiguousText(name, _doubtful_parts(data.decode("cp1252", "replace"))) from None
            encoding = "cp1252"
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        place = f", at byte {error.start + 1:,}" if isinstance(error, UnicodeDecodeError) else ""
        cause = f"{name} is not valid {encoding}{place}."
        raise BadInput(cause, "wrong_encoding", f"Save it as UTF-8, or give its {_ENCODING_HINT}.") from None
    except (LookupError, ValueError):
        cause = f"There is no encoding called '{encoding[:60]}'."
        raise BadInput(cause, "unknown_encoding", f"Give the file's {_ENCODING_HINT}.") from None
    _check_is_text("\0" not in text, name)
    return text


def read_bytes(source: Source, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """Read a source's bytes. Raises `BadInput`, about `name`, if it cannot be read or is larger than `limit`."""
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).open("rb") as file:
                data = file.read(limit + 1)
        else:
            data = source if isinstance(source, bytes) else source.read(limit + 1)
    except (OSError, ValueError) as error:
        raise BadInput(f"{name} cannot be read: {getattr(error, 'strerror', error)}.", "unreadable") from None
    if len(data) > limit:
        raise BadInput(f"{name} is larger than the limit, {limit // 2**20} MB.", "too_large")
    return data


def _check_is_text(is_text: bool, name: str) -> None:
    if not is_text:
        raise BadInput(f"{name} is not a text file.", "not_text", "Save it as text or CSV, in UTF-8.")


def _doubtful_parts(text: str) -> list[str]:
    """Return the first few cells or phrases of the text that have characters beyond ASCII."""
    parts: dict[str, None] = {}
    for match in islice(re.finditer(f"[^\0-\x7f][^{_CELL_ENDS}]{{0,50}}", text), 1_000):
        before = re.split(f"[{_CELL_ENDS}]", text[max(0, match.start() - 40) : match.start()])[-1]
        parts[plain((before + match[0]).strip(" "))] = None
    return list(parts)[:_MOST_SHOWN]


@contextmanager
def file_errors(path: Path, verb: str = "written") -> Iterator[None]:
    """Turn an `OSError` or a `ValueError` in the block into a `StorageError`, like "PATH cannot be written"."""
    try:
        yield
    except (OSError, ValueError) as error:
        raise StorageError(f"{path} cannot be {verb}: {getattr(error, 'strerror', error)}.") from None
