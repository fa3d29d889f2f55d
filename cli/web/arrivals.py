"""Which links are in use just now, so that Invite can say when a phone has arrived."""

import time
from typing import Literal

# A page that is open asks for news more often than this.
_PRESENT_SECONDS = 15

Whence = Literal["elsewhere", "this computer"]


class Arrivals:
    """By token and by the address that links carried then, so that nobody counts who came by an older one."""

    def __init__(self) -> None:
        self._last_seen: dict[tuple[str, str, Whence], float] = {}

    def note(self, token: str, address: str, whence: Whence) -> None:
        self._last_seen[token, address, whence] = time.monotonic()

    def whence(self, token: str, address: str) -> Whence | None:
        for whence in ("elsewhere", "this computer"):
            seen = self._last_seen.get((token, address, whence))
            if seen is not None and time.monotonic() - seen < _PRESENT_SECONDS:
                return whence
        return None
