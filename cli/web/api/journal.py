"""The routes that read the journal: a page of it, one entry, and whom it can be narrowed to."""

from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import asdict

from vitae_ledger import AnyView, BadInput, CharacterView, LogEntry, Refusal
from vitae_ledger.cli.web.api import paging
from vitae_ledger.cli.web.api.paging import JournalQuery
from vitae_ledger.cli.web.markup import answers, refilling
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Number, Request
from vitae_ledger.cli.web.transport.routes import Routes, Work

routes = Routes()

JOURNAL_PAGE = 40


class EntryQuery(Struct, frozen=True):
    entry: Number


def _with_related(entries: list[LogEntry], entry: Callable[[int], LogEntry | None]) -> list[Answer]:
    """A dispute comes with the ruling that it is about, and it or a request with the entry that settled it."""

    def with_related(told: LogEntry) -> Answer:
        related = {other.entry: answers.entry(other) for other in map(entry, told.related) if other}
        ruling, settling = (related.get(number or 0) for number in (told.target, told.settled_by))
        return answers.entry(told) | {"ruling": ruling, "settling": settling}

    return list(map(with_related, entries))


def _journal_work(request: Request) -> Work:
    """Any page but the newest may take long to find."""
    with suppress(BadInput):
        if request.query(JournalQuery) == JournalQuery():
            return Work.FOLLOWING
    return Work.LOOKING_UP


@routes.add("GET journal", _journal_work, "anyone")
def journal(request: Request) -> Answer:
    asked = request.query(JournalQuery)
    viewer = request.handle()
    if asked == JournalQuery():
        now = viewer.glance()
        return {"entries": _with_related(now.log, now.related.get), "older": now.earlier_entries}
    found = paging.page(viewer, asked, JOURNAL_PAGE)
    at_hand = {told.entry: told for told in found.entries}
    entries = _with_related(found.entries, lambda number: at_hand.get(number) or viewer.entry(number))
    return asdict(found) | {"entries": entries}


@routes.add("GET retired", Work.LOOKING_UP, "anyone")
def retired(request: Request) -> Answer:
    """Less the extras. Seen from outside they cannot be told from others, so there each name is given once."""
    viewer = request.handle()
    in_play = {view.id for view in viewer.status().characters}
    gone = [view for view in viewer.status(with_retired=True).characters if view.id not in in_play]
    whole: list[AnyView] = [view for view in gone if isinstance(view, CharacterView) and not view.extra]
    outside = {view.name: view for view in gone if not isinstance(view, CharacterView)}
    return {"retired": [{"id": view.id, "name": view.name} for view in (*whole, *outside.values())]}


@routes.add("GET entry", Work.FOLLOWING, "anyone")
def entry(request: Request) -> Answer:
    number = request.query(EntryQuery).entry
    viewer = request.handle()
    if (told := viewer.entry(number) if number else None) is None:
        raise Refusal("There is no such entry in the journal.", "no_entry")
    record = viewer.show(number)
    values = refilling.filled(record) if viewer.sees_everything else {}
    return {"entry": _with_related([told], viewer.entry)[0], "values": values, "record": answers.record(record)}
