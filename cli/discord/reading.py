"""The commands that read. They are the terminal's own, with their answers worded for Discord."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import Any

from vitae_ledger import (
    Attempt,
    BadInput,
    Bond,
    CharacterView,
    EntryRecord,
    Field,
    Handle,
    LogEntry,
    Refusal,
    Replay,
    SeatView,
    Statement,
    Status,
    Why,
    scripts,
)
from vitae_ledger.cli.discord import wording
from vitae_ledger.cli.discord.caller import Answer, Caller
from vitae_ledger.cli.discord.messages import Line, Message, Styled
from vitae_ledger.cli.discord.slash import SlashCommand
from vitae_ledger.text import count
from vitae_ledger.wording import characters as character_words
from vitae_ledger.wording import journal as entry_words

MOST_ENTRIES = 2_000
_ONLY_IN_A_TERMINAL = ("format", "step")
_SHARE = Field("share", "flag", "Also post it in this channel, as the table may see it.")

# The values that a command was given, by attribute.
Asked = dict[str, Any]


def read(caller: Caller, name: str, given: dict[str, Any]) -> Answer:
    READING[name].check_complete(given)
    asked = scripts.COMMANDS[name].read({key: value for key, value in given.items() if value is not False})
    if asked.get("limit", 0) > MOST_ENTRIES:
        raise BadInput("", "past_limit", f"On Discord, {{limit}} goes up to {MOST_ENTRIES:,}.")
    answer = partial(_answer, name, asked)
    if not given.get(_SHARE.name):
        return Answer(answer(caller.handle))
    caller.seated()
    if caller.channels.feed_in(caller.channel):
        raise Refusal("The bot keeps this channel for its own posts. Share it in another.", "not_allowed")
    return Answer(answer(caller.handle), answer, caller.channel)


def _answer(name: str, asked: Asked, handle: Handle) -> Message:
    bounds = {"most_frames": MOST_ENTRIES} if name == "replay" else {}
    return Message(_WORDINGS[name](scripts.COMMANDS[name].run(scripts.Caller(handle), **asked, **bounds), asked))


def _heading(status: Status) -> Line:
    return Styled("bold", entry_words.when(status))


def _status(found: Status, asked: Asked) -> list[Line]:
    lines = [_heading(found)]
    lines += [f"Side scene: {scene.title}" + (f", turn {scene.turn}" if scene.turn else "") for scene in found.scenes]
    for view in found.characters:
        lines.append(wording.character(view))
        if isinstance(view, CharacterView) and not asked.get("brief"):
            about = [f"{character_words.description(view)}."] if "name" in asked else []
            about += character_words.reminders(view)
            lines += [Styled("small", " ".join(about))] if about else []
    return lines if found.characters else [*lines, "Nobody is here."]


def _countdown(found: Status, asked: Asked) -> list[Line]:
    lines: list[Line] = []
    for view in found.characters:
        if torpor := view.torpor:
            lines.append([Styled("bold", view.name), f"{torpor.cause}, since {torpor.since}"])
            if torpor.rises_on:
                roll = f"{count(torpor.dice, 'die', 'dice')} at difficulty {torpor.difficulty}"
                lines.append(f"May rise on {torpor.rises_on}: 1 blood and {roll}, {torpor.odds:.1%} a try.")
            if torpor.obstacles:
                lines.append(f"In the way: {'; '.join(torpor.obstacles)}.")
            if view.id in found.dreamers:
                lines.append("Has a blood bond, and may dream.")
    return [_heading(found), *(lines or ["They are not in torpor." if "name" in asked else "Nobody is in torpor."])]


def _awakenings(attempts: list[Attempt], asked: Asked) -> list[Line]:
    lines: list[Line] = []
    for attempt in attempts:
        dice = f"({' '.join(map(str, attempt.dice))})" if attempt.dice else ""
        lines.append(wording.numbered(attempt.entry, f"{attempt.date} {attempt.name}: {attempt.outcome}", dice))
    return lines or ["Nobody has tried to awaken."]


def _why(found: Why, asked: Asked) -> list[Line]:
    boxes = [(f"{box.level.title()}, {box.severity}", box) for box in found.boxes]
    causes = (*boxes, ("Torpor", found.torpor), ("Stake", found.stake), ("Death", found.death))
    lines = [f"{label}: #{cause.entry} {cause.headline}" for label, cause in causes if cause]
    return [wording.character(found.character), *(lines or ["No wound, torpor or stake to explain."])]


def _blood(found: Statement, asked: Asked) -> list[Line]:
    lines: list[Line] = [
        [Styled("code", f"{line.change:+} = {line.balance}"), f"#{line.entry} {line.date} {line.headline}"]
        for line in found.lines
    ]
    return [wording.character(found.character), *lines]


def _bonds(bonds: list[Bond], asked: Asked) -> list[Line]:
    return [
        f"{bond.thrall} is bound to {bond.regnant}: step {bond.step}, fading on {bond.fades_on}" for bond in bonds
    ] or ["There is no blood bond."]


def _log(entries: Iterable[LogEntry], asked: Asked) -> list[Line]:
    found = list(islice(entries, MOST_ENTRIES + 1))
    lines = [line for entry in found[:MOST_ENTRIES] for line in wording.entry(entry)]
    if len(found) > MOST_ENTRIES:
        lines.insert(0, Styled("bold", f"Only the first {MOST_ENTRIES:,} entries. Narrow it down to get the rest."))
    elif isinstance(entries, list) and "limit" not in asked and len(found) == scripts.LOG_PAGE:
        lines.insert(0, Styled("small", f"The newest {scripts.LOG_PAGE}. The option 'limit' gives more."))
    return lines or ["No entry matches."]


def _show(found: EntryRecord, asked: Asked) -> list[Line]:
    lines = wording.entry(found)
    if found.revisions:
        lines += [Styled("bold", "As announced:"), *found.announced]
    for revision in found.revisions:
        lines += [[Styled("bold", f"After #{revision.by}:"), revision.status, revision.refusal], *revision.details]
    return lines


def _replay(story: Replay, asked: Asked) -> list[Line]:
    sessions = f"game sessions {story.session} to {story.last}" if story.last else f"game session {story.session}"
    lines: list[Line] = [Styled("bold", f"{story.title}: {sessions}")]
    for frame in story.frames:
        lines += wording.entry(
            frame.beat, [] if asked.get("brief") else wording.characters(frame.characters, frame.before)
        )
    return lines


def _seats(seats: list[SeatView], asked: Asked) -> list[Line]:
    return [
        [Styled("bold", seat.name), ", ".join([seat.role, *(["trusted"] if seat.trusted else []), *seat.characters])]
        for seat in seats
    ] or ["Nobody has a seat yet."]


_WORDINGS: dict[str, Callable[[Any, Asked], list[Line]]] = {
    "status": _status,
    "countdown": _countdown,
    "awakenings": _awakenings,
    "why": _why,
    "blood": _blood,
    "bonds": _bonds,
    "log": _log,
    "show": _show,
    "replay": _replay,
    "seats": _seats,
}


def _slash_command(listed: scripts.LineCommand) -> SlashCommand:
    fields = [*(field for field in listed.fields if field.name not in _ONLY_IN_A_TERMINAL), _SHARE]
    own_character = fields[0].kind == "character" and fields[0].required
    return SlashCommand(listed.name, listed.help.partition("\n")[0], fields, own_character=own_character)


READING = {name: _slash_command(scripts.COMMANDS[name]) for name in _WORDINGS}
