"""An entry as one viewer gets it. It holds nothing that they may not read, so it can be worded for anyone."""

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
    """Two views of one character that differ. None is out of play, or out of view."""

    who: str
    before: AnyView | None
    after: AnyView | None


class VisibleChanges(Struct, frozen=True):
    """What can be seen to change, where the events are not shown."""

    characters: list[ViewChange] = []
    clocks: list[tuple[Clock, Clock]] = []

    def __bool__(self) -> bool:
        return bool(self.characters or self.clocks)


class Comment(Struct, frozen=True):
    """What a later entry did with this one."""

    verb: Verb
    entry: int
    author: str = ""
    text: str = ""


class Mentions(Struct, frozen=True):
    """The first few of some other entries. One that the viewer does not get is only a number."""

    first: "list[SeenEntry | int]" = []
    in_all: int = 0


class SeenEntry(Struct, kw_only=True):
    number: int
    status: Status = "stands"
    # The action's own, "outside" for what shows of a closed character, or "hidden" where they do not get the entry.
    command: str
    # None unless they get the action itself.
    action: Action | None = None
    added: Added = NOTHING_ADDED
    subjects: tuple[str, ...] = ()
    events: list[Event] = []
    # The rolls as they were first recorded, where a correction has since changed its events.
    announced: list[Event] = []
    # What happened in the story, and how things stand after a correction.
    happened: VisibleChanges = VisibleChanges()
    standing: VisibleChanges = VisibleChanges()
    corrects: bool = False
    # Public text of an action that they do not get, by field.
    texts: dict[str, str] = {}
    # Of everyone in it, by id.
    names: dict[str, str] = {}
    author: str = ""
    note: str = ""
    reason: str = ""
    recorded_at: str = ""
    via: Via | None = None
    request: bool = False
    # For a request in a side scene that they see: its title, and whether it is played in the past.
    scene: str = ""
    in_the_past: bool = False
    # For an undo that discards a side scene which they see: its title.
    discarded: str = ""
    # A request's approval, if that is for another action than was asked.
    approved: "SeenEntry | None" = None
    approves: int = 0
    requested_by: str = ""
    # It approves an attack late, and was put at the end of the turn in which that was asked for.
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
    # The table does not get it; gets only what shows from outside; or cannot read some of its text.
    private: bool = False
    closed: bool = False
    withheld: bool = False
    # The table gets it, but not all of it; or it is private only as its side scene is.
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
    id: str
    name: str
    # For an extra: what they are one of, like "Thug".
    crowd: str = ""
    # Whether the viewer knows them for no NPC.
    leads: bool = False


UNSEEN = RecapCharacter("", "someone unseen")


class Setting(Struct, eq=False):
    """One scene, from its opening to its end."""

    title: str = ""


class Happening(Struct, gc=False):
    kind: Kind
    entry: int
    date: datetime.date
    who: RecapCharacter = UNSEEN
    # The one whom `who` did it to. For a blow, `who` took it and this one dealt it.
    other: RecapCharacter | None = None
    setting: Setting | None = None
    # The nights of a jump, the step that a bond is taken to, the turn of a blow, or the rulings overturned.
    amount: int = 0
    # A note, a reason or a title. For a wound or a death: what was typed as its source, if that is no character.
    text: str = ""
    # For a blow: the viewer saw it leave a mark.
    marked: bool = False
    # It is how a correction left things, and did not happen there and then.
    turned_out: bool = False
    # For an overturned ruling: its command, if the viewer knows that. "session" for all of one.
    command: str = ""
    # For what one entry overturned: each ruling, once for everyone whom it was about.
    rulings: "Sequence[Happening]" = ()
    also: tuple[int, ...] = ()  # Other entries that tell of it.
    # For a flashback: what happened in it. For an overturned fight: its blows, and who squared up.
    inside: "Sequence[Happening]" = ()

    @property
    def victim(self) -> str:
        """The id of whoever died in it, if anyone did."""
        return (self.other or self.who).id if self.kind in (*DEATHS, "diablerie") else ""


class ClosingCondition(Struct, frozen=True, gc=False):
    """How someone is left, as far as the viewer sees."""

    who: RecapCharacter
    # Their level of health, if that is bad.
    level: str
    hungry: bool
    staked: bool
    asleep: bool
    rises_on: datetime.date | None


Changes = VisibleChanges  # FORWARD
