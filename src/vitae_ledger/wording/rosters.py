"""What a roster cannot carry of a character, in plain words."""

import datetime
from collections.abc import Sequence

from vitae_ledger.answers import Bond
from vitae_ledger.answers.characters import CharacterView
from vitae_ledger.ledger.prose import count, each
from vitae_ledger.wording.sheets import condition_name


def not_carried(view: CharacterView, bonds: Sequence[Bond], fed_until: datetime.date | None) -> list[str]:
    """A phrase for each part of their state that has no column.

    `bonds` are those that bind them. `fed_until` is when the vitae of a ghoul who was fed tonight would run out.
    """
    if view.state == "dead":
        return ["Final Death" if view.kind == "vampire" else "death"]
    gravest = {"the torpor": view.torpor, "the stake": view.staked}
    others = {
        "the Attributes raised with blood": view.buffs,
        "the Appearance lost to burns": view.appearance != view.traits.appearance,
        "the healing under way": view.resting or view.mend_paid or view.recovery_nights,
        "the care that they have had": view.care != "none",
        "the nights since they had vitae": view.vitae_until not in (None, fed_until),
        "the place in a fight's order": view.initiative is not None,
        f"being in {view.scene}": view.scene,
        "being an extra": view.extra,
    }
    return [
        *(words for words, holds in gravest.items() if holds),
        *(f"the condition {condition_name(condition)}" for condition in view.conditions),
        *(f"the bond to {bond.regnant} at step {bond.step}" for bond in bonds),
        *(f"the roll owed against {condition_name(owed.roll)}" for owed in view.owed),
        *(words for words, holds in others.items() if holds),
    ]


def left_out_of_one(name: str, parts: Sequence[str]) -> str:
    return f"{name}: {each(parts)}."


def left_out_of_all(characters: int) -> str:
    return f"The file cannot carry everything about {count(characters, 'character')}." if characters else ""
