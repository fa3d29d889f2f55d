"""`View`, the redacted chronicle that a query is given, and `ReaderCache`, which runs a query on a fresh view."""

import datetime
from collections.abc import Callable, Hashable
from functools import partial
from typing import TypeVar

from vitae_ledger.answers import Habits, SeatView
from vitae_ledger.ledger import names
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import Place, milestone_before
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.timeline.timeline import point_of
from vitae_ledger.loading.facts import Facts
from vitae_ledger.loading.indexed_loader import IndexedLoader
from vitae_ledger.projections import health_track
from vitae_ledger.redacted.history import habits
from vitae_ledger.redacted.journal import Journal
from vitae_ledger.redacted.moments import Moment
from vitae_ledger.redacted.outdated import outdated
from vitae_ledger.redacted.playback import Playback, playback_between, playback_of_scene
from vitae_ledger.redacted.reader import AnswerCache, Reader
from vitae_ledger.redacted.recaps import RecapBuilder
from vitae_ledger.redacted.search_texts import SearchTexts
from vitae_ledger.storage.open_chronicle import OpenChronicle
from vitae_ledger.visibility import characters
from vitae_ledger.visibility.viewer import Identity, Viewer

T = TypeVar("T")
At = int | datetime.date | None


class View:
    """The chronicle, redacted for one viewer. `now` has its characters, and `journal` its entries."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.title, self.head, self.seal = reader.loader.title, reader.now.head, reader.timeline.stream.seal
        self.role, self.seat, self.session = reader.viewer.role, reader.viewer.seat, reader.present.clock.session
        self.journal, self.now = Journal(reader), Moment(reader, reader.present, reader.now)

    def cached(self, key: Hashable, work: Callable[[], T]) -> T:
        """Return `work()`, cached for this viewer until the next entry."""
        return self._reader.cached((key, self.role, self.seat), work)

    def cached_long_read(self, key: Hashable, work: "Callable[[View], T]", *, lasting: bool) -> T:
        """Run `work` on a view of its own, and cache the result. See `Reader.cached_long_read`."""
        return self._reader.cached_long_read(key, lambda reader: work(View(reader)), lasting=lasting)

    def search_texts(self, block_size: int) -> SearchTexts:
        return SearchTexts(self._reader, block_size)

    def rules(self) -> Rules:
        reader = self._reader
        return self.cached("rules", lambda: characters.rules(reader.clearance, reader.present.rules))

    # Moments

    def moment(self, at: At = None, *, as_seen: bool = False, with_retired: bool = False) -> Moment:
        """Return the moment just after the entry or night `at`, or by default the present from the projections."""
        reader = self._reader
        if at is None:
            projected = partial(reader.loader.query, health_track.present, with_retired=with_retired)
            return Moment(reader, reader.cached(("present", with_retired), projected), reader.now)
        point = point_of(reader.timeline, at, as_seen=as_seen)
        return Moment(reader, reader.timeline.state_at(point, reader.facts.story, with_retired=with_retired), point)

    def moment_of_scene(self, title: str) -> Moment:
        """Return the moment that the side scene with this title has reached, in the present or the past."""
        return Moment(self._reader, *self._reader.scene_state(title))

    def past_scenes(self) -> list[Moment]:
        """Return the moment that each visible scene in the past has reached, if the scene is still open."""
        return [Moment(self._reader, *reached) for reached in self._reader.past_scenes().values()]

    # People

    def name(self, who: str) -> str:
        return characters.name(self._reader.clearance, who)

    def owns(self, who: str) -> bool:
        return self._reader.clearance.owns(who)

    def habits(self, who: str) -> Habits:
        return habits(self._reader, who)

    def retired_called(self, name: str) -> dict[str, str]:
        """Return the names, by id, of the visible retired characters whom a typed name could mean."""
        return self._reader.names(self._reader.loader.query(health_track.retired_called, names.fold(name).split()))

    def once_called(self, name: str) -> dict[str, str]:
        """Return the names, by id, among which to match a typed `name`, including those of erased characters."""
        everyone = self._reader.loader.query(health_track.names)
        if not self._reader.is_restricted:
            return everyone
        self._reader.facts.prefetch_characters(found := names.matches(name, everyone))
        return {who: self.name(who) for who in found if self._reader.clearance.extent(who)}

    def seats(self, *, only_their_own: bool = False) -> list[SeatView]:
        """Return the seats, each with its visible characters. Only a Storyteller is given their Discord ids."""
        reader, played = self._reader, dict[str, list[str]]()
        viewer, cast = reader.viewer, reader.present.characters
        owned = [who for who, one in cast.items() if one.traits.player and (viewer.owns(one) or not only_their_own)]
        for view in self.now.characters(owned):
            player = viewer.seat if viewer.owns(cast[view.id]) else view.player
            played.setdefault(names.fold(player or ""), []).append(view.name)
        return [
            SeatView(
                name=person.name,
                role="storyteller" if person.storyteller else "player",
                trusted=person.trusted,
                characters=played.get(names.fold(person.name), []),
                discord="" if reader.is_restricted else person.discord,
            )
            for person in viewer.group.seats
            if not only_their_own or person == viewer.person
        ]

    # Replays

    def sessions(self, first: int | None, last: int | None) -> tuple[int, Place, Place | None]:
        """Return the number of game session `first`, and the places where it starts and `last` ends."""
        return self._reader.loader.sessions(first, last)

    def playback(self, start: Place, end: Place | None, *, as_seen: bool) -> Playback:
        return playback_between(self._reader, start, end, as_seen=as_seen)

    def playback_of_scene(self, scene: str) -> Playback:
        return playback_of_scene(self._reader, scene)

    def recap_builder(self, playback: Playback, *, with_tally: bool) -> RecapBuilder:
        """Return a builder that follows `playback`. Call this before the playback is played."""
        return RecapBuilder(self._reader, playback, with_tally=with_tally)


class ReaderCache:
    """Makes the readers of one chronicle, and holds the facts and answers that readers of the present share."""

    def __init__(self, chronicle: OpenChronicle) -> None:
        self._chronicle = chronicle
        # The last reader that used the shared cache, and the seal at which that cache was valid.
        self._shared: Reader | None = None
        self._seal = ""

    def sharing(self, viewer: Viewer) -> Reader:
        """Return a reader that uses the shared cache, so that fifty viewers cost little more than one."""
        last, seal = self._shared, self._chronicle.timeline.stream.seal
        if last and self._seal != seal and not self._can_extend_cache(last.facts.head, self._seal):
            last = None
        if last and self._is_fresh(last.facts.head, for_players=True):
            last.facts.move_to_the_head()
            reader = last.for_viewer(viewer)
        else:
            reader = self._new(viewer, {})
            # Only what was computed from the entries is stale. The entries themselves never change.
            reader.facts.entries |= last.facts.entries if last else {}
        self._shared, self._seal = reader, seal
        return reader

    def _new(self, viewer: Viewer, answers: AnswerCache | None = None) -> Reader:
        loader = IndexedLoader(self._chronicle)
        return Reader(loader, Facts(loader), viewer, answers)

    def _can_extend_cache(self, position: int, seal: str) -> bool:
        """Whether entries have only been appended since `position` and `seal`, with no milestone passed.

        Starting again at each milestone keeps the cache from growing for ever.
        """
        timeline = self._chronicle.timeline
        is_near = position < timeline.head and milestone_before(position) == milestone_before(timeline.head)
        return is_near and timeline.stream.holds(position, seal)

    def _is_fresh(self, position: int, *, for_players: bool) -> bool:
        """Whether the entries after `position` have outdated no earlier entry."""
        return not any(outdated(self._chronicle.timeline, position, for_players=for_players))

    def ask(self, identity: Identity, question: Callable[[View], T], *, as_the_table: bool, shared: bool) -> T:
        """Run the query `question` on the view of `identity`, or of the table. With `shared`, it uses the shared cache.

        Entries that others record meanwhile can come into the answer. If they make it stale, the query is run again.
        """
        while True:
            timeline = self._chronicle.refreshed()
            head, viewer = timeline.head, identity.among(timeline.present().group)
            viewer = Viewer("table", viewer.group) if as_the_table else viewer
            reader = self.sharing(viewer) if shared else self._new(viewer)
            try:
                answer = question(View(reader))
            except (Refusal, BadInput):
                # A refusal that is out of date could name a character who has just become secret.
                if self._is_fresh(head, for_players=reader.is_restricted):
                    raise
            else:
                if self._is_fresh(head, for_players=reader.is_restricted):
                    return answer
