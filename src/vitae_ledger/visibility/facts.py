"""What must be loaded before anything is redacted. Whatever is missing here is not shown."""

from collections.abc import Container, Iterable

from msgspec import Struct

from vitae_ledger.ledger.corrections.amendments import CorrectedEntry, Settled
from vitae_ledger.ledger.format.entries import Entry, Place, Revision
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.ledger.rules.reviews import Review, Undo
from vitae_ledger.ledger.rules.state import Character, State

MOST_TARGETS = 2_000


class Point(Struct, frozen=True):
    """Just before `place` in the story, with the corrections that had been made by entry `head`."""

    place: Place
    head: int
    # For a night inside a jump: the jump at that place, with only what had happened by then.
    partial: CorrectedEntry | None = None

    @classmethod
    def now(cls, head: int) -> "Point":
        return cls((head + 1,), head)


class Step(Struct, frozen=True):
    """The state on each side of an entry. It may leave out the characters who are the same on both."""

    before: State
    after: State
    start: Point
    end: Point
    # It is what a correction did to the present, and not something that happened in the story.
    corrects: bool = False

    def changed(self) -> list[tuple[str, Character | None, Character | None]]:
        was, now = self.before.characters, self.after.characters
        return [(who, was.get(who), now.get(who)) for who in was | now if was.get(who) is not now.get(who)]


class Departure(Struct, frozen=True):
    """One who is no longer in play, as they last were."""

    character: Character
    added_by: Entry
    erased_by: Entry | None = None


class Said(Struct, frozen=True):
    """What later entries have said of one."""

    # The disputes, and the answers to them, that stand.
    reviews: list[Entry] = []
    open_disputes: list[Entry] = []
    revisions: list[tuple[Entry, Revision]] = []
    settled: Settled | None = None

    @property
    def speakers(self) -> list[Entry]:
        return [*self.reviews, *(by for by, _ in self.revisions), *([self.settled.by] if self.settled else ())]


# A piece of typed text on a character: its slot, such as "path" or "condition", the text, and the point's values.
HeldText = tuple[str, str, Place, int]


class Facts(Struct):
    present: State
    head: int
    departed: dict[str, Departure] = {}
    entries: dict[int, Entry] = {}
    # By entry: its steps as it last stood, and the newest `reveal` or `hide` that reaches it and stands.
    steps: dict[int, list[Step]] = {}
    disclosures: dict[int, Entry] = {}
    # By character, the entries that gave each of their texts.
    givers: dict[str, dict[HeldText, list[int]]] = {}
    # By side scene, the entry that opened it and then its replacements.
    openings: dict[str, list[int]] = {}
    past_casts: dict[str, list[str]] = {}
    rule_changes: list[int] = []

    def character(self, who: str) -> Character | None:
        """As they are now, or last were."""
        departure = self.departed.get(who)
        return self.present.characters.get(who) or (departure.character if departure else None)

    def givers_of(self, who: str, slot: str, text: str, point: Point) -> list[Entry]:
        return [self.entries[n] for n in self.givers.get(who, {}).get((slot, text, point.place, point.head), ())]

    def lineage(self, entries: Iterable[Entry], known: Container[int] = ()) -> list[Entry]:
        """These, their targets and theirs in turn, oldest first, short of those that are `known`."""
        found, waiting = dict[int, Entry](), list(entries)
        while waiting:
            if (entry := waiting.pop()).number not in found and entry.number not in known:
                found[entry.number] = entry
                waiting += (self.entries[number] for number in (*targets(entry), *entry.added.answers))
        return [found[number] for number in sorted(found)]


def is_vast(entry: Entry) -> bool:
    """An undo of more entries than can be weighed at each reading. Players are told only that it is a correction."""
    return len(entry.events) > MOST_TARGETS and isinstance(entry.action, Undo)


def targets(entry: Entry) -> tuple[int, ...]:
    """The entries that it corrects, disputes or answers. A vast undo is read without them."""
    if is_vast(entry):
        return ()
    if isinstance(entry.action, Review) or entry.approves:
        return (*entry.reviewed, entry.replaces) if entry.replaces else entry.reviewed
    return (entry.replaces,) if entry.replaces else ()


def involved(entry: Entry, events: Iterable[Event] = ()) -> set[str]:
    return {*entry.subjects, entry.added.attacker, *(event.who for event in (*entry.events, *events))} - {""}
