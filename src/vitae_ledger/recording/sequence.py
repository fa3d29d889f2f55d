"""The sequence in which requests that are approved together are resolved."""

from collections import defaultdict

from vitae_ledger.ledger.corrections.making.turns import TurnAskedIn, turn_asked_in
from vitae_ledger.ledger.rules.fights.order import order_of
from vitae_ledger.ledger.rules.state import Waiting
from vitae_ledger.ledger.timeline.timeline import Timeline


def in_sequence(timeline: Timeline, requests: dict[int, Waiting], *, now: bool) -> list[int]:
    """Oldest first, as `requests` are, but the attacks of one turn go by its order.

    An attack that moves up takes along its attacker's earlier requests, and those keep their sequence among the others.
    """
    turns = _attacks_by_turn(timeline, requests, now=now)
    # The attacks of each turn make a queue, and all other requests another.
    others = [number for number, one in requests.items() if not one.is_an_attack]
    queue_of = {number: queue for queue in (*turns, others) for number in queue}
    sequence: list[int] = []

    def take_up_to(number: int) -> None:
        queue = queue_of[number]
        while number in queue:
            first = queue.pop(0)
            for earlier, one in requests.items() if requests[first].is_an_attack else ():
                if earlier < first and one.who == requests[first].who:
                    take_up_to(earlier)
            sequence.append(first)

    for number in requests:
        take_up_to(number)
    return sequence


def _attacks_by_turn(timeline: Timeline, requests: dict[int, Waiting], *, now: bool) -> list[list[int]]:
    """For each turn that they go into, highest in its order first, and those who are not in it last."""
    present, ranked = timeline.present(), defaultdict[tuple[str, int], list[tuple[int, int]]](list)
    for number, one in requests.items():
        if not one.is_an_attack:
            continue
        if now:
            attacker = present.characters.get(one.who)
            turn = TurnAskedIn(attacker.scene if attacker else one.scene, 0, present)
        else:
            turn = turn_asked_in(timeline, number, one.scene)
        order = [character.id for character in order_of(turn.state.characters.values(), turn.scene)]
        ranked[turn.key].append((order.index(one.who) if one.who in order else len(order), number))
    return [[number for _, number in sorted(attacks)] for attacks in ranked.values()]
