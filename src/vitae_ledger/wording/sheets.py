"""The values on a character's sheet, in plain words."""

from typing import Any

from vitae_ledger.answers import AnyView
from vitae_ledger.ledger.prose import count, each
from vitae_ledger.ledger.rules.wounds.resisting import RESISTED_CONDITIONS

# The phrases for a switch that is on, and for one that is off.
_SWITCHES = {
    "npc": ("is an NPC", "is a player character"),
    "secret": ("is secret", "is not secret"),
    "open": ("has an open sheet", "has a closed sheet"),
    "offstage": ("is offstage", "is onstage"),
    "retired": ("has retired", "is in play"),
    "hungry": ("is hungry", "is not hungry"),
    "bleeding": ("needs treatment", "needs no treatment"),
    "extra": ("is an extra", "stays on after the scene"),
}
# The phrases for a value and for its absence, where the pattern "has Stamina 3" does not fit.
_VALUES = {
    "name": ("is called {}", ""),
    "kind": ("is a {}", ""),
    "generation": ("is of generation {}", ""),
    "path": ("follows {}", "follows Humanity"),
    "clan": ("is of clan {}", "has no clan"),
    "player": ("is played by {}", "has no player"),
    "embraced": ("was Embraced in {}", "has no known year of Embrace"),
    "max_blood": ("holds up to {} blood", "has the usual blood pool"),
    "per_turn": ("can spend {} blood a turn", "can spend the usual blood a turn"),
    "max_willpower": ("has Willpower {}", ""),
    "boxes": ("has the health levels {}", "has the usual health levels"),
    "extra_boxes": ("has extra health levels: {}", "has no extra health levels"),
    "open": ("", "has a sheet as open as usual"),
    "offstage": ("", "is onstage or offstage as usual"),
    "scene": ("is in {}", "is in the main scene"),
}
# The keys of a view that are worded elsewhere, or that only follow from another key.
_NOT_DESCRIBED = {
    *("id", "track", "level", "movement", "state", "staked", "blood", "willpower", "conditions", "effects"),
    *("traits", "soak", "engaged", "this_turn", "blood_left_this_turn", "initiative", "recovery_nights", "vitae_until"),
}


def trait_name(trait: str) -> str:
    """Return a trait's key as it is printed, like "Armor penalty"."""
    return "Self-Control" if trait == "self_control" else trait.replace("_", " ").capitalize()


def condition_name(condition: str) -> str:
    """Return a condition's name as it is printed, such as "Rötschreck"."""
    return RESISTED_CONDITIONS[condition].against if condition in RESISTED_CONDITIONS else condition


def value_in_words(key: str, value: Any) -> str:
    """Return one value of a sheet or a view as a phrase to follow the character's name, like "has Stamina 3"."""
    if isinstance(value, bool):
        return _SWITCHES.get(key, (f"has {trait_name(key)}", f"has no {trait_name(key)}"))[not value]
    match key:
        case "buffs":
            dots = [f"+{added} {trait_name(name)}" for name, added in value.items()]
            return f"has {each(dots)} for the scene" if dots else "has no Attribute raised"
        case "owed":
            return f"owes a roll against {each(condition_name(one.roll) for one in value)}" if value else "owes no roll"
        case "torpor":
            return value and (f"may rise on {value.rises_on}" if value.rises_on else "sleeps until fed")
        case "penalty":
            return f"has a wound penalty of {value}" if value else "has no wound penalty"
        case "resting":
            return f"will heal {value} aggravated at dusk" if value else "is not resting"
        case "mend_paid":
            return f"has paid {count(value, 'point')} of blood towards a wound" if value else "is mending no wound"
        case "care":
            return {"none": "has no care", "first-aid": "has first aid"}.get(value, f"has {value} care")
    given, absent = _VALUES.get(key, (f"has {trait_name(key)} {{}}", f"has no {trait_name(key)}"))
    if value is None or value in ("", [], ()):
        return absent
    return given.format(each(map(str.title, value), 30) if isinstance(value, list | tuple) else value)


def differences_in_words(before: AnyView, after: AnyView, *, but: tuple[str, ...] = ()) -> list[str]:
    """Return a phrase for the new value of each field that differs between two views of a character.

    Wounds, pools, conditions and the keys in `but` are left out.
    """
    keys = (key for key in after.__struct_fields__ if key not in _NOT_DESCRIBED and key not in but)
    changed = (key for key in keys if getattr(before, key) != getattr(after, key))
    return [words for key in changed if (words := value_in_words(key, getattr(after, key)))]
