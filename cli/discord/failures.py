"""The errors with which a request to Discord can fail, and retrying after an outage."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import aiohttp
import discord

T = TypeVar("T")

# After one of these errors, a request may or may not have arrived. A timeout is an OSError.
OUTAGES = (discord.DiscordServerError, aiohttp.ClientError, OSError)
# An outage, or Discord's refusal of a request.
FAILURES = (discord.HTTPException, *OUTAGES)
RETRY_PAUSES = (0.5, 2.0)
_UNKNOWN_CHANNEL = 10003


async def with_retries(send: Callable[[], Awaitable[T]]) -> T:
    """Await `send`, retrying after an outage. The request must be idempotent, since it may arrive twice."""
    for pause in RETRY_PAUSES:
        with suppress(*OUTAGES):
            return await send()
        await asyncio.sleep(pause)
    return await send()


def error_text(error: BaseException) -> str:
    """Return an error's message, or its class name if it has no message, as with a timeout."""
    return str(error) or type(error).__name__


def is_deleted_channel(error: BaseException) -> bool:
    """Whether the error is Discord's own for a deleted channel. A proxy's 404 lacks that error code."""
    return isinstance(error, discord.NotFound) and error.code == _UNKNOWN_CHANNEL
