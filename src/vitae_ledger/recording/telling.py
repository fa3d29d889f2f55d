"""What the players are told of a new entry. It is the log's own reading, made without the projections."""

from functools import cached_property

from msgspec.structs import replace

from vitae_ledger.answers import LogEntry
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.prose import each
from vitae_ledger.ledger.rules.reviews import Decline
from vitae_ledger.ledger.rules.state import Clock
from vitae_ledger.ledger.rules.time.dusk import Passage
from vitae_ledger.loading.loader import Loader
from vitae_ledger.loading.source import Source
from vitae_ledger.loading.steps import step_as_seen, step_in_place
from vitae_ledger.recording.outcome import proposal_in_words
from vitae_ledger.visibility.audiences import viewers_of
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.entries import redact
from vitae_ledger.visibility.getting import Getting
from vitae_ledger.wording.entries import in_one_line, log_entry

_MOST_SEATS = 3


class Telling:
    def __init__(self, loader: Loader, entry: Entry, clock: Clock) -> None:
        self._loader, self._entry, self._clock = loader, entry, clock

    @classmethod
    def of(cls, history: AsSeen, proposal: Proposal) -> "Telling":
        """Call it once the entry has been appended."""
        entry, loader = proposal.entry, Loader(Source(history), for_players=True)
        loader.facts.entries[entry.number] = entry
        loader.facts.steps[entry.number] = [step_as_seen(entry, proposal.before, proposal.after)]
        if proposal.in_place and not isinstance(entry.action, Passage):
            step = step_in_place(entry.place, *proposal.in_place, entry.number)
            loader.facts.steps[entry.number].append(step)
        loader.page([entry.number])
        return cls(loader, entry, loader.clock_after(entry))

    def _read_by(self, viewer: Getting) -> LogEntry | None:
        corrected, said = self._loader.told[self._entry.number]
        seen = redact(viewer, self._loader.table, corrected, self._loader.facts.steps[self._entry.number], said)
        return log_entry(seen, self._clock.date, self._clock.session) if seen else None

    @cached_property
    def told(self) -> LogEntry | None:
        return self._read_by(self._loader.table)

    @property
    def is_private(self) -> bool:
        return self._loader.table.got(self._entry) is None

    @cached_property
    def _viewers(self) -> list[Getting]:
        return viewers_of(self._loader.table, [self._entry])

    def would_be_seen(self, unprotected: Entry) -> bool:
        """Had it been recorded like this. Text about a closed character counts, since their sheet may be opened."""
        facts = self._loader.facts
        facts = replace(facts, entries=facts.entries | {unprotected.number: unprotected})
        viewers = (Getting(Clearance(facts, viewer.clearance.viewer)) for viewer in self._viewers)
        return any(one.got(unprotected) or one.clearance.access(unprotected) != "private" for one in viewers)

    def check_that_someone_gets_it(self) -> None:
        if not any(viewer.got(self._entry) for viewer in self._viewers):
            cause = "No player would be shown this: it is about a secret character, or shows nothing of a closed one."
            raise Refusal(cause, "nothing_to_show", "Leave out {public}.")

    def in_words(self, proposal: Proposal) -> list[str]:
        """What the table reads, unless that is nothing or just what the Storyteller does, and who reads more."""
        told, entry, group = self.told, self._entry, self._loader.facts.present.group
        seated = (viewer for viewer in self._viewers if group.seat(viewer.clearance.viewer.seat))
        readings = {viewer.clearance.viewer.seat: self._read_by(viewer) for viewer in seated}
        more = {seat: read for seat, read in readings.items() if read and not (told and _words(read) == _words(told))}
        lines = [f"{seat} reads: {in_one_line(read)}" for seat, read in more.items()]
        lines = [f"{each(more)} each read more."] if len(more) > _MOST_SEATS else lines
        title, details = proposal_in_words(proposal)
        if told and entry.number > 1 and (more or _words(told) != (fold(title), details, entry.note, entry.reason)):
            lines.insert(0, f"The table reads: {in_one_line(_without_the_rolls(told, details))}")
        if entry.audience != "table" and (entry.added.answers or entry.approves or isinstance(entry.action, Decline)):
            lines.append("Whoever asked still reads who settled it, and which way.")
        return lines


def _without_the_rolls(told: LogEntry, read_already: list[str]) -> LogEntry:
    """An attack's rolls take a line each, and once is enough."""
    if told.command != "attack":
        return told
    lines = (f"{line.partition(': ')[0]}: as above" if line in read_already else line for line in told.details)
    return replace(told, details=list(dict.fromkeys(lines)))


def _words(told: LogEntry) -> tuple[str, list[str], str, str]:
    return fold(told.headline), told.details, told.note, told.reason
