"""Disputes on the page: raising one from the players' shared link, and finding those that are open."""

from collections.abc import Collection

from msgspec import Struct

from vitae_ledger import BadInput, Dispute, Handle, Outcome, Refusal
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Key, Rejected, Request
from vitae_ledger.cli.web.transport.routes import Work, route
from vitae_ledger.text import plain

LONGEST_NAME = 40
LONGEST_TEXT = 1_000


class SharedDispute(Struct, frozen=True, forbid_unknown_fields=True):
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


def open_disputes(viewer: Handle, rulings: Collection[int]) -> dict[int, list[Answer]]:
    """The open disputes of these rulings, by ruling, oldest first."""
    found: dict[int, list[Answer]] = {}
    for told in viewer.log(event="EntryDisputed", after=min(rulings), limit=None) if rulings else ():
        if told.target and told.target in rulings and told.is_an_open_dispute:
            found.setdefault(told.target, []).append(answers.entry(told))
    return found


@route("POST dispute", Work.RECORDING, "anyone")
def dispute(request: Request) -> Answer:
    if not request.visitor.shares_a_link:
        raise Rejected(403, "This link signs its own disputes, on the Dispute form.")
    raised, table = request.body(SharedDispute), request.handle()
    return {"entry": request.record(lambda: raised.record(table)).entry}
