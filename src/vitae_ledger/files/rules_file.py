"""Rules as TOML: reading a user's rules file, and writing the rules in force as such a file."""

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
from vitae_ledger.files.file_io import Source, located, name_of, read_text
from vitae_ledger.ledger.names import fold, suggestion
from vitae_ledger.ledger.rules.overrides import PRESETS
from vitae_ledger.ledger.rules.settings import meaning
from vitae_ledger.text import plain

# The TOML parser is slow on a long file, and far slower on a key of many parts. No set of rules comes near these.
MAX_LINES = 50_000
MAX_SETTINGS_CHARACTERS = 1_000_000
MAX_DOTS_IN_A_LINE = 100
_NO_BREAK_SPACE = "\u00a0"


def read_rules(source: Source, *, name: str = "", encoding: str | None = None, yes: bool = False) -> Rules:
    """Return the rules in a TOML file, or the preset that `source` names if it is a string like "v20"."""
    if isinstance(source, str) and fold(source) in PRESETS:
        return preset(source)
    # pathlib's own test raises on a name that is too long.
    if isinstance(source, str | Path) and not Path(source).suffix and not os.path.exists(source):  # noqa: PTH110
        raise BadInput(f"'{source}' is neither a preset nor a file.{suggestion(str(source), PRESETS)}")
    text = read_text(source, name=name, encoding=encoding, yes=yes)
    with located(name_of(source, name)):
        try:
            # Text pasted from a web page has no-break spaces, and TOML's own error would point at a blank.
            settings = _parse_toml(text.replace(_NO_BREAK_SPACE, " "))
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


def _parse_toml(text: str) -> dict[str, Any]:
    """Parse TOML, after refusing any text that would take the parser too long."""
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


def parse_settings(assignments: Iterable[str]) -> dict[str, Any]:
    """Parse assignments like `fire.torch=6` into nested tables. A value that is not TOML is taken as text."""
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
            (table[key],) = _parse_toml(f"value = {text.lower() if text.isalpha() else text}").values()
        except ValueError:
            table[key] = text
    return settings


def rules_toml(rules: Rules) -> str:
    """Return the rules as a TOML file that `read_rules` reads back, with a comment on each setting."""
    import tomli_w

    sections = ["# Rules for Vitae. Load them with `vitae rules FILE`.\n"]
    values = msgspec.json.decode(msgspec.json.encode(rules))
    # Left out, a reserve of 0 would load back as the preset's.
    values["generations"] = {generation: asdict(blood) for generation, blood in rules.generations.items()}
    for key, value in values.items():
        comment = textwrap.fill(meaning(key), 80, initial_indent="# ", subsequent_indent="# ")
        sections.append(f"{comment}\n{tomli_w.dumps({key: value})}")
    return "".join(map(_escaped, "\n".join(sections)))


def _escaped(sign: str) -> str:
    """Return a character as it is, or as a TOML escape if it is unsafe to print or would not be read back."""
    is_safe = sign == "\n" or (plain(sign) == sign and sign != _NO_BREAK_SPACE)
    return sign if is_safe else f"\\u{ord(sign):04x}"
