"""x"""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import discord

from vitae_ledger import CATALOGUE, Handle, LogEntry, Outcome, Status, Terms, by_id
from vitae_ledger.text import plain
from vitae_ledger.wording import journal, outcomes
from vitae_ledger.wording.differences import paired, rows
from vitae_ledger.wording.lines import Cell, Line, Name, Pool, Text, Tone, Track, boxed, each
from vitae_ledger.wording.reads import clock

LONGEST_MESSAGE = 2_000
# Under the 10 MB that every server allows.
_LARGEST_FILE = 8_000_000
_ATTACHED = "\n-# The whole answer is attached."
# Emphasis, code, mentions, links and emoji anywhere; headings, quotes and lists at the start.
_MARKUP = re.compile(r"[\\*_~`|<\[@]|:(?=\S)|^[->+]|^#(?!\d)|(?<=\d)\.(?= )")

_TEMPLATES: dict[Tone, str] = {
    **dict.fromkeys(("title", "strong", "grave"), "**{}**"),
    **dict.fromkeys(("aside", "warning"), "*{}*"),
    "struck": "~~{}~~",
}
# The commands whose posts also show the turn order.
CHANGING_THE_ORDER = ("turn", "initiative")
DEFENSE_POOL = "defense-pool"
# The labels of the buttons that approve an attack with a defense. Each key is the attack's field that the button sets.
DEFENSES = {"dodge": "Dodge", "parry": "Parry", DEFENSE_POOL: "Other defense"}
_ONLY_IN_A_TERMINAL = {"vitae", "verify", "rebuild", *(name for name, listed in CATALOGUE.items() if listed.from_file)}


def _command_term(line: str) -> str:
    if line.partition(" ")[0] in _ONLY_IN_A_TERMINAL:
        return f"'vitae {line.removeprefix('vitae ')}' in a terminal"
    return f"/{line}"


# How a remedy's fields and commands are named on Discord.
TERMS = Terms(command=_command_term)


# Writes one piece of text: with markup, with markup and cut short, or bare for a file.
_Writer = Callable[[str, Tone], str]


class Button(NamedTuple):
    label: str
    # What it does, and to which entry or preview. That is all that comes back when it is pressed.
    verb: str
    number: int
    style: discord.ButtonStyle = discord.ButtonStyle.secondary


@dataclass
class Message:
    lines: list[Line]
    buttons: Sequence[Button] = ()

    @property
    def fits(self) -> bool:
        return _length(markdown(self.lines)) <= LONGEST_MESSAGE

    def content(self) -> str:
        """All of it if it fits, and otherwise its first lines."""
        if self.fits:
            return markdown(self.lines)
        room, kept = LONGEST_MESSAGE - len(_ATTACHED), list[str]()
        for line in _flatten(self.lines):
            text = _marked_up(line, _shortened)
            if (room := room - _length(text) - 1) < 0:
                break
            kept.append(text)
        return "\n".join(kept) + _ATTACHED

    def files(self) -> list[discord.File]:
        if self.fits:
            return []
        text = "".join(f"{_marked_up(line, _bare)}\n" for line in _flatten(self.lines)).encode()
        if len(text) > _LARGEST_FILE:
            text = text[: text.rfind(b"\n", 0, _LARGEST_FILE)] + b"\nThe rest is too long for Discord. Ask for less.\n"
        return [discord.File(io.BytesIO(text), "vitae.txt")]

    def view(self) -> discord.ui.View:
        view = discord.ui.View(timeout=None)
        for label, verb, number, style in self.buttons:
            view.add_item(discord.ui.Button(label=label, custom_id=f"{verb}:{number}", style=style))
        # Presses are answered from their ids, also after a restart, so discord.py need not remember the view.
        view.stop()
        return view

    async def post(self, channel: discord.abc.Messageable, nonce: str) -> discord.Message:
        """For some minutes, Discord makes no second message with the same `nonce`."""
        return await channel.send(
            self.content(), files=self.files(), view=self.view(), nonce=nonce, suppress_embeds=True
        )


def text_message(*texts: str) -> Message:
    return Message([Line(text) for text in texts])


def markdown(lines: Iterable[Line]) -> str:
    return "\n".join(_marked_up(line, _styled) for line in _flatten(lines))


def _flatten(lines: Iterable[Line]) -> Iterator[Line]:
    """Discord cannot indent, and a blank line would only take up room."""
    for line in lines:
        if line.text.strip() or any(_cell(cell, _bare) for cell in line.cells):
            yield line
        yield from _flatten(line.under)


def _marked_up(line: Line, write: _Writer) -> str:
    label = "•" if line.label == "-" else line.label
    parts = [write(f"#{line.number}", "strong") if line.number else write(label, "plain")]
    parts.append(" · ".join(filter(None, (_cell(cell, write) for cell in line.cells))))
    # An entry's number is bold, and so its headline is not.
    parts.append(write(line.text, "plain" if line.number and line.tone == "strong" else line.tone))
    parts += [write(f"({mark})", "aside") for mark in line.marks]
    small = line.tone in ("heading", "quiet") and not line.cells and write is not _bare
    return "-# " * small + " ".join(filter(None, parts))


def _cell(cell: Cell, write: _Writer) -> str:
    match cell:
        case Name():
            return write(cell.text, "strong")
        case Track():
            return " → ".join(write(boxed(marks), "figures") for marks in (cell.before, cell.marks) if marks)
        case Pool():
            return cell.worded("→")
        case Text():
            return " → ".join(write(text, cell.tone) for text in (cell.before, cell.text) if text)
    return ""


def _typed_lines(text: str) -> list[str]:
    return [plain(line).strip() for line in re.split(r"[\r\n\u2028\u2029]", text) if line.strip()]


def _styled(text: str, tone: Tone) -> str:
    if tone == "figures":
        # Nothing is markup in code, and nothing can be escaped there.
        return "`" + plain(text).replace("`", "'") + "`"
    if tone == "link":
        # The brackets keep Discord from fetching the page for a preview.
        return f"<{plain(text)}>"
    # What follows a line break is quoted, so that it cannot pass for a line of the bot's own.
    return "\n> ".join(_TEMPLATES.get(tone, "{}").format(_MARKUP.sub(r"\\\g<0>", line)) for line in _typed_lines(text))


def _shortened(text: str, tone: Tone) -> str:
    """It is cut before it is escaped, so that no cut leaves markup open."""
    lines = _typed_lines(text)
    start = "\n".join(lines[:5])[:400]
    return _styled(text if start == "\n".join(lines) else f"{start}…", tone)


def _bare(text: str, tone: Tone) -> str:
    return plain(text) if tone == "figures" else "\n> ".join(_typed_lines(text))


def _length(text: str) -> int:
    """In UTF-16 units, the largest of the ways to count."""
    return len(text.encode("utf-16-le")) // 2


def entry_lines(found: LogEntry, more: list[Line] | None = None) -> list[Line]:
    """Each post has its own heading, since any other may stand above it in the channel."""
    return [journal.signature(found), journal.entry(found, more or (), alone=True)]


def _buttons(found: LogEntry) -> list[Button]:
    number = found.entry
    if found.pending:
        defenses = DEFENSES.items() if found.command == "attack" else ()
        return [
            Button("Approve", "approve", number, discord.ButtonStyle.success),
            *(Button(label, verb, number) for verb, label in defenses),
            Button("Decline", "decline", number),
        ]
    if found.is_an_open_dispute:
        return [
            Button("Let it stand", "uphold", number),
            Button("Overturn", "overturn", number, discord.ButtonStyle.danger),
        ]
    # A dispute belongs on the ruling, and not on what is said of it.
    is_a_ruling = found.command == "note" or not journal.changes_nobody(found.command)
    return [Button("Dispute", "dispute", number)] if is_a_ruling else []


def _scene_status(found: LogEntry, table: Handle, present: Status) -> Status | None:
    """The side scene that an entry is in, as it stands."""
    began = [getattr(event, "scene", "") for event in found.events if type(event).__name__ == "TurnBegan"]
    for side in present.scenes:
        if side.past == (found.status == "held") and side.date == found.date and began in ([], [side.id]):
            there = table.status(scene=by_id(side.id))
            if began or any(view.id in found.characters for view in there.characters):
                return there
    return None


def turn_and_order(found: LogEntry, table: Handle) -> list[Line]:
    """Of the fight that a turn or an initiative belongs to, as it stands now."""
    present = table.status()
    there = _scene_status(found, table, present)
    return each(line.text for line in clock(there or present, of_a_scene=there is not None))


def announcement(number: int, table: Handle) -> Message | None:
    """An entry for everyone to read, with how its characters stand now: for one that is held, in its scene."""
    if (found := table.entry(number)) is None:
        return None
    more = []
    if found.command in CHANGING_THE_ORDER:
        more = turn_and_order(found, table)
    elif found.characters and not found.pending and not journal.changes_nobody(found.command):
        status: Status | None = table.status()
        if status and found.status == "held":
            status = _scene_status(found, table, status)
        more = rows(paired([], [view for view in status.characters if view.id in found.characters])) if status else []
    return Message(entry_lines(found, more), _buttons(found))


def settlement_message(storyteller: Handle, found: LogEntry) -> Message:
    """A request, or a dispute with the ruling that it is about."""
    ruling = storyteller.entry(found.target) if found.target else None
    details = [Line(f"The ruling: {'; '.join(ruling.details)}")] if ruling and ruling.details else []
    return Message(entry_lines(found, details), _buttons(found))


def outcome_message(outcome: Outcome) -> Message:
    """For the person who recorded it."""
    buttons = [Button("Reveal", "reveal", outcome.entry)] if outcome.revealable and not outcome.entries[1:] else []
    return Message(
        [outcomes.outcome(outcome, TERMS)],
        [Button("Withdraw", "withdraw", outcome.entry)] if outcome.pending else buttons,
    )
