"""The callback through which a long operation reports its progress."""

from collections.abc import Callable

# Called with a label, the number of steps done, and the total number of steps.
Progress = Callable[[str, int, int], None]


def no_progress(label: str, done: int, total: int) -> None:
    """Ignore a progress report. This is the default callback."""
