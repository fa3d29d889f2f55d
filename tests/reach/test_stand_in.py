"""The test equipment itself, against a tiny server."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.browser import chromiums
from tests.reach.caddy import caddy, reserved_port
from tests.reach.https import SecureLink, connect
from tests.reach.network import FARAWAY_ADDRESS, Network
from tests.reach.tailscale import Tailscale
from tests.reach.tailscale_daemon import AUTH_URL, ENABLE_URL
from tests.required import needs_posix

FORGED = dict.fromkeys(
    ("X-Forwarded-Host", "X-Forwarded-Proto", "X-Forwarded-For", "Tailscale-Funnel-Request", "Tailscale-User-Login"),
    "forged",
)


class Echo(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        headers = {name: ", ".join(self.headers.get_all(name)) for name in self.headers}
        self.wfile.write(json.dumps({"peer": self.client_address[0], **headers}).encode())


class EchoServer(ThreadingHTTPServer):
    def server_bind(self):
        # The usual one looks up the address's name.
        self.socket.bind(self.server_address)


@contextmanager
def echoing(address="127.0.0.1"):
    with EchoServer((address, 0), Echo) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.socket.getsockname()[1]
        finally:
            server.shutdown()


@contextmanager
def started(*command):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, words):
    said = ""
    while words not in said:
        line = process.stdout.readline()
        assert line, said
        said += line
    return said


@contextmanager
def funnel(tailscale, *arguments):
    with started(tailscale.program, "funnel", *arguments) as process:
        read_until(process, "Press Ctrl+C to exit.")
        yield process


def run(tailscale, *arguments, **more):
    return subprocess.run([tailscale.program, *arguments], capture_output=True, text=True, **more)


@pytest.fixture
def tailscale(tmp_path):
    with Tailscale(tmp_path, relay=False) as tailscale:
        yield tailscale


def test_the_relay_replaces_forged_headers(tmp_path):
    with Tailscale(tmp_path) as tailscale, echoing() as port, funnel(tailscale, port):
        public, known = (
            tailscale.link(f"{tailscale.url}token", tailnet).send("GET", "/", None, FORGED).json
            for tailnet in (False, True)
        )
    for seen in (public, known):
        assert seen["Host"] == seen["X-Forwarded-Host"] == "laptop.example.ts.net"
        assert seen["peer"] == seen["X-Forwarded-For"] == "127.0.0.1"
        assert seen["X-Forwarded-Proto"] == "https"
    assert (public["Tailscale-Funnel-Request"], public.get("Tailscale-User-Login")) == ("?1", None)
    assert (known.get("Tailscale-Funnel-Request"), known["Tailscale-User-Login"]) == (None, "ana@example.org")


def test_a_dead_app_gives_502_and_a_kill_ends_the_connections(tmp_path):
    with Tailscale(tmp_path) as tailscale, reserved_port() as dead, funnel(tailscale, "--https=8443", dead) as process:
        link = tailscale.link(f"https://{tailscale.name}:8443/token")
        assert link.get("").status_code == 502
        with closing(connect(tailscale.name, tailscale.port(8443))) as idle:
            process.kill()
            process.wait()
            assert not tailscale.is_sharing
            with suppress(ConnectionResetError):
                assert idle.sock.recv(1) == b""
        with pytest.raises(ConnectionRefusedError):
            link.get("")


def test_the_program_is_found_and_a_kill_ends_the_sharing(tailscale):
    assert tailscale.program.samefile(shutil.which("tailscale", path=tailscale.bin))
    with funnel(tailscale, 8013):
        assert tailscale.is_sharing
    # On Windows, the command ends a moment after its cmd.exe.
    tailscale.wait_until_sharing(False)
    tailscale.uninstall()
    assert shutil.which("tailscale", path=tailscale.bin) is None


def test_an_orphan_goes_on_sharing(tailscale):
    starter = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    with started(sys.executable, "-c", starter, tailscale.program, "funnel", 8013) as parent:
        read_until(parent, "Press Ctrl+C")
        parent.kill()
        parent.wait()
        assert tailscale.shared == {443: 8013}
        assert "listener already exists for port 443" in run(tailscale, "funnel", "8014").stderr


def test_ctrl_c_exits_0(tailscale):
    needs_posix("Ctrl-C would reach the whole console")
    with funnel(tailscale, 8013) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
        assert not tailscale.is_sharing


def test_a_running_funnel_follows_the_state(tailscale):
    tailscale.set(funnel="waits")
    with started(tailscale.program, "funnel", 8013) as process:
        read_until(process, ENABLE_URL)
        assert not tailscale.is_sharing
        tailscale.set(funnel="enabled")
        assert "Success.\nAvailable on the internet:" in read_until(process, "Press Ctrl+C")
        tailscale.set(backend="Stopped")
        assert not tailscale.is_sharing
        tailscale.set(backend="Running")
        assert tailscale.is_sharing
        tailscale.set(daemon=False)
        assert process.wait() == 0
        assert not tailscale.is_sharing


@pytest.mark.parametrize(
    ("state", "code", "stream", "words"),
    [
        ({"backend": "NeedsLogin"}, 1, "stderr", "Logged out.\n"),
        ({"backend": "NeedsLogin", "auth_url": AUTH_URL}, 1, "stderr", f"Log in at: {AUTH_URL}"),
        ({"backend": "Stopped"}, 1, "stderr", "Tailscale is stopped."),
        ({"daemon": False}, 1, "stderr", "getting client status: failed to connect to local"),
        ({"permitted": False}, 1, "stderr", "sudo tailscale set --operator=$USER"),
        ({"served": (443,)}, 1, "stderr", "listener already exists for port 443"),
        ({"funnel": "fails"}, 1, "stderr", "Funnel not available;"),
        ({"funnel": "exits"}, 0, "stdout", f"  {ENABLE_URL}\n"),
    ],
)
def test_each_failure_has_its_stream_and_code(tailscale, state, code, stream, words):
    tailscale.set(**state)
    done = run(tailscale, "funnel", "8013")
    assert done.returncode == code
    assert words in getattr(done, stream) == done.stdout + done.stderr
    assert not tailscale.is_sharing


def test_the_status_is_told_and_the_call_recorded(tailscale):
    tailscale.set(online=False, warning=True)
    done = run(tailscale, "status", "--json", env=os.environ | {"TAILSCALE_BE_CLI": "1"})
    own = {"DNSName": "laptop.example.ts.net.", "Online": False, "CapMap": {"https": None, "funnel": None}}
    assert json.loads(done.stdout)["Self"] == own
    assert done.stderr.startswith("Warning: client version")
    assert [(call.arguments, call.be_cli) for call in tailscale.calls] == [(["status", "--json"], True)]


def test_caddy_serves_a_site_block_as_it_is_written(tmp_path):
    with echoing() as app, caddy(tmp_path, f"example.org {{\n reverse_proxy 127.0.0.1:{app}\n}}") as port:
        seen = SecureLink.at("https://example.org/token/", port).get("").json
    assert (seen["Host"], seen["X-Forwarded-Proto"]) == ("example.org", "https")


def test_browsers_reach_the_laptop_by_wifi_and_by_funnel(tmp_path):
    def seen_by(browser, url):
        return browser.new_page().goto(url).json()

    with (
        Network() as network,
        Tailscale(tmp_path, network=network) as tailscale,
        chromiums() as launch,
        network.laptop.inside(),
        echoing("0.0.0.0") as port,
        funnel(tailscale, port),
    ):
        phone, faraway = launch(network.phone), launch(network.faraway, *tailscale.chromium_arguments())
        assert seen_by(phone, f"http://192.168.1.20:{port}/")["peer"] == network.phone_address
        seen = seen_by(faraway, tailscale.url)
        assert (seen["Host"], seen["peer"], seen["X-Forwarded-For"]) == (tailscale.name, "127.0.0.1", FARAWAY_ADDRESS)
