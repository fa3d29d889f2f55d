"""A sealed body: its bytes, wrapped with their hash."""

from hashlib import sha256

_HASH = slice(len('{"hash":"'), len('{"hash":"') + 64)
BODY_START = _HASH.stop + len('","body":')


def _opening(body: bytes | memoryview) -> bytes:
    return b'{"hash":"%b","body":' % sha256(body).hexdigest().encode()


def seal(body: bytes) -> bytes:
    return _opening(body) + body + b"}"


def hash_of(sealed: bytes) -> str:
    return sealed[_HASH].decode("ascii", "replace")


def unseal(sealed: bytes) -> memoryview | None:
    """The body, if it is the one that was sealed."""
    if not isinstance(sealed, bytes):
        return None
    body = memoryview(sealed)[BODY_START:-1]
    return body if sealed.startswith(_opening(body)) and sealed.endswith(b"}") else None
