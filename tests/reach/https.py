"""Requests over HTTPS to a name that is never looked up, with a certificate that is never checked."""

import socket
import ssl
from http.client import HTTPSConnection

from tests.web.serving import PATIENCE_SECONDS, Link


def connect(host, port, address="127.0.0.1"):
    """A connection that asks for `host`, as in a URL, and really goes to `address` and `port`."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    connection = HTTPSConnection(host, context=context)
    # To open itself again, it would look the name up.
    connection.auto_open = False
    with socket.create_connection((address, port), PATIENCE_SECONDS) as plain:
        connection.sock = context.wrap_socket(plain, server_hostname=connection.host)
    return connection


class SecureLink(Link):
    def __init__(self, server, token, port, address="127.0.0.1"):
        super().__init__(server, token)
        self._way = port, address

    @classmethod
    def at(cls, url, port, address="127.0.0.1"):
        return cls(*url.rstrip("/").rsplit("/", 1), port, address)

    def _connect(self, host):
        return connect(host, *self._way)

    def invite(self, name, role="player"):
        return SecureLink(self.server, super().invite(name, role).token, *self._way)
