"""The start page's routes: choosing a chronicle, beginning one, the demo, and bringing in an export."""

import io

from msgspec import Struct

from vitae_ledger import PRESETS, Chronicle, parse_date
from vitae_ledger.cli.terminal.commands.demo import record_demo
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport import settings
from vitae_ledger.cli.web.transport.limits import MOST_EXPORT_BYTES
from vitae_ledger.cli.web.transport.replies import Reply, json_reply
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.routes import Routes, Work

routes = Routes()


class Choice(Struct, frozen=True, forbid_unknown_fields=True):
    title: str


class Beginning(Choice, frozen=True, forbid_unknown_fields=True):
    date: str = ""
    rules: str = "v20"


@routes.add("GET start", Work.FOLLOWING, "start page")
def choices(request: Request) -> Answer:
    ledger = request.ledger
    return {"titles": ledger.titles, "ledger": str(ledger), "presets": list(PRESETS)}


def _opened(request: Request, chronicle: Chronicle) -> Reply:
    """The first to be opened takes the printed links for its own, if it has none."""
    new = settings.Settings() if request.site.title else request.site.printed
    kept = settings.load(chronicle.id) or settings.save(chronicle.id, new)
    return json_reply({"title": chronicle.title, "token": kept.storyteller_token}, opens=(chronicle.title, kept))


@routes.add("POST start/open", Work.CORRECTING, "start page")
def choose(request: Request) -> Reply:
    return _opened(request, request.ledger.chronicle(request.body(Choice).title))


@routes.add("POST start/begin", Work.CORRECTING, "start page")
def begin(request: Request) -> Reply:
    asked = request.body(Beginning)
    date = parse_date(asked.date) if asked.date else None
    ledger = request.ledger
    ledger.begin(asked.title, date=date, rules=asked.rules, author=request.author)
    return _opened(request, ledger.chronicle(asked.title))


@routes.add("POST start/demo", Work.CORRECTING, "start page")
def demo(request: Request) -> Reply:
    request.body(dict)
    ledger = request.ledger
    return _opened(request, record_demo(ledger))


@routes.add("POST start/restore", Work.CORRECTING, "start page", upload=MOST_EXPORT_BYTES)
def restore(request: Request) -> Reply:
    export = io.BytesIO(request.data)
    ledger = request.ledger
    return _opened(request, ledger.restore(export))
