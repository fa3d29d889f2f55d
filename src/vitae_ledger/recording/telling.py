"""What the players are told of a new entry. It is the log's own reading, made without the projections."""

from msgspec.structs import replace

from vitae_ledger.answers import LogEntry
from vitae_ledger.answers.sentences import DETAILS, Sentence, texts
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.prose import each
from vitae_ledger.ledger.rules.reviews import Decline
from vitae_ledger.ledger.rules.time.dusk import Passage
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.steps import Step
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.loading.facts import Facts
from vitae_ledger.loading.source import Source
from vitae_ledger.recording.outcome import in_words
from vitae_ledger.visibility.entries import is_partly_private, redact
from vitae_ledger.visibility.getting import Getting, for_every_player
from vitae_ledger.visibility.viewer import Viewer
from vitae_ledger.wording.disclosed import newly_read, reveal_of, unread_texts
from vitae_ledger.wording.entries import in_one_line, log_entry

_MOST_SEATS = 3


class Telling:
    """Make one once the entry has been appended."""

    def __init__(self, timeline: Timeline, proposal: Proposal) -> None:
        self._timeline, self._proposal, self._entry = timeline, proposal, proposal.entry
        self._facts = facts = self._facts_with(entry := proposal.entry)
        self._table = Getting(facts, Viewer("table", facts.present.group))
        clock = (facts.steps[entry.number][-1].after if entry.put_at else facts.present).clock

        def read(viewer: Getting) -> LogEntry | None:
            seen = redact(viewer, self._table, *facts.readings[entry.number])
            return log_entry(seen, clock.date, clock.session) if seen else None

        self._readings = for_every_player(facts, read)
        self.told = next(self._readings)[1]
        self.is_private = self._table.got(entry) is None

    def _facts_with(self, entry: Entry, *disclosed: Entry) -> Facts:
        proposal, facts = self._proposal, Facts(Source(self._timeline), disclosed)
        as_seen = in_place = Step.as_seen(entry, proposal.before, proposal.after)
        # A jump can be cut into several steps, which the timeline finds.
        if proposal.in_place and not isinstance(entry.action, Passage):
            placed = CorrectedEntry(entry, "held" if entry.held_in else "stands", entry.events)
            in_place = Step.in_place(placed, *proposal.in_place, entry.number)
        facts.take_in(as_seen, in_place)
        return facts

    def would_be_seen(self, unprotected: Entry) -> bool:
        """Whether a player would see the entry in this form. A closed character counts, as a sheet may be opened."""

        def sees(viewer: Getting) -> bool:
            return bool(viewer.got(unprotected)) or viewer.clearance.access(unprotected) != "private"

        return any(seen for _, seen in for_every_player(self._facts_with(unprotected), sees))

    def is_worth_revealing(self) -> bool:
        """Whether `reveal` would show more of an entry that is private, or has text that the table does not read."""
        entry = self._entry
        if not (self.is_private or unread_texts(self._table, entry)):
            return False
        return bool(newly_read(self._facts, self._facts_with(entry, reveal_of(entry)), entry.number))

    def check_that_someone_gets_it(self) -> None:
        if not any(got for _, got in for_every_player(self._facts, lambda viewer: viewer.got(self._entry))):
            cause = "No player would be shown this: it is about a secret character, or shows nothing of a closed one."
            if self._table.clearance.is_shut_out_of(self._entry):
                cause = "No player would be shown this: it is part of a side scene that none of them sees."
            raise Refusal(cause, "nothing_to_show", "Leave out {public}.")

    def is_partly_private(self) -> bool:
        """Whether the table gets the entry, but not everyone's part in it or all of its text."""
        entry = self._entry
        return not self.is_private and (is_partly_private(self._table, entry) or bool(unread_texts(self._table, entry)))

    def in_words(self) -> list[Sentence]:
        """What the table reads, unless that is nothing or just what the Storyteller does, and who reads more."""
        told, entry = self.told, self._entry
        readings = {viewer.seat: read for viewer, read in self._readings if viewer.group.seat(viewer.seat)}
        more = {seat: read for seat, read in readings.items() if read and not (told and _words(read) == _words(told))}
        lines = [self._reading(f"{seat} reads: ", read) for seat, read in more.items()]
        if len(more) > _MOST_SEATS:
            lines = [Sentence("told", f"{each(more)} each read more.", notable=any(one.notable for one in lines))]
        declared, own = in_words(self._proposal)
        whole = fold(declared.text), texts(own, *DETAILS), entry.note, entry.reason
        if told and entry.number > 1 and (more or _words(told) != whole):
            lines.insert(0, self._reading("The table reads: ", told))
        if entry.audience != "table" and (entry.added.answers or entry.approves or isinstance(entry.action, Decline)):
            lines.append(Sentence("secrecy", "Whoever asked still reads who settled it, and which way."))
        return lines

    def _reading(self, lead: str, read: LogEntry) -> Sentence:
        """One reader's account. It is notable where a private entry shows, or where a reason is kept back."""
        return replace(
            in_one_line("told", lead, read), notable=read.command == "hidden" or read.reason != self._entry.reason
        )


def _words(told: LogEntry) -> tuple[str, list[str], str, str]:
    return fold(told.headline), told.details, told.note, told.reason
