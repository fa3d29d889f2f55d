"""The routes of the journal: its pages, its filter's retired characters, one entry, and redoing an undone entry."""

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
from vitae_ledger.cli.web.transport.routes import WorkerKind, route

JOURNAL_PAGE = 40


class JournalQuery(Struct, frozen=True):
    """The filters and the position of a page of the journal. With none given, it is the newest page."""

    # A character's id. A name is not taken, since the refusal of an unknown name would quote it.
    who: str | None = None
    session: Number | None = None
    disputed: bool = False
    mine: bool = False
    # Words to search for, or else the entry number or the date to open at.
    search: str | None = None
    # The entry before which an older page ends, or after which a newer page starts.
    before: Number | None = None
    after: Number | None = None


class JournalPage(Struct, frozen=True):
    """One page of entries, and whether there are older and newer ones."""

    entries: list[LogEntry]
    older: bool
    newer: bool
    # The entry number or the night that the search box was read as, if it was not read as words.
    opened_at: int | datetime.date | None


def _parse_search_box(
    handle: Handle, typed: str | None
) -> tuple[int | datetime.date | None, str | None, BadInput | None]:
    """Parse the search box into the entry or night to open at, the words to search for, and an error.

    Only one of the first two is set. The error is for words that look like a date, and is raised if they find nothing.
    """
    if not typed or not re.search(r"\d", typed):
        return None, typed, None
    with suppress(BadInput):
        return parse_point(typed), None, None
    try:
        night = parse_date(typed, tonight=handle.status().date)
    except BadInput as error:
        return None, typed, error if error.code == "ambiguous_date" or re.search(r"\d{4}", typed) else None
    if handle.log(until=night, story_order=True, limit=1):
        return night, None, None
    # An entry may mention that date all the same, as the night on which a sleeper can rise.
    return None, f'"{typed}"', BadInput(f"The chronicle has not had a night of {typed} yet.", "not_a_date")


def _find_page(handle: Handle, params: JournalQuery) -> JournalPage:
    """Return the page that the query asks for. A page that is opened at a night is in story order."""
    point, words, date_error = _parse_search_box(handle, params.search)
    who, filters = params.who and by_id(params.who), dict[str, Any]()
    if isinstance(point, int):
        # No filter may hide the entry that was asked for.
        who = None
    else:
        filters = {"session": params.session, "disputed": params.disputed, "mine": params.mine, "search": words}
    log = partial(handle.log, who, limit=JOURNAL_PAGE + 1, story_order=isinstance(point, datetime.date), **filters)

    def page_before(before: int | None, *, newer: bool) -> JournalPage:
        entries = log(before=before)
        if date_error and not entries:
            raise date_error
        return JournalPage(entries[-JOURNAL_PAGE:], len(entries) > JOURNAL_PAGE, newer, point)

    def page_at_cursor() -> JournalPage:
        if params.after is not None and len(following := log(oldest=True, after=params.after)) > JOURNAL_PAGE:
            return JournalPage(following[:JOURNAL_PAGE], True, True, point)
        return page_before(params.before, newer=params.before is not None and params.after is None)

    if point is None:
        return page_at_cursor()
    if (params.before, params.after) != (None, None):
        # The entry that `before` or `after` names may have been hidden since. Then the page opens at `point` again.
        with suppress(Refusal):
            return page_at_cursor()
    if isinstance(point, int):
        return page_before(point + 1, newer=bool(log(oldest=True, after=point, limit=1)))
    if entries := log(until=point):
        newer = bool(log(oldest=True, after=entries[-1].entry, limit=1))
        return JournalPage(entries[-JOURNAL_PAGE:], len(entries) > JOURNAL_PAGE, newer, point)
    entries = log(oldest=True)
    return JournalPage(entries[:JOURNAL_PAGE], False, len(entries) > JOURNAL_PAGE, point)


class EntryQuery(Struct, frozen=True):
    entry: Number


class RedoBody(Struct, frozen=True, forbid_unknown_fields=True):
    undos: Annotated[tuple[Number, ...], Meta(min_length=1)]
    key: Key
    confirmed: str | None = None


def _with_related(handle: Handle, entries: list[LogEntry], entry: Callable[[int], LogEntry | None]) -> list[Answer]:
    """Return the entries as JSON, each with the `ruling` that it disputes and the entry `settling` it, if any.

    For a Storyteller, a disputed ruling also has its open disputes. `entry` fetches an entry by its number.
    """
    related = {other.entry: other for logged in entries for other in map(entry, logged.related) if other}
    disputed = {logged.entry for logged in (*entries, *related.values()) if logged.disputed}
    disputes = open_disputes(handle, disputed) if handle.sees_everything else {}

    def render(logged: LogEntry) -> Answer:
        return answers.entry(logged) | ({"disputes": disputes[logged.entry]} if logged.entry in disputes else {})

    def render_with_related(logged: LogEntry) -> Answer:
        rendered = {number: render(related[number]) for number in logged.related if number in related}
        ruling, settling = (rendered.get(number or 0) for number in (logged.target, logged.settled_by))
        return render(logged) | {"ruling": ruling, "settling": settling}

    return list(map(render_with_related, entries))


def _worker_for_journal(request: Request) -> WorkerKind:
    """Pick the live worker only for the newest page, since any other may take long to find."""
    with suppress(BadInput):
        if request.query(JournalQuery) == JournalQuery():
            return WorkerKind.LIVE
    return WorkerKind.LOOKUPS


@route("GET journal", _worker_for_journal, "anyone")
def journal(request: Request) -> Answer:
    """Return a page of the journal. The newest page comes from `Handle.glance`, whose work all viewers share."""
    params = request.query(JournalQuery)
    handle = request.handle()
    if params == JournalQuery():
        glance = handle.glance()
        return {"entries": _with_related(handle, glance.log, glance.related.get), "older": glance.earlier_entries}
    found = _find_page(handle, params)
    loaded = {logged.entry: logged for logged in found.entries}
    entries = _with_related(handle, found.entries, lambda number: loaded.get(number) or handle.entry(number))
    return asdict(found) | {"entries": entries}


@route("GET retired", WorkerKind.LOOKUPS, "anyone")
def retired(request: Request) -> Answer:
    """List the retired characters, less the extras, for the journal's filter.

    A viewer without a character's sheet cannot tell whether that is an extra, so each such name is listed once.
    """
    handle = request.handle()
    in_play = {view.id for view in handle.status().characters}
    gone = [view for view in handle.status(with_retired=True).characters if view.id not in in_play]
    whole: list[AnyView] = [view for view in gone if isinstance(view, CharacterView) and not view.extra]
    outside = {view.name: view for view in gone if not isinstance(view, CharacterView)}
    return {"retired": [{"id": view.id, "name": view.name} for view in (*whole, *outside.values())]}


@route("GET entry", WorkerKind.LIVE, "anyone")
def entry(request: Request) -> Answer:
    """Return one entry in full, and for a Storyteller the values that fill its form for a correction."""
    number = request.query(EntryQuery).entry
    handle = request.handle()
    if (logged := handle.entry(number) if number else None) is None:
        raise Refusal("There is no such entry in the journal.", "no_entry")
    record = handle.show(number)
    values = forms.values_of(record) if handle.sees_everything else {}
    return {
        "entry": _with_related(handle, [logged], handle.entry)[0],
        "values": values,
        "record": answers.record(record),
    }


@route("GET undos", WorkerKind.LOOKUPS, "storytellers")
def undos(request: Request) -> Answer:
    """List the undos in force that keep an entry out of the story. Reversing them all brings the entry back."""
    number = request.query(EntryQuery).entry
    later = request.handle().log(event="EntryUndone", after=number, limit=None)
    in_force = (logged for logged in later if logged.status == "stands")
    return {"undos": [one.entry for one in in_force if number in (getattr(event, "entry", 0) for event in one.events)]}


@route("POST redo", WorkerKind.LONG_WORK, "storytellers")
def redo(request: Request) -> Answer:
    """Reverse these undos. The body names them and not their entry, so that a resent tap asks for the same thing."""
    params = request.body(RedoBody)
    handle = request.storyteller_handle()
    action = Undo(entries=params.undos) if params.undos[1:] else Redo(params.undos[0])
    options = Options(author=request.author, key=params.key, confirmed=params.confirmed)
    return {"outcome": answers.outcome(request.record(lambda: handle.submit(action, options, careful=True)))}
