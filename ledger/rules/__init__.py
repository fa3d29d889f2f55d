"""The rules of the game. Pure: no clock, no dice of their own, no storage."""

from msgspec.structs import replace

# Importing a module is what adds its actions to the stored format.
from vitae_ledger.ledger.rules import blows, dusk, hazards, staking, table, torpor
from vitae_ledger.ledger.rules.collapse import collapse_if_spent
from vitae_ledger.ledger.rules.dice import Thrower
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.ledger.rules.ruling import Action, Ruling
from vitae_ledger.ledger.rules.state import State

__all__ = ["blows", "decide", "declare", "dusk", "hazards", "staking", "table", "torpor"]


def declare(state: State, action: Action, new_id: str, thrower: Thrower) -> tuple[Action, list[Event]]:
    """The first hearing: the action as it is stored, with its ids and dice, and what came of it."""
    action = replace(action.bound(state, new_id), thrown={})
    ruling = _hear(Ruling(state, action, thrower), action)
    return replace(action, thrown=ruling.thrown), ruling.events


def decide(state: State, action: Action) -> list[Event]:
    """What a stored action comes to in this state. Raises if the rules refuse it."""
    return _hear(Ruling(state, action), action).events


def _hear(ruling: Ruling, action: Action) -> Ruling:
    action.decide(ruling)
    # These two hold after anything at all, so no single rule has to remember them.
    for who in dict.fromkeys(event.who for event in ruling.events):
        if who in ruling.state.characters:
            hazards.lift_burns(ruling, who)
            collapse_if_spent(ruling, who, "hunger")
    return ruling
