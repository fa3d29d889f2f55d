"""Hashes that reveal damage or editing.

A stored body is sealed: wrapped with its own hash. Entries also form a chain, since each names its chronicle, its
number and the hash of the entry before it.
"""

from hashlib import sha256

import msgspec
from msgspec import Struct

from vitae_ledger.ledger.errors import DamagedEntry
from vitae_ledger.ledger.format.decoding import decode_entry
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules.events import ChronicleBegan
from vitae_ledger.ledger.rules.people.table import Init
from vitae_ledger.ledger.rules.state import Clock, State

# The stream that lists a ledger's chronicles, so no chronicle may have this id.
DIRECTORY = "directory"
_HASH = slice(len('{"hash":"'), len('{"hash":"') + 64)
BODY_START = _HASH.stop + len('","body":')


def _prefix(body: bytes | memoryview) -> bytes:
    """Return the bytes that come before `body` in its sealed form."""
    return b'{"hash":"%b","body":' % sha256(body).hexdigest().encode()


def seal(body: bytes) -> bytes:
    """Wrap a JSON body with its SHA-256, as `{"hash":"...","body":...}`."""
    return _prefix(body) + body + b"}"


def hash_of(sealed: bytes) -> str:
    """Return the hash that sealed bytes claim, without checking it. Their first bytes are enough.

    A damaged row can hold something other than bytes, which gives "".
    """
    return sealed[_HASH].decode("ascii", "replace") if isinstance(sealed, bytes) else ""


def unseal(sealed: bytes) -> memoryview | None:
    """Return the body inside sealed bytes, or None if the body does not match its hash."""
    if not isinstance(sealed, bytes):
        return None
    body = memoryview(sealed)[BODY_START:-1]
    return body if sealed.startswith(_prefix(body)) and sealed.endswith(b"}") else None


def read_entry(sealed: bytes, number: int) -> Entry:
    """Check the hash of the sealed entry stored at `number`, and decode it. Raises `DamagedEntry` if either fails."""
    body = unseal(sealed)
    if body is None:
        raise DamagedEntry(number, "it does not match its hash")
    return decode_entry(body, number)


class _Link(Struct, gc=False):
    """The fields that tie an entry into the chain, which are quicker to decode than the whole entry."""

    chronicle: str
    number: int
    previous: str


_link_decoder = msgspec.json.Decoder(_Link)
_BAD_DATA_ERRORS = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, msgspec.DecodeError)


def opening_state(first: Entry) -> State:
    """Return the state that a chronicle begins with, from its first entry."""
    match first.events:
        case (ChronicleBegan(date=date, rules=rules),):
            return State(Clock(date), rules)
    raise DamagedEntry(1, "it does not begin a chronicle")


class blame_entry:
    """A context manager that reports an error from bad data as `DamagedEntry`, naming entry `number`.

    An entry that matches its hash can still hold nonsense, which shows only when the entry is applied.
    """

    def __init__(self, number: int) -> None:
        self._number = number

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, _BAD_DATA_ERRORS):
            raise DamagedEntry(self._number, "it does not follow from the entries before it") from None


class Chain:
    """Checks a chronicle's sealed entries in order, and raises `DamagedEntry` at the first that does not belong."""

    # These two are set only by `replay`.
    state: State
    title: str

    def __init__(self, chronicle: str) -> None:
        self.chronicle = chronicle
        self.length = 0
        self.seal = ""

    def link(self, sealed: bytes) -> None:
        """Check the next entry's hash and its link to the entry before, without decoding the rest of it."""
        try:
            link = _link_decoder.decode(unseal(sealed) or b"")
        except (msgspec.DecodeError, UnicodeError):
            raise DamagedEntry(self.length + 1, "it does not match its hash") from None
        self._extend(link, sealed)

    def replay(self, sealed: bytes) -> Entry:
        """Check the next entry as `link` does, apply it to `state` as seen, and return it."""
        number = self.length + 1
        entry = read_entry(sealed, number)
        self._extend(entry, sealed)
        if isinstance(entry.action, Init) != (number == 1):
            raise DamagedEntry(number, "a chronicle begins once, with its first entry")
        if isinstance(entry.action, Init):
            self.state, self.title = opening_state(entry), entry.action.title
        with blame_entry(number):
            entry.apply_as_seen(self.state)
            if entry.correction:
                # A correction's parts are decoded lazily, so decode them all here to find any damage.
                entry.correction.revisions_after()
                for _, decode in entry.correction.checkpoints(0, number):
                    decode()
        self.state.gone.clear()
        return entry

    def _extend(self, link: _Link | Entry, sealed: bytes) -> None:
        number = self.length + 1
        if link.number != number:
            raise DamagedEntry(number, f"#{link.number} stands in its place")
        if link.chronicle != self.chronicle:
            raise DamagedEntry(number, "it belongs to another chronicle")
        if link.previous != self.seal:
            raise DamagedEntry(max(1, number - 1), f"it is not the entry that #{number} was recorded after")
        self.length, self.seal = number, hash_of(sealed)
