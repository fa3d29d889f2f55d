"""The `log` query: finding the entries that match a set of filters, a page at a time."""

import datetime
from collections.abc import Collection, Iterator
from itertools import chain, islice

from vitae_ledger.answers import LogEntry
from vitae_ledger.ledger import names
from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.queries import searching
from vitae_ledger.queries.characters import ever_called
from vitae_ledger.redacted import BATCH, EVENT_KINDS, Query, Search, View

_FIRST_OF_A_NIGHT = 8


def pages(view: View, query: Query, *, newest_first: bool = True, size: int = BATCH) -> Iterator[list[LogEntry]]:
    """Yield non-empty pages of the entries that match `query`.

    The index can return too much, so each entry is checked again in its redacted form.
    """
    subjects = () if query.name is None else ever_called(view, query.name, view.now)
    events = () if query.event is None else _event_kinds(query.event)
    numbers = range(max(0, query.after or 0) + 1, min(2**31 if query.before is None else query.before, view.head + 1))
    places = None if query.session is None else view.sessions(query.session, None)[1:]
    found = Search(subjects=tuple(subjects), events=events, places=places)
    if query.story_order:
        unchecked = view.journal.story_pages(query, found, newest_first, size)
    elif query.search is None:
        unchecked = view.journal.pages(query, numbers, found, newest_first, size)
    else:
        blocks = searching.candidates(view, query.search, numbers, newest_first)
        unchecked = chain.from_iterable(view.journal.pages(query, hits, found, newest_first, size) for hits in blocks)
    for entries in unchecked:
        if page := [entry for entry in entries if _matches(query, subjects, events, entry)]:
            yield page


def newest(view: View, query: Query, most: int | None) -> list[LogEntry]:
    """Return the newest `most` matching entries, or all of them if `most` is None, with the newest last."""
    return first(view, query, most, newest_first=True)[::-1]


def first(view: View, query: Query, most: int | None, *, newest_first: bool = False) -> list[LogEntry]:
    """Return the first `most` matching entries, counting from the oldest or from the newest."""
    # Ask for spare rows, which cost less than a second query: the index can return one past a date, and others that are
    # hidden from a player.
    size = min(most + 1 if view.role == "storyteller" else most * 3 // 2, BATCH) if most else BATCH
    return list(islice(chain.from_iterable(pages(view, query, newest_first=newest_first, size=size)), most))


def at_night(view: View, date: datetime.date) -> LogEntry:
    """Return the entry at which to open the log for `date`.

    That is the last entry played on that night; or else the last entry back-dated to that night; or else the jump over
    that night, or the newest entry.
    """
    put_there: list[LogEntry] = []
    for page in pages(view, Query(since=date, until=date), size=_FIRST_OF_A_NIGHT):
        if played := [logged for logged in page if not view.journal.was_put_in(logged)]:
            return played[0]
        put_there = put_there or page
    return (put_there or first(view, Query(since=date), 1) or newest(view, Query(), 1))[0]


def _matches(query: Query, subjects: Collection[str], events: Collection[str], logged: LogEntry) -> bool:
    """Whether a redacted entry passes the query's filters."""
    if subjects and not any(who in subjects for who in logged.characters):
        return False
    if events and all(type(event).__name__ not in events for event in logged.events):
        return False
    authors = filter(None, (logged.author, logged.requested_by))
    if query.author is not None and names.fold(query.author) not in map(names.fold, authors):
        return False
    if not (query.since or logged.date) <= logged.date <= (query.until or logged.date):
        return False
    if query.search is not None and not searching.finds(query.search, logged):
        return False
    return (logged.disputed or not query.disputed) and (logged.pending or not query.pending)


def _event_kinds(typed: str) -> tuple[str, ...]:
    """Return the names of the event classes that a typed name or prefix means. "Died" includes "FinalDeath"."""
    kinds = {kind.lower(): kind for kind in EVENT_KINDS}
    wanted = "".join(filter(str.isalnum, typed.lower()))
    starting = [kind for key, kind in kinds.items() if key.startswith(wanted)]
    if wanted not in kinds and len(starting) != 1:
        close = names.suggestion(typed, starting or kinds.values())
        raise BadInput(f"'{typed[:60]}' is no kind of event.{close}", "bad_choice")
    kind = kinds.get(wanted, starting[0])
    return (kind, "FinalDeath") if kind == "Died" else (kind,)
