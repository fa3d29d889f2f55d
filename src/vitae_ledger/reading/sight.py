"""How a read turns what is stored into what its viewer gets. This is the Storyteller's way, which shows everything."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from msgspec import Struct

from vitae_ledger.answers import AnyView, SceneView
from vitae_ledger.ledger.corrections.amendments import CorrectedEntry
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character, State, arrival_order
from vitae_ledger.reading.sources import Point, Sources
from vitae_ledger.views import character_view
from vitae_ledger.visibility.viewer import Extent, Viewer

# How much of an entry is seen: all of it; their own character's part; what shows from outside; or, of a private
# one, only what it changes.
Access = Literal["whole", "own-part", "outside", "private"]


class Effect(Struct, frozen=True):
    """The state, and the point in the story, on each side of an entry."""

    before: State
    after: State
    start: Point
    end: Point


class Sight:
    def __init__(self, sources: Sources, viewer: Viewer) -> None:
        self.sources = sources
        self.viewer = viewer
        self._last_names: dict[str, str] = {}

    def prepare(self, entries: Collection[CorrectedEntry]) -> None:
        """Fetch at once all that it takes to tell these."""
        self.prepare_names({who for corrected in entries for who in involved(corrected)})

    def prepare_names(self, ids: set[str]) -> None:
        if missing := ids - self._last_names.keys() - self.sources.history.present().characters.keys():
            with self.sources.queries() as queries:
                self._last_names |= dict.fromkeys(missing, "someone") | queries.names(missing)

    def extent(self, who: str) -> Extent | None:
        return "whole"

    def owns(self, who: str) -> bool:
        return True

    def shows(self, character: Character) -> bool:
        """Whether they are seen at all, as they are in some state."""
        return True

    def shows_wounds(self, character: Character) -> bool:
        return True

    def name(self, who: str, then: State | None = None) -> str:
        """What they were called `then`, or else now."""
        if character := (then and then.anyone(who)) or self.sources.history.present().characters.get(who):
            return character.name
        self.prepare_names({who})
        return self._last_names[who]

    def view(self, character: Character, state: State, point: Point) -> AnyView:
        return character_view(character, state)

    def views(self, characters: Iterable[Character], state: State, point: Point) -> list[AnyView]:
        return [self.view(character, state, point) for character in self.shown(characters)]

    def shown(self, characters: Iterable[Character]) -> list[Character]:
        return sorted(filter(self.shows, characters), key=lambda character: arrival_order(character.id))

    def names(self, characters: Iterable[Character], then: State) -> dict[str, str]:
        return {character.id: character.name for character in characters}

    def scenes(self, state: State) -> dict[str, SceneView]:
        return {scene.id: SceneView(scene.title, scene.turn) for scene in state.clock.scenes}

    def rules(self) -> Rules:
        return self.sources.history.present().rules

    def known_state(self) -> State:
        """The present, with only what they know of it."""
        return self.sources.history.present()

    def seen(self, numbers: Collection[int], *access: Access) -> Collection[int]:
        """Those of these entries to which they have such access."""
        return set(numbers)

    def access(self, entry: Entry) -> Access:
        return "whole"

    def reads(self, entry: Entry, text: str) -> bool:
        """Whether they may read the entry's text of that name, if they see the entry."""
        return True

    def text(self, entry: Entry, name: str) -> str:
        """The entry's "author", "note" or "reason". Empty if they may not read it."""
        return str(getattr(entry, name)) if self.reads(entry, name) else ""

    def has_part(self, who: str, entry: Entry) -> bool:
        """Whether this character may be named with the entry."""
        return True

    def declared(self, entry: Entry, *, with_text: bool = True) -> tuple[Action, Added]:
        return entry.action, entry.added

    def events(self, entry: Entry, events: Sequence[Event]) -> list[Event]:
        return list(events)

    def needs_effects(self, corrected: CorrectedEntry) -> bool:
        """Whether `changes` could have anything to say of it."""
        return False

    def changes(self, entry: Entry, effects: Iterable[Effect]) -> dict[str, list[str]]:
        """In words, by character: what they can see change, where they do not get the events."""
        return {}


def involved(corrected: CorrectedEntry) -> set[str]:
    entry = corrected.entry
    return {*entry.subjects, entry.added.attacker, *(event.who for event in (*entry.events, *corrected.events))} - {""}
