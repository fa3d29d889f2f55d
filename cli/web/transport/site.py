"""What one run of the server keeps: how it was started, and each chronicle's links."""

from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger import StorageError
from vitae_ledger.cli.web.keeper import BackupsFolder
from vitae_ledger.cli.web.shelf import Place, Shelf
from vitae_ledger.cli.web.transport import settings
from vitae_ledger.cli.web.transport.settings import Settings

LOOPBACK = "127.0.0.1"


class Remembered(Struct, frozen=True):
    """What the app keeps from one start to the next."""

    port: int | None = None
    owner_port: int | None = None
    # The folder that was chosen for backups.
    backups: str | None = None
    # The id of the chronicle that was opened last.
    chronicle: str | None = None
    # Each chronicle's file's name and its title, by its id.
    files: dict[str, tuple[str, str]] = {}


@dataclass
class AppRun:
    """What `vitae app` has, and `serve` has not."""

    # Where `remembered` is kept.
    file: Path
    remembered: Remembered
    usual_backups: Path
    # With it, a second start reaches this one as its owner.
    key: str = field(default_factory=settings.new_token)
    # What the owner must be told of this start.
    news: str = ""
    # It has made its last backup, and is about to stop.
    quitting: bool = False

    @property
    def owners_address(self) -> str:
        return f"http://{LOOPBACK}:{self.remembered.owner_port}/"

    @property
    def backups(self) -> BackupsFolder:
        return BackupsFolder(Path(self.remembered.backups or self.usual_backups), self.remembered.backups is not None)

    def remember(self, **changes: object) -> None:
        if (changed := replace(self.remembered, **changes)) != self.remembered:
            self.remembered = settings.write(self.file, changed)


@dataclass
class Site:
    shelf: Shelf
    # Who signs what a Storyteller's printed link records, if that was said at the start.
    author: str | None = None
    # Whether the chronicle was named at the start, so that no other is served.
    fixed: bool = False
    # Where a proxy offers the page, with a slash at the end.
    public_url: str | None = None
    # Where the server listens for players, and where phones find it. None if only this machine does.
    local: str = ""
    address: str | None = None
    settings: dict[Place, Settings] = field(default_factory=dict)
    # The links that were printed, and the chronicle that they lead to: the first that is opened, and never another.
    printed: Settings = field(default_factory=Settings)
    place: Place | None = None
    # The chronicle that was opened last.
    latest: Place | None = None
    app: AppRun | None = None
    # Read at the start, since an upgrade may replace the files of a Vitae that is running.
    version: str = field(default_factory=lambda: version("vitae-ledger"))

    def open(self, place: Place, chronicle_id: str, kept: Settings) -> None:
        # Its file may have been renamed.
        former = self.shelf.known.get(chronicle_id, place)
        replaced = self.settings.pop(former, kept)
        if former == self.place:
            self.place, self.printed = place, kept if replaced.table_token != kept.table_token else self.printed
        self.place, self.latest = self.place or place, place
        self.shelf.known[chronicle_id], self.settings[place] = place, kept
        # On a full disk, a chronicle can still be opened and read.
        with suppress(StorageError):
            if self.app:
                self.app.remember(chronicle=chronicle_id, files=self.shelf.file_names())

    def choose_backups(self, folder: str | None) -> None:
        if self.app:
            self.app.remember(backups=folder)

    def links(self) -> dict[str, str]:
        """The two whole links of the chronicle that was opened last, or of the start page."""
        kept, players = self.settings[self.latest] if self.latest else self.printed, self.address or self.local
        return {
            "storyteller_url": f"{self.app.owners_address if self.app else players}{kept.storyteller_token}/",
            "player_url": f"{players}{kept.table_token}/",
        }
