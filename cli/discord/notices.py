"""What a channel is owed, wherever it is recorded: the answers to its requests, and the end of its scene."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import discord

from vitae_ledger import CATALOGUE, Chronicle, Handle, LogEntry
from vitae_ledger.cli.discord.channels import Channels, Tie
from vitae_ledger.cli.discord.failures import FAILURES, is_deleted
from vitae_ledger.cli.discord.feeds import BATCH, Follower
from vitae_ledger.cli.discord.messages import Message, said
from vitae_ledger.cli.discord.posts import announcement, signed
from vitae_ledger.cli.discord.workers import Workers

_UNTIED = "This channel's scene is over. Commands here are no longer for it, but for the present."
_log = logging.getLogger(__name__)


class _Notice(NamedTuple):
    subject: str
    message: Message | None
    nonce: str
    # Saves that it is no longer owed.
    settle: Callable[[Chronicle], None]


# A notice is worded only when its turn comes, since a slow channel can take long over those before it.
_Owed = Callable[[Chronicle], _Notice | None]


def _answer(request: LogEntry, table: Handle) -> Message | None:
    """The entry that answered it. Failing that, the request itself says what became of it."""
    if request.settlement == "withdrawn":
        return None
    if request.settlement != "lapsed" and (answer := announcement(request.settled_by or 0, table)):
        return answer
    seen = table.entry(request.entry)
    return Message(signed(seen)) if seen and seen.settlement else None


def _notice_of_answer(guild: int, channel: int, number: int, chronicle: Chronicle) -> _Notice | None:
    if (request := chronicle.entry(number)) is None or request.pending:
        return None

    def settle(chronicle: Chronicle) -> None:
        # It may have been answered anew while a slow channel took the post.
        if (now := chronicle.entry(number)) and now.settled_by == request.settled_by:
            channels = Channels(chronicle, guild)
            channels.keep_unanswered(channels.unanswered() - {number})

    message = None if Channels(chronicle, guild).feed_in(channel) else _answer(request, chronicle.as_table())
    return _Notice(f"the answer to request #{number}", message, f"r{number}-{request.settled_by}", settle)


def _notice_of_end(guild: int, channel: int, tie: Tie, _: Chronicle) -> _Notice:
    def settle(chronicle: Chronicle) -> None:
        if (channels := Channels(chronicle, guild)).ties().get(channel) == tie:
            channels.tie(channel, None)

    return _Notice("the news that its scene is over", said(_UNTIED), f"u{tie.since}", settle)


def _owed(guild: int, chronicle: Chronicle) -> defaultdict[int, list[_Owed]]:
    """By channel, oldest first."""
    channels, owed = Channels(chronicle, guild), defaultdict[int, list[_Owed]](list)
    # Scenes are read first, so that one which ends meanwhile is not told before the requests that lapse with it.
    ties = channels.ties()
    still_open = {scene.id for scene in chronicle.status().scenes} if ties else set()
    unanswered = channels.unanswered()
    waiting = {found.entry for found in chronicle.whole_log(pending=True)}
    # Undoing an answer makes its request wait again.
    if again := set(filter(channels.raised_in, waiting - unanswered)):
        chronicle.atomically(lambda: channels.keep_unanswered(channels.unanswered() | again))
    for request in sorted(unanswered - waiting):
        channel = channels.raised_in(request) or 0
        owed[channel].append(partial(_notice_of_answer, guild, channel, request))
    for channel, tie in ties.items():
        if tie.scene not in still_open:
            owed[channel].append(partial(_notice_of_end, guild, channel, tie))
    return owed


def _settles_nothing(found: LogEntry) -> bool:
    """True of most entries, so that they cost no more when hundreds of requests wait."""
    return CATALOGUE[found.command].takes_a_character and found.command != "set" and not found.remarks


class Outbox(Follower):
    """One channel's notices, in order. They wait for as long as the channel is shut, unless it is deleted."""

    polls = False

    def __init__(self, client: discord.Client, guild: int, workers: Workers, channel: int) -> None:
        super().__init__(client, guild, workers)
        self._channel, self.title = channel, f"the channel {channel}"
        self._lost: list[str] = []
        self._told = ""

    def news(self) -> list[str]:
        """Each piece only once, since a thread may be locked for good."""
        news = [_lost_with_the_channel(self._lost)] if self._lost else []
        news += [self.trouble] if self.trouble not in ("", self._told) else []
        self._lost, self._told = [], self.trouble
        return news

    async def _post_a_batch(self) -> bool:
        settled = False
        for owed in (await self._workers.run(partial(_owed, self._guild)))[self._channel]:
            if notice := await self._workers.run(owed):
                await self._deliver(notice)
                settled = True
        return settled

    async def _deliver(self, notice: _Notice) -> None:
        try:
            if notice.message:
                await notice.message.post(self._client.get_partial_messageable(self._channel), notice.nonce)
        except FAILURES as error:
            if not is_deleted(error):
                await self._learn_its_name()
                raise
            _log.warning(_lost_with_the_channel([notice.subject]))
            self._lost.append(notice.subject)
        self._told = ""
        await self._workers.run(lambda chronicle: chronicle.atomically(partial(notice.settle, chronicle)))

    async def _learn_its_name(self) -> None:
        with suppress(*FAILURES):
            if name := getattr(await self._client.fetch_channel(self._channel), "name", None):
                self.title = f"the channel #{name}"


def _lost_with_the_channel(subjects: list[str]) -> str:
    return f"A channel was deleted before it got {', '.join(subjects)}."


class Notices(Follower):
    """It finds the channels that are owed something. Each has its own outbox, so that none waits for another."""

    title = "the channels of requests and scenes"
    # The newest entry when the outboxes were last woken.
    _level_at = 0

    def __init__(self, client: discord.Client, guild: int, workers: Workers) -> None:
        super().__init__(client, guild, workers)
        self.outboxes: dict[int, Outbox] = {}
        self._tasks: list[asyncio.Task[None]] = []

    def news(self) -> list[str]:
        return super().news() + [news for outbox in self.outboxes.values() for news in outbox.news()]

    async def follow(self) -> None:
        try:
            await super().follow()
        finally:
            for task in self._tasks:
                task.cancel()

    async def _post_a_batch(self) -> bool:
        for channel in await self._workers.run(self._newly_owed):
            if channel not in self.outboxes:
                self.outboxes[channel] = Outbox(self._client, self._guild, self._workers, channel)
                self._tasks.append(asyncio.create_task(self.outboxes[channel].follow()))
            self.outboxes[channel].wake()
        return False

    def _newly_owed(self, chronicle: Chronicle) -> list[int]:
        if (newest := chronicle.entries) == self._level_at:
            return []
        recent = self._level_at and newest - self._level_at < BATCH
        quiet = recent and all(map(_settles_nothing, chronicle.log(after=self._level_at, limit=None)))
        channels = [] if quiet else list(_owed(self._guild, chronicle))
        self._level_at = newest
        return channels
