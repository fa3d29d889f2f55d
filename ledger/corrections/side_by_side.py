"""Replays the story with and without a correction, deciding again only the entries that read a difference."""

import datetime
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.format.entries import Checkpoint, EventsByCharacter, Revision, Status, by_character, in_order
from vitae_ledger.ledger.rules.events import TABLE, Died, Event, FinalDeath, SessionOpened, TorporEntered
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import Character, State
from vitae_ledger.ledger.rules.time.dusk import length_of
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.story import hear

# Any action can lead to these events, which depend on the date or the game session's number.
_FROM_THE_CALENDAR = frozenset((SessionOpened, TorporEntered, Died, FinalDeath))


class EntryChange(Struct, gc=False):
    """What a correction does to one entry: the revision to store, and the entry's old and new events for a preview."""

    revision: Revision
    was: CorrectedEntry
    now: tuple[Event, ...]
    # The ids of the characters for whom the entry comes out differently.
    differs_for: tuple[str, ...] = ()


class MovedSession(Struct, frozen=True):
    """A game session whose date a correction changes."""

    number: int
    was_on: datetime.date
    now_on: datetime.date


class NotFollowed(Exception):
    """Raised when an entry reads characters who are not being followed.

    `needed` is whom to follow, or None for everyone.
    """

    def __init__(self, needed: set[str] | None) -> None:
        self.needed = needed


def _outcomes(events: Iterable[Event]) -> list[object]:
    return [outcome for event in events if (outcome := event.outcome()) is not None]


def entry_change(was: CorrectedEntry, now: tuple[Event, ...], status: Status, refusal: str = "") -> EntryChange:
    """Return the change that replaces the events of `was` with `now`. A `refusal` says why the entry becomes void."""
    stored, heard = by_character(was.events), by_character(now)
    events = {who: heard.get(who, ()) for who in stored | heard if heard.get(who) != stored.get(who)}
    differs_for = tuple(who for who, own in events.items() if _outcomes(own) != _outcomes(stored.get(who, ())))
    matters = differs_for or was.status == "void"
    revision = Revision(was.entry.number, was.place, status, events, "revised" if matters else None)
    return EntryChange(
        replace(revision, effect="voided", refusal=refusal) if refusal else revision, was, now, differs_for
    )


def _only(state: State, followed: Iterable[str]) -> State:
    """Return a state with only the characters whose ids are in `followed`."""
    characters = state.characters
    return State(state.clock, state.rules, {who: characters[who] for who in followed if who in characters})


class SideBySide:
    """The `old` and the `new` story within one stretch, advanced together entry by entry.

    Only the characters in `followed` are tracked, or everyone if it is None. `differing` has the ids of the characters
    whose states differ, and `table_differs` is whether the clock or the rules do.
    """

    def __init__(self, old: State, difference: Checkpoint, followed: set[str] | None) -> None:
        self.old = old.copy() if followed is None else _only(old, followed)
        self.new = self.old.copy()
        difference.apply(self.new)
        self.followed = followed
        self.differing = set(difference.characters)
        self._compare_tables()
        self.changes: list[EntryChange] = []
        self.moved_sessions: list[MovedSession] = []
        self.names: dict[str, str] = {}

    @property
    def agreed(self) -> bool:
        """Whether the two stories are in the same state."""
        return not self.differing and not self.table_differs

    def follow(self, placed: Iterable[CorrectedEntry]) -> None:
        """Pass through the entries `placed`, stopping early once the stories agree."""
        for corrected in placed:
            if self.agreed:
                return
            self.pass_through(corrected)

    def pass_through(self, corrected: CorrectedEntry) -> None:
        """Advance over an entry that is in both stories, deciding it again if it reads something that differs."""
        was = corrected.happened
        self.step(was, self.decide_again(corrected) if self._reads_a_difference(corrected) else was)
        old, new = self.old.clock, self.new.clock
        if old.date != new.date and any(type(event) is SessionOpened for event in was):
            self.moved_sessions.append(MovedSession(new.session, old.date, new.date))

    def step(self, was: tuple[Event, ...], now: tuple[Event, ...]) -> None:
        """Apply the events `was` to the old story and `now` to the new, and update what differs."""
        if was is now:
            self._step_together(was)
            return
        followed, touched = self.followed, set()
        for state, events in ((self.old, was), (self.new, now)):
            for event in events:
                if followed is None or event.who in followed or not event.who:
                    event.apply(state)
                    touched.add(event.who)
        if TABLE in touched:
            # The table's events reach everyone, as when a turn begins.
            touched |= self.old.characters.keys() | self.new.characters.keys()
            self._compare_tables()
        self._compare(touched)

    def _step_together(self, events: tuple[Event, ...]) -> None:
        """Apply the same events to both stories.

        For a character who is alike in both, each event is applied once and shared.
        """
        old, new, followed, differing = self.old, self.new, self.followed, self.differing
        for event in events:
            who = event.who
            if not who:
                event.apply(old)
                event.apply(new)
                self._compare_tables()
                self._compare(list(differing))
            elif followed is None or who in followed:
                event.apply(old)
                if who not in differing and who in new.characters and who in old.characters:
                    new.characters[who] = old.characters[who]
                else:
                    event.apply(new)
                    self._compare((who,))

    def _compare(self, characters: Iterable[str]) -> None:
        old, new = self.old.characters, self.new.characters
        for who in characters:
            if old.get(who) == new.get(who):
                self.differing.discard(who)
            else:
                self.differing.add(who)

    def _compare_tables(self) -> None:
        old, new = self.old, self.new
        same_rules = old.rules is new.rules or old.rules == new.rules
        self.table_differs = old.clock != new.clock or not same_rules
        self._only_the_calendar_differs = same_rules and new.clock == replace(
            old.clock, date=new.clock.date, session=new.clock.session
        )

    def _reads_the_table(self, corrected: CorrectedEntry) -> bool:
        """Whether the current difference in the clock or the rules can change an entry."""
        return self.table_differs and (
            not self._only_the_calendar_differs
            or corrected.entry.action.reads_the_date
            or not _FROM_THE_CALENDAR.isdisjoint(map(type, corrected.events))
        )

    def _reads_a_difference(self, corrected: CorrectedEntry) -> bool:
        """Whether an entry must be decided again. Raises `NotFollowed` if deciding it needs untracked characters."""
        entry, differing = corrected.entry, self.differing
        action = entry.action
        reads = self._reads_the_table(corrected)
        if differing and not reads:
            reads = self._notices(action) if action.reads_each_character else not differing.isdisjoint(entry.reads)
            if action.reads_the_roster and not reads:
                reads = _only(self.old, differing).names() != _only(self.new, differing).names()
        if not reads or not entry.can_be_revised:
            return False
        if self.followed is not None:
            if action.reads_the_roster:
                raise NotFollowed(None)
            if not self.followed.issuperset(entry.reads):
                raise NotFollowed(self.followed.union(entry.reads))
        return True

    def _notices(self, action: Action) -> bool:
        """Whether an action that reads every character depends on a way in which some character differs."""
        old, new, rules = self.old.characters, self.new.characters, self.new.rules
        return any(action.notices(old.get(who), new.get(who), rules) for who in self.differing)

    def decide_again(self, corrected: CorrectedEntry) -> tuple[Event, ...]:
        """Decide an entry in the new story and return its events there.

        If the entry comes out differently, its change is added to `changes`.
        """
        entry, status = corrected.entry, corrected.status
        stored = by_character(corrected.events)
        heard = self.hear(corrected, entry.action, stored if status == "stands" else None)
        if (heard == stored and status == "stands") or (isinstance(heard, str) and status == "void"):
            return corrected.happened
        if isinstance(heard, str):
            self.add_change(
                EntryChange(Revision(entry.number, entry.place, "void", {}, "voided", heard), corrected, ())
            )
            return ()
        self.add_change(change := entry_change(corrected, in_order(heard), "stands"))
        return change.now

    def add_change(self, change: EntryChange) -> None:
        self.changes.append(change)
        self.remember_names([*change.was.entry.reads, *change.revision.events, *change.differs_for])

    def remember_names(self, characters: Iterable[str]) -> None:
        """Add these characters' names to `names`, for the preview."""
        for who in characters:
            if character := self.new.anyone(who) or self.old.anyone(who):
                self.names[who] = character.name

    def hear(
        self, corrected: CorrectedEntry, action: Action, stored: EventsByCharacter | None
    ) -> EventsByCharacter | str:
        """Decide an action in the new story, and return its events by character, or the reason why it is refused.

        The `stored` events are kept wherever the correction makes no difference, even if a rule's code has changed
        since.
        """
        added, differing = corrected.entry.heard_with, self.differing
        if stored is None:
            return hear(self.new, action, added)
        one_by_one = action.reads_each_character and not action.reads_the_roster
        if one_by_one and (merged := self._hear_only_the_affected(corrected, action, stored)) is not None:
            return merged
        heard = hear(self.new, action, added)
        if isinstance(heard, str):
            # A refusal that the old story would get too is due to a changed rule, and not to the correction.
            untouched = differing.isdisjoint(corrected.entry.reads)
            return stored if untouched and isinstance(hear(self.old, action, added), str) else heard
        # Likewise, a character who does not differ keeps their stored events if both stories now decide them alike.
        bystanders = [who for who in stored | heard if who not in differing and heard.get(who) != stored.get(who)]
        if bystanders and not isinstance(uncorrected := hear(self.old, action, added), str):
            kept = {who: stored.get(who) for who in bystanders if uncorrected.get(who) == heard.get(who)}
            return {who: events for who, events in (heard | kept).items() if events}
        return heard

    def _hear_only_the_affected(
        self, corrected: CorrectedEntry, action: Action, stored: EventsByCharacter
    ) -> EventsByCharacter | None:
        """Decide an action that treats each character separately, but only for the affected characters.

        The others keep their `stored` events. Returns None if a difference in the clock or rules affects everyone.
        """
        affected = self.differing
        if self.table_differs:
            if not self._only_the_calendar_differs:
                return None
            affected = affected | {TABLE, *(e.who for e in corrected.events if type(e) in _FROM_THE_CALENDAR)}
        heard = hear(_only(self.new, affected), action, corrected.entry.heard_with)
        if isinstance(heard, str):
            return None if self.table_differs else stored
        # A month is longer or shorter from another date.
        if length_of(heard.get(TABLE, ())) != length_of(stored.get(TABLE, ())):
            return None
        merged = {who: (heard if who in affected else stored).get(who) for who in stored | heard}
        return {who: events for who, events in merged.items() if events}

    def difference(self) -> Checkpoint:
        """Return the checkpoint that turns the old story's state into the new story's."""
        old, new = self.old, self.new
        return Checkpoint(
            {who: new.anyone(who) for who in sorted(self.differing)},
            None if old.clock == new.clock else new.clock,
            None if old.rules is new.rules or old.rules == new.rules else new.rules,
        )

    def departed(self) -> dict[str, Character | None]:
        """Return the new state of each character who has left both stories, but in different states."""
        old, new = self.old, self.new
        left = (who for who in old.gone | new.gone if who not in self.differing)
        return {who: new.gone.get(who) for who in left if old.gone.get(who) != new.gone.get(who)}
