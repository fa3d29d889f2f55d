"""One entry in words, as a viewer may see it, with what has been said of it since."""

import datetime
from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from vitae_ledger.answers import LogEntry, Settlement
from vitae_ledger.ledger.corrections.amendments import Amendments, CorrectedEntry
from vitae_ledger.ledger.format.entries import Entry, Revision, Status, Summary
from vitae_ledger.ledger.names import first_few
from vitae_ledger.ledger.rules.reviews import Decline, Dispute, Review, Undo, Uphold
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.reading.entry_access import EntryAccess
from vitae_ledger.reading.sight import Effect, Sight, involved
from vitae_ledger.visibility.texts import entry_texts
from vitae_ledger.visibility.viewer import Viewer
from vitae_ledger.wording.events import details
from vitae_ledger.wording.headlines import headline
from vitae_ledger.wording.requests import asked_for

OUT_OF_SIGHT = "Something happens out of sight"
_VERBS = {"stands": "Restored", "undone": "Undone", "replaced": "Replaced", "void": "Made void"}
_MOST_NAMED = 5
_LONGEST_MENTION = 80


class Teller:
    def __init__(self, sight: Sight) -> None:
        self.sight = sight
        self._sources = sight.sources
        # Storytellers and players alike are told what the table does not see.
        self._table = EntryAccess(sight.sources, Viewer("table", sight.viewer.group), ())
        self._mentions: dict[int, Summary] = {}

    def prepare(self, entries: Collection[CorrectedEntry], amendments: Amendments | None = None) -> None:
        sources = self._sources
        sources.keep_entries(corrected.entry for corrected in entries)
        everything = self.sight.viewer.sees_everything
        self._mentions = {
            c.entry.number: c.entry.correction.summary() for c in entries if c.entry.correction and everything
        }
        named = {number for c in entries for number in self._named_by(c.entry)}
        sources.load_entries(named)
        others = [*map(sources.entry, named), *(by for c in entries for by in _commenters(c.entry, amendments))]
        self.sight.prepare([*entries, *(CorrectedEntry(entry, "stands", ()) for entry in others)])
        self._table.prepare([corrected.entry for corrected in entries])

    def prepare_headlines(self, entries: Collection[Entry]) -> None:
        self.sight.prepare([CorrectedEntry(entry, "stands", ()) for entry in entries])

    def _named_by(self, entry: Entry) -> list[int]:
        summary = self._mentions.get(entry.number)
        changed = (*summary.first_revised[:_MOST_NAMED], *summary.first_voided[:_MOST_NAMED]) if summary else ()
        numbers = (entry.replaces, entry.after, entry.added.restores, *entry.reviewed[:_MOST_NAMED], *changed)
        return [number for number in numbers if number]

    def headline(self, entry: Entry, then: State | None = None) -> str | None:
        """None where they do not get the entry itself."""
        access = self.sight.access(entry)
        if access not in ("whole", "own-part"):
            return None
        action, added = self.sight.declared(entry, with_text=access == "whole")
        told = headline(action, added, lambda who: self.sight.name(who, then))
        return f"Request: {told}" if entry.request else told

    def tell(
        self,
        corrected: CorrectedEntry,
        date: datetime.date,
        session: int,
        effects: Iterable[Effect],
        amendments: Amendments | None = None,
        then: State | None = None,
    ) -> LogEntry | None:
        """None if they get nothing of it. Without `amendments`, nothing that came later is mentioned."""
        sight, entry = self.sight, corrected.entry
        changes = sight.changes(entry, effects)
        lines = [f"{sight.name(who)} {'; '.join(words)}" if who else "; ".join(words) for who, words in changes.items()]
        title = self.headline(entry, then)
        if title is None and not lines:
            return None
        told = LogEntry(
            entry=entry.number,
            command="hidden",
            date=date,
            session=session,
            status=corrected.status,
            headline=OUT_OF_SIGHT,
            details=lines,
            characters=[who for who in changes if who],
        )
        if title is not None:
            told = self._in_words(told, corrected, title, then)
        elif sight.access(entry) == "outside":
            told = replace(told, command="outside", headline=lines[0], details=lines[1:])
            if sight.owns(attacker := entry.added.attacker):
                dealt = f"dealt by {sight.name(attacker)}"
                told = replace(told, details=[*told.details, dealt], characters=[*told.characters, attacker])
        return self._with_what_was_said(told, entry, amendments) if amendments else told

    def _in_words(self, told: LogEntry, corrected: CorrectedEntry, title: str, then: State | None) -> LogEntry:
        sight, entry = self.sight, corrected.entry
        whole, events = sight.access(entry) == "whole", sight.events(entry, corrected.events)
        subjects = tuple(who for who in entry.subjects if sight.has_part(who, entry))
        action, added = sight.declared(entry, with_text=whole)
        if sight.viewer.sees_everything:
            about = involved(corrected)
        else:
            subjects = action.subjects + added.ids or (subjects if isinstance(action, Review) else ())
            about = {*subjects, added.attacker, *(event.who for event in events), *told.characters} - {""}
        seen_by_the_table = self._table.access(entry)
        texts = (name for name in entry_texts(entry) if name != "author") if entry.private_texts else ()
        return replace(
            told,
            command=entry.action.command,
            author=sight.text(entry, "author"),
            recorded_at=entry.recorded_at,
            via=entry.via,
            headline=title,
            details=asked_for(action)
            if entry.request
            else [*details(subjects, events, lambda who: sight.name(who, then)), *told.details],
            note=sight.text(entry, "note") if whole else "",
            reason=sight.text(entry, "reason") if whole else "",
            remarks=list(self._what_it_did(entry)),
            events=events,
            characters=sorted(about),
            private=seen_by_the_table == "private",
            closed=seen_by_the_table == "outside",
            withheld=whole and any(sight.reads(entry, name) and not self._table.reads(entry, name) for name in texts),
            pending=entry.request and corrected.status == "stands",
            requested_by=entry.requested_by,
            target=entry.reviewed[0] if len(entry.reviewed) == 1 else None,
        )

    def _mention(self, number: int) -> str:
        title = self.headline(self._sources.entry(number))
        if title and len(title) > _LONGEST_MENTION:
            title = f"{title[: _LONGEST_MENTION - 3]}..."
        return f"#{number} ({title})" if title else f"#{number}"

    def _listed(self, numbers: Sequence[int], in_all: int) -> str:
        return first_few([self._mention(number) for number in numbers[:_MOST_NAMED]], in_all)

    def _what_it_did(self, entry: Entry) -> Iterator[str]:
        if entry.approves:
            yield f"Approves request #{entry.approves}, from {entry.requested_by}"
        elif entry.added.restores:
            yield f"Brings back {self._mention(entry.added.restores)}"
        elif entry.reviewed:
            verb = "Takes out" if isinstance(entry.action, Undo) else "About"
            yield f"{verb} {self._listed(entry.reviewed, len(entry.reviewed))}"
        if entry.replaces:
            yield f"Replaces {self._mention(entry.replaces)}"
        if entry.on:
            yield f"Put on the night of {entry.on}"
        elif entry.after:
            yield f"Put after {self._mention(entry.after)}"
        # A player reads of a revision on the entry that it revised, if they can see the difference.
        if summary := self._mentions.get(entry.number):
            if summary.revised:
                yield f"Revises {self._listed(summary.first_revised, summary.revised)}"
            if summary.voided:
                yield f"Voids {self._listed(summary.first_voided, summary.voided)}"

    def _sees(self, entry: Entry) -> bool:
        return self.sight.access(entry) == "whole"

    def _signed(self, verb: str, by: Entry) -> str:
        if not self._sees(by):
            return f"{verb} in #{by.number}"
        action, author = self.sight.declared(by)[0], self.sight.text(by, "author")
        why = action.text if isinstance(action, Dispute | Uphold | Decline) else ""
        why = why or self.sight.text(by, "reason")
        return f"{verb} in #{by.number}" + (f" by {author}" if author else "") + (f": {why}" if why else "")

    def revisions(self, entry: Entry, amendments: Amendments) -> Iterator[tuple[Entry, Revision, str]]:
        """Those that they can see to matter, each with its verb."""
        before: Status = "stands"
        for by, revision in amendments.revisions.get(entry.number, ()):
            shows = any(
                self.sight.extent(who) == "whole" and self.sight.has_part(who, entry) for who in revision.events if who
            )
            if revision.status != before:
                yield by, revision, _VERBS[revision.status]
            elif revision.effect and shows and self._sees(entry):
                yield by, revision, "Revised"
            before = revision.status

    def _with_what_was_said(self, told: LogEntry, entry: Entry, amendments: Amendments) -> LogEntry:
        said = {}
        answer = amendments.settlement(entry.number) if entry.request else None
        for review in amendments.reviews.get(entry.number, ()):
            counts = amendments.status(review.number) == "stands" and not isinstance(review.action, Undo)
            if review is answer or (counts and self._sees(review)):
                said[review.number] = self._signed(_verb(review).capitalize(), review)
        # The newest revision that matters explains the entry as it now reads. `show` has them all.
        for by, _, verb in list(self.revisions(entry, amendments))[-1:]:
            said[by.number] = self._signed(verb, by)
        settlement, settled_by = (
            self._settlement(entry, amendments) if told.command == entry.action.command else ("", None)
        )
        return replace(
            told,
            disputed=any(map(self._sees, amendments.open_disputes(entry.number))),
            remarks=[*told.remarks, *(said[number] for number in sorted(said))],
            pending=told.pending and not settlement,
            settlement=settlement,
            settled_by=settled_by,
        )

    def _settlement(self, entry: Entry, amendments: Amendments) -> tuple[Settlement, int | None]:
        if not entry.request and not isinstance(entry.action, Dispute):
            return "", None
        if entry.request and (answer := amendments.settlement(entry.number)):
            return "approved" if answer.approves else "declined", answer.number
        if amendments.status(entry.number) == "undone":
            return "withdrawn", amendments.revisions[entry.number][-1][0].number
        if not isinstance(entry.action, Dispute):
            return "", None
        disputed = entry.action.entry
        ruling = self._sources.amendments_of(disputed)
        if ruling.status(disputed) in ("undone", "replaced"):
            return "overturned", ruling.revisions[disputed][-1][0].number
        for review in ruling.reviews[disputed]:
            if review.number > entry.number and ruling.status(review.number) == "stands":
                if isinstance(review.action, Uphold):
                    return "upheld", review.number
                if _verb(review) == "overruled":
                    return "overruled", review.number
        return "", None


def _verb(review: Entry) -> str:
    verbs = {"dispute": "disputed", "uphold": "upheld", "decline": "declined", "undo": "undone", "redo": "undone"}
    return "approved" if review.approves else verbs.get(review.action.command, "overruled")


def _commenters(entry: Entry, amendments: Amendments | None) -> list[Entry]:
    if amendments is None:
        return []
    revisers = [by for by, _ in amendments.revisions.get(entry.number, ())]
    return [*amendments.reviews.get(entry.number, ()), *revisers]
