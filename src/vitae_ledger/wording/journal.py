"""Entries that the library has told, as lines: the log, one entry whole, and a replay."""

import datetime
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from vitae_ledger.answers import EntryRecord, LogEntry
from vitae_ledger.answers.sentences import DETAILS, Kind, Sentence, of_kind
from vitae_ledger.ledger.catalogue.actions import CATALOGUE, Add, Import, Note, Undo
from vitae_ledger.ledger.remedies import Terms
from vitae_ledger.ledger.rules.events import Event, TimePassed
from vitae_ledger.ledger.rules.reviews import Review
from vitae_ledger.wording.dates import named_in
from vitae_ledger.wording.events import nights_in
from vitae_ledger.wording.lines import GAP, Line, Tone, each, indented, said

# A player who has lost a dispute would read "upheld" as a win.
_RULINGS = {
    "upheld": "the ruling stands",
    "overturned": "the ruling is overturned",
    "overruled": "the ruling is overruled",
}
_TONES: dict[Kind, Tone] = {"headline": "quiet", "roll": "quiet"}


def changes_nobody(command: str) -> bool:
    """Whether it only speaks of characters or entries, or seats people, so that no track belongs under it."""
    if command not in CATALOGUE:
        return False
    action = CATALOGUE[command].action
    return action.outside_the_story or (issubclass(action, Review | Note) and not issubclass(action, Undo))


def names_its_character(command: str) -> bool:
    """Whether it says whom it is about, so that a lone track under it needs no name."""
    listed = CATALOGUE.get(command)
    return listed is not None and (listed.takes_a_character or listed.action in (Add, Import))


def sentences(found: LogEntry) -> list[Sentence]:
    """A frame that stands for several entries has only its headline."""
    return found.sentences or [Sentence("headline", found.headline)]


def settlement(found: LogEntry) -> str:
    if found.settlement == "approved" and found.approved:
        return "approved as changed"
    return _RULINGS.get(found.settlement, found.settlement)


def entry(found: LogEntry, more: Sequence[Line] = (), *, alone: bool = False) -> Line:
    """One that is listed `alone`, without the entry that settled it, says how it was settled."""
    if found.command == "several":
        # It has no number of its own, and its headline says how many entries it stands for.
        return Line(found.headline, "quiet", label="...", under=more)
    struck = found.status not in ("stands", "held")
    # In words, since a strike-through is lost in a pipe.
    marks = {
        found.status: found.status != "stands",
        "disputed": found.disputed,
        "pending": found.pending,
        settlement(found): (alone and bool(found.settlement)) or found.settlement == "undone",
        "private scene" if found.for_the_cast else "private": found.private,
        "partly private": found.partly,
        "private text": found.withheld and not found.private,
    }
    lead, *rest = sentences(found)
    under = [
        said(one, "struck" if struck else _TONES.get(one.kind, "plain")) for one in of_kind(rest, "headline", *DETAILS)
    ]
    under += each((found.note and f"Note: {found.note}", found.reason and f"Reason: {found.reason}"), "aside")
    under += [*(said(one, "warning") for one in of_kind(rest, "about", "remark")), *more]
    shown = [mark for mark, on in marks.items() if on]
    return Line(lead.text, "struck" if struck else "strong", found.entry, marks=shown, under=under, dates=lead.dates)


def signature(found: LogEntry) -> Line:
    session = f", game session {found.session}" if found.session else ""
    author = f", recorded by {found.author}" if found.author else ""
    return Line(f"{found.date}{session}{author}", "heading")


def log(entries: Iterable[LogEntry], *, alone: bool = False) -> Iterator[Line]:
    """An entry whose author the reader may not know gets a heading without one, and never stands under another's."""
    above = None
    for found in entries:
        if above != (now := (found.date, found.session, found.author)):
            above = now
            yield signature(found)
        yield entry(found, alone=alone)


def provenance(found: EntryRecord) -> Iterator[Line]:
    """Who recorded an entry, who sees it, and how it has read since."""
    dates: tuple[datetime.date, ...] = (found.date,)
    nights = f"the night of {found.date}"
    if span := jump(found):
        dates, nights = span, f"the nights from {span[0]} to {span[1]}"
    yield Line(f"Recorded by {found.author or 'someone'}, for {nights}", dates=dates, time=found.recorded_at)
    notes = {
        "It is held until its scene in the past is ended.": found.status == "held",
        "Players get only what shows from outside.": found.closed and not found.private,
        "Only the players of its scene's cast see it.": found.for_the_cast,
    }
    yield from each(note for note, holds in notes.items() if holds)
    if found.revisions:
        yield Line("As first given", under=indented(_as_ruled(found.announced, found.announced_events)))
    for later in found.revisions:
        status = Line("it stands" if later.status == "stands" else f"it is {later.status}", "warning")
        refusal = [Line(later.refusal, "warning", dates=named_in(later.refusal))] if later.refusal else []
        signed = f", by {later.author}" if later.author else ""
        because = f" ({later.reason})" if later.reason else ""
        under = indented([status, *refusal, *_as_ruled(later.details, later.events)])
        yield Line(f"After #{later.by}{signed}{because}", under=under, time=later.recorded_at)
    if found.hash:
        yield Line(f"Hash {found.hash}", "quiet")


def jump(found: LogEntry) -> tuple[datetime.date, datetime.date] | None:
    """The first and last nights of an entry that passes several."""
    passed = [event for event in found.events if isinstance(event, TimePassed)]
    if sum(event.nights for event in passed) < 2:
        return None
    return passed[0].date - datetime.timedelta(passed[0].nights), passed[-1].date


def _as_ruled(details: list[str], events: Sequence[Event]) -> list[Line]:
    return [Line(text, dates=nights_in(events)) for text in details]


def record(found: EntryRecord, terms: Terms) -> Iterator[Line]:
    yield from (entry(found, alone=True), GAP)
    yield from (replace(line, text=f"{line.text}, at {line.time}") if line.time else line for line in provenance(found))
    if found.revealable:
        yield Line(terms.word(f"`reveal {found.entry}` would show players more of it."))
