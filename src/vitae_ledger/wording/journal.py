"""Entries that the library has told, as lines: the log, one entry whole, and a replay."""

from collections.abc import Iterable, Iterator, Sequence

from vitae_ledger.answers import EntryRecord, Frame, LogEntry, Replay
from vitae_ledger.commands.catalogue import CATALOGUE, Add, Import, Note, Undo
from vitae_ledger.ledger.remedies import Terms
from vitae_ledger.ledger.rules.reviews import Review
from vitae_ledger.wording.characters import paired, rows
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


def replay_title(story: Replay) -> str:
    stretch = f"game session {story.session}" if story.session else "before the first game session"
    if story.last is not None:
        stretch = f"game sessions {story.session} to {story.last}"
    whole = "the whole chronicle" if story.session is None else stretch
    whole = f"the scene {story.scene}" if story.scene else whole
    return f"{story.title}: {whole}" + (", as the table saw it" if story.as_seen else "")


def frame(step: Frame, *, in_full: bool = False) -> Line:
    named = in_full or bool(step.beat.remarks) or not names_its_character(step.beat.command)
    return entry(step.beat, rows(paired(step.before, step.characters), named=named, in_full=in_full))


def replay(story: Replay, *, brief: bool = False, as_a_document: bool = False) -> Iterator[Line]:
    """`brief` is a recap to read aloud, with no tracks or pools. A document also says how it opens and ends."""
    yield Line(replay_title(story), "title")
    if as_a_document and story.opening and not brief:
        yield from (Line("As it opens", "heading"), *rows(paired([], story.opening), in_full=True))
    night = None
    for step in story.frames:
        if (brief or as_a_document) and night != step.beat.date:
            night = step.beat.date
            yield Line(f"The night of {night}", "heading")
        yield entry(step.beat) if brief else frame(step, in_full=as_a_document)
    for side in story.scenes:
        yield Line(f"Played in the past: {side.title}, on {side.date}. It has a replay of its own.", "quiet")
    if brief and not story.frames:
        yield Line("Nothing to tell.")
    if as_a_document:
        yield from (Line("At the end", "heading"), *rows(paired([], story.closing), in_full=True, pools=not brief))
