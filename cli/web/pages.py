"""All that is served outside api/: the pages, their scripts and styles, and the manual. None of it is from a ledger."""

import asyncio
import mimetypes
from pathlib import Path

from jinja2 import Environment, PackageLoader
from starlette.requests import Request as HttpRequest
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response

from vitae_ledger.cli.web import manual
from vitae_ledger.cli.web.transport.access import Visitor, lasting_token
from vitae_ledger.cli.web.transport.requests import Rejected
from vitae_ledger.cli.web.transport.site import Site

_HERE = Path(__file__).parent


class Pages:
    def __init__(self, site: Site) -> None:
        # Some Windows machines call it plain text, which a browser will not run.
        mimetypes.add_type("text/javascript", ".js")
        self._static = {f"/{path.relative_to(_HERE).as_posix()}": path for path in _HERE.glob("static/**/*.*")}
        self._static |= manual.files()
        self._templates = Environment(loader=PackageLoader("vitae_ledger.cli.web"), autoescape=True)
        self._site = site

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
            template = self._templates.get_template("start.html" if starting else "page.html")
            return HTMLResponse(template.render(has_a_start_page=visitor.host and not self._site.fixed))
        if path in self._static and path.endswith(".md"):
            page, root = await asyncio.to_thread(manual.as_html, path), "../" * (path.count("/") - 1)
            return HTMLResponse(self._templates.get_template("manual.html").render(page=page, root=root))
        if path in self._static:
            return FileResponse(self._static[path])
        raise Rejected(404, "There is no such address.")
