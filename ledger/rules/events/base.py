"""The base classes of events, and `evolve`, which applies events to a state."""

from collections.abc import Iterable
from typing import cast

from msgspec import Struct

from vitae_ledger.ledger.rules.state import Character, State

TABLE = ""  # The `who` of an event that belongs to no one character.


class Event(Struct, frozen=True, tag=True, omit_defaults=True, gc=False):
    """One consequence of an action, for the character `who` or for the whole `TABLE`.

    A subclass overrides `change` if it affects only that character, and otherwise `apply`.
    """

    who: str

    def apply(self, state: State) -> None:
        """Apply the event to `state`, in place."""
        state.characters[self.who] = self.change(state.characters[self.who])

    def change(self, character: Character) -> Character:
        """Return the character as this event leaves them."""
        return character

    def outcome(self) -> object:
        """Return the part of the event that a correction compares to tell whether an entry's result has changed.

        It leaves out incidentals, such as a date or a dice pool. None means that the whole event is incidental.
        """
        return self


class Detail(Event, frozen=True):
    """An event that is incidental: a correction that changes only this has not changed the entry's result."""

    def outcome(self) -> object:
        return None


class Remark(Detail, frozen=True):
    """An event that is only for the record, and changes no state."""

    def apply(self, state: State) -> None:
        pass


class Aftermath(Detail, frozen=True):
    """An effect of a scene's end on one character, who may be an extra that the same entry has just retired."""

    def apply(self, state: State) -> None:
        state.put(self.who, self.change(state.characters.get(self.who) or cast(Character, state.gone[self.who])))


def evolve(state: State, events: Iterable[Event]) -> State:
    """Apply `events` to `state` and return it. Pass `state.copy()` to keep the old state.

    It works in place for speed, since a replay can run over years of events.
    """
    for event in events:
        event.apply(state)
    return state


class NothingHappened(Remark, frozen=True):
    """Says `why` an action had no effect on a character, or less than was asked for."""

    why: str
