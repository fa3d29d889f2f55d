"""The sequence in which requests that are approved together are resolved."""

from collections import defaultdict, deque

from vitae_ledger.ledger.corrections.making.turns import TurnAskedIn, turn_asked_in
from vitae_ledger.ledger.rules.fights.order import order_of
from vitae_ledger.ledger.rules.state import Waiting
from vitae_ledger.ledger.timeline.timeline import Timeline


def in_sequence(timeline: Timeline, requests: dict[int, Waiting], *, now: bool = False) -> list[int]:
    """Oldest first, but the attacks of one turn change places among themselves, to go by its order.

    An attack never goes ahead of what its attacker asked for before it, such as blood for Potence.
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
