"""The base classes of the projections, and the messages that runner.py sends to them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple

from sqlalchemy import Column, Index, Integer, Table, Text

from vitae_ledger.ledger.format.entries import Entry, Place, Revision
from vitae_ledger.ledger.rules.events import TABLE, Event
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.projections.tables import Rows, Values, among, place_key, table


class EventMessage(NamedTuple):
    """One event, as recorded or as a correction revised it, with its entry's number, its part and its place."""

    event: Any
    entry: int
    part: int
    place: Place
    # Returns the event's entry. For a revised event, that takes a query.
    load_entry: Callable[[], Entry]


class RevisionMessage(NamedTuple):
    """A correction's revision of one entry. It is sent before the messages for the revision's events."""

    revision: Revision
    # Whether the revised entry is from before this batch, so that its rows are in the tables already.
    stored: bool


class AmendmentMessage(NamedTuple):
    """An entry that is a correction, a review or a request, or that lets a request lapse, with its revisions."""

    entry: Entry
    revisions: list[Revision]


class CharacterMessage(NamedTuple):
    """A character's net change over the whole batch, sent after all the batch's entries."""

    who: str
    before: Character | None  # None if the character was not in play.
    after: Character | None  # None if a correction erased them.


class Projection(ABC):
    """The writer of one table. An instance collects one batch's rows in `handle`, and saves them in `write`.

    The queries of the table are plain functions in the subclass's module.
    """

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
    """Declare the table of an `EventProjection`: columns that say where each event is, and then `parts`."""
    return table(
        name,
        Column("entry", Integer, primary_key=True),
        # A jump in time has several parts where entries were put inside it. Any other entry has only part 0.
        Column("part", Integer, primary_key=True),
        Column("who", Text, primary_key=True),
        Column("ordinal", Integer, primary_key=True),
        # The first number of the place. Indexes use it, since a whole place can be too long for an index.
        Column("anchor", Integer, nullable=False),
        Column("place", Text, nullable=False),
        *parts,
    )


class EventProjection(Projection):
    """A projection with rows in an `event_table` for some kinds of event, as corrected.

    A row stays when its entry is undone, since the entry can come back. Queries filter by `journal.standing`.
    """

    # Whether `handles` has events of characters, and of the table. A revision of an unhandled sort costs no DELETE.
    of_characters: ClassVar[bool] = True
    of_the_table: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        cls.handles = (*cls.handles, RevisionMessage)

    def __init__(self) -> None:
        # New rows by entry and part, then by character, since a revision replaces one character's events at a time.
        self._rows: dict[tuple[int, int], dict[str, list[Values]]] = {}
        # Stored rows to delete: entry, part and character, or None for everyone.
        self._stale: set[tuple[int, int, str | None]] = set()

    @abstractmethod
    def rows_of(self, event: Any, load_entry: Callable[[], Entry]) -> Iterable[Values]:
        """Yield the rows for one event, with values for only the columns that the subclass added to its table."""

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
        """Drop the rows that a revision replaces: from this batch at once, and from the table in `write`."""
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
