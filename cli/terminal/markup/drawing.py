"""Rendering the library's lines for a terminal: colors, columns, health tracks as boxes, and blood as a bar."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

from vitae_ledger.cli.terminal.markup.text import WIDTH, flowed, padded, paint, shortened, width, wrapped
from vitae_ledger.wording.lines import Cell, Line, NameCell, PoolCell, ProgressCell, TextCell, Tone, TrackCell, boxed

_STYLES: dict[Tone, dict[str, Any]] = {
    "title": {"bold": True},
    "heading": {"dim": True},
    "strong": {"bold": True},
    "quiet": {"dim": True},
    "aside": {"italic": True},
    "warning": {"fg": "yellow"},
    "grave": {"fg": "bright_red", "bold": True},
    "struck": {"strikethrough": True, "dim": True},
}
_MARK_COLORS = {"*": "bright_magenta", "X": "bright_red", "/": "yellow"}


def bar(part: int, whole: int, color: str, length: int = 10) -> str:
    """Return a colored bar of `length` characters, filled in the ratio of `part` to `whole`."""
    # Rounding never makes the bar look empty or full when it is not.
    filled = length if part >= whole else max(min(1, part), part * length // whole)
    return paint("█" * filled, fg=color) + paint("░" * (length - filled), dim=True)


def _painted_mark(mark: str) -> str:
    return paint(mark, fg=_MARK_COLORS[mark], bold=True) if mark in _MARK_COLORS else mark


@lru_cache(maxsize=1024)
def _boxes(track: str, compact: bool) -> str:
    """Return a health track with its marks colored, and in boxes unless it is `compact`."""
    marks = list(map(_painted_mark, track))
    return "".join(marks) if compact else boxed(marks)


def _cell_parts(cell: Cell, name_column: int) -> list[str]:
    """Render a cell as the parts between which a line may break. A name is padded to the width `name_column`."""
    match cell:
        case NameCell():
            return [padded(shortened(cell.text, cell.longest), name_column)]
        case TrackCell():
            was, now = cell.before and f"{_boxes(cell.before, cell.compact)} ->", _boxes(cell.marks, cell.compact)
            return [f"{was} {now}".lstrip()] if width(was + now) < WIDTH - 5 else [was, now]
        case PoolCell(bar=True):
            return [f"{cell.label} {bar(cell.points, cell.most, 'red')} {cell.points:>2}/{cell.most:<2}"]
        case PoolCell():
            return [padded(cell.worded("->"), cell.width)]
        case ProgressCell():
            return [bar(cell.part, cell.whole, "cyan", 24)]
    was = cell.before and f"{cell.before} -> "
    parts = wrapped(cell.text, **_STYLES.get(cell.tone, {})) if cell.text else [""]
    return [padded(was + part, cell.width) for part in parts]


def _draw_line(line: Line, indent: int, name_column: int) -> Iterator[str]:
    """Yield the terminal lines for one line, and for the lines under it."""
    label = paint(f"#{line.number:<2}", fg="cyan") if line.number else "".join(map(_painted_mark, line.label))
    lead = " " * indent + (label and f"{label} ")
    hang = width(lead)
    under = hang if label else indent + 2
    text = ("-- " if line.tone == "heading" else "") + line.text + "".join(f" [{mark}]" for mark in line.marks)
    style = _STYLES.get(line.tone, {})
    if text and not line.cells:
        yield from wrapped(text, hang, lead, **style)
        yield from drawn(line.under, under) if line.under else ()
        return
    cells = [chunk for cell in line.cells for chunk in _cell_parts(cell, name_column)]
    beside = lead + "".join(f"{cell}  " for cell in cells)
    # Text wraps beside a column, and otherwise goes under the cells if it does not fit.
    columns = all(isinstance(cell, TextCell) and cell.width for cell in line.cells)
    if text and (columns or width(beside + paint(text)) <= WIDTH):
        yield from wrapped(text, width(beside), beside, **style)
    elif cells:
        yield from flowed(cells, indent)[: 1 if line.clipped else None]
        yield from wrapped(text, under, **style) if text else ()
    elif not line.under:
        yield ""
    yield from drawn(line.under, under) if line.under else ()


def _leading_name(line: Line) -> NameCell | None:
    return line.cells[0] if line.cells and isinstance(line.cells[0], NameCell) else None


def drawn(lines: Iterable[Line], indent: int = 0) -> Iterator[str]:
    """Yield the terminal lines for the library's lines, with the names of neighboring rows in one column."""
    for named, run in groupby(lines, lambda line: _leading_name(line) is not None):
        # Only lines that start with a name are buffered, so that a whole log can stream through.
        rows = list(run) if named else []
        column = max(
            (width(shortened(name.text, name.longest)) for name in map(_leading_name, rows) if name), default=0
        )
        for line in rows or run:
            yield from _draw_line(line, indent, column)
