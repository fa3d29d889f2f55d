"""A real PostgreSQL server, and a real PgBouncer, each in a temporary folder with a Unix socket of its own."""

import hashlib
import hmac
import importlib.util
import os
import shutil
import socket
import subprocess
import tempfile
import time
from base64 import b64encode
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote

from tests.required import missing, needs_posix

PASSWORD = "cainite-s3cret"


def _programs():
    candidates = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(found).resolve().parent for found in candidates if found), None)


def _server_user():
    """Neither server runs as root."""
    return "postgres" if os.geteuid() == 0 else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Server:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.url = f"postgresql://vitae:{PASSWORD}@{quote(folder, safe='')}"
        self._user = _server_user()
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
    needs_posix("The tests' PostgreSQL listens on a Unix socket")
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


def _administer(server_url, statement):
    import psycopg

    with psycopg.connect(f"{server_url}/postgres", autocommit=True) as connection:
        connection.execute(statement)


def quicken_logins(server_url):
    """Keeps the password with one round of hashing. Each new connection would otherwise work out 4,096."""
    salt = os.urandom(16)
    salted = hashlib.pbkdf2_hmac("sha256", PASSWORD.encode(), salt, 1)
    client_key, server_key = (hmac.digest(salted, name, "sha256") for name in (b"Client Key", b"Server Key"))
    parts = (b64encode(part).decode() for part in (salt, hashlib.sha256(client_key).digest(), server_key))
    _administer(server_url, "ALTER ROLE vitae PASSWORD 'SCRAM-SHA-256$1:{}${}:{}'".format(*parts))


def create_database(server_url, options=""):
    """Its name."""
    name = f"ledger_{os.urandom(6).hex()}"
    _administer(server_url, f"CREATE DATABASE {name} {options}")
    return name


@contextmanager
def new_database(server_url, options=""):
    """Its URL. It is dropped afterwards."""
    name = create_database(server_url, options)
    try:
        yield f"{server_url}/{name}"
    finally:
        _administer(server_url, f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def pgbouncer(server_url, mode):
    """Its URL, without a database. Transactions take turns among the server's connections, so no setting lasts."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    if program is None:
        missing("PgBouncer is not installed (Debian: pgbouncer)")
    with tempfile.TemporaryDirectory(prefix="vitae-pool-") as name:
        folder, user = Path(name), _server_user()
        if user:
            shutil.chown(folder, user)
        (folder / "users").write_text(f'"vitae" "{PASSWORD}"\n')
        (folder / "settings").write_text(
            f"[databases]\n* = host={unquote(server_url.partition('@')[2])} port=5432\n"
            f"[pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = 5432\npool_mode = {mode}\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "server_round_robin = 1\nserver_reset_query_always = 1\n"
        )
        with subprocess.Popen([program, "-q", "settings"], user=user, cwd=folder) as process:
            try:
                while not (folder / ".s.PGSQL.5432").exists():
                    assert process.poll() is None, "PgBouncer did not start."
                    time.sleep(0.01)
                yield f"postgresql://vitae:{PASSWORD}@{quote(name, safe='')}"
            finally:
                process.kill()
