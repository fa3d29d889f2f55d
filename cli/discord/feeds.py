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
from vitae_ledger.cli.discord.failures import FAILURES
from vitae_ledger.cli.discord.memos import ChannelMemos, FeedCursor, FeedName
from vitae_ledger.cli.discord.messages import (
    CHANGING_THE_ORDER,
    TERMS,
    Message,
    entry_lines,
    settlement_message,
    turn_and_order,
)
from vitae_ledger.cli.discord.permissions import check_private, why_not_posted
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


def _cursor_at(message: discord.Message) -> FeedCursor | None:
    numbers = _ENTRY_NUMBER.findall(message.content)
    return FeedCursor(message.channel.id, int(numbers[-1]), message.id) if numbers else None


class BackgroundPoster(ABC):
    """It posts what the ledger calls for, whenever it is woken, and again after a failure."""

    title: str
    # Whether it also looks every few seconds.
    polls = True
    # After a start or a failure, a post may have arrived without that being saved.
    _may_have_posted = True
    _channel = 0
    problem = ""

    def __init__(self, client: discord.Client, guild: int, workers: Workers) -> None:
        self._client, self._guild, self._workers = client, guild, workers
        self._woken, self._posting = asyncio.Event(), asyncio.Lock()

    @abstractmethod
    async def _post_batch(self) -> bool:
        """Whether there may be more."""

    def warnings(self) -> list[str]:
        """What to tell a Storyteller who has just recorded something."""
        return [self.problem] if self.problem else []

    def wake(self) -> None:
        self._woken.set()

    async def follow(self) -> None:
        while True:
            self._woken.clear()
            await self.catch_up()
            with suppress(TimeoutError):
                async with asyncio.timeout(RETRY_SECONDS if self.problem else POLL_SECONDS if self.polls else None):
                    await self._woken.wait()

    async def catch_up(self) -> None:
        try:
            async with self._posting:
                while await self._post_batch():
                    pass
        except VitaeError as error:
            self._failed(error.worded(TERMS))
        except FAILURES as error:
            as_a_feed = isinstance(self, ChannelFeed)
            self._failed(await why_not_posted(error, self._client, self._guild, self._channel, as_a_feed=as_a_feed))
        except Exception:
            _log.exception("A feed has failed.")
            self._failed("Something has gone wrong in the bot.")
        else:
            self.problem = ""

    def _failed(self, cause: str) -> None:
        problem = f"Posts to {self.title} are waiting. {cause}"
        if problem != self.problem:
            _log.warning(problem)
        self.problem, self._may_have_posted = problem, True


class ChannelFeed(BackgroundPoster):
    name: FeedName
    # The cursor and the newest entry when there was last nothing to post.
    _caught_up_at: tuple[FeedCursor, int] | None = None

    @abstractmethod
    def _posts_after(self, chronicle: Chronicle, entry: int) -> list[Post]: ...

    async def _before_post(self, channel: int) -> None:
        """Called before each post."""

    async def _post_batch(self) -> bool:
        cursor, posts = await self._workers.run(self._next_batch)
        if cursor is None or not posts:
            return False
        self._channel = cursor.channel
        channel = self._client.get_partial_messageable(cursor.channel)
        if self._may_have_posted:
            found = await self._last_post_since(channel, cursor)
            if found != cursor:
                await self._advance_cursor(cursor, found)
            self._may_have_posted = False
            return True
        for last, message in posts:
            await self._before_post(channel.id)
            posted = await message.post(channel, f"{self.name[0]}{cursor.message}")
            # For a nonce that it knows, Discord gives back the earlier post, which may hold other entries.
            reached = _cursor_at(posted) or FeedCursor(channel.id, last, posted.id)
            if not await self._advance_cursor(cursor, reached) or reached.entry != last:
                break
            cursor = reached
        return True

    def _next_batch(self, chronicle: Chronicle) -> tuple[FeedCursor | None, list[Post]]:
        cursor = ChannelMemos(chronicle, self._guild).cursor(self.name)
        if cursor is None or (now := (cursor, chronicle.entries)) == self._caught_up_at:
            return cursor, []
        posts = self._posts_after(chronicle, cursor.entry)
        self._caught_up_at = None if posts else now
        return cursor, posts

    async def _last_post_since(self, channel: discord.PartialMessageable, cursor: FeedCursor) -> FeedCursor:
        async for message in channel.history(limit=None, after=discord.Object(cursor.message)):
            if message.author == self._client.user:
                cursor = _cursor_at(message) or cursor
        return cursor

    async def _advance_cursor(self, old: FeedCursor, new: FeedCursor) -> bool:
        """False if /channel has changed the feed in the meantime."""

        def move(memos: ChannelMemos) -> bool:
            if unchanged := memos.cursor(self.name) == old:
                memos.save_cursor(self.name, new)
            return unchanged

        return await self._workers.run(lambda c: c.atomically(lambda: move(ChannelMemos(c, self._guild))))


class StorytellersFeed(ChannelFeed):
    """Each open request and dispute, with its buttons."""

    name, title = "storytellers", "the Storytellers' channel"

    def _posts_after(self, chronicle: Chronicle, entry: int) -> list[Post]:
        requests = chronicle.whole_log(pending=True, after=entry)
        disputes = (one for one in chronicle.whole_log(event="EntryDisputed", after=entry) if one.is_an_open_dispute)
        waiting = islice(heapq.merge(requests, disputes, key=lambda found: found.entry), BATCH)
        return [(found.entry, settlement_message(chronicle, found)) for found in list(waiting)]

    async def _before_post(self, channel: int) -> None:
        await check_private(self._client, self._guild, channel, await self._workers.run(Chronicle.seats))


class LogFeed(ChannelFeed):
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
            lines = entry_lines(found, turn_and_order(found, table) if is_current else [])
            if found.command == "session":
                lines += [_seal_line(chronicle, found.entry), *_previous_recap(table, found)]
            if posts and (joined := Message([*posts[-1][1].lines, *lines])).fits:
                posts[-1] = (found.entry, joined)
            else:
                posts.append((found.entry, Message(lines)))
        return posts


def _seal_line(chronicle: Chronicle, entry: int) -> Line:
    """The entry that opens a game session ends the one before, so its hash seals that one."""
    return Line(chronicle.show(entry).hash or "", "figures", cells=[Text("The seal of all play so far:")])


def _previous_recap(table: Handle, opening: LogEntry) -> list[Line]:
    """The recap of the game session before. It goes in the opening's own post, which is made only once."""
    recap = table.recap(opening.session - 1) if opening.status == "stands" and opening.session else None
    return list(replays.recap(recap)) if recap and recap.lines else []
