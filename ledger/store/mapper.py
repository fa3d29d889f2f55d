"""Between entries and the eventsourcing library's stored events."""

from eventsourcing.domain import DomainEventProtocol
from eventsourcing.persistence import JSONTranscoder, Mapper, StoredEvent
from msgspec import Struct

from vitae_ledger.ledger.format.decoding import read_entry
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.long_corrections import body_of
from vitae_ledger.ledger.format.sealing import seal


class Recorded(Struct, frozen=True, gc=False):
    """An entry as the library's domain event: the chronicle is its originator, and the number its version."""

    entry: Entry

    @property
    def originator_id(self) -> str:
        return self.entry.chronicle

    @property
    def originator_version(self) -> int:
        return self.entry.number


class EntryMapper(Mapper[str]):
    """Seals an entry, and checks the seal when it is read. A topic names a subject, never a class to import."""

    def __init__(self) -> None:
        super().__init__(JSONTranscoder())

    def to_stored_event(self, domain_event: DomainEventProtocol[str]) -> StoredEvent:
        assert isinstance(domain_event, Recorded)
        sealed = seal(body_of(domain_event.entry))
        return StoredEvent(
            domain_event.originator_id, domain_event.originator_version, domain_event.entry.topic, sealed
        )

    def to_domain_event(self, stored_event: StoredEvent) -> Recorded:
        return Recorded(read_entry(stored_event.state, stored_event.originator_version))
