"""Listening on a port, and working out the addresses that the links carry."""

import ipaddress
import socket
from contextlib import suppress
from urllib.parse import quote, urlsplit

import ifaddr

from vitae_ledger import BadInput, Refusal
from vitae_ledger.cli.web.transport.site import Site

_SCHEME_PORTS = {"http": 80, "https": 443}


def as_browsers_write_it(url: str) -> str:
    """So that it can be compared with the Origin that they send."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in _SCHEME_PORTS and parts.hostname and not (parts.username or parts.query or parts.fragment):
            name = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname.encode("idna").decode()
            port = "" if parts.port in (None, _SCHEME_PORTS[parts.scheme]) else f":{parts.port}"
            return f"{parts.scheme}://{name}{port}{quote(parts.path.rstrip('/'), safe='/%')}/"
    raise BadInput(f"--public-url is an address such as https://example.org/vitae/, and '{url[:100]}' is not.")


def bound(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        raise BadInput(f"--host must be a name or an address of this machine, and '{host[:100]}' is not.") from None
    # Where a name has both kinds of address, IPv4 is the one that every browser tries.
    family, _, _, _, address = min(found, key=lambda option: option[0] != socket.AF_INET)
    try:
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        raise Refusal(
            f"Cannot listen on {host[:100]}, port {port}: {str(error.strerror).partition(' (')[0]}. "
            "--port 0 picks a free port, and --host takes an address of this machine."
        ) from None
    # Without it, an answer's body waits up to 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _own_addresses(version: int) -> list[str]:
    """On this machine's networks, the likeliest to be the Wi-Fi first. Containers and VPNs seldom take 192.168."""
    adapters = ifaddr.get_adapters()
    found = (ipaddress.ip_address(ip.ip if isinstance(ip.ip, str) else ip.ip[0]) for one in adapters for ip in one.ips)
    usable = [str(ip) for ip in found if ip.version == version and not (ip.is_loopback or ip.is_link_local)]
    return sorted(usable, key=lambda ip: (not ip.startswith("192.168."), not ip.startswith("10.")))


def settle_addresses(site: Site, listener: socket.socket) -> str:
    """Tell the site where players find it. Returns what the Storyteller should know of that."""
    host, port = listener.getsockname()[:2]
    listening = ipaddress.ip_address(host)
    loopback = "::1" if listening.version == 6 else "127.0.0.1"
    host, *others = (_own_addresses(listening.version) or [loopback]) if listening.is_unspecified else [host]
    site.local = f"http://[{host}]:{port}/" if listening.version == 6 else f"http://{host}:{port}/"
    site.address = site.public_url or (None if ipaddress.ip_address(host).is_loopback else site.local)
    if site.public_url:
        return f"Your proxy must pass them on to {site.local.rstrip('/')}."
    if site.address:
        reach = "This is plain HTTP: use it only on a network that you trust."
        return reach + (f" If phones cannot reach {host}, give --host one of {', '.join(others)}." if others else "")
    if listening.is_unspecified:
        return "This machine is on no network, so they open only here."
    return "They open on this machine only. For players' phones, add --host 0.0.0.0."
