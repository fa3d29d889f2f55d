"""Parsers for what users type: dates, numbers, choices, dice, entry numbers and measures. All raise `BadInput`."""

import datetime
import re
from collections.abc import Mapping

from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.limits import MAX_DICE, check_date
from vitae_ledger.ledger.names import fold, suggestion
from vitae_ledger.ledger.rules.state import CHANGEABLE

_DATE_FORMS = "Write it like 1999-03-01, 1 March 1999 or March 1, 1999."
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_MONTH = r"([a-z]{3,9})\.?"


def parse_date(text: str, tonight: datetime.date | None = None) -> datetime.date:
    """Parse a date in any unambiguous form.

    Given `tonight`, a day and month with no year mean the latest such date that is not after tonight.
    """
    if len(text := text.strip()) > 60:
        raise BadInput(f"'{text[:60]}...' is too long to be a date.", "not_a_date", _DATE_FORMS)
    # Pasted dates bring no-break spaces and a typesetter's dashes.
    text = re.sub("[\u2010-\u2013]", "-", " ".join(text.split()))
    if re.fullmatch("[0-9]{3,4}", text):
        raise BadInput(
            f"The date '{text}' needs a day, a month and a year.", "not_a_date", f"Write it like {text.zfill(4)}-01-01."
        )
    try:
        date = (tonight and _latest_day_and_month(text, tonight)) or _full_date(text)
    except (ValueError, OverflowError):
        raise BadInput(
            f"'{text}' is no date on the calendar (limits: years 1 to 8999).", "not_a_date", _DATE_FORMS
        ) from None
    check_date(date)
    return date


def _full_date(text: str) -> datetime.date:
    """Parse a date that must have a day, a month, and a year of three or more digits."""
    numbers = re.findall(r"\d+", text)
    # Two digits could be a day, or a year of any century.
    years = [number for number in numbers if len(number) > 2]
    if re.fullmatch(r"\d+[-/., ]+\d+[-/., ]+\d+\.?", text):
        if len(numbers[0]) > 2:
            return datetime.date(*map(int, numbers))
        month, day = _month_and_day(text, int(numbers[0]), int(numbers[1]))
        if len(numbers[2]) > 2:
            return datetime.date(int(numbers[2]), month, day)
    else:
        from dateutil import parser

        # The parser fills a missing part from the default, so two defaults agree only if no part is missing.
        first, second = (parser.parse(text, default=datetime.datetime(n, n, n), ignoretz=True) for n in (1, 3))
        if len(years) == 1 and first == second and len(numbers) == 2:
            # The parser would take the year 0012 for 2012, or for the day.
            return datetime.date(int(years[0]), first.month, int(min(numbers, key=len)))
    raise BadInput(f"The date '{text}' needs a day, a month and a year in full.", "not_a_date", _DATE_FORMS)


def _month_and_day(text: str, one: int, other: int) -> tuple[int, int]:
    """Return two numbers as (month, day), whichever came first. Raises if either could be the month."""
    month, day = sorted((one, other))
    if 0 < month < day <= 12:
        cause = f"The date '{text}' is ambiguous: countries differ on which part is the month."
        raise BadInput(cause, "ambiguous_date", _DATE_FORMS)
    return month, day


def _latest_day_and_month(text: str, tonight: datetime.date) -> datetime.date | None:
    """Parse a day and month into the latest such date up to `tonight`. Returns None for any other text."""
    if figures := re.fullmatch(r"(\d\d?)[-/.](\d\d?)\.?", text):
        month, day = _month_and_day(text, int(figures[1]), int(figures[2]))
    elif found := re.fullmatch(rf"(?:the )?{_DAY}\.?[- ]?(?:of )?{_MONTH}|{_MONTH}[- ]?(?:the )?{_DAY}", text.lower()):
        from dateutil import parser

        month, day = parser.parserinfo().month(found[2] or found[3]) or 0, int(found[1] or found[4])
    else:
        return None
    year = tonight.year - ((month, day) > (tonight.month, tonight.day))
    if (month, day) == (2, 29):
        from calendar import isleap

        year = next(filter(isleap, range(year, -1, -1)))
    return datetime.date(year, month, day)


def choose(text: str, choices: tuple[str, ...], also: Mapping[str, str] | None = None) -> str:
    """Return the one of `choices` that `text` names, in any letter case. `also` maps other spellings to choices."""
    if chosen := ({choice: choice for choice in choices} | dict(also or {})).get(fold(text)):
        return chosen
    raise BadInput(f"'{text[:60]}' is not understood here.{suggestion(text, choices)}", "bad_choice")


def parse_number(text: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,30}", text.strip()):
        raise BadInput(f"'{text[:60]}' is not a whole number.", "not_a_number", "Put a name with spaces in quotes.")
    return int(text)


def parse_entry(text: str) -> int:
    """Parse an entry's number, with or without its #."""
    if not re.fullmatch(r"#?[0-9]{1,9}", text.strip()):
        raise BadInput(f"'{text[:60]}' is no entry number.", "not_an_entry")
    return int(text.strip().lstrip("#"))


def parse_entries(text: str) -> tuple[int | tuple[int, int], ...]:
    """Parse entry numbers and ranges, like "3 5 9-12". A range becomes a (first, last) pair."""
    found: list[int | tuple[int, int]] = []
    for word in re.sub(" *[-\u2013] *", "-", text).replace(",", " ").split():
        first, dash, last = word.partition("-")
        if dash and not (first and last):
            raise BadInput(f"'{word[:60]}' is no entry number.", "not_an_entry", "A range has both ends, like 5-9.")
        found.append((parse_entry(first), parse_entry(last)) if dash else parse_entry(word))
    if not found:
        raise BadInput(f"'{text[:60]}' is no entry number.", "not_an_entry")
    return tuple(found)


def parse_point(text: str) -> int | datetime.date:
    """Parse a point in the chronicle: an entry's number, or a date."""
    return parse_entry(text) if re.fullmatch(r"#?[0-9]+", text) else parse_date(text)


def parse_faces(text: str) -> tuple[int, ...]:
    """Parse the faces of ten-sided dice, like "3,8,10". A 0 is a 10."""
    faces = text.replace(",", " ").split()
    if len(faces) > MAX_DICE:
        raise BadInput(f"That is {len(faces):,} dice, and the limit is {MAX_DICE}.", "past_limit")
    if not faces or not all(re.fullmatch("[0-9]|10", face) for face in faces):
        raise BadInput(
            f"'{text[:60]}' cannot be ten-sided dice.", "not_dice", "Write faces from 1 to 10 (or 0), like 3,8,10."
        )
    return tuple(int(face) or 10 for face in faces)


def parse_measure(text: str, units: dict[str, str], example: str) -> tuple[float, str]:
    """Parse a number with a unit, like "35ft". `units` maps each spelling to its unit."""
    found = re.fullmatch(r"(-?[0-9]{1,9}(?:\.[0-9]+)?) *°?([a-z]+)", text.strip().lower())
    if not found or found[2] not in units:
        raise BadInput(f"'{text[:60]}' needs a number and its unit, like {example.replace('|', ' or ')}.", "no_unit")
    return float(found[1]), units[found[2]]


def parse_duration(text: str) -> int | str:
    """Parse how long a condition lasts: a number of turns, "scene" or "night"."""
    if fold(text) in ("scene", "night"):
        return fold(text)
    if not (turns := re.fullmatch("([0-9]{1,30})( turns?)?", fold(text))):
        raise BadInput(f"'{text[:60]}' is no length.", "not_a_length", "Give a number of turns, scene or night.")
    return int(turns[1])


def parse_gifts(text: str) -> dict[str, int]:
    """Parse the dots that a condition adds to each rating, like "stamina=3 self-control=-1"."""
    ratings, gifts = [trait.replace("_", "-") for trait in CHANGEABLE], dict[str, int]()
    for gift in re.sub(" *= *", "=", fold(text)).replace(",", " ").split() or [""]:
        name, equals, dots = gift.replace("_", "-").partition("=")
        if not equals:
            raise BadInput(f"'{gift[:60]}' is no TRAIT=N, like stamina=3.", "bad_value")
        if name not in ratings:
            cause = f"'{name[:60]}' is no rating that a condition can change.{suggestion(name, ratings)}"
            raise BadInput(cause, "bad_choice")
        if (trait := name.replace("-", "_")) in gifts:
            raise BadInput(f"'{name}' is given twice.", "listed_twice")
        gifts[trait] = parse_number(dots)
    return gifts
