"""x"""

import json
import marshal
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import IO, Any, Literal

import click
import msgspec

from vitae_ledger import StorageError
from vitae_ledger.cli.terminal.markup.text import wrapped
from vitae_ledger.commands import WholeLog

# Text may have colors, an error goes to standard error, and a document is printed exactly as it is.
Chunk = tuple[Literal["text", "error", "document"], str]
_MAX_BUFFERED_CHUNKS = 1_000
_COALESCED_LENGTH = 100_000


def _coalesce(output_chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Fewer and longer pieces, since each write has a cost of its own."""
    for kind, run in groupby(output_chunks, key=lambda chunk: chunk[0]):
        texts, length = [], 0
        for _, text in run:
            texts.append(text)
            if (length := length + len(text)) >= _COALESCED_LENGTH:
                yield kind, "".join(texts)
                texts, length = [], 0
        yield kind, "".join(texts)


class OutputSpool:
    """It can be read once."""

    def __init__(self) -> None:
        self._buffer: list[Chunk] = []
        self._file: IO[bytes] | None = None
        self._batches_written = 0

    def extend(self, output_chunks: Iterable[Chunk]) -> None:
        for chunk in output_chunks:
            self._buffer.append(chunk)
            if len(self._buffer) >= _MAX_BUFFERED_CHUNKS:
                self._write()

    def _write(self) -> None:
        import tempfile

        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 - `clear` closes it.
            marshal.dump(list(_coalesce(self._buffer)), self._file)
            self._file.flush()
        except OSError as error:
            raise StorageError(f"The answers cannot be kept in a temporary file: {error.strerror}.") from None
        self._buffer, self._batches_written = [], self._batches_written + 1

    def clear(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
        self._buffer, self._file, self._batches_written = [], None, 0

    def __iter__(self) -> Iterator[Chunk]:
        try:
            if self._file:
                self._file.seek(0)
                for _ in range(self._batches_written):
                    yield from marshal.load(self._file)
            yield from self._buffer
        finally:
            self.clear()


@dataclass
class Reply:
    data: dict[str, Any] | None  # None: the command has printed for itself.
    lines: Callable[[], Iterable[str]] = list
    exit_code: int = 0
    # A file's worth of text, such as CSV: printed as it is, in UTF-8.
    document: Callable[[], Iterable[str]] | None = None
    # The library's own answer, for a front end that shows it another way.
    result: object = None
    # What is ready to print before it: a script's answers, or a long log.
    spool: OutputSpool | None = None
    # Lines about the document, which go to standard error so that it stays clean.
    aside: Sequence[str] = ()


def text_reply(text: str, **data: Any) -> Reply:
    return Reply(data, lambda: [line for part in text.split("\n") for line in wrapped(part)])


def _print(chunk: Chunk) -> None:
    kind, text = chunk
    if kind == "document":
        click.echo(text.encode(), nl=False)
    else:
        click.echo(text, nl=False, err=kind == "error", color=False if os.environ.get("NO_COLOR") else None)


def echo(lines: Iterable[str], *, to_stderr: bool = False) -> None:
    if text := "".join(f"{line}\n" for line in lines):
        _print(("error" if to_stderr else "text", text))


def _to_json(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value))


def _json_parts(data: dict[str, Any], document: Callable[[], Iterable[str]] | None) -> Iterator[str]:
    """One object, in pieces, so that a whole log is never held in memory."""
    logs = {key: value for key, value in data.items() if isinstance(value, WholeLog)}
    yield _to_json({"ok": True} | {key: value for key, value in data.items() if key not in logs}).removesuffix("}")
    for key, log in logs.items():
        yield f", {_to_json(key)}: ["
        yield from ((", " if index else "") + _to_json(entry) for index, entry in enumerate(log))
        yield "]"
    if document:
        yield ', "text": "'
        yield from (_to_json(text)[1:-1] for text in document())
        yield '"'
    yield "}\n"


def output_chunks(reply: Reply, *, as_json: bool) -> Iterator[Chunk]:
    """All that there is to print."""
    yield from reply.spool or ()
    if reply.data is None:
        return
    if as_json:
        yield from (("text", text) for text in _json_parts(reply.data, reply.document))
    elif reply.document:
        yield from (("document", text) for text in reply.document())
        yield from (("error", f"{line}\n") for line in reply.aside)
    elif reply.data.get("error") in (None, "confirm"):
        yield from (("text", f"{line}\n") for line in reply.lines())
    else:
        yield from (("error", f"{line}\n") for line in reply.lines())


def print_reply(reply: Reply, *, as_json: bool) -> None:
    for chunk in _coalesce(output_chunks(reply, as_json=as_json)):
        _print(chunk)
    sys.stdout.flush()
