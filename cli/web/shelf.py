"""Where the server finds its chronicles: together in one ledger, or each in a file of its own."""

import secrets
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from vitae_ledger import Ledger, Refusal, StorageError, files
from vitae_ledger.text import fold


class ChronicleRef(NamedTuple):
    """Identifies a chronicle by its ledger's location and its title in that ledger."""

    location: str
    title: str


class OpenLedgers(dict[str, Ledger]):
    """A worker's ledgers by location, each opened when it is first asked for."""

    def __missing__(self, location: str) -> Ledger:
        return self.setdefault(location, Ledger(location, via="page"))

    def close(self, location: str) -> None:
        if ledger := self.pop(location, None):
            ledger.close()


@dataclass(frozen=True)
class ShelfContents:
    """The chronicles that a scan of the shelf found."""

    # Both by chronicle id: the chronicles that were found, and those that were known but not found.
    refs: dict[str, ChronicleRef]
    missing: dict[str, ChronicleRef]
    # A message for each file that was left out.
    troubles: list[str]

    def by_title(self, title: str) -> ChronicleRef | None:
        return next((ref for ref in self.refs.values() if fold(ref.title) == fold(title)), None)


@dataclass(frozen=True)
class Shelf:
    """The one ledger, or the folder of ledgers, that the server serves."""

    # A ledger's location, or a folder's path if `apart`, which puts each chronicle in a file of its own.
    location: str
    apart: bool = False
    # Where each chronicle was last found, by its id. A damaged file cannot say which it held.
    known: dict[str, ChronicleRef] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.location if self.apart else display_location(self.location)

    def known_locations(self) -> set[str]:
        """Return the ledgers that chronicles were last found in, without reading the disk."""
        return {ref.location for ref in self.known.values()} if self.apart else {self.location}

    def file_names(self) -> dict[str, tuple[str, str]]:
        """Return each known chronicle's file name and title, by id, to be saved for the next start.

        The folder is left out, since it may have moved by then.
        """
        return {key: (Path(ref.location).name, ref.title) for key, ref in self.known.items() if self.apart}

    def load_file_names(self, file_names: dict[str, tuple[str, str]]) -> None:
        """Fill `known` from what `file_names` returned in an earlier run."""
        for key, (name, title) in file_names.items():
            self.known[key] = ChronicleRef(str(Path(self.location, name)), title)

    def locations(self) -> list[str]:
        """List the ledgers on the shelf, shortest name first, since "NAME - Copy" is seldom the original."""
        found = map(str, files.vitae_files(Path(self.location))) if self.apart else [self.location]
        return sorted(found, key=lambda name: (len(name), name))

    def contents(self) -> ShelfContents:
        """Scan the ledgers for their chronicles. Nothing is migrated, and one bad file hides no other."""
        titles, unreadable = dict[str, dict[str, str]](), dict[str, str]()
        for location in self.locations():
            try:
                titles[location] = files.titles_in(location)
            except StorageError as error:
                unreadable[location] = error.cause
        # A chronicle stays with its own file, even a damaged one, whatever copies of it were made by hand.
        owners = {
            key: ref
            for key, ref in self.known.items()
            if ref.location in unreadable or key in titles.get(ref.location, ())
        }
        refs, troubles = dict[str, ChronicleRef](), list(unreadable.values())
        for location, held in titles.items():
            for key, title in held.items():
                if (own := owners.setdefault(key, ChronicleRef(location, title))).location == location:
                    refs[key] = own
                else:
                    troubles.append(f"{location} is left alone, since {title} is kept in {own.location}.")
        return ShelfContents(refs, {key: ref for key, ref in self.known.items() if key not in refs}, troubles)

    def location_for(self, title: str) -> str:
        """Return the location of the ledger in which to put a new chronicle."""
        if not self.apart:
            return self.location
        return str(Path(self.location, f"{files.file_stem(title)} {secrets.token_hex(3)}.vitae"))

    def check_title_is_free(self, title: str) -> None:
        """Refuse a title that a chronicle in another file has. A ledger checks only the titles within itself."""
        if self.apart and (taken := self.contents().by_title(title)):
            raise Refusal(f"You have a chronicle called '{taken.title}' already.", "title_taken")


@cache
def display_location(location: str) -> str:
    """Return a ledger's location for showing: a file's absolute path, or a database's URL without its password."""
    with Ledger(location) as ledger:
        return str(ledger) if "://" in location else str(Path(str(ledger)).absolute())
