"""The chronicle as corrected: the entries that hold their places, in story order. It decides nothing."""

from collections.abc import Collection, Iterable, Iterator

from vitae_ledger.ledger.corrections.amendments import HOLDING, Amendments, CorrectedEntry, by_place
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.format.entries import MILESTONE, SHARED, Entry, milestone_before
from vitae_ledger.ledger.format.places import Place
from vitae_ledger.ledger.rules.events import evolve
from vitae_ledger.ledger.rules.state import State

_NO_END = 2**62


class AsCorrected:
    """The story from the milestone before entry `first` to entry `last`, as corrected up to `head`."""

    def __init__(
        self,
        history: AsSeen,
        first: int,
        last: int | None = None,
        head: int | None = None,
        among: Iterable[int] | None = None,
    ) -> None:
        """`among` is as for `Amendments`."""
        self.history = history
        self.head = history.head if head is None else head
        self.start = milestone_before(first)
        self.last = self.head if last is None else min(last, self.head)
        self.amendments = Amendments(history.stream, self.start, last or _NO_END, self.head, among)

    def state_at(self, milestone: int) -> State:
        state = self.history.seen_at(milestone)
        self.amendments.checkpoint(milestone).apply(state)
        return state

    def stretch(
        self, milestone: int, subjects: Collection[str] | None = None, *, with_reviews: bool = True
    ) -> list[CorrectedEntry]:
        """From one milestone to the next. With `subjects`, other characters' own entries may be left out."""
        amendments = self.amendments
        stop = min(milestone + MILESTONE, self.last)
        amending = amendments.acting.get(milestone, [])
        if with_reviews:
            amending = amending + amendments.reviewing.get(milestone, [])
        entries = self._ordinary(milestone, stop, subjects)
        entries += (entry for entry in amending if entry.place[0] <= stop)
        placed = [corrected for corrected in map(amendments.first_part, entries) if corrected.status in HOLDING]
        if milestone in amendments.cuts:
            placed += [part for first in placed for part in amendments.later_parts(first.entry)]
        return sorted(placed, key=by_place) if amending else placed

    def _ordinary(self, after: int, upto: int, subjects: Collection[str] | None) -> list[Entry]:
        stream = self.history.stream
        unread = self.amendments.unread.get(after, set())
        if 2 * len(unread) > upto - after:
            entries: Iterable[Entry] = stream.numbered(set(range(after + 1, upto + 1)) - unread).values()
        elif subjects is None:
            entries = stream.entries(after, upto)
        else:
            entries = stream.on_topics([SHARED, *subjects], after, upto)
        return [entry for entry in entries if entry.number not in unread and not entry.put_at]

    def walk(self, state: State, before: Place | None = None, since: Place = ()) -> Iterator[CorrectedEntry]:
        """Yields each entry or part once it has been applied to `state`, which starts as the story did at `since`."""
        for milestone in range(self.start, self.last, MILESTONE):
            for corrected in self.stretch(milestone):
                if before is not None and corrected.place >= before:
                    return
                if corrected.place >= since:
                    evolve(state, corrected.happened)
                    yield corrected

    def state_before(self, point: Place) -> State:
        state = self.state_at(self.start)
        for _ in self.walk(state, point):
            pass
        return state


def state_before(history: AsSeen, point: Place, head: int | None = None, *, with_retired: bool = False) -> State:
    """Snapshots leave out the retired, so finding them takes a walk from the start."""
    first = 1 if with_retired else min(point[0], head or history.head)
    return AsCorrected(history, first, point[0], head).state_before(point)
