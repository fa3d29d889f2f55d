"""What the log can be narrowed to."""

import datetime
from typing import TypedDict

from msgspec import Struct

from vitae_ledger.ledger.limits import Key, Text


class Query(Struct, frozen=True, kw_only=True):
    name: str | None = None
    session: int | None = None
    event: str | None = None
    disputed: bool = False
    pending: bool = False
    mine: bool = False  # The seat's own requests and disputes.
    author: Key | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None
    search: Text | None = None
    # Entry numbers, which are themselves left out.
    after: int | None = None
    before: int | None = None
    # By place and not by number. `after` and `before` then stand for the places of entries that the viewer sees.
    story_order: bool = False


class QueryValues(TypedDict, total=False):
    """`Query`, as the keywords of `log`."""

    session: int | None
    event: str | None
    disputed: bool
    pending: bool
    mine: bool
    author: str | None
    since: datetime.date | None
    until: datetime.date | None
    search: str | None
    after: int | None
    before: int | None
