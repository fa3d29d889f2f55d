"""What a channel is owed, wherever it is recorded: the answers to its requests, and the end of its scene."""

import logging
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import discord

from vitae_ledger import CATALOGUE, Chronicle, Handle, LogEntry
from vitae_ledger.cli.discord.channels import Channels, Tie
from vitae_ledger.cli.discord.failures import why_not_posted
from vitae_ledger.cli.discord.feeds import BATCH, Follower
from vitae_ledger.cli.discord.messages import Message, said
from vitae_ledger.cli.discord.posts import announcement, signed

_UNTIED = "This channel's scene is over. Commands here are no longer for it, but for the present."
_log = logging.getLogger(__name__)


class _Notice(NamedTuple):
    channel: int
    message: Message | None
    nonce: str
    # Saves that it is no longer owed.
    settle: Callable[[Channels], None]


def _answer(request: LogEntry, table: Handle) -> Message | None:
    """The entry that answered it. Failing that, the request itself says what became of it."""
    if request.settlement == "withdrawn":
        return None
    if request.settlement != "lapsed" and (answer := announcement(request.settled_by or 0, table)):
        return answer
    seen = table.entry(request.entry)
    return Message(signed(seen)) if seen and seen.settlement else None


def _settles_nothing(found: LogEntry) -> bool:
    """True of most entries, so that they cost no more when hundreds of requests wait."""
    return CATALOGUE[found.command].takes_a_character and found.command != "set" and not found.remarks


def _answered(request: int, channels: Channels) -> None:
    channels.keep_unanswered(channels.unanswered() - {request})


def _untie(channel: int, tie: Tie, channels: Channels) -> None:
    if channels.ties().get(channel) == tie:
        channels.tie(channel, None)


class Notices(Follower):
    title = "the channels of requests and scenes"
    # The newest entry when nothing was last owed.
    _level_at = 0

    async def _post_a_batch(self) -> bool:
        for notice in await self._workers.run(self._owed):
            self._channel = notice.channel
            try:
                if notice.message:
                    await notice.message.post(self._client.get_partial_messageable(notice.channel), notice.nonce)
            except (discord.Forbidden, discord.NotFound) as error:
                # A channel that is gone must not hold up the others.
                cause = await why_not_posted(error, self._client, self._guild, notice.channel)
                _log.warning("A post to the table has failed. %s", cause)
            await self._workers.run(partial(self._save, notice.settle))
        return False

    def _save(self, change: Callable[[Channels], None], chronicle: Chronicle) -> None:
        chronicle.atomically(lambda: change(Channels(chronicle, self._guild)))

    def _owed(self, chronicle: Chronicle) -> list[_Notice]:
        if (newest := chronicle.entries) == self._level_at:
            return []
        recent = self._level_at and newest - self._level_at < BATCH
        if recent and all(map(_settles_nothing, chronicle.log(after=self._level_at, limit=None))):
            self._level_at = newest
            return []
        channels = Channels(chronicle, self._guild)
        # Scenes are read first, so that one which ends meanwhile is not told before the requests that lapse with it.
        ties = channels.ties()
        still_open = {scene.id for scene in chronicle.status().scenes} if ties else set()
        owed = self._answers(chronicle, channels) + [
            _Notice(channel, said(_UNTIED), f"u{tie.since}", partial(_untie, channel, tie))
            for channel, tie in ties.items()
            if tie.scene not in still_open
        ]
        self._level_at = 0 if owed else newest
        return owed

    def _answers(self, chronicle: Chronicle, channels: Channels) -> list[_Notice]:
        unanswered = channels.unanswered()
        waiting = {found.entry for found in chronicle.whole_log(pending=True)}
        # Undoing an answer makes its request wait again.
        if again := set(filter(channels.raised_in, waiting - unanswered)):
            self._save(lambda kept: kept.keep_unanswered(kept.unanswered() | again), chronicle)
        owed = []
        for request in filter(None, map(chronicle.entry, sorted(unanswered - waiting))):
            channel = channels.raised_in(request.entry) or 0
            message = None if channels.feed_in(channel) else _answer(request, chronicle.as_table())
            nonce = f"r{request.entry}-{request.settled_by}"
            owed.append(_Notice(channel, message, nonce, partial(_answered, request.entry)))
        return owed
