"""Seats, for the people at the table. These entries are outside the story, so no correction affects them."""

from typing import Literal

from msgspec.structs import replace

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.limits import Key, PersonName
from vitae_ledger.ledger.names import check_name, fold, suggestion
from vitae_ledger.ledger.rules.events import TABLE, Detail
from vitae_ledger.ledger.rules.ruling import Action, Ruling
from vitae_ledger.ledger.rules.state import Group, Person, State, with_toggle


class SeatTaken(Detail, frozen=True):
    """A person was seated, or their seat was changed."""

    person: Person

    def apply(self, state: State) -> None:
        seats = {fold(person.name): person for person in (*state.group.seats, self.person)}
        state.group = replace(state.group, seats=tuple(seats.values()))
        toggles = with_toggle(state.secrecy.storytellers, fold(self.person.name), self.person.storyteller, state.number)
        state.secrecy = replace(state.secrecy, storytellers=toggles)


class SeatEnded(Detail, frozen=True):
    name: str

    def apply(self, state: State) -> None:
        state.group = replace(state.group, seats=tuple(p for p in state.group.seats if p.name != self.name))


class SheetsChanged(Detail, frozen=True):
    """Players' sheets were closed to each other, or opened again."""

    closed: bool

    def apply(self, state: State) -> None:
        state.group = replace(state.group, sheets_closed=self.closed)


def seated(group: Group, name: str) -> Person:
    """Return the person with this name, and refuse a name that has no seat."""
    if person := group.seat(name):
        return person
    close = suggestion(name, (person.name for person in group.seats))
    raise Refusal(f"Nobody called '{name[:200]}' has a seat.{close}", "no_seat", "A Storyteller gives one with `seat`.")


class Seat(Action, frozen=True, tag="seat"):
    """Seats a person, or changes their seat. `discord` is their Discord user id: None keeps it, and "" removes it."""

    name: PersonName
    storyteller: bool = False
    trusted: bool = False
    discord: Key | None = None

    outside_the_story = True

    def check(self) -> None:
        check_name(self.name)

    def decide(self, ruling: Ruling) -> None:
        group = ruling.state.group
        former = group.seat(self.name) or Person(" ".join(self.name.split()), int(ruling.new_id))
        discord = former.discord if self.discord is None else self.discord
        if holder := next((p for p in group.seats if discord and p.discord == discord and p != former), None):
            raise Refusal(f"That Discord user has the seat {holder.name}.", "seat_taken", "`unseat` them first.")
        # A seat that passes to another user starts anew, which ends the former holder's link.
        since = int(ruling.new_id) if former.discord not in ("", discord) else former.since
        ruling.emit(SeatTaken(TABLE, Person(former.name, since, self.storyteller, self.trusted, discord)))


class Unseat(Action, frozen=True, tag="unseat"):
    """Ends a seat, and its link."""

    name: PersonName

    outside_the_story = True

    def decide(self, ruling: Ruling) -> None:
        ruling.emit(SeatEnded(TABLE, seated(ruling.state.group, self.name).name))


class Sheets(Action, frozen=True, tag="sheets"):
    """Closes or opens the players' sheets to each other.

    While the sheets are closed, a player sees others' characters only from outside, unless a character is set open.
    """

    mode: Literal["open", "closed"]

    outside_the_story = True

    def decide(self, ruling: Ruling) -> None:
        ruling.emit(SheetsChanged(TABLE, self.mode == "closed"))
