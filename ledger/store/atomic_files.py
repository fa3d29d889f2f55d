"""Writing files that appear whole or not at all: each is staged under a temporary name, synced, and then renamed."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

_A_DAY_IN_SECONDS = 24 * 60 * 60


def sync(descriptor: int) -> None:
    """Flush an open file's bytes to the disk, and return only once they are there."""
    if sys.platform == "darwin":
        import fcntl

        # On macOS, fsync leaves the bytes in the drive's cache. Some network file systems offer nothing better.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


@contextmanager
def staging_file(target: Path) -> Iterator[Path]:
    """Yield an empty temporary file beside `target`. It is removed afterwards, so `publish` it within the block."""
    _remove_abandoned(target.parent)
    staged = target.with_name(f".vitae-{os.urandom(6).hex()}.draft")
    try:
        staged.touch(exist_ok=False)
        yield staged
    finally:
        for leftover in (staged, Path(f"{staged}-journal")):
            with suppress(OSError):
                leftover.unlink()


def _remove_abandoned(folder: Path) -> None:
    """Remove the staging files that a crash left in `folder`: those that have not changed for a day."""
    with suppress(OSError):
        for staged in folder.glob(f".vitae-{'[0-9a-f]' * 12}.draft*"):
            if time.time() - staged.stat().st_mtime > _A_DAY_IN_SECONDS:
                staged.unlink()


def free_numbered_name(path: Path) -> Path:
    """Return the first of "NAME (1)", "NAME (2)" and so on that does not exist beside `path`."""
    names = (path.with_stem(f"{path.stem} ({number})") for number in count(1))
    return next(name for name in names if not name.exists())


def publish(staged: Path, target: Path, *, replace: bool) -> None:
    """Give a synced file the name `target`, durably. Without `replace`, raises FileExistsError if that is taken."""
    if replace:
        staged.replace(target)
    else:
        try:
            os.link(staged, target)
        except OSError:
            if target.exists():
                raise FileExistsError from None
            staged.rename(target)  # A USB stick has no hard links.
    # Sync the folder, so that the new name outlives a power cut. Windows cannot open a folder.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            sync(folder)
        finally:
            os.close(folder)
