"""The context object that click passes to every subcommand."""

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
    """The settings of one command line, from its global options and the environment, and its open ledger."""

    # The ledger's path or URL, if the user gave one.
    named_location: str | None = field(default_factory=lambda: os.environ.get("VITAE_LEDGER") or None)
    # The chronicle's title, if the user gave one.
    title: str | None = field(default_factory=lambda: os.environ.get("VITAE_CHRONICLE") or None)
    author: str | None = field(default_factory=lambda: os.environ.get("VITAE_AUTHOR") or None)
    seat: str | None = field(default_factory=lambda: os.environ.get("VITAE_SEAT") or None)
    mode: Mode = "terminal"
    as_json: bool = False
    # Whether standard input and output are a terminal.
    can_ask: bool = False
    # For the page's command box: the user's handle, which replaces the ledger, and two options for `Handle.record`.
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
        """The ledger, opened on first use. This checks no permission, whereas `caller.ledger` does."""
        if self.open_ledger is None:
            self.open_ledger = Ledger(self.location, progress=self.progress, via="terminal")
        return self.open_ledger

    @property
    def caller(self) -> Caller:
        source = self.handle or self.ledger
        return Caller(source, self.mode, self.title, self.seat, self.author, confirmed=self.confirmed, key=self.key)

    @property
    def chronicle(self) -> Chronicle:
        """The unrestricted chronicle. Raises `Refusal` unless the user is a Storyteller."""
        return self.caller.chronicle

    @property
    def asks(self) -> bool:
        """Whether to prompt the user for confirmation, rather than fail."""
        return self.can_ask and not self.as_json

    def close(self) -> None:
        self.progress.clear()
        if self.open_ledger:
            self.open_ledger.close()
            self.open_ledger = None

    def confirm(self, cause: str) -> None:
        """Print `cause` and ask whether to go ahead. Raises `Refusal` unless the user says yes."""
        self.progress.clear()
        echo(wrapped(cause, fg="yellow"))
        with interrupts.at_once():
            if not click.confirm("Go ahead?"):
                raise Refusal("Nothing was recorded.", "not_agreed")

    def confirm_encoding(self, question: Unconfirmed) -> str:
        """Ask whether a file of ambiguous encoding was previewed correctly, and return the preview's encoding.

        Re-raises `question` if it is about anything else, or if the user cannot be asked.
        """
        if question.code != "ambiguous_encoding" or not self.asks:
            raise question
        self.confirm(f"{question.cause} If that is wrong, save it as UTF-8, or give its --encoding.")
        return "cp1252"
