"""The routes that a live page follows. Each asks the visitor's own handle, so that the library does the hiding."""

import zlib

import msgspec

from vitae_ledger import CATALOGUE, Glance
from vitae_ledger.cli.web.markup import answers, forms
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.markup.characters import coterie
from vitae_ledger.cli.web.shelf import shown
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.routes import Work, route

MOST_REQUESTS = 5
MOST_DISPUTED = 50
_NEVER_UNDONE = {"init", "redo", *(name for name, command in CATALOGUE.items() if command.action.outside_the_story)}


@route("GET head", Work.FOLLOWING, "anyone")
def head(request: Request) -> Answer:
    """The server answers this itself, and holds it back while the seal is `after`, unless the ledger is unreadable."""
    viewer = request.handle()
    return {"head": viewer.entries, "seal": viewer.seal}


@route("GET forms", Work.FOLLOWING, "anyone")
def catalogue(request: Request) -> Answer:
    viewer = request.handle()
    # The version is read first, so that it is never newer than the forms.
    return {"forms_version": _forms_version(viewer.glance()), "forms": forms.described(viewer)}


def _forms_version(now: Glance) -> int:
    """The forms change only with the rules and the viewer's role."""
    return zlib.crc32(msgspec.json.encode((now.rules, now.seat and now.seat.role)))


@route("GET table", Work.FOLLOWING, "anyone")
def table(request: Request) -> Answer:
    viewer, site = request.handle(), request.site
    now, storyteller = viewer.glance(), viewer.sees_everything
    theirs = now.seat.characters if now.seat and not storyteller else None
    cast = coterie(
        now.status,
        now.attempts,
        sees_everything=storyteller,
        own=None if theirs is None else [view.id for view in now.status.characters if view.name in theirs],
        earlier_attempts=now.earlier_attempts,
        past_casts=now.own_in_the_past,
    )
    answer: Answer = cast | {
        "chronicle": viewer.id,
        "era": request.chronicle().era,
        "version": site.version,
        "head": now.head,
        "seal": now.seal,
        "offers": now.offers | {"": _with_something_to_act_on(now)},
        "fallen": [told.entry for told in now.log if told.status not in ("stands", "held")],
        "storyteller": storyteller,
        "seat": now.seat,
        "forms_version": _forms_version(now),
    }
    if storyteller:
        # The inbox fetches the rest when it is opened.
        first = filter(None, map(viewer.entry, now.waiting[:MOST_REQUESTS]))
        answer |= {
            "seats": viewer.seats(),
            "requests": list(map(answers.entry, first)),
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
        at_hand = {told.entry: told for told in now.log} | now.related
        answer["mine"] = [
            answers.entry(told)
            | {"result": answers.came_of(at_hand.get(told.settled_by or 0)) if told.settlement == "approved" else []}
            for told in now.mine
        ]
    return answer


def _with_something_to_act_on(now: Glance) -> list[str]:
    """The commands that take no character, less an undo or a redo that the whole journal shows to be pointless."""
    standing = {told.command for told in now.log if told.status == "stands"} - _NEVER_UNDONE
    possible = {"undo": standing - {"undo", "overturn"}, "redo": standing & {"undo", "overturn"}}
    return [command for command in now.offers[""] if now.earlier_entries or possible.get(command, True)]


@route("GET sheets", Work.LOOKING_UP, "storytellers")
def sheets(request: Request) -> Answer:
    changes = request.handle().log(event="SheetsChanged", limit=1)
    return {"closed": any(getattr(event, "closed", False) for told in changes for event in told.events)}
