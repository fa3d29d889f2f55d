"""The commands that read. Each gives the library's own view."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from vitae_ledger.answers import Attempt, Bond, EntryRecord, LogEntry, Statement, Status, Why
from vitae_ledger.answers.replays import Replay
from vitae_ledger.ledger.catalogue.fields import Field, argument
from vitae_ledger.ledger.catalogue.shared_fields import ENTRY
from vitae_ledger.ledger.catalogue.values import parse_point
from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.scripts.caller import Caller
from vitae_ledger.scripts.line_command import line_command

LOG_PAGE = 20
_MOST_LIMIT = 10**9
# It shows only so many lines, and a replay that is summed up is better than one that is cut off.
_FRAMES_IN_THE_COMMAND_BOX = 250

_question = partial(line_command, "Reading")
_NAME = argument("name", "character", "The character.")
_ANY_NAME = argument("name", "character", "Only this character.", required=False)
_AS_SEEN = Field("as-seen", "flag", "What the table saw at the time, without later corrections.")
_FOR_PLAYERS = Field("for-players", "flag", "Only what every player may see.")
_AT = Field("at", help="Just after that entry, or at the end of that night.", shown_as="N|DATE", parse=parse_point)
_VIEW = (_AT, _AS_SEEN, _FOR_PLAYERS)


def _format(*choices: str) -> Field:
    return Field("format", "choice", f"By default, {choices[0]}.", sets="form", choices=choices)


class WholeLog:
    """Every entry that matches, oldest first. They are read anew at each pass, so that memory does not grow."""

    def __init__(self, read: Callable[[], Iterator[LogEntry]]) -> None:
        self._read = read

    def __iter__(self) -> Iterator[LogEntry]:
        return self._read()


@_question(
    "status lucian --at 5",
    argument("name", "character", "Only these characters.", required=False, repeated=True),
    Field("player", "seat", "Only this player's characters."),
    Field("in", "scene", "Only the cast of this side scene, on its own night.", sets="scene"),
    Field("all", "flag", "The retired too.", sets="with_retired"),
    Field("brief", "flag", "One line a character."),
    *_VIEW,
)
def _status(caller: Caller, brief: bool = False, **view: Any) -> Status:
    """Show health tracks, blood, Willpower and conditions."""
    return caller.handle.status(**view)


@_question("countdown", _ANY_NAME, *_VIEW)
def _countdown(caller: Caller, **view: Any) -> Status:
    """Show who is in torpor, until when, and the odds of rising."""
    return caller.handle.countdown(**view)


@_question("awakenings lucian", _ANY_NAME, *_VIEW)
def _awakenings(caller: Caller, **view: Any) -> list[Attempt]:
    """Show every attempt to rise from torpor."""
    return caller.handle.awakenings(**view)


@_question("why lucian", _NAME, *_VIEW)
def _why(caller: Caller, **view: Any) -> Why:
    """Name the entry behind each wound, the torpor and the stake."""
    return caller.handle.why(**view)


@_question("blood lucian", _NAME, Field("session", "number", "Only this game session."), *_VIEW)
def _blood(caller: Caller, **view: Any) -> Statement:
    """Account for every point of a blood pool."""
    return caller.handle.blood(**view)


@_question("bonds lucian", _ANY_NAME, _FOR_PLAYERS)
def _bonds(caller: Caller, **view: Any) -> list[Bond]:
    """Show who is blood bound to whom, and when each bond fades."""
    return caller.handle.bonds(**view)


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
    _format("text", "csv", "markdown"),
    _FOR_PLAYERS,
)
def _log(
    caller: Caller, limit: int | None = None, everything: bool = False, form: str = "text", **search: Any
) -> list[LogEntry] | WholeLog:
    """List entries, newest last. Undone ones stay, struck through."""
    if limit is not None and everything:
        raise BadInput("", "conflicting_fields", "Give only one of {limit} and {all}.")
    if limit is not None and not 1 <= limit <= _MOST_LIMIT:
        raise BadInput("", "past_limit", f"{{limit}} must be from 1 to {_MOST_LIMIT:,}.")
    handle = caller.handle
    # A file that silently held only the last page would pass for the whole log.
    if limit or not (everything or form != "text" or search.keys() & {"session", "disputed", "pending"}):
        return handle.log(limit=limit or LOG_PAGE, **search)
    end = handle.entries + 1
    return WholeLog(lambda: handle.whole_log(before=end, **search))


@_question("show 5", ENTRY, _FOR_PLAYERS)
def _show(caller: Caller, **view: Any) -> EntryRecord:
    """Show one entry whole, with its dice and each later revision."""
    return caller.handle.show(**view)


def _sessions(text: str) -> tuple[int, int | None]:
    found = re.fullmatch(r"([0-9]{1,9})(?:[-\u2013]([0-9]{1,9}))?", text.strip())
    if not found:
        raise BadInput(f"'{text[:60]}' is neither a game session's number nor a range, like 3-5.", "not_a_number")
    return int(found[1]), None if found[2] is None else int(found[2])


@_question(
    "replay 1 --for-players --format markdown",
    argument("sessions", "text", "A game session, or several.", required=False, shown_as="N|N-M", parse=_sessions),
    Field("in", "scene", "One side scene, even one in the past.", sets="scene"),
    Field("brief", "flag", "A recap to read aloud. Over several game sessions, a tally follows."),
    Field("step", "flag", "One entry at a time, back and forth."),
    _format("text", "markdown", "html"),
    _AS_SEEN,
    _FOR_PLAYERS,
)
def _replay(
    caller: Caller,
    sessions: tuple[int | None, int | None] = (None, None),
    step: bool = False,
    form: str = "text",
    **view: Any,
) -> Replay:
    """Replay a game session entry by entry: by default the newest."""
    if step and (form != "text" or caller.venue in ("script", "page")):
        raise BadInput("", "conflicting_fields", "{step} is for text, at a prompt.")
    if caller.venue == "page" and not view.get("brief"):
        view["most_frames"] = _FRAMES_IN_THE_COMMAND_BOX
    return caller.handle.replay(sessions[0], last=sessions[1], **view)


@_question("roster --format csv", _format("csv", "foundry"))
def _roster(caller: Caller, form: str = "csv") -> str:
    """Print the characters as a CSV roster or a Foundry VTT macro."""
    from vitae_ledger import files

    return files.write_roster(caller.handle, for_foundry=form == "foundry")


QUESTIONS = (_status, _countdown, _awakenings, _why, _blood, _bonds, _log, _show, _replay, _roster)
