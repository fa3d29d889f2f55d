"""The routes that read the characters at one moment: how they stand, and why."""

import datetime
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger import Handle, StatementLine, Status, by_id, parse_point
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.markup.characters import ON_THE_PAGE, character, coterie
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.routes import Work, route
from vitae_ledger.wording import lives
from vitae_ledger.wording.dates import named_in, spelled_out

MOST_ATTEMPTS = 30
MOST_STATEMENT_LINES = 200
Row = TypeVar("Row", lives.Explained, StatementLine)


class MomentQuery(Struct, frozen=True):
    who: str = ""
    # An entry's number, or a night.
    at: str | None = None
    as_seen: bool = False

    @property
    def point(self) -> int | datetime.date | None:
        return parse_point(self.at) if self.at else None

    def worded(self, then: Status) -> str:
        """Which moment this is. Empty for the present."""
        entry = self.point if isinstance(self.point, int) else None
        return lives.moment(then.date, entry, ON_THE_PAGE, as_seen=self.as_seen) if self.at else ""


def _when(viewer: Handle, asked: MomentQuery) -> str:
    """Which moment a question about one character was of. Empty for the present."""
    return asked.worded(viewer.status(by_id(asked.who), at=asked.point, as_seen=asked.as_seen)) if asked.at else ""


def _dates_in_words(viewer: Handle, row: Row) -> Row:
    """Only the entry knows whether a date in its headline is Vitae's own, or part of what someone typed."""
    told = viewer.entry(row.entry) if named_in(row.headline) else None
    dates = tuple(date for sentence in told.sentences for date in sentence.dates) if told else ()
    return replace(row, headline=spelled_out(row.headline, dates))


@route("GET status", Work.LOOKING_UP, "anyone")
def status(request: Request) -> Answer:
    asked = request.query(MomentQuery)
    viewer = request.handle()
    then = viewer.status(at=asked.point, as_seen=asked.as_seen)
    attempts, own = viewer.awakenings(at=asked.point, as_seen=asked.as_seen), None
    if not viewer.sees_everything and (seat := viewer.seat):
        own = [view.id for view in viewer.status(player=seat.name, at=asked.point, as_seen=asked.as_seen).characters]
    return {"when": asked.worded(then)} | coterie(
        then,
        attempts[-MOST_ATTEMPTS:],
        sees_everything=viewer.sees_everything,
        own=own,
        looks_back=bool(asked.at),
        earlier_attempts=len(attempts) > MOST_ATTEMPTS,
    )


@route("GET why", Work.LOOKING_UP, "anyone")
def why(request: Request) -> Answer:
    asked = request.query(MomentQuery)
    viewer = request.handle()
    found = viewer.why(by_id(asked.who), at=asked.point, as_seen=asked.as_seen)
    causes = [_dates_in_words(viewer, cause) for cause in lives.causes(found)]
    # An entry's details are as corrected, so they could contradict what was seen.
    behind = () if asked.as_seen else filter(None, map(viewer.entry, sorted({box.entry for box in found.boxes})))
    return {
        "when": _when(viewer, asked),
        "character": character(found.character),
        "causes": causes,
        "details": {
            str(told.entry): [one["text"] for one in answers.result(told) if one["kind"] != "headline"]
            for told in behind
        },
        "note": "" if causes else lives.no_cause(found.character),
    }


@route("GET blood", Work.LOOKING_UP, "anyone")
def blood(request: Request) -> Answer:
    asked = request.query(MomentQuery)
    viewer = request.handle()
    lines = viewer.blood(by_id(asked.who), at=asked.point, as_seen=asked.as_seen).lines
    shown = [_dates_in_words(viewer, line) for line in lines[-MOST_STATEMENT_LINES:]]
    note = lives.earlier_blood(len(lines) - len(shown)) if lines else lives.NO_BLOOD
    return {"when": _when(viewer, asked), "lines": shown, "note": note}


@route("GET habits", Work.FOLLOWING, "seats")
def habits(request: Request) -> Answer:
    """An open dialog waits for it, so it is not left to a worker that may have to start first."""
    return {"habits": request.handle().habits(by_id(request.query(MomentQuery).who))}


@route("GET bonds", Work.LOOKING_UP, "anyone")
def bonds(request: Request) -> Answer:
    who = request.query(MomentQuery).who
    found = request.handle().bonds(by_id(who) if who else None)
    return {"bonds": [lives.bond(bond, ON_THE_PAGE) for bond in found], "note": "" if found else lives.NO_BOND}
