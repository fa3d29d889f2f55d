"""The stream that lists a ledger's chronicles."""

import msgspec
from msgspec import Struct

from vitae_ledger.ledger.entries import seal, unseal
from vitae_ledger.ledger.errors import Refusal, StorageError
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.store import Row, Store

_STREAM = "directory"


class _Listing(Struct):
    chronicle: str
    title: str


def read_titles(store: Store) -> dict[str, str]:
    """By chronicle id, oldest first."""
    try:
        listings = [msgspec.json.decode(unseal(row.state) or b"", type=_Listing) for row in store.read(_STREAM)]
    except msgspec.DecodeError:
        raise StorageError(f"The list of chronicles in {store.database} is damaged. Use a backup.") from None
    return {listing.chronicle: listing.title for listing in listings}


def listing(titles: dict[str, str], chronicle: str, title: str) -> Row:
    """The row that adds a chronicle to `titles`. Its number makes two who race for a title collide."""
    if chronicle in titles or fold(title) in map(fold, titles.values()):
        raise Refusal(f"This ledger already holds '{title}'. Use another title, or another --ledger.")
    return Row(_STREAM, len(titles) + 1, _STREAM, seal(msgspec.json.encode(_Listing(chronicle, title))))
