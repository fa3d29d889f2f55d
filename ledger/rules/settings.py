"""The schema of a set of rules. The values are in presets/, and each key is explained on its field in `Rules`."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Literal, TypeVar, get_type_hints

from msgspec import Meta, Struct, field

from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.limits import (
    MAX_AMOUNT,
    MAX_BOXES,
    MAX_DICE,
    MAX_NAME,
    Amount,
    Count,
    Difficulty,
    Key,
    Pool,
    Rating,
)
from vitae_ledger.ledger.names import fold, suggestion
from vitae_ledger.ledger.rules.track import ExtraBox, Level, Severity

UsualKind = Literal["vampire", "ghoul", "mortal"]
Soak = dict[Severity, tuple[Literal["stamina", "fortitude", "armor"], ...]]
Dice = Annotated[int, Meta(ge=0, le=MAX_DICE)]
MoreDice = Annotated[int, Meta(ge=-MAX_DICE, le=MAX_DICE)]
Care = Literal["none", "first-aid", "medical", "hospital"]
Cover = Literal["part", "half", "all"]
Word = Annotated[str, Meta(max_length=MAX_NAME, pattern=r"\S")]
Ability = Literal["brawl", "melee", "firearms", "athletics"]
Temperature = Annotated[int, Meta(ge=0, le=100_000)]


class _Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A part of the rules, in which a misspelt key is an error."""


class HealthLevel(_Section, frozen=True):
    """A row of `Rules.levels`: the effects of a health level, and how long its box takes to heal."""

    penalty: Annotated[int, Meta(ge=-10, le=0)] | Literal["none"]
    movement: Key
    bashing: Key
    lethal: Key
    care: Care
    burns: Rating


class Weapon(_Section, frozen=True):
    """A row of `Rules.weapons`: the severity dealt to a `vampire` and to the `living`, and how the weapon is rolled."""

    vampire: Severity
    living: Severity
    ability: Ability | Literal["none"] = "none"
    accuracy: MoreDice = 0
    difficulty: Difficulty | Literal["stake"] = 6
    dice: Dice = 0
    strength: bool = False
    armor: bool = False
    stakes: bool = False
    attribute: Literal["dexterity", "strength"] = "dexterity"

    @property
    def has_dice(self) -> bool:
        """Whether `attack` can roll this weapon. A weapon without dice can only be recorded with `damage`."""
        return self.ability != "none" and (self.strength or self.dice > 0)


class Maneuver(_Section, frozen=True):
    """A row of `Rules.maneuvers`: how a maneuver changes an attack."""

    fits: Annotated[tuple[Key, ...], Meta(max_length=MAX_AMOUNT)] = ()
    accuracy: MoreDice = 0
    difficulty: Difficulty | Literal["weapon", "stake"] = "weapon"
    harder: Annotated[int, Meta(ge=-10, le=10)] = 0
    damage: MoreDice = 0
    at_least: Severity = "bashing"
    stakes: bool = False

    def suits(self, name: str, weapon: Weapon) -> bool:
        """Whether the maneuver can be used with `weapon`, whose row is called `name`."""
        return not self.fits or name in self.fits or weapon.ability in self.fits


OTHER_WEAPON_NAMES = {"bite": "fangs", "punch": "fist"}


class Regeneration(_Section, frozen=True):
    """The bashing or lethal levels that heal by themselves each `turn`, and the aggravated ones each `dusk`."""

    turn: Amount = 0
    dusk: Amount = 0


class Kind(_Section, frozen=True):
    """A row of `Rules.kinds`: a kind of character, such as mortal or werewolf."""

    soak: Soak | UsualKind = "mortal"
    blood: Count | Literal["boxes"] = 10
    vitae: bool = False
    boxes: Annotated[tuple[ExtraBox, ...], Meta(max_length=MAX_BOXES - 1)] = ()
    regeneration: Regeneration | Literal["none"] = "none"
    toughness: Rating = 2


class BloodPool(_Section, frozen=True, omit_defaults=True):
    """A blood pool's size, its limit for a turn, and the `reserve` that pays only for the night and Awakening."""

    pool: Amount
    per_turn: Amount
    reserve: Amount = 0


class Light(_Section, frozen=True):
    """A row of `Rules.sunlight`: the difficulties of the soak and Courage rolls."""

    soak: Difficulty
    courage: Difficulty


class Falling(_Section, frozen=True):
    feet_per_die: Count
    meters_per_die: Count
    terminal_feet: Count
    terminal_meters: Count
    terminal_dice: Pool


class HeatLimits(_Section, frozen=True):
    fahrenheit: Temperature
    celsius: Temperature
    acts_as: Key


class Difficulties(_Section, frozen=True):
    soak: Difficulty
    damage: Difficulty
    awakening: Difficulty
    stake: Difficulty
    unstake: Difficulty
    rotschreck: Difficulty
    break_free_vampire: Difficulty
    break_free_living: Difficulty
    frenzy: Difficulty = 6
    defense: Difficulty = 6


def _setting(text: str, *, open_table: bool = False) -> Meta:
    """Annotate a key of `Rules` with `text`, its comment in a rules file. Users can add rows to an `open_table`."""
    return Meta(description=f"{text} You can add rows." if open_table else text, extra={"open_table": open_table})


class Rules(_Section, frozen=True, kw_only=True):
    """A complete set of rules: the settings, and then the tables."""

    # A default is the value for a chronicle whose stored rules lack the key, so it never changes.
    extends: Annotated[
        Key,
        _setting('The preset that this file starts from: "v20" or "house". Delete any key below to keep its value.'),
    ]
    marking: Annotated[
        Literal["push-down", "overwrite"],
        _setting('"push-down": a new mark is added. "overwrite": it replaces the topmost lighter mark.'),
    ]
    excess: Annotated[
        Literal["carries", "stops"],
        _setting('"carries": one blow can go past Incapacitated. "stops": it only fills the track.'),
    ]
    full_track: Annotated[
        Literal["falls", "upgrades"],
        _setting('"falls": a level on a full track brings torpor or death. "upgrades": not while a / is left.'),
    ]
    lethal_upgrades: Annotated[
        bool, _setting("Whether lethal on a vampire's full track, with no / left, turns an X into a *.")
    ]
    full_aggravated: Annotated[
        Literal["incapacitated", "death"], _setting('What a track full of * means: "incapacitated" or "death".')
    ]
    soak_ones: Annotated[
        Literal["cancel", "ignore"],
        _setting('Whether 1s on soak and damage dice "cancel" successes, or are "ignore"d.'),
    ]
    reflexive_healing: Annotated[
        bool, _setting("Whether blood can heal a blow as it lands, and anyone can heal while acting.")
    ]
    rest_blood: Annotated[Amount, _setting("Blood for the day's first aggravated level.")]
    rest_extra_blood: Annotated[Amount, _setting("Blood for each further level that day.")]
    rest_extra_willpower: Annotated[Amount, _setting("Willpower for each further level that day.")]
    rest_extra_limit: Annotated[Amount | Literal["none"], _setting('The most further levels in one day, or "none".')]
    mend_blood: Annotated[
        Count | Literal["none"], _setting('Blood to mend an aggravated level while awake, or "none" to forbid it.')
    ]
    mend_willpower: Annotated[Amount, _setting("Willpower paid with the last point of a mend.")]
    empty_pool_torpor: Annotated[bool, _setting("Whether Incapacitated with an empty pool is torpor.")]
    hunger_torpor: Annotated[
        Literal["rest", "until-fed"],
        _setting('Torpor from hunger: "rest" is counted like any other, and "until-fed" ends on feeding.'),
    ]
    bleeding_from: Annotated[Count, _setting("The lethal marks at which the untreated living worsen.")]
    stake_levels: Annotated[Count, _setting("The levels, after soak, at which a stake paralyzes.")]
    drowning_levels: Annotated[Count, _setting("Lethal levels a turn for the living who are out of breath.")]
    downtime_aggravated_nights: Annotated[Count, _setting("Nights of downtime for each aggravated level healed.")]
    ash_after_years: Annotated[Amount, _setting("Years since the Embrace from which Final Death leaves ash.")]
    offstage: Annotated[
        Literal["recovers", "holds"],
        _setting('"recovers": the offstage gain blood and heal a little each dusk. "holds": they stay as they are.'),
    ] = "holds"
    ghoul_vitae_nights: Annotated[
        Count | Literal["none"], _setting('The dusk, since feeding, on which a ghoul\'s pool empties, or "none".')
    ] = "none"
    resist_successes: Annotated[Count, _setting("The successes to gather against frenzy or Rötschreck.")] = 1
    hungry_below: Annotated[Amount, _setting("A vampire is hungry with less blood than this, less Self-Control.")] = 7
    penalty_on: Annotated[
        tuple[Literal["break-free", "rotschreck", "frenzy", "soak"], ...],
        _setting('The rolls that take the wound penalty, out of "break-free", "rotschreck", "frenzy" and "soak".'),
    ] = ("break-free",)
    rises: Annotated[
        Literal["as-hurt", "crippled"],
        _setting('How a sleeper rises: "as-hurt", or "crippled", with lethal marks in all but the last box.'),
    ] = "as-hurt"
    beyond_the_limit: Annotated[
        tuple[Word, ...],
        Meta(max_length=MAX_AMOUNT),
        _setting("Blood whose purpose holds one of these words is not limited by the turn."),
    ] = ("celerity",)
    initiative: Annotated[
        Literal["each-turn", "once"],
        _setting('Whether initiative is rolled anew "each-turn", or "once" for the fight.'),
    ] = "each-turn"
    dazed_turns: Annotated[Amount, _setting("The turns for which a hard blow dazes, counting its own.")] = 2
    drink_per_turn: Annotated[Count, _setting("The blood that can be drunk in one turn of a fight.")] = 3
    levels: Annotated[
        dict[Level, HealthLevel],
        _setting(
            "Each box: its penalty and movement; how long the living take to heal its bashing or "
            "lethal mark, and the care that lethal needs; the Appearance lost by a vampire whom fire leaves there."
        ),
    ]
    weapons: Annotated[
        dict[Key, Weapon],
        _setting(
            "What each weapon deals to vampires and to the living. For an attack: its ability, more dice for accuracy, "
            "its difficulty, its damage dice, and whether strength adds to them. With armor, armor soaks it even when "
            'it is aggravated. One that stakes can paralyze. It hits with the attribute "dexterity" or "strength".',
            open_table=True,
        ),
    ]
    maneuvers: Annotated[
        dict[Key, Maneuver],
        _setting(
            "How a maneuver changes an attack: the abilities or weapons that it fits, or [] for all; more attack dice "
            "for accuracy; another difficulty than the weapon's; how much harder it is on top; more damage dice; the "
            "least that it deals; and whether it stakes.",
            open_table=True,
        ),
    ] = {}
    soak: Annotated[dict[UsualKind, Soak], _setting("The traits in each soak pool.")]
    kinds: Annotated[
        dict[Key, Kind],
        _setting(
            "Each kind of character: its soak, or a row of [soak]; the blood that its body holds, or "
            '"boxes" for one more than it has empty; whether it keeps vitae as a ghoul does; its boxes, if not the '
            "usual; the levels that it regenerates each turn, and the aggravated ones each dusk; and how many levels "
            "past its Stamina it takes without being dazed. All but vampires are living.",
            open_table=True,
        ),
    ] = {}
    generations: Annotated[
        dict[Key, BloodPool],
        _setting("Blood by generation. A reserve pays only for the night and for Awakening.", open_table=True),
    ]
    trait_limits: Annotated[
        dict[Key, Rating], _setting("The highest trait, by generation. One beyond the table takes the nearest row.")
    ] = field(default_factory=lambda: {"3": 10, "4": 9, "5": 8, "6": 7, "7": 6, "8": 5})
    ghoul: Annotated[BloodPool, _setting("A ghoul's blood.")]
    torpor: Annotated[dict[Key, Key], _setting("The length of torpor, by Humanity or Path.")]
    fire: Annotated[dict[Key, Difficulty], _setting("Soak difficulty by the kind of fire.", open_table=True)]
    sunlight: Annotated[
        dict[Key, Light | Literal["harmless"]],
        _setting('Soak and Courage difficulties by the kind of light, or "harmless".', open_table=True),
    ]
    cover: Annotated[
        dict[Cover, Count], _setting("Levels a turn from fire or sunlight, by how much of the body is exposed.")
    ]
    electricity: Annotated[dict[Key, Count], _setting("Lethal levels a turn, by source.", open_table=True)]
    falling: Annotated[
        Falling,
        _setting(
            "One damage die for each step of height, and the height from which it is a fixed pool of lethal dice."
        ),
    ]
    heat: Annotated[HeatLimits, _setting("Heat above these temperatures acts as this kind of fire.")]
    difficulty: Annotated[Difficulties, _setting("The difficulty of each roll.")]

    def weapon_name(self, typed: str) -> str:
        """Return the weapon's row name for `typed`, resolving an alias like "bite" unless a row has that name."""
        name = fold(typed)
        return name if name in self.weapons else OTHER_WEAPON_NAMES.get(name, name)


@cache
def _setting_meta(key: str) -> Meta:
    about: Meta = get_type_hints(Rules, include_extras=True)[key].__metadata__[-1]
    return about


def meaning(key: str) -> str:
    """Return the explanation of a key of `Rules`, as a rules file prints it."""
    return str(_setting_meta(key).description)


def is_open_table(key: str) -> bool:
    """Whether this key of `Rules` is a table to which users can add rows."""
    return _setting_meta(key).extra == {"open_table": True}


Row = TypeVar("Row")


def row(table: Mapping[str, Row], key: str, what: str) -> Row:
    """Return the row that the user named in a table of the rules, or raise `BadInput`. `what` is the message's noun."""
    if fold(key) not in table:
        raise BadInput(f"'{key}' is no {what} in these rules.{suggestion(key, table)}", "unknown_row", typed=key)
    return table[fold(key)]
