"""What a run of entries does to every projection, gathered in memory and written in one transaction."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from vitae_ledger.ledger.format.entries import ACTIONS, AMENDING, EVENTS, MILESTONE, Entry
from vitae_ledger.ledger.rules.events import CharacterAdded, Event, TraitsChanged
from vitae_ledger.ledger.rules.people.roster import Adjust
from vitae_ledger.ledger.rules.reviews import Review
from vitae_ledger.ledger.rules.state import Character, State
from vitae_ledger.ledger.store.stream import Stream
from vitae_ledger.projections import (
    aliases,
    amending,
    awakening_history,
    bonds,
    calendar,
    event_tables,
    health_track,
    journal,
    position,
    reviews,
    secrecy,
    texts,
    torpor_countdown,
)
from vitae_ledger.projections.rows import Rows, Values

EVENT_TABLES = (
    calendar.DATES,
    calendar.SESSIONS,
    awakening_history.ATTEMPTS,
    aliases.ALIASES,
    texts.OF_CHARACTERS,
    texts.OF_THE_RULES,
    *bonds.EVENT_TABLES,
)
# Most entries matter only to the journal and the state. These two sets pick out the others quickly.
_UNWANTED = frozenset(kind for kind in EVENTS if not any(issubclass(kind, one.kinds) for one in EVENT_TABLES))
_MAY_REVIEW = frozenset(kind for kind in ACTIONS if issubclass(kind, Review | Adjust))


def _naming(events: Iterable[Event]) -> list[CharacterAdded | TraitsChanged]:
    return [event for event in events if isinstance(event, CharacterAdded | TraitsChanged)]


class Batch:
    """The entries in (start, stop]. `state` is as seen at `start`, and is evolved to `stop`."""

    def __init__(
        self,
        stream: Stream,
        state: State,
        start: int,
        stop: int,
        at_milestone: Callable[[int, State], None] | None = None,
    ) -> None:
        self.start, self.stop = start, stop
        self._journal = journal.Update()
        self._secrecy = secrecy.Update()
        self._reviews = reviews.Update()
        self._event_tables = event_tables.Update(EVENT_TABLES)
        self._amending: list[Values] = []
        self._named: list[CharacterAdded | TraitsChanged] = []

        self._before = state.characters.copy()
        state.gone.clear()
        remaining, reached = stream.entries(start, stop), start
        while entries := list(islice(remaining, MILESTONE - reached % MILESTONE)):
            reached = entries[-1].number
            self._journal.add(entries)
            for entry in entries:
                amends = entry.correction or entry.request or entry.approves or type(entry.action) in _MAY_REVIEW
                if amends or not _UNWANTED.issuperset(map(type, entry.events)):
                    self._add(entry, state)
                else:
                    entry.apply_as_seen(state)
                if amends:
                    self._add_amendments(entry, stream)
            if at_milestone and reached % MILESTONE == 0:
                at_milestone(reached, state)
        self._changed: dict[str, Character | None] = {
            who: character for who, character in state.characters.items() if self._before.get(who) is not character
        }
        self._changed |= state.gone
        self._position = position.row_at(stop, state)

    def _add(self, entry: Entry, state: State) -> None:
        self._event_tables.add(entry.number, 0, entry.place, entry.events, lambda: entry)
        named = _naming(entry.events)
        self._named += named
        whom = entry.correction.present.characters if entry.correction else {event.who for event in named}
        before = {who: state.characters.get(who) for who in whom}
        entry.apply_as_seen(state)
        self._secrecy.compare(entry, [(was, state.anyone(who)) for who, was in before.items()])

    def _add_amendments(self, entry: Entry, stream: Stream) -> None:
        self._reviews.add(entry)
        self._secrecy.disclose(entry)
        revisions = entry.correction.revisions_after() if entry.correction else []
        if entry.topic == AMENDING:
            self._amending += amending.rows_of(entry, revisions)
        for revision in revisions:
            self._journal.revise(revision)
            self._reviews.revise(revision)
            for events in revision.events.values():
                self._named += _naming(events)
            self._event_tables.revise(
                revision, partial(stream.entry, revision.entry), stored=revision.entry <= self.start
            )

    def write(self, rows: Rows) -> bool:
        """False, with nothing written, if the tables are no longer where this batch starts."""
        if not position.move(rows, self.start, self._position):
            return False
        with rows.together():
            # The journal is first, since the reviews read its statuses.
            self._journal.write(rows)
            self._reviews.write(rows)
            self._secrecy.write(rows)
            self._event_tables.write(rows)
            rows.insert(amending.amending, self._amending)
            aliases.update_words(rows, self._named)
            health_track.update(rows, self._changed)
            torpor_countdown.update(rows, self._before, self._changed)
        return True
