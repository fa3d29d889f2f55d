"""`State`, the whole of a chronicle at one moment, and its parts other than the characters."""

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
    """A side scene that is open tonight. `turn` is 0 outside a fight."""

    id: str  # The number of the entry that opened it.
    title: str
    turn: int = 0


class Clock(Struct, frozen=True, omit_defaults=True, gc=False):
    """Where play has got to: the date, the game session, the open side scenes, and each fight's turn."""

    date: datetime.date
    session: int = 0
    turn: int = 0  # In the main scene. 0 outside a fight.
    scenes: tuple[SideScene, ...] = ()

    def side_scene(self, scene: str) -> SideScene | None:
        return next((side for side in self.scenes if side.id == scene), None)

    def turn_in(self, scene: str) -> int:
        """Return the current turn of the fight in `scene`, or 0 if there is none. An unknown id is the main scene."""
        side = self.side_scene(scene)
        return side.turn if side else self.turn


class Person(Struct, frozen=True, omit_defaults=True, gc=False):
    """A player or Storyteller who has a seat."""

    name: str
    since: int  # The number of the entry that seated them. A link is valid only for that seating.
    storyteller: bool = False
    trusted: bool = False
    discord: str = ""


class Group(Struct, frozen=True, omit_defaults=True, gc=False):
    """The people who have seats, and whether players' sheets are closed to each other."""

    seats: tuple[Person, ...] = ()
    sheets_closed: bool = False

    def seat(self, name: str) -> Person | None:
        wanted = fold(name)
        return next((person for person in self.seats if fold(person.name) == wanted), None)

    def is_open(self, traits: Traits) -> bool:
        """Whether the other players see this sheet whole, unless it is secret."""
        return not (traits.npc or self.sheets_closed) if traits.open is None else traits.open


class Secrecy(Struct, frozen=True, omit_defaults=True, gc=False):
    """The history of who was secret and who was a Storyteller, which decides who may see an earlier entry.

    It follows the entries as seen, so no correction rewrites it.
    """

    # The numbers of the entries that toggled a character's secrecy (by id) and a person's being a Storyteller
    # (by folded name). The first turns it on, the second off, and so on.
    characters: dict[str, tuple[int, ...]] = {}
    storytellers: dict[str, tuple[int, ...]] = {}
    # The names that secret characters have had, other than those in play tonight. Free text could leak them.
    former_names: tuple[str, ...] = ()
    # For each scene in the past: toggles like `characters`, made by that scene's own entries.
    in_scenes: dict[str, dict[str, tuple[int, ...]]] = {}

    def was_secret(self, who: str, number: int, held_in: str = "") -> bool:
        """Whether the character was secret just before or just after entry `number` was recorded.

        For an entry that is `held_in` a scene in the past, being secret in that scene also counts.
        """
        if held_in in self.in_scenes and _was_on(self.in_scenes[held_in].get(who, ()), number):
            return True
        return who in self.characters and _was_on(self.characters[who], number)

    def was_storyteller(self, seat: str, number: int) -> bool:
        """Whether the seat's last change up to entry `number` made it a Storyteller's."""
        return bisect_right(self.storytellers.get(fold(seat), ()), number) % 2 == 1


def _was_on(toggles: tuple[int, ...], number: int) -> bool:
    """Whether a switch that the entries `toggles` flipped was on just before or just after entry `number`."""
    return bisect_right(toggles, number) % 2 == 1 or number in toggles


def with_toggle(toggles: dict[str, tuple[int, ...]], key: str, on: bool, number: int) -> dict[str, tuple[int, ...]]:
    """Return `toggles` with entry `number` switching `key` on or off, or unchanged if it is already so."""
    so_far = toggles.get(key, ())
    return toggles if len(so_far) % 2 == on else toggles | {key: (*so_far, number)}


# How many entry numbers `Inbox.newest` keeps for each seat.
NEWEST_ASKED = 8


class PastScene(Struct, frozen=True, gc=False):
    """A side scene that is left open in the past."""

    id: str
    title: str
    # The place of the entry that opened the scene in the past, or of the entry that moved time on without it.
    place: tuple[int, ...]


class WaitingRequest(Struct, frozen=True, omit_defaults=True, gc=False):
    """A player's request that is not yet answered: whose it is, for which character, and in which scene."""

    seat: str
    who: str = ""
    scene: str = ""
    is_an_attack: bool = False


class Inbox(Struct, frozen=True, omit_defaults=True, gc=False):
    """An index of players' requests and disputes, as seen."""

    # The unanswered requests, by entry number. None if they are unknown, and the entries must be searched.
    waiting: dict[int, WaitingRequest] | None = {}
    # The numbers of each seat's newest requests and disputes, by the seat's folded name.
    newest: dict[str, tuple[int, ...]] = {}

    def asked_by(self, seat: str, number: int) -> "Inbox":
        """Return the inbox with entry `number` added as the seat's newest request or dispute."""
        return replace(
            self, newest=self.newest | {fold(seat): (*self.newest.get(fold(seat), ()), number)[-NEWEST_ASKED:]}
        )


class State(Struct, eq=False):
    """A chronicle at one moment. Events change it in place.

    Characters are immutable, so a copy is cheap, and a character whom no event touched stays the same object.
    """

    clock: Clock
    rules: Rules
    characters: dict[str, Character] = {}
    # The characters who have left since this state was loaded: retired, or None where a correction erased them.
    # Snapshots leave this out, so that years of retired extras never slow loading down.
    gone: dict[str, Character | None] = {}
    group: Group = Group()
    secrecy: Secrecy = Secrecy()
    number: int = 0  # The entry that was last applied as seen.
    inbox: Inbox = Inbox()
    past_scenes: tuple[PastScene, ...] = ()

    def __eq__(self, other: object) -> bool:
        """Compare only the game itself. The other fields depend on how the state was reached."""
        same = ("clock", "rules", "characters", "group")
        return isinstance(other, State) and all(getattr(self, part) == getattr(other, part) for part in same)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def copy(self) -> "State":
        """Return a copy that events can change independently. Its `gone` starts empty."""
        return replace(self, characters=self.characters.copy(), gone={})

    def past_scene(self, scene: str) -> PastScene | None:
        return next((past for past in self.past_scenes if past.id == scene), None)

    def put(self, who: str, character: Character | None) -> None:
        """Store a character, and keep `secrecy` up to date. A retired character, or None, goes to `gone`."""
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
        """Update `secrecy` for a character's change from `former`: their toggles, and any secret name left behind."""
        toggles, names = self.secrecy.characters, self.secrecy.former_names
        if former and former.traits.secret and (character is None or character.name != former.name):
            names = tuple(sorted({*names, former.name}))
        if character:
            toggles = with_toggle(toggles, who, character.traits.secret, self.number)
            if character.retired and character.traits.secret != (character.name in names):
                names = tuple(sorted({*names} ^ {character.name}))
        self.secrecy = replace(self.secrecy, characters=toggles, former_names=names)

    def anyone(self, who: str) -> Character | None:
        """Return the character with this id, whether in play or in `gone`, or None."""
        return self.characters.get(who) or self.gone.get(who)

    def names(self) -> dict[str, str]:
        """Return the name of each character who has not retired, by id."""
        return {who: character.name for who, character in self.characters.items()}
