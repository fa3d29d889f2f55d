"""Deferring Ctrl-C to a safe point. An interrupt inside a database driver would leave locks and tracebacks behind."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_GRACE_SECONDS = 2.0
# Set while a Ctrl-C is deferred. The timer repeats the signal once the grace period is over.
_pending: threading.Timer | None = None


def stop_if_asked() -> None:
    """Raise `KeyboardInterrupt` if a Ctrl-C has been deferred. Long work calls this between its steps."""
    if _cancel_pending():
        raise KeyboardInterrupt


def _cancel_pending() -> bool:
    """Forget the deferred Ctrl-C, and return whether there was one."""
    global _pending
    timer, _pending = _pending, None
    if timer:
        timer.cancel()
    return timer is not None


def _interrupt_again() -> None:
    if sys.platform == "win32":
        # On Windows, os.kill would end the process on the spot.
        signal.raise_signal(signal.SIGINT)
    else:
        # The signal goes to the process and not to this thread, so that it also ends the main thread's system call.
        os.kill(os.getpid(), signal.SIGINT)


def _defer_interrupt(number: int, frame: FrameType | None) -> None:
    global _pending
    # A second signal, from the user or from the timer, interrupts at once.
    stop_if_asked()
    _pending = threading.Timer(_GRACE_SECONDS, _interrupt_again)
    _pending.daemon = True
    _pending.start()


@contextmanager
def _handled_by(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """Handle SIGINT with `handler` inside the block. Does nothing off the main thread, or if SIGINT is ignored."""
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
    """Defer Ctrl-C inside the block, until `stop_if_asked` is called or the grace period ends.

    If the block finishes first, the Ctrl-C is dropped, and the command answers as usual.
    """
    with _handled_by(_defer_interrupt):
        try:
            yield
        finally:
            _cancel_pending()


@contextmanager
def at_once() -> Iterator[None]:
    """Let Ctrl-C interrupt immediately inside the block, as it should while waiting for the user."""
    with _handled_by(signal.default_int_handler):
        stop_if_asked()
        yield
