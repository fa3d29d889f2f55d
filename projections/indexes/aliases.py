"""Every name that a character has had, even in an entry that was undone."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import Boolean, Column, Index, Select, Text, true

from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import CharacterAdded, TraitsChanged
from vitae_ledger.projections.indexes.journal import stands
from vitae_ledger.projections.projection import EventProjection, Happened, Projection, event_table
from vitae_ledger.projections.rows import Rows, Values, among
from vitae_ledger.projections.tables import TypedText, search_key, table

aliases = event_table(
    "aliases",
    # NULL where the entry left it alone.
    Column("name", TypedText),
    Column("secret", Boolean),
    Index("aliases_by_character", "chronicle", "who"),
    Index("aliases_in_secret", "chronicle", "secret"),
)
# Each of those names, and each of their words, with only its letters and digits.
name_words = table("name_words", Column("word", Text, primary_key=True), Column("who", Text, primary_key=True))
_ever = aliases.alias()


class Aliases(EventProjection):
    table = aliases
    handles = (CharacterAdded, TraitsChanged)

    def rows_of(self, event: CharacterAdded | TraitsChanged, load_entry: object) -> Iterator[Values]:
        secret = event.traits.secret if isinstance(event, CharacterAdded) else event.changes.get("secret")
        if _name(event) or secret is not None:
            yield {"name": _name(event), "secret": secret}


class NameWords(Projection):
    table = name_words
    handles = (CharacterAdded, TraitsChanged)

    def handle(self, fact: Happened) -> None:
        if name := _name(fact.event):
            self.new += [{"word": word, "who": fact.event.who} for word in _keys(fold(name).split())]

    def write(self, rows: Rows) -> None:
        rows.insert(name_words, self.new, if_there="keep")


def _name(event: CharacterAdded | TraitsChanged) -> str | None:
    return event.traits.name if isinstance(event, CharacterAdded) else event.changes.get("name")


def _keys(words: Collection[str]) -> set[str]:
    return {search_key("".join(filter(str.isalnum, word))) for word in (*words, "".join(words))}


def called(rows: Rows, words: Collection[str]) -> Select[Any]:
    """The ids of those whom a typed name could mean."""
    keys = _keys([part for word in words for part in word.split()]).union(*(_keys(word.split()) for word in words))
    return rows.select(name_words, name_words.c.who).where(among(name_words.c.word, keys))


def secret_names(rows: Rows) -> set[str]:
    """As corrected, since a back-dated name may never have been anyone's present one."""
    ever_secret = rows.select(_ever, _ever.c.who).where(_ever.c.secret == true())
    query = rows.select(aliases, aliases.c.who, aliases.c.name, aliases.c.secret, stands(aliases))
    names = set()
    held: dict[str, tuple[str, bool]] = defaultdict(lambda: ("", False))
    for who, name, secret, in_force in rows.all(query.where(aliases.c.who.in_(ever_secret)).order_by(aliases.c.place)):
        name, secret = name or held[who][0], held[who][1] if secret is None else secret
        if secret and name:
            names.add(name)
        if in_force:
            held[who] = name, secret
    return names
