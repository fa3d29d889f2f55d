"""x"""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any, Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.catalogue.fields import Command, Field
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.names import fold
from vitae_ledger.library.chronicle import Chronicle
from vitae_ledger.library.handle import Handle
from vitae_ledger.library.ledger import Ledger

Mode = Literal["terminal", "script", "shell", "page"]
ALL_MODES: tuple[Mode, ...] = get_args(Mode)
ALL_BUT_PAGE: tuple[Mode, ...] = ("terminal", "script", "shell")

ENCODING = Field("encoding", help="For a file that is not UTF-8, like cp1252.", shown_as="NAME")
CONSENT = (
    Field("dry-run", "flag", "Show what would happen, and record nothing."),
    Field("yes", "flag", "Go ahead without being asked."),
)


class Caller(Struct):
    # With only a handle, they can do nothing that it cannot.
    source: Ledger | Handle
    mode: Mode = "script"
    title: str | None = None
    seat: str | None = None
    # These go to `record`, where the line gives none of its own.
    author: str | None = None
    yes: bool = False
    confirmed: str | None = None
    key: str | None = None
    seed: str | None = None
    # In a script, an export takes its name only once the entries are saved. A what-if writes none.
    pending_exports: ExitStack | None = None
    what_if: bool = False

    @property
    def handle(self) -> Handle:
        """The chronicle, as they may see and change it."""
        if not isinstance(self.source, Ledger):
            return self.source
        chronicle = self.source.chronicle(self.title)
        return chronicle if self.seat is None else chronicle.as_seat(self.seat)

    @property
    def ledger(self) -> Ledger:
        """For what only a Storyteller may do."""
        if not isinstance(self.source, Ledger):
            raise Refusal("That needs the ledger itself, at the command line.", "not_allowed")
        self.check_is_a_storyteller()
        return self.source

    @property
    def chronicle(self) -> Chronicle:
        """For what only a Storyteller may do."""
        return self.ledger.chronicle(self.title)

    def check_is_a_storyteller(self) -> None:
        if isinstance(self.source, Ledger):
            if self.seat is None:
                return
            if not self.source.titles:
                raise Refusal("There is no chronicle here yet, so nobody has a seat.", "no_seat", "Leave out {seat}.")
        if not self.handle.sees_everything:
            raise Refusal("Only a Storyteller can do that.", "not_allowed")

    def with_seat(self, name: str | None) -> "Caller":
        """For one line that names a seat. One who is in a seat already cannot leave it."""
        if name is None:
            return self
        if self.seat is not None and fold(name) != fold(self.seat):
            raise Refusal(f"This {self.mode} was started in the seat of {self.seat}, and stays in it.", "not_allowed")
        return replace(self, seat=name)

    def options(self, typed: dict[str, Any]) -> dict[str, Any]:
        """The options for `record`: the line's own, and the caller's."""
        author = self.author if self.seat is None else None
        usual = {"author": author, "confirmed": self.confirmed, "key": self.key, "seed": self.seed}
        return usual | typed | {"yes": self.yes or typed.get("yes", False)}


class FileField(Field, frozen=True):
    """Its text may be a path."""


class LineCommand(Struct, frozen=True):
    name: str
    task: str
    help: str
    example: str
    fields: tuple[Field, ...]
    # Called with the `Caller`, and what `read` gives as keywords.
    run: Callable[..., object]
    modes: tuple[Mode, ...] = ALL_MODES
    # The catalogue's command, where that makes the action.
    listed: Command | None = None

    def read(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Typed text by field name, as values by attribute."""
        own = CONSENT if self.listed else self.fields
        values = {field.attribute: field.read(given[field.name]) for field in own if field.name in given}
        if self.listed:
            consent = [field.name for field in CONSENT]
            action, options = self.listed.read({name: text for name, text in given.items() if name not in consent})
            return values | options | {"action": action}
        return values


def line_command(
    task: str, example: str, *fields: Field, modes: tuple[Mode, ...] = ALL_MODES
) -> Callable[[Callable[..., object]], LineCommand]:
    """The example's first word is the command's name, and the function's docstring its help."""
    return lambda run: LineCommand(example.split()[0], task, run.__doc__ or "", example, fields, run, modes)
