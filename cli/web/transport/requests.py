"""A request as a route's handler gets it: who is asking, what they sent, and the handle through which they act."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

import msgspec

from vitae_ledger import BadInput, Chronicle, Handle, Refusal, StorageError
from vitae_ledger.cli.rates import WriteRates, record_unless
from vitae_ledger.cli.settings import Settings
from vitae_ledger.cli.web.auto_backups import BackupRunner
from vitae_ledger.cli.web.reach.presence import Presence
from vitae_ledger.cli.web.shelf import ChronicleRef, OpenLedgers
from vitae_ledger.cli.web.transport.access import Visitor
from vitae_ledger.cli.web.transport.late_taps import refusal_if_moved_on
from vitae_ledger.cli.web.transport.site import AppRun, Site

# An entry's or a game session's number: wide enough for one past the last, and narrow enough for the database.
Number = Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)]
# An idempotency key. A request that is sent again with the same key records nothing more.
Key = Annotated[str, msgspec.Meta(min_length=1, max_length=64)]
T = TypeVar("T")
ONLY_A_STORYTELLER = "Only a Storyteller can do that."


class TapQuery(msgspec.Struct, frozen=True):
    """The query that comes with a tap, which says how much of the story its page had seen."""

    # The newest entry that the page showed at the tap.
    seen: Number | None = None
    # The newest entry that the page showed when the tap's dialog was opened.
    begun: Number | None = None
    # The entries that the page itself has recorded since, with commas between their numbers.
    own: str = ""


class HttpError(Exception):
    """A refusal by the server itself, with its HTTP status."""

    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


@dataclass
class Request:
    """A request under api/. It is pickled on its way to a worker, which adds `ledgers`, `rates` and `backup_runner`."""

    method: str
    path: str
    args: dict[str, str]
    data: bytes
    visitor: Visitor
    site: Site
    # The location of a ledger that the server has closed everywhere for this request.
    closed: str | None = None
    ledgers: OpenLedgers = field(init=False)
    rates: WriteRates = field(init=False)
    backup_runner: BackupRunner = field(init=False)
    # Set only for a route that the server runs itself.
    presence: Presence = field(init=False)

    @property
    def app(self) -> AppRun:
        """The state of `vitae app`. Only a route for the "app owner" may ask for it."""
        assert self.site.app
        return self.site.app

    @property
    def ref(self) -> ChronicleRef:
        """The visitor's chronicle. Raises a refusal if none has been opened yet."""
        if self.visitor.ref is None:
            raise Refusal("The Storyteller has not opened a chronicle yet.", "not_open")
        return self.visitor.ref

    @property
    def settings(self) -> Settings:
        """The settings of the visitor's chronicle, or those that were printed at the start if it has none."""
        return self.site.settings.get(self.visitor.ref or ChronicleRef("", ""), self.site.printed)

    @property
    def shared_token(self) -> str | None:
        """The token of the players' shared link, if this chronicle has one."""
        return self.settings.table_token if self.ref in self.site.settings else None

    @property
    def author(self) -> str | None:
        """The name that signs what the owner records. None for other visitors, since a seat signs for itself."""
        return (self.site.author or self.settings.author) if self.visitor.is_owner else None

    def chronicle(self) -> Chronicle:
        """Return the visitor's chronicle, unredacted and with every permission. A player's route must read by `handle`.

        Refuses a query that names another chronicle or era, as from a page that was open before a restore.
        """
        ledger, title = self.ledgers[self.ref.location], self.ref.title
        if title not in ledger.titles:
            raise StorageError(f"The ledger {ledger} was removed, or replaced by one without this chronicle.")
        chronicle = ledger.chronicle(title)
        # Ids and entry numbers mean something else in another chronicle.
        if self.args.get("chronicle", chronicle.id) != chronicle.id:
            raise Refusal("Another chronicle has been opened. Reload the page.", "other_chronicle")
        if "era" in self.args and self.args["era"] != chronicle.era:
            raise Refusal("The chronicle has been restored from a backup since.", "restored")
        return chronicle

    def handle(self) -> Handle:
        """Return the visitor's handle.

        A Storyteller can put `eyes=table` or `eyes=seat:NAME` in the query, to get that viewer's handle instead.
        """
        if (eyes := self.args.get("eyes")) is None:
            return self.visitor.handle(self.chronicle())
        chronicle = self.storyteller_chronicle()
        return chronicle.as_table() if eyes == "table" else chronicle.as_seat(eyes.removeprefix("seat:"))

    def storyteller_handle(self) -> Handle:
        """Return the visitor's own handle, ignoring `eyes`, or raise a 403 if they are no Storyteller."""
        handle = self.visitor.handle(self.chronicle())
        if not handle.sees_everything:
            raise HttpError(403, ONLY_A_STORYTELLER)
        return handle

    def storyteller_chronicle(self) -> Chronicle:
        """Return the chronicle, to a Storyteller only, for what a handle cannot do, like links and exports."""
        self.storyteller_handle()
        return self.chronicle()

    def record(self, record: Callable[[], T], *, tonight: bool = False) -> T:
        """Call `record` and return its result, unless a player records too fast or the tap has come too late.

        A request that was saved before, and is sent again, gets its answer regardless. `tonight` says that the action
        lands in whichever scene is being played.
        """
        chronicle, visitor = self.chronicle(), self.visitor
        head = chronicle.entries
        too_fast = None if visitor.storyteller else self.rates.refusal(visitor, shared=visitor.shares_a_link)
        if refusal := too_fast or self._refusal_if_late(head, tonight):
            return record_unless(refusal, chronicle, record)[0]
        # No transaction is opened here, so that a player's outcome is read from what has been saved.
        outcome = record()
        if not visitor.storyteller and chronicle.entries > head:
            self.rates.count(visitor)
        return outcome

    def _refusal_if_late(self, head: int, tonight: bool) -> Refusal | None:
        """Return a refusal if the turn that the tap was meant for has passed, or with `tonight` its scene or night."""
        tap = self.query(TapQuery)
        if tap.seen is None:
            return None
        since = min(tap.seen, tap.begun or tap.seen) if tonight else tap.seen
        own = tap.own.split(",")
        if all(str(number) in own for number in range(since + 1, head + 1)):
            return None
        return refusal_if_moved_on(self.handle(), since=since, turns_since=tap.seen, own=own)

    def query(self, kind: type[T]) -> T:
        """Parse the query string as a `kind`, or raise `BadInput`."""
        try:
            return msgspec.convert(self.args, kind, strict=False)
        except msgspec.ValidationError:
            raise _not_understood() from None

    def body(self, kind: type[T]) -> T:
        """Parse the JSON body as a `kind`, or raise `BadInput`."""
        try:
            return msgspec.json.decode(self.data, type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise _not_understood() from None


def _not_understood() -> BadInput:
    return BadInput("The request cannot be understood.")
