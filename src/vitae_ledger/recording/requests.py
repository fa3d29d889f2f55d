"""Approving and declining what players have asked for."""

from msgspec.structs import replace

from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.corrections.making.past_scenes import end_of
from vitae_ledger.ledger.corrections.making.placing import Placing
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.corrections.making.recorder import Recorder
from vitae_ledger.ledger.corrections.making.sequence import in_sequence
from vitae_ledger.ledger.corrections.making.turns import TurnAskedIn, turn_asked_in
from vitae_ledger.ledger.corrections.making.waiting import lapsed, waiting
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import by_id
from vitae_ledger.ledger.prose import each
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.events import Died, TorporEntered
from vitae_ledger.ledger.rules.reviews import Approve, Decline
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import Waiting
from vitae_ledger.ledger.rules.time.questions import Question
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.recording.options import Options
from vitae_ledger.recording.steps import Steps
from vitae_ledger.wording.dates import named_in
from vitae_ledger.wording.entries import LAPSES

_SEE_THE_OPEN_ONES = "`log {pending}` lists the open ones."


def _waiting_request(timeline: Timeline, number: int) -> tuple[Entry, Waiting]:
    request = timeline.entry(number)
    if not request.request:
        raise Refusal(f"#{number} is no request.", "not_a_request", _SEE_THE_OPEN_ONES)
    if (asked := waiting(timeline).get(number)) is None:
        settled = timeline.story(number).amendments.settlement(request)
        assert settled
        cause = (
            f"Request #{number} {'has' if settled.way == 'lapsed' else 'was'} {settled.way} in #{settled.by.number}."
        )
        remedy = _SEE_THE_OPEN_ONES if settled.way == "lapsed" else "`undo` that entry to open it again."
        raise Refusal(cause, "request_settled", remedy, entry=settled.by.number)
    # Only a request from an older release can be left waiting like this.
    for why in lapsed({number: asked}, timeline.present()).values():
        raise Refusal(f"Request #{number} has lapsed: {LAPSES[why]}.", "request_settled", _SEE_THE_OPEN_ONES)
    return request, asked


def decline(timeline: Timeline, recorder: Recorder, action: Decline) -> Proposal:
    request, _ = _waiting_request(timeline, action.entry or 0)
    return recorder.propose(action, Placing(), Added(concerns=request.subjects))


def approve(
    timeline: Timeline, recorder: Recorder, action: Approve, changed: Action | None = None, *, same_dice: bool = False
) -> Proposal:
    """The request as it is, or as the Storyteller has `changed` it."""
    request, asked = _waiting_request(timeline, action.entry or 0)
    turn = None if action.now else _ended_turn(timeline, request.number, asked)
    if turn:
        placing = Placing(before=turn.ended_by)
    else:
        placing = Placing() if action.now else _where_it_was_asked(timeline, request, asked)
    if changed is None:
        proposal = recorder.propose(request.action, placing, request.added)
    else:
        rolls_of = CorrectedEntry(request, "stands", ()) if same_dice else None
        proposal = recorder.propose(changed, placing, rolls_of=rolls_of)
    entry = replace(proposal.entry, approves=request.number, requested_by=request.seat)
    fallen = [proposal.names[event.who] for event in entry.events if isinstance(event, Died | TorporEntered)]
    if fallen and changed is None and not entry.added.thrown:
        dies = any(isinstance(event, Died) for event in entry.events)
        text = f"Request #{request.number} brings {'death' if dies else 'torpor'} to {each(dict.fromkeys(fallen))}."
        proposal = replace(proposal, asked=[*proposal.asked, Question("grave_request", text, [])])
    return replace(proposal, entry=entry, own_turn=turn.number if turn else 0)


def _ended_turn(timeline: Timeline, number: int, asked: Waiting) -> TurnAskedIn | None:
    """The turn that a request goes back into: its own, if that is over and its character waits to attack in it."""
    waits = waiting(timeline)
    attacks = [later for later, one in waits.items() if later >= number and one.is_an_attack and one.who == asked.who]
    if not attacks:
        return None
    attack, turn = min(attacks), turn_asked_in(timeline, number, asked.scene)
    of_the_attack = turn if attack == number else turn_asked_in(timeline, attack, waits[attack].scene)
    return turn if turn.ended_by and turn.key == of_the_attack.key else None


def _where_it_was_asked(timeline: Timeline, request: Entry, asked: Waiting) -> Placing:
    present = timeline.present()
    if present.past_scene(asked.scene):
        return Placing(scene=by_id(asked.scene))
    if request.held_in:
        if end := end_of(timeline, request.held_in):
            return Placing(after=end.number)
        if not present.clock.side_scene(request.held_in):
            cause = f"Request #{request.number} was made in a scene that is no longer part of the story."
            raise Refusal(cause, "no_scene", "`decline` it, or approve it with {now}.")
    then = timeline.state_at(Point(request.place, timeline.head))
    return Placing() if then.clock.date == present.clock.date else Placing(after=request.number)


def check_undo(timeline: Timeline, number: int) -> None:
    """Undoing a request would change nothing once it is approved, and seem to."""
    if (request := timeline.entry(number)).request:
        settled = timeline.story(number).amendments.settlement(request)
        if settled and settled.way == "approved":
            cause = f"Request #{number} was approved in #{settled.by.number}."
            raise Refusal(cause, "request_settled", "`undo` that entry instead.", entry=settled.by.number)


def chosen(timeline: Timeline, action: Approve | Decline) -> list[int]:
    """In the sequence of their answers. A range takes the requests that wait in it, and a lone number must be one."""
    named = {_waiting_request(timeline, one)[0].number for one in action.entries if isinstance(one, int)}
    ranges = [range(span[0], span[1] + 1) for span in action.entries if not isinstance(span, int)]
    waits = waiting(timeline)
    named.update(number for number in waits if action.all or any(number in span for span in ranges))
    if not named:
        raise Refusal(f"No request waits{'' if action.all else ' there'}.", "nothing_waiting", _SEE_THE_OPEN_ONES)
    if isinstance(action, Decline):
        return sorted(named)
    return in_sequence(timeline, {number: waits[number] for number in named}, now=action.now)


def in_their_own_turns(numbers: list[int]) -> list[Sentence]:
    """For a preview that has no line for these late requests, since dice decide them."""
    verb = "go at the end of their" if numbers[1:] else "goes at the end of its"
    return [Sentence("placed", f"{each(f'#{number}' for number in numbers)} {verb} own turn")] if numbers else []


def settle_each(steps: Steps, action: Approve | Decline, options: Options, numbers: list[int]) -> dict[int, Sentence]:
    """Answer these requests in turn. Returns a sentence for each that the rules refuse, which goes on waiting."""
    left = {}
    for number in numbers:
        try:
            steps.take(replace(action, entry=number, entries=(), all=False), options, number)
        except (Refusal, BadInput) as refusal:
            cause = refusal.cause or str(refusal)
            left[number] = Sentence(
                "request", f"#{number} goes on waiting. {cause}", dates=named_in(cause), notable=True
            )
    return left
