"""Work that all the players share while nothing is recorded, so that fifty of them cost little more than one.

Each piece, such as one entry in words, is worked out once for the table, with a note of every name of which that work
asked "is this the viewer?". Any other seat would have got the same answers, and so gets the same piece.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar, cast

from vitae_ledger.answers import AnyView, LogEntry
from vitae_ledger.ledger.corrections.amendments import CorrectedEntry
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character, State
from vitae_ledger.open_chronicle import OpenChronicle
from vitae_ledger.reading.effects import effects_of
from vitae_ledger.reading.journal import Journal, JournalRow
from vitae_ledger.reading.kept_sources import KeptSources
from vitae_ledger.reading.players_sight import PlayersSight
from vitae_ledger.reading.sight import Access, Effect
from vitae_ledger.reading.sources import Point
from vitae_ledger.reading.telling import Teller
from vitae_ledger.visibility.viewer import Viewer

T = TypeVar("T")


class _NotingTable(Viewer, frozen=True):
    asked: set[str] = set()

    def is_called(self, name: str) -> bool:
        self.asked.add(fold(name))
        return False

    @property
    def seat(self) -> str:
        """Work that reads this can differ for every seat."""
        self.asked.update(fold(person.name) for person in self.group.seats)
        return ""


class SharedWork:
    """It holds for one seal only."""

    def __init__(self, chronicle: OpenChronicle) -> None:
        self.sources = KeptSources(chronicle)
        self.head, self.seal = chronicle.history.head, chronicle.history.stream.seal
        self._kept: dict[Hashable, Any] = {}
        self._pieces: dict[Hashable, tuple[Any, set[str]]] = {}

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._kept:
            self._kept[key] = work()
        return cast(T, self._kept[key])

    def piece(self, key: Hashable, sight: "SharingSight", work: Callable[[PlayersSight], T]) -> T:
        """Each piece gets a new sight, since one that remembers an answer would not ask its question again."""
        if key not in self._pieces:
            table = _NotingTable("table", sight.viewer.group)
            self._pieces[key] = work(PlayersSight(self.sources, table)), table.asked - {""}
        piece, asked = self._pieces[key]
        return work(sight.alone) if sight.folded_seat in asked else cast(T, piece)


class SharingSight(PlayersSight):
    """It gives what a `PlayersSight` does, of the present only."""

    def __init__(self, shared: SharedWork, viewer: Viewer) -> None:
        super().__init__(shared.sources, viewer)
        self.shared, self.folded_seat = shared, fold(viewer.seat)
        self.alone = PlayersSight(shared.sources, viewer)

    def views(self, characters: Iterable[Character], state: State, point: Point) -> list[AnyView]:
        def view(character: Character) -> AnyView:
            return self.shared.piece(("view", character.id), self, lambda sight: sight.view(character, state, point))

        # All at once first, so that the pieces need no query of their own.
        self.shared.once("texts", lambda: self._texts.prepare(state.characters.values(), point))
        return list(map(view, self.shown(characters)))

    def rules(self) -> Rules:
        return self.shared.piece("rules", self, PlayersSight.rules)

    def seen(self, numbers: Collection[int], *access: Access) -> Collection[int]:
        def access_to(number: int) -> Access:
            return self.shared.piece(("access", number), self, lambda sight: sight.access(self.sources.entry(number)))

        self.shared.once(("seen", *numbers), lambda: self.alone.seen(numbers))
        return {number for number in numbers if access_to(number) in access}


class SharingJournal(Journal):
    def __init__(self, sight: SharingSight) -> None:
        super().__init__(sight)
        self._sharing = sight

    def _told(self, rows: list[JournalRow]) -> Iterator[tuple[Entry, LogEntry]]:
        if not rows:
            return
        sight, numbers = self._sharing, tuple(row.number for row in rows)
        page = sight.shared.once(("page", numbers), lambda: _Page(sight.alone, numbers))
        for row in rows:
            if told := sight.shared.piece(("entry", row.number), sight, partial(page.tell, row)):
                yield page.entries[row.number].entry, told


class _Page:
    """All that it takes to tell these entries, fetched together."""

    def __init__(self, first_reader: PlayersSight, numbers: Collection[int]) -> None:
        sources = first_reader.sources
        sources.load_entries(numbers)
        self._amendments = sources.amendments(min(numbers) - 1, max(numbers))
        self.entries = {number: self._amendments.corrected(sources.entry(number)) for number in numbers}
        Teller(first_reader).prepare(self.entries.values(), self._amendments)
        self._effects: dict[int, list[Effect]] = {}
        self._find_effects(first_reader, list(filter(first_reader.needs_effects, self.entries.values())))

    def _find_effects(self, sight: PlayersSight, entries: list[CorrectedEntry]) -> None:
        self._effects |= {corrected.entry.number: [] for corrected in entries} | effects_of(sight.sources, entries)

    def tell(self, row: JournalRow, sight: PlayersSight) -> LogEntry | None:
        corrected, teller = self.entries[row.number], Teller(sight)
        teller.prepare([corrected], self._amendments)
        needed = sight.needs_effects(corrected)
        if needed and row.number not in self._effects:
            self._find_effects(sight, [corrected])
        effects = self._effects[row.number] if needed else []
        return row.told(teller, corrected, effects, self._amendments)
