"""Checking a request under api/ before its body is read, and then reading that body within the limits."""

import asyncio

from starlette.requests import Request as HttpRequest

from vitae_ledger.cli.web.transport import limits
from vitae_ledger.cli.web.transport.access import Visitor, from_another_site
from vitae_ledger.cli.web.transport.requests import ONLY_A_STORYTELLER, HttpError
from vitae_ledger.cli.web.transport.routes import Access, Route
from vitae_ledger.cli.web.transport.site import Site


def check_request(route: Route | None, http: HttpRequest, visitor: Visitor, site: Site) -> Route:
    """Return the route if it exists and the visitor may use it with these headers. Otherwise raise `HttpError`."""
    if route is None or route.access == "nobody":
        raise HttpError(404, "There is no such address.")
    if refusal := _refusal_for(route.access, visitor, site):
        raise HttpError(403, refusal)
    if http.method == "POST":
        if from_another_site(site, http.headers):
            raise HttpError(403, "Another site's page cannot record here. Behind a proxy, Vitae needs its address.")
        if "eyes" in http.query_params:
            raise HttpError(403, "Nothing can be recorded while you look through another's eyes.")
        # No form can send these types, and a script elsewhere would need a CORS permission that is never given.
        kind = "application/octet-stream" if route.upload else "application/json"
        if http.headers.get("content-type", "").partition(";")[0].strip().lower() != kind:
            raise HttpError(415, f"Send {kind}.")
    _check_size(_announced_size(http), route)
    return route


def _refusal_for(access: Access, visitor: Visitor, site: Site) -> str | None:
    """Return why the visitor may not use a route with this access, or None if they may."""
    match access:
        case "seats" if visitor.shares_a_link:
            return "The players' link can only read, and raise a dispute."
        case "storytellers" if not visitor.storyteller:
            return ONLY_A_STORYTELLER
        case "owner" | "start page" | "app owner" if not visitor.is_owner:
            return "Only the Storyteller who started the page can do that."
        case "app owner" if not site.app:
            return "Only `vitae app` can do that, and this page was started with `vitae serve`."
        case "start page" if site.single_chronicle:
            return "The page was started for one chronicle. Start it without naming one to reach the others."
    return None


def _announced_size(http: HttpRequest) -> int:
    return int(http.headers.get("content-length", 0))


def may_be_large(http: HttpRequest) -> bool:
    """Return whether the body may exceed the limit for JSON, going by the headers."""
    return _announced_size(http) > limits.MOST_JSON_BYTES or "transfer-encoding" in http.headers


def _check_size(size: int, route: Route) -> None:
    if size > (limit := route.most_bytes):
        most = f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} KB"
        raise HttpError(413, f"That is too long: the limit is {most}.")


async def read_body(route: Route, http: HttpRequest) -> bytes:
    """Return the request's body, or raise `HttpError` if it grows past the route's limit or stalls."""
    received = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_PATIENCE_SECONDS) as patience:
            async for chunk in http.stream():
                received += chunk
                _check_size(len(received), route)
                patience.reschedule(asyncio.get_running_loop().time() + limits.BODY_PATIENCE_SECONDS)
    except TimeoutError:
        raise HttpError(408, "The request stopped half way, so nothing was recorded.") from None
    return bytes(received)
