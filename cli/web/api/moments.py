"""The routes that read the characters at one moment: how they stand, and why."""

import datetime

from msgspec import Struct
from msgspec.structs import asdict

from vitae_ledger import by_id, parse_point
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.markup.characters import character
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.routes import Routes, Work

routes = Routes()

MOST_STATEMENT_LINES = 200


class MomentQuery(Struct, frozen=True):
    who: str = ""
    # An entry's number, or a night.
    at: str | None = None
    as_seen: bool = False

    @property
    def point(self) -> int | datetime.date | None:
        return parse_point(self.at) if self.at else None


@routes.add("GET status", Work.LOOKING_UP, "anyone")
def status(request: Request) -> Answer:
    asked = request.query(MomentQuery)
    viewer = request.handle()
    then = viewer.status(at=asked.point, as_seen=asked.as_seen)
    return asdict(then) | {"characters": [character(view) for view in then.characters]}


@routes.add("GET why", Work.LOOKING_UP, "anyone")
def why(request: Request) -> Answer:
    asked = request.query(MomentQuery)
    viewer = request.handle()
    causes = viewer.why(by_id(asked.who), at=asked.point, as_seen=asked.as_seen)
    # An entry's details are as corrected, so they could contradict what was seen.
    behind = () if asked.as_seen else filter(None, map(viewer.entry, sorted({box.entry for box in causes.boxes})))
    details = {str(told.entry): told.details for told in behind}
    return asdict(causes) | {"character": character(causes.character), "details": details}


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
