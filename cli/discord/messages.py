"""Building Discord messages from the library's lines, entries and outcomes.

All text is escaped here, so that only a line's tone can produce markup.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import discord

from vitae_ledger import CATALOGUE, Handle, LogEntry, Outcome, Status, Terms, by_id
from vitae_ledger.text import plain
from vitae_ledger.wording.character_rows import difference_rows, differences_between
from vitae_ledger.wording.lines import Cell, Line, NameCell, PoolCell, TextCell, Tone, TrackCell, boxed, text_lines
from vitae_ledger.wording.log_lines import changes_nobody, entry_heading, entry_line
from vitae_ledger.wording.outcome_lines import outcome_line
from vitae_ledger.wording.query_lines import clock_lines

LONGEST_MESSAGE = 2_000
# Under the 10 MB that every server allows.
_LARGEST_FILE = 8_000_000
_ATTACHED = "\n-# The whole answer is attached."
# What must be escaped: emphasis, code, mentions, links and emoji anywhere, and headings, quotes and lists at the start.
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
    """Return how a message names a command: as a slash command, or else as one to type in a terminal."""
    if line.partition(" ")[0] in _ONLY_IN_A_TERMINAL:
        return f"'vitae {line.removeprefix('vitae ')}' in a terminal"
    return f"/{line}"


# How a remedy's fields and commands are named on Discord.
TERMS = Terms(command=_command_term)


# A function that renders one piece of text in a tone: one of `_styled`, `_shortened` and `_bare`.
_Writer = Callable[[str, Tone], str]


class Button(NamedTuple):
    label: str
    # What the button does, and to which entry or preview. Discord sends back only these two when it is pressed.
    verb: str
    number: int
    style: discord.ButtonStyle = discord.ButtonStyle.secondary


@dataclass
class Message:
    """A message to send. If its lines are too long for Discord, it shows the first few and attaches them all."""

    lines: list[Line]
    buttons: Sequence[Button] = ()

    @property
    def fits(self) -> bool:
        return _length(markdown(self.lines)) <= LONGEST_MESSAGE

    def content(self) -> str:
        """Return the message's Markdown: all its lines if they fit, and otherwise its first lines."""
        if self.fits:
            return markdown(self.lines)
        room, shown = LONGEST_MESSAGE - len(_ATTACHED), list[str]()
        for line in _flatten(self.lines):
            text = _marked_up(line, _shortened)
            if (room := room - _length(text) - 1) < 0:
                break
            shown.append(text)
        return "\n".join(shown) + _ATTACHED

    def files(self) -> list[discord.File]:
        """Return the text file with the whole message, or no file if the message fits."""
        if self.fits:
            return []
        text = "".join(f"{_marked_up(line, _bare)}\n" for line in _flatten(self.lines)).encode()
        if len(text) > _LARGEST_FILE:
            text = text[: text.rfind(b"\n", 0, _LARGEST_FILE)] + b"\nThe rest is too long for Discord. Ask for less.\n"
        return [discord.File(io.BytesIO(text), "vitae.txt")]

    def view(self) -> discord.ui.View:
        """Return the message's buttons as discord.py takes them."""
        view = discord.ui.View(timeout=None)
        for label, verb, number, style in self.buttons:
            view.add_item(discord.ui.Button(label=label, custom_id=f"{verb}:{number}", style=style))
        # Presses are answered from their ids, also after a restart, so discord.py need not remember the view.
        view.stop()
        return view

    async def post(self, channel: discord.abc.Messageable, nonce: str) -> discord.Message:
        """Send the message to a channel. For some minutes, Discord makes no second message with the same `nonce`."""
        return await channel.send(
            self.content(), files=self.files(), view=self.view(), nonce=nonce, suppress_embeds=True
        )


def text_message(*texts: str) -> Message:
    return Message([Line(text) for text in texts])


def markdown(lines: Iterable[Line]) -> str:
    return "\n".join(_marked_up(line, _styled) for line in _flatten(lines))


def _flatten(lines: Iterable[Line]) -> Iterator[Line]:
    """Yield nested lines as one sequence, since Discord cannot indent. Blank lines are dropped to save room."""
    for line in lines:
        if line.text.strip() or any(_cell(cell, _bare) for cell in line.cells):
            yield line
        yield from _flatten(line.under)


def _marked_up(line: Line, write: _Writer) -> str:
    """Render one line, without the lines under it, passing each piece of text through `write`."""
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
        case NameCell():
            return write(cell.text, "strong")
        case TrackCell():
            return " → ".join(write(boxed(marks), "figures") for marks in (cell.before, cell.marks) if marks)
        case PoolCell():
            return cell.worded("→")
        case TextCell():
            return " → ".join(write(text, cell.tone) for text in (cell.before, cell.text) if text)
    return ""


def _plain_lines(text: str) -> list[str]:
    """Split text at its line breaks, and return the lines that are not blank, made safe by `plain`."""
    return [plain(line).strip() for line in re.split(r"[\r\n\u2028\u2029]", text) if line.strip()]


def _styled(text: str, tone: Tone) -> str:
    """Escape text, and add the Markdown of its tone."""
    if tone == "figures":
        # Nothing is markup in code, and nothing can be escaped there.
        return "`" + plain(text).replace("`", "'") + "`"
    if tone == "link":
        # The brackets keep Discord from fetching the page for a preview.
        return f"<{plain(text)}>"
    # What follows a line break is quoted, so that it cannot pass for a line of the bot's own.
    return "\n> ".join(_TEMPLATES.get(tone, "{}").format(_MARKUP.sub(r"\\\g<0>", line)) for line in _plain_lines(text))


def _shortened(text: str, tone: Tone) -> str:
    """Truncate and then style text. It is truncated first, so that the cut cannot leave markup open."""
    lines = _plain_lines(text)
    start = "\n".join(lines[:5])[:400]
    return _styled(text if start == "\n".join(lines) else f"{start}…", tone)


def _bare(text: str, tone: Tone) -> str:
    """Return text with no Markdown, for an attached file."""
    return plain(text) if tone == "figures" else "\n> ".join(_plain_lines(text))


def _length(text: str) -> int:
    """Return the length of text in UTF-16 units, the largest of the ways in which Discord might count characters."""
    return len(text.encode("utf-16-le")) // 2


def entry_lines(entry: LogEntry, more: list[Line] | None = None) -> list[Line]:
    """Return an entry's heading (its night, game session and author) and its line, with `more` lines under that.

    Every entry has its own heading, since any other message may come before it in the channel.
    """
    return [entry_heading(entry), entry_line(entry, more or (), alone=True)]


def _buttons(entry: LogEntry) -> list[Button]:
    """Return the buttons for an entry's post: to answer a request, to settle a dispute, or to dispute a ruling."""
    number = entry.entry
    if entry.pending:
        defenses = DEFENSES.items() if entry.command == "attack" else ()
        return [
            Button("Approve", "approve", number, discord.ButtonStyle.success),
            *(Button(label, verb, number) for verb, label in defenses),
            Button("Decline", "decline", number),
        ]
    if entry.is_an_open_dispute:
        return [
            Button("Let it stand", "uphold", number),
            Button("Overturn", "overturn", number, discord.ButtonStyle.danger),
        ]
    # An entry that changes nobody, such as a dispute, gets no Dispute button, unless it is a note.
    is_a_ruling = entry.command == "note" or not changes_nobody(entry.command)
    return [Button("Dispute", "dispute", number)] if is_a_ruling else []


def _scene_status(entry: LogEntry, table: Handle, present: Status) -> Status | None:
    """Return the current status of the open side scene that an entry is in, or None if it is in no such scene."""
    began = [getattr(event, "scene", "") for event in entry.events if type(event).__name__ == "TurnBegan"]
    for side in present.scenes:
        if side.past == (entry.status == "held") and side.date == entry.date and began in ([], [side.id]):
            scene = table.status(scene=by_id(side.id))
            if began or any(view.id in entry.characters for view in scene.characters):
                return scene
    return None


def turn_and_order(entry: LogEntry, table: Handle) -> list[Line]:
    """Return the current turn and order of the fight that a `turn` or `initiative` entry belongs to."""
    present = table.status()
    scene = _scene_status(entry, table, present)
    return text_lines(line.text for line in clock_lines(scene or present, of_a_scene=scene is not None))


def announcement(number: int, table: Handle) -> Message | None:
    """Return the table's post about entry `number`, or None if the table may not see the entry.

    The post adds the turn order, or the current state of the entry's characters. For a held entry, that is their state
    in its scene.
    """
    if (entry := table.entry(number)) is None:
        return None
    more = []
    if entry.command in CHANGING_THE_ORDER:
        more = turn_and_order(entry, table)
    elif entry.characters and not entry.pending and not changes_nobody(entry.command):
        status: Status | None = table.status()
        if status and entry.status == "held":
            status = _scene_status(entry, table, status)
        more = (
            difference_rows(
                differences_between([], [view for view in status.characters if view.id in entry.characters])
            )
            if status
            else []
        )
    return Message(entry_lines(entry, more), _buttons(entry))


def settlement_message(storyteller: Handle, entry: LogEntry) -> Message:
    """Return the post that asks the Storytellers to settle a request, or a dispute with the disputed ruling."""
    ruling = storyteller.entry(entry.target) if entry.target else None
    details = [Line(f"The ruling: {'; '.join(ruling.details)}")] if ruling and ruling.details else []
    return Message(entry_lines(entry, details), _buttons(entry))


def outcome_message(outcome: Outcome) -> Message:
    """Return the private reply to the user who recorded an entry, with a Withdraw or Reveal button if one applies."""
    buttons = [Button("Reveal", "reveal", outcome.entry)] if outcome.revealable and not outcome.entries[1:] else []
    return Message(
        [outcome_line(outcome, TERMS)],
        [Button("Withdraw", "withdraw", outcome.entry)] if outcome.pending else buttons,
    )
