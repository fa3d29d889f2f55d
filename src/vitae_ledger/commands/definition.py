"""What a shared command is: its definition (`LineCommand`), and the context that it runs in (`Caller`)."""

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

# Where a line comes from: the program's arguments, a script, `vitae shell`, or the page's command box.
Mode = Literal["terminal", "script", "shell", "page"]
ALL_MODES: tuple[Mode, ...] = get_args(Mode)
ALL_BUT_PAGE: tuple[Mode, ...] = ("terminal", "script", "shell")

ENCODING = Field("encoding", help="For a file that is not UTF-8, like cp1252.", shown_as="NAME")
# The options that every recording command takes.
CONSENT = (
    Field("dry-run", "flag", "Show what would happen, and record nothing."),
    Field("yes", "flag", "Go ahead without being asked."),
)


class Caller(Struct):
    """Who runs a command, on which chronicle, and with which default options."""

    # A caller who has only a handle is limited to what that handle allows.
    source: Ledger | Handle
    mode: Mode = "script"
    # The chronicle's title and the caller's seat. They apply only when `source` is a ledger.
    title: str | None = None
    seat: str | None = None
    # Default options for `Handle.record`, which the line's own options override.
    author: str | None = None
    yes: bool = False
    confirmed: str | None = None
    key: str | None = None
    seed: str | None = None
    # A script's exports stay drafts until this stack is closed, after the entries are saved.
    pending_exports: ExitStack | None = None
    # Whether the line is part of a script's dry run, which writes no export.
    what_if: bool = False

    @property
    def handle(self) -> Handle:
        """The chronicle, with the caller's own permissions and view."""
        if not isinstance(self.source, Ledger):
            return self.source
        chronicle = self.source.chronicle(self.title)
        return chronicle if self.seat is None else chronicle.as_seat(self.seat)

    @property
    def ledger(self) -> Ledger:
        """The whole ledger. Raises `Refusal` unless the caller is a Storyteller who has more than a handle."""
        if not isinstance(self.source, Ledger):
            raise Refusal("That needs the ledger itself, at the command line.", "not_allowed")
        self.check_is_a_storyteller()
        return self.source

    @property
    def chronicle(self) -> Chronicle:
        """The unrestricted chronicle. Raises `Refusal` in the same cases as `ledger`."""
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
        """Return the caller for a line that gives `--seat name`. A caller who has a seat may not name another."""
        if name is None:
            return self
        if self.seat is not None and fold(name) != fold(self.seat):
            raise Refusal(f"This {self.mode} was started in the seat of {self.seat}, and stays in it.", "not_allowed")
        return replace(self, seat=name)

    def options(self, typed: dict[str, Any]) -> dict[str, Any]:
        """Return the options for `Handle.record`: the `typed` options over the caller's defaults."""
        author = self.author if self.seat is None else None
        defaults = {"author": author, "confirmed": self.confirmed, "key": self.key, "seed": self.seed}
        return defaults | typed | {"yes": self.yes or typed.get("yes", False)}


class FileField(Field, frozen=True):
    """A field whose value may be a path, so that Tab completes file names."""


class LineCommand(Struct, frozen=True):
    """A command that can be typed as a line: its help, its fields, and the function that runs it."""

    name: str
    # The heading under which `vitae help` lists the command.
    task: str
    help: str
    example: str
    fields: tuple[Field, ...]
    # Called with the `Caller`, and with the result of `read` as keyword arguments.
    run: Callable[..., object]
    modes: tuple[Mode, ...] = ALL_MODES
    # The catalogue's command, if the action is built from the fields alone.
    catalogued: Command | None = None

    def read(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Convert the typed text, by field name, to the keyword arguments of `run`."""
        own = CONSENT if self.catalogued else self.fields
        values = {field.attribute: field.read(given[field.name]) for field in own if field.name in given}
        if self.catalogued:
            consent = [field.name for field in CONSENT]
            action, options = self.catalogued.read({name: text for name, text in given.items() if name not in consent})
            return values | options | {"action": action}
        return values


def line_command(
    task: str, example: str, *fields: Field, modes: tuple[Mode, ...] = ALL_MODES
) -> Callable[[Callable[..., object]], LineCommand]:
    """Return a decorator that makes a function into a `LineCommand`.

    The first word of `example` is the command's name. The function's docstring is the help that users read.
    """
    return lambda run: LineCommand(example.split()[0], task, run.__doc__ or "", example, fields, run, modes)
