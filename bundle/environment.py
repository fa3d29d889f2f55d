"""The environment as the user had it, before PyInstaller's bootloader pointed it at the download's libraries."""

import os
import sys


def restore_environment() -> None:
    """A browser that inherited the bootloader's changes would load the download's libraries in place of its own.

    This process has taken its search path already. A worker sets up its own, since the bootloader's marks go too.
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
