"""An entry as one viewer gets it. It holds nothing that they may not read, so it can be worded for anyone."""

import datetime
from typing import Literal

from msgspec import Struct

from vitae_ledger.ledger.format.entries import Status, Via
from vitae_ledger.ledger.rules.added import NOTHING_ADDED, Added
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import Clock
from vitae_ledger.ledger.timeline.amendments import Settlement
from vitae_ledger.visibility.characters import Change

Verb = Literal["disputed", "restored", "undone", "replaced", "void", "revised", "held", "brought-in"] | Settlement


class Changes(Struct, frozen=True):
    """What can be seen to change, where the events are not shown."""

    characters: list[Change] = []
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
    happened: Changes = Changes()
    standing: Changes = Changes()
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
