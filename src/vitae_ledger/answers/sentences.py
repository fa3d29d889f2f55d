"""What an answer says, as sentences of known kinds. A front end picks the kinds, and never reads the words."""

import datetime
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Kind = Literal[
    "headline",  # What was declared.
    "result",  # What came of it.
    "wound",  # A result that says only how much damage someone took.
    "roll",  # The dice and the arithmetic behind the results.
    "request",  # What it does to a player's request.
    "placed",  # That a late approval goes into a turn that is over.
    "step",  # One of several entries that were recorded together.
    "effect",  # What a correction comes to, for one character or for the calendar.
    "later",  # A later entry that comes out differently.
    "pool",  # A later roll that is kept, though its pool has changed.
    "disclosed",  # Something that players will be able to read.
    "moved",  # An entry that leaves the story or comes back.
    "about",  # The entry that it is about.
    "remark",  # What else it did to other entries, and they to it.
    "question",  # What a Storyteller is asked before it is recorded.
    "secrecy",  # What players will see of a character or a scene from now on.
    "told",  # The entry as players read it.
]
RESULTS: tuple[Kind, ...] = ("result", "wound")
DETAILS: tuple[Kind, ...] = (*RESULTS, "roll", "request", "placed", "step")


class Sentence(Struct, frozen=True, omit_defaults=True, gc=False):
    kind: Kind
    text: str
    # The id of the one character whom it is about.
    who: str = ""
    # In an answer for several entries, the one that it belongs to.
    entry: int = 0
    # The nights that Vitae wrote in the text as 1999-03-03, and that a front end may write another way.
    dates: tuple[datetime.date, ...] = ()
    # Whether it tells of a death, a torpor, a stake or a void entry, or else of something that would surprise.
    notable: bool = False

    @property
    def numbered(self) -> str:
        return f"#{self.entry} {self.text}" if self.entry else self.text


def of_kind(sentences: Iterable[Sentence], *kinds: Kind) -> list[Sentence]:
    return [one for one in sentences if one.kind in kinds]


def texts(sentences: Iterable[Sentence], *kinds: Kind) -> list[str]:
    return [one.numbered for one in sentences if one.kind in kinds]


def as_kind(kind: Kind, words: Iterable[str]) -> list[Sentence]:
    return [Sentence(kind, text) for text in words]


def joined(kind: Kind, parts: Iterable[Sentence], lead: str = "") -> Sentence:
    """Several sentences as one, with semicolons between them."""
    parts = list(parts)
    dates = tuple(date for one in parts for date in one.dates)
    text = lead + "; ".join(one.text for one in parts)
    return Sentence(kind, text, dates=dates, notable=any(one.notable for one in parts))
