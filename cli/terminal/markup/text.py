"""Styling, measuring and wrapping text for a terminal. `plain` keeps users' control characters off the screen."""

import textwrap
from collections.abc import Iterable
from typing import Any

import click

from vitae_ledger import Terms
from vitae_ledger.text import plain as plain

WIDTH = 80
# Makes a message name a field as a command-line flag.
FLAGS = Terms(field="--{}".format)
# No character before this one is two columns wide.
_FIRST_WIDE = "\u1100"


def paint(text: str, **style: Any) -> str:
    """Return text made safe by `plain`, in a `style` that `click.style` takes."""
    return click.style(plain(text), **style) if style else plain(text)


def _has_wide(text: str) -> bool:
    """Whether text may have a double-width character. Only such text is worth importing wcwidth for."""
    return not text.isascii() and any(sign >= _FIRST_WIDE and sign not in "█░" for sign in text)


def width(text: str) -> int:
    """Return how many columns text takes, not counting ANSI codes."""
    text = click.unstyle(text) if "\x1b" in text else text
    if not _has_wide(text):
        return len(text)
    import wcwidth

    return wcwidth.width(text)


def wrapped(text: str, indent: int = 0, lead: str = "", **style: Any) -> list[str]:
    """Wrap text into indented, styled lines. `lead` is already styled, and goes in the first line's indent."""
    text, room = plain(text), WIDTH - indent
    first = lead + " " * (indent - width(lead))
    if width(text) <= room:
        return [first + (click.style(text, **style) if style else text)]
    if _has_wide(text):
        import wcwidth

        lines = wcwidth.wrap(text, room)
    else:
        lines = textwrap.wrap(text, room, break_on_hyphens=False)
    margins = [first] + [" " * indent] * len(lines)
    return [margin + paint(line, **style) for margin, line in zip(margins, lines, strict=False)]


def flowed(cells: Iterable[str], indent: int = 0) -> list[str]:
    """Lay styled cells side by side, starting a new line when the next cell does not fit."""
    lines: list[str] = []
    for cell in filter(None, cells):
        if lines and width(lines[-1]) + 2 + width(cell) <= WIDTH:
            lines[-1] += f"  {cell}"
        else:
            lines.append(" " * indent + cell)
    return [line.rstrip() for line in lines]


def padded(cell: str, columns: int) -> str:
    return cell + " " * (columns - width(cell))


def shortened(text: str, columns: int) -> str:
    """Return text cut to `columns`, ending in ... if it was cut."""
    text = plain(text)
    if width(text) <= columns:
        return text
    while width(text) > columns - 3:
        text = text[: min(len(text), columns) - 1]
    return f"{text}..."
