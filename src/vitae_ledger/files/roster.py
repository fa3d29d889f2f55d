"""A CSV roster: a row for each character, and a column for each option of `add`."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import asdict

from vitae_ledger import BadInput, Rules
from vitae_ledger.files import cells, columns, formulas
from vitae_ledger.files.found import Found, Listing
from vitae_ledger.files.reading import located
from vitae_ledger.ledger.names import fold, suggestion
from vitae_ledger.ledger.rules.state import DECLARED
from vitae_ledger.ledger.rules.track import WORST_FIRST, Track
from vitae_ledger.text import plain

MAX_ROWS = 100_000
MAX_COLUMNS = 16_384  # As many as a spreadsheet has.
_HEADER_WITHIN = 50
_SEPARATORS = ",;\t"
_EMPTY = ("", "-", "\u2013", "\u2014")
# A typesetter's minus sign or dash, or one behind the apostrophe that keeps a spreadsheet from seeing a formula.
_MINUS = re.compile("^'?[-\u2212\u2013]")
_TOTALS = ("total", "totals", "grand total", "sum", "average")


class _Header(NamedTuple):
    row: int
    separator: str
    titles: list[str]
    keys: dict[int, str]  # By position, for the columns that are known.


def read_roster(text: str, rules: Rules) -> Found:
    # A spreadsheet may save a million empty rows below the last one in use.
    text = text.rstrip(_SEPARATORS + " \r\n")
    header, found = _find_header(text), Found()
    with located(f"row {header.row}"):
        columns.check_none_repeated(header.titles, header.keys)
    asides, untitled = [], set[int]()
    for number, row in _rows(text, header.separator):
        if number == header.row or _only_unticked_boxes(row, header):
            continue
        if number < header.row or _is_aside(row, header):
            asides.append(f"row {number} ({cells.quoted(next(filter(None, row)))})")
            continue
        with located(f"row {number}"):
            found.add(_listing(row, header, number, rules))
        untitled.update(index for index, cell in enumerate(row) if cell and not header.titles[index])
    if not found.listings:
        raise BadInput(f"There are no characters below the column names in row {header.row}.")
    read = {columns.OPPOSITES.get(key, key) for key in header.keys.values()}
    unknown = [title for index, title in enumerate(header.titles) if title and index not in header.keys]
    found.pass_over("Unknown columns", columns.with_suggestions(unknown, read))
    found.pass_over("Columns with no name", (f"column {index + 1}" for index in sorted(untitled)))
    found.pass_over("Rows that are not characters", asides)
    return found


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, numbered as a spreadsheet shows them."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            if number > MAX_ROWS or len(row) > MAX_COLUMNS:
                raise BadInput(f"The limits are {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns.")
            if "".join(row).strip():
                yield number, [cell.strip() for cell in row]
    except csv.Error as error:
        raise BadInput(
            f"Its row {number + 1} is not valid CSV: {error}. A cell that opens with a quote must close with one."
        ) from None


def _find_header(text: str) -> _Header:
    """The row, and the separator, that give a Name and the most other known columns."""
    headers, faults = [], []
    for separator in _SEPARATORS:
        try:
            for number, row in islice(_rows(text, separator), _HEADER_WITHIN):
                keys = columns.keys_of(row)
                if "name" in keys.values():
                    headers.append(_Header(number, separator, row, keys))
        except BadInput as fault:
            faults.append(fault)
    if headers:
        return max(headers, key=lambda header: (len(header.keys), -header.row, len(header.titles)))
    if len(faults) == len(_SEPARATORS):
        raise faults[0]
    raise BadInput(
        f"None of the first {_HEADER_WITHIN} rows has a column called Name. A roster needs a row like "
        "Name,Kind,Generation above its characters, with commas, semicolons or tabs between the columns."
    )


def _name_cell(row: list[str], header: _Header) -> str:
    return next((row[index] for index, key in header.keys.items() if key == "name" and index < len(row)), "")


def _only_unticked_boxes(row: list[str], header: _Header) -> bool:
    """A spreadsheet saves a column of boxes all the way down, past the last character."""
    return not _name_cell(row, header) and all(cells.answer(cell) is False for cell in row if cell)


def _is_label(name: str) -> bool:
    """Whether a row with this name is one of totals, or the column names again."""
    return fold(name[:60]).rstrip(":") in _TOTALS or columns.is_name(name)


def _is_aside(row: list[str], header: _Header) -> bool:
    name = _name_cell(row, header)
    return row[0].startswith("# ") or (not name.startswith("'") and _is_label(name or row[0]))


def _listing(row: list[str], header: _Header, number: int, rules: Rules) -> Listing:
    if any(row[len(header.titles) :]):
        raise BadInput(
            f"It has {len(row)} cells, but there are {len(header.titles)} columns. "
            f"Put double quotes round a cell that holds {header.separator!r}."
        )
    if len(row) == 1 and re.search("[;\t]|,.*,", row[0][:1000]):
        raise BadInput(f"Its cells are not separated by {header.separator!r}, as those of row {header.row} are.")
    values = {}
    for index, key in header.keys.items():
        with located(f"column {header.titles[index][:60]}"):
            values[columns.OPPOSITES.get(key, key)] = _value(key, row[index] if index < len(row) else "")
    name = values.pop("name")
    if (kind := values.get("kind")) and kind not in rules.kinds:
        advice = suggestion(kind, rules.kinds)
        raise BadInput(f"kind cannot be {cells.quoted(kind)}: the chronicle's rules have no such kind.{advice}")
    if values.pop("count", None) not in (None, 1):
        raise BadInput(
            "A roster cannot hold a Count, since extras last only one scene.",
            remedy="Give each a row, or add them when they appear, with `add NAME {count} N`.",
        )
    if "track" in values:
        values |= _wounds(values.pop("track"), values)
    return Listing(name, f"row {number}", values)


def as_cell(value: object) -> str:
    """What `_value` reads back as this value, and a spreadsheet leaves as it is."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case tuple():
            return " ".join(value)
        case str():
            text = cells.tidy(plain(value))
            cell = formulas.without_formulas(text)
            return f"'{cell}" if _needs_apostrophe(text) else cell
    return str(value)


def _needs_apostrophe(text: str) -> bool:
    """Whether this text, which is no formula, would be taken for something else: a number, a box or a label."""
    if not text or formulas.opens_with_one(text):
        return False
    bare = text.lstrip("'")
    is_wordless = not any(map(str.isalpha, bare))
    return is_wordless or bare[0] == "#" or "\ufffd" in bare or _is_label(bare) or cells.answer(bare) is not None


def _marked_as_text(cell: str) -> str | None:
    """The text behind an apostrophe that `as_cell` would have put there. Any other apostrophe is part of the text."""
    if not cell.startswith("'"):
        return None
    text = formulas.as_it_was(cell)
    if formulas.opens_with_one(cell):
        return text
    return text[1:] if _needs_apostrophe(text[1:]) else None


def _value(key: str, cell: str) -> Any:
    holds = DECLARED[key].holds if key in DECLARED else None
    if key == "name" or holds == "text":
        if (marked := _marked_as_text(cell)) is not None:
            return cells.text(marked, as_typed=True)
        cell = formulas.as_it_was(cell)
    if key == "name":
        if not any(map(str.isalnum, name := cells.text(cell))):
            raise BadInput(f"{cells.quoted(name)} is no name." if name else "It is empty.")
        return name
    if key in ("pc", "public"):
        # An empty cell could be a box left unticked, or the default, which is yes.
        return not cells.yes_or_no(cell)
    if cell in _EMPTY or (holds == "number" and cell.lower() == "none"):
        return None
    match key:
        case "path" if cell.isdigit():
            raise BadInput("This is for the Path's name. Its rating goes in the column Humanity.")
        case "armor_penalty":
            # People write the same penalty as 1 and as -1.
            return abs(cells.whole_number(_MINUS.sub("-", cell)))
        case "track":
            return Track.parse(cell.replace(" ", ""))
    if key in columns.OPPOSITES:
        return not cells.yes_or_no(cell)
    match holds:
        case "row":
            return fold(cells.text(cell))
        case "text":
            return cells.text(cell)
        case "switch":
            return cells.yes_or_no(cell)
        case "boxes":
            return _levels(cell)
    return cells.whole_number(cell)


def _levels(cell: str) -> tuple[str, ...]:
    levels = tuple(level for level in re.findall(r"[^,;+ ]+", fold(cells.text(cell))) if level != "none")
    if any(map(str.isdigit, levels)):
        raise BadInput(f"{cells.quoted(cell)} is a number, and this is for levels, like 'bruised hurt'.")
    return levels


def _wounds(track: Track | None, values: dict[str, Any]) -> dict[str, int]:
    """A Track column covers all three counts."""
    if track is None:
        return {severity: values.get(severity) or 0 for severity in WORST_FIRST}
    for severity in WORST_FIRST:
        if values.get(severity) not in (None, track[severity]):
            raise BadInput(f"The Track has {track[severity]} {severity}, but that column says {values[severity]}.")
    return asdict(track)
