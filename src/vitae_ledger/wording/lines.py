"""`Line` and its cells: the layout of an answer. Their text is raw, so a front end escapes it and adds markup."""

import datetime
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from vitae_ledger.answers.sentences import Kind, Sentence

Tone = Literal["plain", "title", "heading", "strong", "quiet", "aside", "warning", "grave", "struck", "figures", "link"]
# A longer track is drawn as its bare marks.
MOST_BOXES_DRAWN = 10


class TextCell(Struct, frozen=True):
    """A piece of text in a row."""

    text: str
    tone: Tone = "plain"
    # The width of the cell's column, if it is in one.
    width: int = 0
    # The earlier text, if it has just changed.
    before: str = ""


class NameCell(Struct, frozen=True):
    """A character's name at the start of a row. The names of neighbouring rows line up as a column."""

    text: str
    # The width at which a front end may cut the name short.
    longest: int = 24


class TrackCell(Struct, frozen=True):
    """A health track, as marks like "XX/....". `before` has the earlier marks, if they have just changed."""

    marks: str
    before: str = ""
    # Whether bare marks will do, to save room.
    compact: bool = False


class PoolCell(Struct, frozen=True):
    """A pool of blood or Willpower. `before` has the earlier points, and `bar` asks for a drawn gauge."""

    label: str
    points: int
    most: int
    before: int | None = None
    width: int = 0
    bar: bool = False

    def worded(self, arrow: str) -> str:
        """Return the pool as text, like "blood 10 -> 9/10", with this arrow if the points have changed."""
        change = "" if self.before in (None, self.points) else f"{self.before} {arrow} "
        return f"{self.label} {change}{self.points}/{self.most}"


class ProgressCell(Struct, frozen=True):
    """A progress bar. It only illustrates, so a front end may leave it out."""

    part: int
    whole: int


Cell = TextCell | NameCell | TrackCell | PoolCell | ProgressCell


class Line(Struct, frozen=True):
    """One line of an answer, with any lines indented `under` it.

    Its `number` or `label` comes first, then its `cells` side by side, its `text`, and its `marks`, such as "private".
    """

    text: str = ""
    tone: Tone = "plain"
    number: int = 0
    label: str = ""
    cells: Sequence[Cell] = ()
    marks: Sequence[str] = ()
    under: Sequence["Line"] = ()
    # Whether the cells that do not fit on one line may be left out.
    clipped: bool = False
    # The kind of sentence shown, by which a front end may fold the line, and the dates that Vitae wrote in `text`.
    kind: Kind | Literal["advice", ""] = ""
    dates: tuple[datetime.date, ...] = ()
    # When the line's subject was recorded, in UTC. The page shows that time in the reader's own time zone.
    time: str = ""


GAP = Line()


def sentence_line(sentence: Sentence, tone: Tone = "plain", label: str = "") -> Line:
    """Return a line that shows one sentence, with the sentence's kind and dates."""
    return Line(sentence.numbered, tone, label=label, kind=sentence.kind, dates=sentence.dates)


def text_lines(texts: Iterable[str], tone: Tone = "plain", label: str = "") -> list[Line]:
    """Return a line for each text that is not empty."""
    return [Line(text, tone, label=label) for text in texts if text]


def indented(lines: Sequence[Line]) -> list[Line]:
    """Return the lines one level further in, under no heading."""
    return [Line(under=lines)] if lines else []


def boxed(marks: Sequence[str]) -> str:
    """Return a health track drawn as boxes, like "[X][/][ ]", or as bare marks if it is long."""
    if len(marks) > MOST_BOXES_DRAWN:
        return "".join(marks)
    return "".join(f"[{' ' if mark == '.' else mark}]" for mark in marks)
