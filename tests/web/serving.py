"""The page's server on a socket of its own, with its workers in this process, and a visitor who holds a link."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from threading import Thread
from urllib.parse import quote, urlencode, urlsplit

from vitae_ledger import Ledger
from vitae_ledger.cli.web.asgi import WebApp
from vitae_ledger.cli.web.listener import Listener
from vitae_ledger.cli.web.reach.state import ReachChoice, fixed_choice
from vitae_ledger.cli.web.reach_controller import ReachController
from vitae_ledger.cli.web.server import Server
from vitae_ledger.cli.web.shelf import ChronicleRef, Shelf
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.cli.web.worker import Worker

PATIENCE_SECONDS = 60


class Answer:
    def __init__(self, response):
        self.status_code, self.data = response.status, response.read()
        self.headers = response.headers
        del self.headers["Date"]
        self.text = self.data.decode(errors="replace")

    @property
    def json(self):
        return json.loads(self.data)


class Link:
    def __init__(self, server, token):
        """`server` is its address, with no slash at the end."""
        self.server, self.token = server, token

    @classmethod
    def at(cls, url):
        return cls(*url.rstrip("/").rsplit("/", 1))

    def _connect(self, host):
        return HTTPConnection(host, timeout=PATIENCE_SECONDS)

    def begin(self, method, path, data=None, headers=None):
        """The connection, on which the answer is still to be read. `path` follows the token."""
        address = urlsplit(self.server)
        connection = self._connect(address.netloc)
        target = quote(f"{address.path}/{self.token}{path}", safe="/?&=:%+")
        connection.request(method, target, data, headers or {})
        return connection

    def send(self, *request):
        return answer_on(self.begin(*request))

    def get(self, path):
        return self.send("GET", f"/{path}")

    def static(self, name):
        """The path of one of the page's own files."""
        return re.search(r"static/\w+/", self.get("").text)[0] + name

    def post(self, path, headers=None, **body):
        return self.send(
            "POST", f"/api/{path}", json.dumps(body), {"Content-Type": "application/json"} | (headers or {})
        )

    def upload(self, path, data, **query):
        return self.send(
            "POST", f"/api/{path}?{urlencode(query)}", data, {"Content-Type": "application/octet-stream"}
        ).json

    def record(self, command, values=None, **more):
        return self.post("record", command=command, values=values or {}, **more).json

    def dispute(self, entry, name="Ana", text="It missed", **more):
        return self.post("dispute", entry=entry, name=name, text=text, **more)

    def invite(self, name, role="player"):
        """With no role, they keep their seat."""
        if role:
            assert self.record("seat", {"name": name, "storyteller": role == "storyteller"})["ok"]
        return Link(self.server, self.post("link", name=name).json["token"])

    def wait_for_news(self):
        """The connection of a page that has seen everything."""
        return self.begin("GET", f"/api/head?after={self.get('api/head').json['seal']}")


def answer_on(connection):
    with closing(connection):
        return Answer(connection.getresponse())


class LocalWorker:
    """It starts at once, unlike a process, and a test can patch what it calls."""

    def __init__(self):
        self._worker, self._thread = Worker(), ThreadPoolExecutor(1)

    def submit(self, request):
        return self._thread.submit(self._worker.answer, request)

    def stop(self):
        self._thread.shutdown()
        self._worker.close()


@contextmanager
def site_of(table, title="Test", author="sam", public_url=None, **settings):
    """The Storyteller's link and the players' shared one."""
    location = str(table.location)
    site = Site(Shelf(location), author, printed_ref=title and ChronicleRef(location, title), **settings)
    with Ledger(table.location) as ledger:
        site.load_links({ledger.chronicle(one).id: ChronicleRef(location, one) for one in ledger.titles})
    with (
        closing(Listener("127.0.0.1", 0)) as listener,
        served(site, listener, fixed=fixed_choice(None, public_url, False)),
    ):
        address = listener.local.rstrip("/")
        yield Link(address, site.printed.storyteller_token), Link(address, site.printed.table_token)


@contextmanager
def served(site, players, *more, fixed=None):
    sharing = ReachController(site, players, fixed or ReachChoice(), "options" if fixed else "default")
    with closing(sharing), closing(WebApp(site, LocalWorker, sharing)) as app:
        server = Server(app, [players, *more])
        thread = Thread(target=server.run)
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            thread.join()


def said(outcome, *kinds):
    """The texts of an outcome's lines of these kinds."""
    return [line.get("text") for line in outcome["line"].get("under", ()) if line.get("kind") in kinds]
