"""Which links are in use just now at the address that links carry, so that Invite can say that a phone has arrived."""

import ipaddress
import time
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from vitae_ledger.cli.web.reach.state import Reach

# Every worker imports this file, and none needs Starlette.
if TYPE_CHECKING:
    from starlette.requests import Request as HttpRequest

# A page that is open asks for news more often than this.
_PRESENT_SECONDS = 15

Origin = Literal["elsewhere", "this computer"]


def _origin_of(http: "HttpRequest", reach: Reach) -> Origin | None:
    """Return whether a request came from this computer or from elsewhere.

    Returns None if it came to another address than links carry, as to the Wi-Fi's while they carry the funnel's.
    """
    (caller, _), (listener, _) = http.scope["client"] or ("", 0), http.scope["server"]
    forwarded_for = http.headers.get("x-forwarded-for")
    # The owner's own proxy may rewrite the Host header, and may send no X-Forwarded-For.
    by_own_proxy = reach.choice.kind == "own" and (forwarded_for or ipaddress.ip_address(listener).is_loopback)
    if not by_own_proxy and http.headers.get("host") != urlsplit(reach.address).netloc.removesuffix(":80"):
        return None
    is_local = (
        any(one.ip == forwarded_for for one in reach.networks) if forwarded_for or by_own_proxy else caller == listener
    )
    return "this computer" if is_local else "elsewhere"


class Presence:
    """When each link was last used, and from where."""

    def __init__(self) -> None:
        # The time of the last request, by its token, the address that links carried then, and its origin.
        self._last_seen: dict[tuple[str, str, Origin], float] = {}

    def note(self, token: str, http: "HttpRequest", reach: Reach) -> None:
        if origin := _origin_of(http, reach):
            self._last_seen[token, reach.address, origin] = time.monotonic()

    def origin(self, token: str, reach: Reach) -> Origin | None:
        """Return where the link was used from in the last few seconds, if at all. "elsewhere" wins if both apply."""
        for origin in ("elsewhere", "this computer"):
            seen = self._last_seen.get((token, reach.address, origin))
            if seen is not None and time.monotonic() - seen < _PRESENT_SECONDS:
                return origin
        return None
