"""A laptop and a phone on one Wi-Fi, in network namespaces that have no way to any real network."""

import ctypes
import json
import os
import secrets
import shutil
import struct
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tests.reach.waiting import wait_until
from tests.required import missing, needs_posix

_CLONE_NEWNET, _TUNSETIFF, _IFF_TUN, _IFF_NO_PI = 0x40000000, 0x400454CA, 0x0001, 0x1000
TAILSCALE_ADDRESS, FARAWAY_ADDRESS, VPN_ADDRESS = "100.101.102.103", "203.0.113.7", "10.8.0.2"


class Namespace:
    def __init__(self, role):
        needs_posix("Network namespaces are Linux's")
        self._ip = shutil.which("ip") or shutil.which("ip", path="/usr/sbin:/sbin")
        if sys.platform != "linux" or self._ip is None:
            missing("Network namespaces need Linux and ip (Debian: iproute2)")
        self.name = f"vitae-{role}-{secrets.token_hex(6)}"
        # It execs, so the process's id is the program's.
        self.command = [self._ip, "netns", "exec", self.name]
        made = subprocess.run([self._ip, "netns", "add", self.name], capture_output=True, text=True)
        if made.returncode:
            missing(f"No network namespace can be made: {made.stderr.strip()}")

    def close(self):
        subprocess.run([self._ip, "netns", "delete", self.name], check=True)

    def ip(self, arguments):
        done = subprocess.run([self._ip, "-n", self.name, *arguments.split()], capture_output=True, text=True)
        assert done.returncode == 0, f"ip {arguments}: {done.stderr}"
        return done.stdout

    @contextmanager
    def inside(self):
        """The sockets, threads and processes that this thread makes meanwhile stay there. /sys does not follow."""
        with Path("/proc/thread-self/ns/net").open("rb") as home, Path("/run/netns", self.name).open("rb") as there:
            _enter(there)
            try:
                yield
            finally:
                _enter(home)

    def switch_on(self, device):
        # An IPv6 address would arrive a second later, and Chromium drops its requests when the network changes.
        self.ip(f"link set {device} addrgenmode none")
        self.ip(f"link set {device} up")

    def wait_for(self, device, *states):
        """The kernel reports a carrier up to a second late."""

        def state():
            return json.loads(self.ip(f"-json link show {device}"))[0]["operstate"]

        wait_until(lambda: state() in states, f"{device} did not become {states}.")


def _enter(namespace):
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _join(one, device, other, other_device):
    one.ip(f"link add {device} type veth peer name {other_device} netns {other.name}")
    one.switch_on(device)
    other.switch_on(other_device)
    one.wait_for(device, "UP")
    other.wait_for(other_device, "UP")


class Network:
    """`address` is the laptop's on the Wi-Fi. In its /24, the phone has .30, and the router, which is silent, .1."""

    def __enter__(self):
        self.address, self.faraway = "192.168.1.20", None
        self._vpn_is_default = False
        with ExitStack() as self._stack:
            self.laptop, self.phone = self._namespace("laptop"), self._namespace("phone")
            _join(self.laptop, "wlan0", self.phone, "wlan0")
            self.change_address(self.address)
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def change_address(self, address):
        """As DHCP would. If it is in another /24, the phone moves there too."""
        subnet = address.rpartition(".")[0]
        self.address, self.phone_address = address, f"{subnet}.30"
        self.laptop.ip("address flush dev wlan0")
        self.laptop.ip(f"address add {address}/24 broadcast + dev wlan0")
        if not self._vpn_is_default:
            self.laptop.ip(f"route add default via {subnet}.1 dev wlan0")
        if f" {self.phone_address}/" not in self.phone.ip("address show wlan0"):
            self.phone.ip("address flush dev wlan0")
            self.phone.ip(f"address add {self.phone_address}/24 dev wlan0")
        self.phone.ip("neighbour flush dev wlan0")

    def wifi_down(self):
        """The laptop loses its address and routes, and the phone its carrier."""
        self.laptop.ip("address flush dev wlan0")
        self.laptop.ip("link set wlan0 down")
        self.phone.wait_for("wlan0", "DOWN", "LOWERLAYERDOWN")

    def wifi_up(self, address=None):
        self.laptop.ip("link set wlan0 up")
        self.laptop.wait_for("wlan0", "UP")
        self.phone.wait_for("wlan0", "UP")
        self.change_address(address or self.address)

    def add_libvirt(self, carrier=False):
        """It has a carrier while a virtual machine runs."""
        self._add_bridge("virbr0", "192.168.122.1/24", carrier)

    def add_docker(self, carrier=False):
        self._add_bridge("docker0", "172.17.0.1/16", carrier)

    def add_virtualbox(self):
        self.add_adapter("vboxnet0", "192.168.56.1/24")

    def add_disabled_adapter(self):
        self.add_adapter("eth0", "192.168.7.20/24")
        self.laptop.ip("link set eth0 down")

    def add_adapter(self, device, address=None):
        """With a carrier, and nobody at the other end."""
        _join(self.laptop, device, self._namespace("nobody"), "eth0")
        if address:
            self.laptop.ip(f"address add {address} dev {device}")

    def add_vpn(self, halves=False):
        """tun0 replaces the default route, or leaves it and covers it with two /1 routes."""
        try:
            self._add_tun("tun0")
        except OSError:
            self.add_adapter("tun0")
        self.laptop.ip(f"address add {VPN_ADDRESS}/24 dev tun0")
        for route in ("0.0.0.0/1", "128.0.0.0/1") if halves else ("default",):
            self.laptop.ip(f"route replace {route} via 10.8.0.1 dev tun0")
        self._vpn_is_default = not halves

    def add_internet(self):
        """Adds `faraway`, which reaches the laptop only at the address returned, whatever the Wi-Fi does.

        To the laptop, the link looks like Tailscale's own adapter, and no default route leads there.
        """
        if self.faraway is None:
            self.faraway = self._namespace("faraway")
            _join(self.laptop, "tailscale0", self.faraway, "eth0")
            self.laptop.ip(f"address add {TAILSCALE_ADDRESS}/32 dev tailscale0")
            self.laptop.ip(f"route add {FARAWAY_ADDRESS} dev tailscale0")
            self.faraway.ip(f"address add {FARAWAY_ADDRESS}/32 dev eth0")
            self.faraway.ip(f"route add {TAILSCALE_ADDRESS} dev eth0")
        return TAILSCALE_ADDRESS

    def _namespace(self, role):
        namespace = self._stack.enter_context(closing(Namespace(role)))
        namespace.ip("link set lo up")
        return namespace

    def _add_bridge(self, device, address, carrier):
        port = f"{device}-nic"
        self.laptop.ip(f"link add {device} type bridge")
        self.laptop.ip(f"address add {address} dev {device}")
        self.add_adapter(port)
        self.laptop.ip(f"link set {port} master {device}")
        self.laptop.switch_on(device)
        self.laptop.wait_for(device, "UP")
        if not carrier:
            # A bridge that never had a port would claim a carrier.
            self.laptop.ip(f"link delete {port}")
            self.laptop.wait_for(device, "DOWN")

    def _add_tun(self, device):
        import fcntl

        # It exists, and has a carrier, while this file is open.
        with self.laptop.inside():
            tun = os.open("/dev/net/tun", os.O_RDWR)
        self._stack.callback(os.close, tun)
        fcntl.ioctl(tun, _TUNSETIFF, struct.pack("16sH22x", device.encode(), _IFF_TUN | _IFF_NO_PI))
        self.laptop.switch_on(device)
        self.laptop.wait_for(device, "UP", "UNKNOWN")
