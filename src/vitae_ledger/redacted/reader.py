"""The facts and one viewer together: redacting characters and entries, once for all who get the same."""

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
from vitae_ledger.ledger.rules.fights.scenes import find_title
from vitae_ledger.ledger.rules.reviews import Undo
from vitae_ledger.ledger.rules.state import SHEET_TEXTS, Character, State
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.loading.facts import Facts
from vitae_ledger.loading.projected import ProjectedSource
from vitae_ledger.visibility import characters
from vitae_ledger.visibility.entries import itself, redact
from vitae_ledger.visibility.getting import Getting, Got, as_the_table
from vitae_ledger.visibility.viewer import Viewer
from vitae_ledger.wording.entries import CORRECTED, OUT_OF_SIGHT, headline_of, log_entry

T = TypeVar("T")
# By key: the head that an answer is for, or 0 if it lasts until it is outdated, and the answer.
Answers = dict[Hashable, tuple[int, Any]]
_texts_of = attrgetter(*SHEET_TEXTS)


class Row(NamedTuple):
    """An entry, and when it falls in the story."""

    number: int
    date: datetime.date
    session: int


class Stage(NamedTuple):
    """A side scene, and the moment that it has reached."""

    state: State
    point: Point
    scene: SceneView


class Reader:
    """Readers that are given the same `facts` and `answers` share their work."""

    def __init__(self, source: ProjectedSource, facts: Facts, viewer: Viewer, answers: Answers | None = None) -> None:
        self.source, self.timeline, self.facts, self.viewer = source, source.timeline, facts, viewer
        self.present, self.now, self._answers = facts.present, Point.now(facts.head), answers
        self.is_a_players, self.seat = not viewer.sees_everything, fold(viewer.seat)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.getting = Getting(self.facts, self.viewer)
        self.clearance, is_the_table = self.getting.clearance, self.viewer.role == "table"
        self.table = self.getting if is_the_table else Getting(self.facts, Viewer("table", self.viewer.group))

    def forget(self) -> None:
        """Drop what has been loaded, unless it is shared, so that memory does not grow with a long read."""
        if self._answers is None:
            self.facts.forget()
            self._start_afresh()

    def for_viewer(self, viewer: Viewer) -> "Reader":
        return Reader(self.source, self.facts, viewer, self._answers)

    def once(self, key: Hashable, work: Callable[[], T], *, lasting: bool = False) -> T:
        """An answer that is the same whoever asks. It holds until the next entry, or if `lasting`, until outdated."""
        if self._answers is None:
            return work()
        head, kept = 0 if lasting else self.now.head, self._answers.get(key)
        if kept is None or kept[0] != head:
            kept = self._answers[key] = head, work()
        answer: T = kept[1]
        return answer

    def _by_audience(self, key: Hashable, work: Callable[[Getting], T], *, lasting: bool = False) -> T:
        """A seat whose name never came up while the table's answer was worked out gets that answer."""
        if self._answers is None:
            return work(self.getting)
        if self.is_a_players:
            answer, players = self.once(("table", key), lambda: as_the_table(self.facts, work), lasting=lasting)
            if self.seat not in players:
                return answer
        return self.once((self.is_a_players and self.seat, key), lambda: work(self.getting), lasting=lasting)

    def apart(self, key: Hashable, work: Callable[["Reader"], T], *, lasting: bool) -> T:
        """A long read, once for all who get the same. It has a reader of its own, so that only its answer is kept."""

        def read(viewer: Getting) -> T:
            # A shared answer would not tell this reader's viewer which players it could differ for.
            return work(Reader(self.source, Facts(self.source), viewer.clearance.viewer))

        return self._by_audience(key, read, lasting=lasting)

    # Characters and scenes

    def views(self, found: Iterable[Character], state: State, point: Point) -> list[AnyView]:
        shown = characters.shown(self.clearance, found)
        if self.is_a_players:
            self._prefetch_texts([one.id for one in shown if one.conditions or any(_texts_of(one.traits))])
        if point != self.now:
            return [characters.view(self.clearance, one, state, point) for one in shown]

        def view(one: Character) -> AnyView:
            return self._by_audience(one.id, lambda viewer: characters.view(viewer.clearance, one, state, point))

        return list(map(view, shown))

    def _prefetch_texts(self, ids: list[str]) -> None:
        """The entries behind these characters' typed texts, in two queries and not in two for each."""
        if new := [who for who in ids if who not in self.source.texts]:
            self.source.texts.fetch(new)
            newest = (changes[-1] for who in new for changes in self.source.texts[who].values())
            self.facts.prefetch(self.facts.numbered([change.entry for change in newest if change.slot != "cleared"]))

    def names(self, found: Iterable[Character]) -> dict[str, str]:
        """By id. A Storyteller has the names of the state that they are from."""
        shown = characters.shown(self.clearance, found)
        return {one.id: characters.name(self.clearance, one.id) if self.is_a_players else one.name for one in shown}

    def scenes(self, state: State) -> dict[str, SceneView]:
        seen = (characters.scene(self.clearance, state, side.id) for side in state.clock.scenes)
        return {view.id: view for view in seen if view}

    def past_scenes(self) -> dict[str, Stage]:
        """The scenes that are open in the past, and that the viewer sees."""
        found = {}
        for scene in self.present.past_scenes:
            held = self.timeline.scene(scene).placed
            point = Point(just_after(held[-1].place) if held else scene.place, self.now.head, scene.id)
            if view := characters.scene(self.clearance, state := self.timeline.state_at(point), scene.id):
                found[scene.id] = Stage(state, point, replace(view, past=True))
        return found

    def stage(self, title: str) -> Stage:
        """A side scene by its title, in the present or the past."""
        stages = {key: Stage(self.present, self.now, view) for key, view in self.scenes(self.present).items()}
        stages |= self.past_scenes()
        return stages[find_title(title, {key: stage.scene.title for key, stage in stages.items()})]

    # Entries

    def got(self, numbers: Collection[int]) -> dict[int, Got]:
        """How much the viewer gets of each of these entries."""
        if not self.is_a_players:
            return dict.fromkeys(numbers, "whole")
        self.facts.prefetch(entries := self.facts.numbered(sorted(numbers)))

        def got(entry: Entry) -> Got:
            return self._by_audience(("got", entry.number), lambda viewer: viewer.got(entry), lasting=True)

        return {entry.number: got(entry) for entry in entries}

    def told(self, rows: Sequence[Row]) -> list[LogEntry]:
        """Those of which the viewer is told anything, with what has been said of each since."""
        self.facts.readings.fetch(row.number for row in rows)
        # Oldest first, which is the order in which the timeline gives their steps most cheaply.
        told = {row: self._by_audience(row, partial(self.tell, row), lasting=True) for row in sorted(rows)}
        return list(filter(None, map(told.get, rows)))

    def tell(self, row: Row, viewer: Getting) -> LogEntry | None:
        corrected, said = self.facts.readings[row.number]
        seen = redact(viewer, self.table, corrected, said)
        return log_entry(seen, self.night_of(corrected, row.date), row.session) if seen else None

    def night_of(self, corrected: CorrectedEntry, indexed: datetime.date) -> datetime.date:
        """An entry's date. In a scene in the past, the index lacks it for a request, or inside a jump that is uncut."""
        entry, status = corrected.entry, corrected.status
        if entry.request and entry.held_in:
            opening = self.facts.readings[self.facts.openings[entry.held_in][-1].number][0]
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
        """By number, for entries that are known to have changed something in view."""
        self.facts.prefetch(entries)

        def headline(entry: Entry) -> str:
            if self.getting.got(entry):
                return headline_of(itself(self.getting, CorrectedEntry(entry, "stands", ()), then)).text
            return CORRECTED if entry.replaces or isinstance(entry.action, Undo) else OUT_OF_SIGHT

        return {entry.number: headline(entry) for entry in entries}
