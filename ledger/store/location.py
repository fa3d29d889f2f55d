"""Parsing a ledger's location, a path or a URL, into a `Database`."""

import os
import re
import sys
from pathlib import Path

from vitae_ledger.ledger.errors import BadInput, StorageError
from vitae_ledger.ledger.store.database import Database
from vitae_ledger.ledger.store.sqlite import SQLiteFile

Location = str | os.PathLike[str] | Database
# If a mistyped PostgreSQL URL were taken for a path, its password would show in messages and in a file's name.
_MISTYPED_URL = r"(?i)^postgres(ql)?:|(^|\s)password\s*="


def locate(location: Location) -> Database:
    """Return the `Database` that a path or a postgresql:// URL names, without connecting to it."""
    if isinstance(location, Database):
        return location
    text = os.fspath(location)
    scheme, is_url, rest = text.partition("://")
    if not text or "\0" in text:
        raise BadInput("The ledger's path is empty, or holds a NUL.")
    if not is_url and not re.search(_MISTYPED_URL, text):
        return SQLiteFile(Path(os.path.expanduser(text)))  # noqa: PTH111 - pathlib raises on an unknown ~name.
    if not is_url or scheme.lower() not in ("postgresql", "postgres"):
        raise BadInput("A ledger is the path of a file, or a postgresql:// URL.")
    try:
        from vitae_ledger.ledger.store.postgres import PostgresDatabase
    except ImportError:
        if getattr(sys, "frozen", False):
            raise StorageError(
                "This download of Vitae leaves PostgreSQL out. Use the ordinary install, which the README describes: "
                'uv tool install ".[postgres]"'
            ) from None
        raise StorageError(
            "PostgreSQL needs the postgres extra. In Vitae's folder, run: "
            "uv tool install '.[postgres]', or pip install '.[postgres]'"
        ) from None
    return PostgresDatabase(f"postgresql://{rest}")
