"""Every failure that a user can meet, by its JSON name and exit code."""

from typing import ClassVar


class VitaeError(Exception):
    """A failure whose message is written for the user. Nothing was recorded."""

    kind: ClassVar[str]
    exit_code: ClassVar[int]


class Refusal(VitaeError):
    """The rules or the chronicle do not allow it."""

    kind = "refused"
    exit_code = 1


class UnknownName(Refusal):
    def __init__(self, message: str, typed: str) -> None:
        super().__init__(message)
        self.typed = typed


class BadInput(VitaeError):
    """A value or a file cannot be understood."""

    kind = "usage"
    exit_code = 2


class Unconfirmed(VitaeError):
    """It can be done, but only with the user's consent."""

    kind = "confirm"
    exit_code = 3


class StorageError(VitaeError):
    """The ledger is missing, damaged, too new or out of reach."""

    kind = "storage"
    exit_code = 4


class DamagedEntry(StorageError):
    def __init__(self, number: int, fault: str) -> None:
        super().__init__(f"Entry #{number} is damaged: {fault}.")
        self.number = number


class Conflict(StorageError):
    """Another writer got there first."""

    def __init__(self) -> None:
        super().__init__("Someone else recorded in the meantime, so nothing was saved. Try again.")
