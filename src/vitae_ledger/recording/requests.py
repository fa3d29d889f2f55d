"""Approving and declining what a player has asked for."""

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.amendments import Amendments
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.recorder import Placing, Proposal, Recorder
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.reviews import Approve, Decline

_SEE_THE_OPEN_ONES = "`log {pending}` lists the open ones."


def settle(history: AsSeen, recorder: Recorder, action: Approve | Decline) -> Proposal:
    request = history.entry(action.entry)
    number = request.number
    amendments = Amendments(history.stream, number - 1, number, history.head)
    if not request.request:
        raise Refusal(f"#{number} is no request.", "not_a_request", _SEE_THE_OPEN_ONES)
    if settled := amendments.settlement(request):
        cause = f"Request #{number} was {settled.way} in #{settled.by.number}."
        raise Refusal(cause, "request_settled", "`undo` that entry to open it again.", entry=settled.by.number)
    if isinstance(action, Decline):
        return recorder.propose(action, Placing(), Added(concerns=request.subjects))
    proposal = recorder.propose(request.action, Placing(), request.added)
    return replace(proposal, entry=replace(proposal.entry, approves=number, requested_by=request.seat))


def check_undo(history: AsSeen, number: int) -> None:
    """Undoing a request would change nothing once it is approved, and seem to."""
    if (request := history.entry(number)).request:
        settled = Amendments(history.stream, number - 1, number, history.head).settlement(request)
        if settled and settled.way == "approved":
            cause = f"Request #{number} was approved in #{settled.by.number}."
            raise Refusal(cause, "request_settled", "`undo` that entry instead.", entry=settled.by.number)
