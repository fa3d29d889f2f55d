"""One use of the command line: which ledger, who is asking, and whether they can be asked back."""

import os
from dataclasses import dataclass, field

import click

from vitae_ledger import DEFAULT_LEDGER, Chronicle, Handle, Ledger, Refusal, Unconfirmed
from vitae_ledger.cli.terminal import interrupts
from vitae_ledger.cli.terminal.markup.text import wrapped
from vitae_ledger.cli.terminal.output import echo
from vitae_ledger.cli.terminal.progress import ProgressBar
from vitae_ledger.commands import Caller, Mode


@dataclass
class Invocation:
    named_location: str | None = field(default_factory=lambda: os.environ.get("VITAE_LEDGER") or None)
    title: str | None = field(default_factory=lambda: os.environ.get("VITAE_CHRONICLE") or None)
    author: str | None = field(default_factory=lambda: os.environ.get("VITAE_AUTHOR") or None)
    seat: str | None = field(default_factory=lambda: os.environ.get("VITAE_SEAT") or None)
    mode: Mode = "terminal"
    as_json: bool = False
    can_ask: bool = False
    # From the page: its user's handle, which stands in for the ledger, and their options for `record`.
    handle: Handle | None = None
    confirmed: str | None = None
    key: str | None = None
    progress: ProgressBar = field(default_factory=ProgressBar)
    open_ledger: Ledger | None = None

    @property
    def location(self) -> str:
        return DEFAULT_LEDGER if self.named_location is None else self.named_location

    @property
    def ledger(self) -> Ledger:
        if self.open_ledger is None:
            self.open_ledger = Ledger(self.location, progress=self.progress, via="terminal")
        return self.open_ledger

    @property
    def caller(self) -> Caller:
        source = self.handle or self.ledger
        return Caller(source, self.mode, self.title, self.seat, self.author, confirmed=self.confirmed, key=self.key)

    @property
    def chronicle(self) -> Chronicle:
        """For what only a Storyteller may do."""
        return self.caller.chronicle

    @property
    def asks(self) -> bool:
        return self.can_ask and not self.as_json

    def close(self) -> None:
        self.progress.clear()
        if self.open_ledger:
            self.open_ledger.close()
            self.open_ledger = None

    def confirm(self, cause: str) -> None:
        """Returns only if the user says yes."""
        self.progress.clear()
        echo(wrapped(cause, fg="yellow"))
        with interrupts.at_once():
            if not click.confirm("Go ahead?"):
                raise Refusal("Nothing was recorded.", "not_agreed")

    def confirm_encoding(self, question: Unconfirmed) -> str:
        """The encoding in which an ambiguous file was shown, if the user agrees. Any other question is raised."""
        if question.code != "ambiguous_encoding" or not self.asks:
            raise question
        self.confirm(f"{question.cause} If that is wrong, save it as UTF-8, or give its --encoding.")
        return "cp1252"
