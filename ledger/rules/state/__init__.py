"""A chronicle at one moment. The defaults in this package are part of the stored format."""

# ruff: noqa: F403, F405
from vitae_ledger.ledger.rules.state.character import *
from vitae_ledger.ledger.rules.state.sheet import *
from vitae_ledger.ledger.rules.state.table import *

NEWEST_ASKED = 8


class Inbox(Struct, frozen=True, omit_defaults=True, gc=False):
    """Requests and disputes, as the table saw them come."""

    # By folded seat: the numbers of its newest few.
    newest: dict[str, tuple[int, ...]] = {}

    def asked_by(self, seat: str, number: int) -> "Inbox":
        return replace(
            self, newest=self.newest | {fold(seat): (*self.newest.get(fold(seat), ()), number)[-NEWEST_ASKED:]}
        )
