"""The shape of a set of rules. The values are data: see presets/."""

from collections.abc import Mapping
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct

from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.limits import Amount, Count, Difficulty, Key, Pool, Rating
from vitae_ledger.ledger.names import fold, suggestion
from vitae_ledger.ledger.rules.track import Level, Severity

Kind = Literal["vampire", "ghoul", "mortal"]
Care = Literal["none", "first-aid", "medical", "hospital"]
Cover = Literal["part", "half", "all"]
Temperature = Annotated[int, Meta(ge=0, le=100_000)]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class HealthLevel(Table, frozen=True):
    penalty: Annotated[int, Meta(ge=-10, le=0)] | Literal["none"]
    movement: Key
    bashing: Key
    lethal: Key
    care: Care
    burns: Rating


class Weapon(Table, frozen=True):
    vampire: Severity
    living: Severity


class BloodPool(Table, frozen=True, omit_defaults=True):
    pool: Amount
    per_turn: Amount
    reserve: Amount = 0


class Light(Table, frozen=True):
    soak: Difficulty
    courage: Difficulty


class Falling(Table, frozen=True):
    feet_per_die: Count
    meters_per_die: Count
    terminal_feet: Count
    terminal_meters: Count
    terminal_dice: Pool


class HeatLimits(Table, frozen=True):
    fahrenheit: Temperature
    celsius: Temperature
    acts_as: Key


class Difficulties(Table, frozen=True):
    soak: Difficulty
    damage: Difficulty
    awakening: Difficulty
    stake: Difficulty
    unstake: Difficulty
    rotschreck: Difficulty
    break_free_vampire: Difficulty
    break_free_living: Difficulty


class Rules(Table, frozen=True):
    extends: Key
    marking: Literal["push-down", "overwrite"]
    excess: Literal["carries", "stops"]
    full_track: Literal["falls", "upgrades"]
    lethal_upgrades: bool
    full_aggravated: Literal["incapacitated", "death"]
    soak_ones: Literal["cancel", "ignore"]
    reflexive_healing: bool
    rest_blood: Amount
    rest_extra_blood: Amount
    rest_extra_willpower: Amount
    rest_extra_limit: Amount | Literal["none"]
    mend_blood: Count | Literal["none"]
    mend_willpower: Amount
    empty_pool_torpor: bool
    hunger_torpor: Literal["rest", "until-fed"]
    bleeding_from: Count
    stake_levels: Count
    drowning_levels: Count
    downtime_aggravated_nights: Count
    ash_after_years: Amount
    levels: dict[Level, HealthLevel]
    weapons: dict[Key, Weapon]
    soak: dict[Kind, dict[Severity, tuple[Literal["stamina", "fortitude", "armor"], ...]]]
    generations: dict[Key, BloodPool]
    ghoul: BloodPool
    torpor: dict[Key, Key]
    fire: dict[Key, Difficulty]
    sunlight: dict[Key, Light | Literal["harmless"]]
    cover: dict[Cover, Count]
    electricity: dict[Key, Count]
    falling: Falling
    heat: HeatLimits
    difficulty: Difficulties


Row = TypeVar("Row")


def row(table: Mapping[str, Row], key: str, what: str) -> Row:
    """The row of a rules table that the user named."""
    if fold(key) not in table:
        raise BadInput(f"'{key}' is no {what} in these rules.{suggestion(key, table)}")
    return table[fold(key)]
