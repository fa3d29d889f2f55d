"""What the server's channels are used for. It is kept in the ledger's memos, so it outlives a restart."""

from typing import Literal, TypeVar, get_args

import msgspec
from msgspec import Struct

from vitae_ledger import Chronicle

T = TypeVar("T")

# A feed is a channel that the bot keeps up to date by itself.
FeedName = Literal["storytellers", "log"]
FEEDS: tuple[FeedName, ...] = get_args(FeedName)


class FeedCursor(Struct, frozen=True):
    """How far a feed has come: its last entry, and the id of the message that held it."""

    channel: int
    entry: int
    message: int


class SceneTie(Struct, frozen=True):
    """The id of a channel's side scene, which no later one shares, and the id of the command that tied them."""

    scene: str
    since: int


class ChannelMemos:
    def __init__(self, chronicle: Chronicle, guild: int) -> None:
        self._chronicle = chronicle
        self._prefix = f"discord/{guild}/"

    def cursor(self, feed: FeedName) -> FeedCursor | None:
        return self._read(f"feed/{feed}", FeedCursor)

    def save_cursor(self, feed: FeedName, cursor: FeedCursor | None) -> None:
        self._write(f"feed/{feed}", cursor)

    def feed_in(self, channel: int) -> FeedName | None:
        return next((feed for feed in FEEDS if (cursor := self.cursor(feed)) and cursor.channel == channel), None)

    def ties(self) -> dict[int, SceneTie]:
        """By channel."""
        return self._read("ties", dict[int, SceneTie]) or {}

    def legacy_tie(self, channel: int) -> str | None:
        """Release 0.2 kept each channel's tie by itself, as the scene's title."""
        return self._read(f"scene/{channel}", str)

    def tie(self, channel: int, scene: SceneTie | None) -> None:
        if self.legacy_tie(channel):
            self._write(f"scene/{channel}", None)
        self._write("ties", {key: tie for key, tie in (self.ties() | {channel: scene}).items() if tie})

    def unanswered(self) -> set[int]:
        """The requests whose channels have yet to hear what became of them."""
        return self._read("unanswered", set[int]) or set()

    def save_unanswered(self, requests: set[int]) -> None:
        self._write("unanswered", requests)

    def raised_in(self, entry: int) -> int | None:
        """The channel where this entry was requested or disputed."""
        return self._read(f"raised/{entry}", int)

    def save_raised_in(self, entry: int, channel: int) -> None:
        self._write(f"raised/{entry}", channel)

    def _read(self, name: str, kind: type[T]) -> T | None:
        stored = self._chronicle.memo(self._prefix + name)
        return msgspec.json.decode(stored, type=kind) if stored else None

    def _write(self, name: str, value: object) -> None:
        self._chronicle.keep_memo(self._prefix + name, b"" if value is None else msgspec.json.encode(value))
