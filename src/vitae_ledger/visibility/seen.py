"""The redacted forms of an entry and of a recap's facts. They hold nothing hidden, so wording needs no checks."""

import datetime
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from vitae_ledger.answers import AnyView
from vitae_ledger.ledger.format.entries import Status, Via
from vitae_ledger.ledger.rules.added import NOTHING_ADDED, Added
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import Clock
from vitae_ledger.ledger.timeline.amendments import Settlement

Verb = Literal["disputed", "restored", "undone", "replaced", "void", "revised", "held", "brought-in"] | Settlement


class ViewChange(Struct, frozen=True):
    """One character's redacted views before and after a step. None means out of play, or hidden."""

    who: str
    before: AnyView | None
    after: AnyView | None


class VisibleChanges(Struct, frozen=True):
    """The differences in characters and clocks that a viewer can see, where the events are hidden."""

    characters: list[ViewChange] = []
    clocks: list[tuple[Clock, Clock]] = []

    def __bool__(self) -> bool:
        return bool(self.characters or self.clocks)


class Comment(Struct, frozen=True):
    """What a later entry, numbered `entry`, did to an earlier entry, such as disputing or undoing it."""

    verb: Verb
    entry: int
    author: str = ""
    text: str = ""


class Mentions(Struct, frozen=True):
    """The first few of the entries that an entry refers to, and their count. A hidden entry is only its number."""

    first: "list[SeenEntry | int]" = []
    in_all: int = 0


class SeenEntry(Struct, kw_only=True):
    """An entry, redacted for one viewer."""

    number: int
    status: Status = "stands"
    # The action's command, "outside" for what shows of a closed character, or "hidden" for a hidden entry.
    command: str
    # None unless the viewer may see the action itself.
    action: Action | None = None
    added: Added = NOTHING_ADDED
    subjects: tuple[str, ...] = ()
    events: list[Event] = []
    # The rolls as they were first recorded, where a correction has since changed its events.
    announced: list[Event] = []
    # The changes in view at the entry's place in the story, and the changes that a correction made to the present.
    happened: VisibleChanges = VisibleChanges()
    standing: VisibleChanges = VisibleChanges()
    corrects: bool = False
    # The public texts of a hidden action, by field.
    texts: dict[str, str] = {}
    # The name of each character in the entry, by id.
    names: dict[str, str] = {}
    author: str = ""
    note: str = ""
    reason: str = ""
    recorded_at: str = ""
    via: Via | None = None
    request: bool = False
    # For a request in a visible side scene: the scene's title, and whether the scene is in the past.
    scene: str = ""
    in_the_past: bool = False
    # For an undo that discards a visible side scene: the scene's title.
    discarded: str = ""
    # A request's approval, if that approved another action than the one requested.
    approved: "SeenEntry | None" = None
    approves: int = 0
    requested_by: str = ""
    # The entry approves an attack late, and was put at the end of the turn in which the attack was requested.
    in_its_own_turn: bool = False
    on: datetime.date | None = None
    targets: Mentions = Mentions()
    replaces: Mentions = Mentions()
    after: Mentions = Mentions()
    restores: Mentions = Mentions()
    revised: Mentions = Mentions()
    voided: Mentions = Mentions()
    comments: list[Comment] = []
    disputed: bool = False
    settled: Comment | None = None
    # In order: the entry is hidden from the table; the table sees only its outside or one character's part; the table
    # may not read some of its text.
    private: bool = False
    closed: bool = False
    withheld: bool = False
    # In order: the table sees only part of the entry; the entry is private only because its side scene is.
    partly: bool = False
    for_the_cast: bool = False


# Recaps

# fmt: off
Kind = Literal[
    "blow", "squared up", "burned", "sunburned", "fell", "hurt",
    "frenzy", "red fear", "held off frenzy", "held off red fear", "drink", "bond", "botched hunt",
    "staked", "unstaked", "torpor", "starved", "long asleep", "rose", "rose later",
    "died", "final death", "killed", "destroyed", "drained", "diablerie", "embrace", "revived",
    "time", "note", "overturned", "flashback",
]
# fmt: on
DEATHS: tuple[Kind, ...] = ("died", "final death", "killed", "destroyed", "drained")


class RecapCharacter(Struct, frozen=True, gc=False):
    """A character as a recap names and groups them."""

    id: str
    name: str
    # For an extra: the name of the group, like "Thug".
    crowd: str = ""
    # Whether the viewer knows that this is a player character.
    leads: bool = False

    @property
    def party(self) -> str:
        """A key that all the extras of one crowd share, and that is any other character's alone."""
        return self.crowd or f"#{self.id}"

    def naming_order(self) -> tuple[bool, bool, bool]:
        """Return a sort key: player characters first, then other named ones, then extras, then someone unseen."""
        return not self.leads, self == UNSEEN, bool(self.crowd)


UNSEEN = RecapCharacter("", "someone unseen")


class Setting(Struct, eq=False):
    """One scene, from its opening to its end. Happenings in the same scene share the same object."""

    title: str = ""


class Happening(Struct, gc=False):
    """One fact that a recap may report, such as a blow, a death or a note."""

    kind: Kind
    entry: int
    date: datetime.date
    who: RecapCharacter = UNSEEN
    # The character on whom `who` acted. A blow is the other way round: `other` struck `who`.
    other: RecapCharacter | None = None
    setting: Setting | None = None
    # The nights of a jump, the step that a bond reaches, the turn of a blow, or the number of rulings overturned.
    amount: int = 0
    # A note, a reason or a title. For a wound or a death: its typed source, if that is not a character.
    text: str = ""
    # For a blow: the viewer saw it leave a mark.
    marked: bool = False
    # Whether the happening is how a correction left things, and not something that was played at this point.
    turned_out: bool = False
    # For an overturned ruling: its command, if the viewer may see that. It is "session" for a whole game session.
    command: str = ""
    # For an entry that overturns: each ruling, once for each character whom the ruling was about.
    rulings: "Sequence[Happening]" = ()
    also: tuple[int, ...] = ()  # The other entries that this is drawn from.
    # For a flashback: what happened in it. For an overturned fight: its blows, and who squared up.
    inside: "Sequence[Happening]" = ()

    @property
    def victim(self) -> str:
        """The id of the character who died in this happening, or ""."""
        return (self.other or self.who).id if self.kind in (*DEATHS, "diablerie") else ""


class ClosingCondition(Struct, frozen=True, gc=False):
    """The bad state that a character is left in at the end of a recap, as far as the viewer sees it."""

    who: RecapCharacter
    # The character's health level if it is "wounded" or worse, and otherwise "".
    level: str
    hungry: bool
    staked: bool
    asleep: bool
    rises_on: datetime.date | None
