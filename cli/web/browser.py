"""Opening a page in the user's own browser."""

import os
import sys
import webbrowser
from threading import Thread

# Some browsers' commands return only when the browser is closed.
_PATIENCE_SECONDS = 5


def has_a_desktop() -> bool:
    """Without one, Python would start a text browser in the server's own terminal."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def open_in_a_browser(url: str, *, wait: bool = False) -> None:
    """A program that is about to exit must `wait`, or the browser may never be started."""
    if has_a_desktop():
        opening = Thread(target=webbrowser.open, args=[url], daemon=True)
        opening.start()
        opening.join(_PATIENCE_SECONDS if wait else 0)
