"""The clock, the seats and the cast together."""

import datetime
from bisect import bisect_right

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state.character import (
    Character,
)
from vitae_ledger.ledger.rules.state.sheet import (
    Traits,
)


class SideScene(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str  # The number of the entry that opened it.
    title: str
    turn: int = 0


class Clock(Struct, frozen=True, omit_defaults=True, gc=False):
    date: datetime.date
    session: int = 0
    turn: int = 0  # In the main scene. 0 outside a fight.
    scenes: tuple[SideScene, ...] = ()

    def side_scene(self, scene: str) -> SideScene | None:
        return next((side for side in self.scenes if side.id == scene), None)

    def turn_in(self, scene: str) -> int:
        side = self.side_scene(scene)
        return side.turn if side else self.turn


class Person(Struct, frozen=True, omit_defaults=True, gc=False):
    """One who has a seat."""

    name: str
    since: int  # The entry that seated them. A link holds only for that seating.
    storyteller: bool = False
    trusted: bool = False
    discord: str = ""


class Group(Struct, frozen=True, omit_defaults=True, gc=False):
    """Who is at the table."""

    seats: tuple[Person, ...] = ()
    sheets_closed: bool = False

    def seat(self, name: str) -> Person | None:
        wanted = fold(name)
        return next((person for person in self.seats if fold(person.name) == wanted), None)

    def is_open(self, traits: Traits) -> bool:
        """Whether the other players see this sheet whole, unless it is secret."""
        return not (traits.npc or self.sheets_closed) if traits.open is None else traits.open


class Secrecy(Struct, frozen=True, omit_defaults=True, gc=False):
    """What it takes to know who may see an older entry. It is kept as the table saw it, whatever is corrected."""

    # The entries that turned each on and off in turn: a character's secrecy, by id, and being a Storyteller, by seat.
    characters: dict[str, tuple[int, ...]] = {}
    storytellers: dict[str, tuple[int, ...]] = {}
    # The names that secret characters have had, other than those of tonight. Text could give them away.
    former_names: tuple[str, ...] = ()
    # By scene in the past: as `characters`, for those whom its own entries made secret.
    in_scenes: dict[str, dict[str, tuple[int, ...]]] = {}

    def was_secret(self, who: str, number: int, held_in: str = "") -> bool:
        """Whether they were secret just before an entry was recorded, or just after: tonight, or in its scene."""
        if held_in in self.in_scenes and _was_on(self.in_scenes[held_in].get(who, ()), number):
            return True
        return who in self.characters and _was_on(self.characters[who], number)

    def was_storyteller(self, seat: str, number: int) -> bool:
        return bisect_right(self.storytellers.get(fold(seat), ()), number) % 2 == 1


def _was_on(turns: tuple[int, ...], number: int) -> bool:
    return bisect_right(turns, number) % 2 == 1 or number in turns


def with_toggle(turns: dict[str, tuple[int, ...]], key: str, on: bool, number: int) -> dict[str, tuple[int, ...]]:
    so_far = turns.get(key, ())
    return turns if len(so_far) % 2 == on else turns | {key: (*so_far, number)}


NEWEST_ASKED = 8


class PastScene(Struct, frozen=True, gc=False):
    """A side scene that is left open in the past."""

    id: str
    title: str
    # The place of the entry that opened it there, or of the one that moved on without it.
    place: tuple[int, ...]


class WaitingRequest(Struct, frozen=True, omit_defaults=True, gc=False):
    """A request: whose it is, for which character, and in which scene."""

    seat: str
    who: str = ""
    scene: str = ""
    is_an_attack: bool = False


class Inbox(Struct, frozen=True, omit_defaults=True, gc=False):
    """Requests and disputes, as the table saw them come."""

    # By number. None where the entries do not say, and they must be searched.
    waiting: dict[int, WaitingRequest] | None = {}
    # By folded seat: the numbers of its newest few.
    newest: dict[str, tuple[int, ...]] = {}

    def asked_by(self, seat: str, number: int) -> "Inbox":
        return replace(
            self, newest=self.newest | {fold(seat): (*self.newest.get(fold(seat), ()), number)[-NEWEST_ASKED:]}
        )


class State(Struct, eq=False):
    """Characters are immutable, so a copy is cheap, and an untouched one is the same object."""

    clock: Clock
    rules: Rules
    characters: dict[str, Character] = {}
    # Who has left since this state was loaded: retired, or None where a correction erased them.
    # Snapshots leave it out, so years of extras never slow the table down.
    gone: dict[str, Character | None] = {}
    group: Group = Group()
    secrecy: Secrecy = Secrecy()
    number: int = 0  # The entry that was last applied as seen.
    inbox: Inbox = Inbox()
    past_scenes: tuple[PastScene, ...] = ()

    def __eq__(self, other: object) -> bool:
        """What is remembered of those who have left depends on how the state was reached, so it does not count."""
        same = ("clock", "rules", "characters", "group")
        return isinstance(other, State) and all(getattr(self, part) == getattr(other, part) for part in same)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def copy(self) -> "State":
        return replace(self, characters=self.characters.copy(), gone={})

    def past_scene(self, scene: str) -> PastScene | None:
        return next((past for past in self.past_scenes if past.id == scene), None)

    def put(self, who: str, character: Character | None) -> None:
        former = self.characters.get(who)
        if who in self.secrecy.characters or self.secrecy.former_names or (character and character.traits.secret):
            self._note_secrecy(who, former, character)
        if character is None or character.retired:
            self.characters.pop(who, None)
            self.gone[who] = character
        else:
            self.gone.pop(who, None)
            self.characters[who] = character

    def _note_secrecy(self, who: str, former: Character | None, character: Character | None) -> None:
        turns, names = self.secrecy.characters, self.secrecy.former_names
        if former and former.traits.secret and (character is None or character.name != former.name):
            names = tuple(sorted({*names, former.name}))
        if character:
            turns = with_toggle(turns, who, character.traits.secret, self.number)
            if character.retired and character.traits.secret != (character.name in names):
                names = tuple(sorted({*names} ^ {character.name}))
        self.secrecy = replace(self.secrecy, characters=turns, former_names=names)

    def anyone(self, who: str) -> Character | None:
        return self.characters.get(who) or self.gone.get(who)

    def names(self) -> dict[str, str]:
        return {who: character.name for who, character in self.characters.items()}


Waiting = WaitingRequest  # FORWARD
turned = with_toggle  # FORWARD
