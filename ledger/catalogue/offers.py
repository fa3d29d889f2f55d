"""The predicates for `Command.offered`: whether an action could succeed for a character now, given suitable values.

Front ends offer only the actions that could. A predicate is named for the character's condition or for its command.
No predicate looks at a second character, such as a victim, since a player may not know that character's state.
"""

from vitae_ledger.ledger.rules.blood.spending import spendable
from vitae_ledger.ledger.rules.state import Character, State


def always(character: Character, state: State) -> bool:
    return True


def living(character: Character, state: State) -> bool:
    return not character.dead and not character.vampire


def vampire(character: Character, state: State) -> bool:
    return not character.dead and character.vampire


def awake_vampire(character: Character, state: State) -> bool:
    return vampire(character, state) and not character.torpor


def able(character: Character, state: State) -> bool:
    return character.can_act


def unstaked(character: Character, state: State) -> bool:
    return not character.dead and not character.staked


def staked(character: Character, state: State) -> bool:
    return character.staked


def torpid(character: Character, state: State) -> bool:
    return character.torpor is not None


def _can_spend_blood(character: Character, state: State, points: int = 1) -> bool:
    barred = character.dead or character.staked or character.torpor or not character.has_a_pool(state.rules)
    return not barred and spendable(state, character) >= points


def heal(character: Character, state: State) -> bool:
    """Whether the character can heal with their own blood. `heal --free` works on anyone, and is not considered."""
    return _can_spend_blood(character, state) and character.track.marked > character.track.aggravated


def rest(character: Character, state: State) -> bool:
    rules, paid = state.rules, character.resting
    allowed = rules.rest_extra_limit == "none" or paid <= rules.rest_extra_limit
    willing = not paid or character.willpower >= rules.rest_extra_willpower
    can_pay = willing and _can_spend_blood(character, state, rules.rest_extra_blood if paid else rules.rest_blood)
    return allowed and can_pay and character.track.aggravated > paid and not state.clock.turn_in(character.scene)


def mend(character: Character, state: State) -> bool:
    rules = state.rules
    if rules.mend_blood == "none" or not character.track.aggravated:
        return False
    owed = rules.mend_blood - character.mend_paid
    return _can_spend_blood(character, state, min(1, owed)) and (
        owed > 1 or character.willpower >= rules.mend_willpower
    )


def spend(character: Character, state: State) -> bool:
    # `--over-limit` lifts the turn's limit, so only the pool is checked.
    has_blood = character.blood > character.blood_pool(state.rules).reserve
    can_spend_blood = has_blood and not character.staked and not character.incapacitated
    return not character.dead and not character.torpor and (can_spend_blood or character.willpower > 0)


def buff(character: Character, state: State) -> bool:
    return _can_spend_blood(character, state) and not character.incapacitated


def feed(character: Character, state: State) -> bool:
    return not character.dead and character.has_a_pool(state.rules)


def regain(character: Character, state: State) -> bool:
    return not character.dead and character.willpower < character.traits.willpower


def embrace(sire: Character, state: State) -> bool:
    return sire.vampire and buff(sire, state)


def able_vampire(character: Character, state: State) -> bool:
    return character.vampire and character.can_act


def defend(character: Character, state: State) -> bool:
    return character.can_act and bool(state.clock.turn_in(character.scene))


def join(character: Character, state: State) -> bool:
    return not character.dead and bool(state.clock.scenes)
