"""The index of every name that a character has had, even in an entry that was undone."""

from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import Column, Index, Select, Text

from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import CharacterAdded, TraitsChanged
from vitae_ledger.projections.projection import EventMessage, EventProjection, Projection, event_table
from vitae_ledger.projections.tables import Rows, TypedText, Values, among, search_key, table

aliases = event_table(
    "aliases",
    Column("name", TypedText, nullable=False),
    Index("aliases_by_character", "chronicle", "who"),
)
# Each name in `aliases`, and each word of that name, reduced to letters and digits.
name_words = table("name_words", Column("word", Text, primary_key=True), Column("who", Text, primary_key=True))


class Aliases(EventProjection):
    table = aliases
    handles = (CharacterAdded, TraitsChanged)

    def rows_of(self, event: CharacterAdded | TraitsChanged, load_entry: object) -> Iterator[Values]:
        if name := _name(event):
            yield {"name": name}


class NameWords(Projection):
    table = name_words
    handles = (CharacterAdded, TraitsChanged)

    def handle(self, message: EventMessage) -> None:
        if name := _name(message.event):
            self.new += [{"word": word, "who": message.event.who} for word in _keys(fold(name).split())]

    def write(self, rows: Rows) -> None:
        rows.insert(name_words, self.new, on_conflict="keep")


def _name(event: CharacterAdded | TraitsChanged) -> str | None:
    return event.traits.name if isinstance(event, CharacterAdded) else event.changes.get("name")


def _keys(words: Collection[str]) -> set[str]:
    """Return the keys under which a name is indexed: one for each of its words, and one for them all joined."""
    return {search_key("".join(filter(str.isalnum, word))) for word in (*words, "".join(words))}


def called(rows: Rows, words: Collection[str]) -> Select[Any]:
    """Return a query for the ids of the characters whom a typed name, given as its folded words, could mean."""
    keys = _keys([part for word in words for part in word.split()]).union(*(_keys(word.split()) for word in words))
    return rows.select(name_words, name_words.c.who).where(among(name_words.c.word, keys))
