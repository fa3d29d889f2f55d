"""What the stand-in for Tailscale answers to each command. Nothing here is known from running the real one."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

NAME = "laptop.example.ts.net"
PUBLIC_PORTS = (443, 8443, 10000)
AUTH_URL = "https://login.tailscale.com/a/0123456789ab"
ENABLE_URL = "https://login.tailscale.com/f/funnel?node=nEXAMPLE1CNTRL"
_VERSION = "1.103.0"
_WARNING = f'Warning: client version "1.102.0" != tailscaled server version "{_VERSION}"\n'
_NO_DAEMON = "failed to connect to local tailscaled; it doesn't appear to be running"
_NOT_ENABLED = f"\nFunnel is not enabled on your tailnet.\nTo enable, visit:\n\n         {ENABLE_URL}\n\n"
_DENIED = """sending serve config: Access denied: serve config denied

Use 'sudo tailscale {arguments}'.
To not require root, use 'sudo tailscale set --operator=$USER' once."""
_AVAILABLE = "Available on the internet:\n\n{url}\n|-- proxy http://127.0.0.1:{target}\n\nPress Ctrl+C to exit.\n"


@dataclass(frozen=True)
class State:
    daemon: bool = True
    backend: str = "Running"
    # Shown only while the backend is NeedsLogin.
    auth_url: str = ""
    online: bool = True
    # Where it is not enabled, the command "waits" until it is, "exits" with 0 after the link, or "fails".
    funnel: str = "enabled"
    permitted: bool = True
    # Public ports that something else has taken.
    served: tuple = ()
    warning: bool = False
    # The first time, visitors cannot find the name for a while, and then their handshakes wait.
    in_dns: bool = True
    certified: bool = True

    def __post_init__(self):
        assert self.backend in ("Running", "Starting", "NeedsLogin", "NeedsMachineAuth", "Stopped")
        assert self.funnel in ("enabled", "waits", "exits", "fails")


def url_of(public_port):
    return f"https://{NAME}/" if public_port == 443 else f"https://{NAME}:{public_port}/"


class Client:
    """A running command, seen from the daemon."""

    def __init__(self, connection, arguments):
        connection.setblocking(False)
        self._connection, self.arguments = connection, arguments
        self.public_port = self.target = None
        # The two ports that it asked for, while Funnel is not enabled.
        self.waiting = None

    @property
    def is_alive(self):
        # It sends nothing after its arguments, so there is something to read only at its end.
        try:
            self._connection.recv(1)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def tell(self, kind, value):
        with suppress(OSError):
            self._connection.sendall(json.dumps([kind, value]).encode() + b"\n")

    def exit(self, code):
        self.tell("exit", code)
        self._connection.close()

    def fail(self, message):
        self.tell("stderr", f"{message}\n")
        self.exit(1)


class Daemon:
    """`on_change` is called before a command says that it shares, so that it is true by then."""

    def __init__(self, on_change):
        self.state = State()
        self._clients, self._on_change = [], on_change

    @property
    def shared(self):
        """The app's port for each public one."""
        return self._funnels() if self.state.backend == "Running" else {}

    def answer(self, client):
        self.catch_up()
        self._clients.append(client)
        if self.state.warning and self.state.daemon:
            client.tell("stderr", _WARNING)
        if client.arguments == ["status", "--json"]:
            self._status(client)
        elif asked := re.fullmatch(r"funnel (?:--https[= ](\d+) )?(\d+)", " ".join(client.arguments)):
            self._funnel(client, int(asked[1] or 443), int(asked[2]))
        else:
            client.fail(f"The stand-in for Tailscale does not know {client.arguments}.")

    def catch_up(self):
        """With the state, and with commands that have ended."""
        for client in list(self._clients):
            if not (self.state.daemon and client.is_alive):
                client.exit(0)
                self._clients.remove(client)
        for client in self._clients:
            if client.waiting and self.state.funnel == "enabled":
                client.tell("stdout", "Success.\n")
                self._share(client, *client.waiting)
        self._on_change()

    def _funnels(self):
        return {client.public_port: client.target for client in self._clients if client.target}

    def _status(self, client):
        state = self.state
        if not state.daemon:
            client.fail(_NO_DAEMON)
            return
        logged_in = state.backend != "NeedsLogin"
        own = {"DNSName": f"{NAME}." if logged_in else "", "Online": state.online and state.backend == "Running"}
        if logged_in:
            own["CapMap"] = dict.fromkeys(("https", "funnel") if state.funnel == "enabled" else ())
        auth_url = "" if logged_in else state.auth_url
        status = {"Version": _VERSION, "BackendState": state.backend, "AuthURL": auth_url, "Self": own}
        client.tell("stdout", json.dumps(status, indent=2) + "\n")
        client.exit(0)

    def _funnel(self, client, public_port, target):
        state = self.state
        if not state.daemon:
            client.fail(f"getting client status: {_NO_DAEMON}")
        elif state.backend == "NeedsLogin":
            client.fail(f"Logged out.\nLog in at: {state.auth_url}" if state.auth_url else "Logged out.")
        elif state.backend == "NeedsMachineAuth":
            client.fail("Machine is not yet approved by tailnet admin.")
        elif state.backend == "Stopped":
            client.fail("Tailscale is stopped.")
        elif state.funnel == "fails":
            client.fail('Funnel not available; "funnel" node attribute not set.')
        elif state.funnel == "exits":
            client.tell("stdout", _NOT_ENABLED)
            client.exit(0)
        elif state.funnel == "waits":
            client.tell("stdout", _NOT_ENABLED)
            client.waiting = public_port, target
        else:
            self._share(client, public_port, target)

    def _share(self, client, public_port, target):
        client.waiting = None
        if public_port not in PUBLIC_PORTS:
            client.fail(f"port {public_port} is not allowed for funnel")
        elif not self.state.permitted:
            client.fail(_DENIED.format(arguments=" ".join(client.arguments)))
        elif public_port in (*self.state.served, *self._funnels()):
            client.fail(f"sending serve config: updating config: listener already exists for port {public_port}")
        else:
            client.public_port, client.target = public_port, target
            self._on_change()
            client.tell("stdout", _AVAILABLE.format(url=url_of(public_port), target=target))
