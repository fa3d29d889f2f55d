"""A real PostgreSQL server in a temporary folder, on a Unix socket of its own."""

import importlib.util
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.required import missing

PASSWORD = "cainite-s3cret"


def _programs():
    candidates = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(found).resolve().parent for found in candidates if found), None)


class Server:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.url = f"postgresql://vitae:{PASSWORD}@{quote(folder, safe='')}"
        # The server refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        self.hand_over(self.folder)
        (self.folder / "password").write_text(PASSWORD)
        self.hand_over(self.folder / "password")
        self._run(
            "initdb", "-U", "vitae", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-locale", "-N"
        )
        self.configure(unix_socket_directories=folder, listen_addresses="", port=5432, fsync="off")

    def hand_over(self, path):
        if self._user:
            shutil.chown(path, self._user)

    def configure(self, **settings):
        with (self.folder / "data/postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", "log")

    def stop(self):
        if (self.folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-m", "immediate")

    def _run(self, program, *arguments):
        command = [_programs() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def new_server():
    """Not started yet."""
    if _programs() is None:
        missing("PostgreSQL is not installed (Debian: postgresql)")
    if importlib.util.find_spec("psycopg") is None:
        missing("The postgres extra is not installed")
    with tempfile.TemporaryDirectory(prefix="vitae-pg-") as folder:
        server = Server(folder)
        try:
            yield server
        finally:
            server.stop()


@contextmanager
def new_database(server_url, options=""):
    """Its URL."""
    import psycopg

    def administer(statement):
        with psycopg.connect(f"{server_url}/postgres", autocommit=True) as connection:
            connection.execute(statement)

    name = f"ledger_{os.urandom(6).hex()}"
    administer(f"CREATE DATABASE {name} {options}")
    try:
        yield f"{server_url}/{name}"
    finally:
        administer(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def postgres_server():
    """The URL of the server, without a database."""
    with new_server() as server:
        server.start()
        yield server.url


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of a new, empty database."""
    with new_database(postgres_server) as url:
        yield url
