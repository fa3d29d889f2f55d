"""Entries on a terminal: the log, one entry whole, and a replay."""

from collections.abc import Iterable, Iterator

from vitae_ledger import EntryRecord, Frame, LogEntry, Replay, Why
from vitae_ledger.cli.terminal.markup import drawing
from vitae_ledger.cli.terminal.markup.text import wrapped
from vitae_ledger.wording.journal import asides


def flags(entry: LogEntry) -> str:
    """In words, since a strike-through is lost in a pipe."""
    marks = {
        entry.status: entry.status != "stands",
        "disputed": entry.disputed,
        "pending": entry.pending,
        "private": entry.private,
        "private text": entry.withheld and not entry.private,
    }
    return "".join(f" [{mark}]" for mark, on in marks.items() if on)


def _entry(entry: LogEntry) -> tuple[list[str], int]:
    struck = entry.status != "stands"
    lines, indent = drawing.numbered(entry.entry, entry.headline + flags(entry), struck=struck)
    for text in entry.details:
        lines += wrapped(text, indent, **(drawing.STRUCK if struck else {}))
    lines += [line for text in asides(entry) for line in wrapped(text, indent, italic=True)]
    return lines + [line for text in entry.remarks for line in wrapped(text, indent, fg="yellow")], indent


def with_headings(entries: Iterable[LogEntry], *, by_session: bool = True) -> Iterator[tuple[LogEntry, bool]]:
    """Each entry, and whether a heading goes above it. An author whom the reader may not know starts none."""
    when, author = None, ""
    for entry in entries:
        now = entry.date, entry.session if by_session else 0
        if heads := now != when or entry.author not in ("", author):
            when, author = now, entry.author
        yield entry, heads


def log(entries: Iterable[LogEntry]) -> Iterator[str]:
    for entry, heads in with_headings(entries):
        if heads:
            session = f", game session {entry.session}" if entry.session else ""
            author = f", recorded by {entry.author}" if entry.author else ""
            yield from wrapped(f"-- {entry.date}{session}{author}", dim=True)
        yield from _entry(entry)[0]


def record(entry: EntryRecord) -> list[str]:
    lines, indent = _entry(entry)
    when = f" at {entry.recorded_at}" if entry.recorded_at else ""
    lines += ["", *wrapped(f"Recorded by {entry.author or 'someone'}{when}, for the night of {entry.date}.")]
    lines += ["Players get only what shows from outside."] if entry.closed and not entry.private else []
    lines += wrapped(f"Hash {entry.hash}", dim=True) if entry.hash else []
    if entry.revisions:
        lines += ["", "As announced:", *(line for text in entry.announced for line in wrapped(text, indent))]
    for revision in entry.revisions:
        because = f" ({revision.reason})" if revision.reason else ""
        when = f" at {revision.recorded_at}" if revision.recorded_at else ""
        lines += wrapped(f"After #{revision.by}, by {revision.author or 'someone'}{when}{because}:")
        status = "it stands" if revision.status == "stands" else f"it is {revision.status}"
        for text in filter(None, (status, revision.refusal)):
            lines += wrapped(text, indent, fg="yellow")
        lines += [line for text in revision.details for line in wrapped(text, indent)]
    return lines


def why(causes: Why) -> list[str]:
    track = causes.character.track or ""
    rows = [(f"{drawing.boxes(track[box.box - 1])} {box.level.title()}", box) for box in causes.boxes]
    lines = drawing.sheet(causes.character)[:2]
    if not track:
        return lines
    for lead, cause in (*rows, ("Torpor", causes.torpor), ("Stake", causes.stake), ("Death", causes.death)):
        if cause:
            lines += wrapped(f"#{cause.entry} {cause.headline}", 21, f"  {lead}")
    return lines if lines[2:] else [*lines, "  No wound, torpor or stake to explain."]


def replay_title(replay: Replay) -> str:
    stretch = f"game session {replay.session}" if replay.session else "before the first game session"
    if replay.last is not None:
        stretch = f"game sessions {replay.session} to {replay.last}"
    whole = "the whole chronicle" if replay.session is None else stretch
    return f"{replay.title}: {whole}" + (", as the table saw it" if replay.as_seen else "")


def frame_lines(frame: Frame, *, brief: bool = False) -> list[str]:
    """A recap to read aloud has no tracks or pools."""
    if frame.beat.command == "several":
        # It has no number of its own, and its headline says how many entries it stands for.
        lines, indent = wrapped(frame.beat.headline, 4, "...", dim=True), 4
    else:
        lines, indent = _entry(frame.beat)
    named = frame.beat.command in drawing.NAMING_NOBODY or bool(frame.beat.remarks)
    return lines if brief else lines + drawing.changes(frame.before, frame.characters, indent, named=named)


def replay(story: Replay, *, brief: bool) -> Iterator[str]:
    yield from wrapped(replay_title(story), bold=True)
    night = None
    for frame in story.frames:
        if brief and night != frame.beat.date:
            night = frame.beat.date
            yield from wrapped(f"-- The night of {night}", dim=True)
        yield from frame_lines(frame, brief=brief)
    if brief and not story.frames:
        yield "Nothing to tell."
