"""A request as a route gets it: who is asking, what they sent, and the handle through which they act and see."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

import msgspec

from vitae_ledger import BadInput, Chronicle, Handle, LogEntry, Refusal, Status, StorageError
from vitae_ledger.cli.rates import WriteRates, record_unless
from vitae_ledger.cli.settings import Settings
from vitae_ledger.cli.web.auto_backups import Keeper
from vitae_ledger.cli.web.reach.presence import Arrivals
from vitae_ledger.cli.web.shelf import OpenLedgers, Place
from vitae_ledger.cli.web.transport.access import Visitor
from vitae_ledger.cli.web.transport.site import AppRun, Site

# Wide enough for one past the last entry, and narrow enough for the database.
Number = Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)]
Key = Annotated[str, msgspec.Meta(min_length=1, max_length=64)]
T = TypeVar("T")
ONLY_A_STORYTELLER = "Only a Storyteller can do that."
_MOVE_THE_STORY_ON = ("scene", "join", "session", "night", "advance")
_MAY_MOVE_IT = ("undo", "redo", "overturn")
_MOST_MISSED = 500


class Tapped(msgspec.Struct, frozen=True):
    """The newest entry that the page showed at the tap, and those that its own outbox has recorded since."""

    seen: Number | None = None
    # The newest that it showed as the tap's dialog was opened.
    begun: Number | None = None
    own: str = ""


class Rejected(Exception):
    """A refusal by the server itself, with its HTTP status."""

    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


@dataclass
class Request:
    """It is pickled on its way to a worker, which adds its own ledgers, rates and keeper."""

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
    keeper: Keeper = field(init=False)
    # Only where the server answers it itself.
    arrivals: Arrivals = field(init=False)

    @property
    def app(self) -> AppRun:
        """For the owner's routes."""
        assert self.site.app
        return self.site.app

    @property
    def place(self) -> Place:
        if self.visitor.place is None:
            raise Refusal("The Storyteller has not opened a chronicle yet.", "not_open")
        return self.visitor.place

    @property
    def settings(self) -> Settings:
        return self.site.settings.get(self.visitor.place or Place("", ""), self.site.printed)

    @property
    def shared_token(self) -> str | None:
        """The token of the players' shared link, if this chronicle has one."""
        return self.settings.table_token if self.place in self.site.settings else None

    @property
    def author(self) -> str | None:
        """A seat signs for itself."""
        return (self.site.author or self.settings.author) if self.visitor.host else None

    def chronicle(self) -> Chronicle:
        """It can do everything, so a route that is open to players takes their `handle` for all that they get."""
        ledger, title = self.ledgers[self.place.location], self.place.title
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
        """The visitor's own, or with `eyes` in the query, that of the table or of "seat:NAME"."""
        if (eyes := self.args.get("eyes")) is None:
            return self.visitor.handle(self.chronicle())
        _, chronicle = self.as_a_storyteller()
        return chronicle.as_table() if eyes == "table" else chronicle.as_seat(eyes.removeprefix("seat:"))

    def as_a_storyteller(self) -> tuple[Handle, Chronicle]:
        """The handle records. The chronicle is for what no seat can do: links, memos, exports and the seal."""
        chronicle = self.chronicle()
        own = self.visitor.handle(chronicle)
        if not own.sees_everything:
            raise Rejected(403, ONLY_A_STORYTELLER)
        return own, chronicle

    def record(self, record: Callable[[], T], *, tonight: bool = False) -> T:
        """All that records goes through here. What was saved before and is sent again gets its answer regardless.

        `tonight` is for an action that lands in whichever scene is being played.
        """
        chronicle, visitor = self.chronicle(), self.visitor
        head = chronicle.entries
        too_fast = None if visitor.storyteller else self.rates.refusal(visitor, shared=visitor.shares_a_link)
        if refusal := too_fast or self._moved_on(head, tonight):
            return record_unless(refusal, chronicle, record)[0]
        # In no transaction of ours, so that a player's outcome is read from what is saved.
        outcome = record()
        if not visitor.storyteller and chronicle.entries > head:
            self.rates.count(visitor)
        return outcome

    def _moved_on(self, head: int, tonight: bool) -> Refusal | None:
        """A tap was meant for the turn that its page showed, and for the scene and night in which it was begun."""
        tapped = self.query(Tapped)
        if (seen := tapped.seen) is None:
            return None
        own, since = tapped.own.split(","), min(seen, tapped.begun or seen) if tonight else seen
        if all(str(number) in own for number in range(since + 1, head + 1)):
            return None
        missed = self.handle().log(after=since, limit=_MOST_MISSED)
        others = (told for told in missed if str(told.entry) not in own)
        moves = [told for told in others if self._moves_the_story(told, turns=told.entry > seen)]
        if not moves and len(missed) < _MOST_MISSED:
            return None
        last = (moves or missed)[-1]
        return Refusal(f"The story moved on before it arrived (#{last.entry} {last.headline}).", "late")

    def _moves_the_story(self, told: LogEntry, *, turns: bool) -> bool:
        if told.command not in _MAY_MOVE_IT:
            return told.command in _MOVE_THE_STORY_ON or (turns and told.command == "turn")
        before, after = (self.handle().status(at=number, as_seen=True) for number in (told.entry - 1, told.entry))
        return _stage(before) != _stage(after) or (turns and _turns(before) != _turns(after))

    def query(self, kind: type[T]) -> T:
        try:
            return msgspec.convert(self.args, kind, strict=False)
        except msgspec.ValidationError:
            raise _not_understood() from None

    def body(self, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self.data, type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise _not_understood() from None


def _stage(status: Status) -> object:
    # Scenes in the past are listed only at the newest entry.
    sides = [side.id for side in status.scenes if not side.past]
    return status.date, status.session, sides, {view.id: view.scene for view in status.characters if view.scene}


def _turns(status: Status) -> list[int]:
    return [status.turn, *(side.turn for side in status.scenes if not side.past)]


def _not_understood() -> BadInput:
    return BadInput("The request cannot be understood.")
