"""The list of projections, and running a batch of entries through them all."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from vitae_ledger.ledger.format.entries import AMENDING, EVENTS, Entry, Place
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.store.snapshots import is_due
from vitae_ledger.ledger.store.stream import Stream
from vitae_ledger.ledger.timeline.steps import fold_as_seen
from vitae_ledger.projections import awakening_history, health_track, torpor_countdown
from vitae_ledger.projections.indexes import (
    aliases,
    amendments,
    calendar,
    disclosures,
    drinks,
    journal,
    position,
    reviews,
    texts,
)
from vitae_ledger.projections.projection import (
    AmendmentMessage,
    CharacterMessage,
    EventMessage,
    Projection,
    RevisionMessage,
)
from vitae_ledger.projections.tables import Rows

# They are written in this order, since `Reviews` reads the statuses that `JournalIndex` writes.
PROJECTIONS: tuple[type[Projection], ...] = (
    health_track.HealthTracks,
    torpor_countdown.TorporCountdown,
    awakening_history.AwakeningHistory,
    journal.JournalIndex,
    reviews.Reviews,
    amendments.AmendmentIndex,
    disclosures.Disclosures,
    calendar.Calendar,
    calendar.GameSessions,
    aliases.Aliases,
    aliases.NameWords,
    texts.Texts,
    drinks.Drinks,
    drinks.BondTraits,
    drinks.Deaths,
)
_HANDLED_BY = {
    message: [index for index, projection in enumerate(PROJECTIONS) if issubclass(message, projection.handles)]
    for message in (Entry, RevisionMessage, AmendmentMessage, CharacterMessage, *EVENTS)
}


class Batch(NamedTuple):
    """Every projection's changes for the entries in (start, stop], held in memory until one transaction writes them."""

    start: int
    reached: State
    projections: list[Projection]

    @property
    def stop(self) -> int:
        return self.reached.number

    def write(self, rows: Rows) -> bool:
        """Write the batch. Returns False, and writes nothing, if the tables are not at the batch's `start`."""
        if not position.move(rows, self.start, self.reached):
            return False
        for projection in self.projections:
            projection.write(rows)
        return True


def project(
    stream: Stream, state: State, start: int, stop: int, at_snapshot: Callable[[int, State], None] | None = None
) -> Batch:
    """Run the entries in (start, stop] through every projection, and return the batch, not yet written.

    `state` is the state as seen at `start`, and is evolved in place to `stop`. `at_snapshot` is called with the entry's
    number and the state wherever a snapshot is due.
    """
    projections = [kind() for kind in PROJECTIONS]

    handlers = {message: [projections[index].handle for index in indexes] for message, indexes in _HANDLED_BY.items()}

    def publish(message: object) -> None:
        for handle in handlers[type(message)]:
            handle(message)

    def publish_events(events: Iterable[Event], number: int, part: int, place: Place) -> None:
        for event in events:
            for handle in handlers[type(event)]:
                handle(EventMessage(event, number, part, place, partial(load_entry, number)))

    def load_entry(number: int) -> Entry:
        return entry if number == entry.number else stream.entry(number)

    before = state.characters.copy()
    state.gone.clear()
    for entry in fold_as_seen(state, stream.entries(start, stop)):
        publish(entry)
        publish_events(entry.events, entry.number, 0, entry.place)
        if entry.request or entry.topic == AMENDING:
            revisions = entry.correction.revisions_after() if entry.correction else []
            publish(AmendmentMessage(entry, revisions))
            for revision in revisions:
                publish(RevisionMessage(revision, stored=revision.entry <= start))
                # A later part of a jump is gone unless it stands.
                if not revision.part or revision.status == "stands":
                    for events in revision.events.values():
                        publish_events(events, revision.entry, revision.part, revision.place)
        if at_snapshot and is_due(entry):
            at_snapshot(entry.number, state)
    for who, character in (state.characters | state.gone).items():
        if character is None or character is not before.get(who):
            publish(CharacterMessage(who, before.get(who), character))
    return Batch(start, state.copy(), projections)
