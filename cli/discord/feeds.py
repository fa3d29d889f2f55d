"""The feeds: the Storytellers' channel and the log channel, which get new entries from every front end."""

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
from vitae_ledger.wording.lines import Line, TextCell
from vitae_ledger.wording.replay_lines import recap_lines

POLL_SECONDS = 2.0
RETRY_SECONDS = 30.0
# The most entries that are read at once.
BATCH = 50
# Matches the start of an entry's line in a post. Users' text cannot match, since its asterisks are escaped.
_ENTRY_NUMBER = re.compile(r"^\*\*#(\d+)\*\*", re.MULTILINE)
_log = logging.getLogger(__name__)

# The number of the last entry in a message, and the message.
Post = tuple[int, Message]


def _cursor_at(message: discord.Message) -> FeedCursor | None:
    """Return the cursor just after one of the bot's posts, or None if the post holds no entry number."""
    numbers = _ENTRY_NUMBER.findall(message.content)
    return FeedCursor(message.channel.id, int(numbers[-1]), message.id) if numbers else None


class BackgroundPoster(ABC):
    """A background task that posts whatever is due: when it is woken, when it polls, and again after a failure."""

    # How a warning names the channel.
    title: str
    # Whether the poster also checks the ledger every few seconds, without being woken.
    polls = True
    # Whether the poster reads the channel's history, which takes one more permission.
    _is_a_feed = False
    # After a start or a failure, a post may have reached Discord without the cursor having been saved.
    _may_have_posted = True
    _channel = 0
    # Why posts are waiting, if the last attempt failed.
    problem = ""

    def __init__(self, client: discord.Client, guild: int, workers: Workers) -> None:
        self._client, self._guild, self._workers = client, guild, workers
        self._woken, self._posting = asyncio.Event(), asyncio.Lock()

    @abstractmethod
    async def _post_batch(self) -> bool:
        """Post some of what is due, and return whether there may be more."""

    def warnings(self) -> list[str]:
        """Return the warnings to show a Storyteller who has just recorded something."""
        return [self.problem] if self.problem else []

    def wake(self) -> None:
        self._woken.set()

    async def follow(self) -> None:
        """Post what is due, and wait for more, until the task is cancelled."""
        while True:
            self._woken.clear()
            await self.catch_up()
            with suppress(TimeoutError):
                async with asyncio.timeout(RETRY_SECONDS if self.problem else POLL_SECONDS if self.polls else None):
                    await self._woken.wait()

    async def catch_up(self) -> None:
        """Post everything that is due. A failure is logged and stored in `problem`, and not raised."""
        try:
            async with self._posting:
                while await self._post_batch():
                    pass
        except VitaeError as error:
            self._failed(error.worded(TERMS))
        except FAILURES as error:
            cause = await why_not_posted(error, self._client, self._guild, self._channel, as_a_feed=self._is_a_feed)
            self._failed(cause)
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
    """Posts entries to one channel in order, and once each. A cursor in the ledger's memos marks its progress."""

    name: FeedName
    _is_a_feed = True
    # The cursor and the newest entry when there was last nothing to post.
    _caught_up_at: tuple[FeedCursor, int] | None = None

    @abstractmethod
    def _posts_after(self, chronicle: Chronicle, entry: int) -> list[Post]:
        """Return the next batch of posts, for the entries after number `entry`."""

    async def _before_post(self, channel: int) -> None:
        """Raise an error if the next post must not go to this channel. By default, any channel will do."""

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
            # For a repeated nonce, Discord returns the earlier post, which may hold other entries.
            reached = _cursor_at(posted) or FeedCursor(channel.id, last, posted.id)
            if not await self._advance_cursor(cursor, reached) or reached.entry != last:
                break
            cursor = reached
        return True

    def _next_batch(self, chronicle: Chronicle) -> tuple[FeedCursor | None, list[Post]]:
        """Return the saved cursor, which is None if the feed has no channel, and the posts that come next."""
        cursor = ChannelMemos(chronicle, self._guild).cursor(self.name)
        if cursor is None or (now := (cursor, chronicle.entries)) == self._caught_up_at:
            return cursor, []
        posts = self._posts_after(chronicle, cursor.entry)
        self._caught_up_at = None if posts else now
        return cursor, posts

    async def _last_post_since(self, channel: discord.PartialMessageable, cursor: FeedCursor) -> FeedCursor:
        """Return the cursor advanced past any posts of the bot's that are already in the channel's history."""
        async for message in channel.history(limit=None, after=discord.Object(cursor.message)):
            if message.author == self._client.user:
                cursor = _cursor_at(message) or cursor
        return cursor

    async def _advance_cursor(self, old: FeedCursor, new: FeedCursor) -> bool:
        """Save the `new` cursor and return True, unless /channel has replaced the `old` one in the meantime."""

        def move(memos: ChannelMemos) -> bool:
            if unchanged := memos.cursor(self.name) == old:
                memos.save_cursor(self.name, new)
            return unchanged

        return await self._workers.run(lambda c: c.atomically(lambda: move(ChannelMemos(c, self._guild))))


class StorytellersFeed(ChannelFeed):
    """Posts each open request and dispute, with its buttons, to the Storytellers' private channel."""

    name, title = "storytellers", "the Storytellers' channel"

    def _posts_after(self, chronicle: Chronicle, entry: int) -> list[Post]:
        requests = chronicle.whole_log(pending=True, after=entry)
        disputes = (one for one in chronicle.whole_log(event="EntryDisputed", after=entry) if one.is_an_open_dispute)
        waiting = islice(heapq.merge(requests, disputes, key=lambda found: found.entry), BATCH)
        return [(found.entry, settlement_message(chronicle, found)) for found in list(waiting)]

    async def _before_post(self, channel: int) -> None:
        await check_private(self._client, self._guild, channel, await self._workers.run(Chronicle.seats))


class LogFeed(ChannelFeed):
    """Posts the table's view of each entry to the log channel, as many entries to a message as fit."""

    name, title = "log", "the log channel"

    def _posts_after(self, chronicle: Chronicle, entry: int) -> list[Post]:
        posts: list[Post] = []
        table = chronicle.as_table()
        # The table may see nothing in a whole batch, so take the first batch that is not empty.
        starts = range(entry, table.entries, BATCH)
        batches = (table.log(after=start, before=start + BATCH + 1, limit=BATCH) for start in starts)
        for found in next(filter(None, batches), list[LogEntry]()):
            # `turn_and_order` gives the current order, so it goes only under the newest entry.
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
    """Return the line with the hash of the `entry` that opens a game session, which seals all earlier play."""
    return Line(chronicle.show(entry).hash or "", "figures", cells=[TextCell("The seal of all play so far:")])


def _previous_recap(table: Handle, opening: LogEntry) -> list[Line]:
    """Return the recap of the game session before `opening`. Sharing the opening's post, it is posted only once."""
    recap = table.recap(opening.session - 1) if opening.status == "stands" and opening.session else None
    return list(recap_lines(recap)) if recap and recap.lines else []
