"""The routes that read. Each asks the visitor's own handle, so that the library does the hiding."""

import datetime
import zlib
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from vitae_ledger import CATALOGUE, AnyView, BadInput, CharacterView, Glance, LogEntry, Refusal, by_id, parse_point
from vitae_ledger.cli.web.api import paging
from vitae_ledger.cli.web.api.paging import JournalQuery
from vitae_ledger.cli.web.markup import answers, forms, refilling
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.shelf import shown
from vitae_ledger.cli.web.transport.requests import Number, Request
from vitae_ledger.cli.web.transport.routes import Routes, Work

routes = Routes()

JOURNAL_PAGE = 40
MOST_REQUESTS = 5
MOST_DISPUTED = 50
MOST_FRAMES = 500
MOST_STATEMENT_LINES = 200
_NEVER_UNDONE = {"init", "redo", *(name for name, command in CATALOGUE.items() if command.action.outside_the_story)}


class EntryQuery(Struct, frozen=True):
    entry: Number


class MomentQuery(Struct, frozen=True):
    who: str = ""
    # An entry's number, or a night.
    at: str | None = None
    as_seen: bool = False

    @property
    def point(self) -> int | datetime.date | None:
        return parse_point(self.at) if self.at else None


class ReplayQuery(Struct, frozen=True):
    session: Number | None = None  # None: the whole chronicle.
    scene: str | None = None  # An id.
    part: Number | None = None  # Of the whole chronicle.
    as_seen: bool = False


@routes.add("GET head", Work.FOLLOWING, "anyone")
def head(request: Request) -> Answer:
    """The server answers this itself, and holds it back while the seal is `after`, unless the ledger is unreadable."""
    viewer = request.handle()
    return {"head": viewer.entries, "seal": viewer.seal}


@routes.add("GET forms", Work.FOLLOWING, "anyone")
def catalogue(request: Request) -> Answer:
    viewer = request.handle()
    # The version is read first, so that it is never newer than the forms.
    return {"forms_version": _forms_version(viewer.glance()), "forms": forms.described(viewer)}


def _forms_version(now: Glance) -> int:
    """The forms change only with the rules and the viewer's role."""
    return zlib.crc32(msgspec.json.encode((now.rules, now.seat and now.seat.role)))


@routes.add("GET table", Work.FOLLOWING, "anyone")
def table(request: Request) -> Answer:
    viewer, site = request.handle(), request.site
    now, storyteller = viewer.glance(), viewer.sees_everything
    answer = asdict(now.status) | {
        "chronicle": viewer.id,
        "era": request.chronicle().era,
        "version": site.version,
        "head": now.head,
        "seal": now.seal,
        "characters": list(map(answers.character, now.status.characters)),
        "attempts": now.attempts,
        "earlier_attempts": now.earlier_attempts,
        "offers": now.offers | {"": _with_something_to_act_on(now)},
        "fallen": [told.entry for told in now.log if told.status not in ("stands", "held")],
        "storyteller": storyteller,
        "seat": now.seat,
        "forms_version": _forms_version(now),
    }
    if storyteller:
        # The inbox fetches the rest when it is opened.
        oldest = viewer.log(pending=True, before=now.waiting[:MOST_REQUESTS][-1] + 1) if now.waiting else []
        answer |= {
            "seats": viewer.seats(),
            "requests": list(map(answers.entry, oldest)),
            "waiting": len(now.waiting),
            "disputes": [answers.entry(told) for told in viewer.log(disputed=True, limit=MOST_DISPUTED)],
            "table_token": request.shared_token,
            "author": request.author,
            "can_sign": request.visitor.host and not site.author,
            "can_switch": request.visitor.host and not site.fixed,
            "file": shown(request.place.location) if request.visitor.host else None,
            "owner": request.visitor.host and site.app is not None,
            "news": site.app.news if site.app else "",
        }
    elif now.seat:
        answer["own_in_the_past"] = now.own_in_the_past
        answer["mine"] = [
            answers.entry(told)
            | {"result": settling.details if (settling := now.related.get(told.settled_by or 0)) else []}
            for told in now.mine
        ]
    return answer


def _with_something_to_act_on(now: Glance) -> list[str]:
    """The commands that take no character, less an undo or a redo that the whole journal shows to be pointless."""
    standing = {told.command for told in now.log if told.status == "stands"} - _NEVER_UNDONE
    possible = {"undo": standing - {"undo", "overturn"}, "redo": standing & {"undo", "overturn"}}
    return [command for command in now.offers[""] if now.earlier_entries or possible.get(command, True)]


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


@routes.add("GET status", Work.LOOKING_UP, "anyone")
def status(request: Request) -> Answer:
    asked = request.query(MomentQuery)
    viewer = request.handle()
    then = viewer.status(at=asked.point, as_seen=asked.as_seen)
    return asdict(then) | {"characters": [answers.character(view) for view in then.characters]}


@routes.add("GET why", Work.LOOKING_UP, "anyone")
def why(request: Request) -> Answer:
    asked = request.query(MomentQuery)
    viewer = request.handle()
    causes = viewer.why(by_id(asked.who), at=asked.point, as_seen=asked.as_seen)
    # An entry's details are as corrected, so they could contradict what was seen.
    behind = () if asked.as_seen else filter(None, map(viewer.entry, sorted({box.entry for box in causes.boxes})))
    details = {str(told.entry): told.details for told in behind}
    return asdict(causes) | {"character": answers.character(causes.character), "details": details}


@routes.add("GET blood", Work.LOOKING_UP, "anyone")
def blood(request: Request) -> Answer:
    asked = request.query(MomentQuery)
    viewer = request.handle()
    lines = viewer.blood(by_id(asked.who), at=asked.point, as_seen=asked.as_seen).lines
    return {"lines": lines[-MOST_STATEMENT_LINES:], "earlier": max(0, len(lines) - MOST_STATEMENT_LINES)}


@routes.add("GET bonds", Work.LOOKING_UP, "anyone")
def bonds(request: Request) -> Answer:
    who = request.query(MomentQuery).who
    viewer = request.handle()
    return {"bonds": viewer.bonds(by_id(who) if who else None)}


@routes.add("GET sheets", Work.LOOKING_UP, "storytellers")
def sheets(request: Request) -> Answer:
    changes = request.handle().log(event="SheetsChanged", limit=1)
    return {"closed": any(getattr(event, "closed", False) for told in changes for event in told.events)}


def _replay_work(request: Request) -> Work:
    """The first part of the whole is short, and should not wait for another worker to start."""
    short = request.args.keys() & {"session", "scene"} or request.args.get("part") == "0"
    return Work.LOOKING_UP if short else Work.WHOLE_REPLAYS


@routes.add("GET replay", _replay_work, "anyone")
def replay(request: Request) -> Answer:
    asked = request.query(ReplayQuery)
    viewer = request.handle()
    scene = asked.scene and by_id(asked.scene)
    whole = asked.session is None and scene is None
    story = viewer.replay(
        asked.session, scene=scene, whole=whole, part=asked.part, as_seen=asked.as_seen, most_frames=MOST_FRAMES
    )
    return {
        "next_part": story.next_part,
        "scene": story.scene,
        "scenes": story.scenes,
        "opening": [answers.plotted(view) for view in story.opening],
        "frames": [
            {
                "beat": answers.entry(frame.beat),
                "characters": [answers.plotted(view) for view in frame.characters],
                "left": frame.left,
                "stands_for": frame.stands_for,
                "spot": frame.spot,
                "upto": frame.upto,
            }
            for frame in story.frames
        ],
    }
