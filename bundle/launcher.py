"""The "Start Vitae" program, which a double click runs.

It starts `vitae app` and exits, since a Mac does not start an app again while that app is running.
"""

import os
import subprocess
import sys
from pathlib import Path

from environment import restore_environment

from vitae_ledger.cli.app.folders import log_file


def _open_to_append(file: Path) -> int:
    """Return a descriptor that appends to the file, even in a child process."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt
        from ctypes.wintypes import HANDLE

        # A child does not inherit O_APPEND here, and would write over the log. This handle can do nothing but append.
        append_only, shared, open_or_create = 0x120194, 7, 4
        create = ctypes.windll.kernel32.CreateFileW
        create.restype = HANDLE
        handle = create(str(file), append_only, shared, None, open_or_create, 0, None)
        if handle == HANDLE(-1).value:
            raise ctypes.WinError()
        return msvcrt.open_osfhandle(handle, 0)
    return os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)


def _open_log() -> int:
    """Return a descriptor for the app's log, or DEVNULL if the log cannot be opened."""
    try:
        log = log_file()
        log.parent.mkdir(0o700, parents=True, exist_ok=True)
        return _open_to_append(log)
    except OSError:
        return subprocess.DEVNULL


def main() -> None:
    restore_environment()
    if sys.platform == "win32":
        # The workers share this hidden console. Were there none, each would open a window.
        name, flags = "vitae.exe", subprocess.CREATE_NO_WINDOW
    else:
        name, flags = "vitae", 0
    subprocess.Popen(
        [Path(sys.executable).with_name(name), "app"],
        # Windows takes its null device for a terminal, where the app would expect a failure to be read.
        stdin=subprocess.PIPE,
        # The output holds the secret links, so it must not go to the log.
        stdout=subprocess.DEVNULL,
        stderr=_open_log(),
        start_new_session=True,
        creationflags=flags,
    )


if __name__ == "__main__":
    main()
