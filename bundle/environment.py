"""Restoring the user's environment, which PyInstaller's bootloader has pointed at the download's libraries."""

import os
import sys


def restore_environment() -> None:
    """Undo the bootloader's changes, or a browser would inherit them and load the download's libraries.

    This process has read its search path already. A worker sets up its own, since the _PYI_ variables go too.
    """
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]
    if sys.platform == "win32":
        import ctypes

        # Unlike the bootloader's setting, this one is not inherited.
        os.add_dll_directory(vars(sys)["_MEIPASS"])
        ctypes.windll.kernel32.SetDllDirectoryW(None)
    elif sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
