"""Rules as TOML: reading a table's own file, and writing the rules in force as one."""

import io
import os
import textwrap
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from vitae_ledger import BadInput, Rules, overridden, preset
from vitae_ledger.cli.files.reading import located, read_text
from vitae_ledger.cli.text import plain
from vitae_ledger.ledger.names import fold, suggestion
from vitae_ledger.ledger.rules.overrides import PRESETS

# The TOML parser is slow on a long file, and far slower on a key of many parts. No set of rules comes near these.
MAX_LINES = 50_000
MAX_SETTINGS_CHARACTERS = 1_000_000
MAX_DOTS_IN_A_LINE = 100
_NO_BREAK_SPACE = "\u00a0"

MEANINGS = {
    "extends": 'The preset that this file starts from: "v20" or "house". Delete any key below to keep its value.',
    "marking": '"push-down": a new mark is added. "overwrite": it replaces the topmost lighter mark.',
    "excess": '"carries": one blow can go past Incapacitated. "stops": it only fills the track.',
    "full_track": '"falls": a level on a full track brings torpor or death. "upgrades": not while a / is left.',
    "lethal_upgrades": "Whether lethal on a vampire's full track, with no / left, turns an X into a *.",
    "full_aggravated": 'What a track full of * means: "incapacitated" or "death".',
    "soak_ones": 'Whether 1s on soak and damage dice "cancel" successes, or are "ignore"d.',
    "reflexive_healing": "Whether blood can heal a blow as it lands, and anyone can heal while acting.",
    "rest_blood": "Blood for the day's first aggravated level.",
    "rest_extra_blood": "Blood for each further level that day.",
    "rest_extra_willpower": "Willpower for each further level that day.",
    "rest_extra_limit": 'The most further levels in one day, or "none".',
    "mend_blood": 'Blood to mend an aggravated level while awake, or "none" to forbid it.',
    "mend_willpower": "Willpower paid with the last point of a mend.",
    "empty_pool_torpor": "Whether Incapacitated with an empty pool is torpor.",
    "hunger_torpor": 'Torpor from hunger: "rest" is counted like any other, and "until-fed" ends on feeding.',
    "bleeding_from": "The lethal marks at which the untreated living worsen.",
    "stake_levels": "The levels, after soak, at which a stake paralyzes.",
    "drowning_levels": "Lethal levels a turn for the living who are out of breath.",
    "downtime_aggravated_nights": "Nights of downtime for each aggravated level healed.",
    "ash_after_years": "Years since the Embrace from which Final Death leaves ash.",
    "levels": "Each box: its penalty and movement; how long the living take to heal its bashing or lethal mark, and "
    "the care that lethal needs; the Appearance lost by a vampire whom fire leaves there.",
    "weapons": "What each weapon deals to vampires and to the living. You can add rows.",
    "soak": "The traits in each soak pool.",
    "generations": "Blood by generation. A reserve pays only for the night and for Awakening. You can add rows.",
    "ghoul": "A ghoul's blood.",
    "torpor": "The length of torpor, by Humanity or Path.",
    "fire": "Soak difficulty by the kind of fire. You can add rows.",
    "sunlight": 'Soak and Courage difficulties by the kind of light, or "harmless". You can add rows.',
    "cover": "Levels a turn from fire or sunlight, by how much of the body is exposed.",
    "electricity": "Lethal levels a turn, by source. You can add rows.",
    "falling": "One damage die for each step of height, and the height from which it is a fixed pool of lethal dice.",
    "heat": "Heat above these temperatures acts as this kind of fire.",
    "difficulty": "The difficulty of each roll.",
}


def read(path: Path) -> Rules:
    if not path.suffix and not os.path.exists(path):  # noqa: PTH110 - pathlib raises on a name that is too long.
        raise BadInput(f"'{path}' is neither a preset nor a file.{suggestion(str(path), PRESETS)}")
    text = read_text(path)
    with located(str(path)):
        try:
            # Text pasted from a web page has these, and TOML's own complaint would point at a blank.
            settings = _parsed(text.replace(_NO_BREAK_SPACE, " "))
        except ValueError as error:
            raise BadInput(f"It is not valid TOML: {error}.") from None
        if not settings:
            # `vitae rules > ours.toml` leaves such a file when it fails, and loading it would reset every rule.
            raise BadInput('It sets nothing. It needs at least a line like extends = "v20".')
        base, *others = [settings.pop(key) for key in list(settings) if fold(key) == "extends"] or ["v20"]
        if others or not isinstance(base, str):
            raise BadInput('extends must name one preset: "v20" or "house".')
        with located("extends"):
            rules = preset(base)
        return overridden(rules, settings)


def _parsed(text: str) -> dict[str, Any]:
    import tomllib

    lines = list(islice(io.StringIO(text, newline=None), MAX_LINES + 1))
    in_use = [line for line in lines if not line.lstrip().startswith("#")]
    if len(lines) > MAX_LINES or sum(map(len, in_use)) > MAX_SETTINGS_CHARACTERS:
        raise BadInput(f"The limits are {MAX_LINES:,} lines, and {MAX_SETTINGS_CHARACTERS:,} characters of settings.")
    if any(line.count(".") > MAX_DOTS_IN_A_LINE for line in in_use):
        raise BadInput(f"A key is nested too deeply: the limit is {MAX_DOTS_IN_A_LINE} dots in a line.")
    try:
        return tomllib.loads("".join(lines))
    except RecursionError:
        raise BadInput("A value is nested too deeply.") from None


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`fire.torch=6` and the like. A value that is not TOML is taken as text, so it needs no quotes."""
    settings: dict[str, Any] = {}
    for assignment in assignments:
        path, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not path:
            raise BadInput(f"'{assignment[:60]}' is no KEY=VALUE, like full_track=upgrades.")
        *tables, key = (part.strip() for part in fold(path).split(".", 4))
        table = settings
        for name in tables:
            table = table.setdefault(name, {})
            if not isinstance(table, dict):
                raise BadInput(f"'{name}' is set both as a whole and by its keys.")
        if key in table:
            raise BadInput(f"'{path[:60]}' is set twice.")
        try:
            (table[key],) = _parsed(f"value = {text.lower() if text.isalpha() else text}").values()
        except ValueError:
            table[key] = text
    return settings


def written(rules: Rules) -> str:
    import tomli_w

    sections = ["# Rules for Vitae. Load them with `vitae rules FILE` or `vitae init TITLE --rules FILE`.\n"]
    values = msgspec.json.decode(msgspec.json.encode(rules))
    # Left out, a reserve of 0 would load back as the preset's.
    values["generations"] = {generation: asdict(blood) for generation, blood in rules.generations.items()}
    for key, value in values.items():
        comment = textwrap.fill(MEANINGS[key], 80, initial_indent="# ", subsequent_indent="# ")
        sections.append(f"{comment}\n{tomli_w.dumps({key: value})}")
    return "".join(map(_escaped, "\n".join(sections)))


def _escaped(sign: str) -> str:
    is_safe = sign == "\n" or (plain(sign) == sign and sign != _NO_BREAK_SPACE)
    return sign if is_safe else f"\\u{ord(sign):04x}"
