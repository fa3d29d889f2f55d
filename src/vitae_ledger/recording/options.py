"""The options of a recording: its author, its notes, its privacy, its place in the story, and its confirmation."""

import datetime
from typing import TypedDict

from msgspec import Struct

from vitae_ledger.ledger.catalogue.fields import Command
from vitae_ledger.ledger.corrections.placement import Placement
from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.limits import EntryNumber, Key, Label, Text

# The format of `Entry.recorded_at`.
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


class Options(Struct, frozen=True, kw_only=True):
    """Everything that comes with an action when it is recorded. docs/programmers/library.md describes each option."""

    author: Label | None = None
    note: Text = ""
    reason: Text = ""
    private: bool = False
    public: bool = False
    replace: EntryNumber | None = None
    # With `replace`: each roll keeps its dice, as far as they fit its pool.
    same_dice: bool = False
    # With `replace` of a request: approve the request tonight, and not on the night when it was made.
    now: bool = False
    after: EntryNumber | None = None
    on: datetime.date | None = None
    # The title of the action's side scene, which may be in the past.
    scene: Label = ""
    # Confirms whatever would be asked.
    yes: bool = False
    # A preview's token, which confirms exactly that preview.
    confirmed: str | None = None
    dry_run: bool = False
    # Fixes the ledger's dice.
    seed: str | None = None
    # An idempotency key. Sending it again gives the first outcome, and records nothing.
    key: Key | None = None

    @property
    def placement(self) -> Placement:
        return Placement(self.replace, self.after, self.on, self.same_dice, self.scene)

    @property
    def back_dated(self) -> bool:
        """Whether the options ask for a place in the past. Naming a side scene does not count."""
        return self.placement != Placement(scene=self.scene)

    def check(self, command: Command) -> None:
        """Raise `BadInput` if the options conflict with each other, or do not apply to `command`."""
        placed = [f"{{{name}}}" for name in ("replace", "after", "on") if getattr(self, name) is not None]
        if placed and not command.back_dated:
            raise BadInput("", "not_back_dated", f"`{command.name}` cannot replace an entry or be put in the past.")
        if placed[1:]:
            raise BadInput("", "conflicting_fields", f"Give {placed[0]} or {placed[1]}, not both.")
        if self.scene and all(field.name != "in" for field in (*command.fields, *command.options)):
            raise BadInput("", "not_in_a_scene", f"`{command.name}` is in no side scene, so it does not take {{in}}.")
        if self.same_dice and self.replace is None:
            raise BadInput("", "missing_field", "{same-dice} needs {replace}, to say whose dice they are.")
        if self.now and self.replace is None:
            raise BadInput("", "missing_field", "{now} needs {replace}, to say which request is approved.")
        if self.private and self.public:
            raise BadInput("", "conflicting_fields", "Give {private} or {public}, not both.")


def check_author(seat: str | None, author: str | None) -> None:
    """Refuse an `author` option from a seat, whose entries always bear the seat's name."""
    if seat is not None and author is not None:
        raise BadInput("A seat signs its own entries.", "conflicting_fields", "Leave out {author}.")


class OptionValues(TypedDict, total=False):
    """`Options`, as the keywords of `record`."""

    author: str | None
    note: str
    reason: str
    private: bool
    public: bool
    replace: int | None
    same_dice: bool
    now: bool
    after: int | None
    on: datetime.date | None
    scene: str
    yes: bool
    confirmed: str | None
    dry_run: bool
    seed: str | None
    key: str | None
