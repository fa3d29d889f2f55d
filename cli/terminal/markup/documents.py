"""Rendering a log, a replay or a recap as CSV, Markdown or HTML. Users' text is escaped in each format."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from vitae_ledger import LogEntry, Recap
from vitae_ledger.files import escape_formulas
from vitae_ledger.text import plain
from vitae_ledger.wording.lines import Cell, Line, NameCell, PoolCell, TextCell, TrackCell
from vitae_ledger.wording.replay_lines import TALLY_COLUMNS, recap_texts, tally_rows

_COLUMNS = (
    *("entry", "date", "session", "recorded_at", "author", "command", "status", "disputed"),
    *("headline", "details", "note", "reason", "remarks"),
    *("private", "withheld", "pending", "via"),
)
_MARKUP = re.compile(r"[\\`*_\[\]~|$@]|^[#+=-]|(?<=^\d)[.)]|:(?=//)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_HEADINGS = {"title": "##", "heading": "###"}
_TONES = {"struck": "~~{}~~", "quiet": "*{}*"}


def _csv_cell(value: object) -> str:
    text = " | ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return str(value).lower() if isinstance(value, bool) else escape_formulas(plain(text))


def _csv_row(cells: Iterable[str]) -> str:
    csv.writer(row := io.StringIO()).writerow(cells)
    return row.getvalue()


def log_csv(entries: Iterable[LogEntry]) -> Iterator[str]:
    yield _csv_row(_COLUMNS)
    yield from (_csv_row(_csv_cell(getattr(entry, column)) for column in _COLUMNS) for entry in entries)


def _escaped(text: str) -> str:
    """Escape text, so that Markdown finds no markup, HTML or link in it."""
    return _MARKUP.sub(r"\\\g<0>", plain(text).strip()).translate(_ENTITIES)


def _cell(cell: Cell) -> str:
    """Render a cell as Markdown."""
    match cell:
        case NameCell():
            return _escaped(cell.text)
        case TrackCell():
            return " → ".join(f"`{marks}`" for marks in (cell.before, cell.marks) if marks)
        case PoolCell():
            return cell.worded("→")
        case TextCell():
            return " → ".join(_escaped(text) for text in (cell.before, cell.text) if text)
    return ""


def _items(line: Line, depth: int = 0) -> Iterator[str]:
    """Yield a line as a Markdown list item, followed by the lines under it as nested items."""
    parts = [f"**#{line.number}**" if line.number else "", " · ".join(filter(None, map(_cell, line.cells)))]
    parts.append(line.text and _TONES.get(line.tone, "{}").format(_escaped(line.text)))
    parts += [_escaped(f"[{mark}]") for mark in line.marks]
    yield f"{'  ' * depth}- {' '.join(filter(None, parts))}\n"
    for under in line.under:
        yield from _items(under, depth + 1)


def markdown(lines: Iterable[Line]) -> Iterator[str]:
    """Yield lines as Markdown: titles and headings as headings, and all else as list items."""
    gap = ""
    for line in lines:
        if line.tone in _HEADINGS:
            yield f"{gap}{_HEADINGS[line.tone]} {_escaped(line.text)}\n\n"
        else:
            yield from _items(line)
        gap = "" if line.tone in _HEADINGS else "\n"


def recap_markdown(recap: Recap) -> Iterator[str]:
    yield f"## {_escaped(recap.heading)}\n"
    yield from (f"\n{_escaped(line)}\n" for line in recap_texts(recap))
    if rows := tally_rows(recap):
        yield f"\n| {' | '.join(TALLY_COLUMNS)} |\n|---{'|--:' * (len(TALLY_COLUMNS) - 1)}|\n"
        yield from (f"| {' | '.join([_escaped(name), *figures])} |\n" for name, *figures in rows)


def html(lines: Iterable[Line]) -> Iterator[str]:
    """Yield lines as one HTML page, whose title is the first line."""
    title, *rest = lines
    yield _render_html(title=title.text, lines=rest, kind=lambda cell: type(cell).__name__)


def recap_html(recap: Recap) -> Iterator[str]:
    rows = tally_rows(recap)
    yield _render_html(title=recap.heading, aloud=recap_texts(recap), columns=TALLY_COLUMNS, tally=rows)


def _render_html(**values: object) -> str:
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return pages.get_template("recap.html").render(**values)
