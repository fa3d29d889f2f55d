"""A progress bar for long work."""

import sys
import time

from click import unstyle

from vitae_ledger.cli.terminal.interrupts import stop_if_asked
from vitae_ledger.cli.terminal.markup.drawing import bar

_QUIET_SECONDS = 0.4
_REDRAW_SECONDS = 0.1


class ProgressBar:
    """The library's progress callback. It draws a bar on standard error, if that is a terminal and the work is slow.

    Each call is also a safe point at which a deferred Ctrl-C is raised.
    """

    def __init__(self) -> None:
        self._next_draw: float | None = None
        self._drawn = False

    def __call__(self, label: str, done: int, total: int) -> None:
        stop_if_asked()
        now = time.monotonic()
        if self._next_draw is None:
            self._next_draw = now + _QUIET_SECONDS
        if now >= self._next_draw and sys.stderr and sys.stderr.isatty():
            line = f"{label} {unstyle(bar(done, total, 'red', 30))} {done / max(total, 1):4.0%}"
            print(f"\r{line:<60}", end="", file=sys.stderr, flush=True)
            self._next_draw, self._drawn = now + _REDRAW_SECONDS, True

    def clear(self) -> None:
        if self._drawn:
            print(f"\r{'':<60}\r", end="", file=sys.stderr, flush=True)
        self._next_draw, self._drawn = None, False
