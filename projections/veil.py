"""What players may see: no secret character, and no text that would name one."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import fields, replace

from vitae_ledger.ledger.entries import Entry
from vitae_ledger.ledger.limits import FREE_TEXT
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import (
    CharacterAdded,
    ChronicleBegan,
    ConditionCleared,
    ConditionGained,
    Event,
    RulesChanged,
    TraitsChanged,
)
from vitae_ledger.ledger.rules.roster import Condition
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.table import ChangeRules, Note
from vitae_ledger.projections.views import CharacterView

_WORD = re.compile(r"[^\W\d_]+")
# Parts of a name that name nobody.
_PARTICLES = set(_WORD.findall("the of an and de la le du di da el al van von der"))


class Alias(NamedTuple):
    """A name or a secrecy that an entry gave a character. None: that entry left it alone."""

    who: str
    name: str | None
    secret: bool | None


@cache
def _free_text_fields(kind: type[Struct]) -> list[str]:
    return [field.name for field in fields(kind) if FREE_TEXT in get_args(field.type)]


def _giveaway(secret_names: set[str], public_names: set[str]) -> re.Pattern[str] | None:
    # A word that a public character shares, such as a family name, gives nothing away alone.
    shared = _PARTICLES.union(*map(_WORD.findall, public_names))
    words = {word for name in secret_names for word in _WORD.findall(name) if len(word) > 1} - shared
    patterns = [
        # Scripts without spaces have no edge to a word. Elsewhere a plural or a possessive still names.
        rf"(?<![a-z]){re.escape(form)}(?:e?s)?(?![a-z])" if form.isascii() else re.escape(form)
        for form in secret_names | words
    ]
    return re.compile("|".join(patterns)) if patterns else None


class Veil:
    """With no arguments it hides nothing, which is the Storyteller's view."""

    def __init__(
        self, hidden: Collection[str] = (), secret_names: Iterable[str] = (), public: Mapping[str, str] | None = None
    ) -> None:
        self._hidden, self._public = hidden, public or {}
        public_names = set(map(fold, self._public.values()))
        self._secret_names = set(secret_names) - public_names
        self._giveaway = _giveaway(self._secret_names, public_names)

    @classmethod
    def over(cls, aliases: Collection[Alias], secret_now: Mapping[str, bool], in_play: Mapping[str, str]) -> "Veil":
        held: dict[str, list[tuple[str, bool]]] = {}
        for who, name, secret in aliases:
            last_name, last_secret = held[who][-1] if who in held else ("", False)
            held.setdefault(who, []).append((fold(name or last_name), last_secret if secret is None else secret))
        # One whom a correction erased is secret if they ever were.
        hidden = {who for who, past in held.items() if secret_now.get(who, any(secret for _, secret in past))}
        # Of a character who has come into the open, the names that they had only in secret stay so.
        names = {name for who, past in held.items() for name, _ in past if who in hidden or (name, False) not in past}
        # One who was added openly by mistake, undone, and added again in secret has two ids.
        hidden |= {who for who, past in held.items() if who not in in_play and past[-1][0] in names}
        return cls(hidden, names, {who: name for who, name in in_play.items() if who not in hidden})

    def hides(self, who: str) -> bool:
        return who in self._hidden

    def name(self, who: str, name: str) -> str:
        """What to call a public character who had this name at the time."""
        return self._public.get(who, "someone") if self._secret_names and fold(name) in self._secret_names else name

    def names(self, names: Mapping[str, str]) -> dict[str, str]:
        return {who: self.name(who, name) for who, name in names.items() if not self.hides(who)}

    def text(self, text: str) -> str:
        """The text, or nothing if it names a secret character."""
        return "" if self._giveaway and text and self._giveaway.search(fold(text)) else text

    def entry(self, entry: Entry) -> Entry | None:
        """None if the entry is about a secret character, or would say nothing without their name."""
        action = entry.action
        if any(map(self.hides, action.subjects)):
            return None
        if self._giveaway is None:
            return entry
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
        if isinstance(action, ChangeRules) and not self.text(str(action.settings)):
            return replace(action, settings={})
        return replace(action, **{name: self.text(getattr(action, name)) for name in _free_text_fields(type(action))})

    def events(self, events: Iterable[Event]) -> list[Event]:
        shown = [event for event in events if not self.hides(event.who)]
        return list(filter(None, map(self._event, shown))) if self._giveaway else shown

    def _event(self, event: Event) -> Event | None:
        match event:
            case ConditionGained(condition=text) | ConditionCleared(condition=text) if not self.text(text):
                return None
            case ChronicleBegan(rules=rules) | RulesChanged(rules=rules) if not self.text(str(rules)):
                return None
            case TraitsChanged(changes=changes):
                plain = {key: v for key, v in changes.items() if not isinstance(v, str) or self.text(v) == v}
                return replace(event, changes=plain)
            case CharacterAdded(who=who, traits=traits):
                name, path, player = self.name(who, traits.name), self.text(traits.path), self.text(traits.player)
                return replace(event, traits=replace(traits, name=name, path=path, player=player))
        return event

    def characters(self, views: Iterable[CharacterView]) -> list[CharacterView]:
        return [
            replace(
                view,
                name=self.name(view.id, view.name),
                path=self.text(view.path),
                player=self.text(view.player),
                conditions=list(filter(self.text, view.conditions)),
            )
            for view in views
            if not self.hides(view.id)
        ]
