"""Looking things up with the projections, at the same cost however old they are."""

import datetime
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

from vitae_ledger.ledger.corrections.amendments import Amendments
from vitae_ledger.ledger.corrections.as_corrected import AsCorrected
from vitae_ledger.ledger.corrections.cache import StoryCache
from vitae_ledger.ledger.corrections.calendar import night_of
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import MILESTONE, Entry, Place, milestone_before
from vitae_ledger.ledger.format.places import just_after
from vitae_ledger.ledger.rules.events import ConditionCleared, ConditionGained
from vitae_ledger.ledger.rules.state import State, arrival_order
from vitae_ledger.loading.source import Source
from vitae_ledger.open_chronicle import OpenChronicle
from vitae_ledger.projections.queries import Queries, TextChange
from vitae_ledger.projections.rows import Rows
from vitae_ledger.visibility.facts import Departure, Point

At = int | datetime.date | None
_EVERY_ENTRY = 2**31 - 1


class ProjectedSource(Source):
    """It remembers what it has found of departures, disclosures and givers, which few entries change."""

    def __init__(self, chronicle: OpenChronicle) -> None:
        super().__init__(chronicle.history)
        self.title, self._chronicle = chronicle.title, chronicle
        self._as_of = self.history.head, self.history.stream.seal
        self._asked = False
        self._departures: dict[str, Departure] = {}
        self._disclosures: tuple[int, list[Entry]] = _EVERY_ENTRY, []
        self._texts: dict[str, list[TextChange]] = {}

    def move_to_the_head(self) -> bool:
        """False if entries have come since that could outdate what it remembers."""
        stream, (head, seal) = self.history.stream, self._as_of
        if not (0 < stream.head - head <= MILESTONE and stream.holds(head, seal)):
            return False
        for entry in stream.entries(head, stream.head):
            of_texts = any(isinstance(event, ConditionGained | ConditionCleared) for event in entry.events)
            if of_texts or may_change_who_sees_what(entry):
                return False
        self._as_of, self._asked = (stream.head, stream.seal), False
        return True

    @contextmanager
    def queries(self) -> Iterator[Queries]:
        with self._chronicle.projector.reading(again=self._asked) as connection:
            self._asked = True
            yield Queries(connection, self._chronicle.id)

    def write_cache(self, write: Callable[[Rows], None]) -> bool:
        return self._chronicle.projector.write_cache(write)

    def state(self, at: At, as_seen: bool, *, with_retired: bool = False) -> tuple[State, Point]:
        history = self.history
        if at is None:
            with self.queries() as queries:
                return queries.present(with_retired=with_retired), Point.now(history.head)
        if type(at) is datetime.date:
            night = night_of(history, at, as_seen=as_seen, with_retired=with_retired)
            return night.state, Point(night.place, night.head, night.partial)
        if type(at) is not int:
            raise BadInput("A point in the chronicle is an entry's number, or a date with no time.", "bad_value")
        entry = history.entry(at)
        point = Point.now(at) if as_seen else Point(just_after(entry.place), history.head)
        # Snapshots leave out the retired, so finding them takes a walk from the start.
        first = 1 if with_retired else min(point.place[0], point.head)
        return self.story(first, point.place[0], point.head).state_before(point.place), point

    def sessions(self, first: int | None, last: int | None = None) -> tuple[int, Place, Place | None]:
        """The first's number, and where they start and end. 0 is what came before the first, and None the newest."""
        with self.queries() as queries:
            starts: list[Place] = [(1,), *queries.sessions()]
        first = len(starts) - 1 if first is None else first
        last = first if last is None else last
        if first > last:
            raise BadInput(f"The range {first}-{last} runs backwards.", "backward_range")
        for session in (session for session in (first, last) if not 0 <= session < len(starts)):
            opened = f"The newest is {len(starts) - 1}." if starts[1:] else "`session` opens the first."
            raise Refusal(f"There is no game session {session}.", "no_such_session", opened)
        return first, starts[first], starts[last + 1] if starts[last + 1 :] else None

    def story(self, first: int, last: int | None, head: int) -> AsCorrected:
        """It reads only the corrections that bear on it."""
        if last is None:
            return AsCorrected(self.history, first, last, head)
        with self.queries() as queries:
            # The checkpoint at its first milestone is filed with the entries before that.
            among = queries.amending(max(0, milestone_before(first) - 1), last)
        return AsCorrected(self.history, first, last, head, among)

    def story_around(self, numbers: Collection[int], head: int) -> StoryCache:
        with self.queries() as queries:
            among = queries.amending_any({*numbers, *(max(1, milestone_before(number)) for number in numbers)})
        return StoryCache(self.history, min(numbers), max(numbers), head, among)

    def amendments(self, numbers: Collection[int], head: int | None = None) -> Amendments:
        """All that had been said of these entries by `head`, or by now."""
        with self.queries() as queries:
            among = queries.amending_any(numbers)
        return Amendments(self.history.stream, min(numbers) - 1, max(numbers), head or self.history.head, among)

    def disclosures(self, first: int) -> list[Entry]:
        if first < min(self._disclosures[0], self.history.head):
            with self.queries() as queries:
                numbers = {span[0] for span in queries.disclosures(first, _EVERY_ENTRY)}
            self._disclosures = first, list(self.history.stream.numbered(numbers).values())
        return self._disclosures[1]

    def departures(self, ids: Collection[str]) -> dict[str, Departure]:
        if missing := set(ids) - self._departures.keys():
            with self.queries() as queries:
                retired = queries.characters(missing)
            added = self.history.stream.numbered(arrival_order(who)[0] for who in retired)
            self._departures |= {who: Departure(c, added[arrival_order(who)[0]]) for who, c in retired.items()}
            if erased := missing - retired.keys():
                # Whatever erased them has revised the entry that added them.
                arrivals = {arrival_order(who)[0] for who in erased}
                with self.queries() as queries:
                    newest = max(queries.amending_any(arrivals), default=self.history.head)
                self._departures |= self._departures_by(erased, min(newest, self.history.head))
        return {who: self._departures[who] for who in ids if who in self._departures}

    def prepare_givers(self, ids: Iterable[str]) -> None:
        if missing := set(ids) - self._texts.keys():
            with self.queries() as queries:
                changes = queries.texts(missing)
            self._texts |= {who: [] for who in missing}
            for change in (change for change in changes if change.who in missing):
                self._texts[change.who].append(change)

    def givers(self, who: str, slot: str, text: str, point: Point) -> list[int]:
        self.prepare_givers([who])
        givers = []
        for change in reversed(self._texts[who]):
            gives = (change.slot, change.value) == (slot, text)
            ends = (change.slot, change.value) == ("cleared", text) if slot == "condition" else change.slot == slot
            if (gives or ends) and change.place < point.place and self._stood(change, point.head):
                if not gives:
                    break
                givers.append(change.entry)
        return givers

    def _stood(self, change: TextChange, head: int) -> bool:
        """What the table saw at the time may have been undone since, or brought back."""
        if head == self.history.head or change.entry > head:
            return change.stands and change.entry <= head
        return self.amendments([change.entry], head).status(change.entry) == "stands"


def may_change_who_sees_what(entry: Entry) -> bool:
    action = entry.action
    corrects = entry.correction and not entry.is_only_held
    return bool(corrects or entry.added.spans or action.reads_the_roster or action.outside_the_story)
