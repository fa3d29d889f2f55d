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
RETRY_PAUSES = (0.5, 2.0)
_UNKNOWN_CHANNEL = 10003


async def with_retries(send: Callable[[], Awaitable[T]]) -> T:
    """Only for what does no harm if it arrives twice."""
    for pause in RETRY_PAUSES:
        with suppress(*OUTAGES):
            return await send()
        await asyncio.sleep(pause)
    return await send()


def error_text(error: BaseException) -> str:
    """A timeout has no text."""
    return str(error) or type(error).__name__


def is_deleted_channel(error: BaseException) -> bool:
    """Whether the channel is gone for good. A proxy's 404 has no such code."""
    return isinstance(error, discord.NotFound) and error.code == _UNKNOWN_CHANNEL
