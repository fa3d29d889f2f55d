"""Rules as TOML: reading a table's own file, and writing the rules in force as one."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from vitae_ledger import BadInput, Rules, overridden, preset
from vitae_ledger.cli.files.reading import read_text
from vitae_ledger.cli.text import plain
from vitae_ledger.ledger.names import fold, suggestion
from vitae_ledger.ledger.rules.overrides import PRESETS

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
    import tomllib

    if not path.suffix and not path.exists():
        raise BadInput(f"'{path}' is neither a preset nor a file.{suggestion(str(path), PRESETS)}")
    text = read_text(path)
    try:
        settings = tomllib.loads("\n".join(text.replace("\r\n", "\n").split("\r")))
        base = [settings.pop(key) for key in list(settings) if fold(key) == "extends"]
        return overridden(preset(str(base[0]) if base else "v20"), settings)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`fire.torch=6` and the like. A value that is not TOML is taken as text, so it needs no quotes."""
    import tomllib

    settings: dict[str, Any] = {}
    for assignment in assignments:
        path, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not path:
            raise BadInput(f"'{assignment[:60]}' is no KEY=VALUE, like full_track=upgrades.")
        *tables, key = fold(path).split(".", 4)
        table = settings
        for name in tables:
            table = table.setdefault(name, {})
            if not isinstance(table, dict):
                raise BadInput(f"'{name}' is set both as a whole and by its keys.")
        try:
            table[key] = tomllib.loads(f"value = {text.lower() if text.isalpha() else text}")["value"]
        except (ValueError, RecursionError):
            table[key] = text
    return settings


def written(rules: Rules) -> str:
    import tomli_w

    sections = ["# Rules for Vitae. Load them with `vitae rules FILE` or `vitae init TITLE --rules FILE`.\n"]
    for key, value in msgspec.json.decode(msgspec.json.encode(rules)).items():
        comment = textwrap.fill(MEANINGS[key], 80, initial_indent="# ", subsequent_indent="# ")
        sections.append(f"{comment}\n{tomli_w.dumps({key: value})}")
    return "".join(map(_escaped, "\n".join(sections)))


def _escaped(sign: str) -> str:
    return sign if sign == "\n" or plain(sign) == sign else f"\\u{ord(sign):04x}"
