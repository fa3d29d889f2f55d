"""The two channels that follow the ledger, wherever its entries are made: the Storytellers' and the log."""

import asyncio
import heapq
import logging
import re
from abc import ABC, abstractmethod
from contextlib import suppress
from itertools import islice

import discord

from vitae_ledger import Chronicle, Handle, LogEntry, VitaeError
from vitae_ledger.cli.discord.channels import Channels, Cursor, FeedName
from vitae_ledger.cli.discord.failures import FAILURES, why_not_posted
from vitae_ledger.cli.discord.messages import TERMS, Message
from vitae_ledger.cli.discord.posts import CHANGING_THE_ORDER, signed, to_settle, turn_and_order
from vitae_ledger.cli.discord.privacy import check_private
from vitae_ledger.cli.discord.workers import Workers
from vitae_ledger.wording import replays
from vitae_ledger.wording.lines import Line, Text

POLL_SECONDS = 2.0
RETRY_SECONDS = 30.0
# The most entries that are read at once.
BATCH = 50
# How an entry's line starts. Users' text cannot look like this, since its stars are escaped.
_ENTRY_NUMBER = re.compile(r"^\*\*#(\d+)\*\*", re.MULTILINE)
_log = logging.getLogger(__name__)

# A message, after the number of the last entry in it.
Post = tuple[int, Message]


def _cursor_at(message: discord.Message) -> Cursor | None:
    numbers = _ENTRY_NUMBER.findall(message.content)
    return Cursor(message.channel.id, int(numbers[-1]), message.id) if numbers else None


class Follower(ABC):
    """It posts what the ledger calls for, whenever it is woken, and again after a failure."""

    title: str
    # Whether it also looks every few seconds.
    polls = True
    # After a start or a failure, a post may have arrived without that being saved.
    _in_doubt = True
    _channel = 0
    trouble = ""

    def __init__(self, client: discord.Client, guild: int, workers: Workers) -> None:
        self._client, self._guild, self._workers = client, guild, workers
        self._woken, self._posting = asyncio.Event(), asyncio.Lock()

    @abstractmethod
    async def _post_a_batch(self) -> bool:
        """Whether there may be more."""

    def news(self) -> list[str]:
        """What to tell a Storyteller who has just recorded something."""
        return [self.trouble] if self.trouble else []

    def wake(self) -> None:
        self._woken.set()

    async def follow(self) -> None:
        while True:
            self._woken.clear()
            await self.catch_up()
            with suppress(TimeoutError):
                async with asyncio.timeout(RETRY_SECONDS if self.trouble else POLL_SECONDS if self.polls else None):
                    await self._woken.wait()

    async def catch_up(self) -> None:
        try:
            async with self._posting:
                while await self._post_a_batch():
                    pass
        except VitaeError as error:
            self._failed(error.worded(TERMS))
        except FAILURES as error:
            as_a_feed = isinstance(self, Feed)
            self._failed(await why_not_posted(error, self._client, self._guild, self._channel, as_a_feed=as_a_feed))
        except Exception:
            _log.exception("A feed has failed.")
            self._failed("Something has gone wrong in the bot.")
        else:
            self.trouble = ""

    def _failed(self, cause: str) -> None:
        trouble = f"Posts to {self.title} are waiting. {cause}"
        if trouble != self.trouble:
            _log.warning(trouble)
        self.trouble, self._in_doubt = trouble, True


class Feed(Follower):
    name: FeedName
    # The cursor and the newest entry when there was last nothing to post.
    _level_at: tuple[Cursor, int] | None = None

    @abstractmethod
    def _posts_after(self, chronicle: Chronicle, entry: int) -> list[Post]: ...

    async def _check(self, channel: int) -> None:
        """Called before each post."""

    async def _post_a_batch(self) -> bool:
        cursor, posts = await self._workers.run(self._next_batch)
        if cursor is None or not posts:
            return False
        self._channel = cursor.channel
        channel = self._client.get_partial_messageable(cursor.channel)
        if self._in_doubt:
            found = await self._last_post_since(channel, cursor)
            if found != cursor:
                await self._move(cursor, found)
            self._in_doubt = False
            return True
        for last, message in posts:
            await self._check(channel.id)
            posted = await message.post(channel, f"{self.name[0]}{cursor.message}")
            # For a nonce that it knows, Discord gives back the earlier post, which may hold other entries.
            reached = _cursor_at(posted) or Cursor(channel.id, last, posted.id)
            if not await self._move(cursor, reached) or reached.entry != last:
                break
            cursor = reached
        return True

    def _next_batch(self, chronicle: Chronicle) -> tuple[Cursor | None, list[Post]]:
        cursor = Channels(chronicle, self._guild).cursor(self.name)
        if cursor is None or (now := (cursor, chronicle.entries)) == self._level_at:
            return cursor, []
        posts = self._posts_after(chronicle, cursor.entry)
        self._level_at = None if posts else now
        return cursor, posts

    async def _last_post_since(self, channel: discord.PartialMessageable, cursor: Cursor) -> Cursor:
        async for message in channel.history(limit=None, after=discord.Object(cursor.message)):
            if message.author == self._client.user:
                cursor = _cursor_at(message) or cursor
        return cursor

    async def _move(self, old: Cursor, new: Cursor) -> bool:
        """False if /channel has changed the feed in the meantime."""

        def move(channels: Channels) -> bool:
            if unchanged := channels.cursor(self.name) == old:
                channels.keep_cursor(self.name, new)
            return unchanged

        return await self._workers.run(lambda c: c.atomically(lambda: move(Channels(c, self._guild))))


class StorytellersFeed(Feed):
    """Each open request and dispute, with its buttons."""

    name, title = "storytellers", "the Storytellers' channel"

    def _posts_after(self, chronicle: Chronicle, entry: int) -> list[Post]:
        requests = chronicle.whole_log(pending=True, after=entry)
        disputes = (one for one in chronicle.whole_log(event="EntryDisputed", after=entry) if one.is_an_open_dispute)
        waiting = islice(heapq.merge(requests, disputes, key=lambda found: found.entry), BATCH)
        return [(found.entry, to_settle(chronicle, found)) for found in list(waiting)]

    async def _check(self, channel: int) -> None:
        await check_private(self._client, self._guild, channel, await self._workers.run(Chronicle.seats))


class LogFeed(Feed):
    """The table's view of each entry, as many to a message as fit."""

    name, title = "log", "the log channel"

    def _posts_after(self, chronicle: Chronicle, entry: int) -> list[Post]:
        posts: list[Post] = []
        table = chronicle.as_table()
        starts = range(entry, table.entries, BATCH)
        batches = (table.log(after=start, before=start + BATCH + 1, limit=BATCH) for start in starts)
        for found in next(filter(None, batches), list[LogEntry]()):
            # The order is today's, so it goes only under the newest entry.
            is_current = found.command in CHANGING_THE_ORDER and found.entry == table.entries
            lines = signed(found, turn_and_order(found, table) if is_current else [])
            if found.command == "session":
                lines += [_seal(chronicle, found.entry), *_previously(table, found)]
            if posts and (joined := Message([*posts[-1][1].lines, *lines])).fits:
                posts[-1] = (found.entry, joined)
            else:
                posts.append((found.entry, Message(lines)))
        return posts


def _seal(chronicle: Chronicle, entry: int) -> Line:
    """The entry that opens a game session ends the one before, so its hash seals that one."""
    return Line(chronicle.show(entry).hash or "", "figures", cells=[Text("The seal of all play so far:")])


def _previously(table: Handle, opening: LogEntry) -> list[Line]:
    """The recap of the game session before. It goes in the opening's own post, which is made only once."""
    told = table.recap(opening.session - 1) if opening.status == "stands" and opening.session else None
    return list(replays.recap(told)) if told and told.lines else []
