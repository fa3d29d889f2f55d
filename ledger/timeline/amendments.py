"""An in-memory index of what later entries did to earlier ones: statuses, revisions, reviews and settlements.

An amending entry is one that bears on other entries: a correction, a review, or one that lets a request lapse.
"""

from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.format.entries import (
    AMENDING,
    Checkpoint,
    Entry,
    EventsByCharacter,
    Revision,
    Status,
    by_character,
    in_order,
    milestone_before,
)
from vitae_ledger.ledger.format.places import Place, group_of, in_jump
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.ledger.rules.reviews import Decline, Dispute, Review, Undo, Uphold
from vitae_ledger.ledger.store.stream import Stream

# An entry with one of these statuses has a place in the story. A void one keeps its place, but its events do not apply.
IN_STORY = ("stands", "void")
# The statuses of an entry that has a place: in the story or, if it is held, in a scene that is open in the past.
IN_FORCE = (*IN_STORY, "held")
by_place = attrgetter("place")
_NO_DIFFERENCE = Checkpoint()
Settlement = Literal["approved", "declined", "withdrawn", "undone", "lapsed", "upheld", "overturned", "overruled"]

# The settlements in which the request or dispute was itself undone: by its author, or by someone else.
TAKEN_OUT = ("withdrawn", "undone")


class Resolution(Struct, frozen=True):
    """How a request or a dispute was settled (`way`), and the entry that settled it (`by`)."""

    way: Settlement
    by: Entry
    # For an approval: the version of the approved entry that is in force, which may be a later replacement.
    as_approved: Entry | None = None


class CorrectedEntry(Struct, gc=False):
    """An entry, or one part of a jump, with its corrected status and events.

    An entry that does not stand still has its last `events`, so use `happened` for those that count.
    """

    entry: Entry
    status: Status
    events: tuple[Event, ...]
    place: Place = ()  # By default, the entry's.
    part: int = 0  # How many nights into the jump this part begins.
    refusal: str = ""  # Why the rules refuse a held entry, which then has no events.

    def __post_init__(self) -> None:
        self.place = self.place or self.entry.place

    @property
    def happened(self) -> tuple[Event, ...]:
        """The events that count in the story: none unless the entry stands."""
        return self.events if self.status == "stands" else ()


class Amendments:
    """An index of the amending entries that bear on the entries in (after, until], as of entry `head`.

    Whatever amends an entry was recorded later, so only the amending entries past `after` are read. A caller who knows
    which of them matter can list their numbers in `among`.
    """

    def __init__(self, stream: Stream, after: int, until: int, head: int, among: Iterable[int] | None = None) -> None:
        self._after, self._until = after, until
        # The amending entries by number, without their corrections, which can be large.
        self.entries: dict[int, Entry] = {}
        # By entry number: each correction that revised the entry, with its revision (but not of a jump's later parts),
        # and each review of the entry.
        self.revisions: dict[int, list[tuple[Entry, Revision]]] = defaultdict(list)
        self.reviews: dict[int, list[Entry]] = defaultdict(list)
        # By request number: the entries that approve, decline or overturn the request, or let it lapse.
        self.answers: dict[int, list[Entry]] = defaultdict(list)
        # The reveals and hides.
        self.disclosures: list[Entry] = []
        # By scene in the past: the original entry in each of the scene's places, in story order.
        self.held: dict[str, list[Entry]] = defaultdict(list)
        # By place: the entries that replaced the original there, oldest first.
        self.replacements: dict[Place, list[Entry]] = defaultdict(list)
        # By the prefix of a group (see `group_of`): the entries that were put in the group, in story order.
        self.groups: dict[Place, list[Entry]] = defaultdict(list)
        # By the milestone before their place: the amending entries that act in the story, and those that are reviews.
        self.acting: dict[int, list[Entry]] = defaultdict(list)
        self.reviewing: dict[int, list[Entry]] = defaultdict(list)
        # By milestone, then by a jump's place: the nights of the jump on which an entry was ever put.
        self.cuts: dict[int, dict[Place, set[int]]] = defaultdict(dict)
        # By the milestone before their number: the entries that a story need not fetch from the stream, since they are
        # amending entries, which are held here, or are out of the story.
        self.skipped: dict[int, set[int]] = defaultdict(set)
        self._statuses: dict[int, Status] = {}
        self._events: dict[int, EventsByCharacter] = {}
        self._part_revisions: dict[int, list[tuple[Entry, Revision]]] = {}
        self._checkpoints: dict[int, Checkpoint] = {}
        self._undecoded: dict[int, list[Callable[[], Checkpoint]]] = defaultdict(list)
        if among is None:
            amending = stream.on_topics([AMENDING], after, head)
        else:
            amending = iter(stream.numbered(number for number in among if number <= head).values())
        for entry in amending:
            self.add(entry)

    def add(self, entry: Entry) -> list[Revision]:
        """Index the next amending entry, and return its revisions of the entries past `after`."""
        revisions, correction = [], entry.correction
        if correction:
            entry = replace(entry, correction=None)
            revisions = correction.revisions_after(self._after)
            for milestone, decode in correction.checkpoints(self._after, self._until):
                self._undecoded[milestone].append(decode)
        self._index(entry)
        for revision in revisions:
            self._revise(entry, revision)
        return revisions

    def _index(self, entry: Entry) -> None:
        """File an amending entry under the entries, places and scenes that it bears on."""
        place, milestone = entry.place, milestone_before(entry.place[0])
        self.entries[entry.number] = entry
        self.skipped[milestone_before(entry.number)].add(entry.number)
        (self.reviewing if isinstance(entry.action, Review) else self.acting)[milestone].append(entry)
        for number in entry.reviewed:
            self.reviews[number].append(entry)
        for number in entry.settles:
            self.answers[number].append(entry)
        if entry.added.spans:
            self.disclosures.append(entry)
        if entry.replaces:
            self.replacements[place].append(entry)
        elif entry.put_at:
            insort(self.groups[group_of(place)], entry, key=by_place)
            if entry.held_in:
                insort(self.held[entry.held_in], entry, key=by_place)
            jump, nights = in_jump(place)
            if nights:
                self.cuts[milestone].setdefault(jump, set()).add(nights)

    def _revise(self, by: Entry, revision: Revision) -> None:
        """Apply one revision, which the correction `by` made, to the statuses and events."""
        number = revision.entry
        if not revision.part and revision.status != self._statuses.get(number, "stands"):
            self._statuses[number] = revision.status
            skipped = self.skipped[milestone_before(number)]
            if revision.status in IN_STORY and number not in self.entries:
                skipped.discard(number)
            else:
                skipped.add(number)
        if revision.place[0] > self._until:
            return
        # A held entry's own correction only gives it its status, which is no revision of it.
        if by.number == number and revision.status == "held":
            return
        if revision.part:
            self._part_revisions.setdefault(number, []).append((by, revision))
        else:
            self.revisions[number].append((by, revision))
            if revision.events:
                self._events.setdefault(number, {}).update(revision.events)

    def status(self, number: int) -> Status:
        return self._statuses.get(number, "stands")

    def last_stood(self, entry: Entry, head: int) -> int | None:
        """Return the last head at which `entry` stood or was held: `head` itself if it still does.

        Returns None if the entry last stood just as it was recorded, neither back-dated nor revised.
        """
        if self.status(entry.number) in ("stands", "held"):
            return head
        revisions = self.revisions[entry.number]
        standing = [index for index, (_, revision) in enumerate(revisions) if revision.status in ("stands", "held")]
        if not standing and not entry.put_at:
            return None
        return revisions[standing[-1] + 1 if standing else 0][0].number - 1

    def checkpoint(self, milestone: int) -> Checkpoint:
        """Return all the corrections' checkpoints at a milestone, merged into one.

        The same object is returned until another correction changes that milestone, so caches can compare by identity.
        """
        merged = self._checkpoints.get(milestone, _NO_DIFFERENCE)
        for decode in self._undecoded.pop(milestone, ()):
            merged = self._checkpoints[milestone] = merged.then(decode())
        return merged

    def first_part(self, entry: Entry) -> CorrectedEntry:
        """Return an entry as corrected. For a jump that has other entries inside it, return only its first part."""
        revised = self._events.get(entry.number)
        events = entry.events if revised is None else in_order(by_character(entry.events) | revised)
        return CorrectedEntry(entry, self._statuses.get(entry.number, "stands"), events, entry.place)

    def later_parts(self, entry: Entry, head: int | None = None) -> list[CorrectedEntry]:
        """Return the parts of a jump that follow the entries put inside it, in order, as of `head` if that is given."""
        revisions = self._part_revisions.get(entry.number)
        if revisions is None:
            return []
        newest = {revision.part: revision for by, revision in revisions if head is None or by.number <= head}
        return [part_of(entry, newest[part]) for part in sorted(newest) if newest[part].status == "stands"]

    def corrected(self, entry: Entry) -> CorrectedEntry:
        """Return an entry as corrected, with the events of all its parts in order."""
        first = self.first_part(entry)
        if entry.number not in self._part_revisions:
            return first
        if first.status != "stands":
            return replace(first, events=entry.events)
        return replace(first, events=first.events + _events_of(self.later_parts(entry)))

    def history(self, entry: Entry) -> Iterator[tuple[Entry, Revision, tuple[Event, ...]]]:
        """Yield each correction that revised `entry`, with its revision and the events that the entry then had."""
        groups = by_character(entry.events)
        for by, revision in self.revisions.get(entry.number, ()):
            groups.update(revision.events)
            stands = revision.status in ("stands", "held")
            events = in_order(groups) + _events_of(self.later_parts(entry, by.number)) if stands else ()
            yield by, revision, events

    def debate(self, number: int) -> list[Entry]:
        """Return the standing disputes of entry `number`, and the standing entries that uphold or overrule it."""
        standing = (review for review in self.reviews.get(number, ()) if self.status(review.number) == "stands")
        return [review for review in standing if not (review.approves or isinstance(review.action, Undo | Decline))]

    def open_disputes(self, number: int) -> list[Entry]:
        return [one for one in self.debate(number) if isinstance(one.action, Dispute) and not self.settlement(one)]

    def settlement(self, asking: Entry) -> Resolution | None:
        """Return how a request or a dispute was settled, or None if it is open or is neither.

        For a dispute, this index must cover the disputed entry too.
        """
        number, disputed = asking.number, asking.action.entry if isinstance(asking.action, Dispute) else 0
        if not (asking.request or disputed):
            return None
        for answer in self.answers.get(number, ()):
            if self.status(answer.number) != "undone":
                return self._resolution_by(number, answer)
        if self.status(number) == "undone":
            undo = self.revisions[number][-1][0]
            return Resolution("withdrawn" if fold(undo.author) == fold(asking.author) else "undone", undo)
        rulings = [
            Resolution("upheld" if isinstance(review.action, Uphold) else "overruled", review)
            for review in self.debate(disputed)
            if review.number > number and not isinstance(review.action, Dispute)
        ]
        if disputed and self.status(disputed) not in IN_FORCE:
            rulings.append(Resolution("overturned", self.revisions[disputed][-1][0]))
        return min(rulings, key=lambda ruling: ruling.by.number, default=None)

    def _resolution_by(self, request: int, answer: Entry) -> Resolution:
        """Return how the entry `answer` settles the request with this number."""
        if answer.approves == request:
            changed = (one for one in self.replacements.get(answer.place, ()) if self.status(one.number) in IN_FORCE)
            return Resolution("approved", answer, next(changed, answer))
        if answer.pending and request in answer.pending.lapses:
            return Resolution("lapsed", answer)
        return Resolution("declined" if isinstance(answer.action, Decline) else "overturned", answer)


def part_of(entry: Entry, revision: Revision) -> CorrectedEntry:
    """Return the later part of the jump `entry` that `revision` describes.

    Such a revision holds all the part's events.
    """
    return CorrectedEntry(entry, revision.status, in_order(revision.events), revision.place, revision.part)


def _events_of(parts: Iterable[CorrectedEntry]) -> tuple[Event, ...]:
    return tuple(event for part in parts for event in part.events)
