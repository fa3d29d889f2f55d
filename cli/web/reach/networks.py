"""This computer's networks, and which of them is the Wi-Fi that the players' phones are on."""

import ipaddress
import re
import socket
from contextlib import suppress
from typing import Literal

import psutil

from vitae_ledger.cli.web.reach.state import Network

_VPN_NAMES = re.compile(
    r"^(u?tun|tap|wg|ppp|ipsec|zt|feth|gpd|cscotun|ham\d)|vpn|tailscale|wireguard|zerotier|nordlynx|mullvad|warp",
    re.IGNORECASE,
)
_VIRTUAL_NAMES = re.compile(
    r"^(virbr|vboxnet|vmnet|vnic|docker|br-|lx[cd]|incus|podman|cni|waydroid|bridge1\d\d|vethernet)|virtualbox|vmware",
    re.IGNORECASE,
)
# Prefixes of hardware addresses. Windows calls a VPN's adapter "Ethernet 2", but this gives its maker away.
_VPN_MAKERS = ("00:ff:", "00:05:9a:", "00:09:0f:", "02:50:41:")
_VIRTUAL_MAKERS = ("0a:00:27:", "00:50:56:c0:")
_WIRELESS_NAMES = re.compile(r"^(wl|wi-?fi|en0$)", re.IGNORECASE)
# These addresses are reserved for documentation, so only the default route leads to them.
_ANYWHERE = {socket.AF_INET: "198.51.100.1", socket.AF_INET6: "2001:db8::1"}


def networks(family: socket.AddressFamily, picked: Network | None) -> tuple[Network, ...]:
    """Return the networks that are up, the likeliest to be the Wi-Fi first.

    `picked` is the network that the owner chose as the Wi-Fi. Its adapter is never taken for a VPN or a virtual one.
    """
    states, by_default, found = psutil.net_if_stats(), _default_routes_address(family), []
    for adapter, addresses in psutil.net_if_addrs().items():
        if adapter in states and states[adapter].isup:
            hardware = next((one.address for one in addresses if one.family == psutil.AF_LINK), "")
            kind = _kind(adapter, states[adapter].flags, hardware.lower().replace("-", ":"))
            for ip in (one.address for one in addresses if one.family == family and _is_reachable(one.address)):
                # A virtual switch can be the computer's own way out. The router may have changed a picked address.
                is_real = (kind == "virtual" and ip == by_default) or (picked and adapter == picked.adapter)
                found.append(Network(adapter, ip, "real" if is_real else kind))

    def unlikeliness(one: Network) -> tuple[bool, ...]:
        is_picked = (one.ip == picked.ip, one.adapter == picked.adapter) if picked else ()
        signs = (one.kind == "real", *is_picked, one.ip == by_default, _WIRELESS_NAMES.match(one.adapter))
        return tuple(not sign for sign in signs)

    return tuple(sorted(found, key=unlikeliness))


def _is_reachable(address: str) -> bool:
    """Return whether an IP address could serve other devices, being neither loopback nor link-local."""
    ip = ipaddress.ip_address(address)
    return not (ip.is_loopback or ip.is_link_local)


def _kind(adapter: str, flags: str, hardware: str) -> Literal["real", "vpn", "virtual"]:
    """Guess from an adapter's name, flags and hardware address whether it is real, a VPN's or a virtual machine's."""
    # Every Wi-Fi and Ethernet adapter has a hardware address.
    if "pointopoint" in flags or not hardware or _VPN_NAMES.search(adapter) or hardware.startswith(_VPN_MAKERS):
        return "vpn"
    return "virtual" if _VIRTUAL_NAMES.search(adapter) or hardware.startswith(_VIRTUAL_MAKERS) else "real"


def _default_routes_address(family: socket.AddressFamily) -> str | None:
    """Return this computer's address on its default route.

    Connecting a datagram socket sends nothing. It only has the system choose the route.
    """
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.connect((_ANYWHERE[family], 9))
        return str(probe.getsockname()[0])
    return None
