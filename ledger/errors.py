"""Every error that a user can meet, with its JSON name, its exit code and its remedy.

A remedy says what to do about an error. It is written once, as a template that each front end renders in its own terms:
it names a field as {soak-dice} and a command as `unstake`, by their names in the catalogue. A remedy never contains a
user's text.
"""

import re
from collections.abc import Callable, Sequence
from typing import ClassVar, Self

from msgspec import Struct

_FIELD = re.compile(r"\{([a-z-]+)\}")
_COMMAND = re.compile(r"`([^`]+)`")


class Terms(Struct, frozen=True):
    """How one front end renders the fields and commands in a remedy: as flags, labels or buttons."""

    field: Callable[[str], str] = "'{}'".format
    command: Callable[[str], str] = "`{}`".format

    def word(self, remedy: str) -> str:
        """Render a remedy's {field} and `command` placeholders."""
        with_fields = _FIELD.sub(lambda found: self.field(found[1]), remedy)
        return _COMMAND.sub(lambda found: self.command(found[1]), with_fields)


class Advice(Struct, frozen=True):
    """A sentence of plain `text`, followed by a `remedy` that a front end still has to render."""

    text: str
    remedy: str

    def worded(self, terms: Terms) -> str:
        """Return the text and the remedy, rendered in a front end's `terms`."""
        return f"{self.text} {terms.word(self.remedy)}".strip()


def fields_in(remedy: str) -> list[str]:
    """Return the names of the fields that a remedy mentions."""
    return _FIELD.findall(remedy)


class VitaeError(Exception):
    """A failure whose message is written for the user. Nothing was recorded.

    `cause` says what is wrong, and `remedy` what to do, for a front end to render. `code` and `facts` are for programs.
    """

    kind: ClassVar[str]
    exit_code: ClassVar[int]

    def __init__(self, cause: str, code: str = "", remedy: str = "", **facts: object) -> None:
        self.cause, self.code, self.remedy, self.facts = cause, code or self.kind, remedy, facts
        super().__init__(self.worded(Terms()))

    def worded(self, terms: Terms) -> str:
        """Return the message, with the remedy rendered in a front end's `terms`."""
        return Advice(self.cause, self.remedy).worded(terms)

    def located(self, where: str) -> Self:
        """Prefix this error's message with a location, like "Line 4", and return the error."""
        self.cause, self.args = f"{where}: {self.cause}".strip(), (f"{where}: {self}",)
        return self

    @property
    def fields(self) -> list[str]:
        """The names of the fields that the remedy mentions."""
        return fields_in(self.remedy)


class Refusal(VitaeError):
    """The input is well formed, but the rules or the chronicle's state do not allow it."""

    kind = "refused"
    exit_code = 1


class UnknownName(Refusal):
    """The name that was `typed` matches no character, scene or other thing of the kind sought."""

    def __init__(self, cause: str, typed: str, remedy: str = "") -> None:
        super().__init__(cause, "unknown_name", remedy, typed=typed)
        self.typed = typed


class BadInput(VitaeError):
    """A value or a file is malformed, or past a limit."""

    kind = "usage"
    exit_code = 2


class Unconfirmed(VitaeError):
    """The operation is allowed, but needs the user's confirmation first."""

    kind = "confirm"
    exit_code = 3
    # A (code, message) pair for each reason to ask, where there may be several.
    reasons: Sequence[tuple[str, str]] = ()


class StorageError(VitaeError):
    """The ledger is missing, damaged, too new or out of reach."""

    kind = "storage"
    exit_code = 4


class DamagedEntry(StorageError):
    """The stored entry `number` cannot be read, or fails a check."""

    def __init__(self, number: int, fault: str) -> None:
        super().__init__(f"Entry #{number} is damaged: {fault}.", "damaged_entry", entry=number)
        self.number = number


class Conflict(StorageError):
    """Another writer appended to the chronicle first, so this write was not saved."""

    def __init__(self) -> None:
        super().__init__("Someone else recorded in the meantime, so nothing was saved. Try again.", "conflict")
