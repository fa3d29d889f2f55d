"""Entries that the library has told, as lines: the log, one entry whole, and a replay."""

from collections.abc import Iterable, Iterator, Sequence

from vitae_ledger.answers import EntryRecord, LogEntry
from vitae_ledger.commands.catalogue import CATALOGUE, Add, Import, Note, Undo
from vitae_ledger.ledger.remedies import Terms
from vitae_ledger.ledger.rules.reviews import Review
from vitae_ledger.wording.lines import GAP, Line, each, indented

# A player who has lost a dispute would read "upheld" as a win.
_RULINGS = {
    "upheld": "the ruling stands",
    "overturned": "the ruling is overturned",
    "overruled": "the ruling is overruled",
}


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


def settlement(found: LogEntry) -> str:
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
    under = each(found.details, "struck" if struck else "plain")
    under += each((found.note and f"Note: {found.note}", found.reason and f"Reason: {found.reason}"), "aside")
    under += [*each(found.remarks, "warning"), *more]
    shown = [mark for mark, on in marks.items() if on]
    return Line(found.headline, "struck" if struck else "strong", found.entry, marks=shown, under=under)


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


def _at(time: str) -> str:
    return f" at {time}" if time else ""


def record(found: EntryRecord, terms: Terms) -> Iterator[Line]:
    yield from (entry(found, alone=True), GAP)
    yield Line(f"Recorded by {found.author or 'someone'}{_at(found.recorded_at)}, for the night of {found.date}.")
    if found.closed and not found.private:
        yield Line("Players get only what shows from outside.")
    if found.revealable:
        yield Line(terms.word(f"`reveal {found.entry}` would show players more of it."))
    if found.hash:
        yield Line(f"Hash {found.hash}", "quiet")
    if found.revisions:
        yield from (GAP, Line("As announced:", under=indented(each(found.announced))))
    for later in found.revisions:
        because = f" ({later.reason})" if later.reason else ""
        status = "it stands" if later.status == "stands" else f"it is {later.status}"
        under = indented(each((status, later.refusal), "warning") + each(later.details))
        signed = f", by {later.author}" if later.author else ""
        yield Line(f"After #{later.by}{signed}{_at(later.recorded_at)}{because}:", under=under)
