"""The start page's routes for choosing a chronicle, beginning one, and the demo."""

from collections.abc import Callable

from msgspec import Struct

from vitae_ledger import PRESETS, Chronicle, Ledger, Refusal, parse_date
from vitae_ledger.cli import settings
from vitae_ledger.cli.terminal.commands.demo import record_demo
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.shelf import Place, shown
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.results import Reply, opening
from vitae_ledger.cli.web.transport.routes import Work, route


class Choice(Struct, frozen=True, forbid_unknown_fields=True):
    title: str = ""
    # Its id, since chronicles that are kept apart can share a title.
    chronicle: str = ""


class Beginning(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    date: str = ""
    rules: str = "v20"


@route("GET start", Work.FOLLOWING, "start page")
def choices(request: Request) -> Answer:
    site = request.site
    found = site.shelf.contents()
    return {
        "chronicles": [
            {"chronicle": chronicle, "title": place.title, "file": shown(place.location)}
            for chronicle, place in found.places.items()
        ],
        "troubles": found.troubles,
        "ledger": str(site.shelf),
        "presets": list(PRESETS),
        "app": site.app is not None,
        "version": site.version,
        "news": site.app.news if site.app else "",
    }


def opened(request: Request, place: Place, more: Answer | None = None) -> Reply:
    """The first to be opened takes the printed links for its own, if it has none."""
    chronicle = request.ledgers[place.location].chronicle(place.title)
    new = settings.Settings() if request.site.place else request.site.printed
    kept = settings.load(chronicle.id) or settings.save(chronicle.id, new)
    return opening(place, chronicle.id, kept, {"title": chronicle.title} | (more or {}))


@route("POST start/open", Work.CORRECTING, "start page")
def choose(request: Request) -> Reply:
    asked, found = request.body(Choice), request.site.shelf.contents()
    if place := found.places.get(asked.chronicle) or found.titled(asked.title):
        return opened(request, place)
    raise Refusal(f"There is no such chronicle in {request.site.shelf}.", "no_chronicle")


def _begun(request: Request, name: str, begin: Callable[[Ledger], Chronicle]) -> Reply:
    """`name` is for its file, if it gets one of its own."""
    shelf = request.site.shelf
    location = shelf.location_for(name)
    ledger = request.ledgers[location]

    def begin_under_a_free_title() -> Place:
        title = begin(ledger).title
        shelf.check_is_free(title)
        return Place(location, title)

    return opened(request, ledger.atomically(begin_under_a_free_title))


@route("POST start/begin", Work.CORRECTING, "start page")
def begin(request: Request) -> Reply:
    asked = request.body(Beginning)
    date = parse_date(asked.date) if asked.date else None

    def first_entry(ledger: Ledger) -> Chronicle:
        ledger.begin(asked.title, date=date, rules=asked.rules, author=request.author)
        return ledger.chronicle(asked.title)

    return _begun(request, asked.title, first_entry)


@route("POST start/demo", Work.CORRECTING, "start page")
def demo(request: Request) -> Reply:
    request.body(dict)
    return _begun(request, "Demo", record_demo)
