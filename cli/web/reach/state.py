"""The reach as data: what the owner chose, and how that stands now."""

from contextlib import suppress
from typing import Literal
from urllib.parse import quote, urlsplit

from msgspec import Struct

from vitae_ledger import BadInput

LOOPBACK, EVERY_ADDRESS = "127.0.0.1", "0.0.0.0"

ReachKind = Literal["computer", "wifi", "internet", "own"]
# Nobody has chosen yet; or the owner has, on the page; or options have fixed it for this run.
SetBy = Literal["default", "owner", "options"]
_SCHEME_PORTS = {"http": 80, "https": 443}
_LONGEST_ADDRESS = 500


class Network(Struct, frozen=True):
    """One of this computer's addresses."""

    adapter: str
    ip: str
    # A VPN's or a virtual machine's is offered, but is never taken for the Wi-Fi.
    kind: Literal["real", "vpn", "virtual"] = "real"


class ReachChoice(Struct, frozen=True):
    kind: ReachKind = "computer"
    # The address to listen on.
    host: str = LOOPBACK
    # The owner's own address, with a slash at the end. Like `network`, it is kept while another kind is chosen.
    url: str = ""
    # The network that the owner picked as the Wi-Fi, if they did.
    network: Network | None = None

    @property
    def has_a_proxy(self) -> bool:
        return self.kind in ("internet", "own")


class FunnelState(Struct, frozen=True):
    state: Literal["starting", "not installed", "needs you", "shares"]
    # What Tailscale said, or why it is not sharing, and the web page to which it sends the owner.
    words: str = ""
    link: str = ""
    # Only while it shares.
    address: str = ""
    # Its command has ended, where otherwise it waits for the owner.
    gave_up: bool = False


def address_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class Reach(Struct, frozen=True):
    choice: ReachChoice = ReachChoice()
    set_by: SetBy = "default"
    # The players' listener, as this computer reaches it.
    local: str = ""
    # The same, as phones on the Wi-Fi reach it, if they can.
    wifi: str = ""
    # This computer's addresses that are listened on, the Wi-Fi's first.
    networks: tuple[Network, ...] = ()
    funnel: FunnelState | None = None

    @property
    def chosen_address(self) -> str:
        """The address that the choice calls for. Empty while there is no network, or no funnel."""
        funnel = self.funnel.address if self.funnel else ""
        by_kind = {"computer": self.local, "wifi": self.wifi, "internet": funnel, "own": self.choice.url}
        return by_kind[self.choice.kind]

    @property
    def address_for_phones(self) -> str:
        """The chosen address, or the Wi-Fi's while the funnel is down. Empty if no other device can connect."""
        return "" if self.choice.kind == "computer" else self.chosen_address or self.wifi

    @property
    def address(self) -> str:
        """The address that links carry."""
        return self.address_for_phones or self.local

    @property
    def shuts_out_proxies(self) -> bool:
        """A proxy that was left running must not undo the owner's choice."""
        return self.set_by == "owner" and not self.choice.has_a_proxy

    def has_moved_from(self, *addresses: str) -> bool:
        """Whether a link that was given out at these addresses must be sent again, since one of them is gone."""
        # A funnel that is down will come back at its own address.
        is_away = self.funnel is not None and not self.funnel.address
        judged = {address for address in addresses if not (is_away and address.startswith("https:"))}
        return bool(self.address_for_phones and judged - {self.chosen_address, self.wifi})


def normalize_url(url: str, asked_as: str = "--public-url") -> str:
    """So that it can be compared with the Origin that they send."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in _SCHEME_PORTS and parts.hostname and not (parts.username or parts.query or parts.fragment):
            name = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname.encode("idna").decode()
            port = "" if parts.port in (None, _SCHEME_PORTS[parts.scheme]) else f":{parts.port}"
            whole = f"{parts.scheme}://{name}{port}{quote(parts.path.rstrip('/'), safe='/%')}/"
            if len(whole) <= _LONGEST_ADDRESS and whole.isprintable() and " " not in whole:
                return whole
    raise BadInput(f"{asked_as} must be a whole address, such as https://example.org/vitae/, and '{url[:100]}' is not.")


def fixed_choice(host: str | None, public_url: str | None, share: bool) -> ReachChoice | None:
    """None if none of the options is given. A host that is loopback counts as This computer once it is bound."""
    if share and public_url is not None:
        raise BadInput("--share gets its address from Tailscale, so it takes no --public-url.")
    if share:
        return ReachChoice("internet", EVERY_ADDRESS if host is None else host)
    if public_url is not None:
        return ReachChoice("own", LOOPBACK if host is None else host, normalize_url(public_url))
    return None if host is None else ReachChoice("wifi", host)
