"""The fields that several commands share, including one generated for each trait of the character sheet."""

from typing import Any

from vitae_ledger.ledger.catalogue.fields import Field, argument, needing_approval
from vitae_ledger.ledger.catalogue.values import parse_entries, parse_number
from vitae_ledger.ledger.rules.state import DECLARED, TraitDeclaration

WHO = argument("name", "character", "The character.", sets="who")
POINTS = argument("points", "number", "How many points.", shown_as="N")
ATTACKER = Field("from", "attacker", "The attacker: a character, or any text.", sets="attacker", shown_as="WHO")
ENTRY = argument("entry", "entry", "The entry's number.")
ENTRIES = argument(
    "entries", "text", "Entry numbers or ranges, like 3 or 5-9.", required=False, repeated=True, parse=parse_entries
)
TITLE = argument("title", "text", "Its title.", required=False)
STEADY = Field("steady", "flag", "Free vampires hunt just enough to wake, and nobody worsens for want of care.")
DOWNTIME = Field("downtime", "flag", "The free feed and heal, and the living get care.")
ALSO = Field("also", "character", "Another character whom it hits. Repeat it for more.", repeated=True, shown_as="NAME")
KEEP_SCENES = Field("keep-scenes", "flag", "Leave the side scenes open on their own night.")
PURPOSE = Field("for", "text", "What it is for.", sets="purpose")
SPECIALTY = Field("specialty", "flag", "A 10 counts twice.")
WILLPOWER = Field("willpower", "flag", "Spend a point for one more success.")
HEAL_AS_IT_LANDS = Field("heal", "number", "Spend blood to heal it as it lands.")
TURNS = Field("turns", "number", "Turns of exposure, each a blow.")
COVER = Field("cover", "choice", "How much of the body.", choices=("part", "half", "all"))

ROLL = needing_approval(
    Field("dice", "dice", "The faces thrown at the table, like 3,8,10.", sets="roll"),
    Field("successes", "number", "The successes rolled at the table.", sets="roll"),
)
RESISTING = (
    *needing_approval(
        Field("difficulty", "number", "By default that of the roll that is owed, or else the usual one.")
    ),
    *ROLL,
)
SOAK = (
    Field("soak", "number", "Soak successes."),
    Field("soak-dice", "dice", "The soak faces thrown at the table.", sets="soak"),
    Field("roll-soak", "flag", "Let the ledger roll the soak.", sets="soak", parse=lambda _: "roll"),
    Field("soak-bonus", "number", "More, or fewer, soak dice.", sets="bonus", short="bonus"),
    Field("soak-difficulty", "number", "Another difficulty for the soak."),
    Field("soak-specialty", "flag", "A 10 counts twice in the soak.", sets="specialty", short="specialty"),
)
POINTS_HELD = (
    Field("blood", "number", "Blood in the pool."),
    Field("track", "text", "* aggravated, X lethal, / bashing, . empty.", shown_as="MARKS"),
    Field("willpower-left", "number", "Willpower points."),
)


def _number_or_none(text: str) -> int | None:
    return None if text.lower() == "none" else parse_number(text)


def _parse_boxes(text: str) -> list[str]:
    return [box for box in text.lower().replace(",", " ").split() if box != "none"]


# The `Field` settings for each kind of trait, and for the trait "player". Help lists the traits in this order.
_FIELD_SETTINGS: dict[str, dict[str, Any]] = {
    "row": {"kind": "choice", "choices": ("vampire", "ghoul", "mortal"), "table": "kinds"},
    "rating": {"kind": "number"},
    "text": {"shown_as": "NAME"},
    "number": {"shown_as": "N|none", "parse": _number_or_none},
    "boxes": {"shown_as": "LEVELS|none", "parse": _parse_boxes},
    "player": {"kind": "seat"},
    "switch": {"kind": "toggle"},
}


def _trait_field(key: str, trait: TraitDeclaration, settings: dict[str, Any]) -> Field:
    help = trait.about.help or (f"{trait.default}, on adding." if trait.holds == "rating" else "")
    return Field(key.replace("_", "-"), help=help, sets=f"traits.{key}", opposite=trait.about.opposite, **settings)


# The options of `add` and `set`.
TRAITS = tuple(
    _trait_field(key, trait, settings)
    for kind, settings in _FIELD_SETTINGS.items()
    for key, trait in DECLARED.items()
    if kind == (key if key == "player" else trait.holds)
)
