"""The routes for requests and disputes: a Storyteller's inbox, forecasts and approvals, and a player's answers."""

from typing import Annotated

from msgspec import Meta, Struct

from vitae_ledger import Approve, BadInput, Handle, Options, Refusal
from vitae_ledger.cli.web.api import undo_groups
from vitae_ledger.cli.web.api.disputes import open_disputes
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.markup.labels import TERMS
from vitae_ledger.cli.web.transport.requests import Key, Number, Request
from vitae_ledger.cli.web.transport.routes import WorkerKind, route
from vitae_ledger.wording.dates import spelled_out
from vitae_ledger.wording.outcome_lines import approval_forecast

MOST_FORECASTS = 10
MOST_ANSWERS = 500
MOST_RESULTS = 10
# The page shows a player this many of their newest answers, even once seen.
# It must equal ALWAYS_SHOWN in static/views/own-requests.js.
ALWAYS_KEPT = 3


class ForecastQuery(Struct, frozen=True):
    entries: str
    now: bool = False


class AnswersQuery(Struct, frozen=True):
    # The player's requests and disputes up to this entry were all settled when they last looked.
    after: Number = 0
    # The newest entry when they last looked. None if they never have.
    since: Number | None = None


class ApprovalsBody(Struct, frozen=True, forbid_unknown_fields=True):
    entries: Annotated[list[Number], Meta(min_length=1)]
    key: Key
    now: bool = False
    confirmed: str | None = None


@route("GET inbox", WorkerKind.LOOKUPS, "storytellers")
def inbox(request: Request) -> Answer:
    """List every waiting request, and every disputed ruling with its open disputes.

    The longest waiting come first, but the attacks of one turn go by its order of initiative.
    """
    handle = request.storyteller_handle()
    rulings = {logged.entry: logged for logged in handle.log(disputed=True, limit=None)}
    disputes = open_disputes(handle, rulings)
    requests = handle.log(pending=True, limit=None)
    # Only `glance` gives the requests' sequence. That call costs more than all the rest, so a lone request skips it.
    sequence = handle.glance().waiting if len(requests) > 1 else []
    # The requests swap numbers among themselves, so that they sort in sequence and still interleave with disputes.
    sort_key = dict(zip(sequence, sorted(sequence), strict=True))
    waiting = [
        *((sort_key.get(logged.entry, logged.entry), answers.entry(logged)) for logged in requests),
        *((found[0]["entry"], answers.entry(rulings[n]) | {"disputes": found}) for n, found in disputes.items()),
    ]
    return {"waiting": [item for _, item in sorted(waiting, key=lambda pair: pair[0])]}


@route("GET forecasts", WorkerKind.LOOKUPS, "storytellers")
def forecasts(request: Request) -> Answer:
    """Return what approving each of these requests would do, if it were the only one approved."""
    params = request.query(ForecastQuery)
    handle = request.storyteller_handle()
    numbers = params.entries.split(",")
    if len(numbers) > MOST_FORECASTS or not all(one.isdecimal() and len(one) < 10 for one in numbers):
        raise BadInput(f"Give the numbers of at most {MOST_FORECASTS} requests.")
    return {"forecasts": {one: _forecast(handle, Approve(int(one), now=params.now)) for one in numbers}}


def _forecast(handle: Handle, action: Approve) -> Answer:
    """Return what a dry run of one approval says, or why the approval would be refused."""
    try:
        trial = handle.record(action, dry_run=True)
    except (Refusal, BadInput) as refusal:
        return {
            "lead": "Cannot be approved:",
            "lines": [spelled_out(refusal.cause or refusal.worded(TERMS))],
            "grave": True,
        }
    lead, sentences = approval_forecast(trial)
    return {
        "lead": lead,
        "lines": list(map(answers.sentence_text, sentences)),
        "in_an_earlier_turn": any(one.kind == "placed" for one in sentences),
        "grave": not trial.rolled and bool(trial.questions or trial.voided),
    }


@route("POST approvals", WorkerKind.LONG_WORK, "storytellers")
def approve_several(request: Request) -> Answer:
    """Approve several requests with one preview, as a group that one Undo takes back."""
    params = request.body(ApprovalsBody)
    handle = request.storyteller_handle()
    # Each request is given as a range, since a range skips a request that has been settled meanwhile.
    action = Approve(entries=tuple((number, number) for number in params.entries), now=params.now)
    options = Options(author=request.author, key=params.key, confirmed=params.confirmed)
    outcome = request.record(lambda: handle.submit(action, options, careful=True))
    undo_groups.remember(request.chronicle(), [outcome])
    return {"outcome": answers.outcome(outcome)}


@route("GET answers", WorkerKind.LOOKUPS, "seats")
def own_answers(request: Request) -> Answer:
    """List a player's requests and disputes that are open, or were settled since the player last looked.

    `results` says what came of each approved request, by its number. It covers only the last `MOST_RESULTS` entries
    that are listed, and the player's last `ALWAYS_KEPT`.
    """
    params, handle = request.query(AnswersQuery), request.handle()
    own = handle.log(mine=True, after=params.after or None, limit=MOST_ANSWERS)
    unseen = [
        logged
        for logged in own
        if logged.pending
        or logged.is_an_open_dispute
        or (params.since is not None and (logged.settled_by or 0) > params.since)
    ]
    newest = [*unseen[-MOST_RESULTS:], *handle.log(mine=True, limit=ALWAYS_KEPT)]
    approvals = {
        logged.entry: logged.settled_by for logged in newest if logged.settlement == "approved" and logged.settled_by
    }
    return {
        "entries": list(map(answers.entry, unseen)),
        "results": {str(number): answers.standing_result(handle.entry(by)) for number, by in approvals.items()},
    }
