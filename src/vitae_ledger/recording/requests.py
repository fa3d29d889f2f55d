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
    if amendments.status(number) != "stands":
        raise Refusal(f"Request #{number} has been taken back.", "request_settled", _SEE_THE_OPEN_ONES)
    if answer := amendments.settlement(number):
        cause = f"Request #{number} was {'approved' if answer.approves else 'declined'} in #{answer.number}."
        raise Refusal(cause, "request_settled", "`undo` that entry to open it again.", entry=answer.number)
    if isinstance(action, Decline):
        return recorder.propose(action, Placing(), Added(concerns=request.subjects))
    proposal = recorder.propose(request.action, Placing(), request.added)
    return replace(proposal, entry=replace(proposal.entry, approves=number, requested_by=request.seat))


def check_undo(history: AsSeen, number: int) -> None:
    """Undoing a request would change nothing once it is approved, and seem to."""
    if history.entry(number).request:
        answer = Amendments(history.stream, number - 1, number, history.head).settlement(number)
        if answer and answer.approves:
            cause = f"Request #{number} was approved in #{answer.number}."
            raise Refusal(cause, "request_settled", "`undo` that entry instead.", entry=answer.number)
