"""What carries a visitor's requests to the app, for the stand-in for Tailscale."""

import shutil
import signal
import subprocess
from contextlib import ExitStack

from tests.reach.caddy import find_caddy, reserved_port, running
from tests.required import missing

# A flush_interval of -1 would hide from the app that a visitor has left.
_SITE = """
https://:{port} {{
    tls certificate.pem key.pem
    header -Server
    request_header -Tailscale-Funnel-Request
    request_header -Tailscale-User-*
    reverse_proxy 127.0.0.1:{target} {{
        {marks}
        flush_interval 1ms
        transport http {{
            keepalive 90s
        }}
    }}
}}
"""
_FROM_THE_INTERNET = "header_up Tailscale-Funnel-Request ?1"
_FROM_THE_TAILNET = """header_up Tailscale-User-Login ana@example.org
        header_up Tailscale-User-Name Ana
        header_up Tailscale-User-Profile-Pic https://example.org/ana.png"""


class Relay:
    """For one public port. `inside` gives the context in which its sockets and processes are made."""

    def __init__(self, folder, name, address, inside):
        # Found now, since the test may narrow the PATH later, to hide a real Tailscale.
        self._caddy, self._openssl = find_caddy(), shutil.which("openssl") or missing("openssl is not installed")
        self._folder, self._name, self._address, self._inside = folder, name, address, inside
        self._reserved, self._running = ExitStack(), ExitStack()
        self._target = self._process = None
        with inside():
            self.port, self.tailnet_port = (self._reserved.enter_context(reserved_port(address)) for _ in range(2))

    def lead_to(self, target):
        """The app's port. With None, connections end and new ones are refused."""
        if target == self._target:
            return
        self._running.close()
        self._target = self._process = None
        if target:
            self._certify()
            marks = {self.port: _FROM_THE_INTERNET, self.tailnet_port: _FROM_THE_TAILNET}
            sites = "".join(_SITE.format(port=port, target=target, marks=marks[port]) for port in marks)
            # With automatic HTTPS, Caddy would ask this machine's real Tailscale for the certificate of such a name.
            caddy = running(self._caddy, self._folder, sites, self._name, list(marks), self._address, "off")
            with self._inside():
                self._target, self._process = target, self._running.enter_context(caddy)

    def hold(self, held):
        """While it is held, a visitor connects, and the handshake waits."""
        if self._process:
            self._process.send_signal(signal.SIGSTOP if held else signal.SIGCONT)

    def close(self):
        self.lead_to(None)
        self._reserved.close()

    def _certify(self):
        if not self._folder.exists():
            self._folder.mkdir(parents=True)
            request = (
                "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out certificate.pem"
            )
            names = ["-subj", f"/CN={self._name}", "-addext", f"subjectAltName=DNS:{self._name}"]
            subprocess.run([self._openssl, *request.split(), *names], cwd=self._folder, check=True, capture_output=True)
