"""Ctrl-C, held back to a safe moment: raised inside a database driver, it leaves locks and tracebacks behind."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_GRACE_SECONDS = 2.0
_pending: threading.Timer | None = None


def stop_if_asked() -> None:
    """Long work calls this between its steps."""
    if _cancel_pending():
        raise KeyboardInterrupt


def _cancel_pending() -> bool:
    global _pending
    timer, _pending = _pending, None
    if timer:
        timer.cancel()
    return timer is not None


def _interrupt_again() -> None:
    if sys.platform == "win32":
        # There, os.kill would end the process on the spot.
        signal.raise_signal(signal.SIGINT)
    else:
        # To the process and not to this thread, so that it also ends a system call that the main thread waits in.
        os.kill(os.getpid(), signal.SIGINT)


def _defer_interrupt(number: int, frame: FrameType | None) -> None:
    global _pending
    # A second Ctrl-C stops anything, and so does the timer's, where no safe moment comes.
    stop_if_asked()
    _pending = threading.Timer(_GRACE_SECONDS, _interrupt_again)
    _pending.daemon = True
    _pending.start()


@contextmanager
def _handled_by(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    former = signal.getsignal(signal.SIGINT)
    if former in (None, signal.SIG_IGN) or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, former)


@contextmanager
def deferred() -> Iterator[None]:
    """Work that ends before a safe moment comes is simply done, and says so."""
    with _handled_by(_defer_interrupt):
        try:
            yield
        finally:
            _cancel_pending()


@contextmanager
def at_once() -> Iterator[None]:
    """For waiting on the user."""
    with _handled_by(signal.default_int_handler):
        stop_if_asked()
        yield
