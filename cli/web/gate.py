"""Who gets in: the token that opens each path, and the headers that keep other sites out."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Request, Response

IS_PLAYER = "vitae.is_player"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    # The token is part of every address.
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_new_token = partial(secrets.token_hex, 16)


@dataclass(frozen=True)
class Tokens:
    storyteller: str = field(default_factory=_new_token)
    player: str = field(default_factory=_new_token)


def behind_tokens(app: WSGIApplication, tokens: Tokens) -> WSGIApplication:
    """Mounts `app` under each token, so that no route can forget to ask for one."""

    def gate(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        token, slash, rest = environ["PATH_INFO"].removeprefix("/").partition("/")
        is_player = _same(token, tokens.player)
        if not is_player and not _same(token, tokens.storyteller):
            nothing = Response("Nothing is here. Ask the Storyteller for tonight's link.\n", 404, HEADERS, "text/plain")
            return nothing(environ, start_response)
        return app(
            environ | {"SCRIPT_NAME": f"/{token}", "PATH_INFO": slash + rest, IS_PLAYER: is_player}, start_response
        )

    return gate


def _same(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(), token.encode())


def from_another_site(request: Request) -> bool:
    """Browsers send Sec-Fetch-Site only to loopback and HTTPS. A program that is no browser sends neither header."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site != "same-origin"
    return request.origin is not None and request.origin.partition("://")[2] != request.host
