"""`Moment`: the characters and the clock at one point, redacted for one viewer."""

from collections.abc import Collection, Sequence
from functools import partial

from vitae_ledger.answers import AnyView, Attempt, SceneView
from vitae_ledger.ledger.catalogue.fields import Command
from vitae_ledger.ledger.rules.blood.bonds import Death, Drink
from vitae_ledger.ledger.rules.events import AwakeningAttempted
from vitae_ledger.ledger.rules.state import MAIN_SCENE, State
from vitae_ledger.ledger.timeline.amendments import by_place
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.projections import awakening_history
from vitae_ledger.redacted.history import History, drinks_and_deaths
from vitae_ledger.redacted.reader import Reader
from vitae_ledger.visibility import characters

_FIRST_FETCH = 64


class Moment:
    """The chronicle at one point, as one viewer may see it. It includes retired characters if `state` has them."""

    def __init__(self, reader: Reader, state: State, point: Point, scene: SceneView | None = None) -> None:
        self._reader, self._state, self._point = reader, state, point
        self._cast = state.characters | {who: one for who, one in state.gone.items() if one}
        self.date, self.session, self.turn = state.clock.date, state.clock.session, state.clock.turn
        self.is_the_present = point.place >= reader.now.place
        # The side scene that this moment was looked up by, if any.
        self.scene = scene

    def names(self) -> dict[str, str]:
        """Return the names of the visible characters, by id."""
        return self._reader.names(self._cast.values())

    def characters(self, ids: Collection[str] | None = None, scene: str | None = None) -> list[AnyView]:
        """Return the views of all visible characters, or only of those with these `ids` or in this `scene`."""
        found = self._cast.values() if ids is None else [self._cast[who] for who in ids]
        return self._reader.views((one for one in found if scene in (None, one.scene)), self._state, self._point)

    def own_cast(self) -> list[str]:
        """Return the ids of the viewer's own characters in this moment's side scene."""
        cast = (one for one in self._cast.values() if self.scene and one.scene == self.scene.id)
        return [one.id for one in cast if self._reader.clearance.owns(one.id)]

    def sleepers(self) -> list[AnyView]:
        """Return the characters in torpor whom the viewer sees whole."""
        asleep = (who for who, one in self._cast.items() if one.torpor)
        return self.characters([who for who in asleep if self._reader.clearance.extent(who) == "whole"])

    def scenes(self) -> dict[str, SceneView]:
        """Return the visible side scenes, by id."""
        return self._reader.scenes(self._state)

    def order(self, scene: str = MAIN_SCENE) -> list[str]:
        """Return the names in a scene's order of initiative."""
        return characters.order(self._reader.clearance, self._state, scene)

    def offered(self, commands: Sequence[Command]) -> dict[str, list[str]]:
        """Return, by id of each of the viewer's characters, the commands that could work as far as the viewer knows."""
        clearance = self._reader.clearance
        known = characters.known_state(clearance, self._state, filter(clearance.owns, self._cast), self._point)
        return {
            who: [command.name for command in commands if command.offered(character, known)]
            for who, character in known.characters.items()
        }

    def history(self, who: str) -> History:
        return History(self._reader, self._cast[who], self._state, self._point)

    def drinks(self, thralls: Collection[str]) -> tuple[list[Drink], list[Death]]:
        """Return the drinks and deaths from which to compute these thralls' bonds, as far as the viewer knows them."""
        return drinks_and_deaths(self._reader, thralls, self._state, self._point)

    def attempts(self, ids: Collection[str] | None = None) -> list[Attempt]:
        """Return the visible attempts to awaken up to this moment, in story order, by everyone or only by `ids`."""
        facts, ask, point = self._reader.facts, self._reader.loader.query, self._point
        if point.head >= facts.head:
            found = ask(awakening_history.attempts, point.place)
        else:
            # The projection has the attempts as now corrected, so read them from the entries as they were then.
            numbers = ask(awakening_history.entries, point.head)
            then = map(facts.story(numbers or [point.head], point.head).amendments.corrected, facts.numbered(numbers))
            events = ((one.entry.number, event) for one in sorted(then, key=by_place) for event in one.happened)
            found = [(number, event) for number, event in events if isinstance(event, AwakeningAttempted)]
        return self._visible_attempts([(number, event) for number, event in found if ids is None or event.who in ids])

    def newest_attempts(self, fewest: int) -> list[Attempt]:
        """Return the newest visible attempts to awaken as of the present: at least `fewest`, if so many exist."""
        reader, fetch = self._reader, max(fewest, _FIRST_FETCH)
        while True:
            newest = partial(reader.loader.query, awakening_history.attempts, newest=fetch)
            seen = self._visible_attempts(fetched := reader.cached(("attempts", fetch), newest))
            if len(seen) >= fewest or len(fetched) < fetch:
                return seen
            fetch *= 4

    def _visible_attempts(self, attempts: list[tuple[int, AwakeningAttempted]]) -> list[Attempt]:
        """Return the attempts whose character and entry the viewer sees whole."""
        clearance = self._reader.clearance
        clearance.facts.prefetch_characters(event.who for _, event in attempts)
        shown_as = self._reader.shown_as(
            [number for number, event in attempts if clearance.extent(event.who) == "whole"]
        )
        return [
            Attempt(
                n, e.who, characters.name(clearance, e.who, self._state), e.date, list(e.dice), e.successes, e.result
            )
            for n, e in attempts
            if shown_as.get(n) == "whole"
        ]
