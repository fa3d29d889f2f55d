"""The web application: it lets a link in, holds the pages that wait for news, and hands all else to a worker."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from vitae_ledger import VitaeError
from vitae_ledger.cli.web.api import ROUTES
from vitae_ledger.cli.web.dispatcher import Dispatcher
from vitae_ledger.cli.web.pages import Pages
from vitae_ledger.cli.web.transport import admission, limits
from vitae_ledger.cli.web.transport.access import HEADERS, Visitor, split_path, visitor_with
from vitae_ledger.cli.web.transport.replies import Reply, as_reply, failure, json_reply
from vitae_ledger.cli.web.transport.requests import Rejected, Request
from vitae_ledger.cli.web.transport.responses import response_to
from vitae_ledger.cli.web.transport.routes import Work
from vitae_ledger.cli.web.transport.site import LOOPBACK, Site
from vitae_ledger.cli.web.watcher import Head
from vitae_ledger.cli.web.workers import Answering

# A page that has heard nothing for a little longer than this knows that it has lost the server.
HOLD_SECONDS = 10


class _NoLink(Exception):
    """The link is missing, wrong or ended, and nobody is told which."""


class App:
    def __init__(self, site: Site, new_worker: Callable[[], Answering]) -> None:
        self._site, self._pages = site, Pages(site)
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
            response = self._pages.nothing()
        except ClientDisconnect:
            return
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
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
            return response_to(http, failure(error, visitor))
        finally:
            self._open[token] -= 1

    async def _respond(self, token: str, path: str, http: HttpRequest, visitor: Visitor) -> Response:
        if path.startswith("/api/"):
            return response_to(http, await self._api(token, path.removeprefix("/api/"), http, visitor))
        return await self._pages.respond(token, path, http, visitor)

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
