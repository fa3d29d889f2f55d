"""The bot's process: logging in, declaring the slash commands, logging warnings, and stopping on a signal."""

import asyncio
import logging
import signal
from contextlib import suppress
from importlib.metadata import version

import aiohttp
import discord

from vitae_ledger import BadInput, Refusal
from vitae_ledger.cli.discord.bot import Bot
from vitae_ledger.cli.discord.commands.registry import COMMANDS
from vitae_ledger.cli.discord.failures import FAILURES, OUTAGES, error_text
from vitae_ledger.cli.discord.permissions import invite_url, is_a_member
from vitae_ledger.cli.terminal import interrupts
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.output import print_reply, text_reply

API = "https://discord.com/api/v10"
_log = logging.getLogger(__name__)


def run_bot(invocation: Invocation, token: str, guild: int, page: str) -> None:
    """Run the bot until Ctrl-C or SIGTERM. Raises a `VitaeError` if Discord cannot be reached or refuses the bot."""
    title = invocation.chronicle.title
    invocation.close()
    _show_warnings()

    def announce() -> None:
        text = f"{title} is on Discord, in the server {guild}. Try /status there. Ctrl-C stops the bot."
        print_reply(text_reply(text, guild=str(guild)), as_json=invocation.as_json)

    async def run() -> None:
        # SIGTERM cancels only this task, as Ctrl-C does, so that the running commands can finish.
        main = asyncio.current_task()
        assert main
        signal.signal(signal.SIGTERM, lambda *_: main.get_loop().call_soon_threadsafe(main.cancel))
        async with Bot(invocation.location, title, guild, page) as bot:
            await log_in(bot, token, guild)
            await bot.serve(announce)

    try:
        with suppress(KeyboardInterrupt, asyncio.CancelledError), interrupts.at_once():
            asyncio.run(run())
    except discord.LoginFailure:
        raise BadInput(
            "Discord does not accept the token in VITAE_DISCORD_TOKEN. Reset it on the developer portal's Bot page.",
            "bad_token",
        ) from None
    except OUTAGES as error:
        raise Refusal(f"Discord cannot be reached: {error_text(error)}", "discord_unreachable") from None
    except (discord.HTTPException, discord.ConnectionClosed) as error:
        raise Refusal(f"Discord has turned the bot away: {error}", "discord_refused") from None


def _show_warnings() -> None:
    """Send log warnings to standard error, since discord.py reports rate limits and reconnections only in its log."""

    def tidy_record(record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(error, (*FAILURES, discord.ConnectionClosed)):
            # An outage is no fault in the program, so it gets no traceback.
            record.msg, record.args, record.exc_info = f"{record.getMessage()} ({error_text(error)})", (), None
        # The bot has no use for voice.
        return "voice will NOT be supported" not in record.getMessage()

    handler = logging.StreamHandler()
    handler.addFilter(tidy_record)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S", handlers=[handler])


async def log_in(bot: Bot, token: str, guild: int) -> None:
    """Log in, and declare the slash commands.

    Raises `Refusal`, with an invitation link, if the server lacks the bot.
    """
    await bot.login(token)
    if not (await is_a_member(bot, guild) and await _declare_commands(bot, token, guild)):
        raise Refusal(
            f"The bot is not in the server {guild}, or may not add commands there. "
            f"Check --guild, and invite the bot: {invite_url(bot)}",
            "not_invited",
            invitation=invite_url(bot),
        )


async def _declare_commands(bot: Bot, token: str, guild: int) -> bool:
    """Register the slash commands in the server, and return False if the bot is not allowed to.

    This calls the HTTP API directly, since discord.py registers only commands that are written as Python functions.
    """
    url = f"{API}/applications/{bot.application_id}/guilds/{guild}/commands"
    headers = {"Authorization": f"Bot {token}", "User-Agent": f"DiscordBot (vitae-ledger, {version('vitae-ledger')})"}
    declared = [command.declaration() for command in COMMANDS.values()]
    while True:
        async with aiohttp.request("PUT", url, json=declared, headers=headers) as response:
            if response.status >= 500:
                response.raise_for_status()
            if response.ok or response.status in (403, 404):
                return response.ok
            if response.status != 429:
                raise Refusal(f"Discord has refused the bot's commands: {await response.text()}", "discord_refused")
            pause = float(response.headers.get("Retry-After", 60))
        _log.warning("Discord limits how often commands are declared. Trying again in %.0f seconds.", pause)
        await asyncio.sleep(pause)
