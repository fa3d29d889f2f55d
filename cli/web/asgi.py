"""The web application: it lets a link in, holds the pages that wait for news, and hands all else to a worker."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from vitae_ledger import Refusal, StorageError, VitaeError
from vitae_ledger.cli.web.api import ROUTES
from vitae_ledger.cli.web.connections import trust_the_connection
from vitae_ledger.cli.web.dispatcher import Dispatcher
from vitae_ledger.cli.web.pages import Pages
from vitae_ledger.cli.web.poller import Head
from vitae_ledger.cli.web.reach.presence import Arrivals
from vitae_ledger.cli.web.reach.state import LOOPBACK, Choice
from vitae_ledger.cli.web.reach_controller import Sharing
from vitae_ledger.cli.web.transport import limits, request_checks
from vitae_ledger.cli.web.transport.access import HEADERS, Visitor, is_forwarded, split_path, visitor_with
from vitae_ledger.cli.web.transport.requests import Rejected, Request
from vitae_ledger.cli.web.transport.responses import response_to
from vitae_ledger.cli.web.transport.results import Reply, as_reply, failure, json_reply
from vitae_ledger.cli.web.transport.routes import Work
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.cli.web.worker import Answering

# A page that has heard nothing for a little longer than this knows that it has lost the server.
HOLD_SECONDS = 10


class _NoLink(Exception):
    """The link is missing, wrong or ended, and nobody is told which."""


class _ShutOut(Exception):
    """It came through a proxy, though the owner has chosen a reach that has none."""


class App:
    def __init__(self, site: Site, new_worker: Callable[[], Answering], sharing: Sharing) -> None:
        self._site, self._pages = site, Pages(site)
        self._dispatcher = Dispatcher(site, new_worker)
        self._sharing, self._arrivals = sharing, Arrivals()
        self._open = Counter[str]()
        self._stopping = False

    def start(self) -> None:
        self._dispatcher.start()

    @property
    def is_quitting(self) -> bool:
        return self._site.app is not None and self._site.app.quitting

    async def stop_sharing(self) -> None:
        """Before the port is given up, so that the funnel never leads to another program."""
        await asyncio.to_thread(self._sharing.close)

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
            # A proxy shares its connections among its visitors, so a stranger could keep one that a player began.
            response.headers["Connection"] = "close"
        except _ShutOut:
            response = PlainTextResponse("This page is not being shared just now.", 503, {"Connection": "close"})
        except ClientDisconnect:
            return
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        # Otherwise the rest of a refused body is read and dropped, which a browser needs to hear the refusal.
        if response.status_code != 200 and request_checks.may_be_large(http) and not (visitor and visitor.storyteller):
            response.headers["Connection"] = "close"
        await response(scope, receive, send)

    def _visitor(self, token: str) -> Visitor | None:
        return visitor_with(token, self._site, self._dispatcher.links())

    def _is_the_owners_listener(self, http: HttpRequest) -> bool:
        """Under `app`, the owner's link works on no other. The caller's address would not do: a tunnel's is local."""
        app = self._site.app
        if app is None:
            return True
        return tuple(http.scope["server"]) == (LOOPBACK, app.remembered.owner_port) and not is_forwarded(http.headers)

    async def _look_again(self, token: str, known: Visitor | None, *, at_once: bool) -> Visitor:
        await self._dispatcher.look(known, at_once=at_once)
        if visitor := self._visitor(token):
            return visitor
        raise _NoLink

    async def _admit(self, token: str, path: str, http: HttpRequest) -> Visitor:
        if self._site.reach.shuts_out_proxies and is_forwarded(http.headers):
            raise _ShutOut
        if not token:
            raise _NoLink
        known = self._visitor(token)
        if known and known.host and not self._is_the_owners_listener(http):
            # As slowly as for a wrong link.
            await self._dispatcher.look(None, at_once=False)
            raise _NoLink
        if known:
            trust_the_connection(http.scope)
        # The printed links are not kept in the ledger, and only a read needs its newest seal.
        if known and known.seat is None and (http.method == "POST" or not path.startswith("/api/")):
            return known
        # Neither wrong links nor waiting pages cost the database anything: they share the watcher's next look.
        return await self._look_again(token, known, at_once=known is not None and "after" not in http.query_params)

    async def _within_its_share(self, token: str, path: str, http: HttpRequest, visitor: Visitor) -> Response:
        trust_the_connection(http.scope)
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
        # Only a page asks under api/. A chat program that previews a link does not.
        self._arrivals.note(token, http, self._site.reach)
        route = request_checks.checked(ROUTES.get((method, path)), http, visitor, self._site)
        data = await request_checks.body(route, http)
        request = Request(method, path, dict(http.query_params), data, visitor, self._site)
        if route.work is None:
            request.arrivals = self._arrivals
            reply = as_reply(route.view(request))
            if reply.reach:
                return await self._change_the_reach(reply.reach, http)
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

    async def _change_the_reach(self, choice: Choice, http: HttpRequest) -> Reply:
        """It takes effect even if it cannot be remembered, so that a full disk never keeps the page shared."""
        by_the_network = http.scope["server"][0] != LOOPBACK
        if (is_forwarded(http.headers) and not choice.has_a_proxy) or (by_the_network and choice.host == LOOPBACK):
            raise Refusal("That would shut this very page out. Choose it on the computer that runs Vitae.")
        await self._sharing.choose(choice)
        try:
            if self._site.app:
                self._site.app.remember(reach=choice)
        except StorageError as error:
            return json_reply({"warning": f"This holds until Vitae quits, but it starts as before. {error.cause}"})
        return json_reply({})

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
