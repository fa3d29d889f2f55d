"""Why Discord has not taken something, and what to do about it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import aiohttp
import discord

T = TypeVar("T")

# After one of these, what was sent may or may not have arrived. A timeout is an OSError.
OUTAGES = (discord.DiscordServerError, aiohttp.ClientError, OSError)
FAILURES = (discord.HTTPException, *OUTAGES)
PAUSES = (0.5, 2.0)
_UNKNOWN_CHANNEL = 10003
_LABELS = {"send_messages_in_threads": "Send Messages in Threads"}


async def with_retries(send: Callable[[], Awaitable[T]]) -> T:
    """Only for what does no harm if it arrives twice."""
    for pause in PAUSES:
        with suppress(*OUTAGES):
            return await send()
        await asyncio.sleep(pause)
    return await send()


def described(error: BaseException) -> str:
    """A timeout has no text."""
    return str(error) or type(error).__name__


def is_deleted(error: BaseException) -> bool:
    """Whether the channel is gone for good. A proxy's 404 has no such code."""
    return isinstance(error, discord.NotFound) and error.code == _UNKNOWN_CHANNEL


def invitation(client: discord.Client) -> str:
    wanted = ("view_channel", "send_messages", "send_messages_in_threads", "attach_files", "read_message_history")
    permissions = discord.Permissions(**dict.fromkeys((*wanted, "connect"), True))
    return discord.utils.oauth_url(client.application_id or 0, permissions=permissions)


async def is_a_member(client: discord.Client, guild: int) -> bool:
    """An app can be installed in a server, commands and all, without its bot."""
    try:
        await client.fetch_guild(guild, with_counts=False)
    except (discord.Forbidden, discord.NotFound):
        return False
    return True


def needed(channel: object, *, as_a_feed: bool) -> dict[str, str]:
    """The permissions that posting there takes, with Discord's labels. A forum's post is a thread."""
    names = ["view_channel", "send_messages_in_threads" if isinstance(channel, discord.Thread) else "send_messages"]
    names += ["connect"] if isinstance(channel, discord.VoiceChannel | discord.StageChannel) else []
    names += ["attach_files", "read_message_history"] if as_a_feed else ["attach_files"]
    return {name: _LABELS.get(name, name.replace("_", " ").title()) for name in names}


def where_to_grant(channel: object) -> str:
    return "in the channel that this thread or post is in" if isinstance(channel, discord.Thread) else "in the channel"


async def obstacle(client: discord.Client, guild: int, channel_id: int) -> tuple[str, object]:
    """What keeps the bot out of a channel, short of its permissions to post, if anything. And the channel."""
    if not await is_a_member(client, guild):
        return f"The app is in this server without its bot. Invite the bot: {invitation(client)}", None
    try:
        channel = await client.fetch_channel(channel_id)
    except discord.NotFound:
        return "The channel is gone.", None
    except discord.Forbidden:
        return "The bot cannot see the channel. Give it View Channel there, or mention it in a private thread.", None
    locked = isinstance(channel, discord.Thread) and channel.locked
    return "The thread or post is locked. Unlock it." if locked else "", channel


async def why_not_posted(
    error: Exception, client: discord.Client, guild: int, channel_id: int, *, as_a_feed: bool = False
) -> str:
    # A locked thread can answer 400, as if the message were at fault.
    if isinstance(error, discord.HTTPException) and error.status in (400, 403, 404):
        with suppress(*FAILURES):
            found, channel = await obstacle(client, guild, channel_id)
            if found:
                return found
            if error.status == 403:
                labels = ", ".join(needed(channel, as_a_feed=as_a_feed).values())
                return f"The bot may not post there. It needs these permissions {where_to_grant(channel)}: {labels}."
    return f"Discord has failed: {described(error)}"
