"""The weapons and maneuvers of the rules, as the page's Attack offers them."""

from typing import Any

from vitae_ledger import CATALOGUE, Rules, preset

# These have a key from the start, as the table's own weapons do. Those last in the list make way first.
_ORDINARY = ("fist", "fangs", "claws", "clinch", "knife", "sword", "pistol", "shotgun", "stake", "club", "rifle")
# Each is all but the same as another weapon, or as one with a maneuver. It gets a key only once it has been used.
_TWINS = ("bullet", "blade", "headshot")
_LABELS = {"smg": "SMG"}
# With the key for the other weapons, they fill three rows of four, or four.
_KEYS, _KEYS_WITH_THEIR_OWN = 11, 15


def _label(name: str) -> str:
    return _LABELS.get(name) or name.replace("-", " ").capitalize()


def arms(rules: Rules) -> dict[str, Any]:
    """The `weapons` in the order of their claim to one of the `keys`, and the `maneuvers` with those that each fits."""
    usable = next(field for field in CATALOGUE["attack"].fields if field.name == "weapon").choices_under(rules)
    usual = preset().weapons
    own = [name for name in usable if name not in usual]
    ordered = [name for name in dict.fromkeys((*_ORDINARY, *own, *usable)) if name in usable]
    return {
        "keys": _KEYS_WITH_THEIR_OWN if own else _KEYS,
        "weapons": [{"name": name, "label": _label(name), "twin": name in _TWINS} for name in ordered],
        "maneuvers": [
            {"name": name, "label": _label(name), "fits": fits}
            for name, maneuver in rules.maneuvers.items()
            if (fits := [weapon for weapon in usable if maneuver.suits(weapon, rules.weapons[weapon])])
        ],
    }
