"""Building and validating a set of rules: a preset, with a user's settings merged over it."""

import re
from collections.abc import Container, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, get_args

import msgspec

from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.limits import MAX_AMOUNT, checked
from vitae_ledger.ledger.names import fold, nearest, suggestion
from vitae_ledger.ledger.prose import either
from vitae_ledger.ledger.rules import spans
from vitae_ledger.ledger.rules.settings import Ability, Kind, Rules, UsualKind, is_open_table, row
from vitae_ledger.ledger.rules.track import SHORT_SEVERITIES, WORST_FIRST

PRESETS = ("v20", "house")
_BOOLEANS = {"true": True, "false": False}
# These may be typed without quotes or brackets, as in penalty_on=soak,frenzy.
_LISTS = (("penalty_on",), ("beyond_the_limit",), ("maneuvers", "fits"))
_MAX_DEPTH = 4
_LONGEST_TORPOR = "1000 years"


def _bad_setting(cause: str, remedy: str = "") -> BadInput:
    return BadInput(cause, "bad_setting", remedy)


def preset(name: str = "v20") -> Rules:
    """Return the rules of a preset: `v20` or `house`."""
    if fold(name) not in PRESETS:
        raise _bad_setting(f"There is no preset called '{name[:60]}'.{suggestion(name, PRESETS)}")
    return msgspec.convert(_preset_values(fold(name)), Rules)


@cache
def _preset_values(name: str) -> dict[str, Any]:
    """Read a preset's TOML file, merged over v20's."""
    import tomllib

    values: dict[str, Any] = {}
    for layer in dict.fromkeys(("v20", name)):
        text = (Path(__file__).parent / "presets" / f"{layer}.toml").read_text(encoding="utf-8")
        values = _merged(values, tomllib.loads(text))
    return values


def overridden(rules: Rules, settings: Mapping[str, Any], *, catch_slips: bool = True) -> Rules:
    """Return `rules` with the keys in `settings` changed, or raise `BadInput`. Tables are merged row by row.

    With `catch_slips`, a new row is refused if its name looks like a misspelling of a preset's row or setting.
    """
    values = msgspec.to_builtins(rules)
    settings = _normalised(settings)
    if "extends" in settings:
        raise _bad_setting("extends is no setting.", "Name the preset by itself, as in `rules house`.")
    for table, rows in settings.items():
        if catch_slips and isinstance(rows, dict) and isinstance(values.get(table), dict):
            _check_new_rows(table, rows, values[table])
    changed = checked(_merged(values, settings), Rules)
    _check_consistency(changed)
    return changed


def _normalised(value: Any, path: tuple[str, ...] = ()) -> Any:
    """Return a user's setting with keys and words folded, and text converted to numbers, booleans and lists.

    `path` is the keys that lead to `value`.
    """
    if len(path) > _MAX_DEPTH:
        raise _bad_setting(f"Unknown key '{'.'.join(path)[:200]}'.")
    if isinstance(value, Mapping):
        if len(value) > MAX_AMOUNT:
            raise _bad_setting(f"A table has {len(value):,} keys, and the limit is {MAX_AMOUNT:,}.")
        folded = {fold(str(key)): _normalised(item, (*path, fold(str(key)))) for key, item in value.items()}
        if len(folded) < len(value):
            keys = [fold(str(key)) for key in value]
            twice = next(key for key in folded if keys.count(key) > 1)
            raise _bad_setting(f"'{'.'.join((*path, twice))}' is given twice.")
        return folded
    if isinstance(value, str) and path[:1] + path[2:] in _LISTS:
        return [word for word in map(fold, value.strip("[]").split(",")) if word not in ("", "none")]
    if isinstance(value, list | tuple):
        return [fold(item) if isinstance(item, str) else item for item in value]
    if isinstance(value, str) and path[-1] != "movement":
        # People often put quotes round a number or a boolean.
        word = fold(value)
        return int(word) if path[-1] != "acts_as" and re.fullmatch("-?[0-9]{1,9}", word) else _BOOLEANS.get(word, word)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, float) or (isinstance(value, int) and abs(value) > 10**9):
        raise _bad_setting(f"{'.'.join(path)[:200]} cannot be that: the rules hold only small whole numbers.")
    return value


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged


def _check_new_rows(table: str, rows: Mapping[str, Any], known: Mapping[str, Any]) -> None:
    """Refuse a key of `rows` that is not yet `known`, if the table takes no such row or the key looks misspelt."""
    new = [key for key in rows if key not in known]
    if not new:
        return
    usual = msgspec.to_builtins(preset())
    settings = [key for key, value in usual.items() if not isinstance(value, dict)]
    for key in new:
        # In TOML a setting added at the end of a file falls into the last table.
        if close := nearest(key, settings, cutoff=0.85):
            raise _bad_setting(
                f"Unknown key '{table}.{key[:60]}'. Did you mean the setting {close[0]}?",
                "It belongs above the first [table].",
            )
        if table == "generations":
            if not (key.isascii() and key.isdigit() and len(key) < 3 and key[0] != "0"):
                raise _bad_setting(f"Unknown key 'generations.{key[:60]}'. A generation is a number from 1 to 99.")
        elif not is_open_table(table):
            # A ghoul's reserve is a real key, but is missing from `known` while it is zero.
            if (table, key) != ("ghoul", "reserve"):
                raise _bad_setting(f"Unknown key '{table}.{key[:60]}'.{suggestion(key, known)}")
        elif not key or (table == "weapons" and key in (*WORST_FIRST, *SHORT_SEVERITIES)):
            # `damage` would read such a weapon's name as a severity.
            raise _bad_setting(f"A row of {table} cannot be called '{key}'.")
        elif key not in usual[table] and (close := _similar_rows(key, usual[table], rows)):
            raise _bad_setting(
                f"Unknown key '{table}.{key[:60]}'. Did you mean {either(close)}?",
                "A new row needs a name that does not look like a slip.",
            )


def _similar_rows(key: str, usual: Iterable[str], given: Container[str]) -> list[str]:
    """Return the preset's rows that `key` may be a misspelling of, leaving out any that the user has also `given`."""
    return [name for name in nearest(key, usual, cutoff=0.75) if name not in given]


def _check_consistency(rules: Rules) -> None:
    """Check the constraints on the rules that their types cannot express."""
    row(rules.fire, rules.heat.acts_as, "fire for heat.acts_as")
    for name, level in rules.levels.items():
        _hours(f"levels.{name}.bashing", level.bashing)
        _hours(f"levels.{name}.lethal", level.lethal)
        if (level.penalty == "none") != (name == "incapacitated"):
            raise _bad_setting(f"levels.{name}.penalty: Incapacitated has the penalty 'none', and no other level does.")
    pools = {f"generations.{generation}": pool for generation, pool in rules.generations.items()}
    for key, blood in (pools | {"ghoul": rules.ghoul}).items():
        if blood.reserve > blood.pool:
            raise _bad_setting(f"{key}.reserve cannot be {blood.reserve}: the pool is only {blood.pool}.")
    _check_kinds(rules)
    _check_maneuvers(rules)
    for table in filter(is_open_table, rules.__struct_fields__):
        if len(getattr(rules, table)) > MAX_AMOUNT:
            raise _bad_setting(f"The limit for {table} is {MAX_AMOUNT:,} rows.")
    for rating, length in rules.torpor.items():
        if not 24 <= _hours(f"torpor.{rating}", length) <= spans.in_hours(_LONGEST_TORPOR):
            raise _bad_setting(f"torpor.{rating} cannot be '{length}': the limits are 1 day and {_LONGEST_TORPOR}.")


def _check_maneuvers(rules: Rules) -> None:
    can_fit = {*get_args(Ability), *rules.weapons}
    for name, maneuver in rules.maneuvers.items():
        for word in (word for word in maneuver.fits if word not in can_fit):
            raise _bad_setting(f"maneuvers.{name}.fits: '{word}' is no ability or weapon.{suggestion(word, can_fit)}")


def _check_kinds(rules: Rules) -> None:
    for name in get_args(UsualKind):
        row(rules.kinds, name, "kind of character")
    vampire = rules.kinds["vampire"]
    if vampire != Kind(vampire.soak, boxes=vampire.boxes, toughness=vampire.toughness):
        raise _bad_setting("kinds.vampire takes only soak, boxes and toughness. The other keys are for the living.")
    soaks = {f"soak.{name}": soak for name, soak in rules.soak.items()}
    soaks |= {f"kinds.{name}.soak": kind.soak for name, kind in rules.kinds.items() if isinstance(kind.soak, dict)}
    for key, soak in soaks.items():
        for severity in WORST_FIRST:
            if severity not in soak:
                raise _bad_setting(f"{key}.{severity} is missing.", "Give [] for no dice.")
            if len(set(soak[severity])) < len(soak[severity]):
                raise _bad_setting(f"{key}.{severity} names a trait twice.")


def _hours(key: str, span: str) -> int:
    """Return the length of time `span` in hours, or raise an error that names the setting `key`."""
    try:
        return spans.in_hours(span)
    except BadInput as error:
        raise _bad_setting(f"{key}: {error}") from None
