"""Reading the reach that a user asks for: the options that fix it, and an address of their own."""

from contextlib import suppress
from urllib.parse import quote, urlsplit

from vitae_ledger import BadInput
from vitae_ledger.cli.web.reach.standing import EVERY_ADDRESS, LOOPBACK, Choice

_SCHEME_PORTS = {"http": 80, "https": 443}
_LONGEST_ADDRESS = 500


def as_browsers_write_it(url: str, asked_as: str = "--public-url") -> str:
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


def fixed_choice(host: str | None, public_url: str | None, share: bool) -> Choice | None:
    """None if none of the options is given. A host that is loopback counts as This computer once it is bound."""
    if share and public_url is not None:
        raise BadInput("--share gets its address from Tailscale, so it takes no --public-url.")
    if share:
        return Choice("internet", EVERY_ADDRESS if host is None else host)
    if public_url is not None:
        return Choice("own", LOOPBACK if host is None else host, as_browsers_write_it(public_url))
    return None if host is None else Choice("wifi", host)
