"""Reporting a failure to start: in the log, and in the browser for someone who has no terminal."""

import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape
from http.server import BaseHTTPRequestHandler
from secrets import token_hex
from socketserver import TCPServer

from vitae_ledger import VitaeError
from vitae_ledger.cli.app import folders
from vitae_ledger.cli.terminal.results import error_reply
from vitae_ledger.cli.web.show_links import has_a_desktop, open_in_a_browser
from vitae_ledger.text import plain

# How long a browser may take to start and ask for the page.
_PATIENCE_SECONDS = 20
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="dark"><title>Vitae could not start</title>
<h1>Vitae could not start</h1><p>{message}</p><p>Your chronicles have not been touched. {logged}</p></html>"""


@contextmanager
def reporting_failure(*, in_a_browser: bool) -> Iterator[None]:
    """Log any exception from the block, perhaps show it in a browser, and raise it again for the exit code."""
    try:
        yield
    except Exception as error:
        known = (error_reply(error).data or {})["message"] if isinstance(error, VitaeError) else None
        logged = _log(plain(known) if known else traceback.format_exc())
        if in_a_browser and has_a_desktop():
            message = known or f"It met a fault of its own: {error!r}."
            with suppress(OSError):
                _show(_PAGE.format(message=escape(message), logged=escape(logged)))
        raise


def _log(message: str) -> str:
    """Append the message to the log. Returns a sentence that says where the log is, or "" if it cannot be written."""
    file = folders.log_file()
    with suppress(OSError):
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with file.open("a", encoding="utf-8", errors="replace") as log:
            print(f"{time.strftime('%Y-%m-%d %H:%M')} Vitae could not start. {message}", file=log)
        return f"This is also written in {file}."
    return ""


def _show(page: str) -> None:
    """Open the HTML in a browser, from a server that lasts for that one request.

    No file is used, since the failure may be a full disk, and some browsers may not read the user's files.
    """
    path, shown = f"/{token_hex(16)}", False

    class Page(BaseHTTPRequestHandler):
        # A browser opens connections that it may never use.
        timeout = 2

        def do_GET(self) -> None:
            nonlocal shown
            shown = self.path == path
            self.send_response(200 if shown else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(page.encode(errors="replace") if shown else b"")

        def log_message(self, format: str, *args: object) -> None:
            pass

    with TCPServer(("127.0.0.1", 0), Page) as server:
        server.timeout, deadline = 1, time.monotonic() + _PATIENCE_SECONDS
        open_in_a_browser(f"http://127.0.0.1:{server.server_address[1]}{path}")
        while not shown and time.monotonic() < deadline:
            server.handle_request()
