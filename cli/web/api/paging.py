"""A page of the journal: narrowed, searched, or opened at an entry or a night."""

import datetime
import re
from typing import Any

from msgspec import Struct

from vitae_ledger import BadInput, Handle, LogEntry, by_id, parse_point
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


def page(viewer: Handle, asked: JournalQuery, size: int) -> Page:
    point, no_date = None, None
    try:
        point = parse_point(asked.search) if asked.search else None
    except BadInput as error:
        no_date = error if re.search(r"\d{4}", asked.search or "") else None
    who, only = asked.who and by_id(asked.who), dict[str, Any]()
    if isinstance(point, int):
        # No filter may hide the entry that was asked for.
        who = None
    else:
        words = None if point else asked.search
        only = {"session": asked.session, "disputed": asked.disputed, "mine": asked.mine, "search": words}

    def newer_than(number: int, most: int) -> list[LogEntry]:
        return viewer.log(who, limit=most, oldest=True, after=number, **only)

    before, newer = asked.before, asked.before is not None
    if asked.after is not None:
        following = newer_than(asked.after, size + 1)
        if newer := len(following) > size:
            return Page(following[:size], True, True, point)
    elif point is not None and before is None:
        before = 1 + (point if isinstance(point, int) else viewer.entry_at(point).entry)
        newer = bool(newer_than(before - 1, 1))
    entries = viewer.log(who, limit=size + 1, before=before, **only)
    if no_date and not entries:
        raise no_date
    return Page(entries[-size:], len(entries) > size, newer, point)
