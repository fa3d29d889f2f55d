"""Dates as they are read aloud, like 3 March 1999."""

import datetime
import re
from contextlib import suppress

# Python's own names follow the computer's language.
_MONTHS = "January February March April May June July August September October November December"
# One in quotes is a value that someone typed.
_ISO_DATE = re.compile(r"(?<![\w'-])\d{4}-\d\d-\d\d(?![\w'-])")


def in_words(date: datetime.date) -> str:
    return f"{date.day} {_MONTHS.split()[date.month - 1]} {date.year}"


def named_in(message: str) -> tuple[datetime.date, ...]:
    """The dates in a message of the rules, such as a refusal or an obstacle, which is stored or raised as text."""
    found = []
    for text in _ISO_DATE.findall(message):
        with suppress(ValueError):
            found.append(datetime.date.fromisoformat(text))
    return tuple(found)


def spelled_out(text: str, dates: tuple[datetime.date, ...] | None = None) -> str:
    """The text with these dates in words. Leave `dates` out only if nobody typed any of the text."""
    for date in named_in(text) if dates is None else dates:
        text = text.replace(date.isoformat(), in_words(date))
    return text
