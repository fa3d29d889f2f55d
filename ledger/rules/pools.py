"""Dice pools, each built as a sum of named terms so that a roll can show how its pool was made up."""

from vitae_ledger.ledger.rules.events import PoolTerms
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character, Trait


def nonzero_terms(*terms: tuple[str, int]) -> PoolTerms:
    """Return the terms without those that add no dice. The first term is always kept."""
    return (terms[0], *(term for term in terms[1:] if term[1]))


def total(terms: PoolTerms) -> int:
    return sum(dice for _, dice in terms)


def trait_term(character: Character, trait: Trait) -> tuple[str, int]:
    """Return the term for one of a character's current ratings, like ("Melee", 3)."""
    return trait.title(), character.rating(trait)


def dexterity(character: Character) -> PoolTerms:
    """Return the terms for Dexterity: the rating, less the armor's penalty, plus this turn's unused Celerity."""
    armor = -min(character.rating("armor_penalty"), character.rating("dexterity"))
    return trait_term(character, "dexterity"), ("armor", armor), ("Celerity", character.celerity_left)


def strength(character: Character) -> PoolTerms:
    """Return the terms for Strength: the rating, plus the dice of Potence."""
    return trait_term(character, "strength"), ("Potence", character.potence_dice)


def with_wound_penalty(rules: Rules, character: Character, *terms: tuple[str, int]) -> PoolTerms:
    """Return the terms with the character's wound penalty added, which leaves the Incapacitated no dice."""
    penalty = character.penalty(rules)
    return nonzero_terms(*terms, ("wounds", -total(terms) if penalty is None else penalty))
