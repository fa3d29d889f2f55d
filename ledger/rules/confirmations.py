"""The consequences that a Storyteller must confirm before an action is recorded, such as time harming a character."""

from collections.abc import Iterable

from msgspec import Struct

from vitae_ledger.ledger.errors import Advice
from vitae_ledger.ledger.prose import count, each, either
from vitae_ledger.ledger.rules.events import DamageTaken, Died, Event, SceneJoined, TorporEntered
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.scenes import Join, Scene, SceneBreak
from vitae_ledger.ledger.rules.state import PARALYZED, Character, State
from vitae_ledger.ledger.rules.time.dusk import Passage

_MAX_NAMES = 10


class ReasonToConfirm(Struct, frozen=True):
    """One consequence to confirm: a `code` for programs, its `text`, and `advice` on how to avoid it."""

    code: str
    text: str
    advice: list[Advice]


def reasons_to_confirm(before: State, action: Action, events: Iterable[Event]) -> list[ReasonToConfirm]:
    """Return what must be confirmed about an action: harm from passing time, or cutting short a side scene's fight."""
    asked = []
    if isinstance(action, Passage) and (harmed := _newly_harmed(before, events)):
        text = f"This passing of time harms {count(len(harmed), 'character')}."
        asked.append(ReasonToConfirm("harmful_time", text, _advice_for(harmed)))
    fights = {side.id: side.title for side in before.clock.scenes if side.turn}
    if fights and isinstance(action, SceneBreak) and not action.keep_scenes:
        ways = {
            "To leave the side scenes on their night:": "add {keep-scenes}.",
            "To move on in the main scene alone:": "`scene`.",
        }
        text = f"This ends the fight in {each(fights.values(), _MAX_NAMES)}."
        asked.append(ReasonToConfirm("side_fight", text, [Advice(*way) for way in ways.items()]))
    if fights and isinstance(action, Join | Scene):
        moving = (before.characters[event.who] for event in events if isinstance(event, SceneJoined))
        if leaving := [f"{c.name} out of the fight in {fights[c.scene]}" for c in moving if c.scene in fights]:
            asked.append(ReasonToConfirm("leaves_a_fight", f"This takes {each(leaving, _MAX_NAMES)}.", []))
    return asked


def _newly_harmed(before: State, events: Iterable[Event]) -> list[Character]:
    """Return the characters whom passing time kills, puts into torpor or starts to wound.

    Wounds do not count for a character who is staked, or whom the previous dusk wounded too.
    """
    harmed = {}
    for event in events:
        if isinstance(event, TorporEntered | Died | DamageTaken):
            character = before.characters[event.who]
            # A vampire who has since fed spends that blood first, so their next wound is a fresh start.
            goes_on = character.wasting and not (character.vampire and character.blood)
            if not isinstance(event, DamageTaken) or not (character.staked or goes_on):
                harmed[event.who] = character
    return list(harmed.values())


def _ways_to_spare(character: Character) -> list[str]:
    """Return the remedies that would keep passing time from harming this character."""
    if not character.vampire:
        return [
            "`treat` them",
            "add {steady}",
            "add {downtime}",
            "`set {offstage}`",
            "raise the level that bleeds with `rules`",
        ]
    ways = {
        "`feed` them": True,
        "add {steady}": character.free and not character.offstage,
        "add {downtime}": character.free,
        "`set {offstage}`": character.can_act,
        "`unstake` them": character.staked,
        f"clear the condition {PARALYZED}": PARALYZED in character.conditions,
    }
    return [way for way, helps in ways.items() if helps]


def _advice_for(harmed: list[Character]) -> list[Advice]:
    """Return advice on sparing the `harmed`, which gives each remedy once, with all whom it would spare."""
    spared: dict[str, list[str]] = {}
    for character in harmed:
        for way in _ways_to_spare(character):
            spared.setdefault(way, []).append(character.name)
    ways: dict[tuple[str, ...], list[str]] = {}
    for way, names in spared.items():
        ways.setdefault(tuple(names), []).append(way)
    return [Advice(f"To spare {each(names, _MAX_NAMES)}:", f"{either(found)}.") for names, found in ways.items()]
