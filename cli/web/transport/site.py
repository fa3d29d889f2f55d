"""The state of one run of the server: how it was started, its reach, and each chronicle's printed links."""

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
from vitae_ledger.cli.web.reach.state import LOOPBACK, Reach, ReachChoice
from vitae_ledger.cli.web.shelf import ChronicleRef, Shelf


class AppSettings(Struct, frozen=True):
    """What `vitae app` saves from one start to the next. The field names are stored, so they must not change."""

    port: int | None = None
    owner_port: int | None = None
    # The folder that was chosen for backups.
    backups: str | None = None
    # The id of the chronicle that was opened last.
    chronicle: str | None = None
    # The file name and title of each chronicle, by its id.
    files: dict[str, tuple[str, str]] = {}
    # The reach that the owner chose on the page, if they have chosen.
    reach: ReachChoice | None = None


@dataclass
class AppRun:
    """The part of the server's state that only `vitae app` has, and `vitae serve` has not."""

    # The file that `saved` is stored in.
    file: Path
    saved: AppSettings
    usual_backups: Path
    # The token with which a second start reaches this app, as its owner.
    key: str = field(default_factory=settings.new_token)
    # A warning for the owner about this start, such as that a port has changed.
    warning: str = ""
    # Whether the app has made its last backup, and is about to stop.
    quitting: bool = False

    @property
    def owners_address(self) -> str:
        return f"http://{LOOPBACK}:{self.saved.owner_port}/"

    @property
    def backups(self) -> BackupsFolder:
        return BackupsFolder(Path(self.saved.backups or self.usual_backups), self.saved.backups is not None)

    def save(self, **changes: object) -> None:
        """Change these fields of `saved`, and write the file if that makes a difference."""
        if (changed := replace(self.saved, **changes)) != self.saved:
            self.saved = settings.write(self.file, changed)


@dataclass
class Site:
    """What the server serves, and to whom. A worker gets a copy with each request."""

    shelf: Shelf
    # Who signs what a Storyteller's printed link records, if that was said at the start.
    author: str | None = None
    # Whether the chronicle was named at the start, so that no other is served.
    single_chronicle: bool = False
    reach: Reach = field(default_factory=Reach)
    # The Storyteller's link and the players' shared link of each chronicle that has them.
    settings: dict[ChronicleRef, Settings] = field(default_factory=dict)
    # The links that were printed, and the chronicle that they lead to: the first that is opened, and never another.
    printed: Settings = field(default_factory=Settings)
    printed_ref: ChronicleRef | None = None
    # The chronicle that was opened last.
    latest_ref: ChronicleRef | None = None
    app: AppRun | None = None
    # Read at the start, since an upgrade may replace the files of a Vitae that is running.
    version: str = field(default_factory=lambda: version("vitae-ledger"))

    @property
    def is_quitting(self) -> bool:
        return self.app is not None and self.app.quitting

    def load_links(self, refs: dict[str, ChronicleRef], *, anew: bool = False) -> None:
        """Add these chronicles, by id, to the shelf, and load their printed links. `anew` replaces those links.

        The chronicle that is open gets links if it has none. Any other gets them when it is first opened.
        """
        self.shelf.known.update(refs)
        for chronicle_id, ref in refs.items():
            stored = settings.load(chronicle_id)
            if (stored and anew) or (not stored and ref == self.printed_ref):
                stored = settings.save(chronicle_id, (stored or self.printed).with_new_links())
            if stored:
                self.settings[ref] = stored
        if self.printed_ref:
            self.printed, self.latest_ref = self.settings[self.printed_ref], self.printed_ref
        self._save_address(*refs)

    def set_reach(self, reach: Reach) -> None:
        """Adopt the new reach, and save its address if that has changed."""
        previous, self.reach = self.reach, reach
        if (reach.chosen_address, reach.address) != (previous.chosen_address, previous.address):
            self._save_address(*self.shelf.known)

    def _save_address(self, *chronicle_ids: str) -> None:
        """Save the address that links carry, for `vitae link` to print, and to notice later that it has changed."""
        chosen, for_phones = self.reach.chosen_address, self.reach.address_for_phones
        if not (chosen or for_phones):
            return
        for chronicle_id in chronicle_ids:
            with given_links(chronicle_id) as given:
                given.address = chosen or given.address
                given.presumed_address = given.presumed_address or for_phones

    def open(self, ref: ChronicleRef, chronicle_id: str, stored: Settings) -> None:
        """Serve this chronicle with these links from now on, and make it the one that was opened last."""
        # The chronicle's file may have been renamed.
        former_ref = self.shelf.known.get(chronicle_id, ref)
        former_settings = self.settings.pop(former_ref, stored)
        if former_ref == self.printed_ref and former_settings.table_token != stored.table_token:
            # The chronicle has new links, which end the printed ones too.
            self.printed = stored
        if self.printed_ref in (None, former_ref):
            self.printed_ref = ref
        self.latest_ref = ref
        self.shelf.known[chronicle_id], self.settings[ref] = ref, stored
        self._save_address(chronicle_id)
        # On a full disk, a chronicle can still be opened and read.
        with suppress(StorageError):
            if self.app:
                self.app.save(chronicle=chronicle_id, files=self.shelf.file_names())

    def choose_backups(self, folder: str | None) -> None:
        """Save the folder for the app's backups. None means the default folder."""
        if self.app:
            self.app.save(backups=folder)

    def links(self) -> dict[str, str]:
        """Return the Storyteller's and the players' URL, for the chronicle opened last or else for the start page."""
        stored, players = self.settings[self.latest_ref] if self.latest_ref else self.printed, self.reach.address
        return {
            "storyteller_url": f"{self.app.owners_address if self.app else players}{stored.storyteller_token}/",
            "player_url": f"{players}{stored.table_token}/",
        }
