"""Lines for a terminal. Every piece of text passes through `plain`, so users' words stay words."""

import textwrap
from collections.abc import Iterable
from functools import cache
from typing import Any

import click

from vitae_ledger import Terms
from vitae_ledger.text import plain as plain

WIDTH = 80
# On a terminal, a field is a flag.
FLAGS = Terms(field="--{}".format)
_FIRST_WIDE = "\u1100"


@cache
def _styled(**style: Any) -> str:
    return click.style("{}", **style)


def paint(text: str, **style: Any) -> str:
    return _styled(**style).format(plain(text)) if style else plain(text)


def _has_wide(text: str) -> bool:
    return not text.isascii() and any(sign >= _FIRST_WIDE and sign not in "█░" for sign in text)


def width(text: str) -> int:
    text = click.unstyle(text) if "\x1b" in text else text
    if not _has_wide(text):
        return len(text)
    import wcwidth

    return wcwidth.width(text)


def wrapped(text: str, indent: int = 0, lead: str = "", **style: Any) -> list[str]:
    """`lead` is already painted, and stands in the first line's indent."""
    text, room = plain(text), WIDTH - indent
    first = lead + " " * (indent - width(lead))
    if width(text) <= room:
        return [first + (_styled(**style).format(text) if style else text)]
    if _has_wide(text):
        import wcwidth

        lines = wcwidth.wrap(text, room)
    else:
        lines = textwrap.wrap(text, room, break_on_hyphens=False)
    margins = [first] + [" " * indent] * len(lines)
    return [margin + paint(line, **style) for margin, line in zip(margins, lines, strict=False)]


def flowed(cells: Iterable[str], indent: int = 0) -> list[str]:
    """Painted cells side by side, on as few lines as hold them."""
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
    text = plain(text)
    if width(text) <= columns:
        return text
    while width(text) > columns - 3:
        text = text[: min(len(text), columns) - 1]
    return f"{text}..."
