"""What players may see: no secret character, and no text that would name one."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import get_args

from msgspec import Struct
from msgspec.structs import fields, replace

from vitae_ledger.ledger.entries import Entry
from vitae_ledger.ledger.limits import FREE_TEXT
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import (
    CharacterAdded,
    ConditionCleared,
    ConditionGained,
    Event,
    TraitsChanged,
)
from vitae_ledger.ledger.rules.roster import Add, Condition
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.table import Note
from vitae_ledger.projections.views import CharacterView

_WORD = re.compile(r"[^\W\d_]+")
# Parts of a name that name nobody.
_PARTICLES = {
    "the",
    "of",
    "a",
    "an",
    "and",
    "de",
    "la",
    "le",
    "du",
    "di",
    "da",
    "el",
    "al",
    "van",
    "von",
    "der",
    "s",
}


@cache
def _free_text_fields(kind: type[Struct]) -> list[str]:
    return [field.name for field in fields(kind) if FREE_TEXT in get_args(field.type)]


class Veil:
    """With no secrets it hides nothing, which is the Storyteller's view."""

    def __init__(self, secrets: Mapping[str, Iterable[str]] | None = None, public_names: Iterable[str] = ()) -> None:
        self._secret_ids = set(secrets or ())
        names = {fold(name) for known_as in (secrets or {}).values() for name in known_as}
        public = {fold(name) for name in public_names}
        # A word that a public character shares, such as a family name, gives nothing away alone.
        shared = _PARTICLES.union(*(_WORD.findall(name) for name in public))
        words = {word for name in names for word in _WORD.findall(name) if len(word) > 1} - shared
        patterns = [
            # Scripts without spaces have no edge to a word. Elsewhere a plural or a possessive still names.
            rf"(?<![a-z]){re.escape(form)}(?:e?s)?(?![a-z])" if form.isascii() else re.escape(form)
            for form in (names - public) | words
        ]
        self._giveaway = re.compile("|".join(patterns)) if patterns else None

    def hides(self, who: str) -> bool:
        return who in self._secret_ids

    def text(self, text: str) -> str:
        """The text, or nothing if it names a secret character."""
        return "" if self._giveaway and text and self._giveaway.search(fold(text)) else text

    def entry(self, entry: Entry) -> Entry | None:
        """None if the entry is about a secret character, or would say nothing without their name."""
        if not self._secret_ids:
            return entry
        action = entry.action
        if any(map(self.hides, action.subjects)):
            return None
        if isinstance(action, Note | Condition) and not self.text(action.text):
            return None
        return replace(
            entry,
            action=self._action(action),
            author=self.text(entry.author),
            note=self.text(entry.note),
            reason=self.text(entry.reason),
        )

    def _action(self, action: Action) -> Action:
        # A public character's own name is public, whomever it resembles.
        names = [] if isinstance(action, Add) else _free_text_fields(type(action))
        return replace(action, **{name: self.text(getattr(action, name)) for name in names})

    def events(self, events: Iterable[Event]) -> list[Event]:
        if not self._secret_ids:
            return list(events)
        return [veiled for event in events if not self.hides(event.who) and (veiled := self._event(event))]

    def _event(self, event: Event) -> Event | None:
        match event:
            case ConditionGained(condition=text) | ConditionCleared(condition=text) if not self.text(text):
                return None
            case TraitsChanged(changes=changes):
                plain = {key: v for key, v in changes.items() if not isinstance(v, str) or self.text(v) == v}
                return replace(event, changes=plain)
            case CharacterAdded(traits=traits):
                traits = replace(traits, path=self.text(traits.path), player=self.text(traits.player))
                return replace(event, traits=traits)
        return event

    def characters(self, views: Iterable[CharacterView]) -> list[CharacterView]:
        return [
            replace(
                view,
                path=self.text(view.path),
                player=self.text(view.player),
                conditions=list(filter(self.text, view.conditions)),
            )
            for view in views
            if not self.hides(view.id)
        ]
