"""Each chronicle's two "printed links", which the server prints as it starts, and settings files in general.

The links are stored in the user's settings folder, and not in the ledger, since a ledger may be passed around.
"""

import os
import secrets
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import click
import msgspec
from msgspec import Struct, field

from vitae_ledger import StorageError

T = TypeVar("T")


def new_token() -> str:
    return secrets.token_hex(16)


class Settings(Struct, frozen=True):
    """A chronicle's printed links: the tokens of the Storyteller's link and of the players' shared one."""

    storyteller_token: str = field(default_factory=new_token)
    table_token: str = field(default_factory=new_token)
    # The name that the Storyteller's link signs with.
    author: str = "Storyteller"

    def with_new_links(self) -> "Settings":
        return Settings(author=self.author)


def file_of(chronicle_id: str) -> Path:
    """Return the path of the file that stores a chronicle's `Settings`."""
    # An id comes from an export, and so could be any text.
    return Path(click.get_app_dir("vitae"), "links", f"{sha256(chronicle_id.encode()).hexdigest()[:32]}.json")


def load(chronicle_id: str) -> Settings | None:
    return read(file_of(chronicle_id), Settings)


def save(chronicle_id: str, settings: Settings) -> Settings:
    return write(file_of(chronicle_id), settings)


def read(path: Path, kind: type[T]) -> T | None:
    """Return the JSON file's contents as a `kind`, or None if there is no such file."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, msgspec.DecodeError):
        raise StorageError(f"The settings in {path} cannot be read. Remove that file, and new ones are made.") from None


def write(path: Path, value: T) -> T:
    """Replace the file atomically with the value as JSON, readable only by its owner, and return the value."""
    draft = path.with_name(f"{path.name}.{new_token()}")
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        # Writing a draft and then renaming it never leaves half a file at `path`.
        draft.touch(0o600)
        with draft.open("wb") as file:
            file.write(msgspec.json.encode(value))
            file.flush()
            # Otherwise a power cut could leave an empty file, and Vitae would not start.
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise StorageError(f"The settings cannot be kept in {path.parent}: {error.strerror}.") from None
    return value
