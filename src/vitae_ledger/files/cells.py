"""Single cells of a spreadsheet: parsing text, numbers and yes or no, and escaping what would run as a formula."""

import re
import unicodedata

from vitae_ledger import BadInput
from vitae_ledger.ledger.limits import MAX_NAME
from vitae_ledger.ledger.names import fold
from vitae_ledger.text import plain

# Not 1.000 or 1,000: whether that is one or a thousand depends on the country.
_WHOLE = re.compile(r"(?P<whole>[-+]?[0-9]{1,9})(?:[.,]00?|st|nd|rd|th)?")
_EXPONENT = re.compile(r"[-+]?[0-9](?:\.[0-9]{1,20})?e[-+]?0{0,2}[0-9]")
_DOTS = re.compile("(?P<filled>[●•]*)[○◦]*")
_SPREADSHEET_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]")
# A spreadsheet saves a checkbox as TRUE or FALSE in its user's language.
_YES = """yes y x 1 ✓ ✔ ☑ ☒ true wahr vrai verdadero verdadeiro vero waar sant sann sand tosi igaz prawda pravda
    doğru benar истина ja oui si sim tak да"""
_NO = """no n 0 ☐ false falsch faux falso onwaar falskt usann falsk epätosi hamis fałsz nepravda
    yanlış salah ложь nein nee nej nei non não nie нет"""  # noqa: RUF001
_ANSWERS = dict.fromkeys(fold(_YES).split(), True) | dict.fromkeys(fold(_NO).split(), False)
# A formula can also follow a semicolon, for a spreadsheet that splits on those.
_CELL_START = r"(^\s*+|;\s*+)"
# A formula that already follows apostrophes gets one more, so that removing one always restores the text.
_FORMULA = r"(?='*+[=+\-@\uff1d\uff0b\uff0d\uff20])"


def quoted(value: object) -> str:
    """Return a value in quotes for an error message, cut at 60 characters."""
    text = str(value)
    return f"'{text[:60]}...'" if len(text) > 60 else f"'{text}'"


def tidy(cell: str) -> str:
    """Return a cell's text on one line, with single spaces and in Unicode's composed form (NFC)."""
    return " ".join(unicodedata.normalize("NFC", cell).split())


def text(cell: str, *, as_typed: bool = False) -> str:
    """Return a cell's tidied text. Raises `BadInput` if it is too long, has control characters or looks damaged.

    `as_typed` accepts what looks damaged: a lost letter, or a spreadsheet's error such as #N/A.
    """
    if len(cell) > 10 * MAX_NAME:
        raise BadInput(f"It has {len(cell):,} characters, and the limit is {MAX_NAME}.")
    line = tidy(cell)
    if plain(line) != line:
        raise BadInput(f"{quoted(plain(line))} holds control characters.")
    if "\ufffd" in line and not as_typed:
        raise BadInput(f"{quoted(line)} has lost a letter. Retype it, and save the file as UTF-8.")
    if _SPREADSHEET_ERROR.fullmatch(line) and not as_typed:
        raise BadInput(f"{quoted(line)} is a spreadsheet's error.")
    return line


def whole_number(cell: str) -> int:
    """Parse a whole number, written like 3, 3.0, 3rd, 3e0 or three filled dots."""
    figures = fold(text(cell))
    if match := _WHOLE.fullmatch(figures):
        return int(match["whole"])
    if _EXPONENT.fullmatch(figures) and float(figures).is_integer():
        return int(float(figures))
    if figures and (match := _DOTS.fullmatch(figures.replace(" ", ""))):
        return len(match["filled"])
    raise BadInput(f"{quoted(cell)} is not a whole number of up to 9 figures, like 3.")


def answer(cell: str) -> bool | None:
    """Parse yes or no, in any of several languages or as a tick. Return None for anything else."""
    return _ANSWERS.get(fold(cell[:60]))


def yes_or_no(cell: str) -> bool:
    """Parse yes or no as `answer` does, but raise `BadInput` for anything else."""
    if (value := answer(text(cell))) is None:
        raise BadInput(f"{quoted(cell)} is neither yes nor no.")
    return value


def escape_formulas(text: str) -> str:
    """Return text for one cell of a CSV file, with an apostrophe before whatever a spreadsheet would run."""
    return re.sub(_CELL_START + _FORMULA, r"\1'", plain(text))


def starts_a_formula(text: str) -> bool:
    """Return whether the text starts with a sign such as =, after any apostrophes."""
    return bool(re.match(_FORMULA, text))


def unescape_formulas(cell: str) -> str:
    """Remove the apostrophes that `escape_formulas` adds."""
    return re.sub(f"{_CELL_START}'{_FORMULA}", r"\1", cell) if "'" in cell else cell
