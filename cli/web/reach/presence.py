"""Which links are in use just now at the address that Invite shows, so that it can say when a phone has arrived."""

import ipaddress
import time
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from vitae_ledger.cli.web.reach.state import Standing

# Every worker imports this file, and none needs Starlette.
if TYPE_CHECKING:
    from starlette.requests import Request as HttpRequest

# A page that is open asks for news more often than this.
_PRESENT_SECONDS = 15

Whence = Literal["elsewhere", "this computer"]


def _whence(http: "HttpRequest", reach: Standing) -> Whence | None:
    """None for a request that came by another address, as from the Wi-Fi while links carry the funnel's."""
    (caller, _), (listener, _) = http.scope["client"] or ("", 0), http.scope["server"]
    visitor = http.headers.get("x-forwarded-for")
    # The owner's own proxy may put its own Host in, and may not say that it is one.
    by_own_proxy = reach.choice.kind == "own" and (visitor or ipaddress.ip_address(listener).is_loopback)
    if not by_own_proxy and http.headers.get("host") != urlsplit(reach.address).netloc.removesuffix(":80"):
        return None
    is_local = any(one.ip == visitor for one in reach.networks) if visitor or by_own_proxy else caller == listener
    return "this computer" if is_local else "elsewhere"


class Arrivals:
    def __init__(self) -> None:
        # By token, and by the address that links carried then.
        self._last_seen: dict[tuple[str, str, Whence], float] = {}

    def note(self, token: str, http: "HttpRequest", reach: Standing) -> None:
        if whence := _whence(http, reach):
            self._last_seen[token, reach.address, whence] = time.monotonic()

    def whence(self, token: str, reach: Standing) -> Whence | None:
        for whence in ("elsewhere", "this computer"):
            seen = self._last_seen.get((token, reach.address, whence))
            if seen is not None and time.monotonic() - seen < _PRESENT_SECONDS:
                return whence
        return None
