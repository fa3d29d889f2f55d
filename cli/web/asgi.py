"""The ASGI application. It authenticates each link, holds the pages' long polls, and passes other work to a worker."""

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
from vitae_ledger.cli.web.poller import ChronicleHead
from vitae_ledger.cli.web.reach.presence import Presence
from vitae_ledger.cli.web.reach.state import LOOPBACK, ReachChoice
from vitae_ledger.cli.web.reach_controller import ReachController
from vitae_ledger.cli.web.transport import limits, request_checks
from vitae_ledger.cli.web.transport.access import HEADERS, Visitor, identify, is_forwarded, split_path
from vitae_ledger.cli.web.transport.requests import HttpError, Request
from vitae_ledger.cli.web.transport.responses import response_to
from vitae_ledger.cli.web.transport.results import RouteResult, as_result, error_result, json_result
from vitae_ledger.cli.web.transport.routes import Route, WorkerKind
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.cli.web.worker import WorkerClient

# A page that has heard nothing for a little longer than this knows that it has lost the server.
HOLD_SECONDS = 10


class _NoLink(Exception):
    """The request's link is missing, wrong or ended. The response does not say which."""


class _ShutOut(Exception):
    """The request came through a proxy, though the owner has chosen a reach that has no proxy."""


class WebApp:
    """Turns each HTTP request into a response. One instance serves all the listeners, in the server's event loop."""

    def __init__(self, site: Site, new_worker: Callable[[], WorkerClient], controller: ReachController) -> None:
        self._site, self._pages = site, Pages(site)
        self._dispatcher = Dispatcher(site, new_worker)
        self._controller, self._presence = controller, Presence()
        self._open_requests = Counter[str]()
        self._stopping = False

    def start(self) -> None:
        self._dispatcher.start()

    @property
    def is_quitting(self) -> bool:
        return self._site.is_quitting

    async def stop_sharing(self) -> None:
        """Stop the funnel. Call this before the port is released, so that the funnel never leads to another program."""
        await asyncio.to_thread(self._controller.close)

    async def stop(self) -> None:
        """Release the pages that wait for a new entry, and end the workers."""
        self._stopping = True
        await self._dispatcher.stop()

    def close(self) -> None:
        self._dispatcher.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        http, visitor = HttpRequest(scope, receive), None
        token, path = split_path(self._site, scope["path"])
        try:
            visitor = await self._authenticate(token, path, http)
            response = await self._respond_within_limits(token, path, http, visitor)
        except _NoLink:
            response = self._pages.not_found()
            # A proxy shares its connections among its visitors, so a stranger could keep one that a player began.
            response.headers["Connection"] = "close"
        except _ShutOut:
            response = PlainTextResponse("This page is not being shared just now.", 503, {"Connection": "close"})
        except ClientDisconnect:
            return
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        # Hang up on a large body that was refused. For a Storyteller the rest is read and dropped instead, since a
        # browser hears the refusal only then.
        if response.status_code != 200 and request_checks.may_be_large(http) and not (visitor and visitor.storyteller):
            response.headers["Connection"] = "close"
        await response(scope, receive, send)

    def _identify(self, token: str) -> Visitor | None:
        """Return the visitor whom the token stands for, going by the pollers' last results, or None."""
        return identify(token, self._site, self._dispatcher.links())

    def _is_the_owners_listener(self, http: HttpRequest) -> bool:
        """Return whether the owner's link may be used on this connection.

        Under `vitae app` it works only on the owner's own port, and through no proxy. The caller's address would prove
        nothing, since a tunnel's is local.
        """
        app = self._site.app
        if app is None:
            return True
        return tuple(http.scope["server"]) == (LOOPBACK, app.saved.owner_port) and not is_forwarded(http.headers)

    async def _poll_and_identify(self, token: str, known: Visitor | None, *, at_once: bool) -> Visitor:
        """Wait for the next poll of the ledger, and return the token's visitor. Raises `_NoLink` if there is none."""
        await self._dispatcher.poll(known, at_once=at_once)
        if visitor := self._identify(token):
            return visitor
        raise _NoLink

    async def _authenticate(self, token: str, path: str, http: HttpRequest) -> Visitor:
        """Return the visitor whom the token stands for, or raise `_NoLink` or `_ShutOut`."""
        if self._site.reach.shuts_out_proxies and is_forwarded(http.headers):
            raise _ShutOut
        if not token:
            raise _NoLink
        known = self._identify(token)
        if known and known.is_owner and not self._is_the_owners_listener(http):
            # Take as long as for a wrong link, so that timing does not confirm the token.
            await self._dispatcher.poll(None, at_once=False)
            raise _NoLink
        if known:
            trust_the_connection(http.scope)
        # A printed link is not stored in the ledger, so it needs a poll only when it reads under api/, for the seal.
        if known and known.seat is None and (http.method == "POST" or not path.startswith("/api/")):
            return known
        # Wrong links and waiting pages cost the database nothing extra: they share the next regular poll.
        is_waiting = "after" in http.query_params
        return await self._poll_and_identify(token, known, at_once=known is not None and not is_waiting)

    async def _respond_within_limits(self, token: str, path: str, http: HttpRequest, visitor: Visitor) -> Response:
        """Respond, unless the link has too many requests under way. A refusal becomes an error response."""
        trust_the_connection(http.scope)
        self._open_requests[token] += 1
        try:
            if self._open_requests[token] > (limits.MOST_OPEN_SHARED if visitor.shares_a_link else limits.MOST_OPEN):
                raise HttpError(429, "This link has too many requests under way. Close some of its pages.")
            return await self._respond(token, path, http, visitor)
        except (HttpError, VitaeError) as error:
            return response_to(http, error_result(error, visitor))
        finally:
            self._open_requests[token] -= 1

    async def _respond(self, token: str, path: str, http: HttpRequest, visitor: Visitor) -> Response:
        if path.startswith("/api/"):
            return response_to(http, await self._api(token, path.removeprefix("/api/"), http, visitor))
        return await self._pages.respond(token, path, http, visitor)

    async def _api(self, token: str, path: str, http: HttpRequest, visitor: Visitor) -> RouteResult:
        """Check a request under api/, read its body, and run its route, in this process or in a worker."""
        method = "GET" if http.method == "HEAD" else http.method
        # Only a page asks under api/. A chat program that previews a link does not.
        self._presence.note(token, http, self._site.reach)
        route = request_checks.check_request(ROUTES.get((method, path)), http, visitor, self._site)
        data = await request_checks.read_body(route, http)
        request = Request(method, path, dict(http.query_params), data, visitor, self._site)
        if route.worker is None:
            return await self._run_in_the_server(route, request, http)
        worker = route.worker if isinstance(route.worker, WorkerKind) else route.worker(request)
        if method == "POST":
            # A body can be slow to come, and the link may have ended meanwhile.
            if not await self._link_still_holds(token, visitor, poll=True):
                raise _NoLink
            return await self._dispatcher.answer(worker, request)
        if path == "head" and (head := await self._wait_for_new_head(token, http, visitor)):
            return json_result({"head": head.entries, "seal": head.seal})
        result = await self._dispatcher.answer(worker, request)
        # Long work can outlast the link that asked for it.
        if not await self._link_still_holds(token, visitor, poll=worker is not WorkerKind.LIVE):
            if isinstance(result.content, Path):
                result.content.unlink()
            raise _NoLink
        return result

    async def _link_still_holds(self, token: str, visitor: Visitor, *, poll: bool) -> bool:
        """Return whether the token is still valid. With `poll`, a seat's link is first read afresh from the ledger."""
        if poll and visitor.seat:
            await self._dispatcher.poll(visitor, at_once=True)
        return self._identify(token) is not None

    async def _run_in_the_server(self, route: Route, request: Request, http: HttpRequest) -> RouteResult:
        """Run a route that needs no worker, then change the reach or quit if its result asks for that."""
        request.presence = self._presence
        result = as_result(route.handler(request))
        if result.reach:
            return await self._change_the_reach(result.reach, http)
        if result.quits:
            return await self._dispatcher.quit(anyway=result.quits == "anyway")
        return result

    async def _change_the_reach(self, choice: ReachChoice, http: HttpRequest) -> RouteResult:
        """Apply the owner's choice of reach, and save it for the app's next start.

        It takes effect even if it cannot be saved, so that a full disk never keeps the page shared.
        """
        by_the_network = http.scope["server"][0] != LOOPBACK
        if (is_forwarded(http.headers) and not choice.has_a_proxy) or (by_the_network and choice.host == LOOPBACK):
            raise Refusal("That would shut this very page out. Choose it on the computer that runs Vitae.")
        await self._controller.choose(choice)
        try:
            if self._site.app:
                self._site.app.save(reach=choice)
        except StorageError as error:
            return json_result({"warning": f"This holds until Vitae quits, but it starts as before. {error.cause}"})
        return json_result({})

    async def _wait_for_new_head(self, token: str, http: HttpRequest, visitor: Visitor) -> ChronicleHead | None:
        """Return the chronicle's head once its seal differs from the query's `after`, or after `HOLD_SECONDS`.

        Returns None if the chronicle cannot be read or has been restored, so that a worker will say why.
        """
        until = time.monotonic() + (0 if http.query_params.get("hold") == "false" else HOLD_SECONDS)
        hung_up = asyncio.ensure_future(http.receive())
        try:
            while head := self._dispatcher.head(visitor.ref):
                if http.query_params.get("era", head.era) != head.era:
                    return None
                waited = hung_up.done() or self._stopping or time.monotonic() >= until
                if waited or head.seal != http.query_params.get("after"):
                    break
                visitor = await self._poll_and_identify(token, visitor, at_once=False)
        finally:
            hung_up.cancel()
        return head
