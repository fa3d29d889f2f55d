"""What every event is, and how events are applied."""

from collections.abc import Iterable
from typing import cast

from msgspec import Struct

from vitae_ledger.ledger.rules.state import Character, State

TABLE = ""  # The `who` of an event that belongs to no one character.


class Event(Struct, frozen=True, tag=True, omit_defaults=True, gc=False):
    who: str

    def apply(self, state: State) -> None:
        state.characters[self.who] = self.change(state.characters[self.who])

    def change(self, character: Character) -> Character:
        return character

    def outcome(self) -> object:
        """What a correction compares to tell a real revision from a new date or dice pool. None: nothing."""
        return self


class Detail(Event, frozen=True):
    """An event that is never, by itself, a different outcome."""

    def outcome(self) -> object:
        return None


class Remark(Detail, frozen=True):
    """An event that changes nothing."""

    def apply(self, state: State) -> None:
        pass


class Aftermath(Detail, frozen=True):
    """What a scene's end does to one character. They may be an extra whom the same entry has just retired."""

    def apply(self, state: State) -> None:
        state.put(self.who, self.change(state.characters.get(self.who) or cast(Character, state.gone[self.who])))


def evolve(state: State, events: Iterable[Event]) -> State:
    """In place, since a fold runs over years of events. Pass `state.copy()` to keep the old one."""
    for event in events:
        event.apply(state)
    return state


class NothingHappened(Remark, frozen=True):
    why: str
