"""How fast a player may record, on the page or in Discord. docs/reference/hosting.md states these figures."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from typing import TypeVar

from vitae_ledger import Chronicle, Refusal

T = TypeVar("T")
# Each limit is a number of entries and of minutes. Nothing is ever deleted from a ledger, so no player may flood it.
SEATS_RATES = ((30, 1), (300, 60))
SHARED_RATES = ((20, 10),)


class WriteRates:
    """The rate limiter for players' entries. Its counts are in memory, in the process where players record."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._times = defaultdict[Hashable, deque[float]](lambda: deque(maxlen=max(SEATS_RATES + SHARED_RATES)[0]))

    def refusal(self, player: Hashable, *, shared: bool = False) -> Refusal | None:
        """Return a refusal if the player has reached a limit, or None. `shared` is for the players' shared link."""
        times = self._times[player]
        for most, minutes in reversed(SHARED_RATES if shared else SEATS_RATES):
            if len(times) >= most and (wait := times[-most] + minutes * 60 - self._clock()) > 0:
                span = "a minute" if minutes == 1 else f"{minutes} minutes"
                cause = f"The limit of {most} entries in {span} has been reached."
                return Refusal(cause, "too_fast", f"Try again in {math.ceil(wait)} s.")
        return None

    def count(self, player: Hashable) -> None:
        """Count one entry against the player's limits."""
        self._times[player].append(self._clock())

    def within(self, player: Hashable, chronicle: Chronicle, record: Callable[[], T]) -> T:
        """Call `record` in a transaction, and roll it back with a refusal if it adds an entry over the limit.

        A request that is refused or resent adds no entry, so it is answered even at the limit.
        """
        outcome, added = record_unless(self.refusal(player), chronicle, record)
        if added:
            self.count(player)
        return outcome


def record_unless(refusal: Refusal | None, chronicle: Chronicle, record: Callable[[], T]) -> tuple[T, bool]:
    """Call `record` in a transaction, and return its result and whether it added an entry.

    If it added one and there is a `refusal`, the entry is rolled back and the refusal is raised.
    """

    def attempt() -> tuple[T, bool]:
        head, outcome = chronicle.entries, record()
        added = chronicle.entries > head
        if added and refusal:
            raise refusal
        return outcome, added

    return chronicle.atomically(attempt)
