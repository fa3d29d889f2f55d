"""What the server's channels are used for. It is kept in the ledger's memos, so it outlives a restart."""

from typing import Literal, TypeVar, get_args

import msgspec
from msgspec import Struct

from vitae_ledger import Chronicle

T = TypeVar("T")

# A feed is a channel that the bot keeps up to date by itself.
FeedName = Literal["storytellers", "log"]
FEEDS: tuple[FeedName, ...] = get_args(FeedName)


class Cursor(Struct, frozen=True):
    """How far a feed has come: its last entry, and the id of the message that held it."""

    channel: int
    entry: int
    message: int


class Tie(Struct, frozen=True):
    """The id of a channel's side scene, which no later one shares, and the id of the command that tied them."""

    scene: str
    since: int


class Channels:
    def __init__(self, chronicle: Chronicle, guild: int) -> None:
        self._chronicle = chronicle
        self._prefix = f"discord/{guild}/"

    def cursor(self, feed: FeedName) -> Cursor | None:
        return self._read(f"feed/{feed}", Cursor)

    def keep_cursor(self, feed: FeedName, cursor: Cursor | None) -> None:
        self._keep(f"feed/{feed}", cursor)

    def feed_in(self, channel: int) -> FeedName | None:
        return next((feed for feed in FEEDS if (cursor := self.cursor(feed)) and cursor.channel == channel), None)

    def ties(self) -> dict[int, Tie]:
        """By channel."""
        return self._read("ties", dict[int, Tie]) or {}

    def older_tie(self, channel: int) -> str | None:
        """Release 0.2 kept each channel's tie by itself, as the scene's title."""
        return self._read(f"scene/{channel}", str)

    def tie(self, channel: int, scene: Tie | None) -> None:
        if self.older_tie(channel):
            self._keep(f"scene/{channel}", None)
        self._keep("ties", {key: tie for key, tie in (self.ties() | {channel: scene}).items() if tie})

    def unanswered(self) -> set[int]:
        """The requests whose channels have yet to hear what became of them."""
        return self._read("unanswered", set[int]) or set()

    def keep_unanswered(self, requests: set[int]) -> None:
        self._keep("unanswered", requests)

    def raised_in(self, entry: int) -> int | None:
        """The channel where this entry was requested or disputed."""
        return self._read(f"raised/{entry}", int)

    def keep_raised_in(self, entry: int, channel: int) -> None:
        self._keep(f"raised/{entry}", channel)

    def _read(self, name: str, kind: type[T]) -> T | None:
        kept = self._chronicle.memo(self._prefix + name)
        return msgspec.json.decode(kept, type=kind) if kept else None

    def _keep(self, name: str, value: object) -> None:
        self._chronicle.keep_memo(self._prefix + name, b"" if value is None else msgspec.json.encode(value))
