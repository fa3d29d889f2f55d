"""What one run of the server keeps: how it was started, its reach, and each chronicle's links."""

from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger import StorageError
from vitae_ledger.cli import settings
from vitae_ledger.cli.given_links import given_links
from vitae_ledger.cli.settings import Settings
from vitae_ledger.cli.web.auto_backups import BackupsFolder
from vitae_ledger.cli.web.reach.state import LOOPBACK, Choice, Standing
from vitae_ledger.cli.web.shelf import Place, Shelf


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
    # What the owner chose on the page, if they have.
    reach: Choice | None = None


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
    reach: Standing = field(default_factory=Standing)
    settings: dict[Place, Settings] = field(default_factory=dict)
    # The links that were printed, and the chronicle that they lead to: the first that is opened, and never another.
    printed: Settings = field(default_factory=Settings)
    place: Place | None = None
    # The chronicle that was opened last.
    latest: Place | None = None
    app: AppRun | None = None
    # Read at the start, since an upgrade may replace the files of a Vitae that is running.
    version: str = field(default_factory=lambda: version("vitae-ledger"))

    def load_links(self, places: dict[str, Place], *, anew: bool = False) -> None:
        """The chronicle that is open gets links if it has none. Another gets them when it is first opened."""
        self.shelf.known.update(places)
        for chronicle_id, place in places.items():
            kept = settings.load(chronicle_id)
            if (kept and anew) or (not kept and place == self.place):
                kept = settings.save(chronicle_id, (kept or self.printed).with_new_links())
            if kept:
                self.settings[place] = kept
        if self.place:
            self.printed, self.latest = self.settings[self.place], self.place
        self._keep_the_address(*places)

    def offer(self, reach: Standing) -> None:
        before, self.reach = self.reach, reach
        if (reach.chosen_address, reach.address) != (before.chosen_address, before.address):
            self._keep_the_address(*self.shelf.known)

    def _keep_the_address(self, *chronicle_ids: str) -> None:
        """For `vitae link`, and to tell later that it has changed."""
        chosen, for_phones = self.reach.chosen_address, self.reach.address_for_phones
        if not (chosen or for_phones):
            return
        for chronicle_id in chronicle_ids:
            with given_links(chronicle_id) as given:
                given.address = chosen or given.address
                given.presumed_address = given.presumed_address or for_phones

    def open(self, place: Place, chronicle_id: str, kept: Settings) -> None:
        # Its file may have been renamed.
        former = self.shelf.known.get(chronicle_id, place)
        replaced = self.settings.pop(former, kept)
        if former == self.place:
            self.place, self.printed = place, kept if replaced.table_token != kept.table_token else self.printed
        self.place, self.latest = self.place or place, place
        self.shelf.known[chronicle_id], self.settings[place] = place, kept
        self._keep_the_address(chronicle_id)
        # On a full disk, a chronicle can still be opened and read.
        with suppress(StorageError):
            if self.app:
                self.app.remember(chronicle=chronicle_id, files=self.shelf.file_names())

    def choose_backups(self, folder: str | None) -> None:
        if self.app:
            self.app.remember(backups=folder)

    def links(self) -> dict[str, str]:
        """The two whole links of the chronicle that was opened last, or of the start page."""
        kept, players = self.settings[self.latest] if self.latest else self.printed, self.reach.address
        return {
            "storyteller_url": f"{self.app.owners_address if self.app else players}{kept.storyteller_token}/",
            "player_url": f"{players}{kept.table_token}/",
        }
