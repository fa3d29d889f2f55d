"""The typed text of an entry, by name, and the safety net that catches secret names in it."""

import re
from collections.abc import Collection
from functools import cache
from typing import get_args

from msgspec import Meta, Struct
from msgspec.structs import fields

from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.limits import FREE_TEXT, ROW_NAME
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.overrides import preset
from vitae_ledger.ledger.rules.people.roster import KNOWN_CONDITIONS, Add, Condition, Import, SetTraits
from vitae_ledger.ledger.rules.people.table import ChangeRules, Init
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.settings import OTHER_WEAPON_NAMES, Rules
from vitae_ledger.ledger.rules.state import DAZED, SHEET_TEXTS, Character, State
from vitae_ledger.ledger.rules.track import SHORT_SEVERITIES, WORST_FIRST

OPEN_TABLES = ("weapons", "maneuvers", "kinds", "fire", "sunlight", "electricity")
_WORD = re.compile(r"[^\W\d_]+")
_SHORTEST_WORD = 4
# A shorter name lies inside too many words by chance.
_FOUND_ANYWHERE = 5


@cache
def _marked(kind: type[Struct], mark: Meta) -> list[str]:
    return [field.name for field in fields(kind) if mark in get_args(field.type)]


def typed_words(rules: Rules) -> list[str]:
    """All of a set of rules that a table could have put in its own words."""
    rows = (row for table in OPEN_TABLES for row in getattr(rules, table))
    return [*rows, *(level.movement for level in rules.levels.values()), *rules.beyond_the_limit]


@cache
def _words_of_the_rules() -> set[str]:
    return {*typed_words(preset()), *WORST_FIRST, *SHORT_SEVERITIES, *KNOWN_CONDITIONS, DAZED}


def is_rules_word(text: str, entry: Entry | None = None) -> bool:
    """Such a word is no typed text. To withhold the weapon `blade` would only point to a secret character Blade."""
    word = fold(text)
    if entry is None:
        return word in _words_of_the_rules()
    return (word in _words_of_the_rules() or word in OTHER_WEAPON_NAMES) and word not in entry.typed_words


def scene_field(action: Action) -> str | None:
    """The field that names an open side scene. Its title is the opening entry's text, not this one's."""
    return next(
        (name for name in ("scene", "end") if name in _marked(type(action), FREE_TEXT) and getattr(action, name)), None
    )


def action_texts(entry: Entry) -> dict[str, str]:
    """The action's own fields that hold typed text. The title of the chronicle is always shown, so is not one."""
    action = entry.action
    if isinstance(action, Init | Add) or (isinstance(action, Condition) and is_rules_word(action.text, entry)):
        return {}
    texts = {name: getattr(action, name) for name in _marked(type(action), FREE_TEXT) if name != scene_field(action)}
    for name in _marked(type(action), ROW_NAME):
        rows = [given] if isinstance(given := getattr(action, name), str) else given
        texts[name] = " ".join(row for row in rows if not is_rules_word(row, entry))
    return {name: text for name, text in texts.items() if text}


def entry_texts(entry: Entry) -> dict[str, str]:
    action = entry.action
    texts = {"author": entry.author, "note": entry.note, "reason": entry.reason, "formerly": entry.added.formerly}
    sheets = action.sheets if isinstance(action, Import) else [action] if isinstance(action, Add | SetTraits) else []
    for key in SHEET_TEXTS:
        texts[key] = "\n".join(str(sheet.traits[key]) for sheet in sheets if sheet.traits.get(key))
    if isinstance(action, ChangeRules):
        words = (word for word in typed_words(action.rules) if not is_rules_word(word)) if action.rules else ()
        texts["settings"] = " ".join([*words, str(action.settings or "")]).strip()
    return {name: text for name, text in texts.items() if text} | action_texts(entry)


def secret_names(*states: State) -> set[str]:
    """Folded. A name that a secret character once had is no secret while someone bears it openly."""
    in_play = [character for state in states for character in state.characters.values()]
    names = {fold(character.name) for character in in_play if character.traits.secret}
    if earlier := {name for state in states for name in state.secrecy.former_names}:
        names |= set(map(fold, earlier)) - {fold(c.name) for c in in_play if not c.traits.secret}
    return names.union(fold(one.name) for state in states for one in secret_in_an_open_scene(state))


def secret_in_an_open_scene(present: State) -> list[Character]:
    """Those of tonight's characters whom a scene that is open in the past has made secret."""
    noted = (present.secrecy.in_scenes.get(scene.id, {}) for scene in present.past_scenes)
    secret = (who for by_character in noted for who, turns in by_character.items() if len(turns) % 2)
    return list(filter(None, map(present.characters.get, secret)))


def _whole(form: str) -> str:
    # Scripts without spaces have no edge to a word, so only Latin letters count as going on with one.
    return rf"(?<![a-z]){re.escape(form)}(?![a-z])"


class SafetyNet:
    def __init__(self, names: Collection[str]) -> None:
        words = {word for name in names for word in _WORD.findall(name)}
        # O'Neil is also typed ONeil.
        words |= {"".join(_WORD.findall(part)) for name in names for part in name.split()}
        patterns = [re.escape(name) if len(name) >= _FOUND_ANYWHERE else _whole(name) for name in names if name]
        patterns += [_whole(word) for word in words if len(word) >= _SHORTEST_WORD]
        self._pattern = re.compile("|".join(patterns)) if patterns else None

    def catches(self, entry: Entry) -> list[str]:
        """The names of the entry's texts that hold a secret name."""
        if self._pattern is None:
            return []
        return [name for name, text in entry_texts(entry).items() if self._pattern.search(fold(text))]
