"""What follows from undoing some entries: each new status, and who then holds each place."""

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.amendments import HOLDING, CorrectedEntry
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.cache import cached
from vitae_ledger.ledger.corrections.rewrite import Holder
from vitae_ledger.ledger.format.entries import Entry, Status
from vitae_ledger.ledger.format.places import Place
from vitae_ledger.ledger.rules.reviews import Review, Undo


class Undoing:
    """An entry is undone while any undo of it is in force. Of a place's other versions, the newest holds it."""

    def __init__(self, history: AsSeen, taken: list[Entry]) -> None:
        entries = _reached_from(history, taken)
        self.past = cached(history, min(entry.place[0] for entry in entries))
        # The numbers of the entries, other than undos, that it reaches.
        self.reached = sorted(entry.number for entry in entries if not isinstance(entry.action, Undo))
        # The entries whose status changes, with the new one.
        self.moved: list[CorrectedEntry] = []
        self.holders: dict[Place, Holder] = {}
        self._undone = dict.fromkeys((entry.number for entry in taken), True)
        # Newest first, since an undo is newer than what it takes out.
        for entry in sorted(entries, key=lambda entry: -entry.number):
            undos = (e.number for e in self.past.amendments.reviews.get(entry.number, ()) if isinstance(e.action, Undo))
            self._undone.setdefault(entry.number, not all(map(self._is_undone, undos)))
        for _, entry in sorted({entry.place: entry for entry in entries}.items()):
            self._settle(self.past.versions(entry))

    def _is_undone(self, number: int) -> bool:
        return self._undone.get(number, self.past.amendments.status(number) == "undone")

    def _settle(self, versions: list[Entry]) -> None:
        amendments = self.past.amendments
        former = next((entry for entry in versions if amendments.status(entry.number) in HOLDING), None)
        holder = next((entry for entry in reversed(versions) if not self._is_undone(entry.number)), None)
        for entry in versions:
            status: Status = "stands" if entry is holder else "undone" if self._is_undone(entry.number) else "replaced"
            if status != amendments.status(entry.number) and not (entry is holder is former):
                self.moved.append(replace(amendments.corrected(entry), status=status))
        first = versions[0]
        if holder is not former and first.can_be_revised and not isinstance(first.action, Review):
            self.holders[first.place] = amendments.first_part(holder) if holder else None


def _reached_from(history: AsSeen, taken: list[Entry]) -> list[Entry]:
    """Undoing an undo reaches through to what that took out."""
    reached: dict[int, Entry] = {}
    found = {entry.number: entry for entry in taken}
    while found:
        reached |= found
        undos = (entry for entry in found.values() if isinstance(entry.action, Undo))
        found = history.stream.numbered(n for undo in undos for n in undo.reviewed if n not in reached)
    return list(reached.values())
