"""Reviews, the actions about other entries: undoing, disputing, settling requests, revealing and hiding."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Annotated

from msgspec import Meta

from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.limits import MAX_AMOUNT, EntryNumber, Text
from vitae_ledger.ledger.rules.events import TABLE, EntryDisputed, EntryUpheld
from vitae_ledger.ledger.rules.ruling import Action, Ruling

# The first and last numbers. Not a fixed tuple: beside a bounded int in a union, that crashes msgspec 0.23.
Range = Annotated[tuple[EntryNumber, ...], Meta(min_length=2, max_length=2)]
Entries = Annotated[tuple[EntryNumber | Range, ...], Meta(max_length=MAX_AMOUNT)]


class Review(Action, frozen=True):
    """An action about other entries, which changes no character by itself.

    These classes only hold and validate the input. ledger/corrections/ and recording/ carry them out.
    """

    def decide(self, ruling: Ruling) -> None:
        pass


def _check_ranges(entries: Entries) -> None:
    for first, last in (span for span in entries if isinstance(span, tuple)):
        if first > last:
            raise BadInput(
                f"The range {first}-{last} runs backwards.", "backward_range", f"Write it as {last}-{first}."
            )


def as_ranges(numbers: Iterable[int]) -> Entries:
    """Compress ascending entry numbers, so that each consecutive run becomes one (first, last) range."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]))
    return tuple((run[0], run[-1]) if run[1:] else run[0] for run in runs)


class _UndoSelection(Review, frozen=True, kw_only=True):
    """The keyword-only fields with which an `Undo` selects several entries."""

    entries: Entries = ()
    scene: EntryNumber | None = None
    session: EntryNumber | None = None
    # With `session`: do not undo that session's nights and jumps.
    keep_time: bool = False


class Undo(_UndoSelection, frozen=True, tag="undo"):
    """Takes an `entry`, several `entries`, a `scene` or a game `session` out of the story.

    By default it takes out the newest entry that stands. `scene` is the number of any entry in that scene.
    """

    entry: EntryNumber | None = None

    @property
    def bare(self) -> bool:
        """Whether no field is given, so that the ledger picks the entry."""
        return self == type(self)()

    def check(self) -> None:
        _check_ranges(self.entries)
        if self.keep_time and self.session is None:
            raise BadInput("", "missing_field", "{keep-time} needs {session}.")
        if sum(part is not None for part in (self.entry, self.entries or None, self.scene, self.session)) > 1:
            raise BadInput("", "conflicting_fields", "Give only one of entry numbers, {scene} and {session}.")


class Redo(Undo, frozen=True, tag="redo"):
    """Reverses the newest undo that is still in force."""

    def check(self) -> None:
        if self != Redo(self.entry):
            raise BadInput("A redo reverses one undo, whatever that undo took out.", "conflicting_fields")


class Overturn(Undo, frozen=True, tag="overturn"):
    """Settles a dispute by undoing the entry."""

    text: Text = ""

    def check(self) -> None:
        if self.entry is None or self != Overturn(self.entry, self.text):
            raise BadInput("Name the one disputed entry that is overturned.", "missing_field")


class Dispute(Review, frozen=True, tag="dispute"):
    """Flags an entry until it is upheld, overruled, undone or replaced.

    `by_player` says that the dispute's author may not see secrets.
    """

    entry: EntryNumber
    text: Text
    by_player: bool = False

    def check(self) -> None:
        if not self.text.strip():
            raise BadInput("Say what the dispute is about.", "empty_text")

    def decide(self, ruling: Ruling) -> None:
        ruling.emit(EntryDisputed(TABLE, self.entry))


class Uphold(Review, frozen=True, tag="uphold"):
    """Settles a dispute by letting the entry stand."""

    entry: EntryNumber
    text: Text = ""

    def decide(self, ruling: Ruling) -> None:
        ruling.emit(EntryUpheld(TABLE, self.entry))


class _RequestAnswer(Review, frozen=True, kw_only=True):
    """A Storyteller's answer to one request, to several `entries`, or to `all` that are waiting."""

    entries: Entries = ()
    all: bool = False

    def check(self) -> None:
        _check_ranges(self.entries)
        if sum(map(bool, (getattr(self, "entry", None) is not None, self.entries, self.all))) != 1:
            raise BadInput("", "missing_field", "Give the requests, like 5 or 5-9, or else {all}.")


class Approve(_RequestAnswer, frozen=True, tag="approve"):
    """Records a player's request at the place where it was made, or with `now` at the end of the story.

    The new entry stores the requested action, not this one.
    """

    entry: EntryNumber | None = None
    now: bool = False


class Decline(_RequestAnswer, frozen=True, tag="decline"):
    """Turns a player's request down."""

    entry: EntryNumber | None = None
    text: Text = ""

    def check(self) -> None:
        super().check()
        if re.fullmatch(r"#?\d+(-#?\d+)?", self.text):
            raise BadInput(
                f"'{self.text[:60]}' would be taken for your answer.", "bad_value", "List requests like 5,7-9."
            )


class Disclosure(Review, frozen=True):
    """Changes who sees earlier `entries`. With `older`, it applies to every entry from before Vitae had seats."""

    entries: Entries = ()
    older: bool = False

    def check(self) -> None:
        _check_ranges(self.entries)
        if bool(self.entries) == self.older:
            raise BadInput("", "missing_field", "Give the entries, like 5 or 5-9, or else {older}.")


class Reveal(Disclosure, frozen=True, tag="reveal"):
    """Shows players earlier entries and their text."""


class Hide(Disclosure, frozen=True, tag="hide"):
    """Makes earlier entries private."""
