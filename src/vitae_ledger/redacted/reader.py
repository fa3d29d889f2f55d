"""`Reader`, which loads, redacts and words characters and entries for one viewer."""

import datetime
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from vitae_ledger.answers import AnyView, LogEntry, SceneView
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.places import in_jump, just_after
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.reviews import Undo
from vitae_ledger.ledger.rules.scenes import find_title
from vitae_ledger.ledger.rules.state import SHEET_TEXTS, Character, State
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.loading.facts import Facts
from vitae_ledger.loading.indexed_loader import IndexedLoader
from vitae_ledger.visibility import characters
from vitae_ledger.visibility.entries import redact, redact_alone
from vitae_ledger.visibility.entry_clearance import EntryClearance, ShownAs, as_the_table
from vitae_ledger.visibility.viewer import Viewer
from vitae_ledger.wording.entries import CORRECTED, OUT_OF_SIGHT, headline_of, log_entry

T = TypeVar("T")
# By key: the head at which an answer is valid (0 if it lasts until it is outdated), and the answer.
AnswerCache = dict[Hashable, tuple[int, Any]]
_texts_of = attrgetter(*SHEET_TEXTS)


class IndexRow(NamedTuple):
    """An entry's number, with the date and game session that the index has for it."""

    number: int
    date: datetime.date
    session: int


class SceneState(NamedTuple):
    """A side scene's view, with the unredacted state and the point that the scene has reached."""

    state: State
    point: Point
    scene: SceneView


class Reader:
    """One viewer's clearance together with the unredacted facts. Queries reach it only through a `View`.

    Readers that are given the same `facts` and `answers` share their work. Without `answers`, no answer is cached.
    `is_restricted` is true for a player and for the table.
    """

    def __init__(self, loader: IndexedLoader, facts: Facts, viewer: Viewer, answers: AnswerCache | None = None) -> None:
        self.loader, self.timeline, self.facts, self.viewer = loader, loader.timeline, facts, viewer
        self.present, self.now, self._answers = facts.present, Point.now(facts.head), answers
        self.is_restricted, self.seat = not viewer.sees_everything, fold(viewer.seat)
        self._reset_clearances()

    def _reset_clearances(self) -> None:
        self.clearance = self.table = EntryClearance(self.facts, self.viewer)
        if self.viewer.role != "table":
            # Each viewer is told which entries are hidden from the table.
            self.table = EntryClearance(self.facts, Viewer("table", self.viewer.group))

    def forget(self) -> None:
        """Drop the loaded facts, unless they are shared, so that memory does not grow during a long read."""
        if self._answers is None:
            self.facts.forget()
            self._reset_clearances()

    def for_viewer(self, viewer: Viewer) -> "Reader":
        """Return a reader for another viewer, with the same caches."""
        return Reader(self.loader, self.facts, viewer, self._answers)

    def cached(self, key: Hashable, work: Callable[[], T], *, lasting: bool = False) -> T:
        """Return `work()`, cached under `key` for all viewers until the next entry, or if `lasting` until outdated."""
        if self._answers is None:
            return work()
        head = 0 if lasting else self.now.head
        kept = self._answers.get(key)
        if kept is None or kept[0] != head:
            kept = self._answers[key] = head, work()
        answer: T = kept[1]
        return answer

    def _cached_by_audience(self, key: Hashable, work: Callable[[EntryClearance], T], *, lasting: bool = False) -> T:
        """Return `work(clearance)`, cached once for all the viewers who see the same.

        The table's answer is computed first. A player shares that answer unless `Viewer.is_called` was asked about
        the player's name meanwhile.
        """
        if self._answers is None:
            return work(self.clearance)
        if self.is_restricted:
            answer, players = self.cached(("table", key), lambda: as_the_table(self.facts, work), lasting=lasting)
            if self.seat not in players:
                return answer
        return self.cached((self.is_restricted and self.seat, key), lambda: work(self.clearance), lasting=lasting)

    def cached_long_read(self, key: Hashable, work: Callable[["Reader"], T], *, lasting: bool) -> T:
        """Return `work(reader)`, cached once for all the viewers who see the same, as long as `cached` would keep it.

        `work` is given a reader of its own, so that only its result stays in memory.
        """

        def read(clearance: EntryClearance) -> T:
            # No shared answers are passed on, since a cache hit would not record which players the result depends on.
            return work(Reader(self.loader, Facts(self.loader), clearance.viewer))

        return self._cached_by_audience(key, read, lasting=lasting)

    # Characters and scenes

    def views(self, found: Iterable[Character], state: State, point: Point) -> list[AnyView]:
        """Return the redacted views of those of the characters `found` whom the viewer may see, in order of arrival."""
        shown = characters.shown(self.clearance, found)
        if self.is_restricted:
            self._prefetch_texts([one.id for one in shown if one.conditions or any(_texts_of(one.traits))])
        if point != self.now:
            return [characters.view(self.clearance, one, state, point) for one in shown]

        def view(one: Character) -> AnyView:
            return self._cached_by_audience(one.id, lambda clearance: characters.view(clearance, one, state, point))

        return list(map(view, shown))

    def _prefetch_texts(self, ids: list[str]) -> None:
        """Load the entries that gave these characters their conditions and typed traits, in two queries in all."""
        if new := [who for who in ids if who not in self.loader.texts]:
            self.loader.texts.fetch(new)
            newest = (changes[-1] for who in new for changes in self.loader.texts[who].values())
            self.facts.prefetch(self.facts.numbered([change.entry for change in newest if change.slot != "cleared"]))

    def names(self, found: Iterable[Character]) -> dict[str, str]:
        """Return the visible characters' names by id. A Storyteller is given the names as they are in `found`."""
        shown = characters.shown(self.clearance, found)
        return {one.id: characters.name(self.clearance, one.id) if self.is_restricted else one.name for one in shown}

    def scenes(self, state: State) -> dict[str, SceneView]:
        """Return the visible side scenes that are open in `state`, by id."""
        seen = (characters.scene(self.clearance, state, side.id) for side in state.clock.scenes)
        return {view.id: view for view in seen if view}

    def past_scenes(self) -> dict[str, SceneState]:
        """Return the visible scenes that are open in the past, by id."""
        found = {}
        for scene in self.present.past_scenes:
            held = self.timeline.scene(scene).placed
            point = Point(just_after(held[-1].place) if held else scene.place, self.now.head, scene.id)
            if view := characters.scene(self.clearance, state := self.timeline.state_at(point), scene.id):
                found[scene.id] = SceneState(state, point, replace(view, past=True))
        return found

    def scene_state(self, title: str) -> SceneState:
        """Find a visible open side scene by its title, in the present or the past."""
        scenes = {key: SceneState(self.present, self.now, view) for key, view in self.scenes(self.present).items()}
        scenes |= self.past_scenes()
        return scenes[find_title(title, {key: reached.scene.title for key, reached in scenes.items()})]

    # Entries

    def shown_as(self, numbers: Collection[int]) -> dict[int, ShownAs]:
        """Return the form in which the viewer is shown each of these entries, by number."""
        if not self.is_restricted:
            return dict.fromkeys(numbers, "whole")
        self.facts.prefetch(entries := self.facts.numbered(sorted(numbers)))

        def shown_as(entry: Entry) -> ShownAs:
            key = "shown as", entry.number
            return self._cached_by_audience(key, lambda clearance: clearance.shown_as(entry), lasting=True)

        return {entry.number: shown_as(entry) for entry in entries}

    def log_entries(self, rows: Sequence[IndexRow]) -> list[LogEntry]:
        """Return `log_entry` for each row in order, without the entries that the viewer is told nothing of."""
        self.facts.readings.fetch(row.number for row in rows)
        # Oldest first, since the timeline computes their steps most cheaply in that order.
        logged = {
            row: self._cached_by_audience(row, partial(self.log_entry, row), lasting=True) for row in sorted(rows)
        }
        return list(filter(None, map(logged.get, rows)))

    def log_entry(self, row: IndexRow, clearance: EntryClearance) -> LogEntry | None:
        """Load one entry with its follow-ups, redact it and word it. Return None if the viewer is told nothing."""
        corrected, follow_ups = self.facts.readings[row.number]
        seen = redact(clearance, self.table, corrected, follow_ups)
        return log_entry(seen, self.night_of(corrected, row.date), row.session) if seen else None

    def night_of(self, corrected: CorrectedEntry, indexed: datetime.date) -> datetime.date:
        """Return an entry's date in the story, which is usually the `indexed` date.

        In a scene in the past the index can be wrong: for a request, for a held entry, and inside a jump that is not
        split.
        """
        entry, status = corrected.entry, corrected.status
        if entry.request and entry.held_in:
            opening = self.facts.corrected(self.facts.openings[entry.held_in][-1].number)
            then = self.timeline.state_at(Point(opening.place, self.now.head), self.facts.story)
            return self.night_of(opening, then.clock.date)
        if status == "held" and (scene := self.present.past_scene(entry.held_in)):
            return self.timeline.scene(scene).opening.clock.date
        jump, nights = in_jump(entry.place) if entry.held_in and status != "stands" else ((), 0)
        if not nights:
            return indexed
        start = self.timeline.state_at(Point(jump, self.now.head), self.facts.story).clock.date
        return start + datetime.timedelta(min(nights, (indexed - start).days))

    def headlines(self, entries: Collection[Entry], then: State | None = None) -> dict[int, str]:
        """Return a headline for each entry, by number. Pass only entries that are known to change something in view."""
        self.facts.prefetch(entries)

        def headline(entry: Entry) -> str:
            if self.clearance.shown_as(entry):
                return headline_of(redact_alone(self.clearance, CorrectedEntry(entry, "stands", ()), then)).text
            return CORRECTED if entry.replaces or isinstance(entry.action, Undo) else OUT_OF_SIGHT

        return {entry.number: headline(entry) for entry in entries}
