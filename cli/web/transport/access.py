"""Authentication: the visitor whom a link's token stands for, and the headers that keep other sites out."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from vitae_ledger import Chronicle, Handle, Links
from vitae_ledger.cli.web.shelf import ChronicleRef
from vitae_ledger.cli.web.transport.site import Site

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    # The token is part of every address.
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # By this header the page tells Vitae's own responses from a proxy's.
    "Vitae": "1",
}
_PATH = re.compile(r"/(?P<token>[0-9a-f]{32})(?P<rest>/.*)?\Z")


@dataclass(frozen=True)
class Visitor:
    """Whom a link stands for: the owner, who started the server, or a `seat`, or with neither the table."""

    # None until a chronicle has been opened, and for the key with which a second start reaches the app.
    ref: ChronicleRef | None
    is_owner: bool = False
    seat: str | None = None
    storyteller: bool = False

    @property
    def shares_a_link(self) -> bool:
        """Whether this is the players' shared link, which stands for the table."""
        return not self.is_owner and self.seat is None

    def handle(self, chronicle: Chronicle) -> Handle:
        """Return the chronicle as this visitor may read it and record in it."""
        if self.is_owner:
            return chronicle
        return chronicle.as_table() if self.seat is None else chronicle.as_seat(self.seat)


def split_path(site: Site, path: str) -> tuple[str, str]:
    """Split a URL's path into the token and the rest, both empty if it has no token.

    A proxy may pass on its own sub-path, or strip it.
    """
    prefix = unquote(urlsplit(site.reach.choice.url or "/").path)
    # Searching, not matching, lets a link work under a sub-path that Vitae no longer knows of.
    found = _PATH.search(path[len(prefix) - 1 :] if path.startswith(prefix) else path)
    return (found["token"], found["rest"] or "") if found else ("", "")


def identify(token: str, site: Site, links: Mapping[ChronicleRef, Links]) -> Visitor | None:
    """Return the visitor for the app's key, a printed link or one of the personal `links`, or else None."""
    if site.app and secrets.compare_digest(token, site.app.key):
        return Visitor(None, is_owner=True, storyteller=True)
    for ref, settings in (*site.settings.items(), (site.printed_ref, site.printed)):
        if secrets.compare_digest(token, settings.storyteller_token):
            return Visitor(ref, is_owner=True, storyteller=True)
        if secrets.compare_digest(token, settings.table_token):
            return Visitor(ref)
    for ref, of_the_chronicle in links.items():
        if person := of_the_chronicle.holder(token):
            return Visitor(ref, seat=person.name, storyteller=person.storyteller)
    return None


def lasting_token(visitor: Visitor, site: Site) -> str | None:
    """Return the chronicle's stored token for the owner or the table. None for a seat, or with no chronicle.

    Links that were printed before a chronicle was chosen end with this run, so they redirect to this token.
    """
    if visitor.seat or visitor.ref is None:
        return None
    settings = site.settings[visitor.ref]
    return settings.storyteller_token if visitor.is_owner else settings.table_token


def is_forwarded(headers: Mapping[str, str]) -> bool:
    """Return whether a proxy or a tunnel says that it passed the request on."""
    return "x-forwarded-for" in headers or "forwarded" in headers


def from_another_site(site: Site, headers: Mapping[str, str]) -> bool:
    """Return whether another site's page sent the request, going by Sec-Fetch-Site or else by Origin.

    Browsers send Sec-Fetch-Site only to loopback and HTTPS. A program that is no browser sends neither header.
    """
    if relation := headers.get("sec-fetch-site"):
        return relation != "same-origin"
    origin = headers.get("origin")
    if origin is None or origin.partition("://")[2] == headers.get("host"):
        return False
    # A proxy puts its own Host in place of the browser's.
    return not site.reach.chosen_address.startswith(f"{origin}/")
