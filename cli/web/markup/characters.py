"""Characters, as the page is sent them."""

from typing import Any

from msgspec.structs import asdict

from vitae_ledger import AnyView, CharacterView
from vitae_ledger.wording import characters as character_words

Answer = dict[str, Any]
_PLOTTED = ("id", "name", "track", "state", "staked", "blood", "max_blood", "npc")


def character(view: AnyView) -> Answer:
    return asdict(view) | {
        "whole": isinstance(view, CharacterView),
        "health": character_words.health(view),
        "reminders": list(character_words.reminders(view)),
    }


def plotted(view: AnyView) -> Answer:
    return {key: getattr(view, key) for key in _PLOTTED} | {"health": character_words.health(view)}
