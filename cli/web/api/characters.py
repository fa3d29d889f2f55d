"""The routes that read the characters, now or at a past moment: their status, its causes, blood, habits and bonds."""

import datetime
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger import Handle, StatementLine, Status, by_id, parse_point
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.markup.characters import ON_THE_PAGE, character, coterie
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.routes import WorkerKind, route
from vitae_ledger.wording.dates import dates_in, spelled_out
from vitae_ledger.wording.query_lines import (
    NO_BLOOD,
    NO_BOND,
    CauseRow,
    bond_in_words,
    cause_rows,
    earlier_blood,
    moment_in_words,
    no_cause,
)

MOST_ATTEMPTS = 30
MOST_STATEMENT_LINES = 200
Row = TypeVar("Row", CauseRow, StatementLine)


class MomentQuery(Struct, frozen=True):
    # A character's id.
    who: str = ""
    # An entry's number, or a night.
    at: str | None = None
    as_seen: bool = False

    @property
    def point(self) -> int | datetime.date | None:
        return parse_point(self.at) if self.at else None

    def describe(self, then: Status) -> str:
        """Return the words for the moment asked about, whose status is `then`. They are empty for the present."""
        entry = self.point if isinstance(self.point, int) else None
        return moment_in_words(then.date, entry, ON_THE_PAGE, as_seen=self.as_seen) if self.at else ""


def _describe_moment(handle: Handle, params: MomentQuery) -> str:
    """Return the words for the moment at which one character was asked about. They are empty for the present."""
    return (
        params.describe(handle.status(by_id(params.who), at=params.point, as_seen=params.as_seen)) if params.at else ""
    )


def _with_dates_spelled_out(handle: Handle, row: Row) -> Row:
    """Return the row with the dates in its headline spelled out.

    This reads the row's entry, which alone knows whether a date is Vitae's own or part of what someone typed.
    """
    logged = handle.entry(row.entry) if dates_in(row.headline) else None
    dates = tuple(date for sentence in logged.sentences for date in sentence.dates) if logged else ()
    return replace(row, headline=spelled_out(row.headline, dates))


@route("GET status", WorkerKind.LOOKUPS, "anyone")
def status(request: Request) -> Answer:
    """Return the Coterie view at the moment asked about."""
    params = request.query(MomentQuery)
    handle = request.handle()
    then = handle.status(at=params.point, as_seen=params.as_seen)
    attempts, own = handle.awakenings(at=params.point, as_seen=params.as_seen), None
    if not handle.sees_everything and (seat := handle.seat):
        own = [view.id for view in handle.status(player=seat.name, at=params.point, as_seen=params.as_seen).characters]
    return {"when": params.describe(then)} | coterie(
        then,
        attempts[-MOST_ATTEMPTS:],
        sees_everything=handle.sees_everything,
        own=own,
        looks_back=bool(params.at),
        earlier_attempts=len(attempts) > MOST_ATTEMPTS,
    )


@route("GET why", WorkerKind.LOOKUPS, "anyone")
def why(request: Request) -> Answer:
    """Return the entries that caused a character's state, with the results and rolls behind each wound."""
    params = request.query(MomentQuery)
    handle = request.handle()
    found = handle.why(by_id(params.who), at=params.point, as_seen=params.as_seen)
    causes = [_with_dates_spelled_out(handle, cause) for cause in cause_rows(found)]
    # An entry's details are as corrected, so they could contradict what was seen.
    wounding = () if params.as_seen else filter(None, map(handle.entry, sorted({box.entry for box in found.boxes})))
    return {
        "when": _describe_moment(handle, params),
        "character": character(found.character),
        "causes": causes,
        "details": {
            str(logged.entry): [one["text"] for one in answers.result_sentences(logged) if one["kind"] != "headline"]
            for logged in wounding
        },
        "note": "" if causes else no_cause(found.character),
    }


@route("GET blood", WorkerKind.LOOKUPS, "anyone")
def blood(request: Request) -> Answer:
    """Return the newest lines of a character's blood statement."""
    params = request.query(MomentQuery)
    handle = request.handle()
    lines = handle.blood(by_id(params.who), at=params.point, as_seen=params.as_seen).lines
    shown = [_with_dates_spelled_out(handle, line) for line in lines[-MOST_STATEMENT_LINES:]]
    note = earlier_blood(len(lines) - len(shown)) if lines else NO_BLOOD
    return {"when": _describe_moment(handle, params), "lines": shown, "note": note}


@route("GET habits", WorkerKind.LIVE, "seats")
def habits(request: Request) -> Answer:
    """Return the weapons and the hunting roll that a character has lately used.

    An open dialog waits for the answer, so the route goes to the live worker, which has started already.
    """
    return {"habits": request.handle().habits(by_id(request.query(MomentQuery).who))}


@route("GET bonds", WorkerKind.LOOKUPS, "anyone")
def bonds(request: Request) -> Answer:
    who = request.query(MomentQuery).who
    found = request.handle().bonds(by_id(who) if who else None)
    return {"bonds": [bond_in_words(bond, ON_THE_PAGE) for bond in found], "note": "" if found else NO_BOND}
