"""Finds the turn of a fight in which a request was made, and orders a turn's attacks by initiative for approval."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from vitae_ledger.ledger.format.entries import MILESTONE, milestone_before
from vitae_ledger.ledger.format.places import Place, next_to
from vitae_ledger.ledger.rules.events import SceneEnded, TurnBegan
from vitae_ledger.ledger.rules.fights.turns import order_of
from vitae_ledger.ledger.rules.state import State, WaitingRequest
from vitae_ledger.ledger.timeline.steps import Step
from vitae_ledger.ledger.timeline.timeline import Timeline


class RequestTurn(NamedTuple):
    """The turn of a fight in which a request was made, in the story as corrected."""

    scene: str
    # The number of the entry that ended the turn, or 0 if none has.
    ended_by: int
    # The state at the end of the turn, or so far.
    state: State
    # Every later request in the scene, up to this entry number, was made in the same turn.
    covers_up_to: int

    @property
    def key(self) -> tuple[str, int]:
        """A value that is equal for all the requests of one turn."""
        return self.scene, self.ended_by

    @property
    def number(self) -> int:
        """The turn's number in its fight, or 0 if no fight has begun."""
        return self.state.clock.turn_in(self.scene)


def turn_of_request(timeline: Timeline, request: int, scene: str) -> RequestTurn:
    """Return the turn of `scene` in which a request was made.

    A request made before a fight belongs to its first turn.
    """
    for step in _steps_since(timeline, request, scene):
        events = step.corrected.events if step.corrected.status != "void" else ()
        for event in (one for one in events if isinstance(one, TurnBegan | SceneEnded) and one.scene == scene):
            if step.before.clock.turn_in(scene):
                return RequestTurn(scene, step.corrected.entry.number, step.before, step.corrected.place[0])
            if isinstance(event, SceneEnded):
                return RequestTurn(scene, 0, step.before, step.corrected.place[0])
    present = timeline.present()
    past = present.past_scene(scene)
    return RequestTurn(scene, 0, timeline.scene(past).closing() if past else present, timeline.head)


def _steps_since(timeline: Timeline, request: int, scene: str) -> Iterator[Step]:
    """Yield the steps that follow a request.

    In a scene in the past, they start after the entries held before the request.
    """
    head = timeline.head
    if (past := timeline.present().past_scene(scene)) is None:
        yield from _steps_between(timeline, (request,), (head + 1,))
        return
    held = timeline.story_of(past).amendments.held.get(scene, [])
    yield from _steps_between(timeline, (request,), min([past.place, *(entry.place for entry in held[:1])]))
    start = max((next_to(entry.place) for entry in held if entry.number < request), default=())
    yield from timeline.scene(past).steps(start, (head + 1,), head)


def _steps_between(timeline: Timeline, start: Place, end: Place) -> Iterator[Step]:
    """Yield the story's steps between two places. It uses cached stretches, which nearby requests share."""
    head = timeline.head
    for milestone in range(milestone_before(start[0]), min(end[0], head), MILESTONE):
        yield from timeline.story(start[0]).stretch(milestone + 1).steps(start, end, head)


def approval_order(timeline: Timeline, requests: dict[int, WaitingRequest], *, now: bool = False) -> list[int]:
    """Return the numbers of `requests` in the order to approve them: oldest first, but a turn's attacks by initiative.

    An attack never goes ahead of an earlier request by its attacker, such as blood for Potence. With `now`, every
    attack counts as part of the current turn.
    """
    numbers = sorted(requests)
    others = deque(number for number in numbers if not requests[number].is_an_attack)
    if len(numbers) - len(others) < 2:
        return numbers
    in_place_of: dict[int, int] = {}
    for attacks in _attacks_by_turn(timeline, requests, now=now):
        in_place_of.update(zip(sorted(attacks), attacks, strict=True))
    sequence = []
    for place, attack in sorted(in_place_of.items()):
        own = (number for number in others if number < attack and requests[number].who == requests[attack].who)
        due = max([place, *own])
        while others and others[0] <= due:
            sequence.append(others.popleft())
        sequence.append(attack)
    return [*sequence, *others]


def _attacks_by_turn(timeline: Timeline, requests: dict[int, WaitingRequest], *, now: bool) -> list[list[int]]:
    """Group the numbers of the attacks by turn.

    Each group is in initiative order, with attackers who have none last.
    """
    present, ranked = timeline.present(), defaultdict[tuple[str, int], list[tuple[int, int]]](list)
    # By scene, the last turn found and its initiative order, which serve for every attack of that turn.
    latest: dict[str, tuple[RequestTurn, list[str]]] = {}
    for number in sorted(number for number, request in requests.items() if request.is_an_attack):
        who, scene = requests[number].who, requests[number].scene
        if now and who in present.characters:
            scene = present.characters[who].scene
        if scene not in latest or number > latest[scene][0].covers_up_to:
            turn = RequestTurn(scene, 0, present, timeline.head) if now else turn_of_request(timeline, number, scene)
            latest[scene] = turn, [character.id for character in order_of(turn.state.characters.values(), scene)]
        turn, order = latest[scene]
        ranked[turn.key].append((order.index(who) if who in order else len(order), number))
    return [[number for _, number in sorted(attacks)] for attacks in ranked.values()]
