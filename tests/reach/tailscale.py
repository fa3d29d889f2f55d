"""A stand-in for Tailscale: its program, a daemon whose state the test sets, and a relay that really carries."""

import json
import shlex
import socket
import sys
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock

from tests.reach.https import SecureLink
from tests.reach.relay import Relay
from tests.reach.tailscale_daemon import NAME, PUBLIC_PORTS, Client, Daemon, url_of
from tests.reach.waiting import wait_until
from tests.web.serving import PATIENCE_SECONDS

Call = namedtuple("Call", "arguments be_cli pid")
_COMMAND = Path(__file__).with_name("tailscale_command.py")
_WINDOWS = sys.platform == "win32"


class Tailscale:
    """It begins installed, logged in and enabled. With a `Network`, it is the laptop's, and `faraway` reaches it."""

    name, url = NAME, url_of(443)

    def __init__(self, folder, relay=True, network=None):
        self.bin = folder / ".bin"
        self.program = self.bin / ("tailscale.cmd" if _WINDOWS else "tailscale")
        self.calls = []
        # Where the relay listens.
        self.address = network.add_internet() if network else "127.0.0.1"
        self._inside = network.laptop.inside if network else nullcontext
        self._folder, self._relayed_ports, self._relays = folder / ".tailscale", PUBLIC_PORTS if relay else (), {}
        self._daemon, self._lock, self._closed = Daemon(self._steer_relays), Lock(), Event()

    def __enter__(self):
        with ExitStack() as stack:
            for port in self._relayed_ports:
                relay = Relay(self._folder / str(port), NAME, self.address, self._inside)
                self._relays[port] = stack.enter_context(closing(relay))
            listener = self._listen(stack)
            self.install()
            serving = stack.enter_context(ThreadPoolExecutor(1)).submit(self._serve, listener)
            stack.callback(serving.result)
            stack.callback(self._closed.set)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def install(self):
        self.bin.mkdir(parents=True, exist_ok=True)
        if _WINDOWS:
            # A virtual environment's python.exe would be one more process between cmd.exe and the command.
            script = f'@"{sys._base_executable}" -I -S "{_COMMAND}" {self._daemon_address} %*\n'
        else:
            command = shlex.join([sys.executable, "-I", "-S", str(_COMMAND), self._daemon_address])
            script = f'#!/bin/sh\nexec {command} "$@"\n'
        self.program.write_text(script, "utf-8")
        self.program.chmod(0o755)

    def uninstall(self):
        self.program.unlink()

    def set(self, **changes):
        """Fields of `State`. They have taken effect when it returns."""
        with self._lock:
            self._daemon.state = replace(self._daemon.state, **changes)
            self._daemon.catch_up()

    @property
    def shared(self):
        """The app's port for each public one. Being offline stops visitors, but not the sharing."""
        with self._lock:
            self._daemon.catch_up()
            return self._daemon.shared

    @property
    def is_sharing(self):
        return bool(self.shared)

    def wait_until_sharing(self, sharing=True):
        wait_until(lambda: self.is_sharing == sharing, f"is_sharing did not become {sharing}.")

    def port(self, public_port=443, tailnet=False):
        """What stands for the public port, for a visitor from the internet or from the tailnet."""
        relay = self._relays[public_port]
        return relay.tailnet_port if tailnet else relay.port

    def link(self, url, tailnet=False):
        """With a network, use it inside a namespace."""
        public_port = next(port for port in PUBLIC_PORTS if url.startswith(url_of(port)))
        return SecureLink.at(url, self.port(public_port, tailnet), self.address)

    def chromium_arguments(self, tailnet=False):
        rules = [f"MAP {NAME}:{port} {self.address}:{self.port(port, tailnet)}" for port in PUBLIC_PORTS]
        return [f"--host-resolver-rules={','.join(rules)},MAP *.ts.net ~NOTFOUND", "--ignore-certificate-errors"]

    def _listen(self, stack):
        if _WINDOWS:
            listener = socket.create_server(("127.0.0.1", 0))
            self._daemon_address = str(listener.getsockname()[1])
        else:
            # A path is reached from every network namespace. One in the test's folder could be too long.
            self._daemon_address = f"{stack.enter_context(TemporaryDirectory())}/daemon"
            listener = socket.create_server(self._daemon_address, family=socket.AF_UNIX)
        listener.settimeout(0.02)
        return stack.enter_context(listener)

    def _serve(self, listener):
        try:
            while not self._closed.is_set():
                client = self._accept(listener)
                with self._lock:
                    if client:
                        self._daemon.answer(client)
                    self._daemon.catch_up()
        finally:
            # Each command ends, so that no orphan outlives the test.
            listener.close()
            self.set(daemon=False)

    def _accept(self, listener):
        try:
            connection, _ = listener.accept()
        except TimeoutError:
            return None
        connection.settimeout(PATIENCE_SECONDS)
        # The command may be killed before it has spoken.
        with suppress(OSError, ValueError), connection.makefile("rb") as lines:
            self.calls.append(Call(**json.loads(lines.readline())))
            return Client(connection, self.calls[-1].arguments)
        connection.close()
        return None

    def _steer_relays(self):
        state = self._daemon.state
        for port, relay in self._relays.items():
            relay.lead_to(self._daemon.shared.get(port) if state.online and state.in_dns else None)
            relay.hold(not state.certified)
