"""What one run of the server keeps: how it was started, and each chronicle's links."""

from dataclasses import dataclass, field

from vitae_ledger.cli.web.transport.settings import Settings


@dataclass
class Site:
    # Who signs what a Storyteller's printed link records, if that was said at the start.
    author: str | None = None
    # Whether the chronicle was named at the start, so that no other is served.
    fixed: bool = False
    # Where a proxy offers the page, with a slash at the end.
    public_url: str | None = None
    # Where phones find the page. None if only this machine does.
    address: str | None = None
    # By title.
    settings: dict[str, Settings] = field(default_factory=dict)
    # The links that were printed, and the chronicle that they lead to: the first that is opened, and never another.
    printed: Settings = field(default_factory=Settings)
    title: str | None = None

    def open(self, title: str, settings: Settings) -> None:
        former = self.settings.get(title)
        if title == self.title and former and former.table_token != settings.table_token:
            self.printed = settings
        self.title = self.title or title
        self.settings[title] = settings
