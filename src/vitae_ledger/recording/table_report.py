"""Tells a Storyteller what the table and each player will read of a new entry.

It redacts the entry as the log does, but from the stream alone, so that recording does not load the projections.
"""

from functools import cached_property

from msgspec.structs import replace

from vitae_ledger.answers import LogEntry
from vitae_ledger.answers.sentences import DETAILS, Sentence, texts
from vitae_ledger.ledger.corrections.proposal import Proposal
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
from vitae_ledger.loading.stream_loader import StreamLoader
from vitae_ledger.recording.outcome import headline_and_results
from vitae_ledger.visibility.entries import is_partly_private, redact
from vitae_ledger.visibility.entry_clearance import EntryClearance, for_every_player
from vitae_ledger.visibility.viewer import Viewer
from vitae_ledger.wording.disclosed import newly_read, unread_texts
from vitae_ledger.wording.entries import entry_in_one_sentence, log_entry

_MOST_SEATS = 3


class TableReport:
    """How the players read one entry. The entry must be appended already."""

    def __init__(self, timeline: Timeline, proposal: Proposal) -> None:
        self._timeline, self._proposal, self._entry = timeline, proposal, proposal.entry
        self._facts = self._facts_with(proposal.entry)
        self._table = EntryClearance(self._facts, Viewer("table", self._facts.present.group))

    @cached_property
    def _readings(self) -> list[tuple[Viewer, LogEntry | None]]:
        """The entry as the table reads it, and then as each player does whose reading may differ."""
        facts, entry = self._facts, self._entry
        clock = (facts.steps[entry.number][-1].after if entry.put_at else facts.present).clock

        def read(viewer: EntryClearance) -> LogEntry | None:
            seen = redact(viewer, self._table, *facts.readings[entry.number])
            return log_entry(seen, clock.date, clock.session) if seen else None

        return list(for_every_player(facts, read))

    @property
    def told(self) -> LogEntry | None:
        """The entry as the table reads it, or None if the table reads nothing."""
        return self._readings[0][1]

    @property
    def is_private(self) -> bool:
        """Whether the entry itself is kept from the table, which may still be told what it changed."""
        return self._table.shown_as(self._entry) is None

    def _facts_with(self, entry: Entry, *disclosed: Entry) -> Facts:
        """Return the facts with `entry` as the new entry, and as if the reveals in `disclosed` were recorded."""
        proposal, facts = self._proposal, Facts(StreamLoader(self._timeline), disclosed)
        as_seen = in_place = Step.as_seen(entry, proposal.before, proposal.after)
        # A jump can be cut into several steps, which the timeline finds.
        if proposal.in_place and not isinstance(entry.action, Passage):
            placed = CorrectedEntry(entry, "held" if entry.held_in else "stands", entry.events)
            in_place = Step.in_place(placed, *proposal.in_place, entry.number)
        facts.take_in(as_seen, in_place)
        return facts

    def would_be_seen(self, unprotected: Entry) -> bool:
        """Whether any player would see `unprotected`, a variant of the entry.

        An entry about a closed character counts as seen, since the sheet may be opened later.
        """

        def sees(viewer: EntryClearance) -> bool:
            return bool(viewer.shown_as(unprotected)) or viewer.access(unprotected) != "private"

        return any(seen for _, seen in for_every_player(self._facts_with(unprotected), sees))

    def is_revealable(self) -> bool:
        """Whether a `reveal` of the entry would show any player more of it."""
        entry = self._entry
        if not (self.is_private or unread_texts(self._table, entry)):
            return False
        return bool(newly_read(self._facts, self._facts_with(entry, entry.as_reveal()), entry.number))

    def check_that_a_player_sees_it(self) -> None:
        """Refuse `public` on an entry that no player would be shown."""
        if not any(got for _, got in for_every_player(self._facts, lambda viewer: viewer.shown_as(self._entry))):
            cause = "No player would be shown this: it is about a secret character, or shows nothing of a closed one."
            if self._table.is_shut_out_of(self._entry):
                cause = "No player would be shown this: it is part of a side scene that none of them sees."
            raise Refusal(cause, "nothing_to_show", "Leave out {public}.")

    def is_partly_private(self) -> bool:
        """Whether the table sees the entry, but not every character's part in it or not all of its text."""
        entry = self._entry
        return not self.is_private and (is_partly_private(self._table, entry) or bool(unread_texts(self._table, entry)))

    def sentences(self) -> list[Sentence]:
        """Return lines with the table's reading of the entry, and with the reading of each seat that reads more.

        The table's line is left out if the table reads nothing, or if everyone reads just what the Storyteller does.
        """
        told, entry = self.told, self._entry
        readings = {viewer.seat: read for viewer, read in self._readings[1:] if viewer.group.seat(viewer.seat)}
        more = {
            seat: read
            for seat, read in readings.items()
            if read and not (told and _comparable(read) == _comparable(told))
        }
        lines = [self._reading_sentence(f"{seat} reads: ", read) for seat, read in more.items()]
        if len(more) > _MOST_SEATS:
            lines = [Sentence("told", f"{each(more)} each read more.", notable=any(one.notable for one in lines))]
        declared, own = headline_and_results(self._proposal)
        whole = fold(declared.text), texts(own, *DETAILS), entry.note, entry.reason
        if told and entry.number > 1 and (more or _comparable(told) != whole):
            lines.insert(0, self._reading_sentence("The table reads: ", told))
        if entry.audience != "table" and (entry.added.answers or entry.approves or isinstance(entry.action, Decline)):
            lines.append(Sentence("secrecy", "Whoever asked still reads who settled it, and which way."))
        return lines

    def _reading_sentence(self, lead: str, read: LogEntry) -> Sentence:
        """Return one viewer's reading as a line.

        The line is notable if a private entry's effect shows, or the reason is withheld.
        """
        return replace(
            entry_in_one_sentence("told", lead, read),
            notable=read.command == "hidden" or read.reason != self._entry.reason,
        )


def _comparable(told: LogEntry) -> tuple[str, list[str], str, str]:
    """Return the parts of a log entry by which two readings are compared."""
    return fold(told.headline), told.details, told.note, told.reason
