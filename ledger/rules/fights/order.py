"""A fight's order: each character's initiative, and who acts first."""

from collections.abc import Collection, Iterable, Mapping

from msgspec.structs import replace

from vitae_ledger.ledger.rules.events import InitiativeRolled
from vitae_ledger.ledger.rules.fights.pools import dexterity, total
from vitae_ledger.ledger.rules.ruling import Ruling
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import MAIN_SCENE, Character, arrival_order

INITIATIVE = "initiative"


def order_of(characters: Iterable[Character], scene: str) -> list[Character]:
    """Those in that scene's order who can act, first to last."""
    ranked = [
        ((-standing.total, -standing.rating, arrival_order(character.id)), character)
        for character in characters
        if (standing := character.initiative) and not standing.out and character.scene == scene and character.can_act
    ]
    return [character for _, character in sorted(ranked, key=lambda pair: pair[0])]


def likely_to_fight(character: Character) -> bool:
    """Whether `initiative` with no names takes them."""
    return character.can_act and (character.scene != MAIN_SCENE or character.extra or not character.offstage)


def _rating(rules: Rules, character: Character) -> int:
    penalty = character.penalty(rules)
    if penalty is None:
        # The Incapacitated can act only once they have healed a level.
        penalty = replace(character, track=character.track.fitted(character.boxes - 1)).penalty(rules) or 0
    return total(dexterity(character)) + character.rating("wits") + penalty


def cast_of(ruling: Ruling, scene: str) -> list[Character]:
    cast = (character for character in ruling.state.characters.values() if character.scene == scene)
    return sorted(cast, key=lambda character: arrival_order(character.id))


def note_ratings(ruling: Ruling, characters: Iterable[Character]) -> None:
    ruling.remember(ratings={character.id: _rating(ruling.rules, character) for character in characters})


def roll_initiative(
    ruling: Ruling, present: Collection[str], given: Mapping[str, int], stated: int | None = None
) -> None:
    """For those who rolled when it was entered, and are still `present`. Their totals never change.

    `given` has the faces thrown at the table, and `stated` is a total that takes the place of a roll.
    """
    for who, rating in ruling.added.ratings.items():
        if who in present:
            if stated is not None:
                ruling.emit(InitiativeRolled(who, rating, stated - rating, stated=True))
            else:
                die = given[who] if given else ruling.throw_a_die(who, INITIATIVE, f"{INITIATIVE} for {who}")
                ruling.emit(InitiativeRolled(who, rating, die))
