"""The server of the live page, for `vitae serve` and `vitae app`.

Each address starts with a link's token. A request under api/, such as a player's `log`, `spend` or `undo`, goes:

1. `listener` accepts the connection, and uvicorn (`server`) parses the request.
2. `asgi` turns the token into a `Visitor`, finds the `Route`, checks access and size, and builds a `Request`.
3. `dispatcher` queues the request for the route's kind of `worker`, a process that has the ledgers open.
4. The worker runs the route's handler, in `api/`. That calls the library through the visitor's `Handle`, which checks
   permissions and redacts, and has `markup/` shape the answer. A `log` is `GET journal`, and a `spend` or an `undo`
   is `POST record`.
5. The `RouteResult` returns to `asgi`, where `transport/responses` makes it an HTTP response.

Open pages learn of a new entry from `GET head`, which `asgi` holds back until the ledger's `poller` sees one.
`pages` serves everything outside api/.
"""
