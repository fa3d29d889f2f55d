"""Making HTTP responses of routes' results, pages and static files, compressed if the browser accepts that."""

import asyncio
import gzip
import re
from functools import partial
from pathlib import Path

from starlette.background import BackgroundTask
from starlette.datastructures import Headers
from starlette.requests import Request as HttpRequest
from starlette.responses import FileResponse, Response
from starlette.types import Receive, Scope, Send

from vitae_ledger.cli.web.static_files import StaticFile, static_files
from vitae_ledger.cli.web.transport.results import RouteResult

# A smaller body fits in one packet, so it is not compressed.
_FEWEST_BYTES = 800
# A larger body is compressed in a thread, so that no other request waits for it.
_MOST_BYTES_AT_ONCE = 32 * 1024
_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))", re.IGNORECASE)
_OF_A_STATIC_FILE = {
    # A static file's address holds a link's token, so no shared cache may store it.
    "Cache-Control": "private, max-age=31536000, immutable",
    # This policy allows less than a page's does, and is a fifth as long.
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Vary": "Accept-Encoding",
}


def _takes_gzip(headers: Headers) -> bool:
    return _GZIP.search(headers.get("accept-encoding", "")) is not None


class CompressedResponse(Response):
    """A response that is compressed as it is sent. Starlette's middleware would compress downloads too."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if len(self.body) >= _FEWEST_BYTES and _takes_gzip(Headers(scope=scope)):
            compress = partial(gzip.compress, self.body, compresslevel=5, mtime=0)
            self.body = await asyncio.to_thread(compress) if len(self.body) > _MOST_BYTES_AT_ONCE else compress()
            self.headers.update({"Content-Encoding": "gzip", "Content-Length": str(len(self.body))})
        await super().__call__(scope, receive, send)


def static_response(http: HttpRequest, file: StaticFile) -> Response:
    """Return the response for a static file, which the browser may cache for good."""
    if _takes_gzip(http.headers) and len(file.gzipped) < len(file.content):
        return Response(file.gzipped, 200, _OF_A_STATIC_FILE | {"Content-Encoding": "gzip"}, file.media_type)
    return Response(file.content, 200, _OF_A_STATIC_FILE, file.media_type)


def response_to(http: HttpRequest, result: RouteResult) -> Response:
    """Return the response for a route's result: JSON, or a download."""
    if result.download is None:
        # By this header an open page learns that its scripts are no longer the server's.
        return CompressedResponse(
            result.content, result.status, {"Vitae-Files": static_files().digest}, "application/json"
        )
    kind, saved_as = "application/octet-stream", {"Content-Disposition": f'attachment; filename="{result.download}"'}
    if isinstance(result.content, Path):
        return FileResponse(result.content, 200, saved_as, kind, BackgroundTask(result.content.unlink))
    return Response(result.content, 200, saved_as, kind)
