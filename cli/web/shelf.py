"""Where the chronicles of one run are: together in one ledger, or apart, each in a file of its own."""

import secrets
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from vitae_ledger import Ledger, Refusal, StorageError, files
from vitae_ledger.text import fold


class Place(NamedTuple):
    """Where a chronicle is: its ledger's location, and its title there."""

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
class Contents:
    # By chronicle id.
    places: dict[str, Place]
    # Why some files are left out.
    troubles: list[str]

    def titled(self, title: str) -> Place | None:
        return next((place for place in self.places.values() if fold(place.title) == fold(title)), None)


@dataclass(frozen=True)
class Shelf:
    # A ledger's, or with `apart` a folder's.
    location: str
    apart: bool = False

    def __str__(self) -> str:
        return self.location if self.apart else shown(self.location)

    def locations(self) -> list[str]:
        if not self.apart:
            return [self.location]
        # A copy that was made by hand has the longer name, and so gives way to its original.
        return sorted(map(str, Path(self.location).glob("*.vitae")), key=lambda name: (len(name), name))

    def contents(self) -> Contents:
        """As they are on the disk now. Nothing is migrated, and one bad file hides no other."""
        found = Contents({}, [])
        for location in self.locations():
            try:
                titles = files.titles_in(location)
            except StorageError as error:
                found.troubles.append(error.cause)
                continue
            for chronicle, title in titles.items():
                if (first := found.places.setdefault(chronicle, Place(location, title))).location != location:
                    found.troubles.append(f"{location} is left alone, since {first.location} holds {title} too.")
        return found

    def location_for(self, title: str) -> str:
        """Where a new chronicle goes."""
        if not self.apart:
            return self.location
        return str(Path(self.location, f"{files.file_stem(title)} {secrets.token_hex(3)}.vitae"))

    def check_is_free(self, title: str) -> None:
        """A ledger checks its own titles, but knows nothing of the files beside it."""
        if self.apart and (taken := self.contents().titled(title)):
            raise Refusal(f"You have a chronicle called '{taken.title}' already.", "title_taken")


@cache
def shown(location: str) -> str:
    """A file's whole path, or a database's address without its password."""
    with Ledger(location) as ledger:
        return str(ledger) if "://" in location else str(Path(str(ledger)).absolute())
