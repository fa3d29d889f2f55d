"""Serves everything outside api/: the HTML pages, their static files, and the manual. None of it reads a ledger."""

import asyncio
from functools import cache

from jinja2 import DictLoader, Environment
from starlette.requests import Request as HttpRequest
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response

from vitae_ledger.cli.web import manual
from vitae_ledger.cli.web.static_files import static_files
from vitae_ledger.cli.web.transport.access import Visitor, lasting_token
from vitae_ledger.cli.web.transport.requests import HttpError
from vitae_ledger.cli.web.transport.responses import CompressedResponse, static_response
from vitae_ledger.cli.web.transport.site import Site


class Pages:
    """Renders the templates, and responds to the requests whose path is not under api/."""

    def __init__(self, site: Site) -> None:
        self._site, self._static, self._manual = site, static_files(), manual.files()
        self._templates = Environment(loader=DictLoader(self._static.templates), autoescape=True)
        self._templates.globals["with_imports"] = cache(self._static.with_imports)

    def not_found(self) -> Response:
        """Return the 404 page for a link that is missing, wrong or ended."""
        return HTMLResponse(self._templates.get_template("nothing.html").render(), 404)

    async def respond(self, token: str, path: str, http: HttpRequest, visitor: Visitor) -> Response:
        """Return the page, static file or manual page at `path`, which is the part of the URL after `token`.

        A link that lasts only for this run is redirected to the chronicle's stored link.
        """
        if http.method not in ("GET", "HEAD"):
            raise HttpError(405, "This address can only be read.")
        if not path:
            # The redirect is relative, since behind a proxy only the browser knows the whole URL.
            return RedirectResponse(f"{token}/", 308)
        if path == "/":
            starting = visitor.is_owner and (visitor.ref is None or "start" in http.query_params)
            if not starting and (lasting := lasting_token(visitor, self._site)) not in (None, token):
                return RedirectResponse(f"../{lasting}/")
            return self._render(
                "start.html" if starting else "page.html",
                has_a_start_page=visitor.is_owner and not self._site.single_chronicle,
                storyteller=visitor.storyteller,
                impersonating="eyes" in http.query_params,
            )
        if file := self._static.by_address.get(path):
            return static_response(http, file)
        if path in self._manual and path.endswith(".md"):
            page, root = await asyncio.to_thread(manual.as_html, path), "../" * (path.count("/") - 1)
            return self._render("manual.html", root, page=page)
        if path in self._manual:
            return FileResponse(self._manual[path])
        raise HttpError(404, "There is no such address.")

    def _render(self, template: str, root: str = "", **values: object) -> Response:
        """Render `template` as a response. `root` is the relative path from the page's URL up to the link's."""
        page = self._templates.get_template(template).render(values, static=root + self._static.folder)
        return CompressedResponse(page, media_type="text/html")
