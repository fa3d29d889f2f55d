"""Upcasts: what older formats stored, converted in memory to the present format with the meaning that it had.

Stored entries are never rewritten. decoding.py applies these functions to whole entries.
"""

from collections.abc import Iterator

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.added import NOTHING_ADDED, Added
from vitae_ledger.ledger.rules.dice import Faces
from vitae_ledger.ledger.rules.events import (
    ChronicleBegan,
    ConditionEnded,
    ConditionGained,
    Died,
    Event,
    FinalDeath,
    RulesChanged,
    SceneEnded,
)
from vitae_ledger.ledger.rules.overrides import preset
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import PARALYZED, ROTSCHRECK, Character

# The words that the presets gained with each format.
_SINCE_FORMAT_2 = frozenset(("frenzy", "knife", "sword", "axe", "arrow", "pistol", "rifle", "shotgun", "kick"))
_SINCE_FORMAT_3 = frozenset(("stake", "crossbow", "dazed", "werewolf"))
_NEW_WEAPONS = ("heavy-pistol", "smg", "clinch")
_SINCE_FORMAT_4 = frozenset((*_NEW_WEAPONS, "bite", "punch", "burst", "auto", "head", "heart", "flank", "rear"))
# By format: the words that the presets have gained since. In an entry of that format, they are a user's own text.
WORDS_LACKING = {
    1: _SINCE_FORMAT_2 | _SINCE_FORMAT_3 | _SINCE_FORMAT_4,
    2: _SINCE_FORMAT_3 | _SINCE_FORMAT_4,
    3: _SINCE_FORMAT_4,
}


def rules(stored: Rules, stored_in: int) -> Rules:
    """Return rules of format `stored_in` with the table rows and columns that later formats added.

    A missing setting needs no upcast, since it takes its default from `Rules`.
    """
    usual = preset()
    if stored_in < 3:
        of_format_3 = {name: row for name, row in usual.weapons.items() if name not in _NEW_WEAPONS}
        weapons = {
            name: replace(of_format_3.get(name, own), vampire=own.vampire, living=own.living)
            for name, own in stored.weapons.items()
        }
        people = {name: replace(usual.kinds[name], blood="boxes") for name in ("ghoul", "mortal")}
        stored = replace(stored, weapons=of_format_3 | weapons, kinds=usual.kinds | people)
    new = {name: usual.weapons[name] for name in _NEW_WEAPONS if name not in stored.weapons}
    return replace(stored, weapons=stored.weapons | new, maneuvers=usual.maneuvers)


def rules_in(stored: tuple[Event, ...], stored_in: int) -> tuple[Event, ...]:
    """Return the events with any rules that they hold upcast from format `stored_in`."""
    return tuple(
        replace(e, rules=rules(e.rules, stored_in)) if isinstance(e, ChronicleBegan | RulesChanged) else e
        for e in stored
    )


# The rest is for format 1 alone.


class _Sheet(Struct, gc=False):
    id: str = ""
    known: bool = False


class _Action(Struct, gc=False):
    """The keys of a format 1 action that later formats keep in `Added`, and those needed to interpret them."""

    command: str
    thrown: dict[str, Faces] | None = None
    id: str = ""
    count: int | None = None
    sheets: tuple[_Sheet, ...] = ()
    formerly: str = ""
    unable: tuple[str, ...] = ()
    concerns: tuple[str, ...] = ()
    restores: int = 0
    text: str = ""
    donor: str | None = None


class _Body(Struct, gc=False):
    action: _Action
    events: Raw


class _Points(Struct, gc=False):
    points: int = 0


_decoder = msgspec.json.Decoder(_Body)
_points_decoder = msgspec.json.Decoder(list[_Points])
_ENDS_THE_SCENE = {"scene", "session", "night", "advance"}
_INCOMPLETE_EVENTS = {SceneEnded, ConditionGained, Died, FinalDeath}


def added(body: memoryview) -> Added:
    """Work out the `Added` of a format 1 entry from its JSON body."""
    stored = _decoder.decode(body)
    old = stored.action
    if old.command in _ENDS_THE_SCENE:
        return Added(unable=old.unable, sweeps=True)
    if old.command == "condition":
        # Any other word, "frenzy" too, was the user's own.
        return Added(for_the_scene=fold(old.text) == ROTSCHRECK)
    if old.donor:
        # The drinker's gain was always the first event.
        return Added(taken=next((event.points for event in _points_decoder.decode(stored.events)), 0))
    if old == _Action(old.command):
        return NOTHING_ADDED
    extras = (f"{old.id}.{number}" for number in range(2, (old.count or 1) + 1))
    return Added(
        thrown=old.thrown or {},
        ids=(old.id, *extras) if old.id else tuple(sheet.id for sheet in old.sheets),
        known=tuple(sheet.id for sheet in old.sheets if sheet.known),
        formerly=old.formerly,
        concerns=old.concerns,
        restores=old.restores,
    )


def events(stored: tuple[Event, ...]) -> tuple[Event, ...]:
    """Return format 1 events with the consequences that they only implied, such as a death ending paralysis."""
    return stored if _INCOMPLETE_EVENTS.isdisjoint(map(type, stored)) else tuple(_completed(stored))


def _completed(stored: tuple[Event, ...]) -> Iterator[Event]:
    for event in stored:
        if type(event) is SceneEnded:
            yield SceneEnded(event.who, sweeps=True)
        elif type(event) is ConditionGained and event.condition == ROTSCHRECK:
            yield ConditionGained(event.who, ROTSCHRECK, for_the_scene=True)
        else:
            yield event
            if isinstance(event, Died):
                yield ConditionEnded(event.who, PARALYZED)


def character(stored: Character) -> Character:
    """Return a format 1 character with any Rötschreck marked as lasting only for the scene."""
    return replace(stored, scene_conditions=(ROTSCHRECK,)) if ROTSCHRECK in stored.conditions else stored
