"""A page of the journal: narrowed, searched, or opened at an entry or a night. At a night it is in story order."""

import datetime
import re
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import Struct

from vitae_ledger import BadInput, Handle, LogEntry, Refusal, by_id, parse_date, parse_point
from vitae_ledger.cli.web.transport.requests import Number


class JournalQuery(Struct, frozen=True):
    # An id, since the refusal of an unknown name would quote it.
    who: str | None = None
    session: Number | None = None
    disputed: bool = False
    mine: bool = False
    # Words, or else the entry's number or the date to open at.
    search: str | None = None
    # An older page, or a newer one.
    before: Number | None = None
    after: Number | None = None


class Page(Struct, frozen=True):
    entries: list[LogEntry]
    older: bool
    newer: bool
    # What the box was taken for, unless it was words.
    opened_at: int | datetime.date | None


def _read_the_box(viewer: Handle, typed: str | None) -> tuple[int | datetime.date | None, str | None, BadInput | None]:
    """Where to open, or else the words to search for. The error is shown if they look like a date, and find nothing."""
    if not typed or not re.search(r"\d", typed):
        return None, typed, None
    with suppress(BadInput):
        return parse_point(typed), None, None
    try:
        night = parse_date(typed, tonight=viewer.status().date)
    except BadInput as error:
        return None, typed, error if error.code == "ambiguous_date" or re.search(r"\d{4}", typed) else None
    if viewer.log(until=night, story_order=True, limit=1):
        return night, None, None
    # An entry may speak of it all the same, as the night on which a sleeper can rise.
    return None, f'"{typed}"', BadInput(f"The chronicle has not had a night of {typed} yet.", "not_a_date")


def page(viewer: Handle, asked: JournalQuery, size: int) -> Page:
    point, words, no_date = _read_the_box(viewer, asked.search)
    who, only = asked.who and by_id(asked.who), dict[str, Any]()
    if isinstance(point, int):
        # No filter may hide the entry that was asked for.
        who = None
    else:
        only = {"session": asked.session, "disputed": asked.disputed, "mine": asked.mine, "search": words}
    log = partial(viewer.log, who, limit=size + 1, story_order=isinstance(point, datetime.date), **only)

    def going_back(before: int | None, *, newer: bool) -> Page:
        entries = log(before=before)
        if no_date and not entries:
            raise no_date
        return Page(entries[-size:], len(entries) > size, newer, point)

    def turned() -> Page:
        if asked.after is not None and len(following := log(oldest=True, after=asked.after)) > size:
            return Page(following[:size], True, True, point)
        return going_back(asked.before, newer=asked.before is not None and asked.after is None)

    if point is None:
        return turned()
    if (asked.before, asked.after) != (None, None):
        # The entry that it was turned at may have been hidden since.
        with suppress(Refusal):
            return turned()
    if isinstance(point, int):
        return going_back(point + 1, newer=bool(log(oldest=True, after=point, limit=1)))
    if entries := log(until=point):
        newer = bool(log(oldest=True, after=entries[-1].entry, limit=1))
        return Page(entries[-size:], len(entries) > size, newer, point)
    entries = log(oldest=True)
    return Page(entries[:size], False, len(entries) > size, point)
