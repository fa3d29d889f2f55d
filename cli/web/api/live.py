"""The routes that keep a live page up to date. Each reads through the visitor's handle, so the library redacts."""

import zlib

import msgspec

from vitae_ledger import CATALOGUE, Glance, Handle
from vitae_ledger.cli.web.markup import answers, forms
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.markup.characters import coterie
from vitae_ledger.cli.web.shelf import display_location
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.routes import WorkerKind, route

MOST_DISPUTED = 50
_NEVER_UNDONE = {"init", "redo", *(name for name, command in CATALOGUE.items() if command.action.outside_the_story)}


@route("GET head", WorkerKind.LIVE, "anyone")
def head(request: Request) -> Answer:
    """Return the number of entries and the seal.

    The server usually answers this route itself, as a long poll. This handler runs only if the chronicle cannot be
    read or has been restored, so that `handle` raises the reason.
    """
    handle = request.handle()
    return {"head": handle.entries, "seal": handle.seal}


@route("GET forms", WorkerKind.LIVE, "anyone")
def describe_forms(request: Request) -> Answer:
    handle = request.handle()
    # The version is read first, so that it is never newer than the forms.
    return {"forms_version": _forms_version(handle.glance()), "forms": forms.described(handle)}


def _forms_version(glance: Glance) -> int:
    """Return a checksum of the rules and the viewer's role, which are all that the forms depend on."""
    return zlib.crc32(msgspec.json.encode((glance.rules, glance.seat and glance.seat.role)))


@route("GET table", WorkerKind.LIVE, "anyone")
def table(request: Request) -> Answer:
    """Return the present state of the chronicle, which every page fetches after each new entry."""
    handle, site = request.handle(), request.site
    glance, storyteller = handle.glance(), handle.sees_everything
    own_names = glance.seat.characters if glance.seat and not storyteller else None
    cast = coterie(
        glance.status,
        glance.attempts,
        sees_everything=storyteller,
        own=None if own_names is None else [view.id for view in glance.status.characters if view.name in own_names],
        earlier_attempts=glance.earlier_attempts,
        past_casts=glance.own_in_the_past,
    )
    answer: Answer = cast | {
        "chronicle": handle.id,
        "era": request.chronicle().era,
        "version": site.version,
        "head": glance.head,
        "seal": glance.seal,
        "offers": glance.offers | {"": _general_offers(glance)},
        "fallen": [logged.entry for logged in glance.log if logged.status not in ("stands", "held")],
        "storyteller": storyteller,
        "seat": glance.seat,
        "forms_version": _forms_version(glance),
    }
    if storyteller:
        return answer | _for_a_storyteller(request, handle, glance)
    return answer | _for_a_seated_player(glance) if glance.seat else answer


def _for_a_storyteller(request: Request, handle: Handle, glance: Glance) -> Answer:
    """Return the keys of `table` that only a Storyteller gets."""
    site, is_owner = request.site, request.visitor.is_owner
    # The page shows only the first waiting request, until the inbox is opened and fetches them all.
    first = handle.entry(glance.waiting[0]) if glance.waiting else None
    return {
        "seats": handle.seats(),
        "requests": [answers.entry(first)] if first else [],
        "waiting": len(glance.waiting),
        "disputes": [answers.entry(logged) for logged in handle.log(disputed=True, limit=MOST_DISPUTED)],
        "table_token": request.shared_token,
        "author": request.author,
        "can_sign": is_owner and not site.author,
        "can_switch": is_owner and not site.single_chronicle,
        "file": display_location(request.ref.location) if is_owner else None,
        "owner": is_owner and site.app is not None,
        "news": site.app.warning if site.app else "",
    }


def _for_a_seated_player(glance: Glance) -> Answer:
    """Return the keys of `table` that only a seated player gets, such as their own requests and what came of each."""
    loaded = {logged.entry: logged for logged in glance.log} | glance.related
    mine = []
    for logged in glance.mine:
        approval = loaded.get(logged.settled_by or 0) if logged.settlement == "approved" else None
        mine.append(answers.entry(logged) | {"result": answers.standing_result(approval)})
    return {"own_in_the_past": glance.own_in_the_past, "mine": mine}


def _general_offers(glance: Glance) -> list[str]:
    """Return the commands on offer that take no character.

    Undo and redo are left out if the glance holds the whole journal, and no entry there can be undone or redone.
    """
    standing = {logged.command for logged in glance.log if logged.status == "stands"} - _NEVER_UNDONE
    possible = {"undo": standing - {"undo", "overturn"}, "redo": standing & {"undo", "overturn"}}
    return [command for command in glance.offers[""] if glance.earlier_entries or possible.get(command, True)]


@route("GET sheets", WorkerKind.LOOKUPS, "storytellers")
def sheets(request: Request) -> Answer:
    """Return whether the Storyteller has closed the sheets."""
    changes = request.handle().log(event="SheetsChanged", limit=1)
    return {"closed": any(getattr(event, "closed", False) for logged in changes for event in logged.events)}
