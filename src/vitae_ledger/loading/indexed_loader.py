"""Looking up facts in the projections, at a cost that does not depend on how old they are."""

from bisect import bisect_left
from collections.abc import Callable, Collection
from typing import Concatenate, ParamSpec, TypeVar

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import MILESTONE, Entry, Place, milestone_before
from vitae_ledger.ledger.rules.state import arrival_order
from vitae_ledger.ledger.timeline.amendments import by_place
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.ledger.timeline.story import Story
from vitae_ledger.loading.facts import LazyDict
from vitae_ledger.loading.stream_loader import Departure, StreamLoader
from vitae_ledger.projections import health_track
from vitae_ledger.projections.indexes import amendments, calendar, disclosures, texts
from vitae_ledger.projections.indexes.position import PositionTrackingRows
from vitae_ledger.projections.indexes.texts import TextChange
from vitae_ledger.projections.tables import Rows
from vitae_ledger.storage.open_chronicle import OpenChronicle

P = ParamSpec("P")
T = TypeVar("T")
_EVERY_ENTRY = 2**31 - 1
# One character's changes of text in story order, by slot and, for a condition, by its text too.
_TextChanges = dict[tuple[str, str], list[TextChange]]


class IndexedLoader(StreamLoader):
    """A loader that makes its look-ups in the projections, and runs the reader's other queries on them too."""

    def __init__(self, chronicle: OpenChronicle) -> None:
        super().__init__(chronicle.timeline)
        self.title, self._chronicle = chronicle.title, chronicle
        # The head at which the projections were last found up to date.
        self._caught_up_at = 0
        self._disclosures: tuple[int, list[Entry]] = _EVERY_ENTRY, []
        self.texts = LazyDict(self._texts)

    def query(self, question: Callable[Concatenate[Rows, P], T], *values: P.args, **named: P.kwargs) -> T:
        """Bring the projections up to date, and call `question` on their rows.

        `question` must not read entries, since a lock may be held.
        """
        with self._chronicle.projector.reading(again=self._caught_up_at == self.timeline.head) as connection:
            self._caught_up_at = self.timeline.head
            return question(PositionTrackingRows(connection, self._chronicle.id), *values, **named)

    def write_cache(self, write: Callable[[Rows], None]) -> bool:
        """Run `write` on the cache tables. Return False if they cannot be written at present."""
        return self._chronicle.projector.write_cache(write)

    def sessions(self, first: int | None, last: int | None = None) -> tuple[int, Place, Place | None]:
        """Return the number of game session `first`, the place where it starts, and the place where `last` ends.

        `first` defaults to the newest session, and `last` to `first`. Session 0 is all that came before session 1. The
        end is None if the session is still under way.
        """
        newest = self.timeline.present().clock.session
        first = newest if first is None else first
        last = first if last is None else last
        if first > last:
            raise BadInput(f"The range {first}-{last} runs backwards.", "backward_range")
        wanted = [session for session in (first, last, last + 1) if 0 < session <= newest]
        starts: dict[int, Place] = {0: (1,), **self.query(calendar.openings, wanted)}
        for session in (session for session in (first, last) if session not in starts):
            opened = f"The newest is {newest}." if newest else "`session` opens the first."
            raise Refusal(f"There is no game session {session}.", "no_such_session", opened)
        return first, starts[first], starts.get(last + 1)

    def story_around(self, numbers: Collection[int], head: int) -> Story:
        """Return the story around these entries, reading only the corrections that bear on them."""
        if head == self.timeline.head and min(numbers) > head - MILESTONE:
            return super().story_around(numbers, head)
        # The index files a milestone's checkpoint under the entries before that milestone.
        among = self.query(amendments.entries, {*numbers, *(max(1, milestone_before(number)) for number in numbers)})
        return Story(self.timeline, min(numbers), milestone_before(max(numbers)) + MILESTONE, head, among)

    def disclosures(self, first: int) -> list[Entry]:
        if first < min(self._disclosures[0], self.timeline.head):
            numbers = {span[0] for span in self.query(disclosures.overlapping, first, _EVERY_ENTRY)}
            self._disclosures = first, list(self.timeline.stream.numbered(numbers).values())
        return self._disclosures[1]

    def departures(self, ids: Collection[str]) -> dict[str, Departure]:
        retired = self.query(health_track.characters, ids)
        added = self.timeline.stream.numbered(arrival_order(who)[0] for who in retired)
        found = {who: Departure(one, added[arrival_order(who)[0]]) for who, one in retired.items()}
        if erased := set(ids) - retired.keys():
            # The correction that erased a character has also revised the entry that added the character.
            newest = max(
                self.query(amendments.entries, {arrival_order(who)[0] for who in erased}), default=self.timeline.head
            )
            found |= self._departures_by(erased, min(newest, self.timeline.head))
        return found

    def _texts(self, ids: set[str]) -> dict[str, _TextChanges]:
        found: dict[str, _TextChanges] = {who: {} for who in ids}
        for change in (one for one in self.query(texts.changes, ids) if one.who in ids):
            key = ("condition", change.value) if change.slot in ("condition", "cleared") else (change.slot, "")
            found[change.who].setdefault(key, []).append(change)
        return found

    def every_giver(self, who: str, condition: str) -> list[int]:
        return [one.entry for one in self.texts[who].get(("condition", condition), ()) if one.slot == "condition"]

    def givers(self, who: str, slot: str, text: str, point: Point) -> list[int]:
        changes, givers = self.texts[who].get((slot, text if slot == "condition" else ""), []), []
        for index in reversed(range(bisect_left(changes, point.place, key=by_place))):
            if self._stood(change := changes[index], point.head):
                if (change.slot, change.value) != (slot, text):
                    break
                givers.append(change.entry)
        return givers

    def _stood(self, change: TextChange, head: int) -> bool:
        """Whether the entry that made a change stood at `head`. It may have been undone or redone since."""
        if head == self.timeline.head or change.entry > head:
            return change.stands and change.entry <= head
        return self.story_around([change.entry], head).amendments.status(change.entry) == "stands"
