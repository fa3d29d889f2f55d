"""The web application: it lets a link in, holds the pages that wait for news, and hands all else to a worker."""

import asyncio
import mimetypes
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment, PackageLoader
from starlette.background import BackgroundTask
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from vitae_ledger import VitaeError
from vitae_ledger.cli.web import manual
from vitae_ledger.cli.web.api import ROUTES
from vitae_ledger.cli.web.dispatcher import Dispatcher
from vitae_ledger.cli.web.transport import admission, limits
from vitae_ledger.cli.web.transport.access import HEADERS, Visitor, lasting_token, split_path, visitor_with
from vitae_ledger.cli.web.transport.replies import Reply, as_reply, failure, json_reply
from vitae_ledger.cli.web.transport.requests import Rejected, Request
from vitae_ledger.cli.web.transport.routes import Work
from vitae_ledger.cli.web.transport.site import LOOPBACK, Site
from vitae_ledger.cli.web.watcher import Head
from vitae_ledger.cli.web.workers import Answering

# A page that has heard nothing for a little longer than this knows that it has lost the server.
HOLD_SECONDS = 10
_HERE = Path(__file__).parent


class _NoLink(Exception):
    """The link is missing, wrong or ended, and nobody is told which."""


class App:
    def __init__(self, site: Site, new_worker: Callable[[], Answering]) -> None:
        # Some Windows machines call it plain text, which a browser will not run.
        mimetypes.add_type("text/javascript", ".js")
        self._static = {f"/{path.relative_to(_HERE).as_posix()}": path for path in _HERE.glob("static/**/*.*")}
        self._static |= manual.files()
        self._templates = Environment(loader=PackageLoader("vitae_ledger.cli.web"), autoescape=True)
        self._site = site
        self._dispatcher = Dispatcher(site, new_worker)
        self._open = Counter[str]()
        self._stopping = False

    def start(self) -> None:
        self._dispatcher.start()

    @property
    def is_quitting(self) -> bool:
        return self._site.app is not None and self._site.app.quitting

    async def stop(self) -> None:
        """Lets the waiting pages go, and ends the workers."""
        self._stopping = True
        await self._dispatcher.stop()

    def close(self) -> None:
        self._dispatcher.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        http, visitor = HttpRequest(scope, receive), None
        token, path = split_path(self._site, scope["path"])
        try:
            visitor = await self._admit(token, path, http)
            response = await self._within_its_share(token, path, http, visitor)
        except _NoLink:
            response = HTMLResponse(self._templates.get_template("nothing.html").render(), 404)
        except ClientDisconnect:
            return
        response.headers.update(HEADERS)
        # Otherwise the rest of a refused body is read and dropped, which a browser needs to hear the refusal.
        if response.status_code != 200 and admission.may_be_large(http) and not (visitor and visitor.storyteller):
            response.headers["Connection"] = "close"
        await response(scope, receive, send)

    def _visitor(self, token: str) -> Visitor | None:
        return visitor_with(token, self._site, self._dispatcher.links())

    def _is_the_owners_listener(self, http: HttpRequest) -> bool:
        """Under `app`, the owner's link works on no other. The caller's address would not do: a tunnel's is local."""
        app = self._site.app
        return app is None or tuple(http.scope["server"]) == (LOOPBACK, app.remembered.owner_port)

    async def _look_again(self, token: str, known: Visitor | None, *, at_once: bool) -> Visitor:
        await self._dispatcher.look(known, at_once=at_once)
        if visitor := self._visitor(token):
            return visitor
        raise _NoLink

    async def _admit(self, token: str, path: str, http: HttpRequest) -> Visitor:
        if not token:
            raise _NoLink
        known = self._visitor(token)
        if known and known.host and not self._is_the_owners_listener(http):
            # As slowly as for a wrong link.
            await self._dispatcher.look(None, at_once=False)
            raise _NoLink
        # The printed links are not kept in the ledger, and only a read needs its newest seal.
        if known and known.seat is None and (http.method == "POST" or not path.startswith("/api/")):
            return known
        # Neither wrong links nor waiting pages cost the database anything: they share the watcher's next look.
        return await self._look_again(token, known, at_once=known is not None and "after" not in http.query_params)

    async def _within_its_share(self, token: str, path: str, http: HttpRequest, visitor: Visitor) -> Response:
        self._open[token] += 1
        try:
            if self._open[token] > (limits.MOST_OPEN_SHARED if visitor.shares_a_link else limits.MOST_OPEN):
                raise Rejected(429, "This link has too many requests under way. Close some of its pages.")
            return await self._respond(token, path, http, visitor)
        except (Rejected, VitaeError) as error:
            return _response(failure(error, visitor))
        finally:
            self._open[token] -= 1

    async def _respond(self, token: str, path: str, http: HttpRequest, visitor: Visitor) -> Response:
        if path.startswith("/api/"):
            return _response(await self._api(token, path.removeprefix("/api/"), http, visitor))
        if http.method not in ("GET", "HEAD"):
            raise Rejected(405, "This address can only be read.")
        if not path:
            # Relative, since only the browser knows the whole address.
            return RedirectResponse(f"{token}/", 308)
        if path == "/":
            starting = visitor.host and (visitor.place is None or "start" in http.query_params)
            if not starting and (lasting := lasting_token(visitor, self._site)) not in (None, token):
                return RedirectResponse(f"../{lasting}/")
            template = self._templates.get_template("start.html" if starting else "page.html")
            return HTMLResponse(template.render(has_a_start_page=visitor.host and not self._site.fixed))
        if path in self._static and path.endswith(".md"):
            page, root = await asyncio.to_thread(manual.as_html, path), "../" * (path.count("/") - 1)
            return HTMLResponse(self._templates.get_template("manual.html").render(page=page, root=root))
        if path in self._static:
            return FileResponse(self._static[path])
        raise Rejected(404, "There is no such address.")

    async def _api(self, token: str, path: str, http: HttpRequest, visitor: Visitor) -> Reply:
        method = "GET" if http.method == "HEAD" else http.method
        route = admission.checked(ROUTES.get((method, path)), http, visitor, self._site)
        data = await admission.body(route, http)
        request = Request(method, path, dict(http.query_params), data, visitor, self._site)
        if route.work is None:
            reply = as_reply(route.view(request))
            return await self._dispatcher.quit(anyway=reply.quits == "anyway") if reply.quits else reply
        work = route.work if isinstance(route.work, Work) else route.work(request)
        if method == "POST":
            # A body can be slow to come, and the link may have ended meanwhile.
            if visitor.seat:
                await self._dispatcher.look(visitor, at_once=True)
            if self._visitor(token) is None:
                raise _NoLink
            return await self._dispatcher.answer(work, request)
        if path == "head" and (head := await self._next_head(token, http, visitor)):
            return json_reply({"head": head.entries, "seal": head.seal})
        reply = await self._dispatcher.answer(work, request)
        # Long work can outlast the link that asked for it.
        if work is not Work.FOLLOWING and visitor.seat:
            await self._dispatcher.look(visitor, at_once=True)
        if self._visitor(token) is None:
            if isinstance(reply.content, Path):
                reply.content.unlink()
            raise _NoLink
        return reply

    async def _next_head(self, token: str, http: HttpRequest, visitor: Visitor) -> Head | None:
        """Waits until the seal is another than `after`. None if the page cannot go on as it is: a worker says why."""
        until = time.monotonic() + (0 if http.query_params.get("hold") == "false" else HOLD_SECONDS)
        hung_up = asyncio.ensure_future(http.receive())
        try:
            while head := self._dispatcher.head(visitor.place):
                if http.query_params.get("era", head.era) != head.era:
                    return None
                waited = hung_up.done() or self._stopping or time.monotonic() >= until
                if waited or head.seal != http.query_params.get("after"):
                    break
                visitor = await self._look_again(token, visitor, at_once=False)
        finally:
            hung_up.cancel()
        return head


def _response(reply: Reply) -> Response:
    if reply.download is None:
        return Response(reply.content, reply.status, media_type="application/json")
    kind, saved_as = "application/octet-stream", {"Content-Disposition": f'attachment; filename="{reply.download}"'}
    if isinstance(reply.content, Path):
        return FileResponse(reply.content, 200, saved_as, kind, BackgroundTask(reply.content.unlink))
    return Response(reply.content, 200, saved_as, kind)
