"""The log and a replay, as files to share. Users' text stays text in each format."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from vitae_ledger import AnyView, LogEntry, Replay
from vitae_ledger.cli.terminal.markup import journal
from vitae_ledger.cli.terminal.markup.text import plain
from vitae_ledger.files import without_formulas
from vitae_ledger.wording.characters import health
from vitae_ledger.wording.journal import asides

_COLUMNS = (
    *("entry", "date", "session", "recorded_at", "author", "command", "status", "disputed"),
    *("headline", "details", "note", "reason", "remarks"),
    *("private", "withheld", "pending", "via"),
)
_MARKUP = re.compile(r"[\\`*_\[\]~|$@]|^[#+=-]|(?<=^\d)[.)]|:(?=//)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def _cell(value: object) -> str:
    text = " | ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return str(value).lower() if isinstance(value, bool) else without_formulas(plain(text))


def _row(cells: Iterable[str]) -> str:
    csv.writer(row := io.StringIO()).writerow(cells)
    return row.getvalue()


def log_csv(entries: Iterable[LogEntry]) -> Iterator[str]:
    yield _row(_COLUMNS)
    yield from (_row(_cell(getattr(entry, column)) for column in _COLUMNS) for entry in entries)


def _markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", plain(text).strip()).translate(_ENTITIES)


def _item(entry: LogEntry) -> list[str]:
    headline = _markdown(entry.headline)
    if entry.command == "several":
        return [f"- *{headline}*"]
    lines = [f"- **#{entry.entry}** {headline if entry.status == 'stands' else f'~~{headline}~~'}"]
    if flags := journal.flags(entry):
        lines[0] += f" {_markdown(flags)}"
    return lines + [f"  - {_markdown(text)}" for text in (*entry.details, *asides(entry), *entry.remarks)]


def log_markdown(entries: Iterable[LogEntry]) -> Iterator[str]:
    gap = ""
    for entry, heads in journal.with_headings(entries, by_session=False):
        if heads:
            author = f", recorded by {_markdown(entry.author)}" if entry.author else ""
            yield f"{gap}### {entry.date}{author}\n\n"
        gap = "\n"
        yield from (f"{line}\n" for line in _item(entry))


def _standing(view: AnyView, *, pools: bool = True) -> str:
    if not view.track:
        return _markdown(view.name)
    blood = f", blood {view.blood}/{view.max_blood}" if view.max_blood and pools else ""
    return f"{_markdown(view.name)}: `{view.track}` {health(view)}{', staked' if view.staked else ''}{blood}"


def recap_markdown(replay: Replay, brief: bool) -> str:
    lines, date = [f"## {_markdown(journal.replay_title(replay))}"], None
    for frame in replay.frames:
        if date != frame.beat.date:
            date = frame.beat.date
            lines += ["", f"### The night of {date}", ""]
        lines += _item(frame.beat) + [f"  - {_standing(view)}" for view in frame.characters if not brief]
    lines += ["", "### At the end", "", *(f"- {_standing(view, pools=not brief)}" for view in replay.closing)]
    return "".join(f"{line}\n" for line in lines)


def recap_html(replay: Replay, brief: bool) -> str:
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return pages.get_template("recap.html").render(
        title=journal.replay_title(replay),
        opening=replay.opening,
        frames=[(frame, {view.id: view for view in frame.before}) for frame in replay.frames],
        closing=replay.closing,
        brief=brief,
        flags=journal.flags,
        health=health,
        asides=asides,
    )
