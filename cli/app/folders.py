"""Where the app stores its files, in the folders that each system sets aside for a user."""

from pathlib import Path

import platformdirs


def _data() -> Path:
    return platformdirs.user_data_path("vitae", appauthor=False)


def chronicles() -> Path:
    return _data() / "chronicles"


def runs() -> Path:
    """Return the folder for the app's saved settings, its lock, and the file by which a second start finds it."""
    return _data() / "app"


def usual_backups() -> Path:
    """Return the folder that backups go to unless the user chooses another."""
    return platformdirs.user_documents_path() / "Vitae backups"


def log_file() -> Path:
    return platformdirs.user_log_path("vitae", appauthor=False) / "vitae.log"
