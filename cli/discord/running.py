"""Starting the bot, saying why it cannot start, and stopping it."""

import asyncio
import signal
from contextlib import suppress

import aiohttp
import discord

from vitae_ledger import BadInput, Refusal
from vitae_ledger.cli.discord.bot import Bot
from vitae_ledger.cli.discord.channels import PERMISSIONS
from vitae_ledger.cli.terminal import interrupts
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.reply import said, show


def run_bot(invocation: Invocation, token: str, guild: int, page: str) -> None:
    """Until Ctrl-C or SIGTERM."""
    title = invocation.chronicle.title
    invocation.close()
    # Otherwise discord.py warns that it cannot join voice channels.
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False

    async def run() -> None:
        async with Bot(invocation.location, title, guild, page) as bot:
            await bot.login(token)
            await _declare_commands(bot, guild)
            news = f"{title} is on Discord, in the server {guild}. Try /status there. Ctrl-C stops the bot."
            show(said(news, guild=str(guild)), as_json=invocation.as_json)
            await bot.serve()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), interrupts.at_once():
            asyncio.run(run())
    except discord.LoginFailure:
        raise BadInput(
            "Discord does not accept the token in VITAE_DISCORD_TOKEN. Reset it on the developer portal's Bot page.",
            "bad_token",
        ) from None
    except (discord.HTTPException, discord.ConnectionClosed) as error:
        raise Refusal(f"Discord has turned the bot away: {error}", "discord_refused") from None
    except (OSError, aiohttp.ClientError) as error:
        raise Refusal(f"Discord cannot be reached: {error}", "discord_unreachable") from None


async def _declare_commands(bot: Bot, guild: int) -> None:
    try:
        await bot.declare_commands()
    except (discord.Forbidden, discord.NotFound):
        invitation = discord.utils.oauth_url(bot.application_id or 0, permissions=PERMISSIONS)
        raise Refusal(
            f"The bot may not add commands to the server {guild}. Check --guild, and invite the bot: {invitation}",
            "not_invited",
            invitation=invitation,
        ) from None
