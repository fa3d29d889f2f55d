"""An entry as the library returns it: redacted for its viewer, and in words."""

import datetime
from typing import Literal

from msgspec import Struct

from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.format.entries import AnyEvent, Via
from vitae_ledger.ledger.format.entries import Status as EntryStatus
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.timeline.amendments import Settlement


class LogEntry(Struct, frozen=True, kw_only=True):
    """One entry of the log, with only what its viewer may see."""

    entry: int
    command: str
    author: str = ""
    date: datetime.date
    session: int
    recorded_at: str = ""
    status: EntryStatus = "stands"
    disputed: bool = False
    # All that the entry says, in reading order. `headline`, `details` and `remarks` are these texts, by kind.
    sentences: list[Sentence] = []
    headline: str
    details: list[str] = []
    # What was typed in a dispute or an answer to one, and what a request asks for.
    words: str = ""
    asked_for: str = ""
    note: str = ""
    reason: str = ""
    # What the entry did to other entries, and what later entries did to this entry.
    remarks: list[str] = []
    events: list[AnyEvent] = []
    via: Via | None = None
    characters: list[str] = []
    # `private`: the table does not see the entry. `closed`: the table sees only what shows from outside. `withheld`:
    # the table cannot read some of its text.
    private: bool = False
    closed: bool = False
    withheld: bool = False
    # For a Storyteller: the table sees the entry, but not all that it does to every character.
    partly: bool = False
    # The entry is private only because its side scene is, so the players of that scene's cast see it.
    for_the_cast: bool = False
    pending: bool = False
    requested_by: str = ""
    target: int | None = None
    settlement: Settlement | Literal[""] = ""
    settled_by: int | None = None
    # For a player: whether they are told only that the record was corrected.
    only_corrected: bool = False
    # For a request: the title of its side scene, and what was approved, where that differs from what was asked.
    scene: str = ""
    approved: str = ""

    @property
    def is_an_open_dispute(self) -> bool:
        return self.command == "dispute" and self.status == "stands" and not self.settlement

    @property
    def related(self) -> list[int]:
        """The numbers of the ruling that a dispute is about, and of the entry that settled a dispute or a request."""
        return [number for number in (self.target if self.command == "dispute" else None, self.settled_by) if number]


class LaterRevision(Struct, frozen=True):
    """How an entry reads after one later correction, which is entry number `by`."""

    by: int
    author: str
    reason: str
    recorded_at: str
    status: EntryStatus
    refusal: str
    details: list[str]
    events: list[Event]


class EntryRecord(LogEntry, frozen=True, kw_only=True):
    """One entry with its history of revisions, from `show`. Only a Storyteller gets its hash and its stored parts."""

    hash: str | None = None
    action: Action | None = None
    added: Added | None = None
    # The entry's details and events as first recorded, before any revision.
    announced: list[str] = []
    announced_events: list[Event] = []
    revisions: list[LaterRevision] = []
    # For a Storyteller: whether `reveal` would show some player more of the entry.
    revealable: bool = False
