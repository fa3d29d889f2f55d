"""Combining a weapon's row of the rules with an attack's maneuvers."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.prose import either
from vitae_ledger.ledger.rules.settings import Maneuver, Rules, Weapon, row
from vitae_ledger.ledger.rules.track import WORST_FIRST, Severity

_EASIEST, _HARDEST = 2, 10


class AttackProfile(NamedTuple):
    """What an attack is rolled with: the weapon and the difficulty, as the maneuvers have changed them."""

    weapon: Weapon
    difficulty: int
    # The dice that the maneuvers add to the attack, and to its damage.
    accuracy: int
    damage: int


def attack_profile(rules: Rules, typed: str, maneuvers: Iterable[str]) -> AttackProfile:
    """Return the profile of the weapon named `typed` with `maneuvers`.

    Refuses a weapon that has no dice, and a maneuver that does not fit the weapon.
    """
    name = rules.weapon_name(typed)
    weapon = row(rules.weapons, name, "weapon")
    if not weapon.has_dice:
        raise Refusal(
            f"The rules give '{name}' no dice to attack with.",
            "no_weapon_dice",
            "Record the blow with `damage`, or give the weapon's row an ability and dice with `rules`.",
        )
    rows = [_maneuver_for(rules, maneuver, name) for maneuver in maneuvers]
    for maneuver in rows:
        vampire, living = (_worse(usual, maneuver.at_least) for usual in (weapon.vampire, weapon.living))
        weapon = replace(weapon, vampire=vampire, living=living, stakes=weapon.stakes or maneuver.stakes)
    stated = [maneuver.difficulty for maneuver in rows if maneuver.difficulty != "weapon"] or [weapon.difficulty]
    difficulty = max(rules.difficulty.stake if isinstance(one, str) else one for one in stated)
    difficulty = min(_HARDEST, max(_EASIEST, difficulty + sum(maneuver.harder for maneuver in rows)))
    return AttackProfile(weapon, difficulty, sum(one.accuracy for one in rows), sum(one.damage for one in rows))


def _maneuver_for(rules: Rules, typed: str, weapon: str) -> Maneuver:
    """Return the maneuver named `typed`, and refuse one that does not fit the named `weapon`."""
    maneuver = row(rules.maneuvers, typed, "maneuver")
    if not maneuver.suits(weapon, rules.weapons[weapon]):
        fits = (word if word in rules.weapons else word.title() for word in maneuver.fits)
        raise Refusal(
            f"The maneuver '{fold(typed)}' is for {either(fits)}, and does not fit '{weapon}'.",
            "maneuver_does_not_fit",
            "Choose another weapon, or leave out {maneuver}.",
        )
    return maneuver


def _worse(one: Severity, other: Severity) -> Severity:
    return min(one, other, key=WORST_FIRST.index)
