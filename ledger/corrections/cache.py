"""The corrected story, kept from one correction to the next, so that a long run of them reads each entry once."""

from bisect import bisect_left
from collections.abc import Iterable

from msgspec import Struct

from vitae_ledger.ledger.corrections.amendments import HOLDING, CorrectedEntry, by_place, part_of
from vitae_ledger.ledger.corrections.as_corrected import AsCorrected
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.format.entries import AMENDING, MILESTONE, Checkpoint, Entry, Revision, milestone_before
from vitae_ledger.ledger.format.places import Place
from vitae_ledger.ledger.rules.events import Event, evolve
from vitae_ledger.ledger.rules.reviews import Review, Undo
from vitae_ledger.ledger.rules.state import State

_ENTRIES_BETWEEN_STATES = 16
_MOST_STRETCHES = 8


class Stretch:
    """The entries that act between two milestones, in story order, with the state at every few of them."""

    def __init__(self, opening: State, checkpoint: Checkpoint, placed: list[CorrectedEntry]) -> None:
        self.checkpoint = checkpoint
        self._states = [opening]
        self._placed = placed

    def at(self, place: Place) -> CorrectedEntry | None:
        index = self._index(place)
        return next((one for one in self._placed[index : index + 1] if one.place == place), None)

    def since(self, place: Place) -> list[CorrectedEntry]:
        return self._placed[self._index(place) :]

    def state_before(self, place: Place) -> State:
        stop = self._index(place)
        nearest = min(stop // _ENTRIES_BETWEEN_STATES, len(self._states) - 1)
        state = self._states[nearest].copy()
        for index in range(nearest * _ENTRIES_BETWEEN_STATES, stop):
            evolve(state, self._placed[index].happened)
            if index + 1 == len(self._states) * _ENTRIES_BETWEEN_STATES:
                self._states.append(state.copy())
        return state

    def update(self, corrected: CorrectedEntry) -> None:
        index, former = self._index(corrected.place), self.at(corrected.place)
        if corrected.status in HOLDING:
            self._placed[index : index + (former is not None)] = [corrected]
        elif former and former.entry.number == corrected.entry.number:
            del self._placed[index]
        del self._states[index // _ENTRIES_BETWEEN_STATES + 1 :]

    def _index(self, place: Place) -> int:
        return bisect_left(self._placed, place, key=by_place)


class Beat(Struct, frozen=True):
    """A held entry, as it now comes out. If the rules refuse it, it has no events."""

    entry: Entry
    events: tuple[Event, ...]
    refusal: str
    before: State
    after: State


class Played(Struct):
    """A scene in the past, so far."""

    opening: State
    beats: list[Beat] = []

    @property
    def state(self) -> State:
        return self.beats[-1].after if self.beats else self.opening

    def add(self, entry: Entry, events: tuple[Event, ...], refusal: str = "") -> None:
        self.beats.append(Beat(entry, events, refusal, self.state, evolve(self.state.copy(), events)))


class StoryCache(AsCorrected):
    """It keeps the stretches that it has opened. The one that `cached` gives moves on with the chronicle."""

    def __init__(
        self,
        history: AsSeen,
        first: int,
        last: int | None = None,
        head: int | None = None,
        among: Iterable[int] | None = None,
    ) -> None:
        super().__init__(history, first, last, head, among)
        self._stretches: dict[int, Stretch] = {}
        self.played: dict[str, Played] = {}
        # No later entry both stands and is something other than an undo.
        self.newest_standing = self.head

    def opened(self, milestone: int) -> Stretch:
        checkpoint = self.amendments.checkpoint(milestone)
        stretch = self._stretches.pop(milestone, None)
        if stretch is None or stretch.checkpoint is not checkpoint:
            stretch = Stretch(self.state_at(milestone), checkpoint, self.stretch(milestone, with_reviews=False))
        self._stretches[milestone] = stretch
        if len(self._stretches) > _MOST_STRETCHES:
            del self._stretches[next(iter(self._stretches))]
        return stretch

    def is_empty(self, milestone: int) -> bool:
        """Whether nothing acts from this milestone to the next, as after a long run of undos."""
        unread, acting = self.amendments.unread.get(milestone, ()), self.amendments.acting.get(milestone)
        return len(unread) == min(MILESTONE, self.head - milestone) and not acting

    def versions(self, entry: Entry) -> list[Entry]:
        """The first entry in this one's place, and all its replacements, oldest first."""
        replacements = self.amendments.replacements.get(entry.place)
        return [self.entry(replacements[0].replaces), *replacements] if replacements else [entry]

    def entry(self, number: int) -> Entry:
        return self.amendments.entries.get(number) or self.history.entry(number)

    def catch_up(self) -> None:
        after, head = self.head, self.history.head
        if after == head:
            return
        self.head = self.last = head
        amending = {entry.number: entry for entry in self.history.stream.on_topics([AMENDING], after, head)}
        if len(amending) < head - after:
            self.newest_standing = head
            self._stretches = {start: kept for start, kept in self._stretches.items() if start + MILESTONE <= after}
        for number, entry in amending.items():
            revisions = self.amendments.take_in(entry)
            self._play_on(entry)
            if not isinstance(entry.action, Undo):
                self.newest_standing = max(self.newest_standing, number)
                self._update(Revision(number, entry.place, "stands"))
            for revision in revisions:
                if revision.status in ("stands", "held"):
                    self.newest_standing = max(self.newest_standing, revision.entry)
                self._update(revision)

    def _play_on(self, entry: Entry) -> None:
        scene = self.played.get(entry.held_in) if entry.is_only_held else None
        if scene and not (scene.beats and entry.place < scene.beats[-1].entry.place):
            scene.add(entry, entry.events)
        elif entry.is_only_held:
            self.played.pop(entry.held_in, None)
        elif entry.correction:
            self.played.clear()

    def _update(self, revision: Revision) -> None:
        milestone = milestone_before(revision.place[0])
        if (stretch := self._stretches.get(milestone)) is None:
            return
        former = stretch.at(revision.place)
        entry = self.amendments.entries.get(revision.entry)
        if former and former.entry.number == revision.entry:
            entry = former.entry
        if entry is None and revision.status in HOLDING:
            # Reading the stretch again takes one query, however many of its entries come back.
            del self._stretches[milestone]
        elif entry and not isinstance(entry.action, Review):
            stretch.update(part_of(entry, revision) if revision.part else self.amendments.first_part(entry))


def cached(history: AsSeen, first: int) -> StoryCache:
    """The story from entry `first` or earlier, up to date."""
    # One that is interrupted while it catches up must not be found again.
    kept, history.cached = history.cached, None
    if kept and kept.start < first:
        kept.catch_up()
    else:
        kept = StoryCache(history, first)
    history.cached = kept
    return kept
