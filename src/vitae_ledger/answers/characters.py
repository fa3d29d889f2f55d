"""A character as the library returns it, whole or seen from outside, and how that is made from the state."""

import datetime
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

import msgspec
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
    """A vampire's torpor: its cause and dates, what stops the sleeper rising tonight, and the roll to awaken."""

    cause: TorporCause
    since: datetime.date
    rises_on: datetime.date | None
    nights_left: int | None
    obstacles: list[str]
    dice: int
    difficulty: int
    odds: float


class CharacterView(PlainTraits, frozen=True, kw_only=True, gc=True):
    """A character whose whole sheet the viewer may see, with all that follows from the rules.

    The inherited traits are as on the sheet, except that `willpower` is the points left and burns lower `appearance`.
    """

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
    # The title of the character's side scene. None in the main scene.
    scene: str | None
    owed: list[Owed]
    hungry: bool
    # `open` and `offstage` are the values in effect, whether they were set or follow from being an NPC.
    open: bool
    offstage: bool
    # The night on which a ghoul's pool empties, unless they are fed. None offstage, where no vitae fades.
    vitae_until: datetime.date | None
    # Nights of recovery towards the next aggravated level.
    recovery_nights: int
    soak: dict[Severity, int]
    # The blood that the character may still spend in this turn. None outside a fight.
    blood_left_this_turn: int | None
    extra: bool
    # The initiative total, if the character is in a fight's order.
    initiative: int | None
    # Whether the character has rolled initiative, attacked or been hit in this scene. A player gets True only for a
    # character who is in the order.
    engaged: bool
    this_turn: ThisTurn
    # The conditions that end by themselves or change traits: how long each has left, and its modifiers.
    effects: list[Effect]
    # The sheet as it was given, with None for whatever follows from the rules.
    traits: Traits


def wounds_view(character: Character) -> dict[str, Any]:
    """Return the fields of a view that show from outside: far cheaper to compute than a whole `CharacterView`."""
    track, level = character.track.drawn(character.boxes), character.level or "unhurt"
    return {"track": track, "level": level, "state": character.state, "staked": character.staked}


def character_view(character: Character, state: State) -> CharacterView:
    """Return the whole, unredacted view of a character, under the rules and on the night of `state`."""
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
    """Return the whole view of each character, in the order in which they joined the chronicle."""
    return [character_view(c, state) for c in sorted(characters, key=lambda c: arrival_order(c.id))]


def differs(view: CharacterView, former: CharacterView | None) -> bool:
    """Return whether a character is new or has changed since `former`.

    `blood_left_this_turn` is ignored, since it changes for everyone when a fight starts or ends.
    """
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


if TYPE_CHECKING:

    class OutsideView(Struct, frozen=True):
        """A character whose sheet is closed to the viewer. Any other field of a `CharacterView` reads as None."""

        id: str
        name: str
        track: str | None = None
        level: str | None = None
        state: Literal["active", "incapacitated", "torpor", "dead"] | None = None
        staked: bool | None = None
        scene: str | None = None

        def __getattr__(self, key: str) -> None: ...

else:
    _KEYS = [(key, Any, None) for key in CharacterView.__struct_fields__]
    OutsideView = msgspec.defstruct("OutsideView", _KEYS, frozen=True, module=__name__)

AnyView = CharacterView | OutsideView


def view_from_json(fields: dict[str, Any]) -> AnyView:
    """Rebuild a `CharacterView` or an `OutsideView` from its decoded JSON."""
    if fields["kind"] is None:
        return OutsideView(**fields)
    # A player gets None for a trait that players may not see.
    hidden = {key: None for key in PlainTraits.__struct_fields__ if fields.get(key, "") is None}
    shown = {key: value for key, value in fields.items() if key not in hidden}
    return replace(msgspec.convert(shown, CharacterView), **hidden)
