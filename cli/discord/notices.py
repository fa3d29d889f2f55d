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
from vitae_ledger.cli.discord.failures import FAILURES, is_deleted_channel
from vitae_ledger.cli.discord.feeds import BATCH, BackgroundPoster
from vitae_ledger.cli.discord.memos import ChannelMemos, SceneTie
from vitae_ledger.cli.discord.messages import Message, announcement, entry_lines, text_message
from vitae_ledger.cli.discord.workers import Workers

_UNTIED = "This channel's scene is over. Commands here are no longer for it, but for the present."
_log = logging.getLogger(__name__)


class _Notice(NamedTuple):
    subject: str
    message: Message | None
    nonce: str
    # Saves that it is no longer owed.
    mark_sent: Callable[[Chronicle], None]


# A notice is worded only when its turn comes, since a slow channel can take long over those before it.
_NoticeFactory = Callable[[Chronicle], _Notice | None]


def _answer_message(request: LogEntry, table: Handle) -> Message | None:
    """The entry that answered it. Failing that, the request itself says what became of it."""
    if request.settlement == "withdrawn":
        return None
    if request.settlement != "lapsed" and (answer := announcement(request.settled_by or 0, table)):
        return answer
    seen = table.entry(request.entry)
    return Message(entry_lines(seen)) if seen and seen.settlement else None


def _notice_of_answer(guild: int, channel: int, number: int, chronicle: Chronicle) -> _Notice | None:
    if (request := chronicle.entry(number)) is None or request.pending:
        return None

    def mark_sent(chronicle: Chronicle) -> None:
        # It may have been answered anew while a slow channel took the post.
        if (now := chronicle.entry(number)) and now.settled_by == request.settled_by:
            memos = ChannelMemos(chronicle, guild)
            memos.save_unanswered(memos.unanswered() - {number})

    message = (
        None if ChannelMemos(chronicle, guild).feed_in(channel) else _answer_message(request, chronicle.as_table())
    )
    return _Notice(f"the answer to request #{number}", message, f"r{number}-{request.settled_by}", mark_sent)


def _notice_of_end(guild: int, channel: int, tie: SceneTie, _: Chronicle) -> _Notice:
    def mark_sent(chronicle: Chronicle) -> None:
        if (memos := ChannelMemos(chronicle, guild)).ties().get(channel) == tie:
            memos.tie(channel, None)

    return _Notice("the news that its scene is over", text_message(_UNTIED), f"u{tie.since}", mark_sent)


def _pending_notices(guild: int, chronicle: Chronicle) -> defaultdict[int, list[_NoticeFactory]]:
    """By channel, oldest first."""
    memos, pending = ChannelMemos(chronicle, guild), defaultdict[int, list[_NoticeFactory]](list)
    # Scenes are read first, so that one which ends meanwhile is not told before the requests that lapse with it.
    ties = memos.ties()
    still_open = {scene.id for scene in chronicle.status().scenes} if ties else set()
    unanswered = memos.unanswered()
    waiting = {found.entry for found in chronicle.whole_log(pending=True)}
    # Undoing an answer makes its request wait again.
    if again := set(filter(memos.raised_in, waiting - unanswered)):
        chronicle.atomically(lambda: memos.save_unanswered(memos.unanswered() | again))
    for request in sorted(unanswered - waiting):
        channel = memos.raised_in(request) or 0
        pending[channel].append(partial(_notice_of_answer, guild, channel, request))
    for channel, tie in ties.items():
        if tie.scene not in still_open:
            pending[channel].append(partial(_notice_of_end, guild, channel, tie))
    return pending


def _settles_nothing(found: LogEntry) -> bool:
    """True of most entries, so that they cost no more when hundreds of requests wait."""
    return CATALOGUE[found.command].takes_a_character and found.command != "set" and not found.remarks


class ChannelOutbox(BackgroundPoster):
    """One channel's notices, in order. They wait for as long as the channel is shut, unless it is deleted."""

    polls = False

    def __init__(self, client: discord.Client, guild: int, workers: Workers, channel: int) -> None:
        super().__init__(client, guild, workers)
        self._channel, self.title = channel, f"the channel {channel}"
        self._lost: list[str] = []
        self._reported_problem = ""

    def warnings(self) -> list[str]:
        """Each piece only once, since a thread may be locked for good."""
        warnings = [_deleted_channel_warning(self._lost)] if self._lost else []
        warnings += [self.problem] if self.problem not in ("", self._reported_problem) else []
        self._lost, self._reported_problem = [], self.problem
        return warnings

    async def _post_batch(self) -> bool:
        settled = False
        for pending in (await self._workers.run(partial(_pending_notices, self._guild)))[self._channel]:
            if notice := await self._workers.run(pending):
                await self._deliver(notice)
                settled = True
        return settled

    async def _deliver(self, notice: _Notice) -> None:
        try:
            if notice.message:
                await notice.message.post(self._client.get_partial_messageable(self._channel), notice.nonce)
        except FAILURES as error:
            if not is_deleted_channel(error):
                await self._fetch_channel_name()
                raise
            _log.warning(_deleted_channel_warning([notice.subject]))
            self._lost.append(notice.subject)
        self._reported_problem = ""
        await self._workers.run(lambda chronicle: chronicle.atomically(partial(notice.mark_sent, chronicle)))

    async def _fetch_channel_name(self) -> None:
        with suppress(*FAILURES):
            if name := getattr(await self._client.fetch_channel(self._channel), "name", None):
                self.title = f"the channel #{name}"


def _deleted_channel_warning(subjects: list[str]) -> str:
    return f"A channel was deleted before it got {', '.join(subjects)}."


class NoticeDispatcher(BackgroundPoster):
    """It finds the channels that are owed something. Each has its own outbox, so that none waits for another."""

    title = "the channels of requests and scenes"
    # The newest entry when the outboxes were last woken.
    _caught_up_at = 0

    def __init__(self, client: discord.Client, guild: int, workers: Workers) -> None:
        super().__init__(client, guild, workers)
        self.outboxes: dict[int, ChannelOutbox] = {}
        self._tasks: list[asyncio.Task[None]] = []

    def warnings(self) -> list[str]:
        return super().warnings() + [warning for outbox in self.outboxes.values() for warning in outbox.warnings()]

    async def follow(self) -> None:
        try:
            await super().follow()
        finally:
            for task in self._tasks:
                task.cancel()

    async def _post_batch(self) -> bool:
        for channel in await self._workers.run(self._channels_to_wake):
            if channel not in self.outboxes:
                self.outboxes[channel] = ChannelOutbox(self._client, self._guild, self._workers, channel)
                self._tasks.append(asyncio.create_task(self.outboxes[channel].follow()))
            self.outboxes[channel].wake()
        return False

    def _channels_to_wake(self, chronicle: Chronicle) -> list[int]:
        if (newest := chronicle.entries) == self._caught_up_at:
            return []
        recent = self._caught_up_at and newest - self._caught_up_at < BATCH
        quiet = recent and all(map(_settles_nothing, chronicle.log(after=self._caught_up_at, limit=None)))
        memos = [] if quiet else list(_pending_notices(self._guild, chronicle))
        self._caught_up_at = newest
        return memos
