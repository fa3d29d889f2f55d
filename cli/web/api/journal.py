"""The routes of the journal: a page of it, whom it can be narrowed to, one entry, and bringing an undone one back."""

import datetime
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from vitae_ledger import (
    AnyView,
    BadInput,
    CharacterView,
    Handle,
    LogEntry,
    Options,
    Redo,
    Refusal,
    Undo,
    by_id,
    parse_date,
    parse_point,
)
from vitae_ledger.cli.web.api.disputes import open_disputes
from vitae_ledger.cli.web.markup import answers, forms
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Key, Number, Request
from vitae_ledger.cli.web.transport.routes import Work, route

JOURNAL_PAGE = 40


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


class JournalPage(Struct, frozen=True):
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


def _find_page(viewer: Handle, asked: JournalQuery) -> JournalPage:
    point, words, no_date = _read_the_box(viewer, asked.search)
    who, only = asked.who and by_id(asked.who), dict[str, Any]()
    if isinstance(point, int):
        # No filter may hide the entry that was asked for.
        who = None
    else:
        only = {"session": asked.session, "disputed": asked.disputed, "mine": asked.mine, "search": words}
    log = partial(viewer.log, who, limit=JOURNAL_PAGE + 1, story_order=isinstance(point, datetime.date), **only)

    def going_back(before: int | None, *, newer: bool) -> JournalPage:
        entries = log(before=before)
        if no_date and not entries:
            raise no_date
        return JournalPage(entries[-JOURNAL_PAGE:], len(entries) > JOURNAL_PAGE, newer, point)

    def turned() -> JournalPage:
        if asked.after is not None and len(following := log(oldest=True, after=asked.after)) > JOURNAL_PAGE:
            return JournalPage(following[:JOURNAL_PAGE], True, True, point)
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
        return JournalPage(entries[-JOURNAL_PAGE:], len(entries) > JOURNAL_PAGE, newer, point)
    entries = log(oldest=True)
    return JournalPage(entries[:JOURNAL_PAGE], False, len(entries) > JOURNAL_PAGE, point)


class EntryQuery(Struct, frozen=True):
    entry: Number


class Reversal(Struct, frozen=True, forbid_unknown_fields=True):
    undos: Annotated[tuple[Number, ...], Meta(min_length=1)]
    key: Key
    confirmed: str | None = None


def _with_related(viewer: Handle, entries: list[LogEntry], entry: Callable[[int], LogEntry | None]) -> list[Answer]:
    """A dispute comes with the ruling that it is about, and it or a request with the entry that settled it.

    For a Storyteller, a disputed ruling comes with its open disputes.
    """
    related = {other.entry: other for told in entries for other in map(entry, told.related) if other}
    disputed = {told.entry for told in (*entries, *related.values()) if told.disputed}
    disputes = open_disputes(viewer, disputed) if viewer.sees_everything else {}

    def alone(told: LogEntry) -> Answer:
        return answers.entry(told) | ({"disputes": disputes[told.entry]} if told.entry in disputes else {})

    def with_related(told: LogEntry) -> Answer:
        its_own = {number: alone(related[number]) for number in told.related if number in related}
        ruling, settling = (its_own.get(number or 0) for number in (told.target, told.settled_by))
        return alone(told) | {"ruling": ruling, "settling": settling}

    return list(map(with_related, entries))


def _journal_work(request: Request) -> Work:
    """Any page but the newest may take long to find."""
    with suppress(BadInput):
        if request.query(JournalQuery) == JournalQuery():
            return Work.FOLLOWING
    return Work.LOOKING_UP


@route("GET journal", _journal_work, "anyone")
def journal(request: Request) -> Answer:
    asked = request.query(JournalQuery)
    viewer = request.handle()
    if asked == JournalQuery():
        now = viewer.glance()
        return {"entries": _with_related(viewer, now.log, now.related.get), "older": now.earlier_entries}
    found = _find_page(viewer, asked)
    at_hand = {told.entry: told for told in found.entries}
    entries = _with_related(viewer, found.entries, lambda number: at_hand.get(number) or viewer.entry(number))
    return asdict(found) | {"entries": entries}


@route("GET retired", Work.LOOKING_UP, "anyone")
def retired(request: Request) -> Answer:
    """Less the extras. Seen from outside they cannot be told from others, so there each name is given once."""
    viewer = request.handle()
    in_play = {view.id for view in viewer.status().characters}
    gone = [view for view in viewer.status(with_retired=True).characters if view.id not in in_play]
    whole: list[AnyView] = [view for view in gone if isinstance(view, CharacterView) and not view.extra]
    outside = {view.name: view for view in gone if not isinstance(view, CharacterView)}
    return {"retired": [{"id": view.id, "name": view.name} for view in (*whole, *outside.values())]}


@route("GET entry", Work.FOLLOWING, "anyone")
def entry(request: Request) -> Answer:
    number = request.query(EntryQuery).entry
    viewer = request.handle()
    if (told := viewer.entry(number) if number else None) is None:
        raise Refusal("There is no such entry in the journal.", "no_entry")
    record = viewer.show(number)
    values = forms.values_of(record) if viewer.sees_everything else {}
    return {"entry": _with_related(viewer, [told], viewer.entry)[0], "values": values, "record": answers.record(record)}


@route("GET undos", Work.LOOKING_UP, "storytellers")
def undos(request: Request) -> Answer:
    """The undos in force that keep an entry out of the story. Reversing them all brings it back."""
    number = request.query(EntryQuery).entry
    later = request.handle().log(event="EntryUndone", after=number, limit=None)
    standing = (told for told in later if told.status == "stands")
    return {"undos": [one.entry for one in standing if number in (getattr(event, "entry", 0) for event in one.events)]}


@route("POST redo", Work.CORRECTING, "storytellers")
def redo(request: Request) -> Answer:
    """It names the undos and not the entry, so that a tap that is sent again asks for the same."""
    asked = request.body(Reversal)
    viewer, _ = request.as_a_storyteller()
    action = Undo(entries=asked.undos) if asked.undos[1:] else Redo(asked.undos[0])
    options = Options(author=request.author, key=asked.key, confirmed=asked.confirmed)
    return {"outcome": answers.outcome(request.record(lambda: viewer.submit(action, options, careful=True)))}
