"""The one way out: load, redact for one viewer, and word."""

import datetime
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from vitae_ledger.answers import AnyView, LogEntry, SceneView
from vitae_ledger.ledger.corrections.amendments import CorrectedEntry
from vitae_ledger.ledger.corrections.making.past_scenes import played
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.places import just_after
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import TABLE
from vitae_ledger.ledger.rules.fights.scenes import find_title
from vitae_ledger.ledger.rules.reviews import Undo
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character, State
from vitae_ledger.loading.loader import Loader
from vitae_ledger.loading.projected import ProjectedSource
from vitae_ledger.visibility import audiences, characters
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.entries import itself, redact
from vitae_ledger.visibility.facts import Point
from vitae_ledger.visibility.getting import Getting, Got
from vitae_ledger.visibility.texts import is_rules_word, typed_words
from vitae_ledger.visibility.viewer import Viewer
from vitae_ledger.wording.entries import CORRECTED, OUT_OF_SIGHT, in_words, log_entry

T = TypeVar("T")
# The one key of the cache that can outlast an entry.
THEIR_OWN = "their own"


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
    """Readers that are given one `loader` and one `cache` share their work."""

    def __init__(
        self,
        source: ProjectedSource,
        viewer: Viewer,
        loader: Loader | None = None,
        cache: dict[Hashable, Any] | None = None,
    ) -> None:
        self.source, self.history, self.viewer, self._cache = source, source.history, viewer, cache
        self.loader = loader or Loader(source, for_players=not viewer.sees_everything)
        self.present, self.now = self.loader.facts.present, Point.now(self.loader.facts.head)
        self.clearance = Clearance(self.loader.facts, viewer)
        self.getting = Getting(self.clearance)

    @cached_property
    def _seat(self) -> str:
        return fold(self.viewer.seat)

    def for_the_next_batch(self) -> "Reader":
        """One with nothing loaded, so that memory does not grow with a long read."""
        return self if self._cache is not None else Reader(self.source, self.viewer)

    def as_the_table(self) -> "Reader":
        return Reader(self.source, Viewer("table", self.viewer.group), self.loader, self._cache)

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """For what is the same whoever asks."""
        if self._cache is None:
            return work()
        if key not in self._cache:
            self._cache[key] = work()
        found: T = self._cache[key]
        return found

    def _by_audience(self, key: Hashable, players: Callable[[], set[str]], work: Callable[[Getting], T]) -> T:
        """A seat that is not among the `players` whom it involves gets the table's own answer."""
        if self._cache is None:
            return work(self.getting)
        if self.viewer.sees_everything:
            return self.once(("storytellers", key), lambda: work(self.getting))
        if self._seat in self.once(("players", key), players):
            return self.once(("seat", self._seat, key), lambda: work(self.getting))
        return self.once(("table", key), lambda: work(self.loader.table))

    def shown(self, found: Iterable[Character]) -> list[Character]:
        found = list(found)
        if not self.viewer.sees_everything:
            self.loader.characters(character.id for character in found)
        return characters.shown(self.clearance, found)

    def views(self, found: Iterable[Character], state: State, point: Point) -> list[AnyView]:
        shown, table = self.shown(found), self.loader.table.clearance
        when = point.place
        if not self.viewer.sees_everything:
            self.once(("views", when, *(c.id for c in shown)), lambda: self.loader.views(shown, point))

        def view(character: Character) -> AnyView:
            return self._by_audience(
                ("view", when, character.id),
                lambda: audiences.players_of(table, character.id),
                lambda viewer: characters.view(viewer.clearance, character, state, point),
            )

        return list(map(view, shown))

    def name(self, who: str, then: State | None = None) -> str:
        self.loader.characters([who])
        return characters.name(self.clearance, who, then)

    def names(self, found: Iterable[Character]) -> dict[str, str]:
        """By id. A Storyteller has the names of the state that they are from."""
        everything = self.viewer.sees_everything
        return {c.id: c.name if everything else self.name(c.id) for c in self.shown(found)}

    def scenes(self, state: State) -> dict[str, SceneView]:
        if not self.viewer.sees_everything:
            self.loader.scenes(side.id for side in state.clock.scenes)
        return characters.scenes(self.clearance, state)

    def order(self, state: State, scene: str) -> list[str]:
        if not self.viewer.sees_everything:
            self.loader.characters(state.characters)
        return characters.order(self.clearance, state, scene)

    def past_scenes(self) -> dict[str, Stage]:
        """Those that are open in the past, and that they see."""
        found = {}
        for scene in self.present.past_scenes:
            so_far = played(self.history, scene)
            end = just_after(so_far.beats[-1].entry.place) if so_far.beats else scene.place
            state = replace(so_far.state, group=self.present.group)
            if view := self.scenes(state).get(scene.id):
                found[scene.id] = Stage(state, Point(end, self.now.head), replace(view, past=True))
        return found

    def stage(self, title: str) -> "Stage":
        """A side scene by its title, in the present or the past."""
        stages = {key: Stage(self.present, self.now, view) for key, view in self.scenes(self.present).items()}
        stages |= self.past_scenes()
        return stages[find_title(title, {key: stage.scene.title for key, stage in stages.items()})]

    def rules(self) -> Rules:
        return self.present.rules if self.viewer.sees_everything else self.once("rules", self._the_tables_rules)

    def _the_tables_rules(self) -> Rules:
        if all(map(is_rules_word, typed_words(self.present.rules))):
            return self.present.rules
        self.loader.rule_changes(self.source.givers(TABLE, "rules", "", self.now)[::-1])
        return characters.rules(self.loader.table.clearance, self.present.rules)

    def known_state(self, ids: Collection[str], stage: Stage | None = None) -> State:
        """The present or a scene's moment, with only these characters, and only what the viewer knows of them."""
        state, point = stage[:2] if stage else (self.present, self.now)
        if self.viewer.sees_everything:
            return state
        self.loader.views([c for who in ids if (c := state.characters.get(who))], point)
        rules = self.rules() if state.rules == self.present.rules else characters.rules(self.clearance, state.rules)
        return characters.known_state(self.clearance, state, rules, ids, point)

    def got(self, numbers: Collection[int]) -> dict[int, Got]:
        if self.viewer.sees_everything:
            return dict.fromkeys(numbers, "whole")
        entries, table = self.loader.fetched(numbers), self.loader.table.clearance
        self.loader.getting(entries)

        def got(entry: Entry) -> Got:
            players = lambda: audiences.players_in(table, [entry])  # noqa: E731
            return self._by_audience(("got", entry.number), players, lambda viewer: viewer.got(entry))

        return {entry.number: got(entry) for entry in entries}

    def told(self, rows: Sequence[Row]) -> list[LogEntry]:
        """Those of which they are told anything, with what has been said of each since."""
        self.loader.page(row.number for row in rows)
        return list(filter(None, map(self._told, rows)))

    def _told(self, row: Row) -> LogEntry | None:
        loader = self.loader
        corrected, said = loader.told[row.number]
        entry = corrected.entry

        def players() -> set[str]:
            others = loader.fetched([0 if entry.held_in else entry.after, entry.added.restores, entry.reviews or 0])
            return audiences.players_in(loader.table.clearance, [entry, *said.speakers, *others], corrected.events)

        def tell(viewer: Getting) -> LogEntry | None:
            seen = redact(viewer, loader.table, corrected, loader.facts.steps.get(row.number, ()), said)
            # The calendar does not know the night of one that was never brought into a jump.
            date = entry.on if entry.held_in and entry.on and corrected.status != "stands" else row.date
            if corrected.status == "held" and (scene := self.present.past_scene(entry.held_in)):
                date = played(self.history, scene).state.clock.date
            return log_entry(seen, date, row.session) if seen else None

        return self._by_audience(("entry", row.number), players, tell)

    def headlines(self, entries: Collection[Entry], then: State | None = None) -> dict[int, str]:
        """For entries that are known to have changed something in view."""
        if self.viewer.sees_everything:
            self.loader.characters(who for entry in entries for who in (*entry.subjects, entry.added.attacker))
        else:
            self.loader.getting(entries)

        def headline(entry: Entry) -> str:
            if got := self.getting.got(entry):
                steps = self.loader.facts.steps.get(entry.number, ()) if got == "outside" else ()
                return in_words(itself(self.getting, CorrectedEntry(entry, "stands", ()), steps, then))[0]
            return CORRECTED if entry.replaces or isinstance(entry.action, Undo) else OUT_OF_SIGHT

        return {entry.number: headline(entry) for entry in entries}
