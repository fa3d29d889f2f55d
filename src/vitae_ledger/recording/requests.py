"""Approves and declines players' requests, and chooses where in the story an approval goes."""

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.dispatch import propose_action
from vitae_ledger.ledger.corrections.past_scenes import ending_entry
from vitae_ledger.ledger.corrections.placement import Placement
from vitae_ledger.ledger.corrections.proposal import Proposal
from vitae_ledger.ledger.corrections.proposer import Proposer
from vitae_ledger.ledger.corrections.turns import RequestTurn, approval_order, turn_of_request
from vitae_ledger.ledger.corrections.waiting import lapsed, waiting
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import by_id
from vitae_ledger.ledger.prose import each
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.confirmations import ReasonToConfirm
from vitae_ledger.ledger.rules.events import Died, TorporEntered
from vitae_ledger.ledger.rules.reviews import Approve, Decline
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import WaitingRequest
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.wording.entries import LAPSES

_SEE_THE_WAITING = "`log {pending}` lists the open ones."


def _waiting_request(timeline: Timeline, number: int) -> tuple[Entry, WaitingRequest]:
    """Return the entry of a waiting request and its record in the inbox, or refuse if it is not waiting."""
    request = timeline.entry(number)
    if not request.request:
        raise Refusal(f"#{number} is no request.", "not_a_request", _SEE_THE_WAITING)
    if (asked := waiting(timeline).get(number)) is None:
        settled = timeline.story(number).amendments.settlement(request)
        assert settled
        cause = (
            f"Request #{number} {'has' if settled.way == 'lapsed' else 'was'} {settled.way} in #{settled.by.number}."
        )
        remedy = _SEE_THE_WAITING if settled.way == "lapsed" else "`undo` that entry to open it again."
        raise Refusal(cause, "request_settled", remedy, entry=settled.by.number)
    # Older ledgers do not record lapses, so a request that has lapsed may still be listed as waiting.
    for why in lapsed({number: asked}, timeline.present()).values():
        raise Refusal(f"Request #{number} has lapsed: {LAPSES[why]}.", "request_settled", _SEE_THE_WAITING)
    return request, asked


def decline(proposer: Proposer, action: Decline) -> Proposal:
    """Propose the entry that declines one request."""
    request, _ = _waiting_request(proposer.timeline, action.entry or 0)
    return propose_action(proposer, action, added=Added(concerns=request.subjects))


def approve(proposer: Proposer, action: Approve, changed: Action | None = None, *, same_dice: bool = False) -> Proposal:
    """Propose the entry that approves one request, as it was asked or as the Storyteller has `changed` it.

    It goes into the turn, scene or night in which the request was made, unless `action.now` is set.
    """
    timeline = proposer.timeline
    request, asked = _waiting_request(timeline, action.entry or 0)
    turn = None if action.now else _ended_turn(timeline, request.number, asked)
    if turn:
        placement = Placement(before=turn.ended_by)
    else:
        placement = Placement() if action.now else _placement_as_asked(timeline, request, asked)
    if changed is None:
        proposal = propose_action(proposer, request.action, placement, request.added)
    else:
        rolls_of = CorrectedEntry(request, "stands", ()) if same_dice else None
        proposal = propose_action(proposer, changed, placement, rolls_of=rolls_of)
    entry = replace(proposal.entry, approves=request.number, requested_by=request.seat)
    fallen = [proposal.names[event.who] for event in entry.events if isinstance(event, Died | TorporEntered)]
    if fallen and changed is None and not entry.added.thrown:
        dies = any(isinstance(event, Died) for event in entry.events)
        text = f"Request #{request.number} brings {'death' if dies else 'torpor'} to {each(dict.fromkeys(fallen))}."
        proposal = replace(proposal, asked=[*proposal.asked, ReasonToConfirm("grave_request", text, [])])
    return replace(proposal, entry=entry, own_turn=turn.number if turn else 0)


def _ended_turn(timeline: Timeline, number: int, asked: WaitingRequest) -> RequestTurn | None:
    """Return the finished turn that a request goes back into, or None.

    A request goes back if it is an attack, or if its character asked for an attack later in the same turn.
    """
    waits = waiting(timeline)
    attacks = [later for later, one in waits.items() if later >= number and one.is_an_attack and one.who == asked.who]
    if not attacks:
        return None
    attack, turn = min(attacks), turn_of_request(timeline, number, asked.scene)
    of_the_attack = turn if attack == number else turn_of_request(timeline, attack, waits[attack].scene)
    return turn if turn.ended_by and turn.key == of_the_attack.key else None


def _placement_as_asked(timeline: Timeline, request: Entry, asked: WaitingRequest) -> Placement:
    """Return the placement that puts an approval in the scene, or on the night, in which its request was made."""
    present = timeline.present()
    if present.past_scene(asked.scene):
        return Placement(scene=by_id(asked.scene))
    if request.held_in:
        if end := ending_entry(timeline, request.held_in):
            return Placement(after=end.number)
        if not present.clock.side_scene(request.held_in):
            cause = f"Request #{request.number} was made in a scene that is no longer part of the story."
            raise Refusal(cause, "no_scene", "`decline` it, or approve it with {now}.")
    then = timeline.state_at(Point(request.place, timeline.head))
    return Placement() if then.clock.date == present.clock.date else Placement(after=request.number)


def check_undo(timeline: Timeline, number: int) -> None:
    """Refuse to undo an approved request, since only undoing its approval would change anything."""
    if (request := timeline.entry(number)).request:
        settled = timeline.story(number).amendments.settlement(request)
        if settled and settled.way == "approved":
            cause = f"Request #{number} was approved in #{settled.by.number}."
            raise Refusal(cause, "request_settled", "`undo` that entry instead.", entry=settled.by.number)


def selected(timeline: Timeline, action: Approve | Decline) -> list[int]:
    """Return the numbers of the requests that an action selects, in the order to answer them.

    A range selects the waiting requests within it, but a single number must be a waiting request.
    """
    named = {_waiting_request(timeline, one)[0].number for one in action.entries if isinstance(one, int)}
    ranges = [range(span[0], span[1] + 1) for span in action.entries if not isinstance(span, int)]
    waits = waiting(timeline)
    named.update(number for number in waits if action.all or any(number in span for span in ranges))
    if not named:
        raise Refusal(f"No request waits{'' if action.all else ' there'}.", "nothing_waiting", _SEE_THE_WAITING)
    if isinstance(action, Decline):
        return sorted(named)
    return approval_order(timeline, {number: waits[number] for number in named}, now=action.now)
