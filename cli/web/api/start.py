"""The start page's routes: choosing a chronicle, beginning one, the demo, and bringing in an export."""

import io

from msgspec import Struct

from vitae_ledger import PRESETS, parse_date
from vitae_ledger.cli.terminal.commands.demo import record_demo
from vitae_ledger.cli.web.markup.answers import Answer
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


@routes.add("GET start", Work.FOLLOWING, "host")
def choices(request: Request) -> Answer:
    ledger = request.ledger
    return {"titles": ledger.titles, "ledger": str(ledger), "presets": list(PRESETS)}


def _opened(title: str) -> Reply:
    return json_reply({"title": title}, opens=title)


@routes.add("POST start/open", Work.CORRECTING, "host")
def choose(request: Request) -> Reply:
    return _opened(request.ledger.chronicle(request.body(Choice).title).title)


@routes.add("POST start/begin", Work.CORRECTING, "host")
def begin(request: Request) -> Reply:
    asked = request.body(Beginning)
    date = parse_date(asked.date) if asked.date else None
    ledger = request.ledger
    ledger.begin(asked.title, date=date, rules=asked.rules, author=request.site.author)
    return _opened(ledger.chronicle(asked.title).title)


@routes.add("POST start/demo", Work.CORRECTING, "host")
def demo(request: Request) -> Reply:
    request.body(dict)
    ledger = request.ledger
    return _opened(record_demo(ledger).title)


@routes.add("POST start/restore", Work.CORRECTING, "host", upload=MOST_EXPORT_BYTES)
def restore(request: Request) -> Reply:
    export = io.BytesIO(request.data)
    ledger = request.ledger
    return _opened(ledger.restore(export).title)
