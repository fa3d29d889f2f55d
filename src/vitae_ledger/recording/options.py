"""All that comes with an action: who signs it, why, where in the story it goes, and what is agreed to."""

import datetime
from typing import TypedDict

from msgspec import Struct

from vitae_ledger.ledger.catalogue.fields import Command
from vitae_ledger.ledger.corrections.making.placing import Placing
from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.limits import EntryNumber, Key, Label, Text

# How an entry says when it was recorded.
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


class Options(Struct, frozen=True, kw_only=True):
    author: Label | None = None
    note: Text = ""
    reason: Text = ""
    private: bool = False
    public: bool = False
    replace: EntryNumber | None = None
    # With `replace`: each roll keeps its dice, as far as they fit its pool.
    same_dice: bool = False
    # With `replace` of a request: it is approved tonight, and not on the night when it was made.
    now: bool = False
    after: EntryNumber | None = None
    on: datetime.date | None = None
    # The side scene that it is in, which may be one in the past.
    scene: Label = ""
    # Consent to anything, or to the one preview whose token this is.
    yes: bool = False
    confirmed: str | None = None
    dry_run: bool = False
    # Fixes the ledger's dice.
    seed: str | None = None
    # Sending the same key again gives the first outcome, and records nothing.
    key: Key | None = None

    @property
    def placing(self) -> Placing:
        return Placing(self.replace, self.after, self.on, self.same_dice, self.scene)

    @property
    def back_dated(self) -> bool:
        return self.placing != Placing(scene=self.scene)

    def check(self, command: Command) -> None:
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
