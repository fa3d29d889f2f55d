"""Files that appear whole or not at all: written under a draft's name, synced, and then renamed."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

_A_DAY_IN_SECONDS = 24 * 60 * 60


def sync(descriptor: int) -> None:
    """Return only once the bytes are on the disk."""
    if sys.platform == "darwin":
        import fcntl

        # There, fsync leaves them in the drive's cache. Some network file systems offer nothing better.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


@contextmanager
def staging_file(target: Path) -> Iterator[Path]:
    """An empty file beside `target`, which is removed unless it is published."""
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
    """Remove the drafts that a crash left, known by having lain still for a day."""
    with suppress(OSError):
        for staged in folder.glob(f".vitae-{'[0-9a-f]' * 12}.draft*"):
            if time.time() - staged.stat().st_mtime > _A_DAY_IN_SECONDS:
                staged.unlink()


def free_numbered_name(path: Path) -> Path:
    """The first of "NAME (1)", "NAME (2)" and so on that is free."""
    names = (path.with_stem(f"{path.stem} ({number})") for number in count(1))
    return next(name for name in names if not name.exists())


def publish(staged: Path, target: Path, *, replace: bool) -> None:
    """Give a synced staged its name. Without `replace`, raises FileExistsError if the name is taken."""
    if replace:
        staged.replace(target)
    else:
        try:
            os.link(staged, target)
        except OSError:
            if target.exists():
                raise FileExistsError from None
            staged.rename(target)  # A USB stick has no hard links.
    # So that the new name outlives a power cut. Windows cannot open a folder.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            sync(folder)
        finally:
            os.close(folder)
