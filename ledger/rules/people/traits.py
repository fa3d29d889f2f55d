"""Changing a character's traits, and keeping their blood, Willpower and wounds within the maximums that traits set."""

from collections.abc import Mapping
from typing import Any

import msgspec

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.names import check_name
from vitae_ledger.ledger.rules.events import (
    Adjusted,
    BoxesChanged,
    CareChanged,
    ExtraStayed,
    TorporEnded,
    TraitsChanged,
    VitaeAged,
)
from vitae_ledger.ledger.rules.ruling import Ruling
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.ledger.rules.track import Track


def check_points(
    rules: Rules,
    character: Character,
    *,
    blood: int | None = None,
    willpower: int | None = None,
    track: Track | None = None,
) -> None:
    """Refuse any given `blood`, `willpower` or `track` that is over the character's maximum."""
    name, pool = character.name, character.blood_pool(rules).pool
    if blood is not None and blood > pool:
        remedy = "{max-blood} changes the pool." if character.has_a_pool(rules) else "Their kind has no pool."
        raise Refusal(
            f"{name}'s pool holds {pool} blood, so cannot hold {blood}.", "over_maximum", remedy, name=name, limit=pool
        )
    if willpower is not None and willpower > character.traits.willpower:
        raise Refusal(
            f"{name}'s Willpower is {character.traits.willpower}, so {willpower} cannot be left.",
            "over_maximum",
            "{willpower} changes the rating.",
            name=name,
            limit=character.traits.willpower,
        )
    if track is not None and track.marked > character.boxes:
        raise Refusal(
            f"{name} has {character.boxes} boxes, too few for {track.marked} marks.",
            "over_maximum",
            "{extra-boxes} adds some.",
            name=name,
            limit=character.boxes,
        )


def cut_to_fit(ruling: Ruling, who: str) -> None:
    """Make a character's state valid again after a change of traits or rules.

    Points over a lowered maximum are cut, and a raised maximum adds none. Whatever their kind cannot have, such as a
    mortal's torpor, ends.
    """
    kind = ruling[who].kind(ruling.rules)
    if kind.boxes != ruling[who].boxes_of_kind:
        ruling.emit(BoxesChanged(who, kind.boxes))
    ruling[who].traits.check_boxes(kind.boxes)
    character = ruling[who]
    pool, willpower = character.blood_pool(ruling.rules).pool, character.traits.willpower
    cuts = Adjusted(
        who,
        track=character.track.fitted(character.boxes) if character.track.marked > character.boxes else None,
        blood=pool if character.blood > pool else None,
        willpower=willpower if character.willpower > willpower else None,
        staked=False if character.staked and not character.vampire else None,
    )
    if cuts != Adjusted(who):
        ruling.emit(cuts)
    if character.torpor and not character.vampire:
        ruling.emit(TorporEnded(who))
    if character.vampire and character.care != "none":
        ruling.emit(CareChanged(who, "none"))
    if character.unfed_nights and not kind.vitae:
        ruling.emit(VitaeAged(who, 0))


def change_traits(ruling: Ruling, who: str, changes: Mapping[str, Any]) -> None:
    """Validate and apply `changes` to a character's sheet.

    An extra who is renamed, or is no longer an NPC, stays on.
    """
    before = ruling[who]
    traits = before.traits.changed(changes)
    renamed = traits.name != before.name
    if renamed and ruling.first_hearing:
        check_name(traits.name)
    values = {key: getattr(traits, key) for key in changes}
    ruling.emit(TraitsChanged(who, msgspec.json.decode(msgspec.json.encode(values))))
    cut_to_fit(ruling, who)
    if before.extra and (renamed or not traits.npc):
        ruling.emit(ExtraStayed(who))
