"""The directory: the stream that lists a ledger's chronicles, one row for each."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from vitae_ledger.ledger.errors import Refusal, StorageError
from vitae_ledger.ledger.format.chain import DIRECTORY, seal, unseal
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.store.event_store import Row, Store

FIRST_ERA = "first"


class Listing(Struct, frozen=True, omit_defaults=True):
    """One chronicle's row in the directory."""

    chronicle: str
    title: str
    # The era changes with each restore. Keeping it here costs no query, since every command reads the directory.
    era: str = FIRST_ERA


def listings_in(store: Store, rows: Sequence[Row]) -> dict[str, Listing]:
    """Decode the directory's rows into listings by chronicle id, oldest first.

    Raises if a row is damaged or missing.
    """
    try:
        listings = [msgspec.json.decode(unseal(row.state) or b"", type=Listing) for row in rows]
    except (msgspec.DecodeError, UnicodeError):
        listings = []
    if [row.originator_version for row in rows] != list(range(1, len(listings) + 1)):
        raise StorageError(f"The list of chronicles in {store.database} is damaged. Use a backup.")
    return {listing.chronicle: listing for listing in listings}


def titles_of(listings: dict[str, Listing]) -> dict[str, str]:
    return {key: listed.title for key, listed in listings.items()}


def refuse_if_listed(listings: dict[str, Listing], chronicle: str, title: str) -> None:
    """Raise `Refusal` if the ledger already has a chronicle with this id or this title."""
    if chronicle in listings or fold(title) in map(fold, titles_of(listings).values()):
        raise Refusal(f"This ledger already holds '{title}'.", "title_taken", "Use another title, or another {ledger}.")


def next_row(listings: dict[str, Listing], new: Listing) -> Row:
    """Return the directory row that adds `new` to `listings`.

    Two writers who race for a title give their rows the same number, so only one of them is saved.
    """
    refuse_if_listed(listings, new.chronicle, new.title)
    return Row(DIRECTORY, len(listings) + 1, DIRECTORY, seal(msgspec.json.encode(new)))
