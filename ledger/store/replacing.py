"""Putting another file in a ledger's place, while the one that was there is kept under a new name."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from vitae_ledger.ledger.store.drafts import publish
from vitae_ledger.ledger.store.sqlite import SQLiteFile


@contextmanager
def replaced(ledger: SQLiteFile, draft: Path, kept: Path) -> Iterator[None]:
    """Nobody can record during the block, and the files change places when it ends well.

    A writer who was waiting is then refused by SQLite, which notices that its file has moved.
    """
    is_there, journal = ledger.path.exists(), Path(f"{ledger.path}-journal")
    with ExitStack() as lock:
        with ledger.errors():
            try:
                if is_there:
                    lock.enter_context(closing(ledger.connect())).execute("BEGIN IMMEDIATE")
            except sqlite3.DatabaseError as error:
                # Nobody can record in a damaged file anyway.
                if isinstance(error, sqlite3.OperationalError):
                    raise
        yield
        # Windows renames no file that is open, which shuts other programs out just as well.
        if sys.platform == "win32":
            lock.close()
        # One that a damaged or lost file has left would be played back into the new file.
        with suppress(FileNotFoundError):
            journal.replace(f"{kept}-journal")
        if is_there:
            publish(ledger.path, kept, replace=False)
        try:
            publish(draft, ledger.path, replace=is_there)
        except OSError:
            if is_there and ledger.path.exists():
                kept.unlink()
            elif is_there:
                kept.rename(ledger.path)
            raise
