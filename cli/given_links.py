"""The links that were given out on this computer, and the address that each carried, so that they can be sent again.

They are kept beside the printed links, and never in the ledger. Only the ledger says whether one still holds.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy

from filelock import FileLock
from msgspec import Struct

from vitae_ledger import StorageError, files
from vitae_ledger.cli import settings
from vitae_ledger.text import fold

# In place of a seat's name, for the players' shared link.
SHARED = ""
# A script that is rolled back makes links that never hold, so the newest is not enough.
_KEPT_FOR_EACH_SEAT = 10
_PATIENCE_SECONDS = 5


class GivenLinks(Struct):
    # Where the page was last offered.
    address: str = ""
    # The address that a link is taken to carry if it is not listed here: the first that phones could reach.
    presumed_address: str = ""
    # By folded seat name and then by token, the address that each carried. The newest is last.
    sent: dict[str, dict[str, str]] = {}

    def of_seat(self, seat: str) -> dict[str, str]:
        return self.sent.get(fold(seat), {})

    def add(self, seat: str, token: str, address: str) -> None:
        older = [link for link in self.of_seat(seat).items() if link[0] != token]
        self.sent[fold(seat)] = dict([*older, (token, address)][-_KEPT_FOR_EACH_SEAT:])

    def address_of(self, seat: str, token: str | None) -> str:
        return self.of_seat(seat).get(token or "") or self.presumed_address

    def take_all_as_sent(self, address: str) -> None:
        self.presumed_address = address
        self.sent = {seat: dict.fromkeys(tokens, address) for seat, tokens in self.sent.items()}


@contextmanager
def given_links(chronicle_id: str) -> Iterator[GivenLinks]:
    """That chronicle's, which are saved if the block changes them. The page, the terminal and the bot take turns."""
    file = settings.file_of(chronicle_id).with_suffix(".given.json")
    with files.file_errors(file.parent):
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(file.with_suffix(".lock"), _PATIENCE_SECONDS):
            kept = settings.read(file, GivenLinks) or GivenLinks()
            yield (given := deepcopy(kept))
            if given != kept:
                settings.write(file, given)


def keep_link(chronicle_id: str, seat: str, token: str, address: str = "") -> str:
    """Returns the address that it carries, if one is given or known.

    It never fails: the older link has ended by now, so the new one must be shown even if it cannot be kept.
    """
    with suppress(StorageError), given_links(chronicle_id) as given:
        address = address or given.address
        given.add(seat, token, address)
    return address
