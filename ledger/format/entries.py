"""The stored form of an entry. docs/programmers/format.md specifies it for other readers."""

import datetime
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING, Literal, Union

import msgspec
from msgspec import Raw, Struct, field
from msgspec.structs import replace

from vitae_ledger.ledger.catalogue.actions import CATALOGUE
from vitae_ledger.ledger.format import upcast
from vitae_ledger.ledger.format.bookkeeping import Pending, Secrets
from vitae_ledger.ledger.format.places import Place as Place
from vitae_ledger.ledger.rules.added import NOTHING_ADDED, Added
from vitae_ledger.ledger.rules.events import GAME_EVENTS, TABLE, EntryUndone, Event, evolve
from vitae_ledger.ledger.rules.people.roster import Adjust, Import
from vitae_ledger.ledger.rules.people.seats import SeatEnded, SeatTaken, SheetsChanged
from vitae_ledger.ledger.rules.reviews import Decline, Dispute, Reveal, Review
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character, Clock, State

FORMAT = 4
# The regular snapshots and a correction's checkpoints fall on multiples of this number, which is part of the format.
MILESTONE = 250
_FIRST_FEW = 8  # How many entries of each kind a `Summary` lists.

Status = Literal["stands", "undone", "replaced", "void", "held"]

# An entry's topic is AMENDING for a correction, a review or an entry that lets a request lapse. An entry that reads
# only one character has that character's id, so that a rewrite can skip entries about others. The rest are SHARED.
AMENDING = "amending"
SHARED = "shared"

Via = Literal["terminal", "library", "page", "discord"]
# Who may see an entry, besides Storytellers and the seat that recorded it: all players, the acting character's player,
# the players of the cast of the side scene that it opens, or nobody.
Audience = Literal["table", "actor", "cast", "storytellers"]
# In an entry's `private_texts`, this means that all of its texts are private.
ALL_TEXT = "*"

# Closed lists: nothing else is ever decoded, whatever a stored entry names.
ACTIONS = tuple(command.action for command in CATALOGUE.values())
EVENTS: tuple[type[Event], ...] = (*GAME_EVENTS, SeatTaken, SeatEnded, SheetsChanged)

if TYPE_CHECKING:
    AnyAction = Action
    AnyEvent = Event
else:
    AnyAction = Union[ACTIONS]  # noqa: UP007
    AnyEvent = Union[EVENTS]  # noqa: UP007

EventsByCharacter = dict[str, tuple[AnyEvent, ...]]


class Revision(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a correction did to one other entry."""

    entry: int
    place: Place
    status: Status
    # The entry's new events, only for the characters whose events differ.
    events: EventsByCharacter = {}
    # None where only the status, a date or a dice pool differs.
    effect: Literal["revised", "voided"] | None = None
    refusal: str = ""
    # For a later part of a split jump: how many nights into the jump the part begins. Such a part has its own place,
    # and exists only while it stands.
    part: int = 0


class Summary(Struct, frozen=True, omit_defaults=True, gc=False):
    """How many entries a correction revises and voids, and the first few of each."""

    revised: int = 0
    voided: int = 0
    first_revised: tuple[int, ...] = ()
    first_voided: tuple[int, ...] = ()


class Checkpoint(Struct, frozen=True, omit_defaults=True, gc=False):
    """The characters, clock and rules that a correction changed, as of one point in the story.

    A character whom the correction erased is None.
    """

    characters: dict[str, Character | None] = {}
    clock: Clock | None = None
    rules: Rules | None = None

    def apply(self, state: State) -> None:
        state.clock, state.rules = self.clock or state.clock, self.rules or state.rules
        for who, character in self.characters.items():
            state.put(who, character)

    def then(self, later: "Checkpoint") -> "Checkpoint":
        """Return this checkpoint, overridden by a `later` one."""
        return Checkpoint(self.characters | later.characters, later.clock or self.clock, later.rules or self.rules)


class OlderChanges(Struct, frozen=True, gc=False):
    """The part of a large correction that is seldom read: its changes to the distant past and to retired characters."""

    revisions: tuple[Raw, ...] = ()
    milestones: dict[int, Raw] = {}
    retired: Raw = Raw(b"{}")


class Correction(Struct, frozen=True, omit_defaults=True, gc=False):
    """All that an entry changed in the story: its revisions of other entries, and its checkpoints.

    A correction that runs through years takes megabytes, so its parts are decoded only on demand.
    """

    recent_revisions: tuple[Raw, ...] = field(name="revisions")  # By entry number.
    in_play: Checkpoint = field(name="present")
    recent_milestones: dict[int, Raw] = field(name="milestones", default_factory=dict)
    # The format that the correction was read from. It is never stored, and says how to upcast the parts on decoding.
    stored_in: int = FORMAT
    # A large correction has everything from before the milestone `since` in `earlier`, which is stored last.
    since: int = 0
    stored_summary: Summary | None = field(name="summary", default=None)
    earlier: OlderChanges | None = None

    @classmethod
    def of(cls, revisions: Iterable[Revision], present: Checkpoint, milestones: dict[int, Checkpoint]) -> "Correction":
        """Encode revisions and checkpoints as a correction."""
        ordered = sorted(revisions, key=lambda revision: (revision.entry, revision.part))
        return cls(tuple(map(_raw, ordered)), present, {number: _raw(point) for number, point in milestones.items()})

    def _earlier(self) -> OlderChanges:
        return self.earlier or OlderChanges()

    @property
    def present(self) -> Checkpoint:
        """The checkpoint for the present, including retired characters. `in_play` may lack those."""
        if not self.since:
            return self.in_play
        return msgspec.json.decode(self._earlier().retired, type=Checkpoint).then(self.in_play)

    @property
    def milestones(self) -> dict[int, Raw]:
        """The encoded checkpoints, by milestone."""
        return self._earlier().milestones | self.recent_milestones

    def revisions_after(self, number: int = 0) -> list[Revision]:
        """Return the revisions of the entries after entry `number`, oldest first."""
        stored = self._earlier().revisions + self.recent_revisions if number < self.since else self.recent_revisions
        newest_first = (msgspec.json.decode(raw, type=Revision) for raw in reversed(stored))
        if self.stored_in < FORMAT:
            newest_first = (_upcast_revision(revision, self.stored_in) for revision in newest_first)
        return list(takewhile(lambda revision: revision.entry > number, newest_first))[::-1]

    def checkpoints(self, first: int, last: int) -> Iterator[tuple[int, Callable[[], Checkpoint]]]:
        """Yield each milestone from `first` to `last` that has a checkpoint, with a function that decodes it.

        The function holds a copy of the bytes, so that the entry's own can be freed.
        """
        for milestone, raw in (self.milestones if first < self.since else self.recent_milestones).items():
            if first <= milestone <= last:
                yield milestone, partial(_checkpoint, raw.copy(), self.stored_in)

    def summary(self) -> Summary:
        """Return the counts of revised and voided entries. A split correction has them stored."""
        if self.stored_summary:
            return self.stored_summary
        effects = msgspec.json.decode(b"[%b]" % b",".join(self.recent_revisions), type=list[_Effect])
        revised, voided = ([one.entry for one in effects if one.effect == kind] for kind in ("revised", "voided"))
        return Summary(len(revised), len(voided), tuple(revised[:_FIRST_FEW]), tuple(voided[:_FIRST_FEW]))


class _Effect(Struct, gc=False):
    """The two fields of a `Revision` that a summary needs, which are quicker to decode than all of it."""

    entry: int
    effect: str | None = None


def _checkpoint(raw: Raw, stored_in: int) -> Checkpoint:
    checkpoint = msgspec.json.decode(raw, type=Checkpoint)
    return upcast_checkpoint(checkpoint, stored_in) if stored_in < FORMAT else checkpoint


def _raw(part: Struct) -> Raw:
    return Raw(msgspec.json.encode(part))


class Entry(Struct, frozen=True, omit_defaults=True, gc=False):
    """One recorded action with its events, its privacy marks, and any correction that it makes."""

    format: int
    chronicle: str
    number: int
    previous: str  # The hash of the entry before.
    # Lets a writer tell its own entry from an identical one that someone else recorded in the same second.
    nonce: str
    recorded_at: str
    author: str
    action: AnyAction
    events: tuple[AnyEvent, ...]
    note: str = ""
    reason: str = ""
    put_at: Place = ()  # The entry's place, if it was put in the past. See `place`.
    replaces: int = 0  # The number of the entry whose place this entry took.
    after: int = 0  # The number of the entry that this entry was put after.
    on: datetime.date | None = None
    added: Added = NOTHING_ADDED
    via: Via | None = None
    seat: str = ""  # The seat that recorded the entry, which is then its author too.
    audience: Audience = "table"
    private_texts: tuple[str, ...] = ()  # The names of the texts that players may not read, like "note".
    public: bool = False  # The entry's text is shown even if it is about a closed character.
    by_the_table: bool = False  # The entry came from the link that all players share.
    # A request holds the action that a player asks for, and no events. Its approval holds the action again.
    request: bool = False
    approves: int = 0
    requested_by: str = ""
    # The id of the scene in the past in which the entry was played or requested.
    held_in: str = ""
    pending: Pending | None = None
    # The id of the side scene, in the present or the past, whose privacy the entry shares.
    played_in: str = ""
    secrets: Secrets | None = None
    # Stored last, so that an entry can be decoded without reading the end of a long correction.
    correction: Correction | None = None

    @property
    def subjects(self) -> tuple[str, ...]:
        """The ids of the characters that the entry is about."""
        added = self.added
        return self.action.subjects if added is NOTHING_ADDED else self.action.subjects + added.ids + added.concerns

    @property
    def reads(self) -> tuple[str, ...]:
        """The ids of the entry's subjects, and of any other named character whose state its rule depends on."""
        added = self.added
        return self.action.reads if added is NOTHING_ADDED else self.action.reads + added.ids + added.concerns

    # What an entry's privacy marks mean depends on its format. Other rooms ask these properties, and never the format.

    @property
    def was_screened(self) -> bool:
        """Whether the entry was checked for secret characters and their names when it was recorded."""
        return self.format >= 2

    @property
    def shown_by_character(self) -> bool:
        """Whether players see the entry one character at a time. An unscreened import is shown whole or not at all."""
        return self.action.shown_by_character and (self.was_screened or not isinstance(self.action, Import))

    @property
    def needs_whole_targets(self) -> bool:
        """Whether the entry's text, or the text that it reveals, is only for viewers who see every target whole.

        A dispute or an answer is then itself shown only to those viewers.
        """
        return self.format < 3

    @property
    def lifts_secrecy(self) -> bool:
        """Whether this is a `reveal` that also shows closed characters' text and once-secret characters' parts."""
        return isinstance(self.action, Reveal) and self.format >= 3

    @property
    def closes_erased_sheets(self) -> bool:
        """Whether the characters whom this undo erases are seen only from outside afterwards."""
        return self.format < 3

    @property
    def names_author_to_asker(self) -> bool:
        """Whether the player whose dispute or request is settled here sees the author, even of a private entry."""
        return self.format >= 3 and "author" not in self.private_texts

    def as_reveal(self) -> "Entry":
        """Return an unrecorded `reveal` of this entry, with which to preview what revealing it would show."""
        number = self.number
        return replace(self, format=FORMAT, action=Reveal((number,)), added=Added(spans=((number, number),)))

    @property
    def words_not_yet_preset(self) -> frozenset[str]:
        """The words of today's presets that were added after the entry was recorded, and so are typed text in it."""
        return upcast.WORDS_LACKING.get(self.format, frozenset())

    @property
    def heard_with(self) -> Added:
        """The `Added` with which to decide the entry again. For an older entry, it asks for the rules of that time."""
        return replace(self.added, older_rules=True) if self.format < 4 else self.added

    @property
    def can_be_revised(self) -> bool:
        """Whether a correction may decide the entry again: any but a request, a seat or a change of `sheets`."""
        return not (self.request or self.action.outside_the_story)

    @property
    def place(self) -> Place:
        """The entry's place in the story, which is its own number unless it was put in the past."""
        return self.put_at or (self.number,)

    @property
    def reviews(self) -> int | None:
        """The number of the entry that this one undoes, disputes, upholds, overrules, approves or declines."""
        action = self.action
        if self.approves:
            return self.approves
        return action.overrules if isinstance(action, Adjust) else getattr(action, "entry", None)

    @property
    def reviewed(self) -> tuple[int, ...]:
        """The numbers of all the entries that this one reviews: `reviews`, or each entry that an undo takes out."""
        if number := self.reviews:
            return (number,)
        return tuple(event.entry for event in self.events if type(event) is EntryUndone)

    @property
    def settles(self) -> tuple[int, ...]:
        """The numbers of the requests that this entry approves, declines, overturns or lets lapse."""
        answered = self.reviews if self.approves or type(self.action) is Decline else None
        pending = self.pending or Pending()
        return (*([answered] if answered else ()), *pending.lapses, *pending.overturns)

    @property
    def is_placed_in_a_scene(self) -> bool:
        """Whether the entry has its place in a scene in the past, open or ended. A request there has no place."""
        return bool(self.held_in and self.put_at)

    @property
    def is_only_held(self) -> bool:
        """Whether the entry only adds to a scene in the past, and neither replaces an entry nor ends the scene."""
        return self.is_placed_in_a_scene and not (self.replaces or self.added.ends_scene)

    @property
    def brings_in(self) -> bool:
        """Whether the entry ends a scene in the past, and so brings that scene into the story."""
        return bool(self.held_in) and self.added.ends_scene

    @property
    def topic(self) -> str:
        """The value for the store's indexed topic column: a character's id, `AMENDING` or `SHARED`."""
        action = self.action
        if self.correction or isinstance(action, Review) or self.reviews or (self.pending and self.pending.lapses):
            return AMENDING
        subjects = self.subjects
        alone = len(subjects) == 1 and len(action.reads) < 2
        return subjects[0] if alone and not (action.reads_the_roster or action.reads_each_character) else SHARED

    def apply_as_seen(self, state: State, *, with_retired: bool = True) -> None:
        """Advance `state`, in place, from just before this entry was recorded to just after.

        Without `with_retired`, `state.gone` may miss a correction's changes to characters who had already retired.
        """
        state.number = self.number
        if self.seat and (self.request or type(self.action) is Dispute):
            state.inbox = state.inbox.asked_by(self.seat, self.number)
            if self.request and self.format < 3:
                state.inbox = replace(state.inbox, waiting=None)
        if self.pending:
            self.pending.apply(state)
        if self.correction:
            (self.correction.present if with_retired else self.correction.in_play).apply(state)
        else:
            evolve(state, self.events)
        if self.secrets:
            self.secrets.apply(state)


def milestone_before(number: int) -> int:
    """Return the last milestone before entry `number`, or 0."""
    return (number - 1) // MILESTONE * MILESTONE


def by_character(events: Iterable[Event]) -> EventsByCharacter:
    """Group events by character id, keeping their order. The table's events are under `TABLE`."""
    groups: dict[str, list[Event]] = {}
    for event in events:
        groups.setdefault(event.who, []).append(event)
    return {who: tuple(group) for who, group in groups.items()}


def in_order(groups: EventsByCharacter) -> tuple[Event, ...]:
    """Join groups of events, with the table's first. Different characters' events do not depend on each other."""
    return (*groups.get(TABLE, ()), *(event for who, group in groups.items() if who for event in group))


def _upcast_revision(revision: Revision, stored_in: int) -> Revision:
    groups = revision.events
    if stored_in == 1:
        groups = {who: upcast.events(events) for who, events in groups.items()}
    if TABLE in groups:
        groups = groups | {TABLE: upcast.rules_in(groups[TABLE], stored_in)}
    return revision if groups is revision.events else replace(revision, events=groups)


def upcast_checkpoint(checkpoint: Checkpoint, stored_in: int) -> Checkpoint:
    """Return a checkpoint of the older format `stored_in` with its characters and rules in the present format."""
    characters = checkpoint.characters
    if stored_in == 1:
        characters = {who: character and upcast.character(character) for who, character in characters.items()}
    return Checkpoint(characters, checkpoint.clock, checkpoint.rules and upcast.rules(checkpoint.rules, stored_in))
