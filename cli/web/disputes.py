"""The one thing that a player can record."""

import time
from collections import deque

from msgspec import Struct

from vitae_ledger import BadInput, Chronicle, Dispute, Refusal
from vitae_ledger.cli.text import plain
from vitae_ledger.cli.web.reading import Answer

LONGEST_NAME = 40
LONGEST_TEXT = 1_000
# Nothing is ever deleted from a ledger, so a shared link must not be able to flood it.
MOST_IN_A_WHILE = 20
_WHILE_MINUTES = 10


class DisputeRequest(Struct, frozen=True, forbid_unknown_fields=True):
    entry: int
    text: str
    name: str


class DisputeBox:
    """For one thread at a time, like the chronicle that it is given."""

    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=MOST_IN_A_WHILE)

    def take(self, chronicle: Chronicle, request: DisputeRequest) -> Answer:
        name = plain(" ".join(request.name.split()))
        if not 0 < len(name) <= LONGEST_NAME:
            raise BadInput(f"Give your name, in at most {LONGEST_NAME} characters.")
        if len(request.text) > LONGEST_TEXT:
            raise BadInput(f"Say it in at most {LONGEST_TEXT:,} characters.")
        if len(self._recent) == MOST_IN_A_WHILE and time.monotonic() - self._recent[0] < _WHILE_MINUTES * 60:
            raise Refusal(
                f"The table has raised {MOST_IN_A_WHILE} disputes in {_WHILE_MINUTES} minutes. Wait a little."
            )
        if not _players_see(chronicle, request.entry):
            raise Refusal("There is no such entry in the journal.")
        outcome = chronicle.record(Dispute(request.entry, request.text, by_player=True), author=f"{name} (player)")
        self._recent.append(time.monotonic())
        # An outcome keeps no secrets, so only its number goes back.
        return {"entry": outcome.entry}


def _players_see(chronicle: Chronicle, entry: int) -> bool:
    nearest = chronicle.log(before=max(entry, 0) + 1, limit=1, for_players=True)
    return [found.entry for found in nearest] == [entry]
