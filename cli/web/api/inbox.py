"""What waits for a Storyteller, what approving it would do, and the answers that a player has not seen yet."""

from typing import Annotated

from msgspec import Meta, Struct

from vitae_ledger import Approve, BadInput, Handle, Options, Refusal
from vitae_ledger.cli.web.api import undo_groups
from vitae_ledger.cli.web.api.disputes import open_disputes
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.markup.labels import TERMS
from vitae_ledger.cli.web.transport.requests import Key, Number, Request
from vitae_ledger.cli.web.transport.routes import Work, route
from vitae_ledger.wording import outcomes
from vitae_ledger.wording.dates import spelled_out

MOST_FORECASTS = 10
MOST_ANSWERS = 500
MOST_RESULTS = 10
# As in the page's list, which keeps so many answers though they have been seen.
ALWAYS_KEPT = 3


class ForecastQuery(Struct, frozen=True):
    entries: str
    now: bool = False


class AnswersQuery(Struct, frozen=True):
    # All of theirs up to this entry were settled when they last looked.
    after: Number = 0
    # The newest entry when they last looked. None if they never have.
    since: Number | None = None


class Approvals(Struct, frozen=True, forbid_unknown_fields=True):
    entries: Annotated[list[Number], Meta(min_length=1)]
    key: Key
    now: bool = False
    confirmed: str | None = None


@route("GET inbox", Work.LOOKING_UP, "storytellers")
def inbox(request: Request) -> Answer:
    """Every request that waits, and every disputed ruling with its open disputes.

    The longest waiting come first, but the attacks of a turn go by its order.
    """
    viewer, _ = request.as_a_storyteller()
    rulings = {told.entry: told for told in viewer.log(disputed=True, limit=None)}
    disputes = open_disputes(viewer, rulings)
    requests, sequence = viewer.log(pending=True, limit=None), viewer.glance().waiting
    place_of = dict(zip(sequence, sorted(sequence), strict=True))
    waiting = [
        *((place_of.get(told.entry, told.entry), answers.entry(told)) for told in requests),
        *((found[0]["entry"], answers.entry(rulings[n]) | {"disputes": found}) for n, found in disputes.items()),
    ]
    return {"waiting": [item for _, item in sorted(waiting, key=lambda pair: pair[0])]}


@route("GET forecasts", Work.LOOKING_UP, "storytellers")
def forecasts(request: Request) -> Answer:
    """What approving each of these would do, if it were the only one."""
    asked = request.query(ForecastQuery)
    viewer, _ = request.as_a_storyteller()
    numbers = asked.entries.split(",")
    if len(numbers) > MOST_FORECASTS or not all(one.isdecimal() and len(one) < 10 for one in numbers):
        raise BadInput(f"Give the numbers of at most {MOST_FORECASTS} requests.")
    return {"forecasts": {one: _forecast(viewer, Approve(int(one), now=asked.now)) for one in numbers}}


def _forecast(viewer: Handle, action: Approve) -> Answer:
    try:
        trial = viewer.record(action, dry_run=True)
    except (Refusal, BadInput) as refusal:
        return {
            "lead": "Cannot be approved:",
            "lines": [spelled_out(refusal.cause or refusal.worded(TERMS))],
            "grave": True,
        }
    lead, sentences = outcomes.forecast(trial)
    return {
        "lead": lead,
        "lines": list(map(answers.sentence_text, sentences)),
        "in_an_earlier_turn": any(one.kind == "placed" for one in sentences),
        "grave": not trial.rolled and bool(trial.questions or trial.voided),
    }


@route("POST approvals", Work.CORRECTING, "storytellers")
def approvals(request: Request) -> Answer:
    asked = request.body(Approvals)
    viewer, chronicle = request.as_a_storyteller()
    # As ranges, which pass over a request that has been settled meanwhile.
    action = Approve(entries=tuple((number, number) for number in asked.entries), now=asked.now)
    options = Options(author=request.author, key=asked.key, confirmed=asked.confirmed)
    done = request.record(lambda: viewer.submit(action, options, careful=True))
    undo_groups.remember(chronicle, [done])
    return {"outcome": answers.outcome(done)}


@route("GET answers", Work.LOOKING_UP, "seats")
def own_answers(request: Request) -> Answer:
    """A player's requests and disputes that are open, or were settled since they last looked.

    With them comes what the approved ones led to, by request, and likewise for the newest few that they have seen.
    """
    asked, viewer = request.query(AnswersQuery), request.handle()
    own = viewer.log(mine=True, after=asked.after or None, limit=MOST_ANSWERS)
    unseen = [
        told
        for told in own
        if told.pending or told.is_an_open_dispute or (asked.since is not None and (told.settled_by or 0) > asked.since)
    ]
    newest = [*unseen[-MOST_RESULTS:], *viewer.log(mine=True, limit=ALWAYS_KEPT)]
    approvals = {told.entry: told.settled_by for told in newest if told.settlement == "approved" and told.settled_by}
    return {
        "entries": list(map(answers.entry, unseen)),
        "results": {str(number): answers.came_of(viewer.entry(by)) for number, by in approvals.items()},
    }
