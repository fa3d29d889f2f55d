"""The pools of a fight, each as the sum of its named terms."""

from vitae_ledger.ledger.rules.events import PoolTerms
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character, Trait


def nonzero_terms(*terms: tuple[str, int]) -> PoolTerms:
    """Without those that add nothing, but for the first."""
    return (terms[0], *(term for term in terms[1:] if term[1]))


def total(terms: PoolTerms) -> int:
    return sum(dice for _, dice in terms)


def trait_term(character: Character, trait: Trait) -> tuple[str, int]:
    return trait.title(), character.rating(trait)


def dexterity(character: Character) -> PoolTerms:
    """Less the armor's penalty, and with the dots of Celerity that blood has bought no action with in this turn."""
    armor = -min(character.rating("armor_penalty"), character.rating("dexterity"))
    return trait_term(character, "dexterity"), ("armor", armor), ("Celerity", character.celerity_left)


def strength(character: Character) -> PoolTerms:
    return trait_term(character, "strength"), ("Potence", character.potence_dice)


def with_wound_penalty(rules: Rules, character: Character, *terms: tuple[str, int]) -> PoolTerms:
    """With the wound penalty, which leaves the Incapacitated nothing."""
    penalty = character.penalty(rules)
    return nonzero_terms(*terms, ("wounds", -total(terms) if penalty is None else penalty))
