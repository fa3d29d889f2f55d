"""`LogEntry` and `EntryRecord` laid out as lines, for `log` and `show`."""

import datetime
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from vitae_ledger.answers import EntryRecord, LogEntry
from vitae_ledger.answers.sentences import DETAILS, Kind, Sentence, of_kind
from vitae_ledger.ledger.catalogue.actions import CATALOGUE, Add, Import, Note, Undo
from vitae_ledger.ledger.errors import Terms
from vitae_ledger.ledger.rules.events import Event, TimePassed
from vitae_ledger.ledger.rules.reviews import Review
from vitae_ledger.wording.dates import dates_in
from vitae_ledger.wording.events import event_dates
from vitae_ledger.wording.lines import GAP, Line, Tone, indented, sentence_line, text_lines

# A player who has lost a dispute would read "upheld" as a win.
_SETTLEMENTS = {
    "upheld": "the ruling stands",
    "overturned": "the ruling is overturned",
    "overruled": "the ruling is overruled",
}
_TONES: dict[Kind, Tone] = {"headline": "quiet", "roll": "quiet"}


def changes_nobody(command: str) -> bool:
    """Return whether a command cannot change a character, like a note or a dispute, so that it needs no rows."""
    if command not in CATALOGUE:
        return False
    action = CATALOGUE[command].action
    return action.outside_the_story or (issubclass(action, Review | Note) and not issubclass(action, Undo))


def names_its_character(command: str) -> bool:
    """Return whether a command's headline names its character, so that a lone row under it needs no name."""
    listed = CATALOGUE.get(command)
    return listed is not None and (listed.takes_a_character or listed.action in (Add, Import))


def entry_sentences(entry: LogEntry) -> list[Sentence]:
    """Return an entry's sentences, or only its headline for a replay's frame that sums up several entries."""
    return entry.sentences or [Sentence("headline", entry.headline)]


def settlement_in_words(entry: LogEntry) -> str:
    """Return how a dispute or a request was settled, like "the ruling stands". It is empty if still unsettled."""
    if entry.settlement == "approved" and entry.approved:
        return "approved as changed"
    return _SETTLEMENTS.get(entry.settlement, entry.settlement)


def entry_line(entry: LogEntry, more: Sequence[Line] = (), *, alone: bool = False) -> Line:
    """Return an entry as a numbered line, with its details, its remarks and the lines in `more` under it.

    `alone` is for an entry that is listed without the entry that settled it, and adds how it was settled.
    """
    if entry.command == "several":
        # A frame that sums up several entries has no number, and its headline counts them.
        return Line(entry.headline, "quiet", label="...", under=more)
    struck = entry.status not in ("stands", "held")
    # The status is also given in words, since a strike-through is lost in a pipe.
    marks = {
        entry.status: entry.status != "stands",
        "disputed": entry.disputed,
        "pending": entry.pending,
        settlement_in_words(entry): (alone and bool(entry.settlement)) or entry.settlement == "undone",
        "private scene" if entry.for_the_cast else "private": entry.private,
        "partly private": entry.partly,
        "private text": entry.withheld and not entry.private,
    }
    lead, *rest = entry_sentences(entry)
    under = [
        sentence_line(one, "struck" if struck else _TONES.get(one.kind, "plain"))
        for one in of_kind(rest, "headline", *DETAILS)
    ]
    under += text_lines((entry.note and f"Note: {entry.note}", entry.reason and f"Reason: {entry.reason}"), "aside")
    under += [*(sentence_line(one, "warning") for one in of_kind(rest, "about", "remark")), *more]
    shown = [mark for mark, on in marks.items() if on]
    return Line(lead.text, "struck" if struck else "strong", entry.entry, marks=shown, under=under, dates=lead.dates)


def entry_heading(entry: LogEntry) -> Line:
    """Return a heading with an entry's night, game session and author."""
    session = f", game session {entry.session}" if entry.session else ""
    author = f", recorded by {entry.author}" if entry.author else ""
    return Line(f"{entry.date}{session}{author}", "heading")


def log_lines(entries: Iterable[LogEntry], *, alone: bool = False) -> Iterator[Line]:
    """Yield a line for each entry, and a heading wherever the night, the game session or the author changes.

    So an entry whose author is redacted never stands under another author's name.
    """
    above = None
    for entry in entries:
        if above != (now := (entry.date, entry.session, entry.author)):
            above = now
            yield entry_heading(entry)
        yield entry_line(entry, alone=alone)


def provenance_lines(record: EntryRecord) -> Iterator[Line]:
    """Yield lines that say who recorded an entry, who sees it, how corrections have revised it, and its hash."""
    dates: tuple[datetime.date, ...] = (record.date,)
    nights = f"the night of {record.date}"
    if span := jump_span(record):
        dates, nights = span, f"the nights from {span[0]} to {span[1]}"
    yield Line(f"Recorded by {record.author or 'someone'}, for {nights}", dates=dates, time=record.recorded_at)
    notes = {
        "It is held until its scene in the past is ended.": record.status == "held",
        "Players get only what shows from outside.": record.closed and not record.private,
        "Only the players of its scene's cast see it.": record.for_the_cast,
    }
    yield from text_lines(note for note, holds in notes.items() if holds)
    if record.revisions:
        yield Line("As first given", under=indented(_detail_lines(record.announced, record.announced_events)))
    for later in record.revisions:
        status = Line("it stands" if later.status == "stands" else f"it is {later.status}", "warning")
        refusal = [Line(later.refusal, "warning", dates=dates_in(later.refusal))] if later.refusal else []
        signed = f", by {later.author}" if later.author else ""
        because = f" ({later.reason})" if later.reason else ""
        under = indented([status, *refusal, *_detail_lines(later.details, later.events)])
        yield Line(f"After #{later.by}{signed}{because}", under=under, time=later.recorded_at)
    if record.hash:
        yield Line(f"Hash {record.hash}", "quiet")


def jump_span(entry: LogEntry) -> tuple[datetime.date, datetime.date] | None:
    """Return the nights on which a jump starts and ends, or None if the entry is no jump."""
    passed = [event for event in entry.events if isinstance(event, TimePassed)]
    if sum(event.nights for event in passed) < 2:
        return None
    return passed[0].date - datetime.timedelta(passed[0].nights), passed[-1].date


def _detail_lines(details: list[str], events: Sequence[Event]) -> list[Line]:
    return [Line(text, dates=event_dates(events)) for text in details]


def show_lines(record: EntryRecord, terms: Terms) -> Iterator[Line]:
    """Yield the answer to `show`: the entry, and then its provenance."""
    yield from (entry_line(record, alone=True), GAP)
    yield from (
        replace(line, text=f"{line.text}, at {line.time}") if line.time else line for line in provenance_lines(record)
    )
    if record.revealable:
        yield Line(terms.word(f"`reveal {record.entry}` would show players more of it."))
