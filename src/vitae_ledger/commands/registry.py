"""`COMMANDS`: every shared command, whether made from the catalogue or written here.

The docstring of each decorated function is the help that users read. `files` is imported only where it is needed, to
keep start-up short.
"""

import datetime
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from vitae_ledger.answers import Attempt, Bond, EntryRecord, LogEntry, Outcome, SeatView, Statement, Status, Why
from vitae_ledger.answers.replays import Replay
from vitae_ledger.commands.definition import (
    ALL_BUT_PAGE,
    CONSENT,
    ENCODING,
    Caller,
    FileField,
    LineCommand,
    line_command,
)
from vitae_ledger.ledger.catalogue.actions import CATALOGUE
from vitae_ledger.ledger.catalogue.fields import Command, Field, argument
from vitae_ledger.ledger.catalogue.shared_fields import ENTRY
from vitae_ledger.ledger.catalogue.values import parse_point
from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.overrides import PRESETS, preset
from vitae_ledger.ledger.rules.people.table import ChangeRules
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.library.chronicle import Chronicle
from vitae_ledger.recording.options import check_author

# How many entries `log` shows by default.
LOG_PAGE = 20
_MAX_LOG_LIMIT = 10**9
# The page's command box truncates long output, and a summarized replay is better than a truncated one.
_FRAMES_IN_THE_COMMAND_BOX = 250

_MAINTENANCE = "Keeping the ledger"
_question = partial(line_command, "Reading")
_NAME = argument("name", "character", "The character.")
_ANY_NAME = argument("name", "character", "Only this character.", required=False)
_AS_SEEN = Field("as-seen", "flag", "What the table saw at the time, without later corrections.")
_FOR_PLAYERS = Field("for-players", "flag", "Only what every player may see.")
_AT = Field("at", help="Just after that entry, or at the end of that night.", shown_as="N|DATE", parse=parse_point)
_VIEW = (_AT, _AS_SEEN, _FOR_PLAYERS)


class SealSummary(Struct, frozen=True):
    """The result of `verify` or `export`: the chronicle's number of entries, and its seal."""

    entries: int
    seal: str


class SeatLink(Struct, frozen=True):
    """The result of `link`: a seat's name, and its new personal link to the page."""

    name: str
    # The link's path, which goes after the server's address.
    path: str
    # The chronicle's id.
    chronicle: str = ""


class WholeLog:
    """The result of `log` with no limit: every matching entry, oldest first.

    Each iteration reads the entries from the ledger again, so that the log is never all in memory.
    """

    def __init__(self, read: Callable[[], Iterator[LogEntry]]) -> None:
        self._read = read

    def __iter__(self) -> Iterator[LogEntry]:
        return self._read()


def _record(caller: Caller, action: Action, **options: Any) -> Outcome:
    return caller.handle.record(action, **caller.options(options))


def _from_catalogue(catalogued: Command) -> LineCommand:
    """Return the command that records one of the catalogue's actions."""
    fields = (*catalogued.fields, *catalogued.short_fields, *catalogued.options, *CONSENT)
    return LineCommand(
        catalogued.name, catalogued.task, catalogued.help, catalogued.example, fields, _record, catalogued=catalogued
    )


def _load_rules(caller: Caller, source: str, encoding: str | None, options: dict[str, Any]) -> Rules:
    """Return the preset named `source`, or else the rules in the file at that path."""
    if fold(source) in PRESETS:
        return preset(source)
    if caller.mode == "page":
        raise BadInput(f"The command box reads no files. The presets are {' and '.join(PRESETS)}.")
    from vitae_ledger import files

    caller.check_is_a_storyteller()
    return files.read_rules(source, encoding=encoding, yes=caller.options(options)["yes"])


@line_command(
    "Starting out",
    CATALOGUE["init"].example,
    argument("title", "text", "The chronicle's name."),
    Field("date", "date", "The first night. Today, by default."),
    FileField("rules", help="v20, by default.", sets="source", shown_as="v20|house|FILE"),
    ENCODING,
    *CATALOGUE["init"].options,
    *CONSENT,
    modes=("terminal", "script"),
)
def _init(
    caller: Caller,
    title: str,
    date: datetime.date | None = None,
    source: str = "v20",
    encoding: str | None = None,
    **options: Any,
) -> Outcome:
    """Start a chronicle, and its ledger if there is none."""
    ledger, rules = caller.ledger, _load_rules(caller, source, encoding, options)
    options.pop("yes", None)
    check_author(caller.seat, options.get("author"))
    options.setdefault("author", caller.seat or caller.author)
    return ledger.begin(title, date=date, rules=rules, **options)


@line_command(
    "Starting out",
    CATALOGUE["rules"].example,
    FileField("source", help="v20, house, or a TOML file.", positional=True, shown_as="PRESET|FILE"),
    Field("set", help="Change one key, like fire.torch=6.", sets="settings", repeated=True, shown_as="KEY=VALUE"),
    ENCODING,
    *CATALOGUE["rules"].options,
    *CONSENT,
)
def _rules(
    caller: Caller,
    source: str | None = None,
    settings: tuple[str, ...] = (),
    encoding: str | None = None,
    **options: Any,
) -> Rules | Outcome:
    """Print the rules in force as TOML, or change them from now on.

    A preset (v20 or house) or a file replaces everything, and --set only the keys that it names.
    """
    from vitae_ledger import files

    if source is None and not settings:
        if options.keys() & {"replace", "after", "on"}:
            raise BadInput("", "missing_field", "Name the rules to put there: a preset, a file or {set}.")
        return caller.handle.rules
    base = None if source is None else _load_rules(caller, source, encoding, options)
    return _record(caller, ChangeRules(base, files.parse_settings(settings)), **options)


@line_command(
    "Characters",
    CATALOGUE["import"].example,
    FileField("file", help="An actor's JSON, or a CSV roster.", positional=True, required=True),
    Field("update", "flag", "Bring characters who are already here into line with the file."),
    ENCODING,
    *CATALOGUE["import"].options,
    *CONSENT,
    modes=ALL_BUT_PAGE,
)
def _import(caller: Caller, file: str, **options: Any) -> Outcome:
    """Add characters from a Foundry VTT actor export or a CSV roster.

    A roster's columns are Name, any options of `add`, and Bashing, Lethal and Aggravated. An empty cell is
    the default. With --update, a column that is absent leaves its value alone.
    """
    from vitae_ledger import files

    caller.check_is_a_storyteller()
    return files.import_characters(caller.handle, file, **caller.options(options))


@line_command("Players", "seats")
def _seats(caller: Caller) -> list[SeatView]:
    """List the seats, and each player's characters."""
    return caller.handle.seats()


@line_command("Players", "link Ana", argument("name", "seat", "The person."), modes=ALL_BUT_PAGE)
def _link(caller: Caller, name: str) -> SeatLink:
    """Make a seat's own link to the page, and end its older one."""
    return SeatLink(name, f"/{caller.chronicle.link(name)}/", caller.chronicle.id)


def _format_field(*choices: str) -> Field:
    return Field("format", "choice", f"By default, {choices[0]}.", sets="form", choices=choices)


@_question(
    "status lucian --at 5",
    argument("name", "character", "Only these characters.", required=False, repeated=True),
    Field("player", "seat", "Only this player's characters."),
    Field("in", "scene", "Only the cast of this side scene, on its own night.", sets="scene"),
    Field("all", "flag", "The retired too.", sets="with_retired"),
    Field("brief", "flag", "One line a character."),
    *_VIEW,
)
def _status(caller: Caller, brief: bool = False, **query: Any) -> Status:
    """Show health tracks, blood, Willpower and conditions."""
    return caller.handle.status(**query)


@_question("countdown", _ANY_NAME, *_VIEW)
def _countdown(caller: Caller, **query: Any) -> Status:
    """Show who is in torpor, until when, and the odds of rising."""
    return caller.handle.countdown(**query)


@_question("awakenings lucian", _ANY_NAME, *_VIEW)
def _awakenings(caller: Caller, **query: Any) -> list[Attempt]:
    """Show every attempt to rise from torpor."""
    return caller.handle.awakenings(**query)


@_question("why lucian", _NAME, *_VIEW)
def _why(caller: Caller, **query: Any) -> Why:
    """Name the entry behind each wound, the torpor and the stake."""
    return caller.handle.why(**query)


@_question("blood lucian", _NAME, Field("session", "number", "Only this game session."), *_VIEW)
def _blood(caller: Caller, **query: Any) -> Statement:
    """Account for every point of a blood pool."""
    return caller.handle.blood(**query)


@_question("bonds lucian", _ANY_NAME, _FOR_PLAYERS)
def _bonds(caller: Caller, **query: Any) -> list[Bond]:
    """Show who is blood bound to whom, and when each bond fades."""
    return caller.handle.bonds(**query)


@_question(
    "log lucian --limit 5",
    _ANY_NAME,
    Field("session", "number", "One game session, whole."),
    Field("event", help="Entries with this event, like TorporEntered.", shown_as="KIND"),
    Field("disputed", "flag", "Every entry with an open dispute."),
    Field("pending", "flag", "Every request that waits for a Storyteller."),
    Field("mine", "flag", "This seat's own requests and disputes."),
    Field("author", "seat", "Entries that this person recorded or asked for."),
    Field("since", "date", "From this night on."),
    Field("until", "date", "Up to this night, and with it."),
    Field("search", help="Entries that hold all these words, in any order."),
    Field("limit", "number", f"The newest N. {LOG_PAGE}, by default."),
    Field("all", "flag", "No limit.", sets="everything"),
    _format_field("text", "csv", "markdown"),
    _FOR_PLAYERS,
)
def _log(
    caller: Caller, limit: int | None = None, everything: bool = False, form: str = "text", **search: Any
) -> list[LogEntry] | WholeLog:
    """List entries, newest last. Undone ones stay, struck through."""
    if limit is not None and everything:
        raise BadInput("", "conflicting_fields", "Give only one of {limit} and {all}.")
    if limit is not None and not 1 <= limit <= _MAX_LOG_LIMIT:
        raise BadInput("", "past_limit", f"{{limit}} must be from 1 to {_MAX_LOG_LIMIT:,}.")
    handle = caller.handle
    # A file that silently held only the last page would pass for the whole log.
    if limit or not (everything or form != "text" or search.keys() & {"session", "disputed", "pending"}):
        return handle.log(limit=limit or LOG_PAGE, **search)
    end = handle.entries + 1
    return WholeLog(lambda: handle.whole_log(before=end, **search))


@_question("show 5", ENTRY, _FOR_PLAYERS)
def _show(caller: Caller, **query: Any) -> EntryRecord:
    """Show one entry whole, with its dice and each later revision."""
    return caller.handle.show(**query)


def _parse_sessions(text: str) -> tuple[int, int | None]:
    """Parse `3` or `3-5` as the first and last game session. The last is None for a single number."""
    match = re.fullmatch(r"([0-9]{1,9})(?:[-\u2013]([0-9]{1,9}))?", text.strip())
    if not match:
        raise BadInput(f"'{text[:60]}' is neither a game session's number nor a range, like 3-5.", "not_a_number")
    return int(match[1]), None if match[2] is None else int(match[2])


@_question(
    "replay 1 --for-players --format markdown",
    argument(
        "sessions", "text", "A game session, or several.", required=False, shown_as="N|N-M", parse=_parse_sessions
    ),
    Field("in", "scene", "One side scene, even one in the past.", sets="scene"),
    Field("brief", "flag", "A recap to read aloud. Over several game sessions, a tally follows."),
    Field("step", "flag", "One entry at a time, back and forth."),
    _format_field("text", "markdown", "html"),
    _AS_SEEN,
    _FOR_PLAYERS,
)
def _replay(
    caller: Caller,
    sessions: tuple[int | None, int | None] = (None, None),
    step: bool = False,
    form: str = "text",
    **query: Any,
) -> Replay:
    """Replay a game session entry by entry: by default the newest."""
    if step and (form != "text" or caller.mode in ("script", "page")):
        raise BadInput("", "conflicting_fields", "{step} is for text, at a prompt.")
    if caller.mode == "page" and not query.get("brief"):
        query["most_frames"] = _FRAMES_IN_THE_COMMAND_BOX
    return caller.handle.replay(sessions[0], last=sessions[1], **query)


@_question("roster --format csv", _format_field("csv", "foundry"))
def _roster(caller: Caller, form: str = "csv") -> str:
    """Print the characters as a CSV roster or a Foundry VTT macro."""
    from vitae_ledger import files

    return (files.foundry_macro if form == "foundry" else files.roster_csv)(caller.handle.status())


@line_command(
    _MAINTENANCE,
    "verify",
    Field("seal", help="Also prove that this earlier seal is part of the history.", shown_as="HASH"),
    modes=ALL_BUT_PAGE,
)
def _verify(caller: Caller, seal: str | None = None) -> SealSummary:
    """Check the hash chain, snapshots and projections; print the seal."""
    return SealSummary(*caller.chronicle.verify(seal))


@line_command(_MAINTENANCE, "rebuild", modes=ALL_BUT_PAGE)
def _rebuild(caller: Caller) -> int:
    """Make the projections and snapshots anew from the entries."""
    return caller.chronicle.rebuild()


@line_command(
    _MAINTENANCE,
    "export chicago.jsonl",
    FileField("file", help="Where to write it. The output, by default.", positional=True),
    Field("yes", "flag", "Write over FILE even if it is not an earlier export of this chronicle."),
    modes=ALL_BUT_PAGE,
)
def _export(caller: Caller, file: str = "-", yes: bool = False) -> SealSummary | Chronicle:
    """Write the whole chronicle as JSON Lines, to FILE or the output."""
    from vitae_ledger import files

    chronicle, path = caller.chronicle, Path(file)
    if file == "-":
        if caller.mode == "script":
            raise BadInput("In a script, `export` needs a FILE.", "missing_field")
        # The front end writes the export to standard output.
        return chronicle
    files.check_not_the_ledger(str(caller.ledger), path)
    files.check_export_target(chronicle, path, overwrite=yes or caller.yes)
    if caller.what_if:
        return SealSummary(chronicle.entries, chronicle.seal)
    with nullcontext(caller.pending_exports) if caller.pending_exports else ExitStack() as pending_exports:
        return SealSummary(*pending_exports.enter_context(files.writing_export(chronicle, path)))


COMMANDS = {
    command.name: command
    for command in (
        *(_init, _rules),
        *(_from_catalogue(catalogued) for catalogued in CATALOGUE.values() if not catalogued.from_file),
        *(_import, _seats, _link),
        *(_status, _countdown, _awakenings, _why, _blood, _bonds, _log, _show, _replay, _roster),
        *(_verify, _rebuild, _export),
    )
}
