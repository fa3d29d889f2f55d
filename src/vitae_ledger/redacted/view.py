"""All that a query is given: the chronicle, redacted for whoever asks."""

import datetime
from collections.abc import Callable, Hashable
from functools import partial
from typing import TypeVar

from vitae_ledger.answers import Habits, SeatView
from vitae_ledger.ledger import names
from vitae_ledger.ledger.format.entries import Place
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.timeline.calendar import point_of
from vitae_ledger.projections import health_track
from vitae_ledger.redacted.habits import habits
from vitae_ledger.redacted.journal import Journal
from vitae_ledger.redacted.moments import Moment
from vitae_ledger.redacted.reader import Reader
from vitae_ledger.redacted.recaps import Gathering
from vitae_ledger.redacted.reels import Reel, reel_between, reel_of_a_scene
from vitae_ledger.redacted.search_texts import SearchTexts
from vitae_ledger.visibility import characters

T = TypeVar("T")
At = int | datetime.date | None


class View:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.title, self.head, self.seal = reader.source.title, reader.now.head, reader.timeline.stream.seal
        self.role, self.seat, self.session = reader.viewer.role, reader.viewer.seat, reader.present.clock.session
        self.journal, self.now = Journal(reader), Moment(reader, reader.present, reader.now)

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """An answer that is worked out once for this viewer, until the next entry."""
        return self._reader.once((key, self.role, self.seat), work)

    def apart(self, key: Hashable, work: "Callable[[View], T]", *, lasting: bool) -> T:
        """A long read, shared by all who get the same. It holds until the next entry, or if `lasting`, until stale."""
        return self._reader.apart(key, lambda reader: work(View(reader)), lasting=lasting)

    def search_texts(self, block_size: int) -> SearchTexts:
        return SearchTexts(self._reader, block_size)

    def rules(self) -> Rules:
        reader = self._reader
        return self.once("rules", lambda: characters.rules(reader.clearance, reader.present.rules))

    # Moments

    def moment(self, at: At = None, *, as_seen: bool = False, with_retired: bool = False) -> Moment:
        """Tonight, as the projections have it, or just after the entry or night `at`."""
        reader = self._reader
        if at is None:
            projected = partial(reader.source.ask, health_track.present, with_retired=with_retired)
            return Moment(reader, reader.once(("present", with_retired), projected), reader.now)
        point = point_of(reader.timeline, at, as_seen=as_seen)
        return Moment(reader, reader.timeline.state_at(point, reader.facts.story, with_retired=with_retired), point)

    def stage(self, title: str) -> Moment:
        """The moment that a side scene has reached, in the present or the past."""
        return Moment(self._reader, *self._reader.stage(title))

    def past_scenes(self) -> list[Moment]:
        """Likewise, for each scene that is open in the past."""
        return [Moment(self._reader, *stage) for stage in self._reader.past_scenes().values()]

    # People

    def name(self, who: str) -> str:
        return characters.name(self._reader.clearance, who)

    def owns(self, who: str) -> bool:
        return self._reader.clearance.owns(who)

    def habits(self, who: str) -> Habits:
        return habits(self._reader, who)

    def retired_called(self, name: str) -> dict[str, str]:
        """By id, the names of the retired whom a typed name could mean."""
        return self._reader.names(self._reader.source.ask(health_track.retired_called, names.fold(name).split()))

    def once_called(self, name: str) -> dict[str, str]:
        """Likewise, with those whom a correction has erased."""
        everyone = self._reader.source.ask(health_track.names)
        if not self._reader.is_a_players:
            return everyone
        self._reader.facts.prefetch_characters(found := names.matches(name, everyone))
        return {who: self.name(who) for who in found if self._reader.clearance.extent(who)}

    def seats(self, *, only_their_own: bool = False) -> list[SeatView]:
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
                discord="" if reader.is_a_players else person.discord,
            )
            for person in viewer.group.seats
            if not only_their_own or person == viewer.person
        ]

    # Replays

    def sessions(self, first: int | None, last: int | None) -> tuple[int, Place, Place | None]:
        """The number of the first game session, by default the newest, and the places between which they lie."""
        return self._reader.source.sessions(first, last)

    def reel(self, start: Place, end: Place | None, *, as_seen: bool) -> Reel:
        return reel_between(self._reader, start, end, as_seen=as_seen)

    def reel_of_a_scene(self, scene: str) -> Reel:
        return reel_of_a_scene(self._reader, scene)

    def gathering(self, reel: Reel, *, with_tally: bool) -> Gathering:
        """Call it before the reel is played."""
        return Gathering(self._reader, reel, with_tally=with_tally)
