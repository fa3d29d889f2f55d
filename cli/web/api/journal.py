"""The routes of the journal: a page of it, whom it can be narrowed to, one entry, and bringing an undone one back."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict

from vitae_ledger import AnyView, BadInput, CharacterView, Handle, LogEntry, Options, Redo, Refusal, Undo
from vitae_ledger.cli.web.api import paging
from vitae_ledger.cli.web.api.disputes import open_disputes
from vitae_ledger.cli.web.api.paging import JournalQuery
from vitae_ledger.cli.web.markup import answers, refilling
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Key, Number, Request
from vitae_ledger.cli.web.transport.routes import Routes, Work

routes = Routes()

JOURNAL_PAGE = 40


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


@routes.add("GET journal", _journal_work, "anyone")
def journal(request: Request) -> Answer:
    asked = request.query(JournalQuery)
    viewer = request.handle()
    if asked == JournalQuery():
        now = viewer.glance()
        return {"entries": _with_related(viewer, now.log, now.related.get), "older": now.earlier_entries}
    found = paging.page(viewer, asked, JOURNAL_PAGE)
    at_hand = {told.entry: told for told in found.entries}
    entries = _with_related(viewer, found.entries, lambda number: at_hand.get(number) or viewer.entry(number))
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
    return {"entry": _with_related(viewer, [told], viewer.entry)[0], "values": values, "record": answers.record(record)}


@routes.add("GET undos", Work.LOOKING_UP, "storytellers")
def undos(request: Request) -> Answer:
    """The undos in force that keep an entry out of the story. Reversing them all brings it back."""
    number = request.query(EntryQuery).entry
    later = request.handle().log(event="EntryUndone", after=number, limit=None)
    standing = (told for told in later if told.status == "stands")
    return {"undos": [one.entry for one in standing if number in (getattr(event, "entry", 0) for event in one.events)]}


@routes.add("POST redo", Work.CORRECTING, "storytellers")
def redo(request: Request) -> Answer:
    """It names the undos and not the entry, so that a tap that is sent again asks for the same."""
    asked = request.body(Reversal)
    viewer, _ = request.as_a_storyteller()
    action = Undo(entries=asked.undos) if asked.undos[1:] else Redo(asked.undos[0])
    options = Options(author=request.author, key=asked.key, confirmed=asked.confirmed)
    return {"outcome": answers.outcome(request.record(lambda: viewer.submit(action, options, careful=True)))}
