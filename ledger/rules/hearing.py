"""The entry points of the rules: bind an action's names, then decide it for the first time, or again."""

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

# The fields of an action that can hold faces that the user gave.
_GIVEN_ROLLS = ("roll", "defense", "damage", "soak")


def bind(action: Action, known: Mapping[str, str]) -> tuple[Action, Added]:
    """Resolve the names in an action to ids, and return the action as it is stored, with its attacker in `Added`.

    `known` maps id to name for the characters that the action's author can see.
    """
    action = action.bound(lambda typed: names.find(typed, known))
    if isinstance(action, Attack):
        return action, Added(attacker=action.who)
    attacker = getattr(action, "attacker", "")
    if attacker and len(found := names.matches(attacker, known)) == 1:
        return replace(action, attacker=""), Added(attacker=found[0])
    return action, NOTHING_ADDED


def dice_to_reuse(former: Action, added: Added, events: Iterable[Event], action: Action) -> ReusedDice:
    """Collect the dice of the entry (`former`, `added`, `events`) that the bound `action` replaces.

    Each roll's dice stay with the character who rolled them.
    """
    rolls = []
    for event in events:
        if isinstance(event, Rolled):
            rolls.append((event.who, event.purpose, event.dice))
        elif isinstance(event, InitiativeRolled) and not event.stated:
            rolls.append((event.who, INITIATIVE, (event.die,)))
    # Some faces are in no event: all of a request's, and the damage and soak of an attack that missed.
    given = {name: faces for name in _GIVEN_ROLLS if isinstance(faces := getattr(former, name, None), tuple)}
    scored = {purpose for _, purpose, _ in rolls} | ({"roll"} if rolls else set())
    unused = {purpose: faces for purpose, faces in (added.thrown | given).items() if purpose not in scored}
    # A character who takes another's part takes their dice, unless both are subjects of the new action.
    pairs = zip(action.reads, former.reads, strict=False)
    return ReusedDice(rolls, unused, {new: old for new, old in pairs if not {new, old} <= set(action.subjects)})


def decide_first(
    state: State, action: Action, added: Added, new_id: str, thrower: Thrower, kept: ReusedDice | None = None
) -> tuple[Added, list[Event]]:
    """Give a bound action its first hearing. Return all that the ledger adds, such as dice, and the events."""
    ruling = _hear(Ruling(state, added, new_id, thrower, kept), action)
    return ruling.added, ruling.events


def decide(state: State, action: Action, added: Added) -> list[Event]:
    """Return the events of a stored action in `state`, using its stored dice. Raises if the rules refuse it."""
    return _hear(Ruling(state, added), action).events


def _hear(ruling: Ruling, action: Action) -> Ruling:
    action.decide(ruling)
    # These rules apply after every action, so that no action has to call them itself.
    for who in dict.fromkeys(event.who for event in ruling.events):
        if who in ruling.state.characters:
            lift_burns(ruling, who)
            collapse_if_spent(ruling, who, "hunger")
            drop_needless_rolls(ruling, who)
    return ruling
