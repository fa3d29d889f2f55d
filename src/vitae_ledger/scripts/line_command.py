"""How a command that is typed as a line is declared."""

from collections.abc import Callable, Mapping
from typing import Any, get_args

from msgspec import Struct

from vitae_ledger.ledger.catalogue.fields import Command, Field
from vitae_ledger.scripts.caller import Venue

EVERYWHERE: tuple[Venue, ...] = get_args(Venue)
NOT_ON_THE_PAGE: tuple[Venue, ...] = ("terminal", "script", "shell")

ENCODING = Field("encoding", help="For a file that is not UTF-8, like cp1252.", shown_as="NAME")
CONSENT = (
    Field("dry-run", "flag", "Show what would happen, and record nothing."),
    Field("yes", "flag", "Go ahead without being asked."),
)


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
    venues: tuple[Venue, ...] = EVERYWHERE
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
    task: str, example: str, *fields: Field, venues: tuple[Venue, ...] = EVERYWHERE
) -> Callable[[Callable[..., object]], LineCommand]:
    """The example's first word is the command's name, and the function's docstring its help."""
    return lambda run: LineCommand(example.split()[0], task, run.__doc__ or "", example, fields, run, venues)
