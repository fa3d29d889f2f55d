"""A real `vitae app`, and the same server within this process, whose workers start at once."""

import json
import os
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec.structs import replace

from tests.table import VITAE
from tests.web.serving import PATIENCE_SECONDS, Link, served
from vitae_ledger.cli import settings
from vitae_ledger.cli.app import folders
from vitae_ledger.cli.web.listener import Listener
from vitae_ledger.cli.web.shelf import Shelf
from vitae_ledger.cli.web.transport.site import AppRun, AppSettings, Site


@contextmanager
def app_process(*words, **options):
    """The process, and the line that it printed."""
    command = [*VITAE, "app", "--json", *words]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes, **options) as process:
        try:
            yield process, json.loads(process.stdout.readline() or process.stderr.read())
        finally:
            process.kill()


def as_an_older_version():
    """An environment in which Vitae takes itself for 0.0.9."""
    metadata = Path("older/vitae_ledger-0.0.9.dist-info/METADATA")
    metadata.parent.mkdir(parents=True)
    metadata.write_text("Metadata-Version: 2.1\nName: vitae-ledger\nVersion: 0.0.9\n")
    return os.environ | {"PYTHONPATH": str(Path("older").absolute())}


def quit_app(process, owner):
    """Returns what it wrote as errors."""
    assert owner.post("quit").json["ok"]
    errors = process.communicate(timeout=PATIENCE_SECONDS)[1]
    assert process.returncode == 0, errors
    return errors


@contextmanager
def app_site(ledger=None):
    """The owner's link to the start page. Its `players` is the address of the other listener."""
    shelf = Shelf(str(ledger)) if ledger else Shelf(str(folders.chronicles()), apart=True)
    folders.chronicles().mkdir(parents=True, exist_ok=True)
    with closing(Listener("127.0.0.1", 0)) as players, closing(Listener("127.0.0.1", 0)) as owners:
        file, ports = folders.runs() / "test.json", (players.port, owners.port)
        kept = replace(settings.read(file, AppSettings) or AppSettings(), port=ports[0], owner_port=ports[1])
        app = AppRun(file, kept, folders.usual_backups())
        site = Site(shelf, app=app)
        shelf.load_file_names(kept.files)
        site.load_links(shelf.contents().refs)
        with served(site, players, owners):
            owner = Link(app.owners_address.rstrip("/"), app.key)
            owner.players = players.local.rstrip("/")
            yield owner


def opened(owner, answer):
    assert answer["ok"], answer
    return Link(owner.server, answer["token"])


def begin(owner, title="Chicago"):
    """The owner's link to a new chronicle, in which Ana plays Zoe."""
    teller = opened(owner, owner.post("start/begin", title=title, date="1999-03-01").json)
    assert teller.record("add", {"name": "Zoe", "player": "Ana"})["ok"]
    return teller


def table_of(link):
    return link.get("api/table").json


def downloaded(teller):
    answer = teller.get("api/backup")
    assert answer.status_code == 200
    return answer.data


def restore(owner, data=b"", **query):
    """Asks, and goes ahead. Returns the preview and the answer."""
    preview = owner.upload("start/restore", data, **query)["preview"]
    answer = owner.upload("start/restore", data, **query, confirmed=preview["token"])
    assert answer["ok"], answer
    return preview, answer


def names_in(folder):
    return sorted(file.name for file in Path(folder).iterdir())
