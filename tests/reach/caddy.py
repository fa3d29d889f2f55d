"""A real Caddy that contacts no other machine."""

import re
import shutil
import socket
import subprocess
from contextlib import closing, contextmanager, nullcontext, suppress

from tests.reach.https import connect
from tests.reach.waiting import wait_until
from tests.required import missing, needs_posix

# `local_certs` gives each site `tls internal`, so that a block from the manual runs as it is written.
_OPTIONS = """{{
    admin off
    local_certs
    skip_install_trust
    ocsp_stapling off
    auto_https {auto_https}
    https_port {port}
    default_bind {address}
    servers {{
        protocols h1 h2
    }}
}}
"""


def find_caddy():
    needs_posix("The tests' Caddy settings are for Unix")
    return shutil.which("caddy") or missing("caddy is not installed (Debian: caddy)")


@contextmanager
def reserved_port(address="127.0.0.1"):
    """A free port that no parallel test is given. Caddy can still listen there; until then, callers are refused."""
    with socket.socket() as holder:
        holder.bind((address, 0))
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        yield holder.getsockname()[1]


@contextmanager
def caddy(folder, site, port=None):
    """The loopback port that stands for 443. `site` is a Caddyfile's block for one name, which has no port."""
    program = find_caddy()
    name = re.search(r"^(?:https://)?([\w.-]+)", site, re.MULTILINE)[1]
    assert not name.endswith(".ts.net"), "Caddy would ask this machine's real Tailscale for the certificate."
    with nullcontext(port) if port else reserved_port() as port, running(program, folder / "caddy", site, name, [port]):
        yield port


@contextmanager
def running(program, folder, sites, name, ports, address="127.0.0.1", auto_https="disable_redirects"):
    """The process, once each port answers to `name` over TLS."""
    folder.mkdir(parents=True, exist_ok=True)
    options = _OPTIONS.format(auto_https=auto_https, port=ports[0], address=address)
    (folder / "Caddyfile").write_text(f"{options}{sites}\n", "utf-8")
    command = [program, "run", "--config", "Caddyfile"]
    environment = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
    with (
        (folder / "log").open("ab") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as process,
    ):

        def answers():
            assert process.poll() is None, f"Caddy did not start:\n{(folder / 'log').read_text('utf-8')}"
            return all(_shakes_hands(name, port, address) for port in ports)

        try:
            wait_until(answers, f"Caddy does not answer. See {folder / 'log'}.")
            yield process
        finally:
            process.kill()


def _shakes_hands(name, port, address):
    # Caddy listens before it has its certificate.
    with suppress(OSError), closing(connect(name, port, address)):
        return True
    return False
