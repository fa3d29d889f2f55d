"""The library's lines as Discord's messages. All text is escaped here, so only a line's tone can make markup."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import discord

from vitae_ledger import CATALOGUE, Terms
from vitae_ledger.text import plain
from vitae_ledger.wording.lines import Cell, Line, Name, Pool, Text, Tone, Track, boxed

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
_ONLY_IN_A_TERMINAL = {"vitae", "verify", "rebuild", *(name for name, listed in CATALOGUE.items() if listed.from_file)}


def _command(line: str) -> str:
    if line.partition(" ")[0] in _ONLY_IN_A_TERMINAL:
        return f"'vitae {line.removeprefix('vitae ')}' in a terminal"
    return f"/{line}"


# How a remedy's fields and commands are named on Discord.
TERMS = Terms(command=_command)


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
        for line in _flat(self.lines):
            text = _marked_up(line, _shortened)
            if (room := room - _length(text) - 1) < 0:
                break
            kept.append(text)
        return "\n".join(kept) + _ATTACHED

    def files(self) -> list[discord.File]:
        if self.fits:
            return []
        text = "".join(f"{_marked_up(line, _bare)}\n" for line in _flat(self.lines)).encode()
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


def said(*texts: str) -> Message:
    return Message([Line(text) for text in texts])


def markdown(lines: Iterable[Line]) -> str:
    return "\n".join(_marked_up(line, _styled) for line in _flat(lines))


def _flat(lines: Iterable[Line]) -> Iterator[Line]:
    """Discord cannot indent, and a blank line would only take up room."""
    for line in lines:
        if line.text.strip() or any(_cell(cell, _bare) for cell in line.cells):
            yield line
        yield from _flat(line.under)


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
