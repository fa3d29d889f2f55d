"""The links that were given out on this computer, and the addresses that each carried, so that they can be sent again.

They are stored in the user's settings folder, and never in the ledger. Only the ledger says whether a personal link is
still valid.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import deepcopy

from filelock import FileLock
from msgspec import Struct

from vitae_ledger import StorageError
from vitae_ledger.cli import settings
from vitae_ledger.text import fold

# In place of a seat's name, for the players' shared link.
NO_SEAT = ""
# A script that is rolled back makes links that are never valid, so storing only a seat's newest link is not enough.
_KEPT_FOR_EACH_SEAT = 10
_PATIENCE_SECONDS = 5


class GivenLinks(Struct):
    """One chronicle's links that were given out on this computer. The field names are stored."""

    # The address at which the page was last served.
    address: str = ""
    # The address that a personal link is taken to carry if it is not listed here: the first that phones could reach.
    presumed_address: str = ""
    # By folded seat name and then by token, the addresses at which each was given out. The newest token is last.
    sent: dict[str, dict[str, list[str]]] = {}

    def of_seat(self, seat: str) -> dict[str, list[str]]:
        """Return the addresses at which each of the seat's tokens was given out, by token."""
        return self.sent.get(fold(seat), {})

    def add(self, seat: str, token: str, *addresses: str) -> None:
        """Note that the token was given out at exactly these addresses, and make it the seat's newest."""
        older = [link for link in self.of_seat(seat).items() if link[0] != token]
        self.sent[fold(seat)] = dict([*older, (token, sorted(set(addresses) - {""}))][-_KEPT_FOR_EACH_SEAT:])

    def addresses_of(self, seat: str, token: str | None) -> list[str]:
        """Return the addresses at which the token was given out. An unlisted seat's link has the presumed address."""
        known = self.of_seat(seat).get(token or "", [])
        return known or ([self.presumed_address] if self.presumed_address and seat != NO_SEAT else [])

    def mark_all_as_sent(self, address: str) -> None:
        """Count every link, listed or not, as given out at this address only."""
        self.presumed_address = address
        self.sent = {seat: {token: [address] for token in tokens} for seat, tokens in self.sent.items()}


@contextmanager
def given_links(chronicle_id: str) -> Iterator[GivenLinks]:
    """Yield a chronicle's given links, and save them if the block changes them.

    A file lock lets the page, the terminal and the bot take turns. This never fails, since a new link must be shown
    even if it cannot be saved. A damaged file counts as empty.
    """
    file, stored = settings.file_of(chronicle_id).with_suffix(".given.json"), GivenLinks()
    lock = FileLock(file.with_suffix(".lock"), _PATIENCE_SECONDS)
    with ExitStack() as stack:
        with suppress(OSError, StorageError):
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            stack.enter_context(lock)
            stored = settings.read(file, GivenLinks) or stored
        yield (given := deepcopy(stored))
        if given != stored and lock.is_locked:
            with suppress(StorageError):
                settings.write(file, given)
