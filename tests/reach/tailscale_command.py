"""The stand-in's `tailscale` program. As the real one, it is a client of the daemon, and shares while connected."""

import json
import os
import signal
import socket
import sys


def connect(address):
    """To a port on Windows, and elsewhere to a path."""
    if sys.platform == "win32":
        return socket.create_connection(("127.0.0.1", int(address)))
    daemon = socket.socket(socket.AF_UNIX)
    daemon.connect(address)
    return daemon


def end_with_parent():
    """On Windows, whoever kills the program kills only the cmd.exe that runs tailscale.cmd."""
    import _winapi
    from threading import Thread

    def watch():
        _winapi.WaitForSingleObject(parent, _winapi.INFINITE)
        os._exit(1)

    parent = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, os.getppid())
    Thread(target=watch, daemon=True).start()


def main(address, *arguments):
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, lambda *_: os._exit(0))
        end_with_parent()
    call = {"arguments": arguments, "be_cli": os.environ.get("TAILSCALE_BE_CLI") == "1", "pid": os.getpid()}
    try:
        daemon = connect(address)
        daemon.sendall(json.dumps(call).encode() + b"\n")
    except OSError:
        return "failed to connect to local tailscaled; the stand-in has been closed"
    # With a timeout, Windows gets to run the signal handlers.
    daemon.settimeout(0.1)
    received = b""
    while True:
        try:
            more = daemon.recv(65536)
        except TimeoutError:
            continue
        except ConnectionError:
            return 0
        if not more:
            return 0
        *orders, received = (received + more).split(b"\n")
        for kind, value in map(json.loads, orders):
            if kind == "exit":
                return value
            stream = getattr(sys, kind).buffer
            stream.write(value.encode())
            stream.flush()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
