"""Disputes on the page: raising one from the players' shared link, and finding those that are open."""

from collections.abc import Collection

from msgspec import Struct

from vitae_ledger import BadInput, Dispute, Handle, Outcome, Refusal
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import HttpError, Key, Request
from vitae_ledger.cli.web.transport.routes import WorkerKind, route
from vitae_ledger.text import plain

LONGEST_NAME = 40
LONGEST_TEXT = 1_000


class SharedDisputeBody(Struct, frozen=True, forbid_unknown_fields=True):
    """A dispute from the players' shared link. That link has no seat, so the player gives a name."""

    entry: int
    text: str
    name: str
    key: Key | None = None

    def record(self, table: Handle) -> Outcome:
        name = plain(" ".join(self.name.split()))
        if not 0 < len(name) <= LONGEST_NAME:
            raise BadInput(f"Give your name, in at most {LONGEST_NAME} characters.")
        if len(self.text) > LONGEST_TEXT:
            raise BadInput(f"Say it in at most {LONGEST_TEXT:,} characters.")
        if self.entry < 1 or table.entry(min(self.entry, table.entries + 1)) is None:
            raise Refusal("There is no such entry in the journal.", "no_entry")
        return table.record(Dispute(self.entry, self.text), author=f"{name} (player)", key=self.key)


def open_disputes(handle: Handle, rulings: Collection[int]) -> dict[int, list[Answer]]:
    """Return the open disputes of these entries, by the disputed entry's number, oldest first."""
    found: dict[int, list[Answer]] = {}
    for logged in handle.log(event="EntryDisputed", after=min(rulings), limit=None) if rulings else ():
        if logged.target and logged.target in rulings and logged.is_an_open_dispute:
            found.setdefault(logged.target, []).append(answers.entry(logged))
    return found


@route("POST dispute", WorkerKind.TAPS, "anyone")
def dispute(request: Request) -> Answer:
    """Record a dispute from the players' shared link. A seat uses `POST record` instead."""
    if not request.visitor.shares_a_link:
        raise HttpError(403, "This link signs its own disputes, on the Dispute form.")
    body, table = request.body(SharedDisputeBody), request.handle()
    return {"entry": request.record(lambda: body.record(table)).entry}
