"""What the bot remembers about a server's channels. It is stored in the ledger's memos, so it outlives a restart."""

from typing import Literal, TypeVar, get_args

import msgspec
from msgspec import Struct

from vitae_ledger import Chronicle

T = TypeVar("T")

# A feed is a channel to which the bot posts new entries unasked.
FeedName = Literal["storytellers", "log"]
FEEDS: tuple[FeedName, ...] = get_args(FeedName)


class FeedCursor(Struct, frozen=True):
    """A feed's channel and progress: the last entry that was posted, and the id of the message that held it."""

    channel: int
    entry: int
    message: int


class SceneTie(Struct, frozen=True):
    """A channel's tie to a side scene: the scene's id, which is never reused, and the /channel interaction's id."""

    scene: str
    since: int


class ChannelMemos:
    """Reads and writes one server's memos: feed cursors, scene ties, and where requests and disputes were raised."""

    def __init__(self, chronicle: Chronicle, guild: int) -> None:
        self._chronicle = chronicle
        self._prefix = f"discord/{guild}/"

    def cursor(self, feed: FeedName) -> FeedCursor | None:
        return self._read(f"feed/{feed}", FeedCursor)

    def save_cursor(self, feed: FeedName, cursor: FeedCursor | None) -> None:
        self._write(f"feed/{feed}", cursor)

    def feed_in(self, channel: int) -> FeedName | None:
        """Return the name of the feed that uses this channel, if any does."""
        return next((feed for feed in FEEDS if (cursor := self.cursor(feed)) and cursor.channel == channel), None)

    def ties(self) -> dict[int, SceneTie]:
        """Return every scene tie, by channel id."""
        return self._read("ties", dict[int, SceneTie]) or {}

    def legacy_tie(self, channel: int) -> str | None:
        """Return the title of the channel's scene, if release 0.2 stored the tie, which it did in a memo of its own."""
        return self._read(f"scene/{channel}", str)

    def tie(self, channel: int, scene: SceneTie | None) -> None:
        """Tie a channel to a scene, or with None untie it."""
        if self.legacy_tie(channel):
            self._write(f"scene/{channel}", None)
        self._write("ties", {key: tie for key, tie in (self.ties() | {channel: scene}).items() if tie})

    def unanswered(self) -> set[int]:
        """Return the numbers of the requests whose answers have yet to be posted in their channels."""
        return self._read("unanswered", set[int]) or set()

    def save_unanswered(self, requests: set[int]) -> None:
        self._write("unanswered", requests)

    def raised_in(self, entry: int) -> int | None:
        """Return the id of the channel in which this entry was requested or disputed."""
        return self._read(f"raised/{entry}", int)

    def save_raised_in(self, entry: int, channel: int) -> None:
        self._write(f"raised/{entry}", channel)

    def _read(self, name: str, kind: type[T]) -> T | None:
        stored = self._chronicle.memo(self._prefix + name)
        return msgspec.json.decode(stored, type=kind) if stored else None

    def _write(self, name: str, value: object) -> None:
        self._chronicle.keep_memo(self._prefix + name, b"" if value is None else msgspec.json.encode(value))
