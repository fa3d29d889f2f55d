"""The index of which entry set each piece of typed text in the state. Players see a text if they see that entry."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import Column, Index, Text

from vitae_ledger.ledger.format.entries import Place
from vitae_ledger.ledger.rules.events import (
    TABLE,
    CharacterAdded,
    ChronicleBegan,
    ConditionCleared,
    ConditionGained,
    Event,
    RulesChanged,
    TraitsChanged,
)
from vitae_ledger.ledger.rules.state import SHEET_TEXTS
from vitae_ledger.projections.indexes.journal import stands, story_order
from vitae_ledger.projections.projection import EventProjection, event_table
from vitae_ledger.projections.tables import Rows, TypedText, Values, among, place_of

texts = event_table(
    "texts",
    Column("slot", Text, nullable=False),
    Column("value", TypedText, nullable=False),
    Index("texts_by_character", "chronicle", "who"),
)


class TextChange(NamedTuple):
    """One entry setting or clearing a text of the character `who`, or changing the rules."""

    who: str
    slot: str  # A trait that holds text, "condition", "cleared" or "rules".
    value: str
    entry: int
    place: Place
    stands: bool


class Texts(EventProjection):
    table = texts
    handles = (CharacterAdded, TraitsChanged, ConditionGained, ConditionCleared, ChronicleBegan, RulesChanged)
    of_the_table = True

    def rows_of(self, event: Event, load_entry: object) -> Iterator[Values]:
        match event:
            case CharacterAdded(traits=traits):
                yield from ({"slot": slot, "value": text} for slot in SHEET_TEXTS if (text := getattr(traits, slot)))
            case TraitsChanged(changes=changes):
                yield from ({"slot": slot, "value": changes[slot]} for slot in SHEET_TEXTS if slot in changes)
            case ConditionGained(condition=condition):
                yield {"slot": "condition", "value": condition}
            case ConditionCleared(condition=condition):
                yield {"slot": "cleared", "value": condition}
            case ChronicleBegan() | RulesChanged():
                yield {"slot": "rules", "value": ""}


def changes(rows: Rows, ids: Collection[str]) -> list[TextChange]:
    """Return these characters' changes of text, and every change of the rules, in story order, standing or not."""
    columns = texts.c.who, texts.c.slot, texts.c.value, texts.c.entry, texts.c.place, stands(texts)
    query = rows.select(texts, *columns).where(among(texts.c.who, {*ids, TABLE})).order_by(*story_order(texts))
    return [
        TextChange(who, slot, value, entry, place_of(key), is_standing)
        for who, slot, value, entry, key, is_standing in rows.all(query)
    ]
