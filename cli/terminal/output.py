"""A command's `Reply`, and printing it as terminal lines, as a document or as JSON."""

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

# A piece of output. "text" may have colors, "error" goes to standard error, and "document" is printed verbatim.
Chunk = tuple[Literal["text", "error", "document"], str]
_MAX_BUFFERED_CHUNKS = 1_000
_COALESCED_LENGTH = 100_000


def _coalesce(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Join neighboring chunks of the same kind, since each write has a fixed cost."""
    for kind, run in groupby(chunks, key=lambda chunk: chunk[0]):
        texts, length = [], 0
        for _, text in run:
            texts.append(text)
            if (length := length + len(text)) >= _COALESCED_LENGTH:
                yield kind, "".join(texts)
                texts, length = [], 0
        yield kind, "".join(texts)


class OutputSpool:
    """Output that is held back until the command has succeeded. It can be iterated only once.

    Long output overflows into a temporary file, so that memory does not grow with it.
    """

    def __init__(self) -> None:
        self._buffer: list[Chunk] = []
        self._file: IO[bytes] | None = None
        self._batches_written = 0

    def extend(self, chunks: Iterable[Chunk]) -> None:
        for chunk in chunks:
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
    """What a command returns to the terminal: its output in each form, and its exit code."""

    # The JSON object for --json. None if there is nothing to print but the spool.
    data: dict[str, Any] | None
    # Returns the lines for a terminal. It is a function, so that --json renders none.
    lines: Callable[[], Iterable[str]] = list
    exit_code: int = 0
    # Returns a file's text, such as CSV, which is printed verbatim in UTF-8 instead of `lines`.
    document: Callable[[], Iterable[str]] | None = None
    # The `Outcome` of a recording, for a caller that renders it another way.
    result: object = None
    # Rendered output to print first: a script's answers, or a long log.
    spool: OutputSpool | None = None
    # Remarks on the document. They go to standard error, so that redirected output holds only the document.
    aside: Sequence[str] = ()


def text_reply(text: str, **data: Any) -> Reply:
    """Return a reply that prints `text`, wrapped, or `data` under --json."""
    return Reply(data, lambda: [line for part in text.split("\n") for line in wrapped(part)])


def _print(chunk: Chunk) -> None:
    kind, text = chunk
    if kind == "document":
        click.echo(text.encode(), nl=False)
    else:
        click.echo(text, nl=False, err=kind == "error", color=False if os.environ.get("NO_COLOR") else None)


def echo(lines: Iterable[str], *, to_stderr: bool = False) -> None:
    """Print lines immediately, outside any reply."""
    if text := "".join(f"{line}\n" for line in lines):
        _print(("error" if to_stderr else "text", text))


def _to_json(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value))


def _json_parts(data: dict[str, Any], document: Callable[[], Iterable[str]] | None) -> Iterator[str]:
    """Yield a reply's JSON object piece by piece, so that a whole log is never held in memory."""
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
    """Yield everything that a reply prints, in order. An error's lines go to standard error, but a preview's do not."""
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
