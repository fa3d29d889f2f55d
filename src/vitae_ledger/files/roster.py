"""The CSV roster format: a row for each character, and a column for each option of `add`."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import asdict

from vitae_ledger import BadInput, Rules
from vitae_ledger.files import cells
from vitae_ledger.files.file_io import located
from vitae_ledger.files.parsed import MOST_NAMED, POINTS, ParsedCharacter, ParsedFile
from vitae_ledger.ledger.names import fold, nearest, suggestion
from vitae_ledger.ledger.rules.state import DECLARED
from vitae_ledger.ledger.rules.track import WORST_FIRST, Track
from vitae_ledger.text import plain

# The traits are written in sections: a rating by its group on the paper sheet, and any other trait by what it holds.
_SECTIONS = ("row", "text", "attribute", "ability", "discipline", "rating", "number", "boxes", "switch")
_TRAITS = sorted(DECLARED, key=lambda key: _SECTIONS.index(DECLARED[key].about.group or DECLARED[key].holds))
# The columns that `roster` writes, in order.
COLUMNS = ("name", *_TRAITS, *POINTS)
# Columns that are read as the negation of a switch.
_OPPOSITES = {"pc": "npc", "public": "secret", "closed": "open", "onstage": "offstage"}
# Every column that is read. For an unknown heading, the earliest that fits is suggested.
_KEYS = ("name", *DECLARED, *POINTS, "track", "count", *_OPPOSITES)
_SYNONYMS = {
    "character": "name",
    "charactername": "name",
    "playername": "player",
    "gen": "generation",
    "armour": "armor",
}
# Other usual headings, best first. Each is read only if the roster has no better one for its key: beside Blood, a Blood
# Pool may be the maximum.
_FALLBACK_HEADINGS = {
    "name": "fullname npcname pcname",
    "player": "playedby",
    "humanity": "humanitypath pathhumanity humanityorpath humanityroad pathrating roadrating hum",
    "path": "pathname pathofenlightenment",
    "stamina": "stam sta",
    "strength": "str",
    "dexterity": "dex",
    "wits": "wit",
    "celerity": "cel",
    "potence": "pot",
    "firearms": "firearm",
    "athletics": "athletic ath",
    "appearance": "app",
    "fortitude": "fort",
    "self_control": "selfcontrolinstinct instinct",
    "willpower": "permanentwillpower willpowerrating maxwillpower wp",
    "willpower_left": "currentwillpower willpowercurrent temporarywillpower tempwillpower willpowerpoints",
    "blood": "currentblood bloodcurrent currentbloodpool bloodleft bloodpoints vitae bloodpool bp",
    "max_blood": "maximumblood bloodmax maxbloodpool bloodpoolmax",
    "per_turn": "bloodperturn bloodturn",
    "armor": "armorrating armourrating",
    "armor_penalty": "armourpenalty dexteritypenalty dexpenalty dexpen",
    "clan": "clanname clanbloodline clanorbloodline",
    "embraced": "yearembraced embraceyear yearofembrace",
    "bashing": "bashingdamage bash",
    "lethal": "lethaldamage",
    "aggravated": "aggravateddamage aggdamage agg",
    "track": "healthtrack",
}
# By heading: its rank and its key. Of several headings for one key, the lowest rank is read.
_HEADINGS = (
    {heading: (rank, key) for key, usual in _FALLBACK_HEADINGS.items() for rank, heading in enumerate(usual.split(), 1)}
    | {heading: (0, key) for heading, key in _SYNONYMS.items()}
    | {key.replace("_", ""): (0, key) for key in _KEYS}
)
_MOST_COMPARED = 300
_NOT_LETTERS = re.compile(r"[\W_]")
MAX_ROWS = 100_000
MAX_COLUMNS = 16_384  # As many as a spreadsheet has.
_HEADER_WITHIN = 50
_SEPARATORS = ",;\t"
_EMPTY = ("", "-", "\u2013", "\u2014")
# A typesetter's minus sign or dash, or one behind the apostrophe that keeps a spreadsheet from seeing a formula.
_MINUS = re.compile("^'?[-\u2212\u2013]")
_TOTALS = ("total", "totals", "grand total", "sum", "average")


def column_title(key: str) -> str:
    """Return the heading that Vitae writes for a column's key, like "Max blood"."""
    return "NPC" if key == "npc" else key.replace("_", " ").capitalize()


def _letters(heading: str) -> str:
    """Return a heading's letters and digits, folded, as `_HEADINGS` has them."""
    return _NOT_LETTERS.sub("", fold(heading[:60]))


def _is_name_heading(heading: str) -> bool:
    return _HEADINGS.get(_letters(heading), (0, ""))[1] == "name"


def _known_columns(headings: list[str]) -> dict[int, str]:
    """Return the key of each column that is read, by position. A fallback heading gives way to a better one."""
    known = {
        index: heading for index, text in enumerate(headings) if text and (heading := _HEADINGS.get(_letters(text)))
    }
    best = {key: rank for rank, key in sorted(known.values(), reverse=True)}
    return {index: key for index, (rank, key) in known.items() if rank == best[key]}


def _check_none_repeated(headings: list[str], keys: dict[int, str]) -> None:
    first: dict[str, int] = {}
    for index, key in keys.items():
        if (earlier := first.setdefault(_OPPOSITES.get(key, key), index)) != index:
            both = f"{earlier + 1} ({headings[earlier][:60]}) and {index + 1} ({headings[index][:60]})"
            raise BadInput(f"Columns {both} say the same thing. Delete or rename one.")


def _with_suggestions(unknown: list[str], read: set[str]) -> list[str]:
    """Return the unknown headings, each with a suggestion where it resembles a column that is not in `read`.

    Where there are too many to name them all, those with a suggestion come first.
    """
    worded = [_with_likely_meaning(heading, read) for heading in unknown[:_MOST_COMPARED]]
    if len(unknown) > MOST_NAMED:
        worded.sort(key=set(unknown).__contains__)
    return worded + unknown[_MOST_COMPARED:]


def _with_likely_meaning(heading: str, read: set[str]) -> str:
    """Return an unknown heading, with the column that it may mean: misspelt, cut short, or among other words."""
    letters, words = _letters(heading), set(_NOT_LETTERS.split(fold(heading[:60])))
    open_to_it = {text: key for text, (_, key) in _HEADINGS.items() if key not in read and key not in _OPPOSITES}
    own = [key for key in _KEYS if key in open_to_it.values()]
    likely = [
        *(key for key in own if len(letters) > 2 and key.replace("_", "").startswith(letters)),
        *(open_to_it[text] for text in nearest(letters, open_to_it, cutoff=0.81)),
        *(key for key in own if words.issuperset(key.split("_"))),
    ]
    return f"{heading[:40]} (did you mean {column_title(likely[0])}?)" if likely else heading


class _Header(NamedTuple):
    """The row of column headings, and the separator with which it was found."""

    row: int
    separator: str
    titles: list[str]
    keys: dict[int, str]  # By position, for the columns that are known.


def read_roster(text: str, rules: Rules) -> ParsedFile:
    """Parse a CSV roster. Raises `BadInput`, which names the row and the column of the first fault."""
    # A spreadsheet may save a million empty rows below the last one in use.
    text = text.rstrip(_SEPARATORS + " \r\n")
    header, parsed = _find_header(text), ParsedFile()
    with located(f"row {header.row}"):
        _check_none_repeated(header.titles, header.keys)
    skipped, untitled = [], set[int]()
    for number, row in _rows(text, header.separator):
        if number == header.row or _only_unticked_boxes(row, header):
            continue
        if number < header.row or _is_not_a_character(row, header):
            skipped.append(f"row {number} ({cells.quoted(next(filter(None, row)))})")
            continue
        with located(f"row {number}"):
            parsed.add(_read_character(row, header, number, rules))
        untitled.update(index for index, cell in enumerate(row) if cell and not header.titles[index])
    if not parsed.characters:
        raise BadInput(f"There are no characters below the column names in row {header.row}.")
    read = {_OPPOSITES.get(key, key) for key in header.keys.values()}
    unknown = [title for index, title in enumerate(header.titles) if title and index not in header.keys]
    parsed.pass_over("Unknown columns", _with_suggestions(unknown, read))
    parsed.pass_over("Columns with no name", (f"column {index + 1}" for index in sorted(untitled)))
    parsed.pass_over("Rows that are not characters", skipped)
    return parsed


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that are not empty, numbered as a spreadsheet shows them."""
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
    """Return the row and the separator that give a Name column and the most other known columns."""
    headers, faults = [], []
    for separator in _SEPARATORS:
        try:
            for number, row in islice(_rows(text, separator), _HEADER_WITHIN):
                keys = _known_columns(row)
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
    """Return whether a row has only unticked checkboxes, which a spreadsheet saves far below the last character."""
    return not _name_cell(row, header) and all(cells.answer(cell) is False for cell in row if cell)


def _is_label(name: str) -> bool:
    """Return whether a Name cell marks a row of totals, or a repeat of the headings."""
    return fold(name[:60]).rstrip(":") in _TOTALS or _is_name_heading(name)


def _is_not_a_character(row: list[str], header: _Header) -> bool:
    """Return whether a row is a comment, a row of totals or a repeat of the headings."""
    name = _name_cell(row, header)
    return row[0].startswith("# ") or (not name.startswith("'") and _is_label(name or row[0]))


def _read_character(row: list[str], header: _Header, number: int, rules: Rules) -> ParsedCharacter:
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
            values[_OPPOSITES.get(key, key)] = _read_cell(key, row[index] if index < len(row) else "")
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
    return ParsedCharacter(name, f"row {number}", values)


def as_cell(value: object) -> str:
    """Return the cell for a value, written so that an import reads it back and a spreadsheet leaves it as it is."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case tuple():
            return " ".join(value)
        case str():
            text = cells.tidy(plain(value))
            cell = cells.escape_formulas(text)
            return f"'{cell}" if _needs_apostrophe(text) else cell
    return str(value)


def _needs_apostrophe(text: str) -> bool:
    """Return whether text that is no formula would be mistaken for a number, a checkbox, an error or a label."""
    if not text or cells.starts_a_formula(text):
        return False
    bare = text.lstrip("'")
    is_wordless = not any(map(str.isalpha, bare))
    return is_wordless or bare[0] == "#" or "\ufffd" in bare or _is_label(bare) or cells.answer(bare) is not None


def _marked_as_text(cell: str) -> str | None:
    """Return the text behind an apostrophe that `as_cell` would have added, or None if the cell has no such mark."""
    if not cell.startswith("'"):
        return None
    text = cells.unescape_formulas(cell)
    if cells.starts_a_formula(cell):
        return text
    return text[1:] if _needs_apostrophe(text[1:]) else None


def _read_cell(key: str, cell: str) -> Any:
    """Parse one cell of the column `key`. None means the default."""
    holds = DECLARED[key].holds if key in DECLARED else None
    if key == "name" or holds == "text":
        if (marked := _marked_as_text(cell)) is not None:
            return cells.text(marked, as_typed=True)
        cell = cells.unescape_formulas(cell)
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
    if key in _OPPOSITES:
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
    """Parse a list of health levels, like "bruised hurt"."""
    levels = tuple(level for level in re.findall(r"[^,;+ ]+", fold(cells.text(cell))) if level != "none")
    if any(map(str.isdigit, levels)):
        raise BadInput(f"{cells.quoted(cell)} is a number, and this is for levels, like 'bruised hurt'.")
    return levels


def _wounds(track: Track | None, values: dict[str, Any]) -> dict[str, int]:
    """Return the marks of each severity in a Track cell, which must agree with any counts in `values`."""
    if track is None:
        return {severity: values.get(severity) or 0 for severity in WORST_FIRST}
    for severity in WORST_FIRST:
        if values.get(severity) not in (None, track[severity]):
            raise BadInput(f"The Track has {track[severity]} {severity}, but that column says {values[severity]}.")
    return asdict(track)
