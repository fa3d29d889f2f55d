"""What an answer is worded as. All text in it is raw: a front end escapes it, and adds its own markup."""

import datetime
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from vitae_ledger.answers.sentences import Kind, Sentence

Tone = Literal["plain", "title", "heading", "strong", "quiet", "aside", "warning", "grave", "struck", "figures", "link"]

# A longer track is drawn as its bare marks.
MOST_BOXES_DRAWN = 10


class Text(Struct, frozen=True):
    text: str
    tone: Tone = "plain"
    # The width of its column, where it stands in one.
    width: int = 0
    # What it has just changed from.
    before: str = ""


class Name(Struct, frozen=True):
    """It starts a row. Those of neighbouring rows make a column."""

    text: str
    longest: int = 24


class Track(Struct, frozen=True):
    marks: str
    before: str = ""
    # Whether bare marks will do, to save room.
    compact: bool = False


class Pool(Struct, frozen=True):
    label: str
    points: int
    most: int
    before: int | None = None
    width: int = 0
    bar: bool = False

    def worded(self, arrow: str) -> str:
        change = "" if self.before in (None, self.points) else f"{self.before} {arrow} "
        return f"{self.label} {change}{self.points}/{self.most}"


class Progress(Struct, frozen=True):
    """It only illustrates, so a front end may leave it out."""

    part: int
    whole: int


Cell = Text | Name | Track | Pool | Progress


class Line(Struct, frozen=True):
    """Its `number` or `label` comes first, then its `cells` side by side, its `text` and its `marks`."""

    text: str = ""
    tone: Tone = "plain"
    number: int = 0
    label: str = ""
    cells: Sequence[Cell] = ()
    marks: Sequence[str] = ()
    under: Sequence["Line"] = ()
    # Whether the cells that do not fit on one line may be left out.
    clipped: bool = False
    # The kind of sentence that it shows, by which a front end may fold it, and the dates that Vitae wrote in it.
    kind: Kind | Literal["advice", ""] = ""
    dates: tuple[datetime.date, ...] = ()
    # When what it tells of was recorded, in UTC. The page writes that in the reader's own time zone.
    time: str = ""


GAP = Line()


def said(sentence: Sentence, tone: Tone = "plain", label: str = "") -> Line:
    return Line(sentence.numbered, tone, label=label, kind=sentence.kind, dates=sentence.dates)


def each(texts: Iterable[str], tone: Tone = "plain", label: str = "") -> list[Line]:
    """A line for each text that is not empty."""
    return [Line(text, tone, label=label) for text in texts if text]


def indented(lines: Sequence[Line]) -> list[Line]:
    return [Line(under=lines)] if lines else []


def boxed(marks: Sequence[str]) -> str:
    if len(marks) > MOST_BOXES_DRAWN:
        return "".join(marks)
    return "".join(f"[{' ' if mark == '.' else mark}]" for mark in marks)
