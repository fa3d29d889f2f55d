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
    """How one front end speaks of a field and of a command: as a flag, a label or a button."""

    field: Callable[[str], str] = "'{}'".format
    command: Callable[[str], str] = "`{}`".format

    def word(self, remedy: str) -> str:
        with_fields = _FIELD.sub(lambda found: self.field(found[1]), remedy)
        return _COMMAND.sub(lambda found: self.command(found[1]), with_fields)


class Advice(Struct, frozen=True):
    text: str
    remedy: str

    def worded(self, terms: Terms) -> str:
        return f"{self.text} {terms.word(self.remedy)}".strip()


def fields_in(remedy: str) -> list[str]:
    return _FIELD.findall(remedy)


class VitaeError(Exception):
    """A failure whose message is written for the user. Nothing was recorded.

    `cause` says what is wrong, and `remedy` what to do, for a front end to word. `code` and `facts` are for programs.
    """

    kind: ClassVar[str]
    exit_code: ClassVar[int]

    def __init__(self, cause: str, code: str = "", remedy: str = "", **facts: object) -> None:
        self.cause, self.code, self.remedy, self.facts = cause, code or self.kind, remedy, facts
        super().__init__(self.worded(Terms()))

    def worded(self, terms: Terms) -> str:
        return Advice(self.cause, self.remedy).worded(terms)

    def located(self, where: str) -> Self:
        """The same error, whose message now begins with a place, like "Line 4"."""
        self.cause, self.args = f"{where}: {self.cause}".strip(), (f"{where}: {self}",)
        return self

    @property
    def fields(self) -> list[str]:
        """The fields that the remedy speaks of."""
        return fields_in(self.remedy)


class Refusal(VitaeError):
    """The rules or the chronicle do not allow it."""

    kind = "refused"
    exit_code = 1


class UnknownName(Refusal):
    def __init__(self, cause: str, typed: str, remedy: str = "") -> None:
        super().__init__(cause, "unknown_name", remedy, typed=typed)
        self.typed = typed


class BadInput(VitaeError):
    """A value or a file cannot be understood."""

    kind = "usage"
    exit_code = 2


class Unconfirmed(VitaeError):
    """It can be done, but only with the user's consent."""

    kind = "confirm"
    exit_code = 3
    # Each reason for asking, as a code and its words, where there may be several.
    reasons: Sequence[tuple[str, str]] = ()


class StorageError(VitaeError):
    """The ledger is missing, damaged, too new or out of reach."""

    kind = "storage"
    exit_code = 4


class DamagedEntry(StorageError):
    def __init__(self, number: int, fault: str) -> None:
        super().__init__(f"Entry #{number} is damaged: {fault}.", "damaged_entry", entry=number)
        self.number = number


class Conflict(StorageError):
    """Another writer got there first."""

    def __init__(self) -> None:
        super().__init__("Someone else recorded in the meantime, so nothing was saved. Try again.", "conflict")
