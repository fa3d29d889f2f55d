"""Decides a jump again when entries lie inside it. The jump is cut into parts, at each night that has an entry."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from vitae_ledger.ledger.corrections.side_by_side import EntryChange, SideBySide
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import Revision, by_character, in_order
from vitae_ledger.ledger.format.places import Place, part_place
from vitae_ledger.ledger.rules.events import DamageTaken, Event, Healed
from vitae_ledger.ledger.rules.time.dusk import Passage, length_of
from vitae_ledger.ledger.rules.track import WORST_FIRST
from vitae_ledger.ledger.timeline.amendments import Amendments, CorrectedEntry


def _totals(events: Iterable[Event]) -> Counter[object]:
    """Sum up one character's events, in a form that does not depend on where a jump is cut."""
    total: Counter[object] = Counter()
    for event in events:
        if isinstance(event, DamageTaken | Healed):
            total.update({(type(event), severity): event.marks[severity] for severity in WORST_FIRST})
        elif (outcome := event.outcome()) is not None:
            points = getattr(event, "points", None)
            total.update({repr(outcome): 1} if points is None else {type(event): points})
    return total


def differing_in_sum(was: Iterable[Event], now: Iterable[Event]) -> tuple[str, ...]:
    """Return the ids of the characters whose totals differ between two versions of an entry, however a jump is cut."""
    before, after = by_character(was), by_character(now)
    pairs = ((who, before.get(who, ()), after.get(who, ())) for who in before | after)
    return tuple(who for who, one, other in pairs if one != other and _totals(one) != _totals(other))


class CutJump:
    """Rewrites, part by part, a jump that has had entries inside it.

    A correction may also remove or replace the jump.
    """

    def __init__(self, amendments: Amendments, place: Place, holder: CorrectedEntry | None, cuts: list[int]) -> None:
        """Start from `holder`, the jump that is at `place` before the correction.

        `cuts` are the nights, counted from the jump's start, that have an entry after the correction.
        """
        self._amendments = amendments
        self._place = place
        self._cuts = cuts
        self._jump = holder if holder and holder.happened and isinstance(holder.entry.action, Passage) else None
        parts = [self._jump, *amendments.later_parts(self._jump.entry)] if self._jump else []
        self._events = {part.part: part.events for part in parts}
        self._length = length_of(self._whole())
        self._changed = False
        self.revisions: list[Revision] = []

    @property
    def is_cut_anew(self) -> bool:
        """Whether the correction changes where the jump is cut."""
        return self._jump is not None and list(self._events)[1:] != [n for n in self._cuts if n < self._length[0]]

    @property
    def places(self) -> list[Place]:
        """The places of the parts after the first."""
        return [part_place(self._place, nights) for nights in self._cuts]

    def decide_first_part(self, stories: SideBySide, holder: CorrectedEntry | None) -> tuple[Event, ...] | None:
        """Return the first part's events, or None if the new `holder` is not a jump that the rules allow."""
        self._jump, self._events = None, {}
        if holder and isinstance(action := holder.entry.action, Passage):
            with suppress(Refusal, BadInput):
                self._length, self._jump = action.length(stories.new.clock.date), holder
        return self._decide(stories, self._jump) if self._jump else None

    def decide_later_part(self, stories: SideBySide, nights: int, former: CorrectedEntry | None) -> tuple[Event, ...]:
        """Return the events of the part that begins `nights` into the jump, if there still is such a part.

        `former` is the part that began there before the correction.
        """
        place = part_place(self._place, nights)
        jump = self._jump if nights in self._cuts and nights < self._length[0] else None
        if former and not (jump and jump.entry.number == former.entry.number):
            self.revisions.append(Revision(former.entry.number, place, "undone", part=nights))
            self._events.pop(nights, None)
            former = None
        return self._decide(stories, former or CorrectedEntry(jump.entry, "undone", (), place, nights)) if jump else ()

    def _decide(self, stories: SideBySide, part: CorrectedEntry) -> tuple[Event, ...]:
        """Return a part's events. It is decided again unless its length is unchanged and the two stories agree."""
        action, (nights, hours) = part.entry.action, self._length
        assert isinstance(action, Passage)
        following = bisect_right(self._cuts, part.part)
        stop = min([nights, *self._cuts[following : following + 1]])
        length = stop - part.part, hours if stop == nights else 0
        as_long_as_before = part.status == "stands" and length_of(part.events) == length
        events = part.events
        if not (as_long_as_before and stories.agreed):
            stored = by_character(events)
            heard = stories.hear(part, action.part(*length), stored if as_long_as_before else None)
            if isinstance(heard, str):
                raise Refusal(heard)
            if heard != stored or part.status != "stands":
                self._changed, events = True, in_order(heard)
                if part.part:
                    groups = dict.fromkeys(stored, ()) | heard
                    self.revisions.append(Revision(part.entry.number, part.place, "stands", groups, part=part.part))
        self._events[part.part] = events
        return events

    def _whole(self) -> tuple[Event, ...]:
        return tuple(event for nights in sorted(self._events) for event in self._events[nights])

    def change(self, head: int) -> EntryChange | None:
        """Return the jump's change, or None if no part has changed.

        The change's revision stores the first part's events, and says whether the whole jump comes out differently.
        """
        if self._jump is None or not self._changed:
            return None
        entry = self._jump.entry
        was, now = self._amendments.corrected(entry), self._whole()
        differs_for = differing_in_sum(was.events, now)
        # A jump that this correction itself records is new to everyone, so it does not count as revised.
        revised = entry.number <= head and (differs_for or was.status == "void")
        groups = dict.fromkeys(by_character(self._jump.events), ()) | by_character(self._events[0])
        revision = Revision(entry.number, entry.place, "stands", groups, "revised" if revised else None)
        return EntryChange(revision, was, now, differs_for)
