"""Hearing an action: for the first time, or again in a correction."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from vitae_ledger.ledger import names
from vitae_ledger.ledger.rules.added import NOTHING_ADDED, Added
from vitae_ledger.ledger.rules.blood.collapse import collapse_if_spent
from vitae_ledger.ledger.rules.dice import ReusedDice, Thrower
from vitae_ledger.ledger.rules.events import Event, InitiativeRolled, Rolled
from vitae_ledger.ledger.rules.fights.attacks import Attack
from vitae_ledger.ledger.rules.fights.turns import INITIATIVE
from vitae_ledger.ledger.rules.ruling import Action, Ruling
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.rules.wounds.hazards import lift_burns
from vitae_ledger.ledger.rules.wounds.resisting import drop_needless_rolls

# The fields of an action that can hold faces from the table.
_GIVEN_ROLLS = ("roll", "defense", "damage", "soak")


def bind(action: Action, known: Mapping[str, str]) -> tuple[Action, Added]:
    """The action as it is stored, with ids for names. `known` holds the names that its author can see."""
    action = action.bound(lambda typed: names.find(typed, known))
    if isinstance(action, Attack):
        return action, Added(attacker=action.who)
    attacker = getattr(action, "attacker", "")
    if attacker and len(found := names.matches(attacker, known)) == 1:
        return replace(action, attacker=""), Added(attacker=found[0])
    return action, NOTHING_ADDED


def dice_to_reuse(former: Action, added: Added, events: Iterable[Event], action: Action) -> ReusedDice:
    """The dice of `former`, for the bound `action` that replaces it. They follow whoever rolled them."""
    rolls = []
    for event in events:
        if isinstance(event, Rolled):
            rolls.append((event.who, event.purpose, event.dice))
        elif isinstance(event, InitiativeRolled) and not event.stated:
            rolls.append((event.who, INITIATIVE, (event.die,)))
    # A request has no events, and nor have the damage and the soak of an attack that missed.
    given = {name: faces for name in _GIVEN_ROLLS if isinstance(faces := getattr(former, name, None), tuple)}
    told = {purpose for _, purpose, _ in rolls} | ({"roll"} if rolls else set())
    unused = {purpose: faces for purpose, faces in (added.thrown | given).items() if purpose not in told}
    # One who takes another's part takes their dice, unless the other is still there to roll them.
    pairs = zip(action.reads, former.reads, strict=False)
    return ReusedDice(rolls, unused, {new: old for new, old in pairs if not {new, old} <= set(action.subjects)})


def decide_first(
    state: State, action: Action, added: Added, new_id: str, thrower: Thrower, kept: ReusedDice | None = None
) -> tuple[Added, list[Event]]:
    """The first hearing of a bound action: all that the ledger adds to it, such as dice, and what came of it."""
    ruling = _hear(Ruling(state, added, new_id, thrower, kept), action)
    return ruling.added, ruling.events


def decide(state: State, action: Action, added: Added) -> list[Event]:
    """What a stored action comes to in this state. Raises if the rules refuse it."""
    return _hear(Ruling(state, added), action).events


def _hear(ruling: Ruling, action: Action) -> Ruling:
    action.decide(ruling)
    # These hold after anything at all, so no single rule has to remember them.
    for who in dict.fromkeys(event.who for event in ruling.events):
        if who in ruling.state.characters:
            lift_burns(ruling, who)
            collapse_if_spent(ruling, who, "hunger")
            drop_needless_rolls(ruling, who)
    return ruling


declare = decide_first  # FORWARD
dice_kept = dice_to_reuse  # FORWARD
