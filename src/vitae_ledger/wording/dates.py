"""Dates as they are read aloud, like 3 March 1999.

Sentences about entries are cached and shared between front ends, so they hold ISO dates for `spelled_out` to replace.
Descriptions of characters are made on demand, so they are written at once in their `Audience`'s format.
"""

import datetime
import re
from contextlib import suppress

# Python's own month names follow the computer's language.
_MONTHS = "January February March April May June July August September October November December"
# A date in quotes is a value that someone typed, and is not matched.
_ISO_DATE = re.compile(r"(?<![\w'-])\d{4}-\d\d-\d\d(?![\w'-])")


def date_in_words(date: datetime.date) -> str:
    return f"{date.day} {_MONTHS.split()[date.month - 1]} {date.year}"


def dates_in(message: str) -> tuple[datetime.date, ...]:
    """Return the ISO dates in a text. It is for the rules' messages, such as refusals, which list no dates."""
    dates = []
    for text in _ISO_DATE.findall(message):
        with suppress(ValueError):
            dates.append(datetime.date.fromisoformat(text))
    return tuple(dates)


def spelled_out(text: str, dates: tuple[datetime.date, ...] | None = None) -> str:
    """Return the text with `dates` in words.

    Without `dates`, every ISO date is spelled out, so leave that argument out only if no user typed any of the text.
    """
    for date in dates_in(text) if dates is None else dates:
        text = text.replace(date.isoformat(), date_in_words(date))
    return text
