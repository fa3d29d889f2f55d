"""How fast a player may record, on the page or in Discord. docs/reference/hosting.md states these figures."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from typing import TypeVar

from vitae_ledger import Chronicle, Refusal

T = TypeVar("T")
# Entries, and in how many minutes. Nothing is ever deleted from a ledger, so no player may flood it.
SEATS_RATES = ((30, 1), (300, 60))
SHARED_RATES = ((20, 10),)


class WriteRates:
    """When each player lately recorded. A front end keeps one, in the process through which its players record."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._times = defaultdict[Hashable, deque[float]](lambda: deque(maxlen=max(SEATS_RATES + SHARED_RATES)[0]))

    def refusal(self, player: Hashable, *, shared: bool = False) -> Refusal | None:
        """Why the player may not add an entry now, if they may not."""
        times = self._times[player]
        for most, minutes in reversed(SHARED_RATES if shared else SEATS_RATES):
            if len(times) >= most and (wait := times[-most] + minutes * 60 - self._clock()) > 0:
                span = "a minute" if minutes == 1 else f"{minutes} minutes"
                cause = f"The limit of {most} entries in {span} has been reached."
                return Refusal(cause, "too_fast", f"Try again in {math.ceil(wait)} s.")
        return None

    def count(self, player: Hashable) -> None:
        self._times[player].append(self._clock())

    def within(self, player: Hashable, chronicle: Chronicle, record: Callable[[], T]) -> T:
        """In one transaction. A refusal and a resent key add no entry, so they are answered even at the limit."""
        outcome, added = record_unless(self.refusal(player), chronicle, record)
        if added:
            self.count(player)
        return outcome


def record_unless(refusal: Refusal | None, chronicle: Chronicle, record: Callable[[], T]) -> tuple[T, bool]:
    """With whether it added an entry. The `refusal` is raised only if it would."""

    def attempt() -> tuple[T, bool]:
        head, outcome = chronicle.entries, record()
        added = chronicle.entries > head
        if added and refusal:
            raise refusal
        return outcome, added

    return chronicle.atomically(attempt)
