"""The start page's routes for choosing a chronicle, beginning one, and the demo."""

from collections.abc import Callable

from msgspec import Struct

from vitae_ledger import PRESETS, Chronicle, Ledger, Refusal, parse_date
from vitae_ledger.cli import settings
from vitae_ledger.cli.terminal.commands.demo import record_demo
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.shelf import ChronicleRef, display_location
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.results import RouteResult, chronicle_opened
from vitae_ledger.cli.web.transport.routes import WorkerKind, route


class OpenBody(Struct, frozen=True, forbid_unknown_fields=True):
    title: str = ""
    # The chronicle's id, since chronicles in separate files can share a title.
    chronicle: str = ""


class BeginBody(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    date: str = ""
    rules: str = "v20"


@route("GET start", WorkerKind.LIVE, "start page")
def start_page(request: Request) -> Answer:
    """Return all that the start page shows, such as the chronicles on the shelf."""
    site = request.site
    found = site.shelf.contents()
    return {
        "chronicles": [
            {"chronicle": chronicle, "title": ref.title, "file": display_location(ref.location)}
            for chronicle, ref in found.refs.items()
        ],
        "troubles": found.troubles,
        "ledger": str(site.shelf),
        "presets": list(PRESETS),
        "app": site.app is not None,
        "version": site.version,
        "news": site.app.warning if site.app else "",
    }


def open_result(request: Request, ref: ChronicleRef, extra: Answer | None = None) -> RouteResult:
    """Return the result that opens a chronicle: its Storyteller token, its title, and any `extra` keys.

    A chronicle that has no links gets new ones, or the printed ones if it is the first to be opened.
    """
    chronicle = request.ledgers[ref.location].chronicle(ref.title)
    fresh = settings.Settings() if request.site.printed_ref else request.site.printed
    stored = settings.load(chronicle.id) or settings.save(chronicle.id, fresh)
    return chronicle_opened(ref, chronicle.id, stored, {"title": chronicle.title} | (extra or {}))


@route("POST start/open", WorkerKind.LONG_WORK, "start page")
def open_chronicle(request: Request) -> RouteResult:
    params, found = request.body(OpenBody), request.site.shelf.contents()
    if ref := found.refs.get(params.chronicle) or found.by_title(params.title):
        return open_result(request, ref)
    raise Refusal(f"There is no such chronicle in {request.site.shelf}.", "no_chronicle")


def _begin_and_open(request: Request, name: str, begin: Callable[[Ledger], Chronicle]) -> RouteResult:
    """Create a chronicle with `begin`, and open it. `name` names its file, if it gets one of its own."""
    shelf = request.site.shelf
    location = shelf.location_for(name)
    ledger = request.ledgers[location]

    def begin_under_a_free_title() -> ChronicleRef:
        title = begin(ledger).title
        shelf.check_title_is_free(title)
        return ChronicleRef(location, title)

    return open_result(request, ledger.atomically(begin_under_a_free_title))


@route("POST start/begin", WorkerKind.LONG_WORK, "start page")
def begin(request: Request) -> RouteResult:
    params = request.body(BeginBody)
    date = parse_date(params.date) if params.date else None

    def first_entry(ledger: Ledger) -> Chronicle:
        ledger.begin(params.title, date=date, rules=params.rules, author=request.author)
        return ledger.chronicle(params.title)

    return _begin_and_open(request, params.title, first_entry)


@route("POST start/demo", WorkerKind.LONG_WORK, "start page")
def demo(request: Request) -> RouteResult:
    request.body(dict)
    return _begin_and_open(request, "Demo", record_demo)
