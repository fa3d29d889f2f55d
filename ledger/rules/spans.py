"""Lengths of game time, such as "2 weeks"."""

import datetime
import re
from functools import lru_cache
from typing import Literal

from vitae_ledger.ledger.errors import BadInput

Unit = Literal["hours", "days", "weeks", "months", "years"]
HOURS_IN: dict[str, int] = {"hours": 1, "days": 24, "weeks": 7 * 24, "months": 30 * 24, "years": 365 * 24}


def parse(span: str) -> tuple[int, str]:
    """Parse a length of time, like "1 week", into an amount and a plural unit."""
    found = re.fullmatch(r"([1-9][0-9,]{0,8}) *(hour|day|week|month|year)s?", span.strip().lower())
    if found is None:
        raise BadInput(
            f"'{span}' is no length of time.", "not_a_span", "Write it like '3 days', '2 weeks' or '1 year'."
        )
    return int(found[1].replace(",", "")), f"{found[2]}s"


def in_hours(span: str) -> int:
    """Return a length of time in hours, taking a month as 30 days and a year as 365."""
    amount, unit = parse(span)
    return amount * HOURS_IN[unit]


@lru_cache(maxsize=4096)
def later(start: datetime.date, amount: int, unit: str) -> datetime.date:
    """Return the date that is `amount` of `unit` after `start`. 31 January plus a month is the last of February."""
    if unit not in ("months", "years"):
        return start + datetime.timedelta(days=amount * HOURS_IN[unit] // 24)
    from dateutil.relativedelta import relativedelta

    return start + relativedelta(months=amount * 12 if unit == "years" else amount)
