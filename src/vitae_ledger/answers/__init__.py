"""What a caller gets back. Their fields are the keys of the JSON output."""

import datetime
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.answers.characters import CharacterView
from vitae_ledger.answers.sentences import DETAILS, Sentence, of_kind, texts
from vitae_ledger.ledger.errors import Unconfirmed
from vitae_ledger.ledger.format.entries import AnyEvent, Via
from vitae_ledger.ledger.format.entries import Status as EntryStatus
from vitae_ledger.ledger.remedies import Advice
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.events import AwakeningResult, Event, Rolled
from vitae_ledger.ledger.rules.fights.rolls import ANY_ROLL
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import PlainTraits
from vitae_ledger.ledger.rules.track import Severity
from vitae_ledger.ledger.timeline.amendments import Settlement

if TYPE_CHECKING:

    class OutsideView(Struct, frozen=True):
        """A closed character. It has every key of a `CharacterView`, and all but these are None."""

        id: str
        name: str
        track: str | None = None
        level: str | None = None
        state: Literal["active", "incapacitated", "torpor", "dead"] | None = None
        staked: bool | None = None
        scene: str | None = None

        def __getattr__(self, key: str) -> None: ...

else:
    _KEYS = [(key, Any, None) for key in CharacterView.__struct_fields__]
    OutsideView = msgspec.defstruct("OutsideView", _KEYS, frozen=True, module=__name__)

AnyView = CharacterView | OutsideView


def view_from_json(fields: dict[str, Any]) -> AnyView:
    if fields["kind"] is None:
        return OutsideView(**fields)
    # A player gets None for a trait that players may not see.
    hidden = {key: None for key in PlainTraits.__struct_fields__ if fields.get(key, "") is None}
    shown = {key: value for key, value in fields.items() if key not in hidden}
    return replace(msgspec.convert(shown, CharacterView), **hidden)


class SeatView(Struct, frozen=True):
    name: str
    role: Literal["player", "storyteller"]
    trusted: bool
    characters: list[str]
    discord: str = ""


class SceneView(Struct, frozen=True):
    title: str
    turn: int
    order: list[str] = []
    id: str = ""
    date: datetime.date | None = None
    # It is played in the past, on that night.
    past: bool = False


class Status(Struct, frozen=True):
    title: str
    date: datetime.date
    session: int
    turn: int
    characters: list[AnyView]
    scenes: list[SceneView] = []
    # In a countdown, the ids of the sleepers who have a blood bond.
    dreamers: list[str] = []
    # The names of those in the fight's order who can act, first to last.
    order: list[str] = []


class RollView(Struct, frozen=True):
    """What came of a `roll`."""

    dice: list[int]
    successes: int
    botch: bool

    @classmethod
    def among(cls, events: Iterable[Event]) -> "RollView | None":
        rolls = (event for event in events if isinstance(event, Rolled) and event.purpose == ANY_ROLL)
        return next((cls(list(roll.dice), roll.successes, roll.botch) for roll in rolls), None)


class Attempt(Struct, frozen=True):
    entry: int
    id: str
    name: str
    date: datetime.date
    dice: list[int]
    successes: int
    outcome: AwakeningResult


class LogEntry(Struct, frozen=True, kw_only=True):
    entry: int
    command: str
    author: str = ""
    date: datetime.date
    session: int
    recorded_at: str = ""
    status: EntryStatus = "stands"
    disputed: bool = False
    # All that it says, in the order of reading. `headline`, `details` and `remarks` are their texts, by kind.
    sentences: list[Sentence] = []
    headline: str
    details: list[str] = []
    # What was typed in a dispute or an answer to one, and what a request asks for.
    words: str = ""
    asked_for: str = ""
    note: str = ""
    reason: str = ""
    # What it did to other entries, and they to it.
    remarks: list[str] = []
    events: list[AnyEvent] = []
    via: Via | None = None
    characters: list[str] = []
    # The table does not see it; sees only what shows from outside; or cannot read some of its text.
    private: bool = False
    closed: bool = False
    withheld: bool = False
    # For a Storyteller: the table gets it, but not the whole part of everyone in it.
    partly: bool = False
    # It is private only as its side scene is, so the cast's players get it.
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
        """The ruling that a dispute is about, and the entry that settled a dispute or a request."""
        return [number for number in (self.target if self.command == "dispute" else None, self.settled_by) if number]


class Habits(Struct, frozen=True):
    """A character's latest weapons, the newest first, and what they last hunted with."""

    weapons: list[str]
    hunt_pool: int | None = None
    hunt_difficulty: int | None = None


class Glance(Struct, frozen=True):
    """What a live page shows. Viewers share its parts, so change none of them."""

    head: int
    seal: str
    status: Status
    rules: Rules
    seat: SeatView | None
    offers: dict[str, list[str]]
    # The newest of each, oldest first, and whether there are more.
    attempts: list[Attempt]
    earlier_attempts: bool
    log: list[LogEntry]
    earlier_entries: bool
    # A player's newest requests and disputes, and all their requests that wait.
    mine: list[LogEntry]
    # For a Storyteller, the numbers of the requests that wait, in the sequence in which all would be approved.
    waiting: list[int]
    # By number, the entries that are `related` to those in `log`, if the viewer sees them.
    related: dict[int, LogEntry]
    # For a player: by scene in the past, the ids of their own characters who are in it.
    own_in_the_past: dict[str, list[str]]


class LaterRevision(Struct, frozen=True):
    by: int
    author: str
    reason: str
    recorded_at: str
    status: EntryStatus
    refusal: str
    details: list[str]
    events: list[Event]


class EntryRecord(LogEntry, frozen=True, kw_only=True):
    """One entry whole. Only a Storyteller gets its hash and its stored parts."""

    hash: str | None = None
    action: Action | None = None
    added: Added | None = None
    announced: list[str] = []
    announced_events: list[Event] = []
    revisions: list[LaterRevision] = []
    # For a Storyteller: whether `reveal` would show some player more of it.
    revealable: bool = False


class Cause(Struct, frozen=True):
    entry: int
    headline: str


class BoxCause(Cause, frozen=True):
    box: int
    level: str
    severity: Severity


class Why(Struct, frozen=True):
    character: AnyView
    boxes: list[BoxCause]
    torpor: Cause | None
    stake: Cause | None
    death: Cause | None


class StatementLine(Struct, frozen=True):
    entry: int
    date: datetime.date
    headline: str
    change: int
    balance: int


class Statement(Struct, frozen=True):
    character: AnyView
    lines: list[StatementLine]


class Bond(Struct, frozen=True):
    thrall: str
    regnant: str
    step: int
    # For a ghoul who still has vitae, if they are not fed again. None while time cannot empty their pool.
    fades_on: datetime.date | None


class Outcome(Struct, frozen=True):
    entry: int
    command: str
    # All that it says, beginning with what happened. The properties below are their texts, by kind.
    sentences: list[Sentence]
    events: list[AnyEvent] = []
    # Those whom it touched, after and before. One who is missing from a list was not there then.
    characters: list[AnyView] = []
    before: list[AnyView] = []
    date: str = ""
    turn: int = 0  # In the main scene, or in the side scene whose turn or initiative this entry is.
    roll: RollView | None = None
    # For a correction: the later entries that it changes.
    revised: list[int] = []
    voided: list[int] = []
    advice: list[Advice] = []
    # Pass it to `record` as `confirmed` to record exactly this, with these dice.
    token: str = ""
    # Whether it is only a request, whether the table does not get it, and whether the safety net kept text back.
    pending: bool = False
    private: bool = False
    withheld: bool = False
    # For a Storyteller: whether the table gets it, but not all of it or of its text.
    partly: bool = False
    # Whether it or some text of it is kept from the table, and `reveal` would show some player more.
    revealable: bool = False
    # The entry as the table reads it, if at all.
    told: LogEntry | None = None
    # For an answer to requests, or one of several entries: each entry. And the requests that go on waiting, refused.
    entries: list[int] = []
    left: list[int] = []
    # The approved requests for which the ledger threw dice.
    rolled: list[int] = []
    # For the passing of time: how many requests wait.
    waiting: int = 0
    # For the end of a scene in the past: the names of those whom `wake` would rouse.
    may_rise: list[str] = []

    @property
    def declared(self) -> Sentence:
        return of_kind(self.sentences, "headline")[0]

    @property
    def headline(self) -> str:
        return self.declared.text

    @property
    def details(self) -> list[str]:
        return texts(self.sentences, *DETAILS)

    @property
    def consequences(self) -> list[str]:
        """What a correction comes to, and then each later entry that it changes."""
        return texts(self.sentences, "effect", "later", "disclosed")

    @property
    def changed_pools(self) -> list[str]:
        return texts(self.sentences, "pool")

    @property
    def moved(self) -> list[str]:
        """The entries that leave the story or come back into it."""
        return texts(self.sentences, "moved")

    @property
    def visibility(self) -> list[str]:
        """What players are told or will see, where that is not simply the entry."""
        return texts(self.sentences, "secrecy", "told")

    @property
    def questions(self) -> list[str]:
        """What a Storyteller is asked before it is recorded. A dry run and `yes` ask nothing, and have it only here."""
        return texts(self.sentences, "question")


class NeedsConfirmation(Unconfirmed):
    """Nothing was recorded. `preview` says what would be."""

    def __init__(self, cause: str, code: str, preview: Outcome) -> None:
        super().__init__(cause, code)
        self.preview = preview
