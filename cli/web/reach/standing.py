"""The reach as data: what the owner chose, and how that stands now."""

import ipaddress
from typing import Literal
from urllib.parse import urlsplit

from msgspec import Struct

LOOPBACK, EVERY_ADDRESS = "127.0.0.1", "0.0.0.0"

Kind = Literal["computer", "wifi", "internet", "own"]
# Nobody has chosen yet; or the owner has, on the page; or options have fixed it for this run.
SetBy = Literal["default", "owner", "options"]


class Network(Struct, frozen=True):
    """One of this computer's addresses."""

    adapter: str
    ip: str
    # A VPN's or a virtual machine's is offered, but is never taken for the Wi-Fi.
    kind: Literal["real", "vpn", "virtual"] = "real"


class Choice(Struct, frozen=True):
    kind: Kind = "computer"
    # The address to listen on.
    host: str = LOOPBACK
    # The owner's own address, with a slash at the end. Like `network`, it is kept while another kind is chosen.
    url: str = ""
    # The network that the owner picked as the Wi-Fi, if they did.
    network: Network | None = None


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


def is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Standing(Struct, frozen=True):
    choice: Choice = Choice()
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
    def address(self) -> str:
        """The address that links carry: the chosen one, or else the best that works."""
        return self.chosen_address or self.wifi or self.local

    @property
    def shared_address(self) -> str:
        """The chosen address, if it is one for other devices."""
        return "" if self.choice.kind == "computer" else self.chosen_address

    @property
    def shuts_out_proxies(self) -> bool:
        """A proxy that was left running must not undo the owner's choice."""
        return self.set_by == "owner" and self.choice.kind in ("computer", "wifi")

    def has_moved_from(self, address: str) -> bool:
        """Whether a link that carries this address must be sent again."""
        return bool(address and self.shared_address) and address not in (self.shared_address, self.wifi)
