"""Notices to ordinary channels: the answer to a request that was made there, and the end of the channel's scene.

A notice is posted whichever front end recorded the answer or ended the scene.
"""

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
    # What the notice is about, for the warning if its channel has been deleted.
    subject: str
    # None if there is nothing to post, and the notice only has to be marked as sent.
    message: Message | None
    nonce: str
    # Updates the memos, so that the notice is no longer pending.
    mark_sent: Callable[[Chronicle], None]


# A notice is built just before it is posted, since the ledger can change while a slow channel takes earlier ones.
_NoticeFactory = Callable[[Chronicle], _Notice | None]


def _answer_message(request: LogEntry, table: Handle) -> Message | None:
    """Return the post about a request's answer, or None if the request was withdrawn or the table may see nothing.

    It shows the answering entry. If the request lapsed or the answer is private, it shows the request with its result.
    """
    if request.settlement == "withdrawn":
        return None
    if request.settlement != "lapsed" and (answer := announcement(request.settled_by or 0, table)):
        return answer
    seen = table.entry(request.entry)
    return Message(entry_lines(seen)) if seen and seen.settlement else None


def _notice_of_answer(guild: int, channel: int, number: int, chronicle: Chronicle) -> _Notice | None:
    """Return the notice that request `number` has been answered, or None if the request is waiting again."""
    if (request := chronicle.entry(number)) is None or request.pending:
        return None

    def mark_sent(chronicle: Chronicle) -> None:
        # The request may have been answered anew while the post was being sent.
        if (now := chronicle.entry(number)) and now.settled_by == request.settled_by:
            memos = ChannelMemos(chronicle, guild)
            memos.save_unanswered(memos.unanswered() - {number})

    message = (
        None if ChannelMemos(chronicle, guild).feed_in(channel) else _answer_message(request, chronicle.as_table())
    )
    return _Notice(f"the answer to request #{number}", message, f"r{number}-{request.settled_by}", mark_sent)


def _notice_of_end(guild: int, channel: int, tie: SceneTie, _: Chronicle) -> _Notice:
    """Return the notice that a channel's scene is over. Marking it as sent unties the channel."""

    def mark_sent(chronicle: Chronicle) -> None:
        if (memos := ChannelMemos(chronicle, guild)).ties().get(channel) == tie:
            memos.tie(channel, None)

    return _Notice("the news that its scene is over", text_message(_UNTIED), f"u{tie.since}", mark_sent)


def _pending_notices(guild: int, chronicle: Chronicle) -> defaultdict[int, list[_NoticeFactory]]:
    """Return the notices that have yet to be posted, by channel id, with the oldest request first.

    Any request that is waiting again is put back among the unanswered in the memos.
    """
    memos, pending = ChannelMemos(chronicle, guild), defaultdict[int, list[_NoticeFactory]](list)
    # Scenes are read first, so that a scene's end is never posted before the requests that lapse with it.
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
    """Whether an entry certainly answers no request and ends no scene.

    Most entries do neither, and skipping them saves a scan of what may be hundreds of waiting requests.
    """
    return CATALOGUE[found.command].takes_a_character and found.command != "set" and not found.remarks


class ChannelOutbox(BackgroundPoster):
    """Posts one channel's notices in order.

    The notices wait while the bot cannot post in the channel, and are dropped if the channel is deleted.
    """

    polls = False

    def __init__(self, client: discord.Client, guild: int, workers: Workers, channel: int) -> None:
        super().__init__(client, guild, workers)
        self._channel, self.title = channel, f"the channel {channel}"
        # The subjects of the notices that were dropped because the channel was deleted.
        self._lost: list[str] = []
        self._reported_problem = ""

    def warnings(self) -> list[str]:
        """Return only the warnings that have not been shown yet, since a thread may be locked for good."""
        warnings = [_deleted_channel_warning(self._lost)] if self._lost else []
        warnings += [self.problem] if self.problem not in ("", self._reported_problem) else []
        self._lost, self._reported_problem = [], self.problem
        return warnings

    async def _post_batch(self) -> bool:
        delivered = False
        for build in (await self._workers.run(partial(_pending_notices, self._guild)))[self._channel]:
            if notice := await self._workers.run(build):
                await self._deliver(notice)
                delivered = True
        return delivered

    async def _deliver(self, notice: _Notice) -> None:
        """Post a notice, and mark it as sent. If the channel has been deleted, drop the notice with a warning."""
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
    """Wakes the outbox of each channel that has pending notices. Each outbox is a task, so none waits for another."""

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
        """Return the channels with pending notices, or none if no new entry can have caused a notice."""
        if (newest := chronicle.entries) == self._caught_up_at:
            return []
        recent = self._caught_up_at and newest - self._caught_up_at < BATCH
        quiet = recent and all(map(_settles_nothing, chronicle.log(after=self._caught_up_at, limit=None)))
        channels = [] if quiet else list(_pending_notices(self._guild, chronicle))
        self._caught_up_at = newest
        return channels
