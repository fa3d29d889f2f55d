"""Finding the text that users typed into an entry, and the safety net that catches secret names in that text."""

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
# A name of this length is caught even inside a word. A shorter one lies inside too many words by chance.
_FOUND_ANYWHERE = 5


@cache
def _marked(kind: type[Struct], mark: Meta) -> list[str]:
    """Return the names of a struct's fields whose types are annotated with `mark`."""
    return [field.name for field in fields(kind) if mark in get_args(field.type)]


def customisable_words(rules: Rules) -> list[str]:
    """Return every word in a set of rules that a group could have typed itself, such as the names of rows."""
    rows = (row for table in OPEN_TABLES for row in getattr(rules, table))
    return [*rows, *(level.movement for level in rules.levels.values()), *rules.beyond_the_limit]


@cache
def _words_of_the_rules() -> set[str]:
    return {*customisable_words(preset()), *WORST_FIRST, *SHORT_SEVERITIES, *KNOWN_CONDITIONS, DAZED}


def is_rules_word(text: str, entry: Entry | None = None) -> bool:
    """Whether `text` is a word of the preset rules, as they were for `entry` if that is given.

    Such a word is never withheld, since hiding the weapon `blade` would only point to a secret character called Blade.
    """
    word = fold(text)
    if entry is None:
        return word in _words_of_the_rules()
    return (word in _words_of_the_rules() or word in OTHER_WEAPON_NAMES) and word not in entry.words_not_yet_preset


def scene_field(action: Action) -> str | None:
    """Return the name of the action's field that names an open side scene, or None.

    That field holds a title, which counts as text of the scene's opening entry and not of this action.
    """
    return next(
        (name for name in ("scene", "end") if name in _marked(type(action), FREE_TEXT) and getattr(action, name)), None
    )


def action_texts(entry: Entry) -> dict[str, str]:
    """Return the typed texts of an entry's action, by field.

    The chronicle's title is always shown, so it is left out.
    """
    action = entry.action
    if isinstance(action, Init | Add) or (isinstance(action, Condition) and is_rules_word(action.text, entry)):
        return {}
    texts = {name: getattr(action, name) for name in _marked(type(action), FREE_TEXT) if name != scene_field(action)}
    for name in _marked(type(action), ROW_NAME):
        rows = [given] if isinstance(given := getattr(action, name), str) else given
        texts[name] = " ".join(row for row in rows if not is_rules_word(row, entry))
    return {name: text for name, text in texts.items() if text}


def entry_texts(entry: Entry) -> dict[str, str]:
    """Return all of an entry's typed texts by name: its author, note and reason, and the texts in its action."""
    action = entry.action
    texts = {"author": entry.author, "note": entry.note, "reason": entry.reason, "formerly": entry.added.formerly}
    sheets = action.sheets if isinstance(action, Import) else [action] if isinstance(action, Add | SetTraits) else []
    for key in SHEET_TEXTS:
        texts[key] = "\n".join(str(sheet.traits[key]) for sheet in sheets if sheet.traits.get(key))
    if isinstance(action, ChangeRules):
        words = (word for word in customisable_words(action.rules) if not is_rules_word(word)) if action.rules else ()
        texts["settings"] = " ".join([*words, str(action.settings or "")]).strip()
    return {name: text for name, text in texts.items() if text} | action_texts(entry)


def secret_names(*states: State) -> set[str]:
    """Return the folded names, present and former, of the characters who are secret in any of these states.

    A former name is left out while another character bears it openly.
    """
    in_play = [character for state in states for character in state.characters.values()]
    names = {fold(character.name) for character in in_play if character.traits.secret}
    if earlier := {name for state in states for name in state.secrecy.former_names}:
        names |= set(map(fold, earlier)) - {fold(c.name) for c in in_play if not c.traits.secret}
    return names.union(fold(one.name) for state in states for one in secret_in_an_open_scene(state))


def secret_in_an_open_scene(present: State) -> list[Character]:
    """Return the characters in play whom a scene that is open in the past has made secret."""
    noted = (present.secrecy.in_scenes.get(scene.id, {}) for scene in present.past_scenes)
    secret = (who for by_character in noted for who, turns in by_character.items() if len(turns) % 2)
    return list(filter(None, map(present.characters.get, secret)))


def _whole_word(form: str) -> str:
    """Return a pattern that matches `form` only as a whole word."""
    # Scripts without spaces have no word boundaries, so only a Latin letter counts as continuing a word.
    return rf"(?<![a-z]){re.escape(form)}(?![a-z])"


class SafetyNet:
    """Finds secret names, and the longer words of those names, in an entry's typed text."""

    def __init__(self, names: Collection[str]) -> None:
        words = {word for name in names for word in _WORD.findall(name)}
        # O'Neil is also typed ONeil.
        words |= {"".join(_WORD.findall(part)) for name in names for part in name.split()}
        patterns = [re.escape(name) if len(name) >= _FOUND_ANYWHERE else _whole_word(name) for name in names if name]
        patterns += [_whole_word(word) for word in words if len(word) >= _SHORTEST_WORD]
        self._pattern = re.compile("|".join(patterns)) if patterns else None

    def catches(self, entry: Entry) -> list[str]:
        """Return the names of the entry's texts that contain a secret name."""
        if self._pattern is None:
            return []
        return [name for name, text in entry_texts(entry).items() if self._pattern.search(fold(text))]
