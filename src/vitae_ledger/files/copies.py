"""Chronicles in files: finding those that a ledger or an export holds, and writing one to a .vitae file of its own."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from vitae_ledger import BadInput, Chronicle, Ledger, StorageError, migrations
from vitae_ledger.files.exports import SQLITE_START, file_errors
from vitae_ledger.ledger import names
from vitae_ledger.ledger.format.chain import DIRECTORY
from vitae_ledger.ledger.progress import Progress, no_progress
from vitae_ledger.ledger.prose import either
from vitae_ledger.ledger.store import directory
from vitae_ledger.ledger.store.copies import Copy, ExportCopy, StoredCopy
from vitae_ledger.ledger.store.database import Database
from vitae_ledger.ledger.store.drafts import draft_of, numbered, publish, sync
from vitae_ledger.ledger.store.event_store import Store
from vitae_ledger.ledger.store.location import Location, locate
from vitae_ledger.ledger.store.sqlite import SQLiteFile
from vitae_ledger.storage.open_ledger import OpenLedger

# In characters, each of which may take four of the 255 bytes that a file's name can have.
_LONGEST_STEM = 45


def file_stem(title: str) -> str:
    """As much of a title as every system allows in a file's name."""
    allowed = re.sub(r'[<>:"/\\|?*.\s]+', " ", "".join(filter(str.isprintable, title)))
    return allowed[:_LONGEST_STEM].strip() or "Chronicle"


def _listings(database: Database) -> dict[str, directory.Listing]:
    if not database.holds_a_ledger():
        return {}
    store = Store(database)
    with store.survey(DIRECTORY, ()) as (schema, listings):
        migrations.check_known(database, schema)
        return directory.listings_in(store, listings)


def titles_in(location: Location) -> dict[str, str]:
    """The titles in a ledger, by chronicle id. It is only read: an older one is not migrated."""
    with closing(locate(location)) as database:
        return directory.titles_of(_listings(database))


@contextmanager
def stored_copy(location: Location, chronicle_id: str) -> Iterator[StoredCopy]:
    """One chronicle of a ledger, which is only read."""
    with closing(locate(location)) as database:
        if (listing := _listings(database).get(chronicle_id)) is None:
            raise StorageError(f"The ledger {database} was removed, or replaced by one without this chronicle.")
        yield StoredCopy(Store(database), listing)


@contextmanager
def copy_in(
    path: Path, title: str | None = None, *, name: str | None = None, progress: Progress = no_progress
) -> Iterator[Copy]:
    """The chronicle in a .vitae file or an export. `title` picks one of several, and messages call the file `name`."""
    shown = Path(name or path)
    with ExitStack() as opened:
        try:
            file = opened.enter_context(path.open("rb"))
            is_a_ledger = file.read(len(SQLITE_START)) == SQLITE_START
            export = None if is_a_ledger else ExportCopy(file, progress)
        except OSError as error:
            raise BadInput(f"{shown} cannot be read: {error.strerror or 'it must be a file, not a pipe'}.") from None
        ledger = SQLiteFile(path, shown)
        yield export or opened.enter_context(stored_copy(ledger, _chosen(ledger, title)))


def _chosen(ledger: SQLiteFile, title: str | None) -> str:
    if not (titles := titles_in(ledger)):
        raise StorageError(f"There is no chronicle in {ledger}.", "no_chronicle")
    if title is None and len(titles) > 1:
        cause = f"{ledger} holds several chronicles: {either(titles.values())}."
        raise BadInput(cause, "several_chronicles", "Choose one with {chronicle}.", titles=list(titles.values()))
    return next(iter(titles)) if title is None else names.find(title, titles, "chronicle")


def restore(ledger: Ledger, path: Path, title: str | None = None, progress: Progress = no_progress) -> Chronicle:
    """Bring a .vitae file or an export into a ledger that does not hold its chronicle."""
    with copy_in(path, title, progress=progress) as copy:
        return ledger.restore(copy)


def write_copy(copy: StoredCopy, path: Path, *, keep_former: bool = False) -> None:
    """Write a ledger that holds only this chronicle, with its memos, whole or not at all.

    With `keep_former`, the file that has that name is not replaced, but gets a number.
    """
    with file_errors(path), draft_of(path) as draft:
        draft.chmod(0o600)
        # Synced as it grows, since a tap's own commit would wait for one large sync at the end.
        with (
            draft.open("r+b") as file,
            closing(OpenLedger(SQLiteFile(draft, path), lambda *_: sync(file.fileno()))) as storage,
        ):
            storage.take_in(copy, copy.era)
        if keep_former:
            path.rename(numbered(path))
        publish(draft, path, replace=True)


def vitae_files(folder: Path) -> list[Path]:
    """Less the hidden ones, such as those that a Mac puts beside each file on a USB stick."""
    return [file for file in folder.glob("*.vitae") if not file.name.startswith(".")]
