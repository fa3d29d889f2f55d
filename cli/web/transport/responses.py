"""A route's reply as an HTTP response."""

from pathlib import Path

from starlette.background import BackgroundTask
from starlette.requests import Request as HttpRequest
from starlette.responses import FileResponse, Response

from vitae_ledger.cli.web.transport.replies import Reply


def response_to(http: HttpRequest, reply: Reply) -> Response:
    if reply.download is None:
        return Response(reply.content, reply.status, media_type="application/json")
    kind, saved_as = "application/octet-stream", {"Content-Disposition": f'attachment; filename="{reply.download}"'}
    if isinstance(reply.content, Path):
        return FileResponse(reply.content, 200, saved_as, kind, BackgroundTask(reply.content.unlink))
    return Response(reply.content, 200, saved_as, kind)
