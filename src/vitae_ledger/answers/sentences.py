"""The typed sentences that an answer is made of. A front end picks them by kind, and never parses their text."""

import datetime
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Kind = Literal[
    "headline",  # What was declared.
    "result",  # What came of the action.
    "wound",  # A result that says only how much damage someone took.
    "roll",  # The dice and the arithmetic behind the results.
    "request",  # What the entry does to a player's request.
    "placed",  # That a late approval goes into a turn that is over.
    "step",  # One of several entries that were recorded together.
    "effect",  # What a correction comes to, for one character or for the calendar.
    "later",  # A later entry that comes out differently.
    "pool",  # A later roll that is kept, though its pool has changed.
    "disclosed",  # Something that players will be able to read.
    "moved",  # An entry that leaves the story or comes back.
    "about",  # The entry that a review is about.
    "remark",  # What else the entry did to other entries, or they did to it.
    "question",  # What a Storyteller is asked before the entry is recorded.
    "secrecy",  # What players will see of a character or a scene from now on.
    "told",  # The entry as players read it.
]
RESULTS: tuple[Kind, ...] = ("result", "wound")
DETAILS: tuple[Kind, ...] = (*RESULTS, "roll", "request", "placed", "step")


class Sentence(Struct, frozen=True, omit_defaults=True, gc=False):
    """One thing that an answer says, such as a result or a roll."""

    kind: Kind
    text: str
    # The id of the character whom the sentence is about, if there is just one.
    who: str = ""
    # In an answer for several entries, the number of the entry that the sentence belongs to.
    entry: int = 0
    # The dates that Vitae wrote in the text as 1999-03-03, which a front end may reformat. Dates that a user
    # typed are not listed.
    dates: tuple[datetime.date, ...] = ()
    # Whether the sentence reports a death, a torpor, a stake, a void entry or something else that would surprise.
    notable: bool = False

    @property
    def numbered(self) -> str:
        """The text, after the number of its entry if it has one, like "#12 Lucian is staked"."""
        return f"#{self.entry} {self.text}" if self.entry else self.text


def of_kind(sentences: Iterable[Sentence], *kinds: Kind) -> list[Sentence]:
    """Return the sentences of these kinds, in their own order."""
    return [one for one in sentences if one.kind in kinds]


def texts(sentences: Iterable[Sentence], *kinds: Kind) -> list[str]:
    """Return the `numbered` text of each sentence of these kinds."""
    return [one.numbered for one in sentences if one.kind in kinds]


def as_kind(kind: Kind, words: Iterable[str]) -> list[Sentence]:
    """Make a sentence of this kind from each text in `words`."""
    return [Sentence(kind, text) for text in words]


def joined(kind: Kind, parts: Iterable[Sentence], lead: str = "") -> Sentence:
    """Join several sentences with semicolons into one, which starts with `lead`."""
    parts = list(parts)
    dates = tuple(date for one in parts for date in one.dates)
    text = lead + "; ".join(one.text for one in parts)
    return Sentence(kind, text, dates=dates, notable=any(one.notable for one in parts))
