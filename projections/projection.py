"""The shape of every projection, and the facts that the runner gives to those that handle them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple

from sqlalchemy import Column, Index, Integer, Table, Text

from vitae_ledger.ledger.format.entries import Entry, Place, Revision
from vitae_ledger.ledger.rules.events import TABLE, Event
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.projections.tables import Rows, Values, among, place_key, table


class EventMessage(NamedTuple):
    """An event, as it was announced or as a correction revised it."""

    event: Any
    entry: int
    part: int
    place: Place
    # For a revised event, this takes a query.
    load_entry: Callable[[], Entry]


class RevisionMessage(NamedTuple):
    """It comes before the events that the revision brings."""

    revision: Revision
    # Whether the revised entry is from before this batch, so that its rows are in the tables already.
    stored: bool


class AmendmentMessage(NamedTuple):
    """A correction, a review or a request."""

    entry: Entry
    revisions: list[Revision]


class CharacterMessage(NamedTuple):
    """Over the whole batch."""

    who: str
    before: Character | None  # None if they were not in play.
    after: Character | None  # None if a correction erased them.


class Projection(ABC):
    """An instance gathers one batch's rows in memory, and then writes them. Its queries are functions beside it."""

    table: ClassVar[Table]
    # The types that `handle` receives: `Entry`, the messages above, or classes of event, which come as `EventMessage`.
    handles: ClassVar[tuple[type, ...]]

    def __init__(self) -> None:
        self.new: list[Values] = []

    @abstractmethod
    def handle(self, message: Any) -> None: ...

    def write(self, rows: Rows) -> None:
        rows.insert(self.table, self.new)


def event_table(name: str, *parts: Column[Any] | Index) -> Table:
    return table(
        name,
        Column("entry", Integer, primary_key=True),
        # A jump in time has several parts where entries were put inside it. Any other entry has only part 0.
        Column("part", Integer, primary_key=True),
        Column("who", Text, primary_key=True),
        Column("ordinal", Integer, primary_key=True),
        # The first number of the place. It is what indexes hold, since a whole place can be too long for one.
        Column("anchor", Integer, nullable=False),
        Column("place", Text, nullable=False),
        *parts,
    )


class EventProjection(Projection):
    """Rows in an `event_table` for some kinds of event, as corrected.

    A row stays when its entry is undone, since the entry can come back. It counts only while its entry stands.
    """

    # Whose events it handles. A correction of anyone else's then costs it no DELETE.
    of_characters: ClassVar[bool] = True
    of_the_table: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        cls.handles = (*cls.handles, RevisionMessage)

    def __init__(self) -> None:
        # By entry and part, then by character, which is what a revision replaces.
        self._rows: dict[tuple[int, int], dict[str, list[Values]]] = {}
        # Stored rows to delete: entry, part and character, or None for everyone.
        self._stale: set[tuple[int, int, str | None]] = set()

    @abstractmethod
    def rows_of(self, event: Any, load_entry: Callable[[], Entry]) -> Iterable[Values]:
        """The values of the table's own columns."""

    def handle(self, message: EventMessage | RevisionMessage) -> None:
        if isinstance(message, RevisionMessage):
            self._drop(*message)
            return
        event: Event = message.event
        kept = self._rows.setdefault((message.entry, message.part), {}).setdefault(event.who, [])
        where = {"entry": message.entry, "part": message.part, "who": event.who, "anchor": message.place[0]}
        for values in self.rows_of(event, message.load_entry):
            kept.append({**where, "place": place_key(message.place), "ordinal": len(kept), **values})

    def _drop(self, revision: Revision, stored: bool) -> None:
        key = revision.entry, revision.part
        # A revision of a later part has all its events.
        if revision.part:
            self._rows.pop(key, None)
            if stored:
                self._stale.add((*key, None))
            return
        for who in revision.events:
            if self.of_the_table if who == TABLE else self.of_characters:
                self._rows.get(key, {}).pop(who, None)
                if stored:
                    self._stale.add((*key, who))

    def write(self, rows: Rows) -> None:
        if stale := self._stale:
            columns = self.table.c
            key = columns.entry.cast(Text) + " " + columns.part.cast(Text)
            whole = among(key, [f"{entry} {part}" for entry, part, who in stale if who is None])
            own = among(key + " " + columns.who, [f"{e} {part} {who}" for e, part, who in stale if who is not None])
            # The first condition lets the primary key find the rows.
            rows.delete(self.table, among(columns.entry, {entry for entry, _, _ in stale}), whole | own)
        rows.insert(self.table, [row for groups in self._rows.values() for kept in groups.values() for row in kept])
