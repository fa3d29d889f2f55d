"""Keeping what Vitae stores for a user out of that user's own folders."""

import sys


def own_folders(home):
    """The environment variables that put the settings, the app's data and the documents in `home`."""
    folders = {
        ".config": ("XDG_CONFIG_HOME", "APPDATA"),
        ".data": ("XDG_DATA_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"),
        "Documents": ("XDG_DOCUMENTS_DIR", "WIN_PD_OVERRIDE_PERSONAL"),
        "": ("HOME",) if sys.platform == "darwin" else (),
    }
    return {name: str(home / folder) for folder, names in folders.items() for name in names}
