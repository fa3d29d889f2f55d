"""All that is served outside api/: the pages, their scripts and styles, and the manual. None of it is from a ledger."""

import asyncio
from functools import cache

from jinja2 import DictLoader, Environment
from starlette.requests import Request as HttpRequest
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response

from vitae_ledger.cli.web import manual
from vitae_ledger.cli.web.static_files import static_files
from vitae_ledger.cli.web.transport.access import Visitor, lasting_token
from vitae_ledger.cli.web.transport.requests import Rejected
from vitae_ledger.cli.web.transport.responses import Compressed, static_response
from vitae_ledger.cli.web.transport.site import Site


class Pages:
    def __init__(self, site: Site) -> None:
        self._site, self._static, self._manual = site, static_files(), manual.files()
        self._templates = Environment(loader=DictLoader(self._static.templates), autoescape=True)
        self._templates.globals["with_imports"] = cache(self._static.with_imports)

    def nothing(self) -> Response:
        """The answer to a link that is missing, wrong or ended."""
        return HTMLResponse(self._templates.get_template("nothing.html").render(), 404)

    async def respond(self, token: str, path: str, http: HttpRequest, visitor: Visitor) -> Response:
        if http.method not in ("GET", "HEAD"):
            raise Rejected(405, "This address can only be read.")
        if not path:
            # Relative, since only the browser knows the whole address.
            return RedirectResponse(f"{token}/", 308)
        if path == "/":
            starting = visitor.host and (visitor.place is None or "start" in http.query_params)
            if not starting and (lasting := lasting_token(visitor, self._site)) not in (None, token):
                return RedirectResponse(f"../{lasting}/")
            return self._page(
                "start.html" if starting else "page.html",
                has_a_start_page=visitor.host and not self._site.fixed,
                storyteller=visitor.storyteller,
                own_eyes="eyes" not in http.query_params,
            )
        if file := self._static.by_address.get(path):
            return static_response(http, file)
        if path in self._manual and path.endswith(".md"):
            page, root = await asyncio.to_thread(manual.as_html, path), "../" * (path.count("/") - 1)
            return self._page("manual.html", root, page=page)
        if path in self._manual:
            return FileResponse(self._manual[path])
        raise Rejected(404, "There is no such address.")

    def _page(self, template: str, root: str = "", **values: object) -> Response:
        """`root` leads from the page's address back to the link's."""
        page = self._templates.get_template(template).render(values, static=root + self._static.folder)
        return Compressed(page, media_type="text/html")
