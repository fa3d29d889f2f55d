"""The reach as data: what the owner chose, how that stands now, and how options are parsed into a choice."""

from contextlib import suppress
from typing import Literal
from urllib.parse import quote, urlsplit

from msgspec import Struct

from vitae_ledger import BadInput

LOOPBACK, EVERY_ADDRESS = "127.0.0.1", "0.0.0.0"

ReachKind = Literal["computer", "wifi", "internet", "own"]
# Who set the reach: nobody yet, the owner on the page, or command-line options, which fix it for this run.
SetBy = Literal["default", "owner", "options"]
_SCHEME_PORTS = {"http": 80, "https": 443}
_LONGEST_ADDRESS = 500


class Network(Struct, frozen=True):
    """One of this computer's addresses."""

    adapter: str
    ip: str
    # A VPN's or a virtual machine's address is offered to the owner, but never assumed to be the Wi-Fi's.
    kind: Literal["real", "vpn", "virtual"] = "real"


class ReachChoice(Struct, frozen=True):
    """Who the owner wants to reach the page: this computer, the Wi-Fi, the internet, or a proxy of their own."""

    kind: ReachKind = "computer"
    # The address to listen on.
    host: str = LOOPBACK
    # The URL of the owner's proxy, ending in a slash. Like `network`, it is remembered while another kind is chosen.
    url: str = ""
    # The network that the owner picked as the Wi-Fi, if they did.
    network: Network | None = None

    @property
    def has_a_proxy(self) -> bool:
        return self.kind in ("internet", "own")


class FunnelState(Struct, frozen=True):
    """Whether Tailscale Funnel shares the page, and if not, why not."""

    state: Literal["starting", "not installed", "needs you", "shares"]
    # What Tailscale said, or why it is not sharing, and the web page to which it sends the owner.
    words: str = ""
    link: str = ""
    # The public URL, set only while it shares.
    address: str = ""
    # Whether Tailscale's command has ended, as opposed to waiting for the owner.
    gave_up: bool = False


def address_of(host: str, port: int) -> str:
    """Return the http URL for a host and port."""
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class Reach(Struct, frozen=True):
    """The reach as it stands: the owner's choice, and the URLs at which the page can be opened now."""

    choice: ReachChoice = ReachChoice()
    set_by: SetBy = "default"
    # The URL of the players' listener for this computer.
    local: str = ""
    # Its URL for phones on the Wi-Fi. Empty if they cannot reach it.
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
        """Whether to refuse forwarded requests, so that a proxy left running cannot undo the owner's choice."""
        return self.set_by == "owner" and not self.choice.has_a_proxy

    def has_moved_from(self, *addresses: str) -> bool:
        """Return whether any of these addresses has stopped working, so that a link with it must be sent again."""
        # A funnel that is down will come back at its own address.
        is_away = self.funnel is not None and not self.funnel.address
        judged = {address for address in addresses if not (is_away and address.startswith("https:"))}
        return bool(self.address_for_phones and judged - {self.chosen_address, self.wifi})


def normalize_url(url: str, asked_as: str = "--public-url") -> str:
    """Return the URL as browsers write it, with a final slash, so that it can be compared with their Origin header.

    `asked_as` is what the error calls a URL that is not valid.
    """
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
    """Return the choice that --host, --public-url and --share make, or None if none of them is given.

    A loopback --host is "wifi" here. `ReachController` makes that "computer" once the address is bound.
    """
    if share and public_url is not None:
        raise BadInput("--share gets its address from Tailscale, so it takes no --public-url.")
    if share:
        return ReachChoice("internet", EVERY_ADDRESS if host is None else host)
    if public_url is not None:
        return ReachChoice("own", LOOPBACK if host is None else host, normalize_url(public_url))
    return None if host is None else ReachChoice("wifi", host)
