"""A character as a reader gets it back. The fields are the keys of the JSON output."""

import datetime
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from vitae_ledger.ledger.rules.blood.spending import left_this_turn
from vitae_ledger.ledger.rules.dice import odds
from vitae_ledger.ledger.rules.settings import Care
from vitae_ledger.ledger.rules.state import (
    BodyState,
    Character,
    Effect,
    Owed,
    PlainTraits,
    State,
    ThisTurn,
    TorporCause,
    Traits,
    arrival_order,
)
from vitae_ledger.ledger.rules.time.torpor import obstacles
from vitae_ledger.ledger.rules.track import WORST_FIRST, Severity
from vitae_ledger.ledger.rules.wounds.living import bleeding, vitae_nights_left
from vitae_ledger.ledger.rules.wounds.soak import soak_pool


class TorporView(Struct, frozen=True):
    cause: TorporCause
    since: datetime.date
    rises_on: datetime.date | None
    nights_left: int | None
    obstacles: list[str]
    dice: int
    difficulty: int
    odds: float


class CharacterView(PlainTraits, frozen=True, kw_only=True, gc=True):
    """The plain traits are as on the sheet, but that `willpower` is what is left, and burns lower `appearance`."""

    id: str
    track: str
    level: str
    penalty: int | None
    movement: str
    state: BodyState
    staked: bool
    blood: int
    max_blood: int
    per_turn: int
    max_willpower: int
    embraced: int | None
    player: str
    npc: bool
    secret: bool
    retired: bool
    conditions: list[str]
    buffs: dict[str, int]
    resting: int
    mend_paid: int
    care: Care
    bleeding: bool
    torpor: TorporView | None
    # The title of their side scene. None in the main one.
    scene: str | None
    owed: list[Owed]
    hungry: bool
    # These two are as in effect, whether they were set or follow from being an NPC.
    open: bool
    offstage: bool
    # The night on which a ghoul's pool empties, unless they are fed. None offstage, where it never does.
    vitae_until: datetime.date | None
    # Nights of recovery towards the next aggravated level.
    recovery_nights: int
    soak: dict[Severity, int]
    # What the limit still allows. None outside a fight.
    blood_left_this_turn: int | None
    extra: bool
    # Their total, if they are in a fight's order.
    initiative: int | None
    # Whether they have rolled initiative, attacked or been hit in this scene. For a player: if they are in the order.
    engaged: bool
    this_turn: ThisTurn
    # What is left of each condition that ends by itself, and what it gives.
    effects: list[Effect]
    # The sheet as it was given, with None for whatever follows from the rules.
    traits: Traits


def wounds_view(character: Character) -> dict[str, Any]:
    """The part of a view that can be seen from outside. It takes far less working out than the rest."""
    track, level = character.track.drawn(character.boxes), character.level or "unhurt"
    return {"track": track, "level": level, "state": character.state, "staked": character.staked}


def character_view(character: Character, state: State) -> CharacterView:
    """`state` gives the night and the rules."""
    traits, rules = character.traits, state.rules
    pool = character.blood_pool(rules)
    side, vitae_nights = state.clock.side_scene(character.scene), vitae_nights_left(rules, character)
    at_present = replace(traits, willpower=character.willpower, appearance=max(0, traits.appearance - character.burns))
    return CharacterView(
        *astuple(at_present)[: len(PlainTraits.__struct_fields__)],
        id=character.id,
        penalty=character.penalty(rules),
        movement=rules.levels[character.level].movement if character.level else "free",
        blood=character.blood,
        max_blood=pool.pool,
        per_turn=pool.per_turn,
        max_willpower=traits.willpower,
        embraced=traits.embraced,
        player=traits.player,
        npc=traits.npc,
        secret=traits.secret,
        retired=character.retired,
        conditions=list(character.conditions),
        buffs=dict(character.buffs),
        resting=character.resting,
        mend_paid=character.mend_paid,
        care=character.care,
        bleeding=bleeding(rules, character),
        torpor=_torpor_view(character, state),
        scene=side.title if side else None,
        owed=list(character.owed),
        hungry=character.hungry(rules),
        open=state.group.is_open(traits),
        offstage=character.offstage,
        vitae_until=None if vitae_nights is None else state.clock.date + datetime.timedelta(vitae_nights),
        recovery_nights=character.recovery_nights,
        soak={severity: soak_pool(rules, character, severity) for severity in reversed(WORST_FIRST)},
        blood_left_this_turn=left_this_turn(state, character),
        extra=character.extra,
        initiative=character.initiative.total if character.initiative and character.in_the_order else None,
        engaged=character.engaged,
        this_turn=character.turn,
        effects=list(character.effects),
        traits=traits,
        **wounds_view(character),
    )


def character_views(characters: Iterable[Character], state: State) -> list[CharacterView]:
    return [character_view(c, state) for c in sorted(characters, key=lambda c: arrival_order(c.id))]


def differs(view: CharacterView, former: CharacterView | None) -> bool:
    """Whether the character has changed. What the turn still allows them is the turn's doing, and does not count."""
    return former is None or view != replace(former, blood_left_this_turn=view.blood_left_this_turn)


def _torpor_view(character: Character, state: State) -> TorporView | None:
    torpor, tonight = character.torpor, state.clock.date
    if torpor is None:
        return None
    dice, difficulty = character.traits.humanity, state.rules.difficulty.awakening
    return TorporView(
        cause=torpor.cause,
        since=torpor.since,
        rises_on=torpor.rises_on,
        nights_left=None if torpor.rises_on is None else max(0, (torpor.rises_on - tonight).days),
        obstacles=obstacles(character, tonight),
        dice=dice,
        difficulty=difficulty,
        odds=odds(dice, difficulty),
    )
